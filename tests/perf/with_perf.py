"""Linux's perf names Scheme code under --perf, and agrees with Sonde's own profile."""

import os
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from tests.profile.reports import Report
from tests.support import SONDE, needs_jit, new_folder

PROGRAMS = Path(__file__).parent / "programs"
RECORD = ["record", "--quiet", "-k", "mono", "-e", "cpu-clock:u", "-o", "perf.data"]
# Each profiler takes over 10,000 samples, so 3 points are more than four standard deviations.
SECONDS, PERF_HZ, SONDE_HZ = "3", "4999", "4001"


@needs_jit
class WithPerf(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        self.addCleanup(self.remove_maps)
        trial = self.perf(*RECORD, "true", check=False)
        if trial.returncode != 0:
            self.skipTest("the kernel refuses perf events: " + " ".join(trial.stderr.split()[:20]))

    def remove_maps(self):
        for dump in self.folder.glob("*/jit-*.dump"):
            Path(f"/tmp/perf-{dump.stem.removeprefix('jit-')}.map").unlink()

    def perf(self, *arguments, check=True):
        private = {"TMPDIR": str(self.folder), "HOME": str(self.folder), "DEBUGINFOD_URLS": ""}
        finished = subprocess.run(["perf", *arguments], cwd=self.folder, env=os.environ | private,
                                  capture_output=True, encoding="utf-8", errors="replace")
        self.assertTrue(finished.returncode == 0 or not check, finished.stderr)
        return finished

    def record(self, *arguments):
        """Returns what Sonde says on standard error."""
        said = self.perf(*RECORD, "-F", PERF_HZ, SONDE, *arguments).stderr
        self.perf("inject", "--jit", "-i", "perf.data", "-o", "injected.data")
        return said

    def rows(self, data, key="sym"):
        text = self.perf("report", "-i", data, "--stdio", "-s", key, "-w", "8,300").stdout
        return [(name.strip(), float(share))
                for share, name in re.findall(r"(?m)^ *([\d.]+)% +(?:\[\.\] )?(.*)", text)]

    def shares(self, data):
        """Of the time in Scheme, by a procedure's own name; it has a row for each unit.

        The programs run nothing but native code. What perf finds in C is Sonde's sampler at work.
        """
        shares = Counter()
        for symbol, share in self.rows(data):
            if re.search(r" .+:\d+:\d+$", symbol):
                shares[symbol.split()[0].split("/")[-1]] += share
        total = shares.total()
        self.assertGreater(total, 85, shares)
        return Counter({name: 100 * share / total for name, share in shares.items()})

    def assert_agreement(self, program, names):
        """Both profilers watch one run, since two runs on a busy machine differ by more."""
        report = Report(self.record("profile", "--perf", "--hz", SONDE_HZ, PROGRAMS / program,
                                    SECONDS))
        top = [row for row in report.rows if row.percent > 2 and row.place != "<built-in>"]
        self.assertLessEqual(names, {row.name for row in top}, report.text)
        for data in ("perf.data", "injected.data"):
            shares = self.shares(data)
            for row in top:
                self.assertAlmostEqual(shares[row.name], row.percent, delta=3,
                                       msg=f"{row.name} in {data}: {shares}\n{report.text}")

    def test_inlined_helpers_agree(self):
        self.assert_agreement("inlined.scm", {"heavy", "light"})

    def test_recursive_procedures_agree(self):
        self.assert_agreement("recursive.scm", {"fibo", "tak", "ackermann"})

    def test_internal_procedures_agree(self):
        self.assert_agreement("sorting.scm", {"sift!", "by-last-digits?"})

    def test_annotate_shows_source_beside_the_right_instructions(self):
        program = PROGRAMS / "inlined.scm"
        self.record("--perf", program, "0.4")
        self.assertIn("inlined.scm:6", [line for line, _ in self.rows("injected.data", "srcline")])
        text = self.perf("annotate", "-i", "injected.data", "--stdio", "-l",
                         "-s", f"light {program}:5:1").stdout
        self.assertIn("(sqrt (+ 4. (sqrt (+ 5. x)))))", text)
        self.assertIn("sqrtsd", text)
        self.assertNotIn("(bad)", text)
        sampled_lines = set(re.findall(r"// (\S+)$", text, re.M))
        self.assertEqual(sampled_lines, {"inlined.scm:6"})

    def test_scheme_stands_beside_c_and_the_stubs(self):
        self.record("--perf", "-c", """
            (define (count-digits n) (string-length (number->string (* n n))))
            (do ((i 0 (+ i 1))) ((= i 3000000)) (count-digits i))""")
        symbols = [symbol for symbol, _ in self.rows("injected.data")]
        self.assertIn("call_builtin <stub>", symbols)
        self.assertIn("count-digits <command-line>:2:13", symbols)
        self.assertRegex(" ".join(symbols), r"\bbuiltin_number_to_string\b")
        self.assertEqual([s for s in symbols[:5] if s.startswith("0x00007")], [])
