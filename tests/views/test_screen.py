"""Reports at a terminal, and the options that each way of asking for a report takes."""

import re
import unittest

from tests.profile.reports import Report
from tests.repl.terminal import Terminal, plain
from tests.support import new_folder, run_sonde

FILE = "a-folder-with-a-long-name/and-another-one/program.scm"
LINKS, WORKERS = 30, 40
PROGRAM = "".join([
    "(use-modules (sonde profile))\n",
    *(f"(define (a-worker-with-a-long-name-{i} n) (do ((i 0 (+ i 1)) (v #f (make-vector 9 v))) "
      "((= i n) 0) (set! v #f)))\n" for i in range(WORKERS)),
    "(define (link-0 n) (+ ", *(f"(a-worker-with-a-long-name-{i} n) " for i in range(WORKERS)),
    "))\n",
    *(f"(define (link-{i} n) (+ 1 (link-{i - 1} n)))\n" for i in range(1, LINKS + 1)),
    f"""(define (main samples)
          (let again ((n 1000))
            (with-profile (#:hz 4000 #:report? #f) (link-{LINKS} n))
            (when (< (assq-ref (profile-totals (last-profile)) 'samples) samples)
              (again (* 2 n)))))\n""",
])


class WithProgram(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        (self.folder / FILE).parent.mkdir(parents=True)
        (self.folder / FILE).write_text(PROGRAM)

    def sonde(self, *arguments, typed=""):
        done = run_sonde(*arguments, cwd=self.folder, input=typed)
        return done.stdout + done.stderr


class AtATerminal(WithProgram):
    def open(self, *arguments, **options):
        terminal = Terminal(self.folder, *arguments, **options)
        self.addCleanup(terminal.close)
        return terminal

    def repl(self, **options):
        terminal = self.open("-q", "-l", FILE, **options)
        terminal.expect("sonde> ")
        return terminal

    def test_each_view_fits_one_screen(self):
        for columns in 80, 64:
            terminal = self.repl(columns=columns)
            terminal.enter("(main 200)")
            terminal.enter("(main 200)")
            for view in ["flat", "tree", "callers", "callers make-vector", "lines", "source",
                         "activity", "units", "alloc", "flat #:diff previous"]:
                with self.subTest(view, columns=columns):
                    lines = terminal.enter(f",report {view}").splitlines()
                    self.assertLessEqual(len(lines), 21)
                    self.assertLessEqual(max(map(len, lines)), columns)
                    self.assertRegex(lines[0], "^(%|seconds)")
                    self.assertIn("---", lines)

    def test_what_is_left_out_can_be_seen(self):
        terminal = self.repl()
        terminal.enter("(main 200)")
        tree = terminal.enter(",report tree")
        self.assertRegex(tree, r"… link-0  program.scm:42:1\n")
        self.assertRegex(tree, r"\(\d+ more; see all with #:limit #f\)")
        self.assertIn(f"link-1  {FILE}:43:1", terminal.enter(",report tree #:limit #f"))

    def test_a_short_run_has_more_decimals(self):
        """One tick in a second: the run has no sample, but its calls are counted."""
        shown = self.repl().enter(",pr (link-1 1) #:hz 1 #:sort calls")
        self.assertRegex(shown, r"Total time: 0\.\d{3,4} seconds")

    def test_the_headings_of_a_query_stand_over_their_columns(self):
        self.sonde("trace", "-o", "t.sonde", "-c",
                   "(define (f l) (length l)) (f (iota 30)) (f '())")
        piped = self.sonde("query", "t.sonde", "(calls)")
        shown = plain(self.open("query", "t.sonde", "(calls)").expect("Matched"))
        for text in piped, shown:
            heading, first, second = text.splitlines()[:3]
            column = heading.index("result")
            self.assertEqual((first[column - 1:column + 3], second[column - 1:column + 2]),
                             (" 30 ", " 0 "))
        self.assertLessEqual(max(map(len, shown.splitlines())), 80)


class Options(WithProgram):
    def repl(self, typed):
        return self.sonde("-q", "-l", FILE, typed=typed + "\n")

    def test_a_pipe_gets_every_row_in_the_order_asked_for(self):
        counted = "(define (f) 1) (define (g) (f) (f) 2)"
        for text in [self.repl(f"{counted}\n,pr (g) #:view flat #:sort calls"),
                     self.repl(f"{counted} (call-with-profile g #:sort 'calls)"),
                     self.sonde("profile", "--sort", "calls", "-c", f"{counted} (g)")]:
            self.assertEqual([(row.name, row.calls) for row in Report(text).rows[:2]],
                             [("f", "2"), ("g", "1")])
        rows = Report(self.repl("(main 200)\n,report #:sort cumulative")).rows
        self.assertGreater(len(rows), LINKS)
        times = [row.cumulative for row in rows]
        self.assertEqual(times, sorted(times, reverse=True))

    def test_each_kind_of_base(self):
        text = self.repl("""(main 30)
            (define first (last-profile))
            ,save first.sonde
            (with-profile (#:report? #f #:diff 'previous) (do ((i 0 (+ i 1))) ((= i 20000000))))
            ,report #:diff previous
            ,report #:diff "first.sonde"
            ,report #:diff first
            (profile-report (last-profile) #:diff 'previous)
            (profile-report (last-profile) #:diff first)""")
        text += self.sonde("profile", "--diff", "first.sonde", "--hz", "4000", "-c",
                           "(do ((i 0 (+ i 1))) ((= i 20000000)))")
        bases = re.findall(r"Sample count: (\d+) before", text)
        self.assertEqual(bases, bases[:1] * 6, text)

    def test_what_cannot_be_done_is_refused(self):
        text = self.repl(""",pr (display "it ran") #:diff previous
            ,pr (display "it ran") #:diff "none.sonde"
            (main 30)
            ,report #:diff (current-output-port)
            ,report #:diff 5
            ,report #:sort calls
            ,report source #:sort gc
            ,report #:sort gc #:diff (last-profile)""")
        self.assertNotIn("it ran\n", text)
        for message in ["there is no previous profile", "none.sonde: No such file",
                        "expected a profile to compare with, got", "a profile or previous, got 5",
                        "calls were not counted; profile with #:count-calls? #t",
                        "the source view cannot sort by gc; these can: flat, tree",
                        "a comparison is in order of change"]:
            self.assertIn(message, text)
