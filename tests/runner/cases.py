"""The kinds of test, the modes that they run in, and how each is found and run."""

import enum
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.runner.expectations import (
    Expectation, comments, differences, read_program, read_transcript, split_lines,
)

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"

MODES: dict[str, list[str]] = {
    "default": [],
    "off": ["--jit=off"],
    "eager": ["--jit=eager"],
    "deoptimize": ["--jit=eager", "--stress=deoptimize,threads"],
    "stress": ["--stress=collect,stack"],
    "notes": ["--jit=eager", "--stress=notes,stack,visits,threads"],
}
MODES_WITHOUT_JIT = ["default", "stress"]  # There the others are the same as the default.


@dataclass(frozen=True)
class Settings:
    build: Path
    modes: list[str]
    has_jit: bool
    timeout: float


class Verdict(enum.Enum):
    PASSED = enum.auto()
    FAILED = enum.auto()
    SKIPPED = enum.auto()


@dataclass
class Result:
    verdict: Verdict
    details: list[str] = field(default_factory=list)
    seconds: float = 0


@dataclass(frozen=True)
class Finished:
    status: int  # Negative for a signal.
    output: str
    errors: str


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]
    folder: Path
    judge: Callable[[Finished], Result]
    input: str = ""
    merges_errors: bool = True

    def run(self, settings: Settings) -> Result:
        start = time.monotonic()
        try:
            with tempfile.TemporaryDirectory(prefix="sonde-test-") as scratch:
                result = self.judge(self.execute(settings, scratch))
        except subprocess.TimeoutExpired:
            result = Result(Verdict.FAILED, [f"still running after {settings.timeout:g} seconds"])
        except OSError as error:
            result = Result(Verdict.FAILED, [str(error)])
        result.seconds = time.monotonic() - start
        return result

    def execute(self, settings: Settings, scratch: str) -> Finished:
        with subprocess.Popen(
            self.command,
            cwd=self.folder,
            env=environment(settings, scratch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if self.merges_errors else subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(encode(self.input), settings.timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return Finished(process.returncode, decode(output), decode(errors or b""))


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def environment(settings: Settings, scratch: str) -> dict[str, str]:
    """Keeps the user's settings out of the tests, and the tests out of the user's files."""
    unwanted = {"NO_COLOR", "COLUMNS", "LINES", "INPUTRC", "XDG_STATE_HOME", "GUILE_LOAD_PATH"}
    return {name: value for name, value in os.environ.items() if name not in unwanted} | {
        "SONDE": str(settings.build / "sonde"),
        "SONDE_JIT": "yes" if settings.has_jit else "no",
        "HOME": scratch,
        "TMPDIR": scratch,
        "LC_ALL": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": str(ROOT),
    }


def judge_output(expected: Expectation, finished: Finished) -> Result:
    faults = differences("output", expected.output, finished.output)
    if expected.errors is not None:
        faults += differences("errors", expected.errors, finished.errors)
    if finished.status < 0:
        faults.append(f"ended by {signal.Signals(-finished.status).name}")
    elif expected.status not in (None, finished.status):
        faults.append(f"exit status {finished.status}, expected {expected.status}")
    if expected.asserts_nothing():
        faults.append("the test expects nothing; files that tests load belong in a subfolder")
    return Result(Verdict.FAILED if faults else Verdict.PASSED, faults)


def judge_status(finished: Finished) -> Result:
    if finished.status != 0:
        return Result(Verdict.FAILED, split_lines(finished.output) + [f"status {finished.status}"])
    return Result(Verdict.SKIPPED if "OK (skipped=" in finished.output else Verdict.PASSED)


def modes_for(settings: Settings, source: str) -> list[str]:
    allowed = " ".join(comments(source, "modes")).split() or list(MODES)
    for mode in set(allowed) - set(MODES):
        raise ValueError(f"unknown mode in `;modes {mode}`")
    return [
        mode
        for mode in settings.modes
        if mode in allowed and (settings.has_jit or mode in MODES_WITHOUT_JIT)
    ]


def scheme_cases(suffix: str, settings: Settings) -> Iterator[Case]:
    """Programs or transcripts. Each runs in its own folder, so messages name it briefly."""
    is_program = suffix == "scm"
    for path in sorted(TESTS.glob(f"*/*.{suffix}")):
        source = decode(path.read_bytes())
        expected = read_program(source) if is_program else read_transcript(source)
        for mode in modes_for(settings, source):
            yield Case(
                name=f"{path.relative_to(ROOT)} [{mode}]",
                command=[str(settings.build / "sonde"), *MODES[mode]] + [path.name] * is_program,
                folder=path.parent,
                judge=partial(judge_output, expected),
                input=expected.input,
                merges_errors=expected.errors is None,
            )


def test_names(suite: unittest.TestSuite) -> Iterator[str]:
    for test in suite:
        yield from test_names(test) if isinstance(test, unittest.TestSuite) else [test.id()]


def python_cases(prefix: str, settings: Settings) -> Iterator[Case]:
    os.environ["SONDE"] = str(settings.build / "sonde")  # Tests may read it as they are imported.
    for path in sorted(TESTS.glob(f"*/{prefix}_*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for name in test_names(unittest.defaultTestLoader.loadTestsFromName(module)):
            # A module that cannot be imported is run whole, which shows why.
            name = name if name.startswith(module) else module
            yield Case(
                name=f"{path.relative_to(ROOT)} {name[len(module) + 1:]}",
                command=[sys.executable, "-m", "unittest", name],
                folder=ROOT,
                judge=judge_status,
            )


def unit_cases(settings: Settings) -> Iterator[Case]:
    for path in sorted(TESTS.glob("unit/*.c")):
        name = path.relative_to(ROOT)
        yield Case(str(name), [str(settings.build / name.with_suffix(""))], ROOT, judge_status)


KINDS: dict[str, Callable[[Settings], Iterator[Case]]] = {
    "tools": partial(python_cases, "with"),
    "py": partial(python_cases, "test"),
    "c": unit_cases,
    "scm": partial(scheme_cases, "scm"),
    "repl": partial(scheme_cases, "repl"),
}


def find_cases(settings: Settings, kinds: list[str]) -> Iterator[Case]:
    for kind in kinds:
        yield from KINDS[kind](settings)
