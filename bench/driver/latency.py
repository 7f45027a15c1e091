"""What it costs to time each call of a procedure."""

import re
from pathlib import Path
from typing import Iterator

from bench.driver.observers import LAP, Figure, Measurement, at_repl, find
from bench.driver.process import BenchmarkError

CALLS = 5_000_000


def nanoseconds_a_call(sonde: Path, options: str) -> tuple[float, str]:
    """The CPU time of a traced loop, over its count; and what the REPL printed."""
    typed = f"{LAP}(serve 1000)\n(lap)\n,trace (serve {CALLS}) #:only handle {options}\n(lap)"
    output = at_repl(sonde, "handled.scm", typed, "1000").output
    before, after = map(int, re.findall(r"(?m)^lap (\d+)$", output))
    return (after - before) / CALLS, output


def summarised_call(sonde: Path) -> float:
    cost, output = nanoseconds_a_call(sonde, "#:summary? #t")
    if int(find(r"^ +(\d+) .* handle ", output)) != CALLS:
        raise BenchmarkError(f"the summary does not have {CALLS} calls:\n{output}")
    return cost


def summary(sonde: Path, repeat: int) -> Iterator[Figure]:
    yield Figure("a call under #:summary?", [summarised_call(sonde) for _ in range(repeat)],
                 "{:.1f} ns", "under 100 ns")
    yield Figure("  under #:slower-than",
                 [nanoseconds_a_call(sonde, "#:slower-than 1")[0] for _ in range(repeat)],
                 "{:.1f} ns")


MEASUREMENTS: dict[str, Measurement] = {"summary": summary}
