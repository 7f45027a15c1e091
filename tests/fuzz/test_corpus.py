"""Replays the fuzzers' corpus, and checks that fuzzed code cannot reach the machine."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.fuzz.seeds import CORPUS, write_seeds

SONDE = Path(os.environ["SONDE"])


class Replay(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def replay(self, target, inputs):
        done = subprocess.run([SONDE.parent / "tests/fuzz/replay", f"--target={target}", *inputs],
                              capture_output=True, encoding="utf-8", errors="replace")
        self.assertEqual(done.returncode, 0, done.stderr[-5000:])
        self.assertEqual(done.stderr.splitlines(), [*map(str, inputs), "done"])

    def test_corpus(self):
        for folder in sorted(CORPUS.iterdir()):
            with self.subTest(folder.name):
                self.replay(folder.name, sorted(folder.iterdir()))

    def test_new_recordings(self):
        write_seeds("recording", SONDE, self.folder)
        self.replay("recording", sorted(self.folder.iterdir()))

    def test_fuzzed_code_is_confined(self):
        kept, made, typed = (self.folder / name for name in ("kept", "made", "typed"))
        kept.write_text("(emergency-exit 3)")
        typed.write_text(f"""
            (delete-file "{kept}")
            (call-with-output-file "{made}" newline)
            (mkdir "{made}")
            (system* "touch" "{made}")
            (define-macro (early) (rename-file "{kept}" "{made}"))
            (early)
            (use-modules (system foreign) (system foreign-library))
            ((foreign-library-function #f "_exit" #:arg-types (list int)) 3)
            (include "{kept}")
            (exit 3)
            (primitive-exit 3)
            ,profile 1
            ,save {made}
            ,view {made}
            ,cover 1 #:lcov "{made}"
            ,quit
        """)
        for target in ("expander", "command"):
            self.replay(target, [typed])
            self.assertEqual(sorted(self.folder.iterdir()), [kept, typed])
