"""Chromium drives the page. Each script beside this file holds the cases, for node:test."""

import subprocess
import unittest
from pathlib import Path


class Page(unittest.TestCase):
    def drive(self, script):
        finished = subprocess.run(
            ["node", "--test-reporter=spec", Path(__file__).parent / script],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(finished.returncode, 0, finished.stdout)

    def test_figures_equal_the_reports(self):
        self.drive("figures.js")

    def test_finding_the_way(self):
        self.drive("navigation.js")

    def test_traces_and_unusual_recordings(self):
        self.drive("recordings.js")
