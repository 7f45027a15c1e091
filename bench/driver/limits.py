"""Sonde away from its best case: without the JIT, in memory, and at large sizes."""

import json
import tempfile
from pathlib import Path
from statistics import geometric_mean, quantiles
from typing import Callable, Iterator

from bench.driver.observers import WORKLOADS, Figure, Measurement
from bench.driver.process import Command, require_answer, run
from bench.driver.programs import PROGRAMS, expected_answer
from bench.driver.systems import all_systems

CHURN_ROUNDS = 2_000_000
LIST_LENGTH = 100


def compare_programs(sonde: Path, peer: str,
                     measure: Callable[[Command, bool, str], float]) -> list[float]:
    """Sonde's measure over the peer's, for one run of each program."""
    systems = {system.name: system for system in all_systems(sonde)}
    directory = sonde.parent / "bench"
    return [measure(systems["Sonde"].prepare(program, directory), True, expected_answer(program))
            / measure(systems[peer].prepare(program, directory), False, expected_answer(program))
            for program in PROGRAMS.values()]


def summarise(label: str, ratios: list[float], goal: str) -> Iterator[Figure]:
    yield Figure(label, [geometric_mean(ratios)], "{:.2f}x", goal)
    yield Figure("  each program", ratios, "{:.2f}x", are_repeats=False)


def interpreted_seconds(command: Command, is_ours: bool, answer: str) -> float:
    result = run([command[0], "--jit=off", *command[1:]] if is_ours
                 else ["env", "GUILE_JIT_THRESHOLD=-1", *command])
    require_answer(command, result.output, answer)
    return result.cpu_seconds


def interpreter(sonde: Path, _repeat: int) -> Iterator[Figure]:
    ratios = compare_programs(sonde, "Guile", interpreted_seconds)
    return summarise("--jit=off, over Guile's interpreter", ratios, "at most 1x")


def peak_kibibytes(command: Command, _is_ours: bool, answer: str) -> float:
    output, _, peak = run(["/usr/bin/time", "-f", "%M", "-o", "/dev/stdout", *command]).output \
        .rstrip().rpartition("\n")
    require_answer(command, output, answer)
    return float(peak)


def memory(sonde: Path, _repeat: int) -> Iterator[Figure]:
    ratios = compare_programs(sonde, "Chez", peak_kibibytes)
    return summarise("peak memory, over Chez's", ratios, "at most 1x")


def growing(kind: str, size: int, rounds: int) -> Command:
    return [WORKLOADS / "growing.scm", kind, str(size), str(rounds)]


def long_source(directory: Path, count: int) -> Command:
    """A program of `count` procedures, each of which calls the one before."""
    path = directory / f"{count}.scm"
    lines = [f"(define (step{i} x) (if (odd? x) (step{i - 1} (+ x 1)) (step{i - 1} (- x 1))))"
             for i in range(1, count + 1)]
    path.write_text("\n".join(["(define (step0 x) x)", *lines, f"(display (step{count} 0))"]),
                    encoding="utf-8")
    return [path]


def scaling(sonde: Path, repeat: int) -> Iterator[Figure]:
    def seconds(arguments: Command) -> float:
        # A virtual machine's host may take back memory that has lain free for a few seconds, and
        # charge ten times as much for the next touch. A run just before puts both sizes on a par.
        run([sonde, *arguments])
        result = run([sonde, *arguments])
        require_answer(arguments, result.output, "0")
        return result.cpu_seconds

    with tempfile.TemporaryDirectory() as directory:
        cases = {
            "live heap, 1 GB": [growing("heap", size, 0) for size in (100, 1000)],
            "stack, 20 M frames": [growing("stack", size, 0) for size in (2 * 10**6, 2 * 10**7)],
            "source, 100 k lines": [long_source(Path(directory), size) for size in (10**4, 10**5)],
        }
        for name, (small, large) in cases.items():
            yield Figure(f"ten times the {name}",
                         [seconds(large) / seconds(small) for _ in range(repeat)], "{:.1f}x",
                         "at most 12x")


def slow_minor_milliseconds(sonde: Path, arguments: Command) -> float:
    """The 99th percentile of a whole run's minor collections, as its recording gives them."""
    with tempfile.TemporaryDirectory() as directory:
        recording, exported = Path(directory, "run.sonde"), Path(directory, "run.json")
        result = run([sonde, "profile", "--hz", "1", "-o", recording, *arguments])
        require_answer(arguments, result.output, str(CHURN_ROUNDS * LIST_LENGTH))
        run([sonde, "export", recording, "--format", "json", "-o", exported])
        collections = json.loads(exported.read_text(encoding="utf-8"))["collections"]
    pauses: list[float] = [each["nanoseconds"] / 1e6 for each in collections if not each["major"]]
    return quantiles(pauses, n=100)[-1]


def pauses(sonde: Path, repeat: int) -> Iterator[Figure]:
    for name, kind, size in (("1 GB live", "heap", 1000), ("a million frames", "stack", 10**6)):
        arguments = growing(kind, size, CHURN_ROUNDS)
        yield Figure(f"99% of minor GCs, {name}",
                     [slow_minor_milliseconds(sonde, arguments) for _ in range(repeat)],
                     "{:.2f} ms", "under 5 ms")


MEASUREMENTS: dict[str, Measurement] = {
    "no-jit": interpreter,
    "memory": memory,
    "scaling": scaling,
    "pauses": pauses,
}
