"""What a test file says should happen, and how output differs from that."""

import difflib
import re
from dataclasses import dataclass
from typing import Optional

WILDCARD = "<*>"
PROMPT = re.compile(r"sonde(?: \[\d+\])?>(?: |$)|\.\.\.(?:    |$)")
# Whether a profile says this depends on the machine; tests/profile/test_clocks.py checks it.
PERF_NOTICE = "Perf events were refused ("
MAX_DIFFERENCE_LINES = 40


@dataclass(frozen=True)
class Expectation:
    output: list[str]
    errors: Optional[list[str]] = None  # None if standard error is merged into the output.
    status: Optional[int] = None  # None for any status, but not a signal.
    input: str = ""

    def asserts_nothing(self) -> bool:
        return not (self.output or self.errors or self.status)


def split_lines(text: str) -> list[str]:
    """Splits at newlines only, so that a stray carriage return or form feed is seen."""
    return text.removesuffix("\n").split("\n") if text else []


def comments(source: str, marker: str) -> list[str]:
    """The text after each comment that starts with `marker`."""
    return re.findall(rf"(?:^|(?<=\s));{re.escape(marker)}(?: |(?=\r?$))([^\r\n]*)", source, re.M)


def read_program(source: str) -> Expectation:
    statuses = comments(source, "status") or ["0"]
    return Expectation(comments(source, "=>"), comments(source, "!"), int(statuses[0]))


def read_transcript(source: str) -> Expectation:
    typed, shown = [], []
    for line in split_lines(source):
        if prompt := PROMPT.match(line):
            typed.append(line[prompt.end():] + "\n")
        else:
            shown.append(line)
    return Expectation(shown, input="".join(typed))


def line_matches(expected: str, actual: str) -> bool:
    pattern = ".*".join(re.escape(part) for part in expected.split(WILDCARD))
    return re.fullmatch(pattern, actual) is not None


def differences(stream: str, expected: list[str], text: str) -> list[str]:
    """A unified diff; empty if the text is as expected."""
    actual = [line for line in split_lines(text) if not line.startswith(PERF_NOTICE)]
    if len(actual) == len(expected) and all(map(line_matches, expected, actual)):
        return []
    # Lines that a wildcard accounts for are shown as their pattern, to keep them out of the diff.
    shown = [
        expected[i] if i < len(expected) and line_matches(expected[i], line) else line
        for i, line in enumerate(actual)
    ]
    diff = difflib.unified_diff(expected, shown, f"expected {stream}", "actual", n=2, lineterm="")
    return list(diff)[:MAX_DIFFERENCE_LINES]
