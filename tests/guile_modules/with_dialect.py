"""Guile's dialect, its command line and its script headers mean what they do in Guile."""

import os
import subprocess

from tests.guile_modules import comparison
from tests.support import SONDE, new_folder, run_sonde

FILES = {
    "script.scm": '(display "script ") (define (main arguments) (write arguments))',
    "before.scm": '(display "before ")',
    "after.scm": '(display "after ")',
    "trace": '(display "a file named trace")',
    "lib/tool.scm": """(define-module (tool) #:export (main other))
                       (define (main arguments) (write (cons 'main arguments)))
                       (define (other arguments) (write (cons 'other arguments)))""",
    "lib/odd.ss": '(define-module (odd)) (display "odd")',
    "second.scm": "#!/usr/bin/guile \\\n-L lib -e (tool)\\ other -l after\\056scm -s\n!#\n",
    "imports.scm": '(import (ice-9 match)) (write (list (1+ 1) "\\x41;"))',
}

BODY = """
(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (main arguments) (write (list (fib 3) (cdr arguments) (getenv "SET") "\\x41;")))
"""

HEADERS = [
    "#!/usr/bin/guile \\\n--no-auto-compile -e main -s\n!#",
    "#!/usr/bin/env -S guile-3.0 -e '(lambda (all) (main all))' -s\n!#",
    '#!/bin/sh\n# exec guile -e wrong\nexport SET=1\nexec guile-3.0 -e main -s "$0" "$@"\n!#',
    '#!/usr/bin/env bash\nexec env SET=guile "${GUILE:-guile-3.0}" -L "$(dirname "$0")/lib" \\\n'
    ' -e main "$0" "$@" # !#\n(use-modules ((tool) #:select (other)))',
    "#!/bin/sh\nexec guile-3.0 -l \"$0\" -c '(main (command-line))' \"$@\"\n!#",
]


class WithDialect(comparison.ComparedWithGuile):
    def setUp(self):
        self.folder = new_folder(self)
        (self.folder / "lib").mkdir()
        for name, text in FILES.items():
            (self.folder / name).write_text(text)
        self.options = {"cwd": self.folder, "env": os.environ | {"GUILE_AUTO_COMPILE": "0"},
                        "capture_output": True, "encoding": "utf-8", "input": ""}

    def test_syntax_and_meanings(self):
        self.assert_same_as_guile("dialect.scm")

    def test_debians_json_library(self):
        self.assert_same_as_guile("json_records.scm")

    def test_command_lines_through_a_link(self):
        link = self.folder / "guile"
        link.symlink_to(SONDE)
        for line in [
            ["-e", "main", "-s", "script.scm", "-e", "two words"],
            ["-l", "before.scm", "-ds", "-l", "after.scm", "-e", "main", "script.scm", "x"],
            ["-L", "lib", "-e", "(tool)", "script.scm"],
            ["-L", "lib", "-e", "(tool) other", "script.scm"],
            ["-L", "lib", "-e", "(@ (tool) other)", "script.scm"],
            ["-e", "(lambda (all) (write (cdr all)))", "-c", "(display 1)", "x"],
            ["-L", "lib", "-x", ".ss", "-c", "(use-modules (odd))"],
            ["-C", "lib", "--debug", "--no-debug", "--no-auto-compile", "trace"],
            ["--use-srfi=1,26", "-c", "(write (map (cut + 1 <>) (take '(1 2 3) 2)))"],
            ["-c", "(write (list \"\\x41;\" '(|a b|))) (exit #f)"],
            ["--r6rs", "-c", "(write (list \"\\x41;\" '(|a b|)))"],
            ["--r7rs", "-c", "(write (symbol->string '|a b|)) (throw 'quit 7)"],
            ["\\", "second.scm", "x"],
            ["imports.scm"],
        ]:
            with self.subTest(line=line):
                expected = subprocess.run(["guile-3.0", *line], **self.options)
                actual = subprocess.run([link, *line], **self.options)
                self.assertNotEqual(expected.stdout, "", expected.stderr)
                self.assertEqual((actual.stdout, actual.returncode, actual.stderr),
                                 (expected.stdout, expected.returncode, ""))

    def test_commands_run_a_script_as_executing_it_would(self):
        script = self.folder / "it's a script"
        arguments = ["-s", "two words", "$0'"]
        for header in HEADERS:
            script.write_text(header + BODY)
            script.chmod(0o700)
            expected = subprocess.run([script, *arguments], **self.options)
            self.assertEqual(expected.returncode, 0, expected.stderr)
            for command, report in [(["trace", "--when", "(eqv? n '2)"], "(fib 2)"),
                                    (["profile", "--count-calls"], "fib"),
                                    (["cover"], script.name)]:
                with self.subTest(header=header, command=command):
                    actual = subprocess.run([SONDE, *command, script, *arguments], **self.options)
                    self.assertEqual(actual.stdout, expected.stdout, actual.stderr)
                    self.assertIn(report, actual.stderr)
            self.assertEqual(run_sonde("trace", "--no-header", "-L", "lib", script,
                                       cwd=self.folder).stdout, "")
