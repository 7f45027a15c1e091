"""`sonde upload --to`, against servers that answer as each test says."""

import base64
import os
import signal
import socket
import threading

from tests.share.common import SharingCase
from tests.support import PATIENCE


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class Upload(SharingCase):
    def setUp(self):
        super().setUp()
        self.make_up(30, 10)

    def upload(self, url):
        done = self.sonde("upload", "run.sonde", "--to", url)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_it_puts_the_page_that_view_writes(self):
        url = self.listen()
        self.assertEqual(self.upload(f"{url}/a/page"), f"{url}/a/page\n")
        self.sonde("view", "run.sonde", "-o", "run.html")
        [request] = self.requests
        self.assertEqual(request[:2], ("PUT", "/a/page"))
        self.assertEqual(request.body, self.read("run.html"))
        self.assertEqual(request.headers["Content-Type"], "text/html; charset=utf-8")
        self.assertNotIn("Authorization", request.headers)

    def test_in_a_folder_the_page_takes_the_recordings_name(self):
        url = self.listen()
        name = self.folder / self.make_up(1, name="a b?#%\nλ.sonde")
        target = "/my%20runs/a%20b%3F%23%25%0A%CE%BB.html"
        self.assertEqual(self.sonde("upload", name, "--to", f"{url}/my%20runs/").stdout.lower(),
                         f"{url}{target}\n".lower())
        self.assertEqual(self.requests[0].target.lower(), target.lower())
        self.assertEqual(self.upload(url), f"{url}/run.html\n")

    def test_a_signed_query_is_sent_and_not_printed(self):
        url = self.listen()
        self.assertEqual(self.upload(f"{url}/p?Signature=a%2Fb"), f"{url}/p\n")
        self.assertEqual(self.requests[0].target, "/p?Signature=a%2Fb")

    def test_credentials_by_precedence(self):
        url = self.listen()
        self.write(".netrc", b"machine example.org login other password theirs\n"
                             b"machine 127.0.0.1 login ada password from-file\n")
        self.upload(url)
        os.environ.update(SONDE_UPLOAD_USER="grace", SONDE_UPLOAD_PASSWORD="p@ss: word")
        self.upload(url)
        os.environ.update(SONDE_UPLOAD_TOKEN="t0ken")
        self.upload(url)
        self.assertEqual([request.headers["Authorization"] for request in self.requests],
                         [basic("ada", "from-file"), basic("grace", "p@ss: word"), "Bearer t0ken"])

    def test_credentials_that_the_server_repeats_are_not_printed(self):
        url = self.listen(lambda request: (401, f"no {request.headers['Authorization']}".encode()))
        self.write(".netrc", b"machine 127.0.0.1 login ada password secret\n")
        self.assertRegex(self.refused("upload", "run.sonde", "--to", url), r"401: no Basic \*+\n")
        os.environ.update(SONDE_UPLOAD_TOKEN="t0ken")
        self.assertIn("401: no Bearer *****\n", self.refused("upload", "run.sonde", "--to", url))

    def test_a_refusal_shows_the_servers_words_as_text(self):
        before = self.read("run.sonde")
        url = self.listen(lambda request: (507, b"The disk\r\nis \x1b[2Jfull\xff " + b"x" * 10**5))
        said = self.refused("upload", "run.sonde", "--to", f"{url}/p?key=secret")
        self.assertIn(f"{url}/p answered 507: The disk is \ufffd[2Jfull\ufffd xxx", said)
        self.assertLess(len(said), 1200)
        self.assertEqual((len(self.requests), self.read("run.sonde")), (1, before))

    def test_a_redirection_is_not_followed(self):
        url = self.listen(lambda request: (307, b""))
        self.assertIn("answered 307\n", self.refused("upload", "run.sonde", "--to", url))
        self.assertEqual(len(self.requests), 1)

    def test_no_server(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{unheard.getsockname()[1]}/p"
            said = self.refused("upload", "run.sonde", "--to", url)
        self.assertIn(f"cannot send to {url}: ", said)

    def test_ctrl_c_ends_a_wait_for_the_server(self):
        over = threading.Event()
        url = self.listen(lambda request: (over.wait(), (201, b""))[1])
        self.addCleanup(over.set)
        process = self.start("upload", "run.sonde", "--to", url)
        self.eventually(lambda: self.requests)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), -signal.SIGINT)

    def test_wrong_command_lines_send_nothing(self):
        url = self.listen()
        for options, words in [
                ([], "either --to URL or --pyroscope URL"),
                (["--to", url, "--pyroscope", url], "either --to URL or --pyroscope URL"),
                (["--pyroscope", url], "needs --name"),
                (["--to", url, "--follow"], "--follow applies to --pyroscope"),
                (["--to", url.removeprefix("http://")], "expected a URL"),
                (["--to", (self.folder / "page").as_uri()], "http or https URL, got file"),
                (["--to", url.replace("//", "//ada:secret@")], "~/.netrc"),
                (["--to", url.replace("//", "//ada:secret@") + "/a b"], "expected a URL")]:
            said = self.refused("upload", "run.sonde", *options, status=2)
            self.assertIn(words, said)
            self.assertNotIn("secret", said)
        self.assertIn("not a recording", self.refused("upload", "waits.scm", "--to", url))
        os.environ.update(SONDE_UPLOAD_TOKEN="secret\r\nHost: other")
        self.assertIn("line break", self.refused("upload", "run.sonde", "--to", url, status=2))
        self.assertEqual(self.requests, [])

    def test_a_library_that_cannot_be_loaded_is_named(self):
        self.write("libcurl.so.4", b"")
        os.environ.update(LD_LIBRARY_PATH=str(self.folder))
        self.assertIn("needs libcurl.so.4, from Debian's package libcurl4",
                      self.refused("upload", "run.sonde", "--to", self.listen()))

    def test_an_observed_program_has_neither_library(self):
        process = self.start_waiting("reading")
        with open(f"/proc/{process.pid}/maps") as maps:
            self.assertNotRegex(maps.read(), "libcurl|libmicrohttpd")
