"""One build of Sonde beside another, such as the last release's."""

from pathlib import Path
from typing import Callable, Iterator

from bench.driver.intervals import Ratios, alternating, estimate
from bench.driver.observers import (PAIRS_PER_REPEAT, Figure, mean_slowdown, measure, slowdown,
                                    trace_rate)
from bench.driver.process import require_answer, run, start
from bench.driver.programs import PROGRAMS, SECONDS_PER_REPEAT, expected_answer
from bench.driver.systems import all_systems


def start_up_seconds(sonde: Path) -> float:
    program = "(begin (display 3) (newline) (flush-output-port) (read-char))"
    return start([sonde, "-c", program], "3").elapsed_seconds


def compare(sonde: Path, other: Path, directory: Path, repeat: int) -> None:
    def run_seconds(program: Path) -> Callable[[Path], float]:
        def seconds(binary: Path) -> float:
            command = all_systems(binary)[0].prepare(program, directory)
            result = run(command)
            require_answer(command, result.output, expected_answer(program))
            return result.cpu_seconds
        return seconds

    def ratios(figure: Callable[[Path], float], least: int) -> Ratios:
        return alternating(lambda: figure(sonde), lambda: figure(other), least,
                           repeat * SECONDS_PER_REPEAT)

    def figures(_sonde: Path, _repeat: int) -> Iterator[Figure]:
        parts = []
        for name, program in PROGRAMS.items():
            figure = slowdown(name, ratios(run_seconds(program), repeat), "")
            parts.append(estimate(figure.samples))
            yield figure
        yield mean_slowdown("geometric mean", parts, "")
        yield slowdown("start-up", ratios(start_up_seconds, repeat * PAIRS_PER_REPEAT), "")
        yield slowdown("lines of trace a second", ratios(trace_rate, repeat), "")

    measure("Over the other build", [figures], sonde, repeat)
