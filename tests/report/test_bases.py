"""Where answers were read, and which reader read them, in every form of the report."""

import csv
import io
import json

import pytest
from support import read_rows, write, write_rows

import cujspec
from cujspec.api.lock import lock_spec
from cujspec.api.report import write_report
from cujspec.graders import prose
from cujspec.lock.engine import engine_changes

SPEC = "{cujspec: 1, name: s, plan: {baseline: 0.5, mde: 0.1}, tasks: [{id: a, expected: 4, grader: number}]}"
REPLIES = ["The answer is 4.", "5", "I get 4.", "No idea."]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bases")
    spec = write(folder / "s.cuj.yaml", SPEC)
    rows = [{"id": "a", "epoch": epoch, "output": reply} for epoch, reply in enumerate(REPLIES, 1)]
    cujspec.score(spec, write_rows(folder / "o.jsonl", rows), folder / "run")
    return folder / "run"


def report_of(run, form):
    text = io.StringIO()
    write_report(run, text, format=form)
    return text.getvalue()


def test_records_and_the_json_say_where_each_answer_was_read(run):
    assert [row["basis"] for row in read_rows(run / "status.jsonl")] == ["stated", "stated", "inferred", None]
    report = json.loads(report_of(run, "json"))
    assert report["basis"] == {"stated": 2, "inferred": 1}
    assert report["correct_by_basis"] == {"stated": 1, "inferred": 1}
    table = csv.DictReader(io.StringIO(report_of(run, "csv")))
    assert [row["basis"] for row in table] == ["stated", "stated", "inferred", ""]


@pytest.mark.parametrize("form", ["text", "markdown", "html", "junit"])
def test_each_report_gives_both_counts(run, form):
    assert "2 stated, 1 inferred from prose" in report_of(run, form)


def test_a_suite_locked_under_an_earlier_reader_says_so(tmp_path, monkeypatch):
    spec = write(tmp_path / "s.cuj.yaml", SPEC)
    with monkeypatch.context() as earlier:
        earlier.setattr(prose, "VERSION", "1")
        lock_spec(spec)
    cujspec.score(spec, write_rows(tmp_path / "o.jsonl", [{"id": "a", "output": "4"}]), tmp_path / "run")
    change = f"reader 1 → {prose.VERSION}"
    assert json.loads(report_of(tmp_path / "run", "json"))["engine_since_lock"] == [change]
    assert f"changed since the lock ({change})" in report_of(tmp_path / "run", "text")


def test_a_lock_that_names_no_reader_was_made_with_the_first():
    assert engine_changes({"cujspec": "1"}, {"cujspec": "1", "reader": "2"}) == ["reader 1 → 2"]
