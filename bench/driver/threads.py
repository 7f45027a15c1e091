"""What a thread costs: in memory while it waits, and in time when it gives way."""

from pathlib import Path
from typing import Iterator

from bench.driver.observers import WORKLOADS, Figure, Measurement
from bench.driver.process import run, start

PROGRAM = WORKLOADS / "threads.scm"
WAITING_THREADS = "10000"
TURNS = "1000000"


def waiting(sonde: Path, repeat: int) -> Iterator[Figure]:
    starts = [start([sonde, PROGRAM, "waiting", WAITING_THREADS], WAITING_THREADS)
              for _ in range(repeat)]
    yield Figure("10,000 threads that wait take", [each.peak_bytes / 1e6 for each in starts],
                 "{:.0f} MB", "under 100 MB")
    yield Figure("  and start in", [1000 * each.elapsed_seconds for each in starts], "{:.0f} ms")


def handing(sonde: Path, repeat: int) -> Iterator[Figure]:
    times = [float(run([sonde, PROGRAM, "handing", TURNS]).output) for _ in range(repeat)]
    yield Figure("a turn by a condition variable takes", times, "{:.0f} ns")


MEASUREMENTS: dict[str, Measurement] = {"threads-waiting": waiting, "threads-handing": handing}
