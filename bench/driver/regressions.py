"""How often `--fail-above` raises a false alarm, and how often it catches a slowdown."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from bench.driver.observers import WORKLOADS, Figure, Measurement
from bench.driver.process import BenchmarkError, run

COMPARISONS = 100
RUNS = 5
ROUNDS = {"base": 130, "same": 130, "slower": 169}
FAILED = 3


def compare(sonde: Path, new: Path, base: Path) -> tuple[bool, float]:
    """Whether it fails, and by what percentage the total grew."""
    done = subprocess.run([sonde, "report", new, "--diff", base, "--fail-above=10", "--json"],
                          capture_output=True, text=True, check=False)
    if done.returncode not in (0, FAILED):
        raise BenchmarkError(f"a comparison ended with status {done.returncode}\n{done.stderr}")
    return done.returncode == FAILED, json.loads(done.stdout)["total"]["percent"]


def trial(sonde: Path, folder: Path) -> list[tuple[bool, float]]:
    """New runs of each version, which take turns as the manual advises."""
    for number in range(RUNS):
        for name, rounds in ROUNDS.items():
            (folder / name).mkdir(exist_ok=True)
            run([sonde, "profile", "--no-report", "--hz=4000", "-o",
                 folder / name / f"{number}.sonde", WORKLOADS / "stages.scm", str(rounds)])
    return [compare(sonde, folder / name, folder / "base") for name in ("same", "slower")]


def gate(sonde: Path, _repeat: int) -> Iterator[Figure]:
    """The slowdown is spread over all procedures alike, which is the hardest kind to see."""
    with tempfile.TemporaryDirectory() as folder:
        same, slower = zip(*(trial(sonde, Path(folder)) for _ in range(COMPARISONS)))
    for label, results, goal in [("false alarms", same, "at most 2"),
                                 ("30% more work caught", slower, "at least 95")]:
        yield Figure(f"{label}, in {COMPARISONS}", [sum(failed for failed, _ in results)],
                     "{:.0f}", goal)
        yield Figure("  the growth that was reported", [percent for _, percent in results],
                     "{:+.1f}%", are_repeats=False)


MEASUREMENTS: dict[str, Measurement] = {"fail-above": gate}
