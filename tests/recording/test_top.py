"""`sonde top`, through a pipe and at a terminal."""

import termios
import unittest

from tests.recording.common import PROFILE, TRACE, InFolder
from tests.repl.terminal import CTRL_C, Terminal, plain

HEADING = " % now   % all   seconds  procedure\n"


class Top(InFolder):
    def test_a_finished_recording_is_one_table(self):
        done = self.sonde("top", PROFILE, "--limit", "2")
        self.assertRegex(done.stdout, rf"^small.scm\nFinished: .* samples, \d+% in GC\n{HEADING}"
                                      r"( *[\d.]+ +[\d.]+ +[\d.]+  .*\n){2}$")
        self.assertEqual(done.stderr, "")

    def test_it_follows_a_run_to_its_end(self):
        program = self.start_waiting("reading")
        top = self.start("top", "run.sonde", "--interval", "50")
        self.assertEqual(top.stdout.readline(), "waits.scm reading\n")
        self.assertRegex(top.stdout.readline(), "^Running: ")
        program.communicate()
        self.assertRegex(top.stdout.read(), rf"Finished: .*\n{HEADING}.* spin +waits.scm:2:1\n")
        self.assertEqual((top.wait(), top.stderr.read()), (0, ""))

    def test_it_notices_that_the_writer_has_died(self):
        program = self.start_waiting("sleeping")
        top = self.start("top", "run.sonde")
        top.stdout.readline()
        program.kill()
        self.assertIn("Cut short: ", top.stdout.read())
        self.assertIn("run.sonde is partial: it is cut short", top.stderr.read())

    def test_count_ends_it(self):
        self.start_waiting("sleeping")
        done = self.sonde("top", "run.sonde", "--count=2", "--interval=50")
        self.assertEqual(done.stdout.count(HEADING), 2)
        self.assertNotIn("\x1b", done.stdout)

    def test_q_and_ctrl_c_leave_the_terminal_as_it_was(self):
        self.start_waiting("sleeping")
        for key in ["q", CTRL_C]:
            terminal = Terminal(self.folder, "top", "run.sonde", "--interval=50")
            self.addCleanup(terminal.close)
            terminal.expect("\x1b[H")
            self.assertIn("Running (q quits): ", plain(terminal.expect("\x1b[H")))
            terminal.type(key)
            self.assertEqual(terminal.status(), 0)
            self.assertEqual(termios.tcgetattr(terminal.slave), terminal.modes_at_start)

    def test_what_it_cannot_follow(self):
        for path, message in [(TRACE, "is a call trace"), ("calls.scm", "not a recording"),
                              ("none", "No such file"), (self.write("empty", b""), "it is empty")]:
            self.assertIn(message, self.sonde("top", path, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
