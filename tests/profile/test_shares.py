"""Time goes to the right rows on the real clock. tests/unit/recorder.c has the exact arithmetic.

A profile here has 400 samples unless it says otherwise, so a share's standard error is at most 2.5
points. Each plain bound on a share is more than five of those from the share that is expected.
"""

import re
import unittest

from tests.profile.reports import Report, assert_split, profile, repl

ROUNDING = 0.0051  # Of one printed number.
TIERS = [(), ("--jit=off",), ("--jit=eager",)]


class Shares(unittest.TestCase):
    def assert_adds_up(self, report):
        slack = ROUNDING * (len(report.rows) + 1)
        self.assertAlmostEqual(sum(row.percent for row in report.rows), 100, delta=slack)
        self.assertAlmostEqual(sum(row.own for row in report.rows), report.total, delta=slack)
        self.assertAlmostEqual(sum(row.gc for row in report.rows), report.gc, delta=slack)
        for row in report.rows:
            self.assertTrue(row.gc <= row.own <= row.cumulative <= report.total, report.text)

    def test_a_split_workload_in_every_tier(self):
        for flags in TIERS:
            with self.subTest(flags):
                assert_split(self, samples=1500, hz=5000, flags=flags)

    def test_the_flat_table(self):
        report = profile("(split 100000)")
        self.assertIn(
            "%     cumulative   self      gc\ntime   seconds   seconds  seconds  procedure\n",
            report.text,
        )
        self.assertEqual(report.own_names, {"split", "sixty", "thirty", "ten", "spin"})
        self.assertEqual((report.rows[0].name, report.rows[0].place), ("spin", "workloads.scm:3:1"))
        self.assertAlmostEqual(report.margin, 98 / report.samples**0.5, delta=0.06)
        self.assertTrue(report.text.endswith("$1 = 3\n"), report.text)
        self.assert_adds_up(report)

    def test_recursion_counts_once(self):
        report = profile("(deep 500 2000000)")
        self.assertGreater(report["deep"].cumulative, report.total / 2)
        self.assert_adds_up(report)

    def test_a_million_frames_keep_their_callers(self):
        for call, path in ("deep", ["deep"]), ("ping", ["ping", "pong"]):
            setup = f"(define (main) (+ 1 ({call} 1000000 5000000)))"
            report = profile("(main)", setup)
            self.assertEqual(report.own_names, {"main", "spin", *path})
            self.assertEqual(report.lost, 0)
            for name in "main", *path:
                self.assertGreaterEqual(report[name].cumulative, report["spin"].own)
            self.assert_adds_up(report)

    def test_a_long_cycle_of_inlined_calls_keeps_its_callers(self):
        setup = "".join(
            f"(define (step{i} n) (if (= n 0) (spin 5000000) (+ 1 (step{(i + 1) % 10} (- n 1)))))"
            for i in range(10)) + "(define (main) (+ 1 (step0 1000000)))"
        report = profile("(main)", setup)
        self.assertGreaterEqual(report["main"].cumulative, report["spin"].own)

    def test_the_tree_folds_mutual_recursion(self):
        report = profile("(ping 1000 2000000)", after=",report tree")
        shape = [(row.name, row.depth) for row in report.rows if row.name in ("ping", "spin")]
        self.assertEqual(shape, [("ping", 0), ("spin", 1)], report.text)
        self.assertTrue(report["spin"].is_tail_call)

    def test_nested_uses_of_map_are_not_recursion(self):
        setup = """(define (cell n) (+ 1 (spin n)))
          (define (line cells) (length (map cell cells)))
          (define (page lines) (length (map line lines)))"""
        report = profile("(page '((500000 500000)))", setup, ",report tree", samples=100)
        shape = [(row.name, row.depth) for row in report.rows[:6]]
        names = ["page", "map", "line", "map", "cell", "spin"]
        self.assertEqual(shape, list(zip(names, range(6))), report.text)

    def test_a_long_built_in_gets_all_its_ticks(self):
        setup = "(define big (expt 7 3000000)) (define (square-it) (even? (* big (+ big 1))))"
        report = profile("(square-it)", setup, samples=600, hz=10000)
        self.assertGreater(report["*"].percent, 70, report.text)
        self.assertEqual((report["*"].place, report.lost), ("<built-in>", 0))

    def test_a_built_in_with_a_stub_keeps_its_time(self):
        setup = "(define long (iota 5000)) (define (walk) (list (memq 'x long) (length long)))"
        report = profile("(walk)", setup)
        for name in "memq", "length":
            self.assertGreater(report[name].percent, 20, report.text)
        self.assertGreaterEqual(report["walk"].cumulative, report["memq"].own)

    def test_collections_are_charged_to_what_allocates(self):
        data = "(profile-rows (last-profile) #:only '(hoard gather spin))"
        after = f"(for-each (lambda (r) (write (list (assq 'name r) (assq 'gc r)))) {data})"
        report = profile("(allocate 500000)", after=after, samples=3000, hz=5000)
        pairs = re.findall(r"\(name \. (\w+)\) \(gc \. (\S+?)\)", report.text)
        gc = {name: float(seconds) for name, seconds in pairs}
        self.assertGreater(gc["hoard"], gc["gather"])  # It allocates three times as much.
        self.assertGreater(gc["gather"], 0)
        self.assertEqual(gc.get("spin", 0), 0)
        self.assert_adds_up(report)

    def test_a_collection_that_was_asked_for_stays_with_gc(self):
        report = profile("(begin (gc) (gather 3000) 0)", "(define kept (hoard 500000))")
        self.assertGreater(report["gc"].gc, report.gc / 2, report.text)
        self.assertEqual(report.lost, 0)

    def test_within_shows_what_runs_below(self):
        report = profile("(split 100000) #:within thirty")
        self.assertEqual(report.own_names, {"thirty", "spin"})
        self.assertRegex(report.text, r"\nSelected: \d+\.\d\d seconds of self time \(")

    def test_only_keeps_cumulative_time(self):
        report = profile("(split 100000)", after=",report flat #:only (sixty ten thrity)")
        self.assertEqual(report.own_names, {"sixty", "ten"})
        self.assertGreater(report["sixty"].cumulative, report["sixty"].own)
        self.assertIn("No sample has a procedure named thrity; did you mean thirty?", report.text)


class Names(unittest.TestCase):
    def test_anonymous_internal_and_built_in_procedures(self):
        setup = "(define (outer) (define (inner) (+ 1 (spin 99999))) (+ (inner) (inner)))"
        report = profile("(map (lambda (x) (+ x (outer))) '(1 2 3))", setup, samples=100)
        self.assertGreaterEqual(report.names, {"map", "lambda", "outer", "inner", "spin"})
        self.assertEqual(report["lambda"].place, "<repl>:3:10")
        self.assertEqual(report["map"].place, "<built-in>")

    def test_the_workings_of_guard_have_no_rows(self):
        setup = "(define (careful) (+ 1 (guard (e (#t 0)) (spin 200) (raise 1))))"
        report = profile("(careful)", setup)
        self.assertIn("careful", report.names)
        self.assertEqual([name for name in report.names if re.search("^%|lambda", name)], [])

    def test_a_top_level_form_has_a_row_only_for_its_own_time(self):
        report = profile("(do ((i 0 (+ i 1))) ((= i 1000000)))", samples=100)
        self.assertEqual((report.rows[0].name, report.rows[0].place), ("<top-level>", "<repl>:3:5"))
        text = repl(",pr (+ 1 (sixty 1)) #:count-calls? #t #:hz 1")
        self.assertEqual([row.name for row in Report(text).rows], ["spin", "sixty"])

    def test_compiling_is_visible(self):
        setup = "(define form `(lambda (x) (cond ,@(make-list 300 '((car x) (let* ((y x)) y))))))"
        report = profile("(eval form (interaction-environment))", setup, samples=200)
        self.assertGreater(report["<compiling>"].percent, 30, report.text)

    def test_a_profile_outlives_its_code(self):
        setup = """(define (once)
          (eval '(let () (define (fleeting) (+ 1 (spin 1000000))) (+ 1 (fleeting)))
                (interaction-environment))
          (gc))"""
        report = profile("(once)", setup, after="(gc)\n,report", samples=100)
        self.assertEqual([row.name for row in report.rows].count("fleeting"), 1)

    def test_control_characters_are_escaped(self):
        setup = r"(define (|red\x1b;[31m\n| n) (+ 1 (spin n)))"
        for view in "flat", "tree":
            report = profile(r"(|red\x1b;[31m\n| 1000000)", setup, f",report {view}", samples=30)
            self.assertNotIn("\x1b", report.text)
            self.assertEqual(report.own_names, {r"|red\x1b;[31m\n|", "spin"})

    def test_frames_outside_the_profiled_call_do_not_appear(self):
        text = repl("""
          (define (inside) (call/cc (lambda (k) (deep 9000 0) (k 0))) (+ 1 (spin 1000000)))
          (define (outside d)
            (if (= d 0) (call-with-profile inside #:loop 40 #:hz 5000) (+ 1 (outside (- d 1)))))
          (outside 20000)""")
        names = Report(text).names
        self.assertLessEqual({"inside", "spin"}, names)
        self.assertEqual(names & {"outside", "call-with-profile"}, set())
