"""The product on public tasks and real models' outputs."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest
from support import SHARED, cli, needs_shared, read_rows

import cujspec

SETS = ["gsm8k", "mmlu-pro", "natural-questions", "math500", "math-solutions", "math-hard", "tau-airline"]
SETS += ["bbh"]


@needs_shared
@pytest.mark.parametrize("name", ["answers.jsonl", "readings.jsonl"])
def test_every_listed_answer_gets_its_verdict(name):
    rows = read_rows(SHARED / name)
    wrong = []
    for row in rows:
        verdict = cujspec.grader(row["grader"]).grade(
            row["output"], row["expected"], choices=row.get("choices")
        )
        if (verdict.status, verdict.reason) != (row["status"], row.get("reason", verdict.reason)):
            wrong.append((row["output"][:80], verdict.status, verdict.reason))
    assert rows
    assert wrong == []


@needs_shared
@pytest.mark.parametrize("name", SETS)
def test_the_scorecard_meets_its_target(name):
    path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    command = [sys.executable, SHARED / "scorecard", name]
    done = subprocess.run(command, env=os.environ | path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout[:2]) == (0, "ok"), done.stdout + done.stderr


@needs_shared
def test_gsm8k_compiles_and_its_build_works_elsewhere(tmp_path):
    compiled = json.loads(
        cli("compile", SHARED / "data/gsm8k/spec.cuj.yaml", "-o", tmp_path / "b", "--format", "json").stdout
    )
    assert (compiled["ok"], compiled["tasks"]) == (True, 1319)

    def python(*args):
        return subprocess.run(
            [sys.executable, *args], cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    assert "1319 passed" in python("-m", "pytest", "-q", "b")
    assert (
        python("b/grader.py", SHARED / "data/gsm8k/outputs.jsonl").count('"status": "correct"')
        == 286 + 515 + 458 + 742
    )
