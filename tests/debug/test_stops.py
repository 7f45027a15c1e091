"""Stops where a transcript cannot go: at a terminal, under the profiler, and in native code."""

import re
import unittest

from tests.profile.reports import Report
from tests.repl import test_terminal
from tests.repl.terminal import CTRL_C, CTRL_D, ENTER, plain
from tests.support import needs_jit, run_sonde

STOPPED = "sonde [1]> "
FIB = "(define (fib n)\n (if (< n 0)\n (list n)\n (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))"


def session(*lines):
    result = run_sonde("-q", input="\n".join(lines), merged=True)
    return result.stdout


class AtATerminal(test_terminal.TerminalTest):
    def stop(self, body):
        terminal = self.start()
        terminal.enter(f"(define (f x) {body})")
        terminal.enter(",break f")
        self.assertIn(",continue", terminal.enter("(f 1)", STOPPED))
        return terminal

    def test_ctrl_c_keeps_the_stop_and_ctrl_d_goes_on(self):
        terminal = self.stop("(+ x 1)")
        terminal.type("(unfinished")
        terminal.expect("unfinished")
        terminal.type(CTRL_C)
        terminal.expect(STOPPED)
        terminal.enter("(define go-on? #t)", STOPPED)
        terminal.type("(begin (display (+ x 41)) (newline) (let l () (if go-on? (l))))" + ENTER)
        terminal.expect("42\r\n")
        terminal.type(CTRL_C)
        self.assertIn("Paused.", plain(terminal.expect("sonde [2]> ")))
        terminal.enter("(set! go-on? #f)", "sonde [2]> ")
        terminal.enter(",continue", STOPPED)
        terminal.type(CTRL_D)
        self.assertIn("$1 = 2", plain(terminal.expect("sonde> ")))

    def test_a_large_returned_value_takes_one_line(self):
        terminal = self.start()
        terminal.enter("(define (f n) (iota n))")
        terminal.enter(",break f")
        terminal.enter("(length (f 5000))", STOPPED)
        self.assertRegex(terminal.enter(",finish", STOPPED), r"\$1 = \(0 1 2 [ \d]{1,200}…\n")
        self.assertEqual(terminal.enter("(length $1)", STOPPED), "$2 = 5000\n")

    def test_one_continue_too_many_keeps_the_session(self):
        terminal = self.stop("(+ x 1)")
        self.assertEqual(terminal.enter(",continue"), "$1 = 2\n")
        self.assertIn("nothing is stopped; ,q leaves Sonde", terminal.enter(",continue"))
        self.assertEqual(terminal.enter("$1"), "$2 = 2\n")

    @needs_jit
    def test_lost_values_are_explained(self):
        terminal = self.start()
        terminal.enter("(define (f x y) (reverse x) (+ 1 (car y)))")
        terminal.enter("(do ((i 0 (+ i 1))) (#f) (f (list i) (and (< i 5000) '(1))))", STOPPED)
        for command in ",bt", ",locals":
            self.assertIn("--jit=off keeps it", terminal.enter(command, STOPPED))

    def test_ctrl_c_ends_a_step(self):
        terminal = self.stop("(begin (display (+ x 41)) (newline) (let l () (l)))")
        terminal.type(",finish" + ENTER)
        terminal.expect("42\r\n")
        terminal.type(CTRL_C)
        terminal.expect(STOPPED)
        terminal.enter(",abort")
        self.assertEqual(terminal.enter("(+ 1 2)"), "$1 = 3\n")


class Nesting(unittest.TestCase):
    def test_a_profile_at_a_stop_leaves_out_the_stopped_frames(self):
        output = session(FIB, "(define (stopped) 0)", ",break stopped", "(stopped)",
                         ",profile (fib 32) #:hz 5000")
        table = output.partition("procedure\n")[2].partition("---")[0]
        self.assertIn(" fib ", table)
        self.assertNotIn("stopped", table)

    def test_a_stopped_profile_leaves_out_what_is_evaluated_there(self):
        report = Report(session(
            FIB, "(define (spin n) (if (> n 0) (spin (- n 1))))", "(define (stopped) (fib 1))",
            ",break stopped",
            ",profile (begin (stopped) (spin 30000000)) #:count-calls? #t #:hz 9000",
            "(fib 32)", "(spin 5)", ",continue"))
        self.assertEqual((report["fib"].calls, report["fib"].own, report["spin"].calls),
                         ("1", 0, "30000001"))
        self.assertGreater(report["spin"].percent, 0)
        self.assertNotIn("<lost>", report.names)

    def test_a_stopped_trace_is_not_charged_for_the_stop(self):
        output = session("(import (sonde trace))", "(define (f) 7)", ",break f",
                         "(define start (current-jiffy))",
                         "(define traced (caddr (cadr (trace->list f #:time? #t))))",
                         "(usleep 200000)", ",continue",
                         "(< (+ traced .2) (/ (- (current-jiffy) start) (jiffies-per-second)))")
        self.assertTrue(output.endswith(" = #t\n"), output)

    def test_time_leaves_out_a_stop_but_works_at_one(self):
        output = session("(define (f) (bytevector-length (make-bytevector 1000000)))", ",break f",
                         ",time (+ (f) (f))", ",time (bytevector? (make-bytevector 30000000))",
                         ",continue", "(gc)", ",continue")
        allocated = re.findall(r";; (\d+) bytes allocated", output)
        self.assertEqual([int(count) // 10**6 for count in allocated], [30, 2])

    def test_a_stopped_profile_is_not_replaced(self):
        output = session("(define (f) 7)", ",break f", ",profile (f)", ",profile 1", ",continue")
        self.assertIn("a profile is already running", output)
        self.assertTrue(output.endswith("$1 = 7\n"), output)

    def test_stops_have_a_limit(self):
        output = session("(define (f) 7)", ",break f", *["(f)"] * 33, ",abort", ",locals")
        self.assertEqual(output.count("Stopped by trap 0"), 32)
        self.assertIn("Not stopping: 32 stops are open.\n$1 = 7\n", output)
        self.assertIn("there is no stop or error", output)


@needs_jit
class NativeCode(unittest.TestCase):
    def assert_native(self, output):
        self.assertTrue(re.search(r"(?m) live +fib ", output), output)

    def test_a_line_that_is_not_reached_leaves_its_procedure_native(self):
        self.assert_native(session(FIB, ",bs 3", "(fib 20)", ",jit"))

    def test_next_lets_the_callee_be_compiled(self):
        self.assert_native(session(FIB, ",step (list (fib 20))", ",next", ",jit"))
