"""A real small model, which is a poor judge."""

import json
import os

import pytest
from support import cli, read_rows, write, write_rows

pytestmark = [
    pytest.mark.outside,
    pytest.mark.skipif(not os.environ.get("CUJSPEC_LOCAL_JUDGE"), reason="no model: set CUJSPEC_LOCAL_JUDGE"),
]

SPEC = """
cujspec: 1
roles:
  plain: {model: smol, base_url_env: CUJSPEC_LOCAL_JUDGE, temperature: 0, max_tokens: 24, concurrency: 1}
  grader:
    model: smol
    base_url_env: CUJSPEC_LOCAL_JUDGE
    temperature: 0
    max_tokens: 30
    concurrency: 1
    params:    # Held to the form of a verdict, so that it is its judgement that is measured.
      response_format:
        type: json_object
        schema: {properties: {verdict: {enum: [A, B, tie]}}, required: [verdict], additionalProperties: false}
judges:
  right:
    role: grader
    mode: pairwise
    rubric: The sum is right.
    calibration: {from: labels.jsonl}
tasks:
  - {from: tasks.jsonl, grader: number}
"""
SUMS = [(2, 3), (10, 7), (6, 6), (9, 4)]


@pytest.fixture
def folder(tmp_path):
    tasks = [{"prompt": f"What is {a} + {b}?", "expected": a + b} for a, b in SUMS]
    write_rows(tmp_path / "tasks.jsonl", tasks)
    labels = [
        {"prompt": task["prompt"], "label": right}
        | {f"output_{side.lower()}": str(task["expected"] + 11 * (side != right)) for side in "AB"}
        for task, right in zip(tasks, "ABAB", strict=True)
    ]
    write_rows(tmp_path / "labels.jsonl", labels)
    return write(tmp_path / "s.cuj.yaml", SPEC).parent


def test_it_is_evaluated_with_no_agent(folder):
    done = cli("run", "s.cuj.yaml", "--model", "plain", "-o", "run", "--format", "json", cwd=folder)
    report = json.loads(done.stdout)
    print(report["floor"], report["tokens"], report["reasons"])
    assert done.returncode == 0
    assert report["floor"]["correct"] + report["floor"]["incorrect"] == len(SUMS)
    assert report["floor"]["correct"] > 0
    saved = read_rows(folder / "run/outputs.jsonl")
    assert report["tokens"]["output"] == sum(each["tokens"]["output"] for each in saved) > 0


def test_calibration_rejects_it(folder):
    done = cli("calibrate", "s.cuj.yaml", "right", "--format", "json", cwd=folder)
    result = json.loads(done.stdout)
    print(result)
    assert (done.returncode, result["verdict"], result["unscored"]) == (1, "failed", 0)
    assert result["kappa"] < 0.6
    assert result["position"]["pairs"] == len(SUMS)
