import hashlib
from pathlib import Path

import pytest
from support import cli, invoke, write, write_rows

import cujspec
from cujspec import InputError, resume, score
from cujspec.runs.store.folder import open_run
from cujspec.sealing import find_key

SECRETS = ("7654321", "15308642", "1234567", "2469134", "Zanzibar")


@pytest.fixture
def spec(project, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", cujspec.keygen())
    rows = [
        {"id": f"h{i}", "prompt": f"{n} + {n}", "expected": 2 * n} for i, n in enumerate([7654321, 1234567])
    ]
    assert invoke("seal", write_rows(Path("h.jsonl"), rows), "-o", "h.sealed").returncode == 0
    Path("h.jsonl").unlink()
    made = project.spec(1, "plan: {baseline: 0.5}", entry="  - {from: h.sealed, grader: number}\n")
    cujspec.lock_spec(Path(made))
    return made


def assert_nothing_shows(project, *printed):
    texts = [*printed, *(content.decode() for content in project.files().values())]
    assert [secret for secret in (*SECRETS, find_key().reveal()) for text in texts if secret in text] == []


def test_nothing_of_a_sealed_task_is_in_the_clear(project, spec, monkeypatch):
    body = """
        print(right)
        if task == "h1" and not exists("mended"):
            sys.exit(f"ZanzibarError: {prompt}")
        if task == "h0":
            print("Zanzibar", prompt, file=sys.stderr)
    """
    done = [cli("run", spec, "--agent", project.agent(body), "-o", "run"), invoke("status", "run")]
    assert "agent exited with status 1" in done[1].stdout
    assert_nothing_shows(project, *(each.stdout + each.stderr for each in done))
    opened = {row["id"]: row for row in open_run("run", find_key()).records()}
    assert (opened["h0"]["answer"], "ZanzibarError" in opened["h1"]["explanation"]) == ("15308642", True)
    closed = {row["id"]: row for row in open_run("run").records()}
    assert (closed["h0"]["status"], closed["h0"]["output"], closed["t1"]["output"]) == ("correct", None, "2")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="sealed tasks: set CUJSPEC_KEY"):
        patch.delenv("CUJSPEC_KEY")
        resume("run")
    Path("mended").touch()
    assert resume("run").floor.correct == 3
    assert score(spec, "run", "again").floor.correct == 3
    assert_nothing_shows(project)


def test_scored_outputs_are_sealed_in_worker_processes_too(project, spec, monkeypatch):
    monkeypatch.setattr("cujspec.runs.executors.batch._BATCH_ROWS", 1)
    rows = [
        {"id": "t1", "output": "2"},
        {"id": "h0", "output": "Zanzibar 1"},
        {"id": "h1", "error": "Zanzibar"},
    ]
    summary = score(spec, project.outputs(rows), "run", jobs=2)
    assert (summary.floor.correct, summary.floor.incorrect, summary.floor.error) == (1, 1, 1)
    assert_nothing_shows(project, str(summary.as_data()))
    assert hashlib.sha256(Path("out.jsonl").read_bytes()).hexdigest() not in str(project.config())
    assert resume("run").as_data() == summary.as_data()


def test_without_the_key_only_the_open_tasks_are_scored(project, spec, monkeypatch):
    monkeypatch.delenv("CUJSPEC_KEY")
    outputs, notes = project.outputs([{"id": "t1", "output": "2"}, {"id": "h0", "output": "1"}]), []
    with pytest.raises(InputError, match="--split dev"):
        score(spec, outputs, "run")
    assert score(spec, outputs, "run", split="dev", notify=notes.append).floor.scored == 1
    assert "may be sealed" in notes[-1]


def test_a_sealed_output_never_passes_to_an_open_task(project, spec):
    score(spec, project.outputs([{"id": "h0", "output": "15308642"}]), "run")
    write(
        Path("o.cuj.yaml"), "cujspec: 1\nname: o\ntasks: [{id: h0, prompt: p, expected: 1, grader: number}]"
    )
    with pytest.raises(InputError, match="is sealed"):
        score("o.cuj.yaml", "run", "leak")
