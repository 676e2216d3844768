"""Faults in the tasks' own data."""

import json

import pytest
from support import write, write_rows

import cujspec
from cujspec.api.seal import seal
from cujspec.diagnostics import render
from cujspec.proof.trials import Bench
from cujspec.sealing import Key


def checked(tmp_path, *tasks):
    tasks = [task if "from" in task else {"id": f"t{at}"} | task for at, task in enumerate(tasks)]
    return cujspec.check(
        write(tmp_path / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": tasks}))
    ).diagnostics


def found(tmp_path, code, *tasks):
    return [(each.task, each.severity) for each in checked(tmp_path, *tasks) if each.code == code]


ASKED = {"prompt": "How many legs has a spider?", "grader": "number", "expected": "8"}


def test_one_prompt_with_two_answers(tmp_path):
    def conflicts(**other):
        return found(tmp_path, "conflicting-tasks", ASKED, ASKED | other)

    assert conflicts(expected="6") == conflicts(expected="6", lane="other") == [("t1", "error")]
    assert conflicts(expected="8.0") == conflicts(expected="6", aliases=["8"]) == []
    assert (
        conflicts(expected="6", vars={"image": "ant.png"})
        == conflicts(expected="6", waive={"data": "by id"})
        == []
    )
    assert conflicts(expected="6", grader={"type": "number", "source": {"path": "$.ant"}}) == []
    search = ASKED | {"grader": {"type": "text", "match": "contains"}}
    assert found(tmp_path, "conflicting-tasks", search, search | {"expected": "legs"}) == []


def test_rows_that_conflict_are_each_named_in_linear_time(tmp_path, monkeypatch):
    write_rows(tmp_path / "a.jsonl", [{"prompt": "What is in the image?", "expected": n} for n in range(40)])
    runs, run = [], Bench.run
    monkeypatch.setattr(
        Bench, "run", lambda self, probe, **how: runs.append(probe.kind) or run(self, probe, **how)
    )
    warned = found(tmp_path, "conflicting-tasks", {"from": "a.jsonl", "grader": "number"})
    assert warned == [(str(n), "warning") for n in range(2, 41)]
    assert runs.count("gold") < 4 * 40


def test_a_conflict_shows_no_sealed_text(tmp_path, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", Key.generate().reveal())
    seal(write_rows(tmp_path / "a.jsonl", [{"prompt": "Which?", "expected": n} for n in (70707, 80808)]))
    (conflict,) = checked(tmp_path, {"from": "a.sealed", "grader": "number"})
    assert conflict.code == "conflicting-tasks"
    assert not any(secret in render([conflict]) for secret in ("70707", "80808"))


@pytest.mark.parametrize(
    ("prompt", "choices", "severities"),
    [
        ("Pick.", ["red", " ", "blue"], ["error"]),
        ("Pick.", ["red", "nan", "blue"], ["error"]),
        ("Pick.", ["red", "NaN", "blue"], ["warning"]),
        ("What does np.mean([]) give?", ["0", "nan", "inf"], ["warning"]),
        ("Pick.", ["red", "blue", "blue"], ["warning"]),
        ("Pick.", ["blue", "blue", "red"], ["warning"]),
        ("Pick.", ["red", "None", "red"], []),
    ],
)
def test_a_right_option_that_says_nothing_or_stands_twice(tmp_path, prompt, choices, severities):
    task = {"prompt": prompt, "choices": choices, "expected": "B", "grader": "choice"}
    assert found(tmp_path, "bad-choice", task, task) == [
        (id_, each) for id_ in ("t0", "t1") for each in severities
    ]


@pytest.mark.parametrize("kind", ["number", "math"])
@pytest.mark.parametrize(
    ("prompt", "expected", "tolerance", "severities"),
    [
        ("In which year did sales peak?", 2014, {"rel": 0.05}, ["error"]),
        ("When did sales peak?", 2014, {"rel": 0.05}, ["error"]),
        ("What is the label of the tallest bar?", 2014, {"rel": 0.05}, ["warning"]),
        ("In which year did sales peak?", 2014, {"rel": 0.0001}, []),
        ("In which year, give or take five?", 2014, {"abs": 5}, []),
        ("How many cars were sold in the year 1999?", 2014, {"rel": 0.05}, []),
        ("What is the force when it stops?", 50000, {"rel": 0.05}, []),
    ],
)
def test_a_relative_tolerance_on_a_year(tmp_path, kind, prompt, expected, tolerance, severities):
    task = {"prompt": prompt, "expected": expected, "grader": {"type": kind, "tolerance": tolerance}}
    assert found(tmp_path, "loose-tolerance", task) == [("t0", each) for each in severities]
    assert found(tmp_path, "loose-tolerance", task | {"waive": {"data": "the published rule"}}) == []


@pytest.mark.parametrize(
    ("locale", "answers", "faults"),
    [
        ("de", ["18", "276,000", "2,125"], [("2", "error"), ("3", "error")]),
        ("de", ["18", "2,125"], [("2", "warning")]),
        ("de", ["2.5", "1.250"], [("2", "error")]),
        ("de", ["2,5", "2,125", "276.000"], []),
        ("de", ["18", "276.000"], []),
        ("fr", ["1,234,567", "5,600"], [("2", "error")]),
        (None, ["2,5", "1.250"], [("2", "error")]),
        (None, ["276,000", "3.142"], []),
    ],
)
def test_a_column_in_another_locale(tmp_path, locale, answers, faults):
    write_rows(tmp_path / "a.jsonl", [{"expected": each} for each in answers])
    grader = {"type": "number"} | ({"locale": locale} if locale else {})
    assert found(tmp_path, "locale-mismatch", {"from": "a.jsonl", "grader": grader}) == faults


def test_each_conflict_names_both_of_its_rows(tmp_path):
    write(tmp_path / "a.csv", "id,prompt,expected\na,2+2?,4\nb,3+3?,6\nc,2+2?,5\nd,3+3?,7\n")
    shown = render(checked(tmp_path, {"from": "a.csv", "grader": "number"})).replace(
        str(tmp_path / "a.csv"), ""
    )
    assert "`a` at :2:1 (row 1) and `c` at :4:1 (row 3)" in shown
    assert "`b` at :3:1 (row 2) and `d` at :5:1 (row 4)" in shown
    said, outputs = [], write_rows(tmp_path / "o.jsonl", [{"id": "a", "output": "4"}])
    cujspec.score(tmp_path / "s.cuj.yaml", outputs, tmp_path / "run", notify=said.append)
    assert "the task `a` asks the same" in said[0]


@pytest.mark.parametrize(
    ("table", "entry", "strays"),
    [
        ("id,prompt,expected\na,A?,4\nb,B?,1.5\nTotal,,5.5", {}, [("Total", "error")]),
        ("q,expected\nA?,4\nB?,6\nSum,10", {"id": "{{ q }}", "prompt": "Q: {{ q }}"}, [("Sum", "error")]),
        ("prompt,expected\nA?,4\nB?,6\nTotal,10", {"waive": {"data": "meant"}}, []),
        ("id,prompt,expected\na,A?,4\nb,B?,6\ntotal,What do I owe?,12", {}, []),
        ("prompt,expected\nA?,4\n,6", {}, [("2", "warning")]),
        ("id,expected\na,4\nb,6", {}, []),
        ("Question,Answer\nA?,x", {"columns": ["prompt", "expected"]}, [("1", "warning")]),
        ("A?,x\nReply?,answer", {"columns": ["prompt", "expected"]}, []),
    ],
)
def test_a_row_that_is_no_task(tmp_path, table, entry, strays):
    write(tmp_path / "a.csv", table)
    assert found(tmp_path, "stray-row", {"from": "a.csv", "grader": "text"} | entry) == strays
