"""Runs a program of ours under Sonde and under Guile, which must print the same."""

import subprocess
import unittest
from pathlib import Path

from tests.support import HAS_JIT, run_sonde

PROGRAMS = Path(__file__).resolve().parent / "programs"
TIERS = [[], ["--jit=eager"]] if HAS_JIT else [[]]


def run_guile(*arguments, **options):
    """As run_sonde. Guile interprets the program, so that it writes no cache."""
    defaults = {"capture_output": True, "encoding": "utf-8", "input": ""}
    return subprocess.run(["guile-3.0", "--no-auto-compile", *arguments], **defaults | options)


class ComparedWithGuile(unittest.TestCase):
    maxDiff = None

    def assert_same_as_guile(self, name, *arguments):
        """`name` is a file in programs/, which is the current folder and on the load path."""
        command = ["-L", ".", name, *arguments]
        expected = run_guile(*command, cwd=PROGRAMS)
        self.assertEqual(expected.returncode, 0, expected.stderr)
        self.assertNotEqual(expected.stdout, "")
        for tier in TIERS:
            with self.subTest(tier=tier):
                actual = run_sonde(*tier, *command, cwd=PROGRAMS)
                self.assertEqual(actual.returncode, 0, actual.stderr)
                self.assertEqual(actual.stdout, expected.stdout)
