"""One build of Sonde beside another, such as the last release's."""

from pathlib import Path
from statistics import geometric_mean, median
from typing import Callable, Iterator

from bench.driver.observers import PAIRS_PER_REPEAT, Figure, measure, slowdown, trace_rate
from bench.driver.process import require_answer, run, start
from bench.driver.programs import PROGRAMS, expected_answer
from bench.driver.systems import all_systems


def ratios(figure: Callable[[Path], float], ours: Path, theirs: Path, count: int) -> list[float]:
    """Each pair runs in the other order than the last, since the second run has a warmer cache."""
    pairs = [{sonde: figure(sonde) for sonde in (ours, theirs)[::-1 if turn % 2 else 1]}
             for turn in range(count)]
    return [pair[ours] / pair[theirs] for pair in pairs]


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

    def figures(ours: Path, count: int) -> Iterator[Figure]:
        medians = []
        for name, program in PROGRAMS.items():
            samples = ratios(run_seconds(program), ours, other, count)
            medians.append(median(samples))
            yield slowdown(name, samples, "")
        yield slowdown("geometric mean", [geometric_mean(medians)], "")
        yield slowdown("start-up", ratios(start_up_seconds, ours, other, count * PAIRS_PER_REPEAT),
                       "")
        yield slowdown("lines of trace a second", ratios(trace_rate, ours, other, count), "")

    measure("Over the other build", [figures], sonde, repeat)
