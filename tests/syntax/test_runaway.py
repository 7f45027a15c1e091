"""A macro that never ends leaves the REPL alive, also when memory runs out first."""

import unittest

from tests.support import run_sonde

SESSION = """(define kept 42)
(define-syntax forever (syntax-rules () ((_ x) (forever (x)))))
(forever 1)
(force (delay kept))
"""


class Runaway(unittest.TestCase):
    def test_under_a_small_heap(self):
        result = run_sonde("--heap-limit=16M", input=SESSION)
        self.assertRegex(result.stderr, "out of memory|expansion passed its limit")
        self.assertEqual((result.returncode, result.stdout), (1, "$1 = 42\n"))
