"""How soon the page of a large recording opens in Chromium, and how soon it answers a click."""

import json
import tempfile
from pathlib import Path
from typing import Callable, Iterator

from bench.driver.observers import Figure, Measurement
from bench.driver.process import run
from bench.driver.recordings import MILLION, make_events, make_samples

TIMER = Path(__file__).with_name("time_page.mjs")


def page_of(noun: str, make: Callable[[Path, Path, int], None]) -> Measurement:
    def measure(sonde: Path, repeat: int) -> Iterator[Figure]:
        with tempfile.TemporaryDirectory() as folder:
            recording, page = Path(folder, "run.sonde"), Path(folder, "run.html")
            make(sonde, recording, MILLION)
            run([sonde, "view", recording, "-o", page])
            visits = [json.loads(run(["node", TIMER, page, noun]).output) for _ in range(repeat)]
        yield Figure(f"page of a million {noun} opens",
                     [visit["opening"] / 1000 for visit in visits], "{:.2f} s", "under 2 s")
        yield Figure("  its slowest click", [max(visit["clicks"].values()) for visit in visits],
                     "{:.0f} ms", "under 100 ms")

    return measure


MEASUREMENTS: dict[str, Measurement] = {
    "page-samples": page_of("samples", make_samples),
    "page-events": page_of("events", make_events),
}
