"""`sonde report`, `--diff` and `sonde query` on real runs. tests/unit has the exact layouts."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from tests.profile.reports import sonde
from tests.repl.terminal import Terminal, plain
from tests.support import HAS_JIT

PROGRAMS = Path(__file__).parent / "programs"
CHANGE = re.compile(r"^(?: *[-+\d.]+){5}  ([*~ ])  +(\S+)", re.M)


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def run_sonde(cls, *arguments, status=0):
        finished = sonde(*map(str, arguments), cwd=cls.folder)
        assert finished.returncode == status, f"{finished.returncode}: {finished.stderr}"
        return finished

    @classmethod
    def query(cls, recording, text):
        return json.loads(cls.run_sonde("query", recording, text, "--json").stdout)


class Samples(InFolder):
    @classmethod
    def record(cls, name, *options, program=PROGRAMS / "work.scm", scale=1):
        cls.run_sonde("profile", "--hz", 4000, *options, "-o", name, program, scale, cls.rounds)

    @classmethod
    def setUpClass(cls):
        """Finds how many rounds give enough samples, however fast the machine and the clock."""
        super().setUpClass()
        cls.rounds = 150
        while True:
            cls.record("base.sonde")
            samples = sum(row["samples"] for row in cls.query("base.sonde", "(procedures)"))
            if samples >= 600:
                break
            cls.rounds = int(cls.rounds * 800 / max(samples, 20))

    def marks(self, *arguments, base="base.sonde"):
        text = self.run_sonde("report", *arguments, "--diff", base).stdout
        rows = CHANGE.findall(text)
        self.assertGreater(len(rows), 2, text)
        return [(name, mark) for mark, name in rows]

    def test_a_recording_does_not_differ_from_itself(self):
        """Two real runs may differ by chance; tests/unit/diff.c counts how often, from a seed."""
        self.assertEqual({mark for _, mark in self.marks("base.sonde")}, {" "})

    def test_a_real_change_is_marked_in_a_file_that_has_moved(self):
        """`varied` goes from 9% to 67% of 600 samples or more: over 20 standard errors."""
        moved = self.folder / "moved.scm"
        moved.write_text("\n\n\n" + (PROGRAMS / "work.scm").read_text())
        self.record("slower.sonde", program=moved.name, scale=20)
        procedures = self.marks("slower.sonde")
        self.assertIn(("varied", "*"), procedures)
        self.assertEqual([name for name, _ in procedures].count("steady"), 1)
        lines = dict(self.marks("slower.sonde", "--view", "lines"))
        self.assertEqual(lines["moved.scm:10"], "*")
        self.assertNotIn(f"{PROGRAMS}/work.scm:7", lines)

    def test_a_comparison_without_meaning_is_refused(self):
        finished = self.run_sonde("report", "base.sonde", "--diff", "base.sonde", "--view",
                                  "source", status=2)
        self.assertIn("the source view cannot compare recordings; these can: flat", finished.stderr)
        self.record("wall.sonde", "--mode", "wall", scale=0)
        finished = self.run_sonde("report", "wall.sonde", "--diff", "base.sonde", status=1)
        self.assertIn("cannot compare wall-clock time with CPU time", finished.stderr)

    def test_a_view_in_place_of_a_procedure_gets_a_hint(self):
        self.assertIn("use --view tree.", self.run_sonde("report", "base.sonde", "tree").stdout)

    def test_views_and_queries_agree(self):
        lines = self.run_sonde("report", "base.sonde", "steady", "--view", "lines").stdout
        shown = re.search(r"^ *[\d.]+ +(\d+)  \S*work.scm:5 ", lines, re.M)
        samples = self.query("base.sonde", '(samples (under "steady") (file "work.scm") (line 5))')
        self.assertEqual(sum(sample["count"] for sample in samples), int(shown[1]))
        self.assertGreater(int(shown[1]), 100)

    def test_units_and_their_deoptimisations(self):
        units = self.query("base.sonde", '(units (procedure "schedule"))')
        failed = self.query("base.sonde", "(units (> deopts 0))")
        if not HAS_JIT:
            self.assertEqual((units, failed), ([], []))
            return
        self.assertEqual({unit["procedure"] for unit in units}, {"schedule"})
        self.assertTrue(any("was a fixnum" in unit["reason"] for unit in failed), failed)

    def test_a_partial_recording_says_so_among_its_rows(self):
        (self.folder / "cut.sonde").write_bytes((self.folder / "base.sonde").read_bytes()[:-1])
        for view in "flat", "callers", "source", "alloc":
            text = self.run_sonde("report", "cut.sonde", "--view", view).stdout
            self.assertRegex(text, "Partial: only the first|part of the recording that could be")

    def test_a_wrong_query_points_at_its_fault(self):
        finished = self.run_sonde("query", "base.sonde", "(units (> depots 0))", status=2)
        self.assertEqual(finished.stderr,
                         "<command-line>:1:11: units have no field depots; did you mean deopts?\n"
                         "  (units (> depots 0))\n"
                         "            ^\n")

    def test_a_query_is_never_evaluated(self):
        self.run_sonde("query", "base.sonde", '(samples (> time (open-output-file "x")))', status=2)
        self.assertFalse((self.folder / "x").exists())

    def test_notes_stay_out_of_the_json(self):
        finished = self.run_sonde("query", "base.sonde", "(samples (under prase))", "--json")
        self.assertEqual(finished.stdout, "[]\n")
        self.assertIn("no procedure named prase; did you mean parse?", finished.stderr)


class Traces(InFolder):
    PROGRAM = PROGRAMS / "calls.scm"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_sonde("trace", "-o", "all.sonde", cls.PROGRAM)

    def test_a_report_is_what_the_tracer_prints(self):
        for options in [], ["--only", "h,inner"], ["--within", "g,catcher"], ["--only", "id,fact"]:
            with self.subTest(options):
                self.assertEqual(self.run_sonde("report", "all.sonde", *options).stdout,
                                 self.run_sonde("trace", *options, self.PROGRAM).stderr)

    def test_the_options_of_the_recording_show(self):
        options = "--loops", "--width", 200, "--limit", 62
        self.run_sonde("trace", *options, "-o", "wide.sonde", self.PROGRAM)
        report = self.run_sonde("report", "wide.sonde").stdout.splitlines()
        traced = self.run_sonde("trace", *options, self.PROGRAM).stderr.splitlines()
        self.assertEqual(report, traced)

    def test_calls_have_their_results(self):
        calls = self.query("all.sonde", '(calls (procedure "fact") (> depth 9))')
        self.assertEqual([(call["text"], call["result"]) for call in calls],
                         [("(fact 3)", "6"), ("(fact 2)", "2"), ("(fact 1)", "1"),
                          ("(fact 0)", "1")])
        left = self.query("all.sonde", '(calls (under f catcher) (not (contains result "")))')
        self.assertEqual([call["procedure"] for call in left], ["f/lambda", "g", "h", "r"])

    def test_an_uncaught_error_ends_the_calls_that_it_leaves(self):
        (self.folder / "fails.scm").write_text("(define (f) (+ 1 (g))) (define (g) (raise 1)) (f)")
        self.run_sonde("trace", "-o", "fails.sonde", "fails.scm", status=1)
        raised, = self.query("fails.sonde", "(events (kind raise))")
        calls = self.query("fails.sonde", "(calls)")
        self.assertEqual([call["result"] for call in calls], [None, None])
        for call in calls:
            self.assertAlmostEqual(call["time"] + call["seconds"], raised["time"], places=9)

    def test_other_views_say_that_there_are_no_samples(self):
        self.assertIn("is a call trace, with no samples",
                      self.run_sonde("report", "all.sonde", "--view", "lines").stdout)

    def test_a_terminal_gets_a_screenful(self):
        terminal = Terminal(self.folder, "report", "all.sonde")
        self.addCleanup(terminal.close)
        shown = plain(terminal.expect("more; see all with --no-limit)")).splitlines()
        piped = self.run_sonde("report", "all.sonde").stdout.splitlines()
        self.assertEqual(shown, piped[:20] + [f"({len(piped) - 20} more; see all with --no-limit)"])
