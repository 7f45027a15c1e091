"""The arithmetic of `make bench`."""

import itertools
import math
import unittest

from bench.driver.intervals import Estimate, Ratios, estimate, geometric_estimate, in_both_orders
from bench.driver.observers import margin_of, slowdown


class Intervals(unittest.TestCase):
    def test_the_ranks_are_those_of_the_sign_test(self):
        for count, low in (6, 1), (8, 1), (9, 2), (20, 6), (100, 40):
            self.assertEqual(estimate(range(count, 0, -1)),
                             Estimate((count + 1) / 2, low, count + 1 - low))

    def test_errors_of_a_mean_add_as_squares(self):
        mean = geometric_estimate([Estimate(x, x / 1.21, x * 1.44) for x in (1, 2, 8, 16)])
        for found, wanted in (mean.middle, 4), (mean.low, 4 / 1.1), (mean.high, 4 * 1.2):
            self.assertAlmostEqual(found, wanted)

    def test_a_steady_drift_cancels(self):
        times = (1.1**turn for turn in itertools.count())
        self.assertAlmostEqual(math.prod(in_both_orders(times.__next__, times.__next__)), 1)

    def test_margins(self):
        for goal, margin in ("at most 1.03x", 0.03), ("at most 2x", 0.1), ("", 0.05):
            self.assertAlmostEqual(margin_of(goal), margin)

    def test_pairs_are_taken_until_the_interval_is_narrow_or_time_is_up(self):
        def taken(seconds):
            values = itertools.chain([0.5, 2], itertools.repeat(1))
            ratios = Ratios(lambda: [next(values)], 1, seconds)
            return len(slowdown("", ratios, "at most 1.03x").samples)

        self.assertEqual((taken(math.inf), taken(0)), (9, 6))
