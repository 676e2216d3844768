import numpy as np
import pytest
from scipy.stats import binom, binomtest

from cujspec.analysis import power


def scipy_power(tasks, baseline, accuracy, confidence):
    return binom.sf(binom.isf((1 - confidence) / 2, tasks, baseline), tasks, accuracy)


def test_a_rise_from_70_to_80_needs_167_tasks():
    assert power.tasks_needed(0.7, 0.1) == 167


@pytest.mark.parametrize("baseline", [0.02, 0.1, 0.35, 0.5, 0.7, 0.9])
@pytest.mark.parametrize("mde", [0.02, 0.05, 0.09])
@pytest.mark.parametrize(("confidence", "wanted"), [(0.95, 0.8), (0.99, 0.9), (0.8, 0.5), (0.9, 0.99)])
def test_tasks_needed_is_one_past_the_last_that_scipy_finds_short(baseline, mde, confidence, wanted):
    needed = power.tasks_needed(baseline, mde, confidence, wanted)
    assert scipy_power(needed - 1, baseline, baseline + mde, confidence) < wanted
    later = np.arange(needed, needed + 600)
    assert scipy_power(later, baseline, baseline + mde, confidence).min() >= wanted


@pytest.mark.parametrize(
    ("baseline", "mde", "needed"), [(0.9, 0.1, 36), (0, 0.1, 16), (0, 1, 1), (0.5, 0.5, 6)]
)
def test_tasks_needed_at_the_ends(baseline, mde, needed):
    assert power.tasks_needed(baseline, mde) == needed


def test_the_approximation_for_a_tiny_rise_meets_the_exact_search(monkeypatch):
    found = power.tasks_needed(0.5, 0.001)
    monkeypatch.setattr(power, "EXACT_TASKS", 1000)
    assert power.tasks_needed.__wrapped__(0.5, 0.001) == pytest.approx(found, rel=1e-3)


@pytest.mark.parametrize("tasks", [10, 57, 167, 1319, 100_000])
@pytest.mark.parametrize("baseline", [0.05, 0.5, 0.65])
def test_the_test_and_its_effect_agree_with_scipy(tasks, baseline):
    critical = power.critical_count(tasks, baseline)
    at, before = (
        binomtest(k, tasks, baseline, alternative="greater").pvalue for k in (critical, critical - 1)
    )
    assert at <= 0.025 < before
    effect = power.detectable_effect(tasks, baseline)
    assert scipy_power(tasks, baseline, baseline + effect, 0.95) == pytest.approx(0.8, abs=1e-6)
    assert power.power_at(tasks, baseline, baseline + effect) == pytest.approx(0.8, abs=1e-6)


def test_too_few_tasks_detect_nothing():
    assert power.detectable_effect(10, 0.7) is None
    assert power.detectable_effect(1000, 1.0) is None


def test_the_noise_band_is_two_sigma_within_0_and_1():
    assert power.noise_band(0.5, 100) == pytest.approx((0.4, 0.6))
    assert power.noise_band(0.9, 4)[1] == 1


def test_a_noise_band_that_ends_at_zero_holds_zero():
    assert power.noise_band(0.8, 1) == (0, 1)
