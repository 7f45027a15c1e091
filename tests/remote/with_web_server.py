"""Guile's (web server) goes on answering while clients look into it."""

import http.client
import signal
import threading

from tests.remote.running import Running, wait_for
from tests.support import PATIENCE, run_sonde

SERVER = """(use-modules (web server) (web request) (web uri))
(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (answer path) (string-append path (number->string (fib 24))))
(define (handle request body)
  (values '((content-type . (text/plain))) (answer (uri-path (request-uri request)))))
(define listener (socket AF_INET SOCK_STREAM 0))
(bind listener AF_INET INADDR_LOOPBACK 0)
(listen listener 8)
(sigaction SIGTERM (lambda (number) (exit 0)))
"""
SERVE = """(format #t "~a~%" (sockaddr:port (getsockname listener)))
(force-output)
(run-server handle 'http (list #:socket listener))"""


class Asker(threading.Thread):
    """Makes requests, five on each connection, until it is told to stop or one fails."""

    def __init__(self, port):
        super().__init__(daemon=True)
        self.port, self.count, self.stops, self.has_finished = port, 0, False, False
        self.start()

    def run(self):
        while not self.stops:
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
            for _ in range(5):
                connection.request("GET", f"/{self.count}/")
                assert connection.getresponse().read().decode() == f"/{self.count}/46368"
                self.count += 1
            connection.close()
        self.has_finished = True


class WebServer(Running):
    def test_no_request_fails_under_a_trace_and_a_profile(self):
        server = self.start(SERVER, SERVE)
        port = int(server.stdout.readline())
        self.assertIn("(http-read ", self.stack_with(server, "(primitive-poll "))
        asker = Asker(port)

        recording = self.folder / "run.sonde"
        profile = self.launch("profile", "--pid", server.pid, "--view=tree", "-o", recording)
        trace = self.launch("trace", "--pid", server.pid, "--only=handle,answer", "--limit=40")
        lines = "".join(trace.communicate(timeout=PATIENCE))
        self.assertRegex(lines, r'\(handle .*\n.*\(answer "(/\d+/)"\)\n.*"(?:\1)46368"')
        wait_for(lambda: "fib" in run_sonde("report", recording).stdout)
        profile.send_signal(signal.SIGINT)
        self.assertRegex(profile.communicate()[0], r"(?s)\bhandle\b.*\banswer\b.*\bfib\b.* 0 lost")

        asker.stops = True
        asker.join()
        self.assertTrue(asker.has_finished, f"request {asker.count} failed")
        server.terminate()
        self.finish(server, "", "")
