"""The files that commands write never cost an input; and paths at the REPL may start with ~."""

import os
import stat
from pathlib import Path

from tests.repl.test_command_line import CommandLineTest

SOURCE = "(define (half n)\n  (/ n 2))\n"
SCRIPT = "#!/usr/bin/env sonde\n" + SOURCE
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


class KeptFiles(CommandLineTest):
    """Each way of naming an output, as arguments and as what is typed. FILE stands for its name."""

    REPORTS = [(f"{command} FILE main.scm", "") for command in [
        "trace --port", "profile --port", "cover --port", "cover -o", "cover --lcov"]] + [
        ("export other.sonde --format json -o FILE", ""),
        ("view other.sonde -o FILE", ""),
        ("-q", ",profile 1\n,view FILE"),
        ("-q", ',cover 1 #:lcov "FILE"'),
        ("-q", '(import (sonde profile)) (save-profile-page (load-profile "other.sonde") "FILE")')]
    RECORDINGS = [
        ("trace -o FILE main.scm", ""),
        ("profile -o FILE main.scm", ""),
        ("-q", ",profile 1\n,save FILE"),
        ("-q", '(import (sonde profile)) (save-profile (load-profile "other.sonde") "FILE")')]

    def setUp(self):
        super().setUp()
        self.write("main.scm", SOURCE + "(half 2)")
        self.check(["trace", "-o", "other.sonde", "main.scm"], "")
        self.recording = (self.folder / "other.sonde").read_bytes()

    def write_to(self, name, arguments, typed):
        return self.run_sonde(*arguments.replace("FILE", name).split(),
                              input=typed.replace("FILE", name))

    def assert_refused(self, name, contents, ways, cause):
        (self.folder / name).write_bytes(contents)
        (self.folder / f"link-{name}").symlink_to(name)
        for way in ways:
            for given in name, f"link-{name}":
                with self.subTest(way=way, given=given):
                    result = self.write_to(given, *way)
                    self.assertRegex(result.stderr,
                                     f"will not write over .*{given}, which is {cause}")
                    self.assertEqual(result.returncode, 1)
                    self.assertEqual((self.folder / given).read_bytes(), contents)

    def test_no_report_replaces_a_recording(self):
        for name in "run.sonde", "baseline":
            self.assert_refused(name, self.recording, self.REPORTS, "a recording")

    def test_nothing_replaces_a_script(self):
        for name in "tool", "tool.sonde":
            self.assert_refused(name, SCRIPT.encode(), self.REPORTS + self.RECORDINGS, "a script")

    def test_each_output_replaces_its_own_kind(self):
        for ways, old in (self.REPORTS, b"old"), (self.RECORDINGS, self.recording[:20]):
            for way in ways:
                with self.subTest(way=way):
                    (self.folder / "out").write_bytes(old)
                    self.assertEqual(self.write_to("out", *way).returncode, 0)
                    self.assertNotEqual((self.folder / "out").read_bytes(), old)

    def test_a_script_is_no_folder_for_recordings(self):
        script = self.write("tool", SCRIPT)
        result = self.run_sonde("main.scm", env=os.environ | {"SONDE_RECORD": "tool"})
        self.assertIn("SONDE_RECORD is ignored", result.stderr)
        self.assertEqual(script.read_text(), SCRIPT)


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
