"""`sonde trace`, and what tracing does to space and to compiled code."""

import os
import unittest
from pathlib import Path

from tests.support import new_folder, run_sonde

PROCEDURES = (Path(__file__).parent / "files" / "procedures.scm").read_text()


class TraceCommand(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def trace(self, program, *options, name="program.scm", header=""):
        (self.folder / name).write_text(header + PROCEDURES + program)
        return run_sonde("trace", *options, name, cwd=self.folder)

    def test_trace_goes_to_standard_error(self):
        result = self.trace("(display (id 1)) (exit 3)")
        self.assertEqual((result.stdout, result.stderr), ("1", "trace: (id 1)\ntrace: 1\n"))
        self.assertEqual(result.returncode, 3)

    def test_options(self):
        result = self.trace("(main)", "--only", "norm,square", "--depth", "1", "--style", "stars",
                            "--when", "(lambda (x . rest) (> x 1))")
        self.assertEqual(result.stderr, "* norm 2 3\n* => 13\n")

    def test_alias_in_a_program_with_imports(self):
        result = self.trace("(define same id) (same 1)", "--only", "same",
                            header="(import (scheme base))")
        self.assertEqual(result.stderr, "trace: (id 1)\ntrace: 1\n")

    def test_trace_to_a_file(self):
        result = self.trace("(id 1)", "--port", "out.txt")
        self.assertEqual(result.stderr, "")
        self.assertEqual((self.folder / "out.txt").read_text(), "trace: (id 1)\ntrace: 1\n")

    def test_unknown_name_is_reported_at_the_end(self):
        result = self.trace("(fibo 1)", "--only", "fibbo")
        self.assertIn("--only: unknown procedure fibbo; did you mean fibo?", result.stderr)

    def test_wrong_option(self):
        result = self.trace("(display 1)", "--depth", "0")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("depth", result.stderr)

    def test_uncaught_error_follows_the_trace(self):
        result = self.trace("(square 'x)")
        lines = result.stderr.splitlines()
        self.assertEqual(lines[0], "trace: (square x)")
        self.assertTrue(lines[1].startswith("trace: |  ;; raise: *: "), lines)
        self.assertTrue(lines[2].startswith("program.scm:8:20: "), lines)
        self.assertEqual(result.returncode, 1)

    def test_file_name_cannot_steer_the_terminal(self):
        result = self.trace("(map (lambda (x) x) '(1))", name="a\x1b[2J\nb.scm")
        self.assertEqual(len(result.stderr.splitlines()), 2)
        self.assertNotIn("\x1b", result.stderr)

    def test_no_line_is_wider_than_asked(self):
        program = "(deep 30 0) (id (make-string 500 #\\a)) (id (iota 99)) (sum-to 2)"
        for width in (10, 11, 19, 20, 33, 80):
            result = self.trace(program, "--width", str(width), "--max-indent", "99", "--time",
                                "--loops", "--instructions")
            self.assertEqual(max(map(len, result.stderr.splitlines())), width)

    def test_tail_loop_runs_in_constant_space(self):
        result = self.trace("(display (spin 1000000))", "--stack-limit=1M", "--heap-limit=8M",
                            "--port", os.devnull)
        self.assertEqual((result.stdout, result.stderr), ("0", ""))

    def test_last_lines_come_before_the_error(self):
        result = self.trace("(spin 9) (square 'x)", "--last", "2")
        lines = result.stderr.splitlines()
        self.assertEqual(lines[:2], ["trace: ;; 11 earlier lines not shown", "trace: (square x)"])
        self.assertTrue(lines[3].startswith("program.scm:8:20: "), lines)
        self.assertEqual(result.returncode, 1)

    def test_last_lines_are_those_of_the_whole_trace(self):
        program = "(main) (sum-to 3) (id (iota 99)) (deep 12 1) (exit 4)"
        options = ["--loops", "--instructions", "--primitives", "--width", "50"]
        whole = self.trace(program, *options).stderr.splitlines()
        for count in (1, 7, 60, len(whole) - 2):
            result = self.trace(program, *options, "--last", str(count))
            notice = f"trace: ;; {len(whole) - count} earlier lines not shown"
            self.assertEqual(result.stderr.splitlines(), [notice] + whole[-count:])
            self.assertEqual(result.returncode, 4)

    def test_last_lines_keep_no_data_alive(self):
        program = "(do ((i 0 (+ i 1))) ((= i 300)) (id (make-vector 20000 i)))"
        result = self.trace(program, "--last", "1000", "--heap-limit=8M")
        self.assertEqual((result.returncode, len(result.stderr.splitlines())), (0, 600))

    def test_last_lines_on_a_full_disk(self):
        result = self.trace("(spin 99999)", "--last", "99999", "--port", "/dev/full")
        self.assertEqual(result.returncode, 1)
        self.assertIn("No space left on device", result.stderr)

    def test_deep_recursion(self):
        lines = self.trace("(deep 100000 0)").stderr.splitlines()
        self.assertEqual(lines[10], "trace: " + "|  " * 10 + "(deep 99990 0)")
        self.assertEqual(lines[11], "trace: 11> (deep 99989 0)")
        self.assertEqual(lines[100001:100003], ["trace: 100000> (spin 0)", "trace: 100000< 0"])
        self.assertEqual(lines[-1], "trace: 100000")
