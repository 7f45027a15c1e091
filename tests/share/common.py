"""What the tests of sharing have in common. Every server is on loopback, and no proxy is used."""

import os
import re
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from tests.export.test_pprof_servers import packed
from tests.recording.common import InFolder
from tests.viewer.made_up import make_up

Request = namedtuple("Request", "method target headers body")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        status, words = self.server.answer(request)
        self.send_response(status)
        self.send_header("Content-Length", len(words))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(words)

    do_POST = do_PUT

    def log_message(self, *arguments):
        pass


class SharingCase(InFolder):
    def setUp(self):
        super().setUp()
        kept = {name: value for name, value in os.environ.items()
                if not re.search("_proxy$|^SONDE_UPLOAD_", name, re.IGNORECASE)}
        self.enterContext(mock.patch.dict(os.environ, kept | {"HOME": str(self.folder)}, True))

    def listen(self, answer=lambda request: (201, b"")):
        """Starts a server, whose requests gather in `self.requests`, and returns its address."""
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.answer = answer
        server.requests = self.requests = []
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def make_up(self, *rows, age=60, name="run.sonde"):
        """A run that began `age` seconds ago, with that many milliseconds in each procedure."""
        self.began = time.time_ns() - age * 10**9
        return self.write(name, make_up(1, list(map(str, rows)), self.began))

    def refused(self, *arguments, status=1):
        """What a command that must fail says."""
        done = self.sonde(*arguments, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr


def totals(pprof):
    """The sum of each of its sample types."""
    return {pprof.text(kind, 1): sum(packed(sample, 2)[index] for sample in pprof.samples)
            for index, kind in enumerate(pprof.types)}


def model_totals(model):
    """The same sums, from what `sonde export --format json` gives."""
    return {name: sum(entry[key] for entry in model[table]) for name, table, key in [
        ("cpu", "samples", "nanoseconds"), ("samples", "samples", "count"),
        ("alloc_space", "allocations", "bytes"), ("alloc_objects", "allocations", "objects")]}
