"""A new trap leaves the probes of the others alone."""

import unittest

from tests.support import PATIENCE, run_sonde

COUNT = 3000  # Choosing every procedure's probes again for each trap would take many minutes.


class ManyTraps(unittest.TestCase):
    def shown_after(self, command):
        lines = [f"(define (f{i} x) x)" for i in range(COUNT)]
        lines += [f",{command} f{i}" for i in range(COUNT)]
        finished = run_sonde("-q", input="\n".join([*lines, "(f1234 5)"]), timeout=PATIENCE)
        self.assertEqual(finished.stderr, "")
        return finished.stdout.splitlines()[COUNT:]

    def test_tracepoints(self):
        self.assertEqual(self.shown_after("tp"), ["trace: (f1234 5)", "trace: 5", "$1 = 5"])

    def test_breakpoints(self):
        self.assertEqual(self.shown_after("break")[0], "Stopped by trap 1234: breakpoint at f1234")
