"""What breakpoints cost while they are not reached."""

from dataclasses import replace
from pathlib import Path
from typing import Iterator

from bench.driver.observers import WORKLOADS, Figure, Measurement, Work, slowdown, slowdowns

WORK = Work("breakpoints.scm", "(fibonacci 37)", "24157817")
COLD_CALL = "(idle n))"


def unreached(sonde: Path, repeat: int, label: str, command: str) -> Figure:
    # The trap is set once and then switched, since each new one would have another number.
    work = replace(WORK, setup=f"{command}\n,disable 0\n")
    observed = ",enable 0\n{lap} {call} {lap}\n,disable 0"
    return slowdown(label, slowdowns(sonde, work, observed, repeat), "at most 1.02x")


def cold_line() -> int:
    lines = (WORKLOADS / WORK.file).read_text(encoding="utf-8").splitlines()
    return 1 + [line.strip() for line in lines].index(COLD_CALL)


def breakpoints(sonde: Path, repeat: int) -> Iterator[Figure]:
    yield unreached(sonde, repeat, "a breakpoint on an idle procedure", ",break idle")
    yield unreached(sonde, repeat, "  on a cold line of the hot one", f",bs {cold_line()}")


MEASUREMENTS: dict[str, Measurement] = {"breakpoint": breakpoints}
