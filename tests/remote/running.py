"""Programs that keep running while a test attaches to them."""

import os
import subprocess
import time
import unittest
from pathlib import Path

from tests.support import PATIENCE, SONDE, new_folder, run_sonde

# It checks every answer that it computes, and ends when a line comes.
HOT = """
(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (step i) (+ i (fib 15)))
(define (main)
  (let loop ((i 0) (wrong 0))
    (if (and (= 0 (modulo i 64)) (char-ready?))
        (begin (display wrong) (newline))
        (loop (+ i 1) (if (= (step i) (+ i 610)) wrong (+ wrong 1))))))
"""
READY = '(begin (display "ready\\n") (flush-output-port))'
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
         "encoding": "utf-8"}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def is_asleep(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"


def sockets_of(pid):
    """Those that come and go as they are counted are left out."""
    links = (os.path.realpath(path) for path in Path(f"/proc/{pid}/fd").iterdir())
    return sum("socket:" in link for link in links)


class Running(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def launch(self, *arguments, **options):
        process = subprocess.Popen([SONDE, *map(str, arguments)], cwd=self.folder,
                                   **PIPES | options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start(self, source=HOT, call="(main)", flags=(), asleep=False, **options):
        """Returns once the program has come to `call`; or has begun to wait there."""
        (self.folder / "program.scm").write_text(f"{source}\n{READY}\n{call}\n")
        program = self.launch(*flags, "program.scm", **options)
        self.assertEqual(program.stdout.readline(), "ready\n")
        if asleep:
            wait_for(lambda: is_asleep(program.pid))
        return program

    def client(self, *arguments, status=0, **options):
        result = run_sonde(*map(str, arguments), cwd=self.folder, **options)
        self.assertEqual(result.returncode, status, result)
        return result

    def stack_with(self, program, text):
        """A program that has said that it is ready may still be a moment from its call."""
        stacks = []
        wait_for(lambda: stacks.append(self.client("stack", program.pid).stdout)
                 or text in stacks[-1])
        return stacks[-1]

    def finish(self, program, output="0\n", typed="\n"):
        """The program's own streams have only what it wrote."""
        self.assertEqual((*program.communicate(typed, PATIENCE), program.returncode),
                         (output, "", 0))
