"""The foreign interface with a library of our own, at the limits of the VM, and in profiles."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from tests.runner.cases import MODES, MODES_WITHOUT_JIT, Finished, judge_output
from tests.runner.expectations import read_program
from tests.support import HAS_JIT, new_folder, run_sonde

FILES = Path(__file__).parent / "files"


def sonde(*arguments, typed="", **variables):
    return run_sonde(*arguments, input=typed, cwd=FILES, env=os.environ | variables)


def at_repl(file, *lines, options=(), **variables):
    typed = "\n".join([f'(include "{file}")', *lines, ""])
    return sonde(*options, typed=typed, **variables)


class SampleLibrary(unittest.TestCase):
    def setUp(self):
        self.folder = str(new_folder(self, suffix=" é"))
        subprocess.run(["cc", "-shared", "-fPIC", "-pthread", "-o", f"{self.folder}/libsample.so",
                        FILES / "sample.c"], check=True)

    def check_program(self, name):
        expected = read_program((FILES / name).read_text())
        for mode in MODES if HAS_JIT else MODES_WITHOUT_JIT:
            with self.subTest(mode):
                result = sonde(*MODES[mode], name, GUILE_EXTENSIONS_PATH=f"nowhere::{self.folder}")
                finished = Finished(result.returncode, result.stdout, result.stderr)
                self.assertEqual(judge_output(expected, finished).details, [])

    def test_types(self):
        self.check_program("types.scm")

    def test_failures(self):
        self.check_program("failures.scm")

    def test_ways_to_find_it(self):
        result = at_repl(
            "show.scm",
            f'(define folder "{self.folder}")',
            '(define (found? library) (pointer? (dynamic-func "scale" library)))',
            '(found? (string-append folder "/libsample"))',
            '(found? (dynamic-link (string-append folder "/libsample.so")))',
            '(found? (load-foreign-library "libsample" #:search-path (list "nowhere" folder)))',
            '(found? (load-foreign-library "lib" #:extensions \'("x.so" "sample.so")'
            ' #:search-path (list folder)))',
            '(parameterize ((guile-extensions-path (list folder))) (found? "libsample"))',
            '(guard (error (#t #f)) (found? #f))',
            '(begin (load-foreign-library "libsample" #:search-path (list folder) #:global? #t)'
            ' (found? #f))')
        self.assertEqual(re.findall(r"#[tf]", result.stdout), ["#t"] * 5 + ["#f", "#t"])
        self.assertEqual(result.stderr, "")

    def test_interrupt_ends_waits_that_begin_after_it(self):
        result = at_repl(
            "show.scm", '(define wait (c-function "libsample" void "interrupted_waits" int))',
            "(begin (wait 3) (let forever () (forever)))", "(show 'after)",
            GUILE_EXTENSIONS_PATH=self.folder)
        self.assertEqual(result.stderr.lower().count(": interrupted"), 1, result.stderr)
        self.assertIn("after", result.stdout)

    def test_interrupt_lets_c_finish(self):
        result = at_repl(
            "show.scm",
            '(define sum (c-function "libsample" int "interrupted_sum" \'* int int))',
            "(define (term i) (if (= i 2) (let forever () (forever)) 10))",
            "(sum (procedure->pointer int term (list int)) 5 2)",
            '(show (int-at (dynamic-pointer "last_sum" "libsample")) (c-sort \'(2 1) -))',
            GUILE_EXTENSIONS_PATH=self.folder)
        self.assertIn("interrupted", result.stderr.lower())
        self.assertEqual(result.stdout, "20 (1 2)\n")

    def test_c_finishes_when_the_heap_has_no_room_for_a_callback(self):
        result = at_repl(
            "show.scm",
            '(define sum (c-function "libsample" int "sum_of" \'* int))',
            "(define (capture-and-negate n) (call/cc (lambda (k) (- n))))",
            "(define term (procedure->pointer int capture-and-negate (list int)))",
            "(define (deep n) (if (= n 0) (sum term 3) (+ 1 (deep (- n 1)))))",
            "(deep 1000000)",
            '(show (int-at (dynamic-pointer "last_sum" "libsample")) (sum term 3))',
            options=["--jit=off", "--heap-limit=16M"], GUILE_EXTENSIONS_PATH=self.folder)
        self.assertIn("out of memory", result.stderr)
        self.assertEqual(result.stdout, "0 -3\n")


class Limits(unittest.TestCase):
    def check_recovery(self, option, message, *lines):
        result = at_repl("show.scm", *lines, "(show (c-sort '(2 1) -))", options=[option])
        self.assertRegex(result.stdout, rf"\A{message}.*\n\(1 2\)\n\Z")

    def test_stack_overflow_in_a_callback(self):
        self.check_recovery("--stack-limit=8M", "stack overflow",
                            "(define (down a b) (+ 1 (down a b)))",
                            "(show-error (c-sort '(2 1) down))")

    def test_full_heap_in_a_callback(self):
        self.check_recovery("--heap-limit=16M", "out of memory",
                            "(define (grow a b) (grow (cons a a) b))",
                            "(show-error (c-sort '(2 1) grow))")


class Profiles(unittest.TestCase):
    def profile(self, *lines):
        result = at_repl("profiled.scm", *lines)
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        return result.stdout

    def test_a_c_function_has_its_row(self):
        table = self.profile(",profile (keep-at clear)")
        row = re.search(r"^ *([\d.]+) [\d. ]+ memset +<foreign>$", table, re.MULTILINE)
        self.assertIsNotNone(row, table)
        self.assertGreater(float(row[1]), 80)

    def test_a_callback_continues_to_its_scheme_caller(self):
        tree = self.profile(",profile #:display-style tree (keep-at sort-block)")
        names = ["keep-at", "sort-block", "qsort", "compare", "spin"]
        columns = [re.search(rf"^(.* ){name} ", tree, re.MULTILINE).span(1) for name in names]
        indents = [end - start for start, end in columns]
        self.assertEqual(indents, sorted(set(indents)), tree)

    def test_calls_are_counted(self):
        table = self.profile(",profile #:count-calls? #t (do ((i 0 (+ i 1))) ((= i 7)) (clear))")
        self.assertRegex(table, r" 7 +memset +<foreign>")

    def test_finalized_pointers_are_dropped(self):
        output = self.profile(",profile #:hz 10000 (drop 30000)",
                              "(> freed 20000)", "(gc)", "freed")
        self.assertRegex(output, r" finalizers +<built-in>")
        self.assertRegex(output, r"\$1 = #t\n\$2 = 30000\n\Z")
