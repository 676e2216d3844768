"""`score SPEC RUN`: an earlier run's outputs under a new spec."""

import re
from pathlib import Path

import pytest
from support import write

import cujspec
from cujspec import InputError, resume, run, score
from cujspec.report.text import summary_text

GATED = "plan: {baseline: 0.9}\ngates: [{name: ship, min: 0.9}]"
TASK = "{id: a, prompt: p, expected: 2, vars: {n: 1}, workspace: ws, grader: {type: number}}"


def edit(name, old, new):
    assert old in Path(name).read_text()
    write(Path(name), Path(name).read_text().replace(old, new))


def begun_at(folder, when):
    config = Path(folder, "run_config.json")
    write(config, re.sub(r'(?m)^  "started_at": ".*"', f'  "started_at": "{when}"', config.read_text()))


def test_an_output_to_another_question_is_missing_until_that_task_is_run_again(project):
    spec, agent = project.spec(2, GATED), project.agent()
    run(spec, "old", agent=agent, exploratory=True)
    edit("tasks.jsonl", "2 + 2", "2 * 2")
    cujspec.lock_spec(Path(spec))
    summary = score(spec, "old", "run")
    assert (summary.verdict, summary.floor.correct, summary.floor.missing) == ("inconclusive", 1, 1)
    assert "1 task changed after being answered" in summary.why
    assert "workspace has changed: t2" in summary_text(summary)
    assert resume("run").as_data() == summary.as_data()
    run(spec, "rest", agent=agent, ids="t2")
    assert score(spec, ["old", "rest"], "whole").floor.correct == 2


@pytest.mark.parametrize(
    ("name", "old", "new", "same"),
    [
        ("s.cuj.yaml", "prompt: p", "prompt: q", False),
        ("s.cuj.yaml", "n: 1", "n: true", False),
        ("s.cuj.yaml", "number}", "number, pinned: Digits.}", False),
        ("ws/a.txt", "0", "1", False),
        ("s.cuj.yaml", "workspace: ws", "workspace: copy", True),
        ("s.cuj.yaml", "expected: 2", "expected: 3, lane: b", True),
        ("s.cuj.yaml", "number}", "number, depends: o.jsonl}", True),
    ],
)
def test_only_what_the_agent_was_given_makes_another_question(project, name, old, new, same):
    for folder in ("ws", "copy"):
        write(Path(folder, "a.txt"), "0")
    write(Path("s.cuj.yaml"), f"cujspec: 1\nname: s\ntasks: [{TASK}]")
    score("s.cuj.yaml", project.outputs([{"id": "a", "output": "2"}], "o.jsonl"), "old")
    edit(name, old, new)
    if same:
        assert score("s.cuj.yaml", "old", "run").floor.scored == 1
    else:
        with pytest.raises(InputError, match=r"no output that answers this spec.*\(a\)"):
            score("s.cuj.yaml", "old", "run")
        assert not Path("run").exists()


def test_where_the_outputs_came_from_survives_any_number_of_regradings(project):
    spec, subject = project.spec(1, GATED), write(Path("prompt.txt"), "Be brief.")
    agent = project.agent("assert exists('mended')\nprint(right)")
    run(spec, "first", agent=agent, exploratory=True, subject=[subject])
    Path("mended").touch()
    resume("first", reworked="a stale proxy")
    begun_at("first", "2001-01-01T00:00:00Z")
    cujspec.lock_spec(Path(spec))
    score(spec, "first", "second")
    summary = score(spec, "second", "third")
    assert summary.verdict == "inconclusive" and summary.why.endswith("the outputs are older than the lock")
    first, second = cujspec.summarize_run("third").as_data()["origins"]
    assert (first["registration"], first["attempts"], second["run"]) == ("exploratory", 2, "second")
    text = summary_text(summary)
    for fact in ("first (exploratory, begun 2001", "1 result took more", "a stale proxy", "prompt.txt"):
        assert fact in text
    assert "cannot prove" not in text
    begun_at("first", "2999-01-01T00:00:00Z")
    assert "older" not in score(spec, "first", "fourth").why
