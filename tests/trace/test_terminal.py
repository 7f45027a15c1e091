"""Tracing at a terminal: its limit, its width and Ctrl-C."""

import unittest
from pathlib import Path

from tests.repl.terminal import CTRL_C, ENTER, Terminal, plain
from tests.support import new_folder

PROCEDURES = Path(__file__).parent / "files" / "procedures.scm"


class AtTerminal(unittest.TestCase):
    def setUp(self):
        self.terminal = Terminal(new_folder(self), "-l", str(PROCEDURES.resolve()), columns=50)
        self.addCleanup(self.terminal.close)
        self.terminal.expect("sonde> ")

    def test_stops_at_a_thousand_lines(self):
        lines = self.terminal.enter(",tr (fibo 25)").splitlines()
        self.assertEqual(len(lines), 1002)
        self.assertIn(";; limit of 1000 lines", lines[-2])
        self.assertEqual(lines[-1], "$1 = 75025")

    def test_lines_fit_the_window(self):
        lines = self.terminal.enter(",tr (pair? (id (iota 100)))").splitlines()
        self.assertEqual([len(line) for line in lines[:2]], [50, 48])  # Whole items only.

    def test_interrupt_ends_the_trace_and_keeps_tracepoints(self):
        self.terminal.enter(",tp id")
        self.terminal.type(",tr (deep 2 (expt 10 15)) #:limit #f" + ENTER)
        self.terminal.expect("(spin 999999999999990)")
        self.terminal.type(CTRL_C)
        self.terminal.expect("sonde> ")
        self.assertEqual(self.terminal.enter("(id (spin 1))"), "trace: (id 0)\ntrace: 0\n$1 = 0\n")

    def test_last_lines_have_no_limit(self):
        lines = self.terminal.enter(",tr (spin 5000) #:last 1500").splitlines()
        self.assertEqual(lines[0], "trace: ;; 3502 earlier lines not shown")
        self.assertEqual(lines[1], "trace: (spin 1498)")
        self.assertEqual(lines[1500:], ["trace: 0", "$1 = 0"])

    def test_interrupt_shows_the_last_lines(self):
        self.terminal.type(",tr (begin (spin 9) (display (* 111 3)) (newline) (let l () (l)))")
        self.terminal.type(" #:last 2" + ENTER)
        self.assertNotIn("trace:", self.terminal.expect("333"))
        self.terminal.type(CTRL_C)
        self.assertIn("9 earlier lines not shown\ntrace: (spin 0)\ntrace: 0\n",
                      plain(self.terminal.expect("sonde> ")))
