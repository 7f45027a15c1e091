"""Random programs print in Sonde, while hooks come and go, what they do in Guile's interpreter.

SONDE_PROGRAMS sets how many programs run, and SONDE_SEED the first one's seed.
"""

import subprocess
import unittest

from tests.jit.generator.outputs import assert_same_output
from tests.jit.generator.programs import batch, first_seeds, prelude
from tests.support import new_folder, run_sonde


class WithGuile(unittest.TestCase):
    def run_guile(self, text):
        path = new_folder(self) / "batch.scm"
        path.write_text(text, encoding="utf-8")
        return subprocess.run(["guile-3.0", "--no-auto-compile", path], capture_output=True,
                              encoding="utf-8")

    def test_random_programs(self):
        for seed in first_seeds(50):
            programs = batch(seed, portable=True)
            with self.subTest(batch=seed):
                assert_same_output(self, self.run_guile(prelude("guile.scm") + programs),
                                   run_sonde(input=prelude() + programs))
