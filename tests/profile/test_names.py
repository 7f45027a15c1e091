"""The names of rows, and choosing rows. Counted calls give each procedure a row, sampled or not."""

import unittest

from tests.profile.reports import profile, repl, sonde
from tests.support import new_folder

SETUP = "(load \"relations.scm\") (use-modules (logic relations)) (define (main) (solve) (spin 9))"
RUN = "(do ((i 0 (+ i 1))) ((= i 20000)) (main))"
RELATIONS = {"solve", "fasto", "fasto/lambda", "slowo", "slowo/lambda", "next"}
CHOICES = [
    ("#:only fasto/lambda", ["--only", "fasto/lambda"], {"fasto/lambda"}),
    ("#:only relations.scm:14", ["--only", "relations.scm:14"], {"slowo/lambda"}),
    ("#:only next@relations.scm:19:5", ["--only", "next@relations.scm:19:5"], {"next"}),
    ('#:match "s*o"', ["--match", "s*o"], {"slowo"}),
    ("#:in (logic relations)", ["--in", "(logic relations)"], RELATIONS),
    ('#:in "relations.scm" #:match "*/lambda"', ["--in", "relations.scm", "--match", "*/lambda"],
     {"fasto/lambda", "slowo/lambda"}),
]


def counted(after):
    return repl(f"(begin {SETUP})\n,pr {RUN} #:count-calls? #t #:report? #f\n{after}")


def names_in(text):
    """The names that have a count of calls, in a flat table."""
    rows = [line.split() for line in text.splitlines()]
    return {row[5] for row in rows if len(row) == 7 and row[4].isdigit()}


class Names(unittest.TestCase):
    def test_what_a_template_makes_has_a_row_where_the_macro_is_used(self):
        text = counted(",report")
        self.assertRegex(text, r" 20000  fasto/lambda +relations.scm:10:3\n")
        self.assertRegex(text, r" 20000  slowo/lambda +relations.scm:14:3\n")
        self.assertRegex(text, r" 40000  next +relations.scm:19:5\n")

    def test_a_line_of_a_template_is_not_given_to_one_of_its_users(self):
        setup = ("(define-syntax-rule (burn n) (do ((i 0 (+ i 1))) ((= i n))))\n"
                 "(define (one) (burn 99999) 1)\n(define (two) (burn 99999) 2)")
        report = profile("(+ (one) (two))", setup, after=",report lines\n,report", samples=100)
        self.assertRegex(report.text, r"<repl>:2 +<several> ")

    def test_the_repl_and_the_command_line_choose_alike(self):
        recording = new_folder(self) / "run.sonde"
        counted(f",save {recording}")
        for options, flags, expected in CHOICES:
            with self.subTest(options):
                self.assertEqual(names_in(counted(f",report {options}")), expected)
                self.assertEqual(names_in(sonde("report", recording, *flags).stdout), expected)

    def test_a_choice_of_nothing_is_explained(self):
        text = counted(',report #:match "x*" #:in (logic) #:only relations.scm:99')
        for phrase in "whose name matches x*", "in the module (logic)", "at relations.scm:99":
            self.assertIn(f"No sample has a procedure {phrase}.", text)

    def test_a_recorded_trace_is_narrowed_as_a_live_one_is(self):
        recording = new_folder(self) / "trace.sonde"
        program = ["-c", '(load "relations.scm") (use-modules (logic relations)) (solve)']
        flags = ["--within", "solve", "--match", "*/lambda", "--in", "(logic relations)"]
        sonde("trace", "-o", recording, *program)
        live = sonde("trace", *flags, *program).stderr
        self.assertEqual(live.splitlines(), ["trace: (fasto/lambda 1)", "trace: 2",
                                             "trace: (slowo/lambda 2)", "trace: 1"])
        self.assertIn(live, sonde("report", recording, *flags).stdout)
