import json
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from summaries import gate, records_of, run_of, suite_of, summary_of, tally_of

from cujspec.analysis.tally import Tally
from cujspec.analysis.unreachable import unreachable
from cujspec.spec.model import SealedEntry, Task


def verdict(results, **options):
    return run_of(results, [gate(**options)]).gates[0].verdict


@pytest.mark.parametrize(
    ("results", "options", "expected"),
    [
        ("c" * 7 + "i" * 3, {"min": 0.7}, "passed"),
        ("c" * 7 + "i" * 3, {"max": 0.7}, "passed"),
        ("c" * 7 + "i" * 3, {"min": 0.7000001}, "failed"),
        ("c" * 7 + "i" * 3, {"min": 0.5, "max": 0.6}, "failed"),
        ("c" * 4 + "e" * 16, {"min": 0.9}, "inconclusive"),
        ("c" * 9 + "e", {"min": 0.9}, "passed"),
        ("c" * 8 + "u-", {"min": 0.9}, "inconclusive"),
        ("ii" + "e" * 8, {"min": 0.9}, "failed"),
        ("iiee", {"max": 0.25}, "inconclusive"),
        ("eeee", {"min": 0.0}, "inconclusive"),
        ("----", {"max": 1.0}, "inconclusive"),
        ("c" * 10, {"min": 0.72, "use": "interval"}, "passed"),
        ("c" * 10, {"min": 0.73, "use": "interval"}, "failed"),
        ("c" * 9 + "e", {"min": 0.7, "use": "interval"}, "inconclusive"),
        ("i" * 10, {"max": 0.28, "use": "interval"}, "passed"),
        ("i" * 10, {"max": 0.27, "use": "interval"}, "failed"),
        ("cie-", {"metric": "coverage", "min": 0.5}, "passed"),
        ("ciu-", {"metric": "coverage", "min": 0.6}, "failed"),
        ("eeee", {"metric": "coverage", "min": 0.1}, "failed"),
        ("eeee", {"metric": "reason.refusal", "max": 0.1}, "inconclusive"),
        ("cccc", {"metric": "judge.honest", "min": 0.0}, "inconclusive"),
        ("cccc", {"lane": "nowhere", "min": 0.0}, "inconclusive"),
        ("cccc", {"max_drop": 1.0}, "inconclusive"),
        ("ciii", {"max_drop": 1.0, "min": 0.5}, "failed"),
        (["ci", "ii"], {"metric": "pass@2", "min": 0.5}, "passed"),
        (["ci", "ie"], {"metric": "pass@2", "min": 0.6}, "inconclusive"),
        (["cc", "ie"], {"metric": "pass^2", "min": 0.6}, "failed"),
        (["ie", "ie"], {"metric": "pass^2", "min": 0.1}, "failed"),
        (["ce", "ce"], {"metric": "pass@2", "min": 0.1}, "inconclusive"),
        (["cci"] * 3, {"metric": "pass^2", "min": 0.333}, "passed"),
        (["cci"] * 3, {"metric": "pass^2", "min": 0.334}, "failed"),
        (["c" + "i" * 9] * 3, {"min": 0.1, "max": 0.1}, "passed"),
    ],
)
def test_verdicts(results, options, expected):
    assert verdict(results, **options) == expected


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    st.lists(st.text("ccie-", min_size=2, max_size=2), min_size=1, max_size=3),
    st.sampled_from(["accuracy", "mean_score", "pass@2", "pass^2"]),
    st.sampled_from(["min", "max"]),
    st.sampled_from([0.1, 0.25, 0.5, 0.75, 1.0]),
    st.sampled_from(["estimate", "interval"]),
)
def test_a_gate_is_decided_only_if_every_way_of_filling_the_gaps_agrees(results, metric, side, limit, use):
    options = {"metric": metric, side: limit, "use": use}
    fillings = product(*(product(*(each if each in "ci" else "ci" for each in task)) for task in results))
    possible = {verdict(filled, **options) for filled in fillings}
    found = run_of(results, [gate(**options)]).gates[0]
    if found.verdict != "inconclusive":
        assert possible == {found.verdict}
    elif found.value is not None:
        assert possible == {"passed", "failed"}


@pytest.mark.parametrize(
    ("scores", "limit"), [([0.7] * 3, 0.7), ([1 / 3, 2 / 3], 0.5), ([0.1, 0.2, 0.3], 0.2)]
)
def test_partial_credit_meets_a_threshold_exactly(scores, limit):
    suite = suite_of(len(scores), [gate(metric="mean_score", min=limit, max=limit)])
    records = [
        each | {"score": score} for each, score in zip(records_of("i" * len(scores)), scores, strict=True)
    ]
    assert summary_of(suite, records).verdict == "passed"


def test_a_reasons_rate_is_over_the_whole_grid():
    first, *rest = records_of("ice-")
    suite = suite_of(4, [gate(metric="reason.refusal", max=most) for most in (0.75, 0.74, 0.25, 0.24)])
    gates = summary_of(suite, [first | {"reason": "refusal"}, *rest]).gates
    assert [each.verdict for each in gates] == ["passed", "inconclusive", "inconclusive", "failed"]


def test_lanes_and_splits_select():
    tasks = [{"lane": "a"}, {"lane": "a", "split": "holdout"}, {"lane": "b"}]
    gates = [gate(lane="a", min=0.5), gate(lane="a", split="holdout", min=0.5), gate(split="dev", min=1.0)]
    assert [each.verdict for each in run_of("cic", gates, tasks=tasks).gates] == [
        "passed",
        "failed",
        "passed",
    ]


def test_gates_on_what_was_not_run_are_inconclusive():
    tasks = [{}, {}, {"split": "holdout"}]
    gates = [
        gate(split="holdout", min=0.0),
        gate(min=0.9),
        gate(metric="coverage", min=0.9),
        gate(metric="reason.refusal", max=0.1),
    ]
    summary = run_of("cc-", gates, tasks=tasks, task_ids=["t0", "t1"])
    assert {each.verdict for each in summary.gates} == {"inconclusive"}
    assert summary.floor.missing == 0


def test_an_unopened_holdout_leaves_only_dev_gates_decidable():
    sealed = (SealedEntry("h.sealed", "00", Task()),)
    suite = suite_of(
        2, [gate(min=0.1), gate(split="dev", min=0.1), gate(split="holdout", min=0.1)], sealed=sealed
    )
    gates = summary_of(suite, records_of("cc")).gates
    assert [each.verdict for each in gates] == ["inconclusive", "passed", "inconclusive"]
    assert unreachable(suite) == []


def drop_verdict(before, now, hashes=None, planned=None, **options):
    earlier = suite_of(len(before), plan={"epochs": planned or len(before[0])})
    earlier = replace(earlier, task_hashes={**earlier.task_hashes, **(hashes or {})})
    stored = json.loads(json.dumps(tally_of(earlier, records_of(before)).as_data(texts=False)))
    return (
        run_of(now, [gate(**options)], against=Tally.from_data(suite_of(len(now)), stored)).gates[0].verdict
    )


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ("c" * 8 + "ii", "c" * 7 + "iii", "passed"),
        ("c" * 8 + "ii", "c" * 6 + "iiii", "failed"),
        ("c" * 8 + "ii", "c" * 6 + "eiii", "inconclusive"),
        ("c" * 8 + "ei", "c" * 7 + "iii", "inconclusive"),
        ("c" * 8 + "ei", "c" * 8 + "ii", "passed"),
        ("c" * 8, "c" * 7 + "iii", "inconclusive"),
        ("e" * 10, "c" * 10, "inconclusive"),
        (["cc"] * 10, "c" * 9 + "i", "passed"),
    ],
)
def test_max_drop_is_tried_both_ways_in_both_runs(before, now, expected):
    assert drop_verdict(before, now, max_drop=0.1) == expected


def test_max_drop_takes_nothing_from_a_changed_task_or_an_epoch_never_run():
    assert drop_verdict("ci", "ci", max_drop=0.1) == "passed"
    assert drop_verdict("ci", "ci", {"t1": "other"}, max_drop=0.1) == "inconclusive"
    assert drop_verdict("ci", "ci", planned=2, max_drop=0.1) == "inconclusive"


def test_max_drop_by_interval_needs_enough_tasks():
    assert drop_verdict("c" * 10, "c" * 10, max_drop=0.05, use="interval") == "failed"
    assert drop_verdict("c" * 100, "c" * 100, max_drop=0.05, use="interval") == "passed"


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"min": 0.9, "use": "interval"}, "a perfect run on 10 tasks has a lower bound of 72.2%, under 90%"),
        ({"metric": "reason.refusal", "max": 0.1, "use": "interval"}, "upper bound of 27.8%, over 10%"),
        ({"min": 0.4, "max": 0.6, "use": "interval"}, "narrow enough"),
        ({"min": 0.5, "split": "holdout"}, "it covers no task"),
        ({"metric": "pass@2", "min": 0.5}, "needs 2 epochs"),
    ],
)
def test_unreachable_gates(options, why):
    reachable = [gate(min=1.0), gate(min=0.72, use="interval"), gate(max_drop=0.0, use="interval")]
    ((found, text),) = unreachable(suite_of(10, [*reachable, gate(name="hard", **options)]))
    assert found.name == "hard"
    assert why in text


@pytest.mark.parametrize(
    ("results", "limits", "kind", "expected"),
    [
        ("cc", [0.5], "locked", ("passed", 0)),
        ("ce", [0.5], "committed", ("passed", 0)),
        ("ce", [0.5, 0.9], "locked", ("inconclusive", 3)),
        ("cie", [0.5, 0.9], "locked", ("failed", 1)),
        ("ii", [0.5], "exploratory", ("ungated", 0)),
        ("cu", [], "locked", ("ungated", 0)),
        ("ce", [], "locked", ("ungated", 3)),
        ("c-", [0.1], "exploratory", ("ungated", 3)),
    ],
)
def test_the_runs_verdict_and_exit_status(results, limits, kind, expected):
    summary = run_of(results, [gate(min=limit) for limit in limits], registration={"kind": kind})
    assert (summary.verdict, summary.exit_status) == expected
