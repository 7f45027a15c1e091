"""`sonde cover`: which files it reports on, and where the report goes."""

import signal
import subprocess
import unittest

from tests.coverage.tracefile import PROGRAMS, cover, read_records, sonde
from tests.support import SONDE, new_folder

LIBRARY = "(define (half n)\n  (if (even? n)\n      (/ n 2)\n      n))\n"


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        self.write("half.scm", LIBRARY)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def cover(self, text, *options):
        self.write("main.scm", text)
        return cover("--counts", *options, "main.scm", cwd=self.folder)

    def test_a_program_and_its_library(self):
        finished, records = cover("main.scm")
        self.assertEqual((finished.returncode, finished.stdout), (0, "4\n9\n"))
        self.assertEqual([line.split() for line in finished.stderr.splitlines()], [
            "lines branches procedures file".split(),
            "4/4 100.0% - 2/2 100.0% main.scm".split(),
            "3/6 50.0% 1/2 50.0% 1/2 50.0% shapes/area.sld missed 8-11".split(),
            "7/10 70.0% 1/2 50.0% 3/4 75.0% total".split()])
        self.assertEqual(records["area.sld"].path, PROGRAMS / "shapes/area.sld")
        self.assertEqual(records["main.scm"].calls, {"show": 1, "lambda@7:11": 1})

    def test_a_form_feed_is_shown_as_a_blank(self):
        self.write("half.scm", "\f(list)\n")
        self.assertEqual(sonde("cover", "--source", "half.scm", cwd=self.folder).stderr.split(
            "\n")[1], "         +     1   (list)")

    def test_a_file_is_known_after_a_change_of_directory(self):
        _, records = self.cover('(chdir "/") (load "half.scm") (half 4)')
        self.assertEqual([record.path for record in records.values()],
                         [self.folder / "half.scm", self.folder / "main.scm"])

    def test_annotated_source(self):
        self.write("half.scm", "\ufeff" + LIBRARY.replace("\n", "\r\n") + "; \x1b[2J\r\n(half 2)")
        self.assertEqual(sonde("cover", "--source", "half.scm", cwd=self.folder).stderr.split(
            "\n")[:8], [";; half.scm",
                        "         +     1  (define (half n)",
                        "         +     2    (if (even? n)",
                        "                        ^ never false",
                        "         +     3        (/ n 2)",
                        "     #####     4        n))",
                        "               5  ; \ufffd[2J",
                        "         +     6  (half 2)"])

    def test_tabs_keep_their_indentation(self):
        self.write("tabs.scm", "(define (half n)\n\t(if\t(even? n) 1 2))\n(half 2)")
        lines = sonde("cover", "--source", "tabs.scm", cwd=self.folder).stderr.split("\n")
        self.assertEqual(lines[2:4], ["         +     2          (if     (even? n) 1 2))",
                                      "                                  ^ never false"])

    def test_a_file_is_one_file_by_any_path(self):
        _, records = self.cover('(load "half.scm") (half 1) (load "./half.scm") (gc) (half 2)\n'
                                '(include "half.scm") (chdir "/") (half 4)')
        self.assertEqual(records["half.scm"].lines, {1: 3, 2: 3, 3: 2, 4: 1})
        self.assertEqual(records["half.scm"].path, self.folder / "half.scm")

    def test_a_changed_file_counts_as_it_last_was(self):
        _, records = self.cover(
            '(load "half.scm") (half 1)\n'
            '(with-output-to-file "half.scm" (lambda () (display "\n(define (half n) 0)")))\n'
            '(load "half.scm")')
        self.assertEqual(records["half.scm"].lines, {2: 0})

    def test_preloaded_procedures(self):
        _, records = self.cover("(half 3)", "-l", "half.scm")
        self.assertEqual(records["half.scm"].lines, {1: 1, 2: 1, 3: 0, 4: 1})

    def test_an_error_keeps_its_status_and_the_report(self):
        finished, records = self.cover("(car 1)\n(display\n '(\n(2)))\n(oops")
        self.assertEqual((finished.returncode, records["main.scm"].lines), (1, {1: 1, 2: 0}))
        self.assertRegex(finished.stderr, r"(?s)missed 2\n.*main.scm:1:1: car")

    def test_an_interrupted_loop_has_been_entered(self):
        self.write("main.scm", "(define (announce) (newline) (force-output) (set! first? #f))\n"
                               "(define first? #t)\n"
                               "(define (spin) (let loop () (when first? (announce)) (loop)))\n"
                               "(spin)")
        command = [SONDE, "cover", "--counts", "-o", "out.info", "main.scm"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        calls = read_records(self.folder / "out.info")["main.scm"].calls
        self.assertEqual((process.returncode, calls["spin"]), (-signal.SIGINT, 1))

    def test_macros_count_from_the_first_form(self):
        _, records = self.cover("(define-syntax one\n  (lambda (form)\n    #'(list 1)))\n"
                                "(one)\n(one)\n")
        self.assertEqual((records["main.scm"].calls, records["main.scm"].lines[5]),
                         ({"lambda@2:3": 2}, 1))

    def test_names_are_unique_and_have_no_comma(self):
        _, records = self.cover("(define (f) 1)\n(f)\n(define (f) 2)\n(define (|a,b\\n|) 3)")
        self.assertEqual(records["main.scm"].calls, {"f@1:1": 1, "f@3:1": 0, "a;b\ufffd": 0})

    def test_no_source_is_written_over(self):
        self.write("main.scm", '(load "half.scm")')
        for name in ("main.scm", "half.scm"):
            finished = sonde("cover", "-o", name, "main.scm", cwd=self.folder)
            self.assertEqual(finished.returncode, 1)
            self.assertRegex(finished.stderr, f"will not write over .*{name}")
        self.assertEqual((self.folder / "half.scm").read_text(encoding="utf-8"), LIBRARY)

    def test_the_tracefile_is_where_it_was_asked_for(self):
        self.write("main.scm", '(mkdir "inner") (chdir "inner")')
        sonde("cover", "-o", "out.info", "main.scm", cwd=self.folder)
        self.assertEqual(list(read_records(self.folder / "out.info")), ["main.scm"])

    def test_the_repl_reports_on_what_it_has_loaded(self):
        sonde("-q", cwd=self.folder,
              input=',load half.scm\n(half 1)\n,cover (half 2) #:lcov "out.info"\n')
        records = read_records(self.folder / "out.info")
        self.assertEqual({name: records[name].lines for name in records},
                         {"half.scm": {1: 1, 2: 1, 3: 1, 4: 0}})
