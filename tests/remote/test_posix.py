"""A program that waits in a POSIX call can be looked at, and never notices Sonde's own signals."""

import os
import signal

from tests.remote.running import Running, is_asleep, wait_for

# Each wait is ended by `release`, which a child calls once a line comes.
PRELUDE = """
(define ends (socketpair AF_UNIX SOCK_STREAM 0))
(define door (socket AF_UNIX SOCK_STREAM 0))
(bind door AF_UNIX (number->string (getpid)))
(listen door 0)
(define (knock) (connect (socket AF_UNIX SOCK_STREAM 0) (getsockname door)))
(define held (open-output-file "lock"))
(define (after-a-line release)
  (let ((child (primitive-fork)))
    (when (= child 0) (read-line) (release) (primitive-_exit 3))
    child))
(define bytes (make-bytevector 1000000 0))
"""
WAITS = {
    "accept": ("(after-a-line knock)", "(cdr (accept door))", "#(1 #f)"),
    "connect": ("(knock) (after-a-line (lambda () (accept door) (accept door)))", "(knock)", "#t"),
    "recv!": ("(after-a-line (lambda () (write 1 (car ends))))", "(recv! (cdr ends) bytes)", "1"),
    "send": ("(after-a-line (lambda () (read-bytevector! bytes (car ends))))",
             "(send (cdr ends) bytes)", "1000000"),
    "write-bytevector": ("(after-a-line (lambda () (read-bytevector! bytes (car ends))))",
                         "(begin (write-bytevector bytes (cdr ends)) 1)", "1"),
    "read-u8": ("(after-a-line (lambda () (write 1 (car ends))))", "(read-u8 (cdr ends))", "49"),
    "open-input-file": ("""(define fifo (format #f "~a.fifo" (getpid))) (mknod fifo 'fifo #o600 0)
                           (after-a-line (lambda () (open-output-file fifo)))""",
                        "(port? (open-input-file fifo))", "#t"),
    "select": ("(after-a-line knock)", "(map length (select (list door) '() '()))", "(1 0 0)"),
    "waitpid": ("(after-a-line list)", "(status:exit-val (cdr (waitpid WAIT_ANY)))", "3"),
    "flock": ("(flock held LOCK_EX) (after-a-line (lambda () (flock held LOCK_UN)))",
              '(begin (flock (open-input-file "lock") LOCK_EX) 1)', "1"),
}
CATCHING = """
(define caught '())
(for-each (lambda (number) (sigaction number (lambda (number) (set! caught (cons number caught)))))
          (list SIGPROF SIGURG SIGSTKFLT SIGVTALRM SIGPWR SIGUSR1))
"""


class Waits(Running):
    def test_each_is_shown_and_goes_on(self):
        for name, (setup, call, result) in WAITS.items():
            with self.subTest(name):
                program = self.start(PRELUDE + setup, f"(write {call})", asleep=True)
                self.stack_with(program, f"({name} ")
                self.client("profile", "--pid", program.pid, "--for=0.02", "--mode=wall")
                self.finish(program, result)

    def test_each_lets_a_handler_run_and_goes_on(self):
        handler = '(sigaction SIGUSR1 (lambda (number) (display "caught\\n") (force-output)))'
        for name, (setup, call, result) in WAITS.items():
            if name == "select":  # It returns, as in Guile.
                continue
            with self.subTest(name):
                program = self.start(PRELUDE + setup + handler, f"(write {call})", asleep=True)
                program.send_signal(signal.SIGUSR1)
                self.assertEqual(program.stdout.readline(), "caught\n")
                self.finish(program, result)


class Signals(Running):
    def test_only_those_from_outside_reach_handlers(self):
        program = self.start(CATCHING, """
            (define (await count) (unless (= (length caught) count) (await count)))
            (await 1) (write caught) (newline) (force-output) (await 3) (write (sort caught <))
            (force-output) (read-line)""", env=os.environ | {"SONDE_RECORD": "runs"})
        for mode in "cpu", "wall":
            self.client("profile", "--pid", program.pid, "--for=0.1", "--mode", mode)
        program.send_signal(signal.SIGUSR1)
        self.assertEqual(program.stdout.readline(), f"({signal.SIGUSR1:d})\n")
        program.send_signal(signal.SIGPROF)
        program.send_signal(signal.SIGURG)
        self.finish(program, f"({signal.SIGUSR1:d} {signal.SIGURG:d} {signal.SIGPROF:d})")

    def test_a_visit_does_not_end_a_pause(self):
        program = self.start(CATCHING, "(begin (pause) (usleep 0) (write caught))", asleep=True)
        self.stack_with(program, "(pause)")
        self.client("profile", "--pid", program.pid, "--for=0.02", "--mode=wall")
        wait_for(lambda: is_asleep(program.pid))
        program.send_signal(signal.SIGUSR1)
        self.finish(program, f"({signal.SIGUSR1:d})", "")

    def test_the_default_action_still_writes_the_reports(self):
        program = self.start("(sigaction SIGTERM list) (sigaction SIGTERM SIG_DFL)", "(read)",
                             flags=["profile"], asleep=True)
        program.terminate()
        self.assertIn("ended by SIGTERM", program.stderr.read())
        self.assertEqual(program.wait(), -signal.SIGTERM)

    def test_an_error_in_a_handler_has_its_place(self):
        program = self.start("(sigaction SIGUSR1 (lambda (number)\n (car number)))", "(read)")
        program.send_signal(signal.SIGUSR1)
        self.assertIn("program.scm:2:2: car: expected a pair", program.stderr.read())
        self.assertEqual(program.wait(), 1)
