"""What the tests of recordings share."""

import json
import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from tests.support import PATIENCE, SONDE, new_folder, run_sonde

HERE = Path(__file__).resolve().parent
PROFILE, TRACE = HERE / "files/version1-profile.sonde", HERE / "files/version1-trace.sonde"


class InFolder(unittest.TestCase):
    """Each test has a folder of its own, with the programs in it."""

    def setUp(self):
        self.folder = new_folder(self)
        shutil.copytree(HERE / "programs", self.folder, dirs_exist_ok=True)

    def sonde(self, *arguments, status=0, record=None, typed="", **options):
        environment = os.environ | ({} if record is None else {"SONDE_RECORD": record})
        done = run_sonde(*arguments, cwd=self.folder, input=typed, env=environment,
                         errors="replace", **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *arguments):
        process = self.enterContext(subprocess.Popen(
            [SONDE, *arguments], cwd=self.folder, encoding="utf-8", stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def start_waiting(self, how, *command):
        process = self.start(*(command or ["profile"]), "-o", "run.sonde", "waits.scm", how)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def model(self, name="run.sonde"):
        return json.loads(self.sonde("export", name, "--format", "json").stdout)

    def eventually(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()


def seconds_under(model, name):
    return sum(procedure["cumulative_nanoseconds"] for procedure in model["procedures"]
               if procedure["name"] == name) / 1e9
