"""Tests of significance, and what some tasks can detect by the exact binomial test, half its level a tail."""

from bisect import bisect_left
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import ceil, exp, lgamma, log, log1p, pi, sqrt
from statistics import NormalDist

from cujspec.analysis.intervals import z_of

# Past this many tasks the exact search is slow, and the normal approximation is within 0.1% of it.
EXACT_TASKS = 10_000_000
_TIE = 1 + 1e-12  # A tail that equals the level must not miss it by a rounding error.


def noise_band(baseline: float, tasks: int) -> tuple[float, float]:
    """Two standard errors either side of the baseline."""
    half = 2 * sqrt(baseline * (1 - baseline) / tasks)
    # Rounded, or 0.8 - 0.8 comes out above zero.
    return max(0.0, round(baseline - half, 14)), min(1.0, round(baseline + half, 14))


def power_at(tasks: int, baseline: float, accuracy: float, confidence: float = 0.95) -> float:
    """The chance that a true `accuracy` shows as a significant rise."""
    return upper_tail(critical_count(tasks, baseline, confidence), tasks, accuracy)


def detectable_effect(
    tasks: int, baseline: float, confidence: float = 0.95, power: float = 0.8
) -> float | None:
    """The smallest rise that is detected with this power. None if even a perfect run is not significant."""
    critical = critical_count(tasks, baseline, confidence)
    if critical > tasks:
        return None
    low, high = baseline, 1.0
    for _ in range(36):
        middle = (low + high) / 2
        if upper_tail(critical, tasks, middle) >= power:
            high = middle
        else:
            low = middle
    return high - baseline


@lru_cache(maxsize=64)
def tasks_needed(baseline: float, mde: float, confidence: float = 0.95, power: float = 0.8) -> int:
    """The least number of tasks from which the test keeps its power: power is a sawtooth in that number."""
    accuracy, level = min(1.0, baseline + mde), (1 - confidence) / 2 * _TIE
    if accuracy >= 1 - 1e-15:  # Every run is perfect, so it only has to be significant.
        return max(1, ceil(log(level) / log(baseline))) if baseline else 1
    spread = z_of(confidence) * sqrt(baseline * (1 - baseline))
    spread += NormalDist().inv_cdf(power) * sqrt(accuracy * (1 - accuracy))
    tasks = max(1, ceil((max(spread, 0) / mde) ** 2))
    if tasks > EXACT_TASKS:
        return ceil(tasks + 2 / mde)  # The continuity correction.

    def clears_every_tooth(n: int) -> bool:
        return upper_tail(critical_count(n, baseline, confidence) + 1, n, accuracy) >= power

    while not clears_every_tooth(tasks):
        tasks += 1 + tasks // 50
    # Walk down to the last number that falls short, updating both tails as each task is taken away.
    critical = critical_count(tasks, baseline, confidence)
    size, chance = upper_tail(critical, tasks, baseline), upper_tail(critical, tasks, accuracy)
    while tasks and chance * _TIE >= power:
        tasks -= 1
        size -= baseline * _mass(critical - 1, tasks, baseline)
        chance -= accuracy * _mass(critical - 1, tasks, accuracy)
        if size + (step := _mass(critical - 1, tasks, baseline)) <= level:
            critical -= 1
            size += step
            chance += _mass(critical, tasks, accuracy)
    return tasks + 1


def critical_count(tasks: int, baseline: float, confidence: float = 0.95) -> int:
    """The fewest right answers that are a significant rise. It is over `tasks` if none are."""
    level = (1 - confidence) / 2 * _TIE
    guess = int(tasks * baseline + z_of(confidence) * sqrt(tasks * baseline * (1 - baseline)))

    def significant(right: int) -> bool:
        return upper_tail(right, tasks, baseline) <= level

    reach = 2
    while significant(guess - reach) or not significant(guess + reach):
        reach *= 2
    return guess - reach + bisect_left(range(guess - reach, guess + reach), True, key=significant)


def upper_tail(least: int, trials: int, chance: float) -> float:
    """P(X ≥ least) for a binomial X."""
    if least <= 0 or least > trials:
        return float(least <= 0)
    if chance <= 0 or chance >= 1:
        return float(chance >= 1)
    if least < trials * chance - 1:  # Sum the tail whose terms shrink.
        return 1 - upper_tail(trials - least + 1, trials, 1 - chance)
    total = term = _mass(least, trials, chance)
    odds = chance / (1 - chance)
    for right in range(least, trials):
        term *= odds * (trials - right) / (right + 1)
        total += term
        if term <= total * 1e-17:
            break
    return min(1.0, total)


def _mass(right: int, trials: int, chance: float) -> float:
    if not 0 <= right <= trials:
        return 0.0
    if chance <= 0 or chance >= 1:
        return float(right == trials * round(chance))
    ways = lgamma(trials + 1) - lgamma(right + 1) - lgamma(trials - right + 1)
    return exp(ways + right * log(chance) + (trials - right) * log1p(-chance))


def ups_and_downs(differences: Mapping[Fraction, int]) -> tuple[int, int]:
    """From how many tasks have each difference."""
    up, down = (sum(times for value, times in differences.items() if value * side > 0) for side in (1, -1))
    return up, down


def sign_test(up: int, down: int) -> float:
    """The exact two-sided p-value that ups and downs are equally likely."""
    return min(1.0, 2 * upper_tail(max(up, down), up + down, 0.5))


def t_tails(statistic: float, freedom: int) -> float:
    """P(|T| ≥ |statistic|) for Student's T: the incomplete beta function I(x; freedom/2, 1/2)."""
    ratio, a = statistic * statistic / freedom, freedom / 2
    if ratio == 0:
        return 1.0
    x, rest = 1 / (1 + ratio), 1 / (1 + 1 / ratio)
    log_gammas = lgamma(a + 0.5) - lgamma(a)
    if a > 500:  # The two are so large that their difference has lost digits, and its series has not.
        log_gammas = log(a) / 2 - 1 / (8 * a) + 1 / (192 * a**3)
    front = exp(log_gammas - a * log1p(ratio)) * sqrt(rest / pi)
    if x < (a + 1) / (a + 2.5):  # Each side's fraction converges quickly only on that side.
        return front / (a * _beta_fraction(a, 0.5, x))
    return 1 - 2 * front / _beta_fraction(0.5, a, rest)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """1 + d₁/(1 + d₂/(1 + …)), from its far end. With a or b at 1/2, 200 pairs of terms are ample."""
    value = 1.0
    for m in reversed(range(200)):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        value = 1 + odd / (1 + even / value)
    return value
