"""The clocks deliver what they say, and disturb nothing."""

import ctypes
import errno
import os
import platform
import signal
import struct
import subprocess
import time
import unittest

from tests.profile.reports import PROGRAMS, Report, assert_split, profile, repl
from tests.support import SONDE

CALL_NUMBERS = {
    "x86_64": {"perf_event_open": 298, "timer_create": 222},
    "aarch64": {"perf_event_open": 241, "timer_create": 107},
}.get(platform.machine())


def refusing(call):
    """A preexec_fn that makes one system call fail with EPERM, as a container's policy does."""
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    fail, allow = 0x50000, 0x7FFF0000
    set_no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    instructions = [
        (load_number, 0, 0, 0),
        (jump_if_equal, 0, 1, CALL_NUMBERS[call]),
        (give, 0, 0, fail | errno.EPERM),
        (give, 0, 0, allow),
    ]

    def install():
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *i) for i in instructions))
        program = struct.pack("HP", len(instructions), ctypes.addressof(code))
        prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
        assert prctl(set_no_new_privileges, word(1), word(0), word(0), word(0)) == 0
        assert prctl(set_seccomp, word(filter_mode), program) == 0

    return install


class Clocks(unittest.TestCase):
    def assert_true_rate(self, report):
        rounding = 0.01 + report.total / report.rate
        self.assertAlmostEqual(report.samples / report.rate, report.total, delta=rounding)

    def test_the_task_clock_delivers_the_rate_asked(self):
        report = profile("(spin 1000000)", samples=300, hz=1000)
        self.assert_true_rate(report)
        if report.clock != "task clock":
            self.skipTest("the kernel refuses perf events")
        self.assertEqual((report.hz, report.lost), (1000, 0))
        self.assertTrue(700 < report.rate < 1200, report.text)

    @unittest.skipUnless(CALL_NUMBERS, "the system call numbers of this CPU are not listed")
    def test_the_cpu_timer_takes_over_and_states_its_rate(self):
        report = assert_split(self, samples=250, hz=10000, preexec_fn=refusing("perf_event_open"))
        self.assertEqual((report.clock, report.hz), ("CPU timer", 10000))
        causes = "Operation not permitted|Function not implemented"  # The second under qemu-user.
        self.assertRegex(report.text, rf"Perf events were refused \(({causes})\)")
        self.assertLess(report.rate, 2000)  # No kernel ticks faster than 1,000 Hz.
        self.assert_true_rate(report)

    @unittest.skipUnless(CALL_NUMBERS, "the system call numbers of this CPU are not listed")
    def test_no_clock_at_all_is_an_error(self):
        text = repl(",pr (spin 1) #:count-calls? #t\n(spin 1)", preexec_fn=refusing("timer_create"))
        self.assertIn("cannot start a sampling clock: Operation not permitted", text)
        self.assertIn("$1 = 0", text)

    def test_a_blocked_signal_is_unblocked(self):
        def block():
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF])

        text = repl(",pr (spin 1000000) #:loop 40", preexec_fn=block)
        self.assertGreater(Report(text).samples, 0)

    def test_system_time_is_in_the_total(self):
        setup = """(define buffer (make-bytevector 4000000))
          (define port (open-binary-input-file "/dev/urandom"))
          (define (fill) (+ (read-bytevector! buffer port) (spin 1000)))"""
        report = profile("(fill)", setup, samples=50)
        self.assertEqual("\nSystem time: " in report.text, report.clock == "task clock")
        self.assertGreater(report["read-bytevector!"].percent, 50, report.text)

    def test_a_wait_is_not_cut_short(self):
        reader, writer = os.pipe()
        program = f"""(define port (open-input-file "/dev/fd/{reader}"))
          ,pr (begin (spin 3000000) (display "waiting\\n") (flush-output-port) \
                     (read-line port)) #:hz 10000\n"""
        with started(program, pass_fds=[reader]) as process:
            self.assertEqual(process.stdout.readline(), "waiting\n")
            time.sleep(0.2)
            os.write(writer, b"worth the wait\n")
            self.assertIn('$1 = "worth the wait"', process.stdout.read())
        os.close(reader)
        os.close(writer)

    def test_five_million_escapes_at_the_highest_rate(self):
        text = repl(",pr (escape-often 5000000) #:hz 10000")
        self.assertIn("$1 = 5000000", text)
        self.assertIn("escape-often", Report(text).names)

    def test_ten_thousand_starts_and_stops(self):
        text = repl("""
          (do ((i 0 (+ i 1))
               (sum 0 (+ sum (call-with-profile (lambda () (+ 1 (spin 2000)))
                                                #:hz 10000 #:report? #f))))
              ((= i 10000) sum))""")
        self.assertEqual(text, "$1 = 10000\n")

    def test_finalizers_run_under_the_sampler(self):
        text = repl(""",pr (do ((i 0 (+ i 1))) ((= i 50000) 'done) \
                             (write i (open-output-string)) \
                             (if (= 0 (modulo i 1000)) (gc))) #:hz 10000""")
        self.assertIn("$1 = done", text)
        self.assertGreater(Report(text).samples, 0)

    def test_ctrl_c_gives_the_table_and_then_the_prompt(self):
        program = """,pr (begin (spin 50000000) (display "looping\\n") (flush-output-port) \
                                (let l () (l)))\n(+ 40 2)\n"""
        with started(program) as process:
            self.assertEqual(process.stdout.readline(), "looping\n")
            process.send_signal(signal.SIGINT)
            text = process.stdout.read()
        self.assertIn("spin", Report(text).names)
        self.assertIn("$1 = 42", text)

    def test_a_tick_may_fall_inside_the_handler_of_ctrl_c(self):
        rounds = 1000
        program = """(define (tree n) (if (< n 2) n (+ (tree (- n 1)) (wide n 1 2 3 4 5))))
          (define (wide n a b c d e) (+ (tree (- n 2)) (tree (- a 1)) a b c d e))
          (define (go n) (if (= n 0) (begin (display "ready\\n") (flush-output-port) (tree 99))
                             (+ 1 (go (- n 1)))))
          (define (run) (call-with-profile (lambda () (go 9)) #:hz 10000 #:report? #f))
          """ + "(run)\n" * rounds + "(+ 40 2)\n"
        interrupts = 0
        with started(program) as process:
            for line in process.stdout:
                if line == "ready\n":
                    time.sleep(0.0005)
                    process.send_signal(signal.SIGINT)
                    interrupts += 1
        self.assertEqual((interrupts, line, process.returncode), (rounds, "$1 = 42\n", 0))


def started(lines, **options):
    """A REPL that has been given these lines, and is running them."""
    process = subprocess.Popen(
        [SONDE], cwd=PROGRAMS, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, encoding="utf-8", **options,
    )
    process.stdin.write(",load workloads.scm\n" + lines)
    process.stdin.close()
    return process
