"""lcov's own tools read our tracefiles, and agree with our summary."""

import re
import subprocess
import unittest

from tests.coverage.tracefile import PROGRAMS, read_records, sonde
from tests.support import new_folder


class Genhtml(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def judge(self, *command):
        finished = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8",
                                  timeout=120, check=True)
        self.assertEqual(finished.stderr, "")
        return finished.stdout

    def test_genhtml_finds_our_totals(self):
        odd = self.folder / "two words.scm"
        odd.write_text("(define (|a,b|) 1) (define (|a,c|) 2) (define (|a,c|) 3) (|a,b|)\n",
                       encoding="utf-8")
        for arguments in (["main.scm"], ["--counts", "known.scm"], ["-l", odd, "main.scm"]):
            summary = sonde("cover", "-o", self.folder / "out.info", *arguments).stderr
            printed = self.judge("genhtml", "--branch-coverage", "-o", "html", "out.info")
            theirs = [re.search(rf"\((\d+) of (\d+) {kind}", printed).groups()
                      for kind in ("line", "branch", "function")]
            self.assertEqual(re.findall(r"(\d+)/(\d+)", summary.splitlines()[-1]), theirs)
        page = next((self.folder / "html").glob("**/area.sld.gcov.html"))
        self.assertRegex(page.read_text(encoding="utf-8"), r"lineNoCov.*\(disc \(cadr shape")

    def test_lcov_adds_runs_together(self):
        sonde("cover", "--counts", "-o", self.folder / "one.info", PROGRAMS / "known.scm")
        self.judge("lcov", "--rc", "lcov_branch_coverage=1", "-a", "one.info", "-a", "one.info",
                   "-o", "sum.info")
        one, both = (read_records(self.folder / name)["known.scm"]
                     for name in ("one.info", "sum.info"))
        self.assertEqual(both.counts(), one.counts(lambda count: 2 * count))
