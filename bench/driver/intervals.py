"""Confidence intervals, and taking turns until one is narrow enough."""

import math
import time
from dataclasses import dataclass
from statistics import fmean, median
from typing import Callable, Sequence

FEWEST = 6  # With fewer samples, even their whole range holds the median under 95% of the time.
SECONDS_PER_REPEAT = 20  # The longest that one figure is refined for.


@dataclass(frozen=True)
class Estimate:
    middle: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


def estimate(samples: Sequence[float]) -> Estimate:
    """The median and its 95% interval; or their range, if they are fewer than FEWEST.

    Each sample is below the true median as often as a coin shows heads, whatever the noise is
    like. So the interval leaves out as many from each end as the binomial distribution allows.
    """
    count = len(samples)
    left_out, ways = 0, 1 + count
    while 40 * ways <= 2**count:
        left_out += 1
        ways += math.comb(count, left_out + 1)
    ordered = sorted(samples)
    return Estimate(median(ordered), ordered[left_out], ordered[-1 - left_out])


def geometric_estimate(parts: Sequence[Estimate]) -> Estimate:
    """The geometric mean of ratios that were measured apart, whose errors add as squares."""
    middle = math.exp(fmean(math.log(part.middle) for part in parts))
    below = math.hypot(*(math.log(part.middle / part.low) for part in parts)) / len(parts)
    above = math.hypot(*(math.log(part.high / part.middle) for part in parts)) / len(parts)
    return Estimate(middle, middle / math.exp(below), middle * math.exp(above))


class Ratios(list[float]):
    """The ratios of pairs of runs, which can take more of them, a batch at a time."""

    def __init__(self, batch: Callable[[], list[float]], least: int, seconds: float):
        """It starts with at least `least`, and takes none more after `seconds` from now."""
        super().__init__()
        self.batch = batch
        self.deadline = time.monotonic() + seconds
        while len(self) < least:
            self.extend(batch())

    def refine(self, is_narrow: Callable[[Estimate], bool]) -> Estimate:
        while len(self) < FEWEST or (time.monotonic() < self.deadline
                                     and not is_narrow(estimate(self))):
            self.extend(self.batch())
        return estimate(self)


def in_both_orders(top: Callable[[], float], bottom: Callable[[], float]) -> list[float]:
    """Two ratios. Going first or second, and a steady drift, each favour neither side."""
    first, under_first, under_second, second = top(), bottom(), bottom(), top()
    return [first / under_first, second / under_second]


def alternating(top: Callable[[], float], bottom: Callable[[], float], least: int,
                seconds: float) -> Ratios:
    return Ratios(lambda: in_both_orders(top, bottom), least, seconds)
