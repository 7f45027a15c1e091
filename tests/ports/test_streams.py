"""The standard ports against pipes, terminals, full devices and signals."""

import os
import pty
import select
import signal
import subprocess
import unittest

from tests.support import PATIENCE, SONDE, new_folder


class StreamsTest(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def start(self, program, *options, **streams):
        (self.folder / "program.scm").write_text(program, encoding="utf-8")
        streams = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")} | streams
        process = subprocess.Popen(
            [SONDE, *options, "program.scm"],
            cwd=self.folder, bufsize=0, env=os.environ | {"LC_ALL": "C"}, **streams)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def receive(self, descriptor):
        self.assertTrue(select.select([descriptor], [], [], PATIENCE)[0], "nothing was written")
        return os.read(descriptor, 100)

    def test_output_and_errors_keep_their_order(self):
        process = self.start(
            '(display 1) (display 2 (current-error-port)) (write-char #\\3)'
            '(write-char #\\4 (current-error-port)) (display 5)', stderr=subprocess.STDOUT)
        self.assertEqual(process.communicate(timeout=PATIENCE)[0], b"12345")

    def test_a_prompt_shows_before_the_read_and_a_character_may_arrive_in_parts(self):
        process = self.start(
            '(display "1?") (read-char) (display "2?") (write (char-upcase (read-char)))')
        self.assertEqual(self.receive(process.stdout.fileno()), b"1?")
        process.stdin.write(b"a\xce")
        self.assertEqual(self.receive(process.stdout.fileno()), b"2?")
        self.assertEqual(process.communicate(b"\xbb", timeout=PATIENCE)[0].decode(), "#\\Λ")

    def test_a_terminal_gets_each_line_at_once(self):
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, device)
        self.start('(display "line") (newline) (usleep 100000000)', stdout=device)
        self.assertTrue(self.receive(terminal).startswith(b"line"))

    def test_unclosed_files_are_flushed_however_the_program_ends(self):
        for ending in ["", "(exit 3)", "(emergency-exit)", "(car 0)", "(gc)"]:
            with self.subTest(ending=ending):
                process = self.start(f'(write \'kept (open-output-file "out")) {ending}')
                process.communicate(timeout=PATIENCE)
                self.assertEqual((self.folder / "out").read_text(), "kept")

    def test_output_lost_at_exit_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            process = self.start("(display 1)", stdout=full)
        errors = process.communicate(timeout=PATIENCE)[1]
        self.assertIn(b"cannot write to standard output: No space left on device", errors)
        self.assertEqual(process.returncode, 1)

    def test_dropped_ports_give_back_their_descriptors(self):
        process = self.start(
            '(do ((i 0 (+ i 1))) ((= i 5000)) (open-input-file "program.scm"))'
            '(display "done")')
        self.assertEqual(process.communicate(timeout=PATIENCE), (b"done", b""))

    def test_a_port_grows_no_further_than_the_heap_limit(self):
        for runaway in ['(read-line (open-input-file "/dev/zero"))',
                        "(write-simple ring (open-output-string))"]:
            with self.subTest(runaway=runaway):
                process = self.start(
                    "(define ring (list 'element)) (set-cdr! ring ring)"
                    f"(guard (e (#t (display (error-object-message e)))) {runaway})",
                    "--heap-limit=16M")
                self.assertIn(b"limit of 16 MB", process.communicate(timeout=PATIENCE)[0])

    def test_ctrl_c_ends_every_wait(self):
        waits = [
            "(read-line)",
            "(usleep 100000000)",
            "(list-ref ring 1000000000000000)",
            "(member 0 ring)",
            "(for-each - ring)",
            '(write-simple ring (open-output-file "/dev/null"))',
        ]
        for wait in waits:
            with self.subTest(wait=wait):
                process = self.start(
                    "(define ring (list 1)) (set-cdr! ring ring)"
                    f'(begin (display "ready" (current-error-port)) {wait})')
                self.assertEqual(self.receive(process.stderr.fileno()), b"ready")
                process.send_signal(signal.SIGINT)
                self.assertNotEqual(process.wait(timeout=PATIENCE), 0)
