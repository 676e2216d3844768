"""Where answers were read, and which reader read them, in every form of the report."""

import csv
import io
import json
import shutil

import pytest
from support import ROOT, cli, read_rows, write, write_rows

import cujspec

REPLIES = ["The answer is 4.", "5", "I get 4.", "No idea."]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bases")
    spec = write(
        folder / "s.cuj.yaml", "{cujspec: 1, name: s, tasks: [{id: a, expected: 4, grader: number}]}"
    )
    rows = [{"id": "a", "epoch": epoch, "output": reply} for epoch, reply in enumerate(REPLIES, 1)]
    cujspec.score(spec, write_rows(folder / "o.jsonl", rows), out=folder / "run")
    return folder / "run"


def test_records_and_the_json_say_where_each_answer_was_read(run):
    assert [row["basis"] for row in read_rows(run / "status.jsonl")] == ["stated", "stated", "inferred", None]
    report = json.loads(cli("report", run, "--format", "json").stdout)
    assert report["basis"] == {"stated": 2, "inferred": 1}
    assert report["correct_by_basis"] == {"stated": 1, "inferred": 1}
    table = csv.DictReader(io.StringIO(cli("report", run, "--format", "csv").stdout))
    assert [row["basis"] for row in table] == ["stated", "stated", "inferred", ""]


@pytest.mark.parametrize("form", ["text", "markdown", "html", "junit"])
def test_each_report_gives_both_counts(run, form):
    assert "2 stated, 1 inferred from prose" in cli("report", run, "--format", form).stdout


def test_a_suite_locked_under_an_earlier_reader_says_so(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/v1/locked", tmp_path / "locked")
    (spec,) = folder.glob("*.cuj.yaml")
    task = next(iter(cujspec.load(spec).tasks))
    outputs = write_rows(tmp_path / "o.jsonl", [{"id": task, "output": "4"}])
    assert "changed since the lock (" in cli("score", spec, outputs, "-o", tmp_path / "run").stdout
    report = json.loads(cli("report", tmp_path / "run", "--format", "json").stdout)
    assert "reader 1 → 2" in report["engine_since_lock"]
