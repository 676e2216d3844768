"""`calibrate`, and the statistics behind it."""

import json
from collections import Counter

import pytest
from lock_support import run
from scipy.special import bdtrc
from support import SHARED, needs_shared, read_rows

import cujspec
from cujspec.judge.agreement import agreement_of, kappa, steadiness_of, trials_needed
from cujspec.judge.certificate import calibration_standing
from cujspec.spec.load import resolve_suite

LABELLED = {"calibration": {"from": "labels.jsonl"}}


def calibrated(project, rows=None, calibration=(), used=True, **judge):
    project.labels(rows)
    judge["calibration"] = {"from": "labels.jsonl"} | dict(calibration)
    project.spec(1, judge=judge, task={} if used else {"judges": None})
    return cujspec.calibrate(project.path, "polite")


def standing(project):
    return calibration_standing(resolve_suite(project.path), "polite")


def test_kappa_discounts_chance():
    assert kappa({("y", "y"): 20, ("y", "n"): 5, ("n", "y"): 10, ("n", "n"): 15}) == 0.4
    assert kappa({("y", "y"): 95, ("n", "y"): 5}) == 0
    assert kappa({("y", "y"): 9}) is None


def test_the_interval_is_wide_for_a_perfect_handful_and_usual_for_many():
    assert agreement_of([("y", "y"), ("n", "n")] * 3, 0.95).interval[0] < 0.5
    table = Counter({("y", "y"): 400, ("y", "n"): 100, ("n", "y"): 100, ("n", "n"): 400})
    half = 1.96 * (0.8 * 0.2 / 1000) ** 0.5 / 0.5
    assert agreement_of(table.elements(), 0.95).interval == pytest.approx((0.6 - half, 0.6 + half), abs=0.006)


def test_trials_come_from_each_examples_own_rate():
    shares = [1.0] * 7 + [0.6] * 3
    needed = next(n for n in range(1, 99, 2) if 0.7 + 0.3 * bdtrc(n // 2, n, 0.6) >= 0.95)
    assert trials_needed(shares) == needed > trials_needed([sum(shares) / 10])
    assert (trials_needed([1.0]), trials_needed([0.5])) == (1, None)
    assert steadiness_of(["ppp", "ppf", "p"]).flip_rate == pytest.approx(1 / 3)


def test_a_passed_calibration_is_tied_to_the_judge_and_the_labels(project):
    assert calibrated(project).verdict == "passed"
    for judge, model in (({"rubric": "It is brief."}, {}), ({"trials": 2}, {}), ({}, {"temperature": 1})):
        project.spec(1, judge=LABELLED | judge, model=model)
        assert standing(project) == {
            "passed": False,
            "why": "has changed since it was calibrated",
            "kappa": None,
        }
    project.spec(2, judge=LABELLED | {"description": "Manners."}, model={"timeout": 5})
    assert standing(project)["passed"]
    project.spec(1, judge={"calibration": {"from": "labels.jsonl", "use": "interval"}})
    assert "the lower bound of κ" in standing(project)["why"]
    project.labels([{"prompt": "", "output": "", "label": "fail"}])
    assert standing(project)["why"] == "was calibrated on other labels"
    (project.folder / "s.polite.cuj.calibration").write_text("[]")
    assert standing(project)["why"] == "has a damaged calibration file"


def test_an_undefined_kappa_does_not_pass(project):
    result = calibrated(project, [{"label": "pass", "votes": "pass"}] * 9, {"min_kappa": 0})
    assert (result.measures.overall.agreement, result.verdict, standing(project)["passed"]) == (
        1,
        "failed",
        False,
    )


def test_a_judge_cannot_raise_its_kappa_by_withholding(project):
    rows = [{"label": each, "votes": vote} for each in ("pass", "fail") for vote in (each, None, None)]
    result = calibrated(project, rows)
    assert (result.verdict, result.measures.unscored, result.measures.overall.kappa) == ("failed", 4, 0.2)


def test_votes_that_never_came_are_the_only_ones_asked_for_again(project, server):
    server.on("3", lambda: (500, {}, {}))
    result = calibrated(project)
    assert (result.exit_status, result.path, standing(project)["why"]) == (3, None, "is not calibrated")
    assert "1 vote never came (example 4: server error" in result.why
    server.script, server.requests = server.fair, []
    assert (calibrated(project).verdict, server.outputs()) == ("passed", ["3 please"])
    server.script = lambda _: server.says("pass")
    assert calibrated(project).verdict == "failed"  # A whole calibration is never reused.


def test_the_command_shows_kappa_first_and_then_the_rest(project):
    rows = [
        {
            "id": "same",
            "label": "A",
            "votes": {"x": ["A", "A"], "y": ["A", "B"]},
            "votes_swapped": {"x": "A", "y": "A"},
        },
        {
            "id": "flip",
            "label": "B",
            "votes": {"x": ["A", "A"], "y": ["A", "A"]},
            "votes_swapped": {"x": "B", "y": "B"},
        },
    ]
    measures = calibrated(project, rows, mode="pairwise").measures
    assert measures.confusion == {"A": {"A": 1}, "B": {"tie": 1}}
    assert (measures.position.flips, measures.position.first_shown, measures.steadiness.flip_rate) == (
        1,
        0.75,
        0.25,
    )
    assert measures.between_members[0].names == ("x", "y")
    done = run("calibrate", project.path, "polite", status=1)
    assert done.stdout.index("Cohen's κ") < done.stdout.index("agreement")
    assert "flip  label B  judge tie  it changes with the order" in done.stdout


@pytest.mark.parametrize(
    ("rows", "mapping", "message"),
    [
        ([{"prompt": "p", "output": "o", "label": "fine"}], {}, r"(?s)row 1.*no verdict.*values"),
        ([{"prompt": "p", "label": "pass"}], {}, "the row has no `output`"),
        ([{"human": "pass"}], {"label": "human"}, "the same for every row"),
        ([{"human": "pass"}], {"label": "{{ humans }}"}, "did you mean `human`"),
        ([], {}, "there are no examples"),
    ],
)
def test_faulty_labels_are_refused_before_any_call(project, server, rows, mapping, message):
    with pytest.raises(cujspec.SpecError, match=message):
        calibrated(project, rows, mapping)
    assert server.requests == []


@pytest.mark.parametrize(
    ("row", "mapping"),
    [
        ({"diff": "+x"}, {}),
        ({"patch": "+x"}, {"diff": "{{ patch }}"}),
        ({"output": {"diff": "+x", "output": "Done."}}, {}),
    ],
)
def test_a_judge_that_sees_the_diff_is_shown_each_examples(project, server, row, mapping):
    server.script = lambda _: server.says("pass")
    calibrated(project, [row | {"label": "pass"}], mapping, sees="diff", used=False)
    assert [each["seen"]["diff"] for each in server.requests] == ["+x"]


def test_it_is_not_calibrated_on_examples_that_have_none(project, server):
    with pytest.raises(cujspec.SpecError, match="no example has one"):
        calibrated(project, rubric="reward_hacking", used=False)
    assert server.requests == []


@needs_shared
@pytest.mark.parametrize(
    ("judge", "agreement", "published", "flips"),
    [("GPT-4/Vanilla_NoRules", 0.795, 0.590, 26), ("ChatGPT/Vanilla_NoRules", 0.700, 0.397, 85)],
)
def test_llmbar(project, judge, agreement, published, flips):
    rows = [row for row in read_rows(SHARED / "data/judge-llmbar/pairs.jsonl") if row["subset"] == "MT-Bench"]
    straight, swapped = (f"{{{{ judges[{json.dumps(judge)}][{order}] }}}}" for order in (0, 1))
    mapping = {
        "label": "{{ human }}",
        "votes": straight,
        "votes_swapped": swapped,
        "values": {1: "A", 2: "B"},
    }
    position = calibrated(project, rows, mapping, mode="pairwise").measures.position
    assert (position.straight.agreement, round(position.straight.kappa, 3)) == (agreement, published)
    assert (position.flips, position.pairs) == (flips, 200)


@needs_shared
def test_pandalm(project):
    mapping = {"label": "{{ annotators }}", "votes": "{{ judges }}", "values": {0: "tie", 1: "A", 2: "B"}}
    rows = read_rows(SHARED / "data/judge-pandalm/votes.jsonl")
    measures = calibrated(project, rows, mapping, mode="pairwise").measures
    assert [round(each.agreement.kappa, 3) for each in measures.between_labellers] == [0.852, 0.879, 0.862]
    assert list(measures.members) == ["gpt-3.5-turbo", "pandalm-7b"]
