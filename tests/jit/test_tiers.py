"""Random programs give the same output and hook events in every tier.

SONDE_PROGRAMS sets how many programs run, and SONDE_SEED the first one's seed.
"""

import os
import unittest

from tests.jit.generator.outputs import assert_same_output
from tests.jit.generator.programs import batch, first_seeds, prelude
from tests.support import new_folder, run_sonde

REFERENCE = ["--jit=off"]
TIERS = (["--jit=on"], ["--jit=eager"], ["--jit=eager", "--stress=deoptimize"],
         ["--jit=eager", "--stress=collect,stack,notes"])


# Each call is made in a thread of its own, while two others keep giving way to it.
IN_THREADS = """
(use-modules ((ice-9 threads) #:prefix t:))
(define report-here report)
(define (report . arguments) (t:join-thread (t:make-thread apply report-here arguments)))
(define (churn) (let loop () (length (iota 3)) (t:yield) (loop)))
"""
COMPANY = "(for-each t:call-with-new-thread (list churn churn))\n"
THREADED_TIERS = (["--jit=off", "--stress=deoptimize,threads"],
                  ["--jit=eager", "--stress=stack,nursery,threads"])


class Tiers(unittest.TestCase):
    def test_random_programs(self):
        for seed in first_seeds(50):
            text = prelude() + batch(seed)
            expected = run_sonde(*REFERENCE, input=text)
            for options in TIERS:
                with self.subTest(batch=seed, options=options):
                    assert_same_output(self, expected, run_sonde(*options, input=text))

    def test_random_programs_among_threads(self):
        sampled = os.environ | {"SONDE_RECORD": str(new_folder(self))}
        for seed in first_seeds(20):
            start, programs = prelude() + IN_THREADS, batch(seed)
            expected = run_sonde(*REFERENCE, input=start + "\n" + programs)
            for options in THREADED_TIERS:
                with self.subTest(batch=seed, options=options):
                    actual = run_sonde(*options, input=start + COMPANY + programs, env=sampled)
                    assert_same_output(self, expected, actual)
