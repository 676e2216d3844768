"""Confidence intervals. The task is the unit, so epochs never pose as independent."""

from collections.abc import Mapping
from fractions import Fraction
from math import fsum, sqrt
from statistics import NormalDist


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
