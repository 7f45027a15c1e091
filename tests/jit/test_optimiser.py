"""What the optimiser does and says, as seen from the REPL."""
import re
import unittest

from tests.support import needs_jit, run_sonde


def repl(text, *options):
    result = run_sonde(*options, input=text)
    return result.stdout + result.stderr


WARM = "(define (warm f . xs) (do ((i 0 (+ i 1))) ((= i 900)) (apply f xs)))\n"
HELPERS = """
(define (heavy x) (sqrt (+ 1. (sqrt (+ 2. (sqrt (+ 3. x)))))))
(define (light x) (sqrt (+ 4. x)))
(define (run n) (do ((i 0 (+ i 1)) (x 1. (light (heavy x)))) ((= i n) x)))
"""


@needs_jit
class Optimiser(unittest.TestCase):
    def test_a_deoptimisation_reads_as_advice(self):
        output = repl(WARM + "(define (step x) (+ x 1))\n(warm step 1)\n(step 1.5)\n,jit step")
        self.assertIn("deoptimised: `x` at <repl>:2:18 was a fixnum, then a float", output)

    def test_a_unit_shows_its_contour_exits_ir_and_code(self):
        output = repl(WARM + """(define (square x) (* x x))
(define (squares l) (map (lambda (x) (square x)) l))
(warm squares '(1 2))
,jit squares""")
        self.assertRegex(output, r"Contour:\n  squares .*\n    map  called at <repl>:3:21\n"
                                 r"      squares/lambda .*\n"
                                 r"        square  called at <repl>:3:38\n")
        self.assertIn("0  if `*` at <repl>:2:20 gave an integer too large for a fixnum", output)
        self.assertRegex(output, r"<repl>:2:20 +v\d+ = multiply v\d+ v\d+")
        self.assertRegex(output, r"(?s);; <repl>:2:\d+ in square: \(define \(square x\).*imul")

    def test_an_internal_procedure_has_a_name_and_a_path(self):
        program = WARM + """(define (fact n) (define (iter n) (if (< n 2) 1 (* n (iter (- n 1)))))
  (iter n))
(define (size l) (define (iter l) (if (null? l) 0 (+ 1 (iter (cdr l))))) (iter l))
(warm fact 9)
"""
        headings = r"(?m)^(\S+)  <repl>:\d+:\d+\nHistory:\n  (unit|never)"
        self.assertEqual(re.findall(headings, repl(program + ",jit iter")),
                         [("fact/iter", "unit"), ("size/iter", "never")])
        self.assertEqual(re.findall(headings, repl(program + ",jit fact/iter")),
                         [("fact/iter", "unit")])
        self.assertIn("unknown procedure fact/itr; did you mean fact/iter?",
                      repl(program + ",jit fact/itr"))

    def test_tracing_retires_only_the_code_that_inlined_it(self):
        output = repl(WARM + """(define (leaf x) (+ x 1))
(define (user x) (* 2 (leaf x)))
(define (other x) (* 2 x))
(warm user 1) (warm other 1)
,tp leaf
,jit
(warm user 1)
,untrace leaf
(warm user 1)
,jit leaf""")
        self.assertRegex(output, r"retired +user ")
        self.assertRegex(output, r"live +other ")
        self.assertRegex(output, r"Inlined in unit \d+, user ")

    def test_guessing_wrong_comes_to_an_end(self):
        output = repl(WARM + """(define (mix a b) (* (+ a b) (- a b)))
(do ((i 0 (+ i 1))) ((= i 20))
  (for-each (lambda (x) (guard (e (#t #f)) (warm mix x 1))) (list 1 1.5 1/2 (expt 2 59) 'a)))
,jit mix""")
        self.assertIn(output.count(" compiled: "), range(2, 8))

    def test_code_that_is_too_costly_to_compile_is_interpreted(self):
        names = [f"v{i}" for i in range(900)]
        bindings = " ".join(f"({name} (+ x {i}))" for i, name in enumerate(names))
        program = f"(define (wide x) (let ({bindings}) (+ {' '.join(names)})))\n"
        output = repl(WARM + program + "(warm wide 1)\n(wide 0)\n,jit wide", "--heap-limit=8M")
        self.assertIn(f"$1 = {sum(range(900))}\n", output)
        self.assertIn("refused: compiling it takes more memory than the heap limit allows", output)

    def test_a_float_loop_allocates_nothing(self):
        # Its numbers are too large to be immediate, so boxing even one a round would show.
        output = repl("""(define (scale x) (* x 1.0000001))
(define (grow n) (do ((i 0 (+ i 1)) (x 1e100 (+ (scale x) 1e90))) ((= i n) (> x 0))))
(grow 10000)
,time (grow 1000000)""")
        self.assertLess(int(re.search(r"(\d+) bytes allocated", output)[1]), 20000)

    def test_inlined_helpers_have_rows_and_callers(self):
        output = repl(HELPERS + ",pr (run 20000000) #:display-style tree\n,jit heavy")
        self.assertRegex(output, r"Inlined in unit \d+, loop in run")
        rows = {name: (float(share), len(indent)) for share, indent, name
                in re.findall(r"(?m)^ *([\d.]+) +[\d.]+ +[\d.]+ +[\d.]+( +)(\w+)", output)}
        self.assertGreater(rows["heavy"][0], 1.5 * rows["light"][0])
        self.assertGreater(rows["light"][0], 10)
        self.assertEqual([rows["heavy"][1], rows["light"][1]], [rows["run"][1] + 2] * 2)

    def test_call_counts_are_the_same_in_every_mode(self):
        program = """(define (even n) (if (= n 0) #t (odd (- n 1))))
(define (odd n) (if (= n 0) #f (even (- n 1))))
(define (fibo n) (if (< n 3) (if (even 5) 0 1) (+ (fibo (- n 1)) (fibo (- n 2)))))
,pr (fibo 22) #:count-calls? #t"""
        for mode in ("off", "on", "eager"):
            output = repl(program, f"--jit={mode}")
            counts = {name: int(n) for n, name in re.findall(r" (\d+)  (even|odd|fibo) ", output)}
            self.assertEqual(counts, {"fibo": 35421, "even": 53133, "odd": 53133}, mode)
