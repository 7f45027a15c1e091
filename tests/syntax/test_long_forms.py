"""The length of a flat form costs no C stack, in the expander, the compiler or `,expand`."""

import resource
import unittest

from tests.support import run_sonde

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

    def test_their_expansions_are_shown(self):
        for name, form in forms(CLAUSES).items():
            with self.subTest(name):
                result = run_sonde(input=",expand " + form, preexec_fn=use_least_stack)
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                self.assertRegex(result.stdout, r"^\$1 = \((let|if|or)\b")
