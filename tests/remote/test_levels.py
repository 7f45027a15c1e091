"""Levels in a running program: by Ctrl-C at the REPL, and by `sonde attach`.

SONDE_KILLS=1000 kills that many clients.
"""

import os
import random
import signal
import subprocess
import time

from tests.remote.running import Running, is_asleep, sockets_of, wait_for
from tests.repl.terminal import CTRL_C, CTRL_D, ENTER, Terminal, plain
from tests.support import PATIENCE, needs_jit

LEVEL = "sonde [1]> "
COUNTING = """(define stop #f) (define (bump n) (+ n 1))
(define (count) (let loop ((n 0)) (if stop (list 'stopped (number? n)) (loop (bump n)))))
(define (run thunk) (display "go") (display "ing\\n") (thunk))"""


def suspend(process):
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)


class AtTerminal(Running):
    def terminal(self, *arguments, prompt="sonde> "):
        terminal = Terminal(self.folder, *map(str, arguments))
        self.addCleanup(terminal.close)
        terminal.expect(prompt)
        return terminal


class Pausing(AtTerminal):
    def setUp(self):
        super().setUp()
        (self.folder / "counting.scm").write_text(COUNTING)
        self.repl = self.terminal("-l", "counting.scm")

    def interrupt(self, line, prompt=LEVEL):
        self.repl.type(line + ENTER)
        self.repl.expect("going")
        self.repl.type(CTRL_C)
        return plain(self.repl.expect(prompt))

    def pause_in_count(self):
        self.assertIn("Paused.", self.interrupt("(run count)"))
        self.repl.enter(",break bump", LEVEL)
        self.assertIn("(bump ", self.repl.enter(",continue", LEVEL))
        self.repl.enter(",delete 0", LEVEL)

    def test_it_goes_on_with_what_was_changed(self):
        self.pause_in_count()
        self.assertIn("(count)", self.repl.enter(",bt", LEVEL))
        self.assertIn("Returned from bump", self.repl.enter(",finish", LEVEL))
        self.repl.enter("(define (bump n) (set! stop #t) 'new)", LEVEL)
        self.assertIn("(stopped #f)", self.repl.enter(",continue"))

    def test_it_runs_for_a_time(self):
        self.pause_in_count()
        self.assertRegex(self.repl.enter(",profile #:for 0.2", LEVEL), r"(?s)Sample count.*Paused")
        self.assertRegex(self.repl.enter(",trace #:for 0.2 #:only bump #:limit 2", LEVEL),
                         r"(?s)\(bump \d+\).*Paused")
        self.repl.enter("(set! stop #t)", LEVEL)
        self.assertRegex(self.repl.enter(",profile #:for 1000"), r"(?s)[sS]ample.*stopped #t")
        self.assertIn("needs a program that is paused", self.repl.enter(",trace #:for 1"))

    def test_abort_ends_it_and_runs_its_winders(self):
        self.interrupt('(dynamic-wind list (lambda () (run count)) (lambda () (display "out")))')
        self.assertIn("out", self.repl.enter(",abort"))

    def test_a_sleep(self):
        self.interrupt("(run (lambda () (usleep 1000000000)))")
        self.assertRegex(self.repl.enter(",profile #:for 0.2 #:mode wall", LEVEL),
                         r"(?s)usleep.*Paused.\s+\(usleep 1000000000\)")
        self.repl.enter(",abort")

    def test_what_observes_ends_and_reports(self):
        for command, report in ("time", "real time"), ("profile", "ample"):
            self.assertIn(report, self.interrupt(f",{command} (run count)", "sonde> "))

    def test_an_idle_repl_can_be_attached_to(self):
        self.repl.type("(+ 1")
        self.assertIn("at its prompt", self.client("stack", self.repl.process.pid).stdout)
        self.client("attach", self.repl.process.pid, input="(define two 2)\n")
        self.assertIn("= 3", self.repl.enter(" two)"))


class Attaching(AtTerminal):
    def attach(self, program, lines, status=0):
        return self.client("attach", program.pid, input=lines, status=status).stdout

    def test_from_a_pipe(self):
        program = self.start()
        text = self.attach(program, """,break step\n,continue\n(- (step 0)\n1)\n,q\n,bt
            (display "mine") (read)\n(car 1)\n""", status=1)
        self.assertRegex(text, r"(?s)Paused.*Stopped by trap 0.*= 609.*\(main\).*mine.*eof.*car:")
        self.assertNotIn("step", self.attach(program, ",traps\n").rpartition("^")[2])
        self.assertIn("= 3000000", self.attach(program, f'(string-length "{"x" * 3000000}")\n'))
        self.finish(program)

    def test_at_a_terminal(self):
        program = self.start()
        terminal = self.terminal("attach", program.pid, prompt=LEVEL)
        self.assertIn("another `sonde attach` or debugger",
                      self.client("attach", program.pid, status=1).stderr)
        self.client("stack", program.pid)
        terminal.enter("(define only-over-there 41)", LEVEL)
        self.assertIn("= 42", terminal.enter("(+ 1 only-ov\t)", LEVEL))
        terminal.enter(",tp step", LEVEL)
        terminal.type(",continue" + ENTER)
        terminal.expect("(step ")
        terminal.type(CTRL_C)
        terminal.expect("Paused.")
        terminal.expect(LEVEL)
        terminal.type(CTRL_D)
        self.assertEqual(terminal.status(), 0)
        self.finish(program)

    def test_a_client_that_dies_as_it_evaluates(self):
        program = self.start()
        for endless in "(let loop () (loop))", "(sleep 1000)":
            client = self.launch("attach", program.pid)
            client.stdin.write(f'(begin (display "go\\n") {endless})\n')
            client.stdin.flush()
            self.assertIn("go\n", iter(client.stdout.readline, ""))
            client.kill()
            wait_for(lambda: sockets_of(program.pid) == 0)
        self.finish(program)

    def test_the_programs_own_signals_still_end_it(self):
        for number in signal.SIGINT, signal.SIGTERM:
            program = self.start()
            terminal = self.terminal("attach", program.pid, prompt=LEVEL)
            program.send_signal(number)
            self.assertEqual(program.wait(), -number)
            terminal.type(ENTER)
            terminal.expect("the program ")

    def test_a_client_that_has_left_makes_way_for_the_next(self):
        program = self.start()
        first = self.launch("attach", program.pid)
        os.write(first.stdin.fileno(), b"(define (idle) 0)\n,break idle\n'here\n,continue\n")
        wait_for(lambda: "here" in first.stdout.readline())
        wait_for(lambda: not is_asleep(program.pid))
        # The two take turns, so that the program finds the first client gone at the very moment
        # when it finds the second's request.
        suspend(program)
        second = self.launch("attach", program.pid)
        wait_for(lambda: sockets_of(second.pid) > 0 and is_asleep(second.pid))
        suspend(second)
        program.send_signal(signal.SIGCONT)
        wait_for(lambda: sockets_of(program.pid) == 2)
        suspend(program)
        second.send_signal(signal.SIGCONT)
        wait_for(lambda: is_asleep(second.pid))
        first.kill()
        first.wait()
        program.send_signal(signal.SIGCONT)
        output, _ = second.communicate("(* 6 7)\n", PATIENCE)
        self.assertIn("= 42", output)
        self.finish(program)

    @needs_jit
    def test_clients_that_are_killed_leave_no_mark(self):
        program = self.start()
        pid = program.pid
        script = ",tp fib\n,break step\n,continue\n,step\n,profile #:for 0.01\n,next\n,continue\n"
        commands = [["stack", pid], ["attach", pid], ["trace", "--pid", pid], ["top", "--pid", pid],
                    ["profile", "--pid", pid, "--count-calls"], ["attach", pid]]
        chance = random.Random(1)
        for _ in range(int(os.environ.get("SONDE_KILLS", 40))):
            with self.launch(*chance.choice(commands), stdout=subprocess.DEVNULL) as client:
                os.write(client.stdin.fileno(), script.encode())
                time.sleep(chance.uniform(0, 0.06))
                client.kill()
        wait_for(lambda: sockets_of(pid) == 0)
        text = self.attach(program, ",traps\n,profile #:for 0.3 #:view activity\n")
        self.assertNotRegex(text, "tracepoint|breakpoint")
        # The second column is the share of native code.
        self.assertRegex(text, r"(?m)^ *[\d.]+ +([89]\d|100)\.\d .* fib ")
        self.finish(program)
