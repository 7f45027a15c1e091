"""What Sonde's help lists."""

import re
import subprocess

from tests.support import SONDE


def help_text(*command):
    return subprocess.check_output([SONDE, *command, "--help"], text=True)


def commands():
    names = re.findall(r"^  sonde ([a-z]+) ", help_text(), re.MULTILINE)
    assert {"trace", "profile", "report"} <= set(names)
    return names


def flags(*command):
    return set(re.findall(r"^  (--?[a-zA-Z][\w-]*)", help_text(*command), re.MULTILINE))
