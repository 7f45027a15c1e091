"""Random programs give the same output and hook events in every tier.

SONDE_PROGRAMS sets how many programs run, and SONDE_SEED the first one's seed.
"""

import unittest

from tests.jit.generator.outputs import assert_same_output
from tests.jit.generator.programs import batch, first_seeds, prelude
from tests.support import run_sonde

REFERENCE = ["--jit=off"]
TIERS = (["--jit=on"], ["--jit=eager"], ["--jit=eager", "--stress=deoptimize"],
         ["--jit=eager", "--stress=collect,stack,notes"])


class Tiers(unittest.TestCase):
    def test_random_programs(self):
        for seed in first_seeds(50):
            text = prelude() + batch(seed)
            expected = run_sonde(*REFERENCE, input=text)
            for options in TIERS:
                with self.subTest(batch=seed, options=options):
                    assert_same_output(self, expected, run_sonde(*options, input=text))
