"""What coverage costs, on calls and on branches."""

from pathlib import Path
from typing import Iterator

from bench.driver.observers import SHORT_WORK, Figure, Measurement, Work, slowdown, slowdowns

WORKS = {"calls": SHORT_WORK, "branches": Work("branches.scm", "(survey 100000)", "10753840")}


def cost(label: str, options: str, goal: str) -> Measurement:
    def measure(sonde: Path, repeat: int) -> Iterator[Figure]:
        observed = f"{{lap}}\n,cover {options} {{call}}\n{{lap}}"
        for name, work in WORKS.items():
            yield slowdown(f"{label}, on {name}", slowdowns(sonde, work, observed, repeat), goal)
    return measure


MEASUREMENTS: dict[str, Measurement] = {
    "cover": cost(",cover", "", "at most 1.10x"),
    "cover-counts": cost("exact counts", "#:counts? #t", "at most 2x"),
}
