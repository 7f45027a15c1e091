"""Follows the examples of one page from top to bottom, as a reader at a terminal would."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.docs.matching import exact_faults, loose_faults, unweighed_faults
from tests.docs.pages import ROOT
from tests.repl.terminal import Terminal, plain
from tests.runner.expectations import PERF_NOTICE, read_program, split_lines
from tests.support import HAS_JIT, SONDE

SHELL_PROMPT = "$ "
REPL_PROMPT = r"sonde(?: \[\d+\])?> "
CONTINUATION = "...    "
COLUMNS = 100


@dataclass
class Step:
    prompt: str
    typed: str
    shown: list = field(default_factory=list)


def steps(transcript):
    found = []
    for line in split_lines(transcript):
        if prompt := re.match(rf"{REPL_PROMPT}|{re.escape(SHELL_PROMPT)}", line):
            found.append(Step(prompt[0], line[prompt.end():]))
        elif not found:
            raise AssertionError("a transcript starts with a prompt")
        elif line.startswith(CONTINUATION) and not found[-1].shown:
            found[-1].typed += "\n" + line.removeprefix(CONTINUATION)
        else:
            found[-1].shown.append(line)
    return found


def lines(output):
    return [line for line in split_lines(output) if not line.startswith(PERF_NOTICE)]


def compare(command, shown, printed, loosely=None):
    if loosely and shown and not HAS_JIT:
        return  # The manual's profiles are those of native code.
    faults = (loosely if loosely and shown else exact_faults)(shown, printed)
    if faults:
        raise AssertionError("\n".join([command, *faults, "It printed:", *printed]))


class Reader:
    """Works in a folder that has the examples and the binary where the repository has them."""

    def __init__(self, folder):
        self.folder = Path(folder)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        (self.folder / "build").mkdir()
        (self.folder / "build/sonde").symlink_to(Path(SONDE).resolve())
        self.terminal = None
        self.prompt = None

    def close(self):
        if self.terminal:
            self.terminal.close()

    def follow(self, block):
        ways = {
            ("transcript", ""): self.follow_transcript,
            ("transcript", "varies"): lambda text: self.follow_transcript(text, loose_faults),
            ("transcript", "varies by processor"):
                lambda text: self.follow_transcript(text, unweighed_faults),
            ("scheme", ""): self.run_program,
            ("sh", ""): self.shell,
        }
        if (block.kind, block.note) not in ways:
            raise AssertionError("docs/testing.md says how to mark an example")
        ways[block.kind, block.note](block.text)

    def shell(self, script, status=0):
        """All that the script printed. With no desktop, no browser opens."""
        variables = {
            "PATH": f"{self.folder / 'build'}:{os.environ['PATH']}", "TMPDIR": str(self.folder),
            "BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": "",
        }
        finished = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script], cwd=self.folder, encoding="utf-8",
            env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT)
        if finished.returncode != status:
            raise AssertionError(f"{script}\nexit status {finished.returncode}:\n{finished.stdout}")
        return lines(finished.stdout)

    def run_program(self, source):
        """One that starts with `;; NAME.scm` stays in that file, for the examples after it."""
        named = re.match(r";; ([\w-]+\.scm)\n", source)
        name = named[1] if named else "example.scm"
        (self.folder / name).write_text(source)
        expected = read_program(source)
        if not named and expected.asserts_nothing():
            raise AssertionError("a program shows its output after `;=>`, or names its file")
        printed = self.shell(f"sonde {name}", expected.status)
        compare(name, expected.output + expected.errors, printed)

    def follow_transcript(self, text, loosely=None):
        for step, printed in self.play(text):
            compare(step.prompt + step.typed, step.shown, printed, loosely)

    def play(self, transcript):
        """Each step, with what it printed. A REPL lasts until the page starts another."""
        found = steps(transcript)
        for step, after in zip(found, found[1:] + [None]):
            if step.prompt != SHELL_PROMPT:
                yield step, self.enter(step)
            elif after and after.prompt != SHELL_PROMPT:
                yield step, self.start_repl(*shlex.split(step.typed)[1:])
            else:
                yield step, self.shell(step.typed)

    def start_repl(self, *arguments):
        """What it prints before its first prompt, but for the banner."""
        self.close()
        self.terminal = Terminal(self.folder, *arguments, columns=COLUMNS, echo=False, TERM="dumb")
        return [line for line in self.await_prompt() if not line.startswith("Sonde ")]

    def enter(self, step):
        if not self.terminal:
            self.start_repl()
        if step.prompt != self.prompt:
            raise AssertionError(f"before {step.typed}, the prompt is {self.prompt!r}")
        *unfinished, last = step.typed.split("\n")
        for line in unfinished:
            self.terminal.type(line + "\n")
            self.terminal.expect(CONTINUATION)
        self.terminal.type(last + "\n")
        return self.await_prompt()

    def await_prompt(self):
        output = ""
        while not (prompt := re.search(rf"^{REPL_PROMPT}\Z", output, re.MULTILINE)):
            output += plain(self.terminal.expect("> "))
        self.prompt = prompt[0]
        return lines(output[:prompt.start()])
