"""Summaries on the command line and of a running program, and the space that they take."""

import re
import signal

from tests.process.common import PRELUDE
from tests.process.test_fork import forking
from tests.remote.running import Running
from tests.support import PATIENCE

SERVER = """
(define seen 0)
(define (handle n) n)
(define (serve count)
  (do ((n 0 (+ n 1))) ((= n count))
    (handle n)))
"""
COUNTING = "--when=(and (= n 0) (< seen 3000) (begin (set! seen (+ seen 1)) #t))"


def calls_in(table):
    return {name: int(calls) for calls, name in re.findall(r"(?m)^ +(\d+) .*s  (\S+)  ", table)}


class Summaries(Running):
    def trace(self, program, *options, status=0):
        (self.folder / "program.scm").write_text(SERVER + program)
        return self.client(*options, "program.scm", status=status).stderr

    def test_the_table_comes_however_the_program_ends(self):
        for ending, status in ("", 0), ("(exit 3)", 3), ("(car 0)", 1):
            table = self.trace(f"(serve 500) {ending}", "trace", "--slowest=2", "--only=handle",
                               status=status)
            self.assertEqual(calls_in(table), {"handle": 500})
            self.assertEqual(len(re.findall(r"s  \(handle \d+\)", table)), 2)

    def test_a_predicate_may_be_the_programs_own(self):
        lines = self.trace("(define (odd-one? n) (eqv? n 42)) (serve 100)", "trace",
                           "--only=handle", "--returns=odd-one?")
        self.assertEqual(lines, "trace: (handle 42)\ntrace: 42\n")

    def test_a_child_counts_only_its_own_calls(self):
        table = self.trace(PRELUDE + forking("(serve 7)", "(serve 2)", ""),
                           "trace", "--slowest=0", "--only=handle")
        self.assertEqual(re.findall(r"(?m)^ +(\d+) ", table), ["2", "7"])

    def test_calls_and_tail_loops_take_constant_space(self):
        table = self.trace("""
            (define (ping n) (handle n) (if (= n 0) 0 (pong (- n 1))))
            (define (pong n) (ping n))
            (ping 200000)""", "--heap-limit=4M", "trace", "--summary")
        self.assertEqual(calls_in(table), {"ping": 200001, "pong": 200000, "handle": 200001})

    def test_a_running_program_gives_its_table_at_ctrl_c(self):
        program = self.start(SERVER, """
            (do () ((= seen 3000)) (handle 0) (when (= seen 0) (usleep 1000)))
            (begin (display "seen\\n") (flush-output-port) (read-line))""")
        client = self.launch("trace", "--pid", program.pid, "--only=handle", "--summary", COUNTING)
        self.assertEqual(program.stdout.readline(), "seen\n")
        client.send_signal(signal.SIGINT)
        table = client.communicate(timeout=PATIENCE)[0]
        self.assertEqual(calls_in(table), {"handle": 3000})
        self.assertEqual(table.count("s  (handle 0)"), 5)
        self.finish(program, "")

    def test_a_running_program_shows_its_slow_calls(self):
        program = self.start("(define (nap n) (usleep n) n)", "(do () ((char-ready?)) (nap 20000))")
        lines = self.client("trace", "--pid", program.pid, "--only=nap", "--slower-than=0.002",
                            "--limit=2", "--width=200").stdout
        self.assertRegex(lines, r"^trace: \(nap 20000\)\ntrace: 20000  ; .* in GC, .*s off the CPU")
        self.finish(program, "")
