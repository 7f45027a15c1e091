"""Walking a long stream must not keep the part that has been passed."""

import unittest

from tests.support import run_sonde

PROGRAM = """
(import (scheme base) (scheme write) (srfi 41))
(define far 100000)
(write (list (stream-ref (stream-from 0) far)
             (stream-car (stream-filter (lambda (n) (= n far)) (stream-from 0)))
             (stream-length (stream-take far (stream-from 0)))))
"""


class Space(unittest.TestCase):
    def test_streams_run_in_constant_space(self):
        for jit in ("on", "off"):
            with self.subTest(jit=jit):
                result = run_sonde(f"--jit={jit}", "--heap-limit=4M", "-c", PROGRAM)
                self.assertEqual((result.stdout, result.stderr), ("(100000 100000 100000)", ""))
