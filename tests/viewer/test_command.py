"""`sonde view` and `,view`: where the page goes, and what opens it."""

import os
import re
import stat
import time
import unittest
from pathlib import Path

from tests.support import new_folder, run_sonde

PROGRAMS = Path(__file__).resolve().parent / "programs"


class View(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        self.assertEqual(self.sonde("trace", "-o", "run.sonde", PROGRAMS / "calls.scm")[0], 0)

    def sonde(self, *words, typed="", **variables):
        """The status, and all that was printed, with no desktop and no browser but those given."""
        unset = {"BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": "", "TMPDIR": str(self.folder)}
        finished = run_sonde(*words, input=typed, cwd=self.folder, merged=True,
                             env=os.environ | unset | variables)
        return finished.returncode, finished.stdout

    def browser(self, name):
        """A program that notes its arguments, in a file that appears whole."""
        script = self.folder / name
        script.write_text('#!/bin/sh\necho noise\necho "$@" >"$0.new"\nmv "$0.new" "$0.opened"\n')
        script.chmod(0o700)
        return script

    def assert_page(self, path):
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        self.assertRegex(path.read_text(), r"^<!doctype html>(?s:.*)default-src 'none'")

    def assert_opened(self, result, script):
        path = re.fullmatch(r"(?s)(?:.*\n)?Opened (\S+)\n", result[1])[1]
        self.assertEqual(result[0], 0)
        self.assertNotIn("noise", result[1])
        self.assert_page(Path(path))
        while not script.with_suffix(".opened").exists():
            time.sleep(0.01)
        self.assertEqual(script.with_suffix(".opened").read_text(), f"{path}\n")

    def test_with_o_it_only_writes(self):
        script = self.browser("browser")
        result = self.sonde("view", "run.sonde", "-o", "run.html", BROWSER=str(script))
        self.assertEqual(result, (0, ""))
        self.assert_page(self.folder / "run.html")
        self.assertFalse(script.with_suffix(".opened").exists())

    def test_without_o_it_opens_the_users_browser(self):
        script = self.browser("browser")
        self.assert_opened(self.sonde("view", "run.sonde", BROWSER=str(script)), script)

    def test_a_desktop_opens_it_with_xdg_open(self):
        script = self.browser("xdg-open")
        path = f"{self.folder}:{os.environ['PATH']}"
        self.assert_opened(self.sonde("view", "run.sonde", DISPLAY=":0", PATH=path), script)

    def test_with_nothing_to_open_it_it_says_where_the_page_is(self):
        for browser in "", str(self.folder / "missing"):
            status, output = self.sonde("view", "run.sonde", BROWSER=browser)
            self.assertEqual(status, 0)
            self.assert_page(Path(re.match(r"Wrote (\S+)\nNo browser", output)[1]))

    def test_the_repl_shows_its_last_profile(self):
        script = self.browser("browser")
        typed = ",profile (usleep 1)\n,view my run.html\n,view\n"
        self.assert_opened(self.sonde("-q", typed=typed, BROWSER=str(script)), script)
        self.assert_page(self.folder / "my run.html")
        self.assertIn("there is no profile yet", self.sonde("-q", typed=",view\n")[1])

    def test_a_failure_costs_no_file(self):
        recording = (self.folder / "run.sonde").read_bytes()
        (self.folder / "base.sonde").write_bytes(recording)
        (self.folder / "old.html").write_text("kept")
        for words, cause in [
            (["run.sonde", "-o", "run.sonde"], "input"),
            (["run.sonde", "--diff", "base.sonde", "-o", "base.sonde"], "will not write over"),
            (["run.sonde", "--diff", "missing.sonde", "-o", "old.html"], "missing.sonde"),
            (["old.html"], "not a"),
        ]:
            status, output = self.sonde("view", *words)
            self.assertEqual(status, 1, output)
            self.assertIn(cause, output)
        files = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        self.assertEqual(
            files, {"run.sonde": recording, "base.sonde": recording, "old.html": b"kept"})

    def test_a_missing_temporary_folder_is_named(self):
        status, output = self.sonde("view", "run.sonde", TMPDIR=str(self.folder / "missing"))
        self.assertEqual(status, 1)
        self.assertRegex(output, r"cannot write a page in \S+/missing: No such file")
