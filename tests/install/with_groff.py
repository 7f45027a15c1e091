"""The manual page, as groff sets it."""

import subprocess
import unittest

from tests.install.help import commands, help_text
from tests.support import SONDE


def squeezed(text):
    return "".join(text.replace(":", "").split())


class Manual(unittest.TestCase):
    def test_it_holds_every_line_of_help_and_draws_no_warning(self):
        source = subprocess.check_output(["packaging/manual.sh", SONDE])
        result = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], input=source,
                                capture_output=True, check=True)
        self.assertEqual(result.stderr, b"")
        page = squeezed(result.stdout.decode())
        repl = subprocess.check_output([SONDE], input=",help\n", text=True)
        for text in [help_text(), *map(help_text, commands()), repl]:
            for line in text.removeprefix("Usage:").splitlines():
                self.assertTrue(squeezed(line) in page, line)

    def test_each_command_has_its_own_help(self):
        for command in commands():
            self.assertRegex(help_text(command), rf"^Usage: sonde {command}\s")
