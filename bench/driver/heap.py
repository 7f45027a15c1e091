"""The time and the memory that `,heap` takes on large heaps."""

import subprocess
import time
from pathlib import Path
from typing import Iterator

from bench.driver.observers import WORKLOADS, Figure, Measurement, find
from bench.driver.process import BenchmarkError

GIGABYTE = 1e9


def kibibytes(pid: int, field: str) -> int:
    return int(find(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text("utf-8")))


def census(sonde: Path, filling: str, repeat: int) -> tuple[list[float], list[float], str]:
    """The seconds and the further gigabytes that each `,heap` took, and the data that it found."""
    seconds, memory = [], []
    with subprocess.Popen([sonde, "-q", "-l", WORKLOADS / "heaps.scm"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, encoding="utf-8") as repl:
        def ask(typed: str, last_line: str) -> str:
            """Gives what follows `last_line`, which the last line of the answer starts with."""
            assert repl.stdout
            print(typed, file=repl.stdin, flush=True)
            for line in repl.stdout:
                if line.startswith(last_line):
                    return line.removeprefix(last_line).strip()
            raise BenchmarkError(f"the REPL ended with no answer to {typed}")

        ask(f"{filling}\n,gc", ";;")
        for _ in range(repeat):
            Path(f"/proc/{repl.pid}/clear_refs").write_text("5", "utf-8")  # It resets the peak.
            before, began = kibibytes(repl.pid, "VmRSS"), time.perf_counter()
            live = ask(",heap", "Live data:")
            seconds.append(time.perf_counter() - began)
            memory.append((kibibytes(repl.pid, "VmHWM") - before) * 1024 / GIGABYTE)
    return seconds, memory, live


def measuring(name: str, filling: str, megabytes: int) -> Measurement:
    def measure(sonde: Path, repeat: int) -> Iterator[Figure]:
        tenth = census(sonde, f"({filling} {megabytes // 10})", repeat)[0]
        seconds, memory, live = census(sonde, f"({filling} {megabytes})", repeat)
        yield Figure(f",heap on {name}: {live}", seconds, "{:.2f} s", "under 10 s")
        yield Figure("  more memory", memory, "{:.2f} GB", "at most 1.5 GB")
        yield Figure("  time beside that for a tenth", [a / b for a, b in zip(seconds, tenth)],
                     "{:.1f}x", "about 10x")
    return measure


MEASUREMENTS: dict[str, Measurement] = {
    "heap-requests": measuring("requests", "fill-with-requests!", 1000),
    "heap-list": measuring("a list", "fill-with-list!", 800),
}
