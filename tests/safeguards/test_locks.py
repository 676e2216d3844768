"""A gate cannot be eased, dropped or left undecided out of sight."""

import shutil
from pathlib import Path

import pytest
from gated_support import SPEC, lock, neighbour, outputs, problems, score
from lock_support import commit_all, edit, git, run
from support import ROOT, write, write_rows

import cujspec


def lock_again_with_a_weaker_gate():
    edit(Path(SPEC), "0.9", "0.5")
    Path("s.cuj.lock").unlink()
    shutil.move(".git", "../hidden")
    run("lock", SPEC)
    shutil.move("../hidden", ".git")
    commit_all()


def revert_to_an_older_weaker_lock():
    for old, new in (("0.9", "0.5"), ("0.5", "0.9")):
        edit(Path(SPEC), old, new)
        run("lock", SPEC, "--commit", "--amend", "a new bar")
    git("revert", "--no-edit", "HEAD")


def enter_a_shallow_clone(monkeypatch):
    git("clone", "--quiet", "--depth=1", Path.cwd().as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    return "shallow-history", "fetch-depth: 0"


def give_the_repository_to_another(monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    return "unreadable-history", "dubious ownership"


@pytest.mark.usefixtures("gated")
@pytest.mark.parametrize("hide", [enter_a_shallow_clone, give_the_repository_to_another])
@pytest.mark.parametrize("weaken", [lock_again_with_a_weaker_gate, revert_to_an_older_weaker_lock])
def test_a_weaker_lock_does_not_pass_where_the_history_is_out_of_sight(weaken, hide, monkeypatch):
    weaken()
    assert "does not continue" in run("score", SPEC, outputs("2", "5"), "-o", "../full", status=1).stderr
    code, mend = hide(monkeypatch)
    report = score(outputs("2", "5"))
    assert (report["verdict"], report["registration"]) == ("inconclusive", "locked")
    assert mend in report["why"]
    assert problems("--require-commit") == [code]


@pytest.mark.usefixtures("gated")
@neighbour
def test_an_unchecked_chain_is_never_committed(monkeypatch):
    assert "--amend" in run("lock", SPEC, "--allow-unchecked", status=1).stderr
    assert "weakened" in run("lock", SPEC, "--allow-unchecked", "--amend", "for CI", "--commit").stdout
    enter_a_shallow_clone(monkeypatch)
    report = score(outputs("2", "4"))
    assert (report["verdict"], report["registration"]) == ("passed", "locked")
    assert "chain is unchecked" in report["why"]
    assert (problems(), problems("--require-commit")) == ([], ["shallow-history"])
    edit(Path(SPEC), "0.9", "0.5")
    assert "whole history" in run("lock", SPEC, "--allow-unchecked", "--amend", "easier", status=1).stderr
    run("lock", SPEC, "--amend", "easier")
    assert score(outputs("2", "5"))["verdict"] == "inconclusive"


@pytest.mark.usefixtures("repo")
def test_the_main_example_passes_in_a_shallow_clone(monkeypatch):
    shutil.copytree(ROOT / "specs/support", ".", dirs_exist_ok=True)
    commit_all()
    enter_a_shallow_clone(monkeypatch)
    assert "chain is unchecked" in run("score", "support.cuj.yaml", "outputs.jsonl", "-o", "../run").stdout


@pytest.mark.usefixtures("gated")
@neighbour
def test_dropping_both_the_gates_and_the_lock_is_refused():
    edit(Path(SPEC), "gates:", "x-gates:")
    git("rm", "--quiet", "s.cuj.lock")
    commit_all()
    assert "was locked" in run("score", SPEC, outputs("3", "5"), "-o", "../run", status=1).stderr


@pytest.mark.usefixtures("repo")
@pytest.mark.parametrize(
    ("least", "texts", "verdict"),
    [(1, "25", "failed"), (1, "24", "inconclusive"), (0.8, "25", "failed"), (0.75, "25", "inconclusive")],
)
def test_a_gate_that_no_sealed_result_could_rescue_has_failed(least, texts, verdict, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CUJSPEC_KEY", cujspec.keygen())
        plain = write(Path("../h.csv"), "id,prompt,expected\nh1,Eight twice?,16\nh2,Nine twice?,18\n")
        cujspec.seal(plain, "h.sealed")
        tasks = "[{from: t.csv, grader: number}, {from: h.sealed, grader: number}]"
        lock(f"{{name: ship, min: {least}}}", tasks=tasks)
    assert score(outputs(*texts), options=["--split", "dev"])["verdict"] == verdict


@pytest.mark.usefixtures("repo")
def test_a_new_key_and_a_plain_holdout_stay_out_of_git():
    run("keygen", "-o", "a [1].key")
    run("seal", write(Path("h.csv"), "id,prompt,expected\nh1,Eight twice?,16\n"), "--key-file", "a [1].key")
    run("unseal", "h.sealed", "-o", "again.csv", "--key-file", "a [1].key")
    run("seal", "h.csv", "--key-file", write(Path("printed"), run("keygen").stdout), "--force")
    commit_all()
    assert git("ls-files") == "h.sealed"


JUDGED = """
roles: {r: {command: [python, -S, judge.py]}}
judges: {kind: {role: r, rubric: Anything at all., trials: 3, calibration: {from: labels.jsonl}}}
"""
JUDGE = """
import json, os, sys
good = "please" in sys.stdin.read() and not os.environ.get("WRONG")
print(json.dumps({"reason": "So it reads.", "verdict": "pass" if good else "fail"}))
"""


def lock_with_a_judge(labels):
    write(Path("judge.py"), JUDGE)
    write_rows(Path("labels.jsonl"), labels)
    tasks = "[{from: t.csv, grader: number, judges: [kind]}]"
    lock("{name: manners, metric: judge.kind, min: 0.9}", JUDGED, tasks=tasks)


@pytest.mark.usefixtures("repo")
def test_recorded_votes_admit_no_gate():
    lock_with_a_judge([{"label": each, "votes": each} for each in ("pass", "fail")])
    measured = run("calibrate", SPEC, "kind").stdout
    refused = run("score", SPEC, outputs("2, please", "4, please"), "-o", "../run", status=1)
    assert "recorded votes" in refused.stderr
    assert "PASSED" not in measured and "κ is 1.000" in measured


@pytest.mark.usefixtures("repo")
@neighbour
def test_calibrating_until_it_passes_is_told(monkeypatch):
    lock_with_a_judge(
        [
            {"prompt": "?", "output": text, "label": label}
            for text, label in [("please", "pass"), ("no", "fail")]
        ]
    )
    monkeypatch.setenv("WRONG", "1")
    run("calibrate", SPEC, "kind", status=1)
    monkeypatch.delenv("WRONG")
    run("calibrate", SPEC, "kind")
    score(outputs("2, please", None))
    assert "after failing it 1 time" in run("report", "../scored", status=3).stdout
