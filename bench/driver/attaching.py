"""What clients cost the program that they attach to, and how soon it answers."""

import signal
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from bench.driver.intervals import SECONDS_PER_REPEAT, Ratios
from bench.driver.observers import PAIRS_PER_REPEAT, WORKLOADS, Figure, Measurement, slowdown
from bench.driver.process import run

SETTLE_SECONDS = 0.05


@contextmanager
def served(sonde: Path) -> Iterator[tuple[str, Callable[[str], None], Callable[[], float]]]:
    """A running program's process id, and functions to give it a word and to take its answer."""
    with subprocess.Popen([sonde, WORKLOADS / "served.scm"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as program:
        def say(word: str) -> None:
            print(word, file=program.stdin, flush=True)

        def hear() -> float:
            assert program.stdout
            return float(program.stdout.readline())

        say("work")
        hear()
        yield str(program.pid), say, hear


def stack(sonde: Path, repeat: int) -> Iterator[Figure]:
    answers, gaps = [], []
    with served(sonde) as (pid, say, hear):
        for _ in range(repeat * PAIRS_PER_REPEAT):
            say("watch")
            began = time.perf_counter()
            run([sonde, "stack", pid])
            answers.append(1000 * (time.perf_counter() - began))
            say("stop")
            gaps.append(1000 * hear())
            hear()
    yield Figure("sonde stack answers in", answers, "{:.1f} ms", "under 50 ms")
    yield Figure("  and stops the program for", gaps, "{:.2f} ms", "under 5 ms")


def profile(sonde: Path, repeat: int) -> Iterator[Figure]:
    """Each turn has a new program, so that one figure is from before any client came."""
    during: list[float] = []
    after: list[float] = []

    def turn(wanted: list[float]) -> list[float]:
        with served(sonde) as (pid, say, hear):
            def work() -> float:
                time.sleep(SETTLE_SECONDS)
                say("work")
                return hear()

            before = work()
            with subprocess.Popen([sonde, "profile", "--pid", pid, "--no-report"]) as client:
                during.append(work() / before)
                client.send_signal(signal.SIGINT)
            after.append(work() / before)
        return wanted[-1:]

    for label, taken, goal in [("sonde profile --pid", during, "at most 1.04x"),
                               ("  after it has left", after, "at most 1.01x")]:
        earlier = list(taken)
        ratios = Ratios(partial(turn, taken), repeat * PAIRS_PER_REPEAT - len(earlier),
                        repeat * SECONDS_PER_REPEAT)
        ratios.extend(earlier)
        yield slowdown(label, ratios, goal)


MEASUREMENTS: dict[str, Measurement] = {"attach-stack": stack, "attach-profile": profile}
