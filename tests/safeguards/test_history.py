"""Trying until it passes leaves a trace."""

import shutil
from pathlib import Path

import pytest
from gated_support import AGENT, SPEC, drive, neighbour, outputs, problems, reported, score
from lock_support import commit_all, git, run
from support import ROOT

from cujspec.api import run as run_api

pytestmark = pytest.mark.usefixtures("gated")
RUNS = Path("s.cuj.runs")


def test_overwriting_until_it_passes_is_told_in_every_format():
    for wrong in ("t1", "t2", ""):
        report = drive("../run", "--overwrite", wrong=wrong)
    assert report["verdict"] == "passed"
    for each in ("text", "json", "markdown", "junit", "html", "csv"):
        assert (
            "run 3 under this lock; the 2 before it failed"
            in run("report", "../run", "--format", each).stdout
        )
    assert "agent.py" in report["history"]["before"][0]["subject"]
    assert "3 gated runs: 2 failed and 1 passed" in run("verify", SPEC).stdout


@neighbour
def test_an_abandoned_run_is_counted(monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(run_api, "drive", stop)
        run("run", SPEC, "--agent", AGENT, "-o", "../abandoned", status=130)
    assert "run 2 under this lock; the 1 before it was not finished" in drive("../run")["why"]
    assert "run 1 under this lock; the 1 after it passed" in reported("resume", "../abandoned")["why"]


def test_the_same_outputs_count_once():
    score(outputs("2", "5"))
    commit_all()
    assert score(outputs("2", "5"))["history"]["text"] == "run 1 under this lock"
    assert score("../scored", into="../again")["history"]["text"] == "run 1 under this lock"
    assert git("status", "--porcelain") == ""
    assert score(outputs("2", "4"))["history"]["run"] == 2


@neighbour
def test_deleting_the_count_does_not_start_it_again(monkeypatch, tmp_path):
    score(outputs("2", "5"))
    RUNS.unlink()
    assert score(outputs("2", "6"))["history"]["run"] == 2
    commit_all()
    RUNS.unlink()
    monkeypatch.setenv("CUJSPEC_CACHE", str(tmp_path / "another machine"))
    assert problems() == ["runs-lost"]
    assert score(outputs("2", "4"))["history"]["run"] == 3
    assert problems() == []


@neighbour
def test_a_checkout_that_cannot_be_written_still_counts():
    RUNS.mkdir()  # Unlike a mode, this stops root as well.
    said = run("score", SPEC, outputs("2", "5"), "-o", "../first", status=1)
    assert "counted on this machine only" in said.stderr
    assert "the 1 before it failed" in score(outputs("2", "4"))["why"]


@neighbour
def test_a_bad_file_and_an_exploratory_run_are_not_counted():
    run("score", SPEC, outputs("2", "4", "6"), "-o", "../bad", status=2)
    score(outputs("2", "5"), options=["--exploratory"])
    assert not RUNS.exists()


@neighbour
def test_the_readmes_example_leaves_a_clone_clean():
    shutil.copy(ROOT / ".gitignore", ".")
    shutil.copytree(ROOT / "specs/support", "specs/support", ignore=shutil.ignore_patterns("*.cuj.runs"))
    commit_all()
    command = ("score", "specs/support/support.cuj.yaml", "specs/support/outputs.jsonl", "-o", "out/support")
    assert run(*command).stdout == run(*command, "--overwrite").stdout
    assert git("status", "--porcelain") == ""
