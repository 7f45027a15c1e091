"""A program that leaks, and ways to read the reports on it."""

import json
import re
import unittest
from pathlib import Path

from tests.support import new_folder, run_sonde

HERE = Path(__file__).resolve().parent

# The strings are made as it runs, so that their text is in no source.
LEAKY = """
(define-record-type <request> (make-request body) request? (body body))
(define listeners '())
(define cache (make-hash-table))
(define (listen! r) (set! listeners (cons (lambda () (body r)) listeners)))
(define (churn) (make-vector 1000 0))
(define (handle n)
  (listen! (make-request (make-bytevector 2000)))
  (hash-set! cache n (string-upcase "secret"))
  (churn))
(define (serve from to) (do ((n from (+ n 1))) ((= n to)) (handle n)))
(serve 0 2000)
"""
LEAK = "→ list → listen!/lambda program.scm:5:43 → r → <request> → body → bytevector"
ROW = re.compile(r"^ *[\d.]+ +\S+ \S?B +\S+  (\S.*?)(?:  +\S+)?$", re.M)


def names_in(report):
    return ROW.findall(report)


def retained(model):
    """The bytes of each retainer of a JSON export, with all that is beneath it."""
    sums = [row["bytes"] for row in model["retainers"]]
    for index, row in reversed(list(enumerate(model["retainers"]))):
        if row["parent"] is not None:
            sums[row["parent"]] += sums[index]
    return sums


class HeapCase(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def sonde(self, *arguments, status=0, **options):
        result = run_sonde(*map(str, arguments), cwd=self.folder, **options)
        self.assertEqual(result.returncode, status, result)
        return result

    def heap(self, source, *options, status=0):
        """The report of `sonde heap` on a program."""
        (self.folder / "program.scm").write_text(source)
        return self.sonde("heap", *options, "program.scm", status=status).stderr

    def model(self, recording):
        return json.loads(self.sonde("export", recording, "--format", "json").stdout)
