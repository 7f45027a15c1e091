"""Where Guile's modules are looked for, and what is said when one cannot be had."""

import os
import unittest
from pathlib import Path

from tests.support import new_folder, run_sonde


class Finding(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run_text(self, text, *options, **variables):
        self.write("main.scm", text)
        variables = {"GUILE_SYSTEM_PATH": "system"} | variables
        environment = {name: value for name, value in (os.environ | variables).items()
                       if value is not None}
        return run_sonde(*options, "main.scm", merged=True, cwd=self.folder, env=environment).stdout

    def test_order_of_the_load_path(self):
        self.assertEqual(self.run_text("(write %load-path)", "-L", "a", "-L", "b",
                                       GUILE_LOAD_PATH="c::...:d", GUILE_SYSTEM_PATH="e:f"),
                         '("a" "b" "c" "e" "f" "d")')

    def test_the_guile_on_the_path_is_found(self):
        self.write("prefix/bin/guile")
        self.write("prefix/share/guile/3.0/ice-9/boot-9.scm")
        self.write("prefix/share/guile/site/3.0/extra.scm", "(define-module (extra))")
        self.assertEqual(self.run_text("(use-modules (extra)) (display (%library-dir))",
                                       GUILE_SYSTEM_PATH=None, PATH=f"{self.folder}/prefix/bin"),
                         f"{self.folder}/prefix/share/guile/3.0")

    def test_a_file_beside_the_program_comes_before_guiles(self):
        for name in ["system/thing.scm", "thing.scm"]:
            self.write(name, f'(define-module (thing)) (display "{name}")')
            self.assertEqual(self.run_text("(import (scheme base) (thing))"), name)

    def test_a_file_beside_a_guile_program_comes_last(self):
        for name in ["thing.scm", "system/thing.scm"]:
            self.write(name, f'(define-module (thing)) (display "{name}")')
            self.assertEqual(self.run_text("(use-modules (thing))"), name)

    def test_a_guile_program_does_not_come_upon_a_file_beside_it(self):
        self.write("thing.scm", '(display "ran")')
        self.assertEqual(self.run_text("(write (resolve-module '(thing)))", "--guile"),
                         "#<environment (thing)>")

    def test_without_guile_the_package_is_named(self):
        self.assertIn("main.scm:1:14: no library (ice-9 vlist): Guile's modules were not found. "
                      "Install the package guile-3.0-libs",
                      self.run_text("(use-modules (ice-9 vlist))"))

    def test_a_partial_library_gives_way(self):
        program = "(use-modules (ice-9 pretty-print)) (pretty-print 'built-in)"
        self.assertEqual(self.run_text(program), "built-in\n")
        self.write("system/ice-9/pretty-print.scm", """
            (define-module (ice-9 pretty-print))
            (define-public (pretty-print object) (display "whole"))""")
        self.assertEqual(self.run_text(program), "whole")

    def test_the_builtin_pretty_printer_lays_out_as_guiles_does(self):
        program = Path("tests/guile/pretty-print.scm").read_text(encoding="utf-8")
        self.assertEqual(self.run_text(program), self.run_text(program, GUILE_SYSTEM_PATH=None))

    def test_a_srfi_gives_way_only_under_guiles_name(self):
        self.write("system/srfi/srfi-64.scm", '(define-module (srfi srfi-64)) (display "whole")')
        self.assertEqual(self.run_text("(import (srfi 64))"), "")
        self.assertEqual(self.run_text("(use-modules (srfi srfi-64))"), "whole")

    def test_what_cannot_run_says_why(self):
        self.write("built.go")
        self.write("system/macros.scm", "(define-module (macros) #:use-module (language tree-il))")
        for program, message in [
            ("(use-modules (built))", "Sonde cannot run built.go"),
            ('(load "built.go")', "Sonde cannot run the .go files of Guile's compiler"),
            ("(use-modules (macros))",
             "main.scm:1:14: (macros) needs (language tree-il), a part of Guile's compiler"),
            ('((@ (system base compile) compile-file) "main.scm")',
             "compile-file: Sonde does not have Guile's compiler"),
            ('(load-extension "libguile-zoo" "init_zoo")',
             'a C extension, which is linked to libguile: "libguile-zoo"'),
        ]:
            with self.subTest(program):
                self.assertIn(message, self.run_text(program))
