"""What a profile costs, with its tail callers, on each program and on the worst kinds."""

import tempfile
from pathlib import Path
from typing import Iterator

from bench.driver.observers import (PROFILED, Figure, Measurement, Work, mean_slowdown, slowdown,
                                    slowdowns)
from bench.driver.programs import PRECISION, PROGRAMS
from bench.driver.systems import BENCH

STATE_MACHINE = Work("states.scm", "(scan 300)", "7800000")
PASSING = Work("passing.scm", "(pass 28)", "9")


def worst_kinds(sonde: Path, repeat: int) -> Iterator[Figure]:
    for label, work in ("a state machine", STATE_MACHINE), ("continuation-passing", PASSING):
        yield slowdown(f",profile of {label}", slowdowns(sonde, work, PROFILED, repeat),
                       "at most 1.15x")


def every_program(sonde: Path, repeat: int) -> Iterator[Figure]:
    prelude = (BENCH / "preludes" / "sonde.scm").read_bytes()
    ratios, parts = {}, {}
    with tempfile.TemporaryDirectory() as directory:
        for name, program in PROGRAMS.items():
            source = Path(directory) / program.name
            source.write_bytes(prelude + program.read_bytes())
            # Some programs keep state, so only their first answer is known.
            work = Work(str(source), "(begin (main) 0)", "0")
            ratios[name] = slowdowns(sonde, work, PROFILED, repeat, pairs=2, seconds=3)
            parts[name] = ratios[name].refine(lambda so_far: so_far.width < PRECISION)
    worst = max(parts, key=lambda name: parts[name].middle)
    yield mean_slowdown(",profile of all, geometric mean", list(parts.values()), "at most 1.04x")
    yield slowdown(f"  the worst, {worst}", list(ratios[worst]), "at most 1.15x")


MEASUREMENTS: dict[str, Measurement] = {"tail-loops": worst_kinds, "profile-all": every_program}
