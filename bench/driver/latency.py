"""What it costs to see each call of a procedure: to time it, or to run a hook."""

import re
from pathlib import Path
from typing import Iterator

from bench.driver.observers import LAP, Figure, Measurement, at_repl, find
from bench.driver.process import BenchmarkError

CALLS = 5_000_000
RUNS_PER_REPEAT = 6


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
    runs = range(repeat * RUNS_PER_REPEAT)
    yield Figure("a call under #:summary?", [summarised_call(sonde) for _ in runs],
                 "{:.1f} ns", "under 100 ns")
    yield Figure("  under #:slower-than",
                 [nanoseconds_a_call(sonde, "#:slower-than 1")[0] for _ in runs],
                 "{:.1f} ns")


def hooked_call(sonde: Path) -> tuple[float, float]:
    """The nanoseconds and the bytes of one event, with a handler that only counts."""
    typed = f"""{LAP}(serve 1000)
        (use-modules (sonde hooks))
        (define count 0)
        (define hook (attach-hook 'apply (lambda (frame) (set! count (+ count 1))) #:only handle))
        (define (tally) (lap) (format #t "~a events, ~a bytes~%" count
                                      (assq-ref (gc-stats) 'heap-total-allocated)) (values))
        (tally) (serve {CALLS}) (tally)"""
    output = at_repl(sonde, "handled.scm", typed, "1000").output
    tallies = re.findall(r"(?m)^lap (\d+)\n(\d+) events, (\d+) bytes$", output)
    nanoseconds, events, size = (int(after) - int(before) for before, after in zip(*tallies))
    if events != CALLS:
        raise BenchmarkError(f"the hook did not see {CALLS} calls:\n{output}")
    return nanoseconds / CALLS, size / CALLS


def apply_hook(sonde: Path, repeat: int) -> Iterator[Figure]:
    costs = [hooked_call(sonde) for _ in range(repeat * RUNS_PER_REPEAT)]
    yield Figure("an apply hook in Scheme, an event", [cost for cost, _ in costs], "{:.1f} ns",
                 "at most 60 ns")
    yield Figure("  it allocates", [size for _, size in costs], "{:.1f} B", "nothing")


MEASUREMENTS: dict[str, Measurement] = {"summary": summary, "apply-hook": apply_hook}
