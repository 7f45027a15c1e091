"""Debian's Geiser drives Sonde in Emacs. The cases are in files/geiser-tests.el."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from tests.support import SONDE, new_folder

CASES = Path(__file__).resolve().parent / "files" / "geiser-tests.el"
BACK_END = Path("editors").resolve()


class Geiser(unittest.TestCase):
    def test_every_case(self):
        folder = new_folder(self)
        finished = subprocess.run(
            ["emacs", "--batch", "-L", BACK_END, "-l", CASES, "-f", "ert-run-tests-batch-and-exit"],
            cwd=folder, capture_output=True, encoding="utf-8", timeout=250, check=False,
            env={**os.environ, "SONDE": str(SONDE), "LC_ALL": "C.UTF-8", "HOME": str(folder),
                 "TERM": "dumb"})  # As Emacs sets it, but for --batch.
        self.assertEqual(finished.returncode, 0, finished.stderr)
        count = len(re.findall(r"(?m)^\((?:ert-deftest|sonde-test) ", CASES.read_text("utf-8")))
        self.assertIn(f"Ran {count} tests, {count} results as expected", finished.stderr)
