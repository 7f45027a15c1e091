"""Running one process and measuring it from outside."""

import resource
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Sequence

Command = Sequence[str | Path]

TIME_LIMIT = 120  # Seconds, for one run.


class BenchmarkError(Exception):
    """A run failed or gave a wrong answer, so its time means nothing."""


@dataclass(frozen=True)
class Run:
    output: str
    cpu_seconds: float  # User and system, of all threads.
    elapsed_seconds: float


@dataclass(frozen=True)
class Start:
    elapsed_seconds: float
    peak_bytes: int


def describe(command: Command) -> str:
    return shlex.join(str(word) for word in command)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command, typed: str = "", errors: IO[bytes] | None = None,
        time_limit: int = TIME_LIMIT) -> Run:
    """Runs a command to its end, with `typed` as its input. It must succeed."""
    cpu_before, began = children_cpu_seconds(), time.perf_counter()
    try:
        done = subprocess.run(command, input=typed, stdout=subprocess.PIPE,
                              stderr=errors or subprocess.PIPE, timeout=time_limit,
                              encoding="utf-8", errors="replace", check=False)
    except (OSError, subprocess.TimeoutExpired) as problem:
        raise BenchmarkError(str(problem)) from problem
    if done.returncode != 0:
        raise BenchmarkError(f"{describe(command)} ended with status {done.returncode}\n"
                             f"{done.stderr or ''}".rstrip())
    return Run(done.stdout, children_cpu_seconds() - cpu_before, time.perf_counter() - began)


def require_answer(command: Command, answer: str, expected: str) -> None:
    if answer.strip() != expected:
        raise BenchmarkError(f"{describe(command)} gave {answer.strip()!r}, not {expected!r}")


def start(command: Command, expected: str) -> Start:
    """Measures a command up to its first line of output, after which it must wait for input.

    The peak is read while the process lives: getrusage() would include the memory of this one,
    from which it was forked.
    """
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          encoding="utf-8") as process:
        assert process.stdout is not None
        line = process.stdout.readline()
        elapsed = time.perf_counter() - began
        require_answer(command, line, expected)
        status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
    kibibytes = int(status.partition("VmHWM:")[2].split()[0])
    return Start(elapsed, kibibytes * 1024)
