"""What the tests of a process's life share."""

import os
import resource
import select
import signal
import subprocess

from tests.recording.common import InFolder
from tests.runner.cases import MODES, MODES_WITHOUT_JIT
from tests.support import HAS_JIT, PATIENCE, SONDE

ALL_MODES = MODES if HAS_JIT else {mode: MODES[mode] for mode in MODES_WITHOUT_JIT}

PRELUDE = """
(use-modules (system foreign) (ice-9 rdelim))
(define (libc name result . arguments)
  (pointer->procedure result (dynamic-func name (dynamic-link)) arguments))
(define (step x) x)
(define (ready) (display "ready\\n") (force-output))
"""

# AddressSanitizer has handlers of its own, which Sonde would leave in place.
SANITIZER_OPTIONS = os.environ.get("ASAN_OPTIONS", "") + ":handle_segv=0:handle_abort=0"


class WithProcess(InFolder):
    def launch(self, program, *options, ignoring=(), **streams):
        """Starts the program, with each signal's default action but for those it is `ignoring`."""
        def prepare():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
                signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

        (self.folder / "main.scm").write_text(PRELUDE + program, encoding="utf-8")
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        defaults = pipes | {"env": os.environ | {"ASAN_OPTIONS": SANITIZER_OPTIONS}}
        process = self.enterContext(subprocess.Popen(
            [SONDE, *options, "main.scm"], cwd=self.folder, bufsize=0, preexec_fn=prepare,
            **defaults | streams))
        self.addCleanup(process.kill)
        return process

    def expect(self, stream, text):
        """Reads `text`, and no more, from a process that is still running."""
        got = b""
        while len(got) < len(text):
            self.assertTrue(select.select([stream], [], [], PATIENCE)[0], f"only {got} came")
            more = stream.read(len(text) - len(got))
            self.assertTrue(more, f"it ended after {got}")
            got += more
        self.assertEqual(got.decode(), text)

    def finish(self, process, status=0, typed=None):
        """Its output and its errors."""
        output, errors = ((text or b"").decode() for text in process.communicate(typed, PATIENCE))
        self.assertEqual(process.returncode, status, errors)
        return output, errors

    def end_by(self, number, program, *options):
        """Sends the signal once the program has said that it is ready. Its input stays open."""
        process = self.launch(program, *options)
        self.expect(process.stdout, "ready\n")
        process.send_signal(number)
        process.wait(PATIENCE)
        return self.finish(process, -number)
