"""The tail callers of backtraces, against the calls that random programs really make."""

import random
import re
import unittest

from tests.support import run_sonde

PROCEDURES = 7
CALLER = re.compile(r"\((p\d) …\) (defined )?at <repl>:(\d+)")
CALLS = ["(p{} way)", "(p{} way)", "(p{} way)", "(apply p{} (list way))", "((values p{}) way)"]


def program(dice):
    """Each procedure takes the next of its tail calls from a list, and fails when that is empty.

    Gives the text, and for each call that is made, its procedure and line. Each has its own line.
    """
    lines, calls = ["(define todo '())"], {}
    for index in range(PROCEDURES):
        lines.append(f"(define (p{index} way) (case (begin (set! todo (cdr todo)) (car todo))")
        for choice in range(dice.choice([1, 1, 2, 3])):
            callee = dice.randrange(PROCEDURES)
            lines.append(f"(({choice}) {dice.choice(CALLS).format(callee)})")
            calls.setdefault(index, []).append((choice, callee, len(lines)))
        lines.append("))")
    at, choices, made = 0, [], []
    for _ in range(dice.randrange(1, 9)):
        choice, callee, line = dice.choice(calls[at])
        choices.append(str(choice))
        made.append((f"p{at}", line))
        at = callee
    lines.append(f"(begin (set! todo '(start {' '.join(choices)})) (p0 0))")
    return lines, made


class TailCallers(unittest.TestCase):
    def test_each_that_is_shown_was_called_in_that_order(self):
        dice, text, expected = random.Random(1), [], []
        for _ in range(200):
            lines, made = program(dice)
            expected.append([(name, line + len(text)) for name, line in made])
            text += lines + [",bt 9", ",q"]
        outputs = set()
        for jit in ["off", "eager"]:
            output = run_sonde(f"--jit={jit}", input="\n".join(text), merged=True).stdout
            outputs.add(re.sub(r"(?m)^  0 .*", "", output))
        self.assertEqual(len(outputs), 1)
        backtraces = outputs.pop().split("top level")[:-1]
        self.assertEqual(len(backtraces), len(expected))
        shown = 0
        for backtrace, made in zip(backtraces, expected):
            rest = reversed(made)
            for name, defined, line in CALLER.findall(backtrace):
                shown += 1
                fits = (call[0] == name and (defined or call[1] == int(line)) for call in rest)
                self.assertTrue(any(fits), f"{backtrace}\n{made}")
        self.assertGreater(shown, len(expected))

    def test_an_uncaught_error_shows_them(self):
        text = "(define (most l) (apply max l)) (define (main) (most '(a))) (main)"
        self.assertEqual(run_sonde("-c", text).stderr.splitlines()[-4:], [
            "Backtrace, newest call first:",
            "     (most …) at <command-line>:1:18",
            "     (main) at <command-line>:1:48",
            "  0  top level at <command-line>:1:61",
        ])
