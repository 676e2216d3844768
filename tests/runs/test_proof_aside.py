"""A small proof is made in another process while the first outputs are graded. No user can tell."""

import json
from pathlib import Path

import pytest

from cujspec import InputError, SpecError, score
from cujspec.api import proving
from cujspec.processes.forks import Errand, can_fork
from cujspec.runs.store.chain import inspect_chain

BROKEN = "{type: number, fixtures: {good: [seven hundred]}}"


@pytest.fixture
def errands(monkeypatch):
    """Each proof made aside. It seems to run for ever, so that all the outputs are graded meanwhile."""
    if not can_fork():
        pytest.skip("this process cannot fork")
    made = []
    monkeypatch.setattr(Errand, "is_running", lambda _: True)
    monkeypatch.setattr(proving, "Errand", lambda work: made.append(Errand(work)) or made[-1])
    return made


def many(project, more=()):
    rows = [{"id": f"t{n % 4 + 1}", "output": [str(n % 9), "", "It is 4."][n % 3]} for n in range(200)]
    return project.outputs([*rows, {"id": "t1", "error": "boom"}, *more])


@pytest.mark.parametrize("room", [1 << 20, 5000])
def test_the_records_and_the_report_are_those_of_one_process(project, errands, monkeypatch, room):
    monkeypatch.setattr("cujspec.runs.score._MOST_EARLY_CHARACTERS", room)
    spec, outputs = project.spec(), many(project)
    one, two = (score(spec, outputs, f"run{jobs}", jobs=jobs).as_data() for jobs in (1, 2))
    assert len(errands) == 1
    assert Path("run1/status.jsonl").read_bytes() == Path("run2/status.jsonl").read_bytes()
    assert json.dumps(one).replace("run1", "run2") == json.dumps(two)
    assert inspect_chain(Path("run2")).differences == []


@pytest.mark.parametrize("more", [[], [{"id": "nobody", "output": "1"}]])
def test_a_refused_spec_leaves_nothing_and_is_named_before_a_bad_row(project, errands, more):
    spec, outputs = project.spec(grader=BROKEN), many(project, more)
    before = project.files(".")
    with pytest.raises(SpecError, match="seven hundred"):
        score(spec, outputs, "run", jobs=2)
    assert (len(errands), project.files("."), Path("run").exists()) == (1, before, False)


def test_a_refused_spec_or_a_bad_row_spares_the_run_that_it_would_replace(project, errands):
    score(project.spec(), project.outputs(), "run", jobs=1)
    before = project.files()
    with pytest.raises(InputError, match="nobody"):
        score(project.spec(), many(project, [{"id": "nobody", "output": "1"}]), "run", jobs=2, overwrite=True)
    with pytest.raises(SpecError):
        score(project.spec(grader=BROKEN), many(project), "run", jobs=2, overwrite=True)
    assert (len(errands), project.files()) == (2, before)


def test_a_proof_whose_process_dies_is_made_again(project, errands, monkeypatch):
    monkeypatch.setattr(proving, "Errand", lambda _: Errand(lambda _: 1 / 0))
    with pytest.raises(SpecError, match="seven hundred"):
        score(project.spec(grader=BROKEN), many(project), "run", jobs=2)


def test_no_code_of_the_spec_and_no_holdout_meets_an_output_before_the_proof(project, errands):
    score(project.spec(grader=project.flaky_grader()), project.outputs(), "code", jobs=2)
    held_out = "  - {id: h, prompt: 9 + 9, expected: 18, split: holdout, grader: number}\n"
    score(project.spec(entry=held_out), project.outputs(), "held", jobs=2)
    assert errands == []
