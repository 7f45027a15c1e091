"""Compares two runs of a batch of random programs."""

import os

from tests.jit.generator.programs import BATCH

LINES = 4  # Each program prints its seed and three reports.
EXCERPT = 60  # Characters on each side of a difference.


def assert_same_output(test, expected, actual):
    """Both runs ended well and printed the same. A failure names the first program that differs,
    and shows only that place, since a line can have many thousands of items."""
    for run in (expected, actual):
        test.assertEqual((run.returncode, run.stderr), (0, ""), run.args)
    test.assertEqual(expected.stdout.count("\n"), LINES * BATCH)
    same = os.path.commonprefix([expected.stdout, actual.stdout])
    place = slice(max(0, len(same) - EXCERPT), len(same) + EXCERPT)
    seed = same[same.rfind("(seed "):].partition("\n")[0]
    test.assertEqual(expected.stdout[place], actual.stdout[place], seed)
