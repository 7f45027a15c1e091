"""Counts are exact, and the same in every tier.

SONDE_PROGRAMS sets how many random programs run, and SONDE_SEED the first one's seed.
"""

import random
import re
import unittest

from tests.coverage.tracefile import PROGRAMS, TIERS, cover, reached
from tests.jit.generator.programs import BATCH, batch, first_seeds, prelude
from tests.support import new_folder

SEEDS = first_seeds(20)


def known_counts():
    lines, branches = {}, {}
    text = (PROGRAMS / "known.scm").read_text(encoding="utf-8")
    for number, line in enumerate(text.splitlines(), 1):
        if comment := re.search(r" ; (\d+)([ \d/]*)$", line):
            lines[number] = int(comment[1])
            if comment[2]:
                branches[number] = [int(count) for count in re.findall(r"\d+", comment[2])]
    return lines, branches


class SelfCounting:
    """A random procedure, in two versions that have the same lines. One is plain, and the other
    counts the outcomes of each of its tests, which stand on lines of their own."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def test(self, depth):
        return f"\n<{self.expression(depth, may_be_constant=False)}>"

    def expression(self, depth, may_be_constant=True):
        leaves = ["(flip)", "(flip)", "x", "(begin (flip) x)", "(risk)"]
        if depth == 0:
            return self.random.choice(leaves + ["#t", "#f"] * may_be_constant)
        form = self.random.choice([
            "(if T E E)", "(if T (flip) E)", "(when T E)", "(unless T E)", "(and T E)", "(or T E)",
            "(or T T (flip))", "(and T T E)", "(cond (T E) (T) (else (flip)))", "(begin E E)",
            "(let ((x E)) E)", "(not E)", "E",
            "(let again () (if T (and \n<(rare)> (again)) E))",
        ])
        return re.sub("[TE]", lambda hole: self.test(depth - 1) if hole[0] == "T"
                      else self.expression(depth - 1), form)

    def versions(self):
        body = "".join(f"(define (f{i} x) {self.expression(3)} {self.expression(3)})\n"
                       f"(drive f{i})\n" for i in range(BATCH))
        text = self.PRELUDE + body
        counting = "\n".join(line.replace("<", f"(note {number} ", 1) if line[:1] == "<" else line
                             for number, line in enumerate(text.split("\n"), 1))
        plain = text.replace("\n<", "\n(begin ").replace(">", ")")
        return plain, counting.replace(">", ")") + "(report)"

    PRELUDE = """(define state 1)
(define (roll n) (set! state (modulo (* state 75) 65537)) (zero? (modulo state n)))
(define (flip) (roll 2))
(define (rare) (roll 5))
(define (risk) (vector-ref '#(#t) (length (filter roll '(40)))))
(define (drive f) (for-each (lambda (i) (false-if-exception (f (flip)))) (iota 400)))
(define notes (make-hash-table))
(define (note line value)
  (let ((key (list line (not value)))) (hash-set! notes key (+ (hash-ref notes key 0) 1)) value))
(define (report) (hash-for-each (lambda (key n) (format #t "~a ~a~%" key n)) notes))
"""


class Counts(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def cover_text(self, text, *options):
        (self.folder / "main.scm").write_text(text, encoding="utf-8")
        finished, records = cover(*options, "main.scm", cwd=self.folder)
        self.assertEqual(finished.returncode, 0, finished.stderr)
        return finished.stdout, records["main.scm"]

    def test_a_program_whose_counts_are_known(self):
        lines, branches = known_counts()
        for tier in TIERS:
            with self.subTest(tier=tier):
                finished, records = cover("--counts", *tier, "known.scm")
                exact = records["known.scm"]
                self.assertEqual((finished.returncode, *exact.counts()[:2]), (3, lines, branches))
                self.assertEqual([exact.calls[name] for name in ("fibo", "burn", "too-late")],
                                 [21891, 400, 0])
                self.assertEqual(exact.branches[12], [None, None])
                default = cover(*tier, "known.scm")[1]["known.scm"]
                self.assertEqual(default.counts(), exact.counts(reached))

    def test_branches_against_a_program_that_counts_its_own(self):
        for seed in SEEDS:
            plain, counting = SelfCounting(seed).versions()
            notes = {(int(line), value == "#t"): int(count) for line, value, count in
                     re.findall(r"\((\d+) (#.)\) (\d+)", self.cover_text(counting)[0])}
            for tier in TIERS[:3]:
                branches = self.cover_text(plain, "--counts", *tier)[1].counts()[1]
                expected = {line: [notes.get((line, False), 0), notes.get((line, True), 0)]
                            for line in branches}
                self.assertEqual(branches, expected, (seed, tier))
                self.assertGreater(len(branches), len({line for line, _ in notes}) / 2)

    def test_random_programs_in_every_tier(self):
        for seed in SEEDS:
            program = prelude() + batch(seed)
            output, expected = self.cover_text(program, "--counts", *TIERS[0])
            for tier in TIERS[1:]:
                with self.subTest(seed=seed, tier=tier):
                    printed, exact = self.cover_text(program, "--counts", *tier)
                    self.assertEqual((printed, exact.counts()), (output, expected.counts()))
            default = self.cover_text(program)[1]
            self.assertEqual(default.counts(), expected.counts(reached), seed)
