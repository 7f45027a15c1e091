"""Comparing folders of runs, exact counts, --json and --fail-above. tests/unit/diff.c has rates."""

import itertools
from math import exp, log, sqrt
from statistics import fmean, variance

from tests.views.made_up import WithRecordings, made_up

WOBBLE = [1, 1.01, 0.99, 1.02, 0.98]
JOB = {"main parse": 6000, "main render": 4000}
T_AT_5_PERCENT_WITH_6_DEGREES = 1.94318
SERIALS = itertools.count()


def runs(times, speeds=WOBBLE, by=1, **options):
    return [made_up({stack: round(time * speed * by) for stack, time in times.items()}, **options)
            for speed in speeds]


class Comparing(WithRecordings):
    def command(self, before, after):
        serial = next(SERIALS)
        return ["report", self.write(f"new{serial}", *after),
                "--diff", self.write(f"base{serial}", *before)]

    def assert_fail(self, names, before, after, *options, limit="10"):
        result = self.json(*self.command(before, after), "--json", "--fail-above", limit, *options,
                           status=3 if names else 0)
        rows = [{"name": "total"} | result["total"], *result["rows"]]
        self.assertEqual([row["name"] for row in rows if row["failed"]], names)
        self.assertEqual(result["failed"], bool(names))


class Gate(Comparing):
    def test_the_table(self):
        command = self.command(runs(JOB), runs(JOB | {"main render": 7000}))
        self.assertEqual(self.sonde(*command, "--fail-above", "10", status=3), """\
seconds  seconds  seconds       %       %
 before    after   change  before   after     procedure
   3.98     6.96    +2.98   40.00   53.85  *  render    a.scm:3:1
   5.97     5.97    +0.00   60.00   46.15     parse     a.scm:2:1
---
Runs: 5 before, 5 after; figures are means of the best 4 and 4
Sample count: 50000 before, 65000 after
Total time: 9.95 seconds before, 12.94 after (+30.0%, beyond the runs' spread)
Beyond the runs' spread: * time and share; ~ time alone, as at another machine speed
Failed: grown by more than 10%: the total (+30.0%), render (+75.0%)
""")
        self.assertTrue(self.sonde(*command, "--fail-above", "80.5%").endswith(
            "speed\nPassed: nothing grew by more than 80.5%, beyond the runs' spread.\n"))

    def test_the_bounds_are_those_of_the_manual(self):
        before, after = [1000, 1100, 950, 1040, 1900], [1300, 1250, 1420, 1380, 1330]
        command = self.command(*([made_up({"f": time}) for time in side]
                                 for side in (before, after)))
        total = self.json(*command, "--json")["total"]
        kept = [sorted(side)[:4] for side in (before, after)]
        squares = sum(4 * variance(map(log, side + side[-1:])) for side in kept)
        margin = exp(T_AT_5_PERCENT_WITH_6_DEGREES * sqrt(squares / 6 * (1 / 4 + 1 / 4)))
        ratio = fmean(kept[1]) / fmean(kept[0])
        self.assertEqual((total["before"], total["after"]), (1022500000, 1315000000))
        for name, factor in ("percent", 1), ("least_percent", 1 / margin), ("most_percent", margin):
            self.assertAlmostEqual(total[name], 100 * (ratio * factor - 1), places=3)

    def test_growth_must_pass_the_limit_beyond_error(self):
        self.assert_fail([], runs(JOB), runs(JOB))
        self.assert_fail([], runs(JOB), runs(JOB, by=0.5))
        self.assert_fail([], runs(JOB), runs(JOB, by=1.11))
        self.assert_fail(["total", "parse", "render"], runs(JOB), runs(JOB, by=1.11), limit="5")
        self.assert_fail([], runs(JOB), runs(JOB), limit="0")

    def test_what_two_runs_would_blame_the_spread_may_excuse(self):
        wide = [1, 1.3, 0.7, 1.5, 0.9]
        self.assert_fail(["total", "parse", "render"], runs(JOB, [1]), runs(JOB, [1.3]))
        self.assert_fail([], runs(JOB, wide), runs(JOB, wide, by=1.3))
        self.assertIn("The total may yet have grown by up to 97%; more runs would tell.",
                      self.sonde(*self.command(runs(JOB, wide), runs(JOB, wide, by=1.3)),
                                 "--fail-above", "10"))

    def test_one_slow_run_neither_hides_nor_fakes_growth(self):
        disturbed = [1, 1.01, 3, 0.99, 1]
        self.assert_fail(["total", "parse", "render"], runs(JOB, disturbed), runs(JOB, by=1.3))
        self.assert_fail([], runs(JOB), runs(JOB, disturbed))

    def test_the_sides_may_have_different_numbers_of_runs(self):
        self.assert_fail([], runs(JOB, [1]), runs(JOB, WOBBLE * 2))
        self.assert_fail(["total", "parse", "render"], runs(JOB, WOBBLE * 2), runs(JOB, [1.3]))

    def test_a_procedure_fails_though_the_total_is_the_same(self):
        after = runs({"main parse": 4000, "main render": 6000})
        self.assert_fail(["render"], runs(JOB), after)
        self.assert_fail(["render"], runs(JOB), after, "--view", "tree")
        self.assert_fail([], runs(JOB), after, "--only", "parse")
        self.sonde(*self.command(runs(JOB), after), "--limit", "1", "--fail-above", "10", status=3)

    def test_a_selection_leaves_the_total_out(self):
        self.assert_fail([], runs(JOB), runs(JOB | {"main render": 9000}), "--only", "parse")

    def test_a_small_row_does_not_fail(self):
        self.assert_fail([], runs(JOB | {"log": 20}), runs(JOB | {"log": 110}))
        self.assert_fail(["log"], runs(JOB | {"log": 20}), runs(JOB | {"log": 130}))

    def test_runs_that_agree_by_chance_still_have_sampling_error(self):
        before, after = ({"f": 100 - time, "g": time} for time in (2, 4))
        self.assert_fail([], runs(before, [1] * 5), runs(after, [1] * 5))

    def test_a_new_procedure_fails_only_if_the_total_grew(self):
        self.assert_fail([], runs(JOB), runs({"main parse": 6000, "main draw": 4000}))
        self.assert_fail(["draw"], runs(JOB), runs(JOB | {"main draw": 800}))

    def test_runs_from_several_places_are_one_program(self):
        moved = [run for place in "abcde" for run in runs(JOB, [1], file=f"/{place}/a.scm")]
        rows = self.json(*self.command(runs(JOB), moved), "--json")["rows"]
        self.assertEqual([(row["name"], row["verdict"]) for row in rows],
                         [("parse", "noise"), ("render", "noise")])

    def test_from_scheme(self):
        self.write("base", *runs(JOB))
        self.write("new", *runs(JOB, by=1.3))
        self.assertEqual(self.sonde("-c", """
            (use-modules (sonde profile))
            (define (passes? percent)
              (profile-report (load-profile "new") #:diff "base" #:fail-above percent
                              #:port (open-output-string)))
            (write (map passes? '(10 101/2)))"""), "(#f #t)")

    def test_a_program_is_judged_as_it_ends(self):
        """Only its allocation is compared, which is a thousand times the base's."""
        def profile(size, *options, status=0, end=""):
            self.sonde("profile", "--no-report", "--mode", "alloc", *options, "-c",
                       f"(define (f) (length (iota {size}))) (f) {end}", status=status)

        profile(5000, "-o", "base.sonde")
        gate = "--diff", "base.sonde", "--view", "alloc", "--fail-above", "10"
        profile(5000000, *gate, status=3)
        profile(5000000, *gate, status=7, end="(exit 7)")


class Counts(Comparing):
    def sides(self, **more):
        return self.command(
            [made_up(JOB, calls={"main": 1, "parse": 500, "render": 70, "trim": 9}, **more)],
            [made_up(JOB | {"main render": 4010, "main parse assq": 1},
                     calls={"main": 1, "parse": 500, "render": 71, "trim": 1009}, **more)])

    def test_a_changed_count_has_a_row_though_it_took_no_time(self):
        self.assertEqual(self.sonde(*self.sides()), """\
seconds  seconds  seconds       %       % calls  calls
 before    after   change  before   after after change     procedure
   4.00     4.01    +0.01   40.00   40.06    71     +1     render    a.scm:4:1
   0.00     0.00    +0.00    0.00    0.01     -      -     assq      <built-in>
   6.00     6.00    +0.00   60.00   59.93   500      0     parse     a.scm:3:1
   0.00     0.00    +0.00    0.00    0.00  1009  +1000     trim      a.scm:5:1
---
Sample count: 10000 before, 10011 after
Total time: 10.00 seconds before, 10.01 after (+0.1%, within sampling error)
Calls: 580 before, 1581 after (+172.6%); 2 counts changed
Beyond sampling error: * time and share; ~ time alone, as at another machine speed
""")

    def test_in_json_and_sorted_by_calls(self):
        result = self.json(*self.sides(iterations={"trim": 5}), "--json", "--sort", "calls",
                           "--limit", "1")
        self.assertEqual(result["rows"], [
            {"name": "trim", "place": "a.scm:5:1", "depth": 0, "before": 0, "after": 0,
             "percent": None, "least_percent": None, "most_percent": None, "verdict": "noise",
             "failed": False, "calls": {"before": 9, "after": 1009},
             "iterations": {"before": 5, "after": 5}}])

    def test_counts_that_vary_and_counts_on_one_side(self):
        varying = [made_up(JOB, calls={"parse": count}) for count in (10, 20, 60)]
        text = self.sonde(*self.command(varying, varying))
        self.assertIn("Calls: 30 before, 30 after (+0.0%); 0 counts changed", text)
        self.assertIn("Counts differ between the runs of one side", text)
        text = self.sonde(*self.command(runs(JOB), varying))
        self.assertIn("One side made counts that the other did not", text)
        self.assertNotIn("Calls", text)


class Refusals(Comparing):
    def test_options_that_need_a_base(self):
        run = self.write("run.sonde", made_up(JOB))
        self.assertIn("--fail-above needs --diff",
                      self.sonde("report", run, "--fail-above", "1", status=2))
        self.assertIn("only a comparison prints as JSON",
                      self.sonde("report", run, "--json", status=2))
        self.assertNotIn("ran", self.sonde("profile", "--json", "-c", '(display "ran")', status=2))

    def test_a_wrong_percentage(self):
        command = self.command(runs(JOB), runs(JOB))
        for text in "-1", "ten", "nan", "", "10%%":
            self.assertIn("--fail-above: expected a percentage of 0 or more",
                          self.sonde(*command, f"--fail-above={text}", status=2))

    def test_a_run_that_is_cut_short_does_not_pass_for_a_fast_one(self):
        command = self.command(runs(JOB), [*runs(JOB), made_up(JOB)[:-1]])
        self.assertRegex(self.sonde(*command), r"is partial: new\d+/5.sonde: it is cut short")
        self.assertIn("the recording is partial, so it can neither pass nor fail",
                      self.sonde(*command, "--fail-above", "10", status=1))

    def test_the_page_compares_only_equal_numbers_of_runs(self):
        _, *operands = self.command(runs(JOB, [1, 1]), runs(JOB))
        self.assertIn("as many runs on each side, not 5 and 2",
                      self.sonde("view", *operands, "-o", "page.html", status=1))
