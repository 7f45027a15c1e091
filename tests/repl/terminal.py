"""Drives Sonde through a real pseudo-terminal, as a user's keyboard and screen would."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
import tty

from tests.support import PATIENCE, SONDE

ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|[78])")

CTRL_A, CTRL_C, CTRL_D, CTRL_U = "\x01", "\x03", "\x04", "\x15"
UP, LEFT, ENTER = "\x1b[A", "\x1b[D", "\r"


def plain(text):
    return ESCAPE.sub("", text).replace("\r", "")


class Terminal:
    def __init__(self, home, *arguments, columns=80, echo=True, **variables):
        self.master, self.slave = pty.openpty()
        self.resize(columns)
        self.modes_at_start = termios.tcgetattr(self.slave)
        if not echo:
            self.modes_at_start[tty.LFLAG] &= ~termios.ECHO
            termios.tcsetattr(self.slave, termios.TCSANOW, self.modes_at_start)
        self.unread = b""
        environment = {"HOME": str(home), "TERM": "xterm", "LC_ALL": "C.UTF-8"} | variables
        self.process = subprocess.Popen(
            [SONDE, *arguments],
            stdin=self.slave, stdout=self.slave, stderr=self.slave, cwd=home, env=environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def resize(self, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, text):
        """Waits for some text, and returns all that was written up to its end."""
        deadline = time.monotonic() + PATIENCE
        while text.encode() not in self.unread:
            left = deadline - time.monotonic()
            if left < 0 or not select.select([self.master], [], [], left)[0]:
                raise AssertionError(f"waited for {text!r}, and got {self.unread[-2000:]!r}")
            self.unread += os.read(self.master, 65536)
        seen, _, self.unread = self.unread.partition(text.encode())
        return seen.decode() + text

    def enter(self, line, prompt="sonde> "):
        """Types a line at a prompt, and returns what is shown between it and the next prompt."""
        self.type(line + ENTER)
        self.expect("\n")
        return plain(self.expect(prompt)).removesuffix(prompt)

    def status(self):
        return self.process.wait(PATIENCE)
