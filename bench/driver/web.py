"""How many requests a second Guile's (web server) answers, under Sonde and under Guile."""

import ctypes
import selectors
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from bench.driver.observers import WORKLOADS, Figure, Measurement
from bench.driver.process import BenchmarkError, Command
from bench.driver.systems import guile_command

CONNECTIONS = 16
REQUESTS = 8000  # In each turn.
TURNS_PER_REPEAT = 2
HEADERS = ("Host: 127.0.0.1\r\nUser-Agent: bench/1.0\r\nAccept: text/html, */*;q=0.8\r\n"
           "Accept-Encoding: gzip, deflate\r\n")
PAGES = {"/": ("a line of text", b"Hello, world!"), "/page": ("a page from SXML", b"</html>")}


@dataclass(frozen=True)
class Server:
    port: int
    clock: int  # Of its CPU time.


@contextmanager
def serving(command: Command) -> Iterator[Server]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            clock = ctypes.c_int()
            ctypes.CDLL(None).clock_getcpuclockid(server.pid, ctypes.byref(clock))
            yield Server(int(server.stdout.readline()), clock.value)
        finally:
            server.kill()


def rate(server: Server, path: str) -> float:
    """Keeps one request under way on each connection. The seconds are the server's CPU time, with
    the kernel's, since this client would otherwise be what is measured."""
    request = f"GET {path} HTTP/1.1\r\n{HEADERS}\r\n".encode()
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for _ in range(CONNECTIONS):
            connection = socket.create_connection(("127.0.0.1", server.port))
            stack.enter_context(connection)
            selector.register(connection, selectors.EVENT_READ, connection)
            connection.send(request)
        began, answered = time.clock_gettime(server.clock), 0
        while answered < REQUESTS + CONNECTIONS:
            for key, _ in selector.select():
                answer = key.data.recv(4096)
                if not (answer.startswith(b"HTTP/1.1 200") and answer.endswith(PAGES[path][1])):
                    raise BenchmarkError(f"the server answered {answer!r}")
                answered += 1
                if answered <= REQUESTS:
                    key.data.send(request)
        seconds = time.clock_gettime(server.clock) - began
    return answered / seconds


def requests(sonde: Path, repeat: int) -> Iterator[Figure]:
    """The two take turns, after one to warm up, since the machine's speed drifts."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(shutil.copy(WORKLOADS / "web_server.scm", folder))
        with serving([sonde, source]) as ours, serving(guile_command(source)) as theirs:
            for path, (label, _) in PAGES.items():
                turns = [(rate(ours, path), rate(theirs, path))
                         for _ in range(1 + repeat * TURNS_PER_REPEAT)][1:]
                yield Figure(f"requests a second, {label}", [own for own, _ in turns], "{:,.0f}")
                yield Figure("  in Guile", [other for _, other in turns], "{:,.0f}")
                yield Figure("  over Guile's", [own / other for own, other in turns], "{:.2f}x",
                             "at least 2x")


MEASUREMENTS: dict[str, Measurement] = {"web-requests": requests}
