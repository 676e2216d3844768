import json
import pickle
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest
from summaries import LOCKED, gate, graded, records_of, run_of, suite_of, summary_of, tally_of

from cujspec.analysis.shares import percent
from cujspec.analysis.summary import RunFacts, summarize
from cujspec.analysis.tally import Tally
from cujspec.graders.registry import build_grader


def test_none_of_ten():
    floor = run_of("i" * 10).as_data()["floor"]
    assert floor["accuracy"] == 0
    assert floor["interval"] == pytest.approx([0, 0.2775], abs=1e-4)


def test_accuracy_is_the_mean_over_tasks_of_their_scored_epochs():
    data = run_of(["cccc", "ieu-", "eeee"]).as_data()
    counts = {"correct": 4, "incorrect": 1, "unscored": 1, "error": 5, "missing": 1, "scored_tasks": 2}
    assert data["floor"].items() >= (counts | {"accuracy": 0.5}).items()
    assert [each["coverage"] for each in data["by_epoch"]] == [2 / 3, 1 / 3, 1 / 3, 1 / 3]


def test_undefined_figures_are_null():
    summary = run_of("e-", [gate(min=0.5)], tasks=[{"lane": "a"}] * 2, plan={"baseline": 0.5, "mde": 0.1})
    data = json.loads(json.dumps(summary.as_data(), allow_nan=False))
    for figures in (data["floor"], data["lanes"]["a"]):
        assert figures["accuracy"] is figures["interval"] is figures["strict_accuracy"] is None
    assert data["judges"] == {}


def test_strict_accuracy_needs_the_text_as_typed():
    suite = suite_of([{"expected": "1000"}] * 2)
    floor = summary_of(suite, [graded(suite, "t0", "1000"), graded(suite, "t1", "1,000")]).floor
    assert (floor.accuracy, floor.strict_accuracy) == (1, Fraction(1, 2))


def test_repeats_are_the_share_of_draws_of_k_epochs():
    results = ["ccici", "iiiic", "ccccc", "iiiii"]
    repeats = run_of(results).repeats
    assert [each.k for each in repeats] == [1, 2, 3, 4, 5]
    for each in repeats:
        draws = [draw for task in results for draw in combinations(task, each.k)]
        assert each.pass_at == Fraction(sum("c" in draw for draw in draws), len(draws))
        assert each.pass_all == Fraction(sum("i" not in draw for draw in draws), len(draws))


def test_a_task_with_no_grader_is_out_of_the_floor_but_its_error_counts():
    summary = run_of("cue", tasks=[{}, {"grader": None}, {"grader": None}])
    assert (summary.floor.tasks, summary.floor.unscored, summary.judged_only) == (1, 0, 2)
    assert summary.exit_status == 3


def test_tallies_merge_to_the_same_summary_in_any_order():
    options = [{"lane": f"l{at % 2}", "grader": build_grader("exact")} for at in range(8)]
    suite, random = suite_of(options, [gate(metric="mean_score", min=0.2)]), Random(1)
    records = [
        graded(suite, f"t{at}", random.choice([f"{at}", f"{at}.0", "9", ""]), epoch)
        | random.choice(
            [{}, {"score": random.random()}, {"status": "error", "failure_mode": random.choice("ab")}]
        )
        for at in range(8)
        for epoch in range(1, 9)
    ]
    whole = summary_of(suite, records).as_data()
    assert {each["code"] for each in whole["findings"]} == {"format-deflation", "multiple-failure-modes"}
    random.shuffle(records)
    merged = Tally(suite)
    merged.merge(tally_of(suite, records[:20]))
    merged.merge(pickle.loads(pickle.dumps(tally_of(suite, records[20:40]).as_data())))
    merged.merge(json.loads(json.dumps(tally_of(suite, records[40:]).as_data())))
    assert summarize(suite, RunFacts(registration=LOCKED), merged).as_data() == whole


def test_sealed_tasks_show_only_in_totals_unless_asked():
    sealed = {"sealed": True, "split": "holdout", "lane": "a", "grader": build_grader("exact")}
    suite = suite_of([sealed | {"expected": "7391"}] * 3, key=object())
    records = [
        graded(suite, "t0", "7,391"),
        graded(suite, "t1", "5") | {"reason": "not 7391"},
        {"id": "t2", "epoch": 1, "status": "error", "failure_mode": "crash", "explanation": "7391"},
    ]
    hidden = summary_of(suite, records).as_data()
    assert hidden["findings"][0]["count"] == 1
    assert hidden["splits"]["holdout"]["incorrect"] == 2
    for secret in ("7391", "7,391", '"t0"', '"t2"'):
        assert secret not in json.dumps(hidden)
        assert secret in json.dumps(summary_of(suite, records, show_holdout=True).as_data())
    assert "7391" not in json.dumps(tally_of(suite, records).as_data(texts=False))


def test_waivers_and_exclusions_are_counted():
    suite = suite_of([{"waive": {"echo": "quotes"}}] * 2 + [{}], exclude={"x": "wrong key"})
    data = summary_of(suite, records_of("ccc")).as_data()
    assert data["waivers"] == [{"probe": "echo", "reason": "quotes", "tasks": 2}]
    assert data["excluded"] == {"x": "wrong key"}


@pytest.mark.parametrize(
    ("share", "beside", "text"),
    [(0.7, None, "70.0%"), (0.69996, 0.7, "69.996%"), (0.99999, None, "99.999%"), (0.0001, None, "0.01%")],
)
def test_a_share_never_rounds_onto_what_it_is_not(share, beside, text):
    assert percent(share, beside=beside) == text
