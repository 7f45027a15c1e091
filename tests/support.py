"""What the Python tests share: the binary under test, a way to run it, and a folder to run in."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SONDE = os.path.abspath(os.environ["SONDE"])
HAS_JIT = os.environ.get("SONDE_JIT") != "no"
IS_SANITIZED = b"__asan_init" in Path(SONDE).read_bytes()
PATIENCE = 100  # Seconds; only a failing test waits this long.

needs_jit = unittest.skipUnless(HAS_JIT, "this build has no JIT")


def run_sonde(*arguments, merged=False, **options):
    """As subprocess.run, with text captured and no input. `merged` puts errors in the output."""
    defaults = {"stdout": subprocess.PIPE, "encoding": "utf-8", "input": "",
                "stderr": subprocess.STDOUT if merged else subprocess.PIPE}
    return subprocess.run([SONDE, *arguments], **defaults | options)


def new_folder(test, **options):
    """An empty folder that lasts as long as the test."""
    return Path(test.enterContext(tempfile.TemporaryDirectory(**options))).resolve()
