"""`compare --judge`."""

import pytest

import cujspec
from cujspec.report.comparison import comparison_markdown, comparison_text

PAIRWISE = {"mode": "pairwise", "fixtures": {"prompt": "Tea?", "good": "Yes, please.", "bad": "Go away."}}


def compared(project, **options):
    return cujspec.compare(project.folder / "old", project.folder / "new", judge="polite", **options)


def pairs_shown(server):
    shown = [(each["seen"]["output-A"], each["seen"]["output-B"]) for each in server.requests]
    return [pair for pair in shown if pair[0][:1].isdigit()]


@pytest.fixture
def runs(project):
    project.spec(5, judge=PAIRWISE, task={"judges": None})
    project.score("1", "2", "3 please", "4", "0", into="old")
    project.score("1 please", "2 please", "3", "4 too", "5 please", into="new")
    return project


def test_each_pair_that_passed_is_shown_once_in_each_order(runs, server):
    comparison = compared(runs)
    judge = comparison.as_data()["judge"]
    assert [judge[name] for name in ("second", "first", "tie", "not_judged", "win_rate")] == [
        2,
        1,
        1,
        1,
        0.625,
    ]
    pairs = [("1", "1 please"), ("2", "2 please"), ("3 please", "3"), ("4", "4 too")]
    assert sorted(pairs_shown(server)) == sorted(pairs + [pair[::-1] for pair in pairs])
    assert comparison.overall == cujspec.compare(runs.folder / "old", runs.folder / "new").overall
    for render in (comparison_text, comparison_markdown):
        assert "the second in 2, the first in 1" in render(comparison)
    server.requests.clear()
    assert (compared(runs).as_data()["judge"], server.requests) == (judge, [])


def test_the_sequence_follows_the_seed(runs, server):
    def sequence(seed):
        (runs.folder / "new/pairs.jsonl").unlink(missing_ok=True)
        server.requests.clear()
        compared(runs, seed=seed, jobs=1)
        return pairs_shown(server)

    assert sequence(1) == sequence(1) != sequence(2)


def test_a_preference_that_follows_the_position_is_a_tie(runs, server):
    server.script = lambda seen: server.says("A") if "Say" in seen["prompt"] else server.fair(seen)
    judge = compared(runs).judge
    assert (judge.counts["tie"], judge.flips, judge.win_rate, judge.p_value) == (4, 4, 0.5, 1)


def test_a_judge_that_gets_a_fixture_wrong_is_refused(runs, server):
    server.script = lambda _: server.says("A")
    with pytest.raises(cujspec.CujspecError, match="it changes with the order"):
        compared(runs)
    assert pairs_shown(server) == []


def test_the_comparison_says_how_its_judge_is_calibrated(project):
    project.labels([{"label": each, "votes": "A"} for each in "AB"])
    project.spec(1, judge=PAIRWISE | {"calibration": {"from": "labels.jsonl"}})
    for into in ("old", "new"):
        project.score("1", into=into)
    assert compared(project).judge.calibration == "is not calibrated"
    cujspec.calibrate(project.path, "polite")
    assert compared(project).judge.calibration == "failed its calibration: κ is 0.000, under 0.6"
    project.path.unlink()
    assert compared(project).judge.calibration is None


def test_tasks_with_no_grader_are_compared_by_the_judge_alone(project):
    project.spec(1, judge=PAIRWISE, task={"grader": None})
    project.score("No.", into="old")
    project.score("Yes, please.", into="new")
    comparison = compared(project, spec=project.path)
    assert (comparison.as_data()["difference"], comparison.judge.win_rate) == (None, 1)
    assert "not significant" not in comparison_text(comparison)
