"""Whatever ends a run, its reports come out, and the process ends in the same way."""

import os
import signal
import subprocess
import termios
import unittest
from signal import SIGABRT, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGSEGV, SIGTERM

from tests.process.common import ALL_MODES, WithProcess
from tests.repl.terminal import Terminal
from tests.support import PATIENCE

LOOP = "(do () (#f))"
TRACE = r"trace: \(step 1\)\ntrace: 1\n"
TABLE = "(Sample count|too short to sample)"

# It says that it is ready from inside the C function that then waits for good, through any signal.
STUCK = '''((pointer->procedure void (dynamic-func "hang" (dynamic-link "./libhang")) '()))'''
HANG = """
#include <unistd.h>
void hang(void) {
  for (ssize_t written = write(1, "ready\\n", 6); written > 0;)
    pause();
}
"""

# Each observer, and what it leaves on standard error.
OBSERVERS = [
    (["trace", "--only=step"], TRACE),
    (["trace", "--only=step", "--last=5"], TRACE),
    (["profile", "-o", "run.sonde"], TABLE),
    (["cover", "-o", "run.info"], "main.scm"),
]


def hanging(how):
    """A program that leaves text in a buffer before it says that it is ready."""
    return f"""(define log (open-output-file "log")) (define (main) (step 1) (display "kept" log)
               (ready) {how}) (main)"""


class Endings(WithProcess):
    def check_observers(self, run):
        """`run` takes the options, and gives the output and the errors."""
        for options, report in OBSERVERS:
            with self.subTest(options=options):
                self.assertRegex(run(*options)[1], report)
                self.assertEqual(self.read("log"), b"kept")
        self.assertIsNone(self.model()["run"]["partial"])
        self.assertIn(b"FNDA:1,step", self.read("run.info"))
        for name in "run.sonde", "run.info":
            (self.folder / name).unlink()

    def make_hanging_library(self):
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "libhang.so", "-xc", "-"], input=HANG,
                       cwd=self.folder, text=True, check=True)

    def test_a_signal_in_a_loop_or_a_wait(self):
        for how in [LOOP, "(sleep 1000)", "(read-line)", '(system* "cat")']:
            with self.subTest(how=how):
                self.check_observers(lambda *options: self.end_by(SIGTERM, hanging(how), *options))

    def test_each_signal(self):
        for name in "HUP QUIT TERM ALRM USR1 USR2 XCPU VTALRM ABRT SEGV".split():
            with self.subTest(name=name):
                errors = self.end_by(signal.Signals[f"SIG{name}"], hanging(LOOP), "profile")[1]
                self.assertRegex(errors, rf"(?s){TABLE}.*main.scm:\d+:\d+: ended by SIG{name}")

    def test_each_mode(self):
        for mode, options in ALL_MODES.items():
            with self.subTest(mode=mode):
                errors = self.end_by(SIGHUP, hanging(LOOP), "trace", "--only=step", "--last=5",
                                     *options)[1]
                self.assertRegex(errors, TRACE)

    def test_a_crash_or_an_exit_in_foreign_code(self):
        for how, status, message in [
            ('((libc "abort" void))', -SIGABRT, "ended by SIGABRT"),
            ("""((libc "strlen" size_t '*) (make-pointer 8))""", -SIGSEGV, "ended by SIGSEGV"),
            ("(pointer->string (make-pointer 8))", -SIGSEGV, "ended by SIGSEGV"),
            ('((libc "exit" void int) 7)', 7, ""),
            ("""((libc "qsort" void '* size_t size_t '*) (string->pointer "ab") 2 1
                 (procedure->pointer int (lambda (a b) ((libc "abort" int))) '(* *)))""",
             -SIGABRT, "ended by SIGABRT"),
        ]:
            def run(*options):
                output, errors = self.finish(self.launch(hanging(how), *options), status)
                self.assertIn(message, errors)
                self.assertNotIn("interrupted", errors)
                return output, errors

            with self.subTest(how=how):
                self.check_observers(run)

    def test_a_crash_or_an_exit_on_another_thread(self):
        for function, status in ("abort", -SIGABRT), ("exit", 7):
            how = f"""((libc "pthread_create" int '* '* '* uintptr_t) (string->pointer "a thread")
                       %null-pointer (dynamic-func "{function}" (dynamic-link)) 7) {LOOP}"""
            self.assertRegex(self.finish(self.launch(hanging(how), "profile"), status)[1], TABLE)

    def test_a_crash_outside_any_built_in_keeps_the_output(self):
        for mode, options in ALL_MODES.items():
            with self.subTest(mode=mode):
                how = "(display (bytevector-u8-ref (pointer->bytevector (make-pointer 8) 1) 0))"
                self.finish(self.launch(hanging(how), *options), -SIGSEGV)
                self.assertEqual(self.read("log"), b"kept")

    def test_a_call_that_never_returns(self):
        self.make_hanging_library()
        stuck = f"(step 1) {STUCK}"
        self.assertRegex(self.end_by(SIGTERM, stuck, "trace", "--only=step", "--last=5")[1], TRACE)
        huge = "(do () (#f) (number->string (expt 7 90000000)))"
        self.assertRegex(self.end_by(SIGTERM, hanging(huge), "profile")[1], TABLE)

    def test_a_signal_that_is_sent_twice_costs_nothing(self):
        process = self.launch(hanging(LOOP), "profile")
        self.expect(process.stdout, "ready\n")
        for number in signal.SIGSTOP, SIGHUP, SIGTERM, signal.SIGCONT:
            process.send_signal(number)
        self.assertRegex(self.finish(process, -SIGHUP)[1], TABLE)

    def test_a_later_signal_ends_a_process_that_cannot_halt(self):
        self.make_hanging_library()
        deaf = f'((libc "sighold" int int) {signal.SIGURG:d}) {STUCK}'
        process = self.launch(deaf)
        self.expect(process.stdout, "ready\n")
        self.eventually(lambda: process.terminate() or process.poll() is not None)
        self.assertEqual(process.returncode, -SIGTERM)

    def test_the_program_cannot_put_its_end_off(self):
        program = f"""(guard (e (#t {LOOP}))
                        (dynamic-wind values (lambda () (ready) {LOOP})
                                      (lambda () (display "after") {LOOP})))"""
        self.assertEqual(self.end_by(SIGTERM, program)[0], "")

    def test_a_program_that_observes_itself(self):
        program = f"(with-profile () (with-trace (#:only step #:last 5) (step 1) (ready) {LOOP}))"
        output = self.end_by(SIGTERM, program)[0]
        self.assertRegex(output, TRACE)
        self.assertRegex(output, TABLE)

    def test_output_that_nobody_reads_does_not_hold_the_report_back(self):
        process = self.launch('(ready) (do () (#f) (display "more"))', "profile")
        self.expect(process.stdout, "ready\nmore")
        process.terminate()
        self.assertRegex(process.stderr.read().decode(), TABLE)
        self.assertEqual(process.wait(PATIENCE), -SIGTERM)

    def test_a_closed_pipe(self):
        flood = hanging('(do () (#f) (display "more"))')
        process = self.launch(flood, "profile")
        self.expect(process.stdout, "ready\n")
        process.stdout.close()
        self.assertNotRegex(errors := process.stderr.read().decode(), "SIGPIPE|Broken pipe")
        self.assertRegex(errors, TABLE)
        self.assertEqual((process.wait(PATIENCE), self.read("log")), (-SIGPIPE, b"kept"))

    def test_the_tracefile_is_written_when_the_report_cannot_be(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for ignoring, status in ((), -SIGPIPE), ((SIGPIPE,), 1):
            self.finish(self.launch("(step 1)", "cover", "-o", f"{status}.info", stderr=writer,
                                    ignoring=ignoring), status)
            self.assertIn(b"FNDA:1,step", self.read(f"{status}.info"))

    def test_a_piped_repl(self):
        for typed, report in ("(ready)\n", "^$"), (f",profile (begin (ready) {LOOP})\n1\n", TABLE):
            process = self.start()
            process.stdin.write('(define (ready) (display "ready\\n") (force-output))\n' + typed)
            process.stdin.flush()
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.terminate()
            self.assertEqual(process.wait(PATIENCE), -SIGTERM)
            self.assertRegex(output := process.stdout.read(), report)
            self.assertNotIn("$1", output)

    def test_a_terminal_is_left_as_it_was(self):
        for number in SIGTERM, SIGHUP:
            terminal = Terminal(self.folder)
            self.addCleanup(terminal.close)
            terminal.expect("sonde> ")
            terminal.process.send_signal(number)
            self.assertEqual(terminal.status(), -number)
            self.assertEqual(termios.tcgetattr(terminal.slave), terminal.modes_at_start)


class IgnoredSignals(WithProcess):
    def test_one_that_is_ignored_at_the_start_stays_so_in_children_too(self):
        for number in SIGINT, SIGHUP, SIGQUIT, SIGTERM:
            with self.subTest(number=number):
                process = self.launch(f"""(ready) (display (read))
                                          (display (system "kill -{number:d} $$"))""",
                                      ignoring=[number], stderr=subprocess.STDOUT)
                self.expect(process.stdout, "ready\n")
                process.send_signal(number)
                self.assertEqual(self.finish(process, typed=b"on")[0], "on0")

    def test_the_keyboard_is_for_the_program_that_system_runs(self):
        script = "kill -INT $PPID; kill -QUIT $PPID; kill -INT $$"
        for call in f'(system "{script}")', f'(system* "sh" "-c" "{script}")':
            self.assertIn("interrupted", self.end_by(SIGINT, f"{call} (ready) {LOOP}")[1])
            self.assertEqual(self.finish(self.launch(f"(display {call})")), (f"{SIGINT:d}", ""))


if __name__ == "__main__":
    unittest.main()
