"""What `sonde dap` costs a program, and how soon it answers."""

import time
from pathlib import Path
from typing import Iterator

from bench.driver.debugging import cold_line
from bench.driver.intervals import SECONDS_PER_REPEAT, alternating
from bench.driver.observers import PAIRS_PER_REPEAT, WORKLOADS, Figure, Measurement, slowdown
from bench.driver.process import run
from tools.dap_client import DapClient

HOT = WORKLOADS / "breakpoints.scm"
PROGRAM = WORKLOADS / "debugged.scm"
OPTIONS = ["-l", str(HOT)]
PAGE = 100


def launch(client: DapClient, path: Path, line: int) -> None:
    client.begin("launch", program=str(PROGRAM), options=OPTIONS)
    client.break_at(path, {"line": line})
    client.ask("configurationDone")


def unreached(sonde: Path, repeat: int) -> Iterator[Figure]:
    """The program prints its own CPU time."""
    def debugged() -> float:
        with DapClient(sonde) as client:
            launch(client, HOT, cold_line())
            client.event("terminated")
            return float(client.output["stdout"])

    ratios = alternating(debugged, lambda: float(run([sonde, *OPTIONS, PROGRAM]).output),
                         repeat * PAIRS_PER_REPEAT, repeat * SECONDS_PER_REPEAT)
    yield slowdown("sonde dap, a breakpoint not reached", ratios, "at most 1.02x")


def opening(sonde: Path, repeat: int) -> Iterator[Figure]:
    """From the request for the vector to the answer with its last elements, or with its ranges."""
    with DapClient(sonde) as client:
        launch(client, PROGRAM, len(PROGRAM.read_text(encoding="utf-8").splitlines()))
        client.frames()

        def milliseconds(**page: int) -> float:
            began = time.perf_counter()
            parts = client.parts(client.ask("evaluate", expression="million"), **page)
            assert len(parts) == PAGE
            return 1000 * (time.perf_counter() - began)

        turns = range(repeat * PAIRS_PER_REPEAT)
        paged = [milliseconds(start=1000000 - PAGE, count=PAGE) for _ in turns]
        whole = [milliseconds() for _ in turns]
    yield Figure("opening a million elements, by pages", paged, "{:.1f} ms", "under 100 ms")
    yield Figure("  by ranges", whole, "{:.1f} ms", "under 100 ms")


MEASUREMENTS: dict[str, Measurement] = {"dap-breakpoint": unreached, "dap-vector": opening}
