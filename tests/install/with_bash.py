"""Completion, given the words as Bash splits them."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.install.help import commands, flags
from tests.support import SONDE, run_sonde

SCRIPT = Path("packaging/sonde.bash").resolve()


def complete(line):
    """What is offered at the end of the line, in a folder that holds one file."""
    words = ["sonde", *re.split(r" |(?<=\w)(?==)|(?<==)(?=\w)", line)]
    program = f"""
        source {shlex.quote(str(SCRIPT))}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _sonde "$SONDE" {shlex.quote(words[-1])}
        echo "${{COMPREPLY[@]}}"
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tree.scm").touch()
        result = subprocess.run(["bash", "--norc", "-c", program], cwd=folder, text=True,
                                env=os.environ | {"SONDE": SONDE}, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, check=True)
    return set(result.stdout.split())


class Completion(unittest.TestCase):
    def test_commands_and_files(self):
        self.assertEqual(complete(""), {*commands(), "tree.scm"})
        self.assertEqual(complete("tr"), {"trace", "tree.scm"})
        self.assertEqual(complete("--jit=off -L trace prof"), {"profile"})

    def test_every_option_is_offered_and_every_offer_is_known(self):
        for command in [[], *([name] for name in commands())]:
            offered = complete(" ".join([*command, "-"]))
            self.assertLessEqual(flags(*command) | {"--help"}, offered)
            for flag in offered:
                result = run_sonde(*command, flag)
                self.assertNotIn("unknown option", result.stderr, command)

    def test_choices_are_those_that_sonde_expects(self):
        for command, flag in [("profile", "--display-style"), ("profile", "--mode"),
                              ("profile", "--view"), ("report", "--display-style"),
                              ("report", "--view"), ("export", "--format"), ("trace", "--jit")]:
            refusal = run_sonde(command, flag, "?", "examples/fibo.scm").stderr
            expected = set(re.split(", | or ", re.search("expected (.*), got", refusal)[1]))
            self.assertEqual(complete(f"{command} {flag} "), expected)
            self.assertEqual(complete(f"{command} {flag}="), expected)
        self.assertEqual(complete("--jit=e"), {"eager"})
        self.assertEqual(complete("report run.sonde --view tre"), {"tree"})

    def test_files_and_a_programs_arguments_are_left_to_bash(self):
        for line in ["trace ", "-l ", "profile -o ", "profile --hz ", "tree.scm -", "-c 1 -",
                     "trace tree.scm --de", "-- -"]:
            self.assertEqual(complete(line), set(), line)
