"""`sonde serve`, as any HTTP client sees it."""

import os
import signal
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.export.test_pprof_servers import MEMORY, TIME, Pprof
from tests.share.serving import ServingCase
from tests.support import PATIENCE

MOST_PULLS = 4


class Serve(ServingCase):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "temporary"
        self.temporary.mkdir()
        os.environ["TMPDIR"] = str(self.temporary)

    def ask(self, endpoint, method="GET"):
        url = urlsplit(self.url)
        connection = HTTPConnection(url.netloc, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, url.path + endpoint)
        return connection

    def assert_answer(self, connection, status, words=b""):
        response = connection.getresponse()
        body = response.read()
        self.assertEqual(response.status, status, body)
        self.assertIn(words, body)
        return body

    def types_of(self, connection):
        pprof = Pprof(self.assert_answer(connection, 200))
        return set(map(pprof.value_type, pprof.types)), len(pprof.samples) > 0

    def await_pulls(self, count):
        self.eventually(lambda: len(list(self.temporary.glob("*.sonde"))) == count)

    def test_both_kinds_at_once_as_parca_asks(self):
        self.serve("busy")
        time, memory = self.ask("profile?seconds=1"), self.ask("allocs?seconds=1")
        self.assertEqual(self.types_of(time), (TIME, True))
        self.assertEqual(self.types_of(memory), (MEMORY, True))
        self.await_pulls(0)

    def test_an_idle_program_has_profiles_and_is_undisturbed(self):
        self.serve("idle")
        time, memory = self.ask("profile?seconds=1"), self.ask("allocs?seconds=1")
        self.assertEqual(self.types_of(time)[0], TIME)
        self.assertEqual(self.types_of(memory)[0], MEMORY)
        self.assertEqual(self.program.communicate("x", PATIENCE), ("", ""))
        self.assertIn("has ended", self.server.communicate(timeout=PATIENCE)[1])
        self.assertEqual((self.program.returncode, self.server.returncode), (0, 0))

    def test_the_heap_of_an_idle_program(self):
        self.serve("idle")
        live = {("inuse_space", "bytes"), ("inuse_objects", "count")}
        self.assertEqual(self.types_of(self.ask("heap")), (live, True))
        self.await_pulls(0)

    def test_other_requests(self):
        self.serve("idle")
        self.assertEqual(urlsplit(self.url).hostname, "127.0.0.1")
        self.assert_answer(self.ask(""), 200, b"/debug/pprof/profile?seconds=N")
        self.assert_answer(self.ask("goroutine"), 404, b"/debug/pprof/allocs")
        self.assert_answer(self.ask("profile", "POST"), 405)
        for seconds in "0", "-1", "3601", "1.5", "", "%23f", "9" * 30:
            self.assert_answer(self.ask(f"profile?seconds={seconds}"), 400, b"from 1 to 3600")

    def test_pulls_are_limited_and_end_with_their_clients(self):
        self.serve("idle")
        clients = [self.ask("profile?seconds=3600") for _ in range(MOST_PULLS)]
        self.await_pulls(MOST_PULLS)
        self.assert_answer(self.ask("profile"), 503, b"too many")
        for client in clients:
            client.close()
        self.await_pulls(0)
        self.eventually(lambda: self.ask("profile?seconds=1").getresponse().status == 200)

    def test_stopping_answers_and_tidies_up(self):
        for number, status in (signal.SIGINT, 0), (signal.SIGTERM, -signal.SIGTERM):
            self.serve("idle")
            client = self.ask("profile?seconds=3600")
            self.await_pulls(1)
            self.server.send_signal(number)
            self.assert_answer(client, 503, b"was stopped")
            self.assertEqual(self.server.wait(PATIENCE), status)
            self.await_pulls(0)

    def test_a_failure_is_the_clients_to_hear(self):
        self.serve("idle")
        self.temporary.rmdir()
        self.assert_answer(self.ask("profile"), 500, b"cannot write a recording in")
        self.temporary.mkdir()
        self.program.send_signal(signal.SIGSTOP)
        client = self.ask("profile")
        self.await_pulls(1)
        self.program.kill()
        self.assert_answer(client, 502, f"cannot attach to process {self.program.pid}".encode())
        self.assertEqual(self.server.wait(PATIENCE), 0)

    def test_wrong_command_lines(self):
        self.serve("idle", "--address", "127.0.0.2")
        pid, port = str(self.program.pid), str(urlsplit(self.url).port)
        self.assert_answer(self.ask(""), 200)
        self.assertIn("Address already in use",
                      self.refused("serve", pid, "--address", "127.0.0.2", "--port", port))
        self.assertIn("expected an address", self.refused("serve", pid, "--address", "x", status=2))
        self.assertIn("cannot keep recordings in", self.refused("serve", pid, "--keep", "nowhere"))
        self.assertIn(str(os.getpid()), self.refused("serve", str(os.getpid()), "--port", "0"))
        self.refused("serve", "program.scm", status=2)
