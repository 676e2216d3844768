import pytest
from benchmarks import label_coverage
from scipy.stats import binom
from support import SHARED, needs_shared

from cujspec.analysis.intervals import Stratum, stratified_low
from cujspec.analysis.labelled import Labels, labelled_of
from cujspec.analysis.sample import Population

MIXED = [("correct", "stated", 70, 7), ("correct", "inferred", 10, 2), ("incorrect", None, 20, 5)]


def test_a_larger_sample_begins_with_the_smaller_whatever_the_order_of_the_records():
    records, _ = label_coverage.invented(MIXED)
    small = Population(records).draw(13, seed=4)
    assert Population(reversed(records)).draw(57, seed=4)[:13] == small
    assert len({each.kind for each in small}) == 3
    assert {each.cell for each in Population(records).draw(13, seed=5)} != {each.cell for each in small}


def test_the_order_does_not_give_the_verdicts_away():
    population = Population(label_coverage.invented(MIXED)[0])
    assert len({tuple(each.kind.accepted for each in population.draw(10, seed)) for seed in range(10)}) > 5


@pytest.mark.parametrize("run", [label_coverage.invented(MIXED), label_coverage.uneven_epochs()])
def test_labelling_everything_gives_the_true_figures(run):
    population = Population(run[0])
    found = labelled_of(Labels(population, population.draw(len(population), 0), run[1]), 0.95)
    for name, true in label_coverage.true_figures(*run).items():
        assert getattr(found, name) == pytest.approx((true,) * 3)


@pytest.mark.parametrize("drawn", [10, 20, 40])
def test_one_stratums_interval_covers_every_rate(drawn):
    lows = [stratified_low([Stratum(1, 10**9, drawn, hits, 0, 1)]) for hits in range(drawn + 1)]
    for rate in (step / 200 for step in range(1, 200)):
        covering = [hits for hits in range(drawn + 1) if lows[hits] <= rate <= 1 - lows[drawn - hits]]
        assert binom.pmf(covering, drawn, rate).sum() >= 0.94, rate


def test_skipping_the_graders_errors_does_not_hide_them():
    records, truth = label_coverage.invented([("correct", "stated", 1000, 300)])
    population = Population(records)
    easy = {cell: good for cell, good in truth.items() if good}
    found = labelled_of(Labels(population, population.draw(100, 0), easy), 0.95)
    assert found.skipped + found.n == 100
    assert found.accuracy.low < 0.7 < found.accuracy.high
    assert found.wrong_accepted.high > 0.3


def test_uneven_epochs_do_not_bias_a_deep_sample():
    measured = label_coverage.measure(*label_coverage.uneven_epochs(), samples=60, sizes=[300])
    assert measured[300]["accuracy"] >= 0.9


@needs_shared
def test_the_intervals_cover_what_people_said_of_natural_questions():
    measured = label_coverage.measure(*label_coverage.scored(SHARED / "data/natural-questions"), samples=1000)
    assert list(measured) == [40, 100, 300]
    for figures in measured.values():
        assert min(figures[name] for name in label_coverage.FIGURES) >= 0.94
        assert figures["width"] < figures["plain width"]
