"""A calibration, a committed lock, a build and two runs of the first release. Never remake the files."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lock_support import edit, git
from support import ROOT

import cujspec
from cujspec.lock.engine import engine_versions

KEY = ROOT / "tests/stored/v1/locked/test.key"
SPEC = Path("s.cuj.yaml")


@pytest.fixture(autouse=True)
def stored(project):
    shutil.copytree(ROOT / "tests/stored/v1/gated", project.folder, dirs_exist_ok=True)
    git("init", "--quiet")
    git("fetch", "--quiet", "history.bundle", "main")
    git("reset", "--quiet", "FETCH_HEAD")


def with_todays_engine(run):
    """`resume` refuses other versions of Python and the libraries, and any may be installed here."""
    path = Path(run, "run_config.json")
    config = json.loads(path.read_text("utf-8"))
    path.write_text(json.dumps(config | {"engine": engine_versions(cujspec.check(SPEC).suite)}), "utf-8")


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


def test_the_interrupted_run_ends_as_it_did_under_the_first_release():
    with_todays_engine("interrupted")
    summary = cujspec.resume("interrupted", key_file=KEY)
    assert (summary.verdict, summary.floor.correct, summary.floor.incorrect) == ("passed", 3, 1)
    assert cujspec.status("interrupted").attempts == 5  # The one that was interrupted counts.


def test_the_scored_run_takes_up_its_judge():
    with_todays_engine("scored")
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
