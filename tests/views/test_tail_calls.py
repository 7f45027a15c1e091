"""A real run's tail calls, in each way of reading a profile. tests/unit has the exact layouts."""

import json
import unittest

from tests.profile.reports import Report
from tests.support import new_folder, run_sonde

PROGRAM = """(define (dedup l) (delete-duplicates l))
(define (main n) (length (dedup (iota n))))
(use-modules (srfi srfi-1) (sonde profile))
(let again ((n 500))
  (with-profile (#:hz 4000 #:report? #f) (main n))
  (when (< (assq-ref (profile-totals (last-profile)) 'samples) 100)
    (again (* 2 n))))
(save-profile (last-profile) "run.sonde")
(let show ((row (car (profile-tree (last-profile)))) (depth 0))
  (write (map (lambda (key) (assq-ref row key)) '(name tail-call?)))
  (when (< depth 2) (show (car (assq-ref row 'callees)) (+ depth 1))))
"""


class TailCalls(unittest.TestCase):
    def sonde(self, *arguments):
        done = run_sonde(*arguments, cwd=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_every_reader_sees_the_tail_caller(self):
        self.folder = new_folder(self)
        (self.folder / "a.scm").write_text(PROGRAM)
        self.assertEqual(self.sonde("a.scm"), "(main #f)(dedup #f)(delete-duplicates #t)")

        tree = Report(self.sonde("report", "run.sonde", "--view", "tree"))
        self.assertEqual([tree[name].is_tail_call for name in ("dedup", "delete-duplicates")],
                         [False, True])
        self.assertRegex(self.sonde("report", "run.sonde", "--view", "lines").splitlines()[1],
                         r"a.scm:1 +dedup +\(define \(dedup l\)")
        self.assertRegex(self.sonde("report", "run.sonde", "--view", "source", "--limit", "1"),
                         r"\d +1  \(define \(dedup l\)")

        samples = json.loads(
            self.sonde("query", "run.sonde", "(samples (tail-callers dedup))", "--json"))
        self.assertEqual({sample["tail-callers"][0] for sample in samples}, {"dedup"})
        model = json.loads(self.sonde("export", "run.sonde", "--format", "json"))
        self.assertIn("dedup", {model["procedures"][location["procedure"]]["name"]
                                for location in model["locations"] if location["made_tail_call"]})
        self.assertIn("main;dedup;delete-duplicates",
                      self.sonde("export", "run.sonde", "--format", "folded"))
