"""`sonde profile`."""

import unittest

from tests.profile.reports import PROGRAMS, Report, sonde
from tests.support import new_folder

WORKLOADS = (PROGRAMS / "workloads.scm").read_text(encoding="utf-8")


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def profile(self, ending, *options, name="main.scm"):
        (self.folder / name).write_text(WORKLOADS + ending, encoding="utf-8")
        return sonde("profile", *options, name, "extra", cwd=self.folder)

    def test_the_table_goes_to_standard_error(self):
        finished = self.profile("(split 5000000) (write (cdr (command-line)))", "--hz", "4000")
        self.assertEqual((finished.returncode, finished.stdout), (0, '("extra")'))
        report = Report(finished.stderr)
        self.assertEqual((report.hz, report["spin"].place), (4000, "main.scm:3:1"))
        self.assertNotIn("load", report.names)

    def test_exit_keeps_its_status_and_the_table(self):
        finished = self.profile("(spin 7) (exit 3)", "--count-calls")
        self.assertEqual((finished.returncode, Report(finished.stderr)["spin"].calls), (3, "8"))

    def test_an_error_follows_the_table(self):
        finished = self.profile("(spin 7) (car 5)", "--count-calls")
        self.assertEqual((finished.returncode, Report(finished.stderr)["spin"].calls), (1, "8"))
        self.assertRegex(finished.stderr, r"(?s)Sampling: .*main.scm:\d+:10: car: ")

    def test_options_as_flags(self):
        flags = ["--count-calls", "--loop", "3", "--only", "ten,thirty", "--port", "table.txt"]
        finished = self.profile("(split 1)", *flags)
        self.assertEqual((finished.returncode, finished.stderr), (0, ""))
        report = Report((self.folder / "table.txt").read_text(encoding="utf-8"))
        self.assertEqual({row.name: row.calls for row in report.rows}, {"ten": "3", "thirty": "3"})

    def test_both_commands_take_both_names_of_the_view(self):
        for flag in "--view", "--display-style":
            finished = self.profile("(spin 7)", "--count-calls", "-o", "run.sonde", flag, "callers")
            self.assertIn("then its callers", finished.stderr)
            finished = sonde("report", "run.sonde", flag, "callers", cwd=self.folder)
            self.assertIn("then its callers", finished.stdout)

    def test_a_bad_rate_is_a_wrong_command_line(self):
        finished = self.profile("(display 1)", "--hz", "0")
        self.assertEqual((finished.returncode, finished.stdout), (2, ""))
        self.assertIn("from 1 to 10000", finished.stderr)

    def test_a_missing_file_is_an_unreadable_input(self):
        finished = sonde("profile", "absent.scm")
        self.assertEqual(finished.returncode, 1)
        self.assertIn("absent.scm", finished.stderr)
        self.assertNotIn("#:loop", finished.stderr)

    def test_a_file_name_stays_text(self):
        finished = self.profile("(spin 7)", "--count-calls", name="red\x1b[31m.scm")
        self.assertNotIn("\x1b", finished.stderr)
        self.assertRegex(Report(finished.stderr)["spin"].place, r"^red.+\[31m\.scm:3:1$")
