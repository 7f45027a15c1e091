"""The length of a flat form costs no C stack, in the expander, the compiler or `,expand`."""

import resource
import unittest

from tests.support import IS_SANITIZED, run_sonde

CLAUSES = 30000


def use_least_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))


def forms(count):
    numbers = range(count)
    return {
        "case": "(case x " + " ".join(f"(({-n}) 0)" for n in numbers) + " (else x))",
        "cond": "(cond " + " ".join(f"((eq? x {-n}))" for n in numbers) + " (else x))",
        "and": "(and " + "x " * count + ")",
        "let*": "(let* (" + "(x x) " * count + ") x)",
    }


class LongForms(unittest.TestCase):
    def test_they_run(self):
        for count in [2500, CLAUSES]:  # The first is short enough for native code.
            for name, form in forms(count).items():
                with self.subTest(name, count=count):
                    result = run_sonde("--jit=eager", input=f"((lambda (x) {form}) 7)",
                                       preexec_fn=use_least_stack)
                    self.assertEqual((result.stdout, result.stderr), ("$1 = 7\n", ""))

    @unittest.skipIf(IS_SANITIZED, "the sanitizer makes frames larger")
    def test_nesting_up_to_the_limit_fits_the_stack(self):
        for nesting in ["(+ 1 X)", "(if X 1 2)", "(lambda (y) (y) X y)", "(let ((y X)) y)",
                        "(letrec ((y X)) y)", "(let loop () (loop) X 1)", "(do () (#f) X)",
                        "(cond (1 X 1) (2 3))", "(cond (X => -))", "(case 1 ((1) X 1) ((2) 2))",
                        "(when 1 X 1)", "(guard (e (#t 1)) X 1)", "(guard (e (#t X 1)) 1)",
                        "(parameterize () X 1)", "(let-values (((y) X)) y)", "(while X (break))",
                        "(lambda* (#:optional (y X)) y)", "(syntax-case 1 () (_ X 1))",
                        "(match 1 ((y) X y) (_ 1))", "(match 1 ((? X) 1))", "`(1 2 3 4 5 ,X)"]:
            opening, closing = nesting.split("X")
            depths = range(100, 1100, 50)
            program = "(use-modules (ice-9 match))\n" + "".join(
                f"(lambda () {opening * depth}0{closing * depth})\n" for depth in depths)
            with self.subTest(nesting):
                result = run_sonde(input=program, preexec_fn=use_least_stack)
                refusals = result.stderr.count("all that the C stack has room for")
                self.assertEqual(result.stdout.count("#<procedure") + refusals, len(depths))

    def test_their_expansions_are_shown(self):
        for name, form in forms(CLAUSES).items():
            with self.subTest(name):
                result = run_sonde(input=",expand " + form, preexec_fn=use_least_stack)
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                self.assertRegex(result.stdout, r"^\$1 = \((let|if|or)\b")
