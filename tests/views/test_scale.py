"""`sonde scale` on made-up recordings, and `,scale` on real runs."""

import re

from tests.support import needs_jit
from tests.views.made_up import WithRecordings, made_up


class MadeUp(WithRecordings):
    def scale(self, run, *options, sizes=(100, 200, 400), status=0):
        operands = [f"{n}={self.write(f'{n}.sonde', run(n))}" for n in sizes]
        return self.sonde("scale", *operands, *options, status=status)

    def rows(self, run, *options, **more):
        table = self.scale(run, *options, **more)
        return re.findall(r"(?m)^ (n\^\S+) +\S+  (\S+(?: ← \S+)?)", table)

    @staticmethod
    def compiler(n):
        return made_up({"main emit": 12 * n, "main emit assq": 4 * n,
                        "main find assq": n * n // 100, "main set-up": 2000},
                       calls={"main": 1, "emit": 3 * n, "find": n, "set-up": 1},
                       iterations={"set-up": 5000})

    def test_the_table(self):
        self.assertEqual(self.scale(self.compiler, sizes=(400, 100, 200)), """\
growth    % time  procedure
 n^2.0      16.0  assq ← find  a.scm:3:1
 n^1.0      48.0  emit         a.scm:2:1
 n^1.0      16.0  assq ← emit  a.scm:2:1
 n^0.0      20.0  set-up       a.scm:5:1
 n^1.0       0.0  find         a.scm:3:1
 n^0.0       0.0  main         a.scm:4:1
---
Total time: 3.70 s at 100, 5.60 s at 200, 10.00 s at 400 (n^0.7)
Rows are ranked at n = 4000, where the first would have 71% of 226.00 s.
""")

    def test_a_selection_brings_the_built_ins_that_it_calls(self):
        self.assertEqual(self.rows(self.compiler, "--only", "find"),
                         [("n^2.0", "assq ← find"), ("n^1.0", "find")])
        self.assertIn("did you mean find?", self.scale(self.compiler, "--only", "fnid"))

    def test_counts_decide_whatever_the_times_were(self):
        self.assertEqual(
            self.rows(lambda n: made_up({"f": 1000}, calls={"f": 1}, iterations={"f": n**3 - 1})),
            [("n^3.0", "f")])

    def test_a_curve_is_marked_and_goes_by_its_end(self):
        def run(n):
            return made_up({"f": 100, "g": 100}, calls={"f": 2**n, "g": 8 * n + n * n // 2},
                           iterations={})

        self.assertEqual(self.rows(run, sizes=(2, 8, 32)), [("n^12.0!", "f"), ("n^1.5!", "g")])
        self.assertIn("! is a poor fit", self.scale(run, sizes=(2, 8, 32)))

    def test_a_few_samples_are_marked_and_do_not_come_first(self):
        def run(n):
            return made_up({"f": n, "f append": {100: 0, 200: 0, 400: 4}[n]}, calls={"f": n},
                           iterations={})

        self.assertEqual(self.rows(run), [("n^1.0", "f"), ("n^1.1?", "append ← f")])
        self.assertIn("? is a poor fit", self.scale(run))

    def test_a_procedure_that_only_the_largest_size_runs(self):
        def run(n):
            return made_up({"f": n}, calls={"f": n, "grow": 7 * (n == 400)}, iterations={})

        self.assertEqual(self.rows(run), [("n^1.0", "f"), ("n^1.0?", "grow")])

    def test_a_folder_gives_the_mean_of_its_runs(self):
        expected = self.scale(self.compiler)
        self.write("runs", *[self.compiler(400)] * 3)
        self.assertEqual(self.sonde("scale", "100=100.sonde", "200=200.sonde", "400=runs"),
                         expected)

    def test_refusals(self):
        self.assertIn("expected from 3 to 32 sizes, got 2",
                      self.scale(self.compiler, sizes=(1, 2), status=2))
        self.assertIn("the size 2 is given twice",
                      self.scale(self.compiler, sizes=(2, 1, 2), status=2))
        for operand in "1.sonde", "0=1.sonde", "n=1.sonde":
            self.assertIn("expected a size and its recording",
                          self.sonde("scale", operand, status=2))
        self.assertIn("record it with sonde profile --count-loops",
                      self.scale(lambda n: made_up({"f": n}, calls={"f": n}), status=1))


class Real(WithRecordings):
    def test_a_quadratic_built_in_comes_first_with_its_caller(self):
        """At the largest size it has nearly all of the time, so its rank needs no good fit."""
        text = self.sonde("-q", typed="""
            (define (find-variable name scope) (cdr (assq name scope)))
            (define (resolve n)
              (let ((scope (map (lambda (i) (cons i i)) (iota n))))
                (for-each (lambda (entry) (find-variable (car entry) scope)) scope)))
            ,scale (resolve n) #:over (n 100 1000 10000)
            ,report #:limit 1\n""")
        power = re.search(r"procedure\n n\^([\d.]+)\S* +\S+  assq ← find-variable +<repl>:2:13",
                          text)
        self.assertTrue(power and 1.25 < float(power[1]) < 2.75, text)
        self.assertRegex(text, r"\n n\^1.0 +\S+  find-variable ")
        self.assertRegex(text, r"iterations  procedure\n.* assq ")

    @needs_jit
    def test_native_code_lasts_from_size_to_size_and_loses_its_probes_however_the_runs_end(self):
        for end in "n", "(if (= n 30000) (car 0))":
            text = self.sonde("-q", status=int(end != "n"), typed=f"""
                (define (spin n) (do ((i 0 (+ i 1))) ((= i n) {end})))
                ,scale (spin n) #:over (n 10000 20000 30000) #:loop 1
                ,jit spin\n""")
            self.assertEqual(text.count("compiled: the loop"), 1, text)
            self.assertEqual(text.count("unit 1 retired: the hooks"), 1, text)
