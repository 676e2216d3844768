from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from scipy.stats import binomtest

from cujspec.analysis.figures import figures_of
from cujspec.analysis.intervals import paired_interval, wilson
from cujspec.metrics import Counts

RATES = (0.1, 0.3, 0.5, 0.7, 0.9)
TRIALS = 200


@pytest.mark.parametrize(("right", "tasks"), [(0, 10), (10, 10), (7, 10), (1, 1), (742, 1319)])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_wilson_agrees_with_scipy(right, tasks, confidence):
    expected = binomtest(right, tasks).proportion_ci(confidence, "wilson")
    assert wilson(Fraction(right, tasks), tasks, confidence) == pytest.approx(tuple(expected))


def test_epochs_do_not_narrow_the_interval():
    once, often = (figures_of([Counts(n)] * 7 + [Counts(0, n)] * 3, n, 0.95) for n in (1, 50))
    assert once.interval == often.interval


def right_answers(random, chance, epochs):
    return sum(random.random() < chance for _ in range(epochs))


def difficulty(random, rate):
    """A task's own chance. Two of its epochs then have a correlation of 2/3."""
    return random.betavariate(rate / 2, (1 - rate) / 2)


def accuracy_coverage(tasks, epochs):
    random, covered = Random(f"{tasks} {epochs}"), 0
    for rate in RATES * TRIALS:
        rights = [right_answers(random, difficulty(random, rate), epochs) for _ in range(tasks)]
        low, high = figures_of((Counts(each, epochs - each) for each in rights), epochs, 0.95).interval
        covered += low <= rate <= high
    return covered / TRIALS / len(RATES)


def difference_coverage(tasks, epochs):
    random, covered = Random(f"paired {tasks} {epochs}"), 0
    for rate in RATES * TRIALS:
        gains = Counter()
        for _ in range(tasks):
            before = difficulty(random, rate)
            after = 1 if random.random() < 0.2 else before  # A fifth of the tasks are mended outright.
            gains[right_answers(random, after, epochs) - right_answers(random, before, epochs)] += 1
        low, high = paired_interval({Fraction(gain, epochs): times for gain, times in gains.items()})
        covered += low <= 0.2 * (1 - rate) <= high
    return covered / TRIALS / len(RATES)


@pytest.mark.parametrize("coverage", [accuracy_coverage, difference_coverage])
@pytest.mark.parametrize("tasks", [10, 30, 100])
@pytest.mark.parametrize("epochs", [1, 5])
def test_95_percent_intervals_cover_at_least_93(coverage, tasks, epochs):
    assert coverage(tasks, epochs) >= 0.93


def test_the_paired_interval_is_bonett_and_prices():
    gained, lost = (152 + 1) / 1321, (209 + 1) / 1321
    half = 1.959964 * ((gained + lost - (gained - lost) ** 2) / 1321) ** 0.5
    found = paired_interval({Fraction(1): 152, Fraction(-1): 209, Fraction(0): 958})
    assert found == pytest.approx((gained - lost - half, gained - lost + half))
