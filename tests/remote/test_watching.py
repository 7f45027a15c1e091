"""`sonde stack`, and `profile`, `trace` and `top` with --pid."""

import os
import re
import shutil
import signal
import subprocess
import sys
import unittest

from tests.remote.running import HOT, PIPES, Running, is_asleep, sockets_of, wait_for
from tests.support import HAS_JIT, SONDE, new_folder, run_sonde

FOREIGN = """(use-modules (system foreign))
(define (c result name . types)
  (pointer->procedure result (dynamic-func name (dynamic-link)) types))
"""


class Stacks(Running):
    def test_a_hot_loop_in_every_tier(self):
        for tier in ["off", "on", "eager"] if HAS_JIT else ["off"]:
            program = self.start(flags=[f"--jit={tier}"])
            self.assertRegex(self.stack_with(program, "(step "), r"\(main\) at program.scm:8:")
            self.finish(program)

    def test_a_loop_that_calls_nothing(self):
        program = self.start("(define (spin n) (do () (#f)))", "(spin 7)")
        self.assertRegex(self.stack_with(program, "(spin "), r"at program.scm:1:")

    def test_a_blocked_read_goes_on_with_what_it_had(self):
        program = self.start("(define (ask who) (list (read)))", "(write (ask 'me))")
        program.stdin.write('(1 "two')
        program.stdin.flush()
        self.assertRegex(self.stack_with(program, "(read)"), r"\(ask .*program.scm:1:")
        self.client("attach", program.pid, input="(length (iota 100000))\n,gc\n")
        self.finish(program, '((1 "two" 3))', '" 3)')

    def test_a_sleep_is_neither_cut_short_nor_begun_again(self):
        program = self.start("(define (nap) (+ 1 (usleep 1000000)))", """
            (let* ((start (current-jiffy)) (result (nap)))
              (write (list result (>= (- (current-jiffy) start) (jiffies-per-second)))))""")
        while program.poll() is None:
            subprocess.run([SONDE, "stack", str(program.pid)], capture_output=True)
        self.finish(program, "(1 #t)", "")

    def test_a_wait_for_a_child_and_a_blocked_write(self):
        program = self.start("", '(write (system* "head" "-n1"))', asleep=True)
        self.stack_with(program, '(system* "head" "-n1")')
        self.finish(program, "\n0")
        program = self.start("", r"(write-string (make-string 300000 #\a))", asleep=True)
        self.stack_with(program, "(write-string ")
        self.assertEqual(program.stdout.read(), "a" * 300000)

    def test_a_deep_stack_is_folded(self):
        program = self.start("(define (down n) (+ 1 (if (= n 0) (read) (down (- n 1)))))",
                             "(write (down 200000))")
        self.assertRegex(self.stack_with(program, "(read)"), r"199,?99\d more frames of down")
        self.finish(program, "200006", "5\n")

    def test_a_foreign_call_is_named_and_left_alone(self):
        program = self.start(FOREIGN + "(define poll (c int \"poll\" '* long int))", """
            (write (poll (make-c-struct (list int short short) '(0 1 0)) 1 -1))
            (read-line) (read-line)""", asleep=True)
        client = self.launch("stack", program.pid)
        self.assertIn("it is in a foreign call, to poll", client.stderr.readline())
        program.stdin.write("\n")
        program.stdin.flush()
        self.assertEqual(client.wait(), 0)
        self.finish(program, "1")

    def test_short_foreign_sleeps_are_never_interrupted(self):
        program = self.start(FOREIGN + '(define nap (c int "usleep" int))', """
            (do ((sum 0 (+ sum (nap 300)))) ((char-ready?) (write sum)))""")
        for _ in range(20):
            self.client("stack", program.pid)
        self.client("profile", "--pid", program.pid, "--for=0.2")
        self.finish(program, "0")

    def test_each_side_of_a_fork(self):
        program = self.start(FOREIGN + """(define (parent) (list (read-line)))
            (define (child) (list (sleep 1000)))""", """
            (let ((pid ((c int "fork"))))
              (if (= pid 0) (child) (begin (write pid) (newline) (force-output) (parent))))""")
        child = int(program.stdout.readline())
        self.addCleanup(os.kill, child, signal.SIGKILL)
        wait_for(lambda: is_asleep(child))
        self.assertIn("(child)", self.client("stack", child).stdout)
        self.assertNotIn("(child)", self.stack_with(program, "(parent)"))


class Profiles(Running):
    def test_options_and_the_recording(self):
        program = self.start()
        table = self.client("profile", "--pid", program.pid, "--for=0.5", "--hz=2000",
                            "--count-calls", "--view=tree", "-o", "run.sonde").stdout
        self.assertRegex(table, r"(?s)\bmain\b.*\bstep\b.*\bfib\b.*of 2000 asked.* 0 lost")
        self.assertRegex(self.client("report", "run.sonde").stdout, r"calls +procedure")
        self.finish(program)

    def test_beside_a_recording_and_another_profile(self):
        program = self.start(env=os.environ | {"SONDE_RECORD": "runs"})
        clients = [self.launch("profile", "--pid", program.pid, "--for=0.6", "--mode", mode)
                   for mode in ["cpu", "wall", "cpu"]]
        for client in clients:
            self.assertRegex(client.communicate()[0], r"(?s)Sample count: [1-9].* 0 lost")
        self.finish(program)
        recording, = (self.folder / "runs").iterdir()
        self.assertRegex(self.client("report", recording).stdout, r"(?s)\bfib\b.* 0 lost")

    def test_wall_time_in_a_read(self):
        program = self.start("(define (ask) (list (read)))", "(write (ask))", asleep=True)
        table = self.client("profile", "--pid", program.pid, "--for=0.3", "--mode=wall").stdout
        self.assertRegex(table, r"(?s)\bread\b.*\bask\b")
        self.finish(program, "(1)", "1\n")

    def test_ctrl_c_or_the_programs_end_brings_the_report(self):
        program = self.start()
        for number, end in enumerate([lambda client: client.send_signal(signal.SIGINT),
                                      lambda client: self.finish(program)]):
            recording = self.folder / f"{number}.sonde"
            client = self.launch("profile", "--pid", program.pid, "-o", recording)
            wait_for(lambda: "fib" in run_sonde("report", recording).stdout)
            end(client)
            table, errors = client.communicate()
            self.assertEqual(client.returncode, 0, errors)
            self.assertIn("Sample count", table)
        self.assertIn("the program has ended", errors)

    def test_top_says_where_it_waits(self):
        program = self.start("(define (ask) (list (read)))", "(write (ask))", asleep=True)
        top = self.launch("top", "--pid", program.pid, "--interval=50")
        self.assertTrue(any("in read, called by ask" in line for line in top.stdout))
        self.finish(program, "(1)", "1\n")
        self.assertIn("Finished", top.communicate()[0])


class Traces(Running):
    def test_arguments_and_values(self):
        program = self.start()
        lines = self.client("trace", "--pid", program.pid, "--only=step", "--when=(odd? i)",
                            "--limit=4").stdout
        first, value, second = map(int, re.findall(r"\d+", lines)[:3])
        self.assertEqual((first % 2, value, second), (1, first + 610, first + 2))
        self.client("trace", "--pid", program.pid, "--only=step", "--limit=2", "-o", "t.sonde")
        self.assertIn("trace: (step ", self.client("report", "t.sonde").stdout)
        self.finish(program)

    def test_faults_go_to_the_client(self):
        program = self.start()
        self.assertIn("did you mean step?",
                      self.client("trace", "--pid", program.pid, "--only=stpe", status=2).stderr)
        client = self.launch("trace", "--pid", program.pid, "--only=step", "--when=(car i)")
        self.assertIn("car: expected a pair", client.stdout.readline())
        self.finish(program)

    def test_the_rate_is_limited_and_what_is_dropped_is_counted(self):
        program = self.start("(define (f i) i)", """
            (do () ((char-ready?)) (f 'early) (usleep 5000))
            (do ((i 0 (+ i 1))) ((= i 50000)) (f i))""")
        client = self.launch("trace", "--pid", program.pid, "--only=f")
        self.assertEqual(client.stdout.readline(), "trace: (f early)\n")
        self.finish(program, "")
        lines = client.stdout.read()
        shown = len(re.findall(r"(?m)^trace: .*\d", lines))
        dropped = sum(map(int, re.findall(r";; (\d+) lines? dropped: over 1000 a second", lines)))
        self.assertEqual(shown + dropped, 100000)
        self.assertGreater(dropped, shown)

    def test_a_client_that_does_not_read_holds_nothing_up(self):
        program = self.start("(define (f i) i)", """
            (do () ((char-ready?)) (f 'early) (usleep 5000))
            (do ((i 0 (+ i 1))) ((= i 200000)) (f i))""")
        client = self.launch("trace", "--pid", program.pid, "--only=f", "--rate=1000000000")
        client.stdout.readline()
        self.finish(program, "")
        client.stdout.read()
        self.assertRegex(client.stderr.read(), r"its last \d+ lines were not read in time")


class Refusals(Running):
    def test_a_process_that_is_not_sonde_gets_no_signal(self):
        listener = """if True:
            import signal, sys
            for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
                signal.signal(number, lambda number, frame: print(number))
            print("ready", flush=True)
            sys.stdin.read()"""
        other = self.enterContext(subprocess.Popen([sys.executable, "-c", listener], **PIPES))
        other.stdout.readline()
        self.assertIn("not a running Sonde", self.client("stack", other.pid, status=1).stderr)
        self.finish(other, "")
        self.assertIn("no such process", self.client("stack", other.pid, status=1).stderr)

    def test_a_process_that_is_shut(self):
        for options in {"flags": ["--no-attach"]}, {"env": os.environ | {"SONDE_ATTACH": "0"}}:
            program = self.start(**options)
            self.assertIn("--no-attach", self.client("attach", program.pid, status=1).stderr)
            self.finish(program)

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    def test_only_the_owner_and_root(self):
        self.folder = new_folder(self, dir="/tmp")
        self.folder.chmod(0o755)
        copy = shutil.copy(SONDE, self.folder / "sonde")
        program = self.start(executable=copy, user=60001)
        self.assertIn("another user's", self.client("stack", program.pid, status=1, user=60002,
                                                    executable=copy).stderr)
        self.client("stack", program.pid, user=60001, executable=copy)
        self.client("stack", program.pid)
        self.finish(program)

    def test_there_is_no_socket_before_or_after(self):
        program = self.start(HOT)
        self.assertEqual(sockets_of(program.pid), 0)
        self.client("stack", program.pid)
        wait_for(lambda: sockets_of(program.pid) == 0)

    def test_a_program_that_ends_before_it_answers(self):
        program = self.start()
        program.send_signal(signal.SIGSTOP)
        client = self.launch("profile", "--pid", program.pid)
        self.assertIn("it is suspended", client.stderr.readline())
        program.kill()
        self.assertIn("it has ended", client.stderr.read())
        self.assertEqual(client.wait(), 1)

    def test_wrong_command_lines(self):
        for arguments, words in [
                (["stack"], "expected a process id"), (["stack", "-1"], "unknown option"),
                (["stack", "0"], "expected a process id"), (["profile", "--for=1", "x"], "--pid"),
                (["trace", "--pid=1", "x.scm"], "takes the place of a file"),
                (["profile", "--pid=1", "--for=0"], "a positive number of seconds"),
                (["profile", "--pid=1", "--loop=2"], "cannot be repeated"),
                (["--listen"], "sonde attach"), (["--listen=4000"], "sonde attach")]:
            self.assertIn(words, self.client(*arguments, status=2).stderr)
