"""A tracepoint, breakpoints, coverage and the profiler at once: each gives what it gives alone."""

import re
import unittest
from pathlib import Path

from tests.coverage.tracefile import sonde

FILES = Path(__file__).parent / "files"
OBSERVERS = {"tracepoint", "breakpoints", "coverage", "profiler"}
COVERED = """(use-modules (system vm coverage))
(define (covered thunk)
  (define-values (data result) (with-code-coverage thunk))
  (coverage-data->lcov data (current-output-port))
  result)
"""
# What each has to say, out of all that is printed.
REPORTS = {
    "tracepoint": r"^trace: .*",
    "breakpoints": r"^(?:Stopped by .*|.* at observed.scm:\d+:\d+|\w+ = \d+)$",
    "coverage": r"^(?:DA|BRDA|FNDA):.*",
    "profiler": r"^[\d. ]+ (\d+ +\w+) +observed.scm",
}


def session(observers, mode):
    call = "(covered (lambda () (survey 30000)))" if "coverage" in observers else "(survey 30000)"
    lines = [COVERED, ",load observed.scm", "(survey 300)"]  # The code is hot already.
    if "breakpoints" in observers:
        lines += [",break note #:when (= n 27)",
                  ",break-at-source observed.scm 18 #:when (= n 871)"]
    if "tracepoint" in observers:
        lines.append(",tracepoint note")
    lines.append(f",profile #:count-calls? #t {call}" if "profiler" in observers else call)
    if "breakpoints" in observers:
        lines += [",locals", ",continue"] * 2
    return sonde("-q", f"--jit={mode}", cwd=FILES, input="\n".join(lines) + "\n")


def report(observer, finished):
    lines = re.findall(REPORTS[observer], finished.stdout, re.MULTILINE)
    return sorted(lines) if observer == "profiler" else lines


class Together(unittest.TestCase):
    def test_each_gives_what_it_gives_alone(self):
        for mode in ("on", "off", "eager"):
            together = session(OBSERVERS, mode)
            self.assertEqual((together.returncode, together.stderr), (0, ""))
            self.assertRegex(together.stdout, r"\$2 = 307\n$")
            self.assertRegex(together.stdout, r"Sample count: [1-9]")
            for observer in OBSERVERS:
                with self.subTest(mode=mode, observer=observer):
                    alone = report(observer, session({observer}, mode))
                    self.assertGreaterEqual(len(alone), 4)
                    self.assertEqual(report(observer, together), alone)
            calls = [line.split() for line in report("profiler", together)]
            for count, name in calls:
                self.assertIn(f"FNDA:{count},{name}\n", together.stdout)
