"""The files that commands write never cost an input; and paths at the REPL may start with ~."""

import os
import stat
from pathlib import Path

from tests.repl.test_command_line import CommandLineTest

SOURCE = "(define (half n)\n  (/ n 2))\n"
OUTPUTS = [("trace", "--port"), ("profile", "--port"), ("cover", "--port"), ("cover", "-o"),
           ("cover", "--lcov"), ("trace", "-o"), ("profile", "-o")]


class Outputs(CommandLineTest):
    def assert_kept(self, name, program, cause):
        self.write("main.scm", program)
        for command, flag in OUTPUTS:
            with self.subTest(command=command, flag=flag, program=program):
                path = self.write(name, SOURCE)
                path.chmod(0o640)
                result = self.run_sonde(command, flag, name, "main.scm")
                self.assertEqual((path.read_text(), stat.S_IMODE(path.stat().st_mode)),
                                 (SOURCE, 0o640))
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"will not write over .*{name}, which is {cause}")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {name, "main.scm"})

    def test_source_is_known_by_its_name(self):
        self.assert_kept("half.scm", '(car 0) (load "half.scm")', "Scheme source")

    def test_any_file_that_the_program_reads_later(self):
        for program in ['(load "half.sonde")', '(include "half.sonde")',
                        '(read (open-input-file "half.sonde"))',
                        '(define here (getcwd)) (chdir "/")'
                        '(load (string-append here "/half.sonde"))']:
            self.assert_kept("half.sonde", program, "an input")

    def test_a_refused_run_leaves_the_old_report(self):
        self.write("main.scm", SOURCE + "(half 2)")
        log = self.write("log", "old")
        for words in ["--style", "round"], ["-o", "run.sonde"]:
            result = self.run_sonde("trace", "--port=log", *words, "main.scm")
            self.assertEqual((result.returncode, log.read_text()), (2, "old"))
        self.check(["trace", "--port=log", "main.scm"], "")
        self.assertEqual(log.read_text(), "trace: (half 2)\ntrace: 1\n")


class Tildes(CommandLineTest):
    def test_every_command_that_takes_a_path(self):
        home = Path(os.environ["HOME"])
        (home / "half.scm").write_text(SOURCE)
        result = self.run_sonde("-q", input=(
            ',load ~/half.scm\n,cover (half 2) #:lcov "~/half.info"\n,profile 1\n'
            ',save ~/run.sonde\n,view "~/a ~ b.html"\n,bs ~/half.scm:2\n(half 2)\n'))
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        self.assertIn("Stopped by trap 0", result.stdout)
        for name in "half.info", "run.sonde", "a ~ b.html":
            self.assertTrue((home / name).exists(), name)
