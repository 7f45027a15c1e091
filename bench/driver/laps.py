"""A program that runs its `main` whenever it is asked, so that each lap can be timed alone."""

import subprocess
from contextlib import contextmanager
from typing import Iterator

from bench.driver.process import BenchmarkError, Command, describe

# Each line has the nanoseconds of CPU time so far, and an answer.
EPILOGUE = """
(let lap ((answer 'ready))
  (write (get-internal-run-time))
  (write-char #\\space)
  (write answer)
  (newline)
  (flush-output-port (current-output-port))
  (if (char? (read-char)) (lap (main))))
"""


class Runner:
    """It has started and run a first lap. All times are seconds of CPU time."""

    def __init__(self, process: subprocess.Popen[str], command: Command, answers: list[str]):
        """`answers` has the right one for each lap so far. Some programs keep state, so only the
        first is known beforehand; the first runner to go further adds its own."""
        self.process, self.command, self.answers = process, command, answers
        self.laps = 0
        self.start_up = self.clock = self.hear()[0]
        self.first_lap = self.lap()

    def hear(self) -> tuple[float, str]:
        assert self.process.stdout
        nanoseconds, _, answer = self.process.stdout.readline().strip().partition(" ")
        if not nanoseconds.isdigit():
            raise BenchmarkError(f"{describe(self.command)} failed in lap {self.laps}")
        return int(nanoseconds) / 1e9, answer

    def lap(self) -> float:
        print(file=self.process.stdin, flush=True)
        self.laps += 1
        began = self.clock
        self.clock, answer = self.hear()
        if len(self.answers) < self.laps:
            self.answers.append(answer)
        if answer != self.answers[self.laps - 1]:
            raise BenchmarkError(f"{describe(self.command)} gave {answer!r} in lap {self.laps}, "
                                 f"not {self.answers[self.laps - 1]!r}")
        return self.clock - began


@contextmanager
def running(command: Command, answers: list[str]) -> Iterator[Runner]:
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   encoding="utf-8", errors="replace")
    except OSError as problem:
        raise BenchmarkError(str(problem)) from problem
    with process:
        try:
            yield Runner(process, command, answers)
        finally:
            process.kill()
