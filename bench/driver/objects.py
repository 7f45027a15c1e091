"""A program that spends its time in GOOPS, beside Guile's compiled code."""

import shutil
import tempfile
from pathlib import Path
from typing import Iterator

from bench.driver.observers import Figure, Measurement, slowdown
from bench.driver.process import Command, require_answer, run
from bench.driver.systems import BENCH, guile_command

PROGRAM = BENCH / "workloads" / "objects.scm"
ANSWER = "(2139700 7931065)"


def seconds(command: Command) -> float:
    result = run(command)
    require_answer(command, result.output, ANSWER)
    return result.cpu_seconds


def beside_guile(sonde: Path, repeat: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as directory:
        guile = guile_command(Path(shutil.copy(PROGRAM, directory)))
        ratios = [seconds([sonde, PROGRAM]) / seconds(guile) for _ in range(repeat)]
    yield slowdown("a GOOPS program, over Guile's time", ratios, "at most 0.5x")


MEASUREMENTS: dict[str, Measurement] = {"objects": beside_guile}
