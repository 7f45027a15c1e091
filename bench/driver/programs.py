"""Timing the programs under every system, and the table of ratios."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median
from typing import Callable, Iterator

from bench.driver import laps
from bench.driver.intervals import FEWEST, Estimate, Ratios, geometric_estimate, in_both_orders
from bench.driver.process import BenchmarkError
from bench.driver.systems import BENCH, System

PROGRAMS = {path.stem: path for path in sorted((BENCH / "programs").glob("*.scm"))}
NUMERIC = {"bignums", "epidemic", "orbits", "polynomials", "raytracer"}  # Floats, bignums, ratios.
UNTUNED = {"inference", "packages", "queries", "registers", "revisions"}  # All are symbolic.
KINDS: dict[str, Callable[[str], bool]] = {
    "symbolic": lambda name: name not in NUMERIC,
    "  untuned": lambda name: name in UNTUNED,
    "numeric": lambda name: name in NUMERIC,
    "all": lambda name: True,
}

# The width of one program's interval, over its ratio. That of the mean of all is then under 1%.
PRECISION = 0.04
SECONDS_PER_REPEAT = 5  # The longest that one program's ratio is refined for.
ANSWER_MARK = ";=> "


def expected_answer(program: Path) -> str:
    for line in program.read_text(encoding="utf-8").splitlines():
        if line.startswith(ANSWER_MARK):
            return line.removeprefix(ANSWER_MARK).strip()
    raise BenchmarkError(f"{program} has no line that starts with {ANSWER_MARK!r}")


@dataclass
class Times:
    """Seconds of CPU time, of one program in one system."""
    start_ups: list[float] = field(default_factory=list)
    first_laps: list[float] = field(default_factory=list)
    later_laps: list[float] = field(default_factory=list)

    def timed_lap(self, runner: laps.Runner) -> float:
        self.later_laps.append(runner.lap())
        return self.later_laps[-1]


@dataclass(frozen=True)
class Result:
    times: dict[str, Times]
    over_chez: Estimate  # In the steady state.

    def steady(self, system: str) -> float:
        return median(self.times[system].later_laps)

    def start_up(self, system: str) -> float:
        return median(self.times[system].start_ups)

    def first_lap(self, system: str) -> float:
        return median(self.times[system].first_laps)

    def whole(self, system: str) -> float:
        return self.start_up(system) + self.first_lap(system)


def time_program(program: Path, systems: list[System], directory: Path, repeat: int) -> Result:
    """Sonde and Chez take turns. Guile is far behind both, and slow to run, so it runs once."""
    answers = [expected_answer(program)]
    commands = {system.name: system.prepare(program, directory / "laps", laps.EPILOGUE)
                for system in systems}
    times = {name: Times() for name in commands}

    @contextmanager
    def started(name: str) -> Iterator[Callable[[], float]]:
        with laps.running(commands[name], answers) as runner:
            times[name].start_ups.append(runner.start_up)
            times[name].first_laps.append(runner.first_lap)
            yield lambda: times[name].timed_lap(runner)

    def batch() -> list[float]:
        """Each has new processes, since where code and data lie in one can favour it."""
        with started("Sonde") as ours, started("Chez") as theirs:
            return in_both_orders(ours, theirs)

    ratios = Ratios(batch, FEWEST, repeat * SECONDS_PER_REPEAT)
    over_chez = ratios.refine(lambda so_far: so_far.width < PRECISION * so_far.middle)
    with started("Guile") as lap:
        for _ in range(repeat):
            lap()
    return Result(times, over_chez)


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<15}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def mean_of(figure: Callable[[Result, str], float], results: list[Result], system: str) -> float:
    return geometric_mean(figure(result, system) for result in results)


def print_steady(label: str, results: list[Result]) -> None:
    seconds = {system: mean_of(Result.steady, results, system) for system in results[0].times}
    ratio = geometric_estimate([result.over_chez for result in results])
    print_row(label, [*(f"{value:.3f} s" for value in seconds.values()),
                      f"{seconds['Sonde'] / seconds['Guile']:.2f}", f"{ratio.middle:.3f}",
                      f"  {ratio.low:.3f} to {ratio.high:.3f}"])


def print_beginning(label: str, results: list[Result]) -> None:
    ours, chez, guile = (mean_of(Result.whole, results, name)
                         for name in ("Sonde", "Chez", "Guile"))
    start_ups = [f"{1000 * mean_of(Result.start_up, results, name):.1f} ms"
                 for name in ("Sonde", "Chez")]
    warm_ups = [mean_of(Result.first_lap, results, name) / mean_of(Result.steady, results, name)
                for name in ("Sonde", "Chez")]
    print_row(label, [*start_ups, *(f"{ratio:.2f}x" for ratio in warm_ups),
                      f"{ours / guile:.2f}", f"{ours / chez:.2f}"])


def print_kinds(results: dict[str, Result], show: Callable[[str, list[Result]], None]) -> None:
    print("Geometric means:")
    for label, belongs in KINDS.items():
        if members := [result for name, result in results.items() if belongs(name)]:
            show(label, members)


def compare(names: list[str], systems: list[System], directory: Path, repeat: int) -> None:
    print_row("Steady state", [*(system.name for system in systems), "Sonde/Guile", "Sonde/Chez",
                               "    95% interval"])
    results = {}
    for name in names:
        results[name] = time_program(PROGRAMS[name], systems, directory, repeat)
        print_steady(name, [results[name]])
    print_kinds(results, print_steady)

    print()
    print_row("To the first", ["start-up"] * 2 + ["warm-up"] * 2 + ["in all"] * 2)
    print_row("answer", ["Sonde", "Chez"] * 2 + ["Sonde/Guile", "Sonde/Chez"])
    for name, result in results.items():
        print_beginning(name, [result])
    print_kinds(results, print_beginning)
