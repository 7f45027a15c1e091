"""The protocol's own client and types are the judges. sessions.js holds the cases."""

import subprocess
import unittest
from pathlib import Path


class Protocol(unittest.TestCase):
    def test_sessions(self):
        finished = subprocess.run(
            ["node", "--test-reporter=spec", Path(__file__).parent / "sessions.js"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(finished.returncode, 0, finished.stdout)
