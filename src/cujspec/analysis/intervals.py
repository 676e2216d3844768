"""Confidence intervals. The task is the unit, so epochs never pose as independent."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import fsum, sqrt
from statistics import NormalDist
from typing import NamedTuple

# In labels. With a quarter, the coverage of one stratum's rate falls to 93%.
_CONTINUITY = 0.4


class Stratum(NamedTuple):
    """Part of a population, and what a random draw from it showed. Weights are shares of the population."""

    weight: float
    size: int
    drawn: int
    hits: int
    known: float  # The weight of those hits.
    rest: float  # The weight of what was not drawn.


def z_of(confidence: float) -> float:
    return -NormalDist().inv_cdf(max((1 - confidence) / 2, 1e-300))


def wilson(share: Fraction | float, tasks: int, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's score interval. It is cautious for a mean of values between 0 and 1, which vary less."""
    p, spread = float(share), z_of(confidence) ** 2 / tasks
    centre = (p + spread / 2) / (1 + spread)
    half = sqrt(spread * (p * (1 - p) + spread / 4)) / (1 + spread)
    low = 0.0 if p == 0 else max(0.0, centre - half)
    high = 1.0 if p == 1 else min(1.0, centre + half)
    return low, high


def paired_interval(differences: Mapping[Fraction, int], confidence: float = 0.95) -> tuple[float, float]:
    """The interval of a mean difference, from how many tasks have each difference.

    One task gained and one lost are added to those seen. With one epoch, that is Bonett and Price's interval.
    """
    values = [(float(value), times) for value, times in differences.items()] + [(1.0, 1), (-1.0, 1)]
    tasks = sum(times for _, times in values)
    mean = fsum(value * times for value, times in values) / tasks
    half = z_of(confidence) * sqrt(fsum((value - mean) ** 2 * times for value, times in values)) / tasks
    return max(-1.0, mean - half), min(1.0, mean + half)


def stratified_low(strata: Sequence[Stratum], confidence: float = 0.95) -> float:
    """The lower end of the interval of the hits' weight. The upper end follows from that of the misses.

    It inverts the score test, corrected for skewness, continuity and finite strata. The variance is that
    under the bound being tried, so a stratum in which every draw was a hit still widens it.
    """
    known = fsum(each.known for each in strata)
    unsure = [each for each in strata if each.hits and each.rest > 0]
    if not unsure:
        return known
    z, step = z_of(confidence), max(each.weight / each.drawn for each in unsure)

    def tried(pull: float) -> tuple[float, bool]:
        """How far this Lagrange multiplier takes the likeliest rates down, and whether the test rejects them."""
        fall = variance = third_moment = 0.0
        for each in unsure:
            unit = each.rest * each.size / (each.size - 1) / each.drawn
            seen, slope = each.hits / each.drawn, pull * unit
            rate = min(1.0, 2 * seen / (1 + slope + sqrt(max(0, (1 + slope) ** 2 - 4 * slope * seen))))
            spread = each.weight * unit * rate * (1 - rate)
            fall += each.weight * (seen - rate)
            variance += spread
            third_moment += spread * (1 - 2 * rate) * (2 * each.rest - each.weight) / each.drawn
        if variance < 1e-15:
            return fall, fall > 1e-9
        skew = third_moment / variance * (z * z - 1) / 6
        return fall, fall - _CONTINUITY * step > z * sqrt(variance) + skew

    # From afar, since the correction for skewness misleads right beside a rate of 1.
    far = 2.0**20 / step
    while far * step > 1e-3 and tried(far / 1.5)[1]:
        far /= 1.5
    near = far / 1.5
    for _ in range(20):
        middle = (near + far) / 2
        near, far = (near, middle) if tried(middle)[1] else (middle, far)
    estimate = known + fsum(each.rest * each.hits / each.drawn for each in unsure)
    return max(known, estimate - tried(far)[0])
