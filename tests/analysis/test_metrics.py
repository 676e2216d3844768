from fractions import Fraction
from itertools import product

import pytest
from scipy.special import stdtr

from cujspec.analysis.power import t_tails
from cujspec.metrics import CREDIT_UNITS, METRICS, Counts, find_metric
from cujspec.spec.plan import Gate

TASK = Counts(correct=2, incorrect=2, error=1, credit=CREDIT_UNITS // 2, missing=3, with_reason=1)
VALUES = {
    "accuracy": Fraction(1, 2),
    "mean_score": Fraction(5, 8),
    "coverage": Fraction(1, 2),
    "pass@2": Fraction(5, 6),
    "pass^2": Fraction(1, 6),
    "pass@5": None,
    "judge.NAME": Fraction(1, 2),
    "reason.refusal": Fraction(1, 8),
}


def test_each_metric_gives_a_task_its_value():
    assert {name: find_metric(name).value(TASK) for name in VALUES} == VALUES
    assert {find_metric(name).formula for name in VALUES} == {row.formula for row in METRICS} - {None}


@pytest.mark.parametrize("name", ["", "Accuracy", "accuracy\n", "pass@K", "pass@0", "judge.", "judgeXa"])
def test_an_unknown_metric_is_never_taken_for_accuracy(name):
    assert find_metric(name) is None
    with pytest.raises(ValueError, match="there is no metric"):
        _ = Gate(name="gate", metric=name).measure


def test_a_gate_with_no_threshold_is_told_the_side_that_suits_its_metric():
    assert [each.mend for each in Gate(name="gate", metric="reason.refusal").faults()] == ["add `max`"]


def test_one_metric_is_said_never_to_be_above_another_just_when_no_results_put_it_there():
    names = ("accuracy", "mean_score", "pass@1", "pass@2", "pass@3", "pass^1", "pass^2", "pass^3")
    every = [
        Counts(right, 4 - right, credit=(4 - right) * tenths * CREDIT_UNITS // 10)
        for right, tenths in product(range(5), (0, 9))
    ]
    for one, other in product(map(find_metric, names), repeat=2):
        assert one.is_never_above(other) == all(one.value(each) <= other.value(each) for each in every)


@pytest.mark.parametrize("freedom", [*range(1, 12), 30, 99, 999, 1000, 1001, 10**4, 10**5, 10**6, 10**7])
def test_the_tails_of_t_agree_with_scipy(freedom):
    near_the_switch = [1 + step / 20 for step in range(30)]
    for statistic in (0, 1e-200, 1e-5, 0.01, 0.5, *near_the_switch, 3, 5, 10, 20, 37, 100, 1e4, 1e12, 1e100):
        expected = 2 * stdtr(freedom, -statistic)
        assert t_tails(statistic, freedom) == pytest.approx(expected, rel=1e-8, abs=1e-300)
