"""Browsers drive the page. The scripts beside this file hold the cases, for node:test."""

import subprocess
import unittest
from pathlib import Path


class Page(unittest.TestCase):
    def drive(self, script, browser="chromium"):
        finished = subprocess.run(
            ["node", "--test-reporter=spec", Path(__file__).parent / script, browser],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(finished.returncode, 0, finished.stdout)

    def test_figures_equal_the_reports(self):
        self.drive("figures.js")

    def test_figures_equal_the_reports_on_every_benchmark(self):
        self.drive("benchmarks.js")

    def test_finding_the_way(self):
        self.drive("navigation.js")

    def test_finding_the_way_in_firefox(self):
        self.drive("navigation.js", "firefox")

    def test_the_heap(self):
        self.drive("heap.js")

    def test_traces_and_unusual_recordings(self):
        self.drive("recordings.js")

    def test_traces_and_unusual_recordings_in_firefox(self):
        self.drive("recordings.js", "firefox")
