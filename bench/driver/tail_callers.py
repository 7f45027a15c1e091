"""What a profile costs, with its tail callers, on each program and on the worst kinds."""

import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Iterator

from bench.driver.observers import PROFILED, Figure, Measurement, Work, slowdown, slowdowns
from bench.driver.programs import PROGRAMS
from bench.driver.systems import BENCH

STATE_MACHINE = Work("states.scm", "(scan 300)", "7800000")
PASSING = Work("passing.scm", "(pass 28)", "9")


def worst_kinds(sonde: Path, repeat: int) -> Iterator[Figure]:
    for label, work in ("a state machine", STATE_MACHINE), ("continuation-passing", PASSING):
        yield slowdown(f",profile of {label}", slowdowns(sonde, work, PROFILED, repeat),
                       "at most 1.15x")


def every_program(sonde: Path, repeat: int) -> Iterator[Figure]:
    prelude = (BENCH / "preludes" / "sonde.scm").read_bytes()
    medians = {}
    with tempfile.TemporaryDirectory() as directory:
        for name, program in PROGRAMS.items():
            source = Path(directory) / program.name
            source.write_bytes(prelude + program.read_bytes())
            # Some programs keep state, so only their first answer is known.
            work = Work(str(source), "(begin (main) 0)", "0")
            medians[name] = median(slowdowns(sonde, work, PROFILED, repeat, pairs=2))
    worst = max(medians, key=medians.__getitem__)
    yield slowdown(",profile of all, geometric mean", [geometric_mean(medians.values())],
                   "at most 1.04x")
    yield slowdown(f"  the worst, {worst}", [medians[worst]], "at most 1.15x")


MEASUREMENTS: dict[str, Measurement] = {"tail-loops": worst_kinds, "profile-all": every_program}
