"""A module in a system directory is library code, to errors, traces, profiles and coverage."""

import os
import unittest

from tests.support import new_folder, run_sonde

LIBRARY = """(define-module (tools) #:export (apply-twice first-of checked spin))
(define (apply-once f x) (+ 0 (f x)))
(define (apply-twice f x) (apply-once f (apply-once f x)))
(define (first-of items) (list (car items)))
(define-syntax-rule (checked x) (list (vector-ref x 0)))
(define (spin n) (do ((i 0 (+ i 1)) (items '() (list i))) ((= i n) items)))
"""


class LibraryCode(unittest.TestCase):
    def run_text(self, text, *command):
        self.folder = new_folder(self)
        (self.folder / "system").mkdir()
        (self.folder / "system/tools.scm").write_text(LIBRARY, encoding="utf-8")
        (self.folder / "main.scm").write_text("(use-modules (tools))\n" + text, encoding="utf-8")
        return run_sonde(*command, "main.scm", merged=True, cwd=self.folder,
                         env=os.environ | {"GUILE_SYSTEM_PATH": "system"}).stdout

    def test_an_error_blames_the_users_call(self):
        output = self.run_text("(display (first-of 5))")
        self.assertRegex(output, r"^main.scm:2:10: car: ")
        self.assertIn("(first-of 5) at system/tools.scm:4:32", output)

    def test_an_error_blames_the_users_use_of_a_macro(self):
        self.assertRegex(self.run_text("(display (checked 5))"), r"^main.scm:2:10: vector-ref: ")

    def test_a_trace_has_it_only_when_named(self):
        program = "(define (inc x) (+ x 1)) (apply-twice inc 1)"
        plain = self.run_text(program, "trace")
        self.assertIn("(inc 2)", plain)
        self.assertNotIn("apply-", plain)
        for option in ["--only=apply-once", "--match=*-once", "--in=(tools)"]:
            with self.subTest(option):
                self.assertIn("(apply-once #<procedure inc> 2)",
                              self.run_text(program, "trace", option))

    def test_a_profile_has_its_row(self):
        output = self.run_text("(spin 30000000)", "profile", "--mode=alloc", "--view=tree")
        self.assertRegex(output, r"spin +system/tools.scm:6:1")

    def test_coverage_leaves_it_out(self):
        output = self.run_text("(first-of '(1))", "cover")
        self.assertIn("main.scm", output)
        self.assertNotIn("tools.scm", output)
