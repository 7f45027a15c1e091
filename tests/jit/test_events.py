"""The Scheme tests give the same trace in every tier, and with any number of units compiled."""
import unittest
from pathlib import Path

from tests.support import run_sonde

TESTS = Path(__file__).resolve().parent.parent
# The others show times, or draw on the outside world.
TOPICS = ["vm", "jit", "syntax", "numbers", "hooks"]
TIERS = [["--jit=eager"], ["--jit=eager", "--stress=deoptimize"], ["--jit=eager", "--jit-units=5"]]


def trace(program, options):
    result = run_sonde("trace", "--limit", "4000", *options, program.name, cwd=program.parent,
                       encoding=None)
    return result.returncode, result.stdout, result.stderr


class Events(unittest.TestCase):
    def test_traces_agree(self):
        lines = 0
        for program in (path for topic in TOPICS for path in (TESTS / topic).glob("*.scm")):
            if b";modes default" in program.read_bytes():
                continue
            expected = trace(program, ["--jit=off"])
            lines += expected[2].count(b"trace: ")
            for options in TIERS:
                with self.subTest(program=program.name, options=options):
                    self.assertEqual(trace(program, options), expected)
        self.assertGreater(lines, 10000)
