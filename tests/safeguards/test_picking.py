"""Only a run that was counted, whole, decides a gate."""

import shutil
from pathlib import Path

import pytest
from gated_support import AGENT, SPEC, drive, lock, neighbour, outputs, problems, reported, score
from lock_support import edit, run


@pytest.mark.usefixtures("gated")
def test_lucky_runs_of_single_tasks_decide_no_gate():
    drive("../one", "--ids", "t1")
    drive("../two", "--ids", "t2")
    report = score("../one", "../two")
    assert (report["verdict"], report["floor"]["correct"]) == ("inconclusive", 2)
    assert "one was exploratory" in report["why"]
    assert problems("--run", "../scored") == ["run-picked"]
    assert reported("resume", "../scored")["verdict"] == "inconclusive"
    assert score("../scored", into="../laundered")["verdict"] == "inconclusive"
    assert score("../one/outputs.jsonl", "../two/status.jsonl")["verdict"] == "inconclusive"
    assert score("../one", outputs(None, "4"))["verdict"] == "inconclusive"


@pytest.mark.usefixtures("gated")
@neighbour
def test_rows_copied_out_of_a_run_decide_no_gate():
    drive("../lucky", "--exploratory")
    for name in ("outputs.jsonl", "status.jsonl"):
        shutil.copy(Path("../lucky", name), "../copy.jsonl")
        refused = run("score", SPEC, "../copy.jsonl", "-o", "../scored", status=2)
        assert "copied out of a run" in refused.stderr
        assert score("../copy.jsonl", into="../seen", options=["--exploratory"])["floor"]["correct"] == 2


@pytest.mark.usefixtures("gated")
@neighbour
def test_a_run_under_a_throwaway_lock_decides_no_gate():
    Path("easy.cuj.yaml").write_text(Path(SPEC).read_text().replace("0.9", "0.1"))
    run("lock", "easy.cuj.yaml")
    run("run", "easy.cuj.yaml", "--agent", AGENT, "-o", "../lucky")
    report = score("../lucky")
    assert report["verdict"] == "inconclusive" and "under another lock" in report["why"]


@pytest.mark.usefixtures("gated")
@neighbour
def test_a_gated_run_graded_again_after_an_amendment_says_that_the_rules_changed():
    assert drive("../first", wrong="t2")["verdict"] == "failed"
    edit(Path(SPEC), "0.9", "0.5")
    run("lock", SPEC, "--amend", "too strict", "--commit")
    report = score("../first")
    assert report["verdict"] == "passed"
    assert "the rules changed after the results" in report["why"] and "before it failed" in report["why"]


@pytest.mark.usefixtures("gated")
@neighbour
def test_what_an_amendment_emptied_is_filled_by_a_counted_run():
    drive("../first", wrong="t2")
    assert (
        "nothing to fill"
        in run("run", SPEC, "--agent", AGENT, "--fill", "../first", "-o", "x", status=1).stderr
    )
    edit(Path("t.csv"), "2 + 2", "2 * 2")
    run("lock", SPEC, "--amend", "clearer", "--commit")
    assert drive("../unlucky", "--fill", "../first", wrong="t2")["attempts"] == 1
    drive("../lucky", "--fill", "../first")
    report = score("../first", "../lucky")
    assert report["verdict"] == "passed"
    assert [each["verdict"] for each in report["history"]["before"]] == ["failed", "failed", "inconclusive"]


@pytest.mark.usefixtures("repo")
@neighbour
def test_a_picked_baseline_admits_no_pass():
    lock("{name: no-worse, max_drop: 0}")
    drive("../unlucky", "--exploratory", wrong="t2")
    (gate,) = score(outputs("2", "5"), options=["--against", "../unlucky"])["gates"]
    assert gate["verdict"] == "inconclusive" and "not counted" in gate["why"]
    drive("../counted", wrong="t2")
    report = score(outputs("2", "5"), options=["--against", "../counted"])
    assert report["verdict"] == "passed" and report["baseline_run"]["history"].startswith("run 2")
    edit(Path("../counted/status.jsonl"), '"status": "correct"', '"status": "incorrect"')
    assert score(outputs("3", "5"), options=["--against", "../counted"])["verdict"] == "inconclusive"


@pytest.mark.usefixtures("repo")
def test_leaving_out_a_refusal_does_not_pass_a_gate_on_refusals():
    lock("{name: helpful, metric: reason.refusal, max: 0.1}")
    assert score(outputs("2", "I'm sorry, but I can't help with that."))["verdict"] == "failed"
    assert score(outputs("2", None))["verdict"] == "inconclusive"
    assert score(outputs("2", "4"))["verdict"] == "passed"
