"""A running program, with `sonde serve` beside it."""

from tests.share.common import SharingCase

PROGRAM = """
(define kept #f)
(define table (make-vector 100000 0))
(define (hoard n) (set! kept (make-vector n 0)))
(define (spin n) (if (> n 0) (spin (- n 1)) 0))
(display "ready\\n")
(force-output)
(when (equal? (cadr (command-line)) "busy")
  (do () (#f) (spin 10000) (hoard 1000)))
(read-char)
"""


class ServingCase(SharingCase):
    def serve(self, how, *options):
        self.program = self.start(self.write("program.scm", PROGRAM.encode()), how)
        self.assertEqual(self.program.stdout.readline(), "ready\n")
        self.server = self.start("serve", str(self.program.pid), "--port", "0", *options)
        self.url = self.server.stdout.readline().strip()
        self.assertRegex(self.url, r"^http://127\.0\.0\.\d:\d+/debug/pprof/$")
