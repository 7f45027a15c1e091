"""What is out before a program waits, and descriptors that refuse to wait."""

import fcntl
import os
import struct
import subprocess
import termios
import unittest

from tests.process.common import ALL_MODES, WithProcess
from tests.support import PATIENCE, SONDE

TRACE = "trace: (step 1)\ntrace: 1\n"


class TraceLines(WithProcess):
    def test_they_are_out_before_each_kind_of_wait(self):
        os.mkfifo(self.folder / "fifo")
        for wait in ["(sleep 1000)", "(read-line)", '(system* "cat")', '(system "cat")',
                     '((libc "pause" int))', '(open-input-file "fifo")',
                     '(do () (#f) (display "more"))']:
            with self.subTest(wait=wait):
                process = self.launch(f"(step 1) {wait}", "trace", "--only=step", "--port=log")
                self.eventually(lambda: (self.folder / "log").exists() and self.read("log"))
                process.kill()
                self.assertEqual(self.read("log").decode(), TRACE)
                (self.folder / "log").unlink()

    def test_they_are_in_order_with_what_others_write(self):
        say = """(define (say)
                   ((libc "write" ssize_t int '* size_t) 2 (string->pointer "C\n") 2))"""
        program = say + '(step 1) (system* "echo" "a") (step 1) (system "echo b") (step 1) (say)'
        for mode, options in ALL_MODES.items():
            with self.subTest(mode=mode):
                process = self.launch(program, "trace", "--only=step", *options,
                                      stderr=subprocess.STDOUT)
                self.assertEqual(self.finish(process)[0], f"{TRACE}a\n{TRACE}b\n{TRACE}C\n")


class NonBlocking(WithProcess):
    def pipe(self):
        reader, writer = os.pipe()
        return (self.enterContext(open(reader, "rb", buffering=0)),
                self.enterContext(open(writer, "wb", buffering=0)))

    def through_full_pipe(self, stream, *words, typed=""):
        """All that a command writes to a non-blocking pipe that is read only once it is full."""
        reader, writer = self.pipe()
        os.set_blocking(writer.fileno(), False)
        size = fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 4096)
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: writer}
        with open(self.folder / self.write("typed", typed.encode()), "rb") as keys:
            process = self.enterContext(
                subprocess.Popen([SONDE, *words], cwd=self.folder, stdin=keys, **streams))
        self.addCleanup(process.kill)
        writer.close()
        self.eventually(lambda: process.poll() is not None or struct.unpack(
            "i", fcntl.ioctl(reader, termios.FIONREAD, bytes(4)))[0] > 0)
        data = reader.readall()
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertGreater(len(data), 2 * size)
        return data

    def test_output(self):
        for command in [], ["profile", "-o", "run.sonde"]:
            self.assertEqual(self.through_full_pipe(
                "stdout", *command, "-c", "(display (make-string 300000 #\\x))"), b"x" * 300000)

    def test_a_trace_and_its_recording(self):
        program = "(define (f n) (if (> n 0) (f (- n 1)) n)) (f 30000)"
        self.assertEqual(self.through_full_pipe("stderr", "trace", "-c", program).decode(),
                         self.sonde("trace", "-c", program).stderr)
        self.write("run.sonde", self.through_full_pipe("stdout", "trace", "-o", "-", "-c", program))
        self.assertEqual(len(self.model()["events"]), 30002)

    def test_a_listing_at_the_repl(self):
        typed = f"(define (f x) {'(display x) ' * 2000})\n,disassemble f\n"
        self.assertEqual(self.through_full_pipe("stdout", typed=typed).decode(),
                         self.sonde(typed=typed).stdout)

    def test_input(self):
        for command in [], ["profile", "--no-report", "-o", "run.sonde"]:
            reader, writer = self.pipe()
            os.set_blocking(reader.fileno(), False)
            process = self.launch('(display "?") (write (read)) (write (read))', *command,
                                  stdin=reader)
            self.expect(process.stdout, "?")
            writer.write(b"(a b) (c")
            self.expect(process.stdout, "(a b)")
            writer.write(b" d)")
            self.assertEqual(self.finish(process), ("(c d)", ""))


class Top(WithProcess):
    def table(self):
        return self.sonde("top", "run.sonde", "--count=1").stdout

    def work_then(self, wait, *options):
        process = self.launch(f"""
            (define (work) (do () ((> (get-internal-run-time) 100000000))))
            (define (ask) (ready) (list {wait}))
            (work) (ask) (ready) (do () (#f))""", "profile", "-o", "run.sonde", *options)
        self.expect(process.stdout, "ready\n")
        return process

    def test_it_says_where_the_program_waits(self):
        for wait, name in [("(read-line)", "read-line"), ("(sleep 1000)", "sleep"),
                           ('(system* "cat")', r"system\*")]:
            with self.subTest(wait=wait):
                self.work_then(wait)
                self.eventually(lambda: "Waiting" in self.table())
                self.assertRegex(table := self.table(), rf"\nWaiting for [\d.]+ seconds in {name}, "
                                                        r"called by ask at main.scm:9\n")
                self.assertEqual({row.split()[0] for row in table.splitlines()[4:]}, {"0.00"})

    def test_in_wall_mode_too_and_only_while_it_does(self):
        for options in [], ["--mode=wall"]:
            process = self.work_then("(read-line)", *options)
            self.eventually(lambda: "in read-line" in self.table())
            process.stdin.write(b"\n")
            self.expect(process.stdout, "ready\n")
            self.assertNotIn("Waiting", self.table())
            process.kill()

    def test_a_wait_in_foreign_code_is_not_taken_for_work(self):
        self.work_then('((libc "read" ssize_t int \'* size_t) 0 (string->pointer "x") 1)')
        self.eventually(lambda: "\nNo samples for " in self.table())


if __name__ == "__main__":
    unittest.main()
