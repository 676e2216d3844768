import json
from dataclasses import replace
from random import Random

import pytest
from scipy.stats import binomtest, ttest_rel
from summaries import records_of, suite_of, tally_of

from cujspec.analysis.comparison import Side, compare_sides, holm
from cujspec.analysis.facts import RunFacts
from cujspec.analysis.power import sign_test
from cujspec.errors import CujspecError
from cujspec.report.comparison import comparison_markdown, comparison_text


def side(results, tasks=None, hashes=None, **facts):
    suite = suite_of(tasks or len(results))
    suite = replace(suite, task_hashes={**suite.task_hashes, **(hashes or {})})
    return Side("run", RunFacts(**facts), tally_of(suite, records_of(results)))


@pytest.mark.parametrize(("gained", "lost"), [(152, 209), (0, 6), (5, 5), (1, 0), (4000, 4400)])
def test_mcnemar_agrees_with_scipy(gained, lost):
    assert sign_test(gained, lost) == pytest.approx(binomtest(gained, gained + lost).pvalue)


def test_one_epoch():
    data = compare_sides(side("ciiic"), side("iccic")).as_data()
    assert (data["difference"], data["gained"], data["lost"], data["test"]) == (0.2, 2, 1, "exact McNemar")
    assert (data["gained_tasks"], data["lost_tasks"]) == (["t1", "t2"], ["t0"])


def test_several_epochs_agree_with_scipys_paired_t():
    random = Random(0)
    first, second = ([random.choices(letters, k=4) for _ in range(40)] for letters in ("ci", "cci"))
    expected = ttest_rel(*([each.count("c") / 4 for each in run] for run in (first, second)))
    assert compare_sides(side(first), side(second)).overall.p_value == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(
    ("first", "second", "p_value"), [(["ci"] * 3, ["cc"] * 3, 0.25), (["ci"], ["ci"], 1), ("c", "c", 1)]
)
def test_no_spread_gives_no_certainty(first, second, p_value):
    overall = compare_sides(side(first), side(second)).overall
    assert overall.p_value == p_value
    assert overall.interval[0] < 0 < overall.interval[1]


@pytest.mark.outside
def test_holm_agrees_with_statsmodels():
    multitest = pytest.importorskip("statsmodels.stats.multitest")
    p_values = [0.04, 0.001, 0.6, 0.03, 0.03, 0.9]
    assert holm(p_values) == pytest.approx(list(multitest.multipletests(p_values, method="holm")[1]))


def test_lanes_are_corrected_for_their_number():
    tasks = [{"lane": "a"}] * 6 + [{"lane": "b"}] * 6
    comparison = compare_sides(side("i" * 12, tasks), side("c" * 6 + "i" * 6, tasks))
    lane = comparison.as_data()["lanes"]["a"]
    assert (lane["p_value"], lane["adjusted_p_value"]) == pytest.approx((1 / 32, 1 / 16))
    assert not lane["significant"]
    assert "The second run is better." in comparison_text(comparison)


def test_only_tasks_with_the_same_hash_are_paired():
    comparison = compare_sides(
        side("iiiii", task_ids=["t0", "t1", "t2", "t3"]),
        side("cce-c", hashes={"t1": "new"}, task_ids=["t0", "t1", "t2", "t4"]),
    )
    assert comparison.overall.tasks == 1
    left_out = {why: each.ids for why, each in comparison.left_out.items()}
    assert left_out == {
        "changed": ("t1",),
        "unscored": ("t2",),
        "only_first": ("t3",),
        "only_second": ("t4",),
    }
    assert "1 changed between the specs: t1" in comparison_markdown(comparison)


def test_nothing_to_pair_is_refused():
    with pytest.raises(CujspecError, match="1 changed between the specs"):
        compare_sides(side("c"), side("c", hashes={"t0": "new"}))


def test_an_engine_change_is_warned_of():
    old = side("c", engine={"cujspec": "1.0", "sympy": "1"})
    assert not compare_sides(old, side("c", engine={"cujspec": "1.0"})).warnings
    assert "cujspec 1.0 → 1.1" in comparison_text(compare_sides(old, side("c", engine={"cujspec": "1.1"})))


def test_sealed_tasks_are_counted_and_not_named():
    tasks = [{"sealed": True}, {}]
    comparison = compare_sides(side("ii", tasks), side("cc", tasks))
    assert comparison.overall.gained == 2
    assert "t0" not in json.dumps(comparison.as_data()) + comparison_text(comparison)
    assert compare_sides(side("ii", tasks), side("cc", tasks, show_holdout=True)).gained.ids == ("t0", "t1")
