"""A calibration, a committed lock, a build and two runs of the first release. Never remake the files."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lock_support import edit, git
from support import ROOT

import cujspec
from cujspec.report.text import summary_text

KEY = ROOT / "tests/stored/v1/locked/test.key"
SPEC = Path("s.cuj.yaml")


@pytest.fixture(autouse=True)
def stored(project):
    shutil.copytree(ROOT / "tests/stored/v1/gated", project.folder, dirs_exist_ok=True)
    git("init", "--quiet")
    git("fetch", "--quiet", "history.bundle", "main")
    git("reset", "--quiet", "FETCH_HEAD")


@pytest.mark.parametrize(("run", "state"), [("interrupted", "stopped"), ("scored", "finished")])
def test_the_runs_verify_and_report(run, state):
    assert cujspec.verify(SPEC, run=run, require_commit=True).problems == []
    report = cujspec.write_report(run, "r.html").as_data()
    assert (report["verdict"], report["registration"], report["floor"]["correct"]) == (
        "inconclusive",
        "committed",
        1,
    )
    assert cujspec.status(run).state == state


@pytest.mark.parametrize("isolation", ["", "none"])
def test_the_interrupted_run_ends_as_it_did_under_the_first_release(isolation, monkeypatch):
    monkeypatch.setenv("CUJSPEC_ISOLATION", isolation)
    summary = cujspec.resume("interrupted", key_file=KEY)
    assert (summary.verdict, summary.floor.correct, summary.floor.incorrect) == ("passed", 3, 1)
    assert cujspec.status("interrupted").attempts == 5  # The one that was interrupted counts.
    assert "reader 1 → " in summary.as_data()["regradings"][0]["note"]
    assert "the stored outputs were graded again" in summary_text(summary)
    assert cujspec.verify(SPEC, run="interrupted", require_commit=True, key_file=KEY).problems == []


def test_no_verdict_of_the_first_reader_outlasts_a_resume_and_nor_does_its_judges():
    shutil.copytree(ROOT / "tests/stored/v1/runs", "other")
    saved = Path("other/finished/outputs.jsonl")
    edit(saved, '"output": "42"', '"output": "41"')  # As if the first reader had misread it.
    report = cujspec.resume("other/finished", key_file=KEY).as_data()
    assert (report["floor"]["correct"], report["judges"]["brief"]["reached"]) == (1, 0)
    assert "before, 2 correct and 2 incorrect" in report["regradings"][0]["note"]


def test_the_scored_run_takes_up_its_judge():
    assert cujspec.resume("scored", key_file=KEY).as_data()["judges"]["brief"]["passed"] == 1


def test_the_calibration_admits_a_gated_run():
    cujspec.score(SPEC, "outputs.jsonl", "new", split="dev", key_file=KEY)
    edit(Path("s.brief.cuj.calibration"), '"judge_hash": "', '"judge_hash": "0')
    with pytest.raises(cujspec.CujspecError, match="needs a calibrated judge"):
        cujspec.score(SPEC, "outputs.jsonl", "newer", split="dev", key_file=KEY)


def test_the_build_grades_and_passes_its_own_tests(monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", KEY.read_text("utf-8").strip())
    grade, reward = runpy.run_path("build/grader.py")["grade"], runpy.run_path("build/reward.py")["reward"]
    assert [grade("town-2", each).status for each in ("Reykjavík", "Oslo")] == ["correct", "incorrect"]
    assert reward(prompts=["", ""], completions=["42", "5"], task_id=["a", "b"]) == [1, 0]
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", "build"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
