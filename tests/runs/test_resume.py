import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import cli, invoke, write

from cujspec import CujspecError, InputError, resume, run, score, status, summarize_run
from cujspec.runs import start
from cujspec.runs.store import creation
from cujspec.runs.store.folder import open_run

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals and resource limits")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_twenty_kills_at_random_moments_change_nothing(project):
    spec = project.spec(20, "plan: {epochs: 2}\nagent: {max_attempts: 21}")
    agent = project.agent("import time; time.sleep(0.02); print(right + (number * epoch % 3 == 0))")
    whole = run(spec, "whole", agent=agent, jobs=4)
    Path("calls").unlink()
    chance, saved_by = random.Random(6), {}
    for kill in range(20):
        began = Path("run/run_config.json").exists()
        calls = len(project.calls())
        child = project.start(
            *(("resume", "run") if began else ("run", spec, "--agent", agent, "-o", "run")), "-j2"
        )
        # The first kills fall in start-up, and the rest among the attempts.
        if kill < 3:
            project.wait_for(lambda: Path("run/owner.json").exists())
            time.sleep(chance.uniform(0, 0.004))
        else:
            project.wait_for(
                lambda calls=calls, child=child: len(project.calls()) > calls or child.poll() is not None
            )
            time.sleep(chance.uniform(0, 0.06))
        child.kill()
        assert "error" not in child.communicate()[1]
        project.wait_for(lambda: all(is_gone(call[2]) for call in project.calls()[-2:]))
        if Path("run/run_config.json").exists():
            for saved in open_run("run").saved_outputs():
                saved_by.setdefault((saved["id"], saved["epoch"]), len(project.calls()))
    assert saved_by
    assert resume("run").as_data()["floor"] == whole.as_data()["floor"]
    assert project.records() == project.records("whole")
    assert all(number < saved_by.get(call[:2], 10**6) for number, call in enumerate(project.calls()))


@pytest.mark.parametrize("step", ["write_config", "furnish", "write_bundle"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_stop_in_start_up_can_be_finished(project, monkeypatch, step, overwrite):
    spec, outputs, notes = project.spec(), project.outputs(), []
    if overwrite:
        score(spec, project.outputs([{"id": "t3", "output": "6"}], "old.jsonl"), "run")

    def stop(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(creation if step == "write_bundle" else start, step, stop)
        score(spec, outputs, "run", overwrite=overwrite, notify=notes.append)
    summary = resume("run") if "cujspec resume run" in notes[-1] else score(spec, outputs, "run")
    assert (summary.floor.correct, summary.floor.incorrect) == (3, 1)
    assert not list(Path("run").glob("*.replaced")) + list(Path("run").glob("*.tmp"))


def test_a_cut_at_any_line_or_inside_one_is_harmless(project):
    rows = [{"id": f"t{n % 2 + 1}", "output": "é 2"} for n in range(4)]
    score(project.spec(2), project.outputs(rows), "run")
    file = Path("run/status.jsonl")
    whole = file.read_bytes()
    first = whole.index(b"\n")
    for kept in (b"", whole[:9], whole[:first], whole[: first + 1], whole[:-2], whole + b'{"id": "\xc3'):
        file.write_bytes(kept)
        assert resume("run").floor.correct == 2
        assert file.read_bytes().startswith(whole)
    file.write_bytes(whole + whole)
    assert (resume("run").floor.scored, status("run").done) == (4, 4)


def test_a_damaged_line_is_told_of_until_it_is_made_up_for(project):
    score(project.spec(), project.outputs(), "run")
    file = Path("run/status.jsonl")
    file.write_bytes(file.read_bytes().replace(b'"id": "t2"', b'"id": \0') + b'{"id": "cut')
    why = summarize_run("run").why
    assert "1 result errored or is missing" in why and why.endswith("1 line of status.jsonl cannot be read")
    shown = invoke("status", "run").stdout
    assert "1 line of status.jsonl cannot be read" in shown and "cujspec resume run" in shown
    assert resume("run").why == "the spec has no gates"


def test_status_says_how_long_ago_the_last_progress_was(project):
    score(project.spec(), project.outputs(), "run")
    for path in Path("run").iterdir():
        os.utime(path, (time.time() - 3.5 * 86_400,) * 2)
    assert "(3 days ago)" in invoke("status", "run").stdout


@posix_only
def test_under_nohup_a_closed_terminal_stops_nothing(project):
    Path("slow").touch()
    agent = project.agent("hang_while('slow'); print(right)")
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    owner = project.start("run", project.spec(1), "--agent", agent, "-o", "run")
    signal.signal(signal.SIGHUP, before)
    project.wait_for(project.calls)
    owner.send_signal(signal.SIGHUP)
    Path("slow").unlink()
    assert owner.wait() == 0


def test_resuming_a_score_regrades_only_the_graders_errors(project):
    Path("broken").touch()
    outputs = project.outputs([{"id": "t1", "output": "2!"}, {"id": "t2", "output": "5"}])
    assert score(project.spec(2, grader=project.flaky_grader()), outputs, "run").exit_status == 3
    assert status("run").retriable == 1
    Path("broken").unlink()
    assert resume("run").exit_status == 0
    assert len(Path("run/status.jsonl").read_bytes().splitlines()) == 3


def test_a_new_engine_grades_every_output_again_once(project, monkeypatch):
    before = score(project.spec(), project.outputs(), "run")
    records = Path("run/status.jsonl").read_text()
    monkeypatch.setattr("cujspec.lock.engine.__version__", "99")
    resume("run")
    after = resume("run")
    assert (after.floor, open_run("run").edited()) == (before.floor, [])
    assert (after.facts.engine["cujspec"], len(after.facts.regradings)) == ("99", 1)
    assert Path("run/superseded.jsonl").read_text() == records


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("tasks.jsonl", '"expected": 6', '"expected": 7', "spec .* has changed"),
        ("s.cuj.yaml", "grader:", "grdr:", "no longer loads"),
        ("out.jsonl", '"7"', '"6"', "outputs .* have changed"),
        ("prompt.txt", "Be", "Do not be", "subject prompt.txt has changed"),
        ("agent/config.txt", "a", "b", "subject agent has changed"),
    ],
)
def test_a_change_is_refused(project, name, old, new, message):
    subject = [write(Path("prompt.txt"), "Be brief."), write(Path("agent/config.txt"), "a").parent]
    score(project.spec(), project.outputs(), "run", subject=subject)
    before = Path(name).read_text()
    write(Path(name), before.replace(old, new))
    with pytest.raises(CujspecError, match=message):
        resume("run")
    write(Path(name), before)
    write(Path("s.cuj.yaml"), "# A comment decides nothing.\n" + Path("s.cuj.yaml").read_text())
    assert resume("run").accuracy == 0.75


def test_a_run_goes_on_when_the_project_has_moved_or_its_spec_is_gone(project, tmp_path_factory, monkeypatch):
    score(project.spec(), project.outputs(), "run")
    Path("run/status.jsonl").write_bytes(b"")
    moved = tmp_path_factory.mktemp("elsewhere")
    monkeypatch.chdir(moved)
    for name in ("run", "out.jsonl"):
        shutil.move(project.folder / name, moved)
    (project.folder / "s.cuj.yaml").unlink()
    assert resume("run").accuracy == 0.75


def test_a_folder_that_is_no_run_is_left_alone(project):
    Path("plain").mkdir()
    for verb in (resume, status):
        with pytest.raises(InputError, match="is not a run"):
            verb("plain")
    assert not any(Path("plain").iterdir())


def test_one_owner_and_a_kill_buys_no_attempt(project):
    Path("slow").touch()
    spec, agent = (
        project.spec(2, "agent: {max_attempts: 1}"),
        project.agent("hang_while('slow'); print(right)"),
    )
    owner = project.start("run", spec, "--agent", agent, "-o", "run", "-j1")
    project.wait_for(project.calls)
    live = json.loads(cli("status", "run", "--format", "json").stdout)
    assert (live["state"], live["done"], live["total"]) == ("running", 0, 2)
    with pytest.raises(CujspecError, match=f"held by process {live['owner']['pid']}"):
        resume("run")
    with pytest.raises(CujspecError, match="held by"):
        run(spec, "run", agent=agent, overwrite=True)
    owner.kill()
    owner.wait()
    project.wait_for(lambda: is_gone(project.calls()[0][2]) and status("run").state == "dead")
    Path("slow").unlink()
    resume("run")
    assert [call[0] for call in project.calls()] == ["t1", "t2"]
    assert project.records()["t1", 1]["failure_mode"] == "attempt interrupted"
    assert (status("run").state, status("run").retriable) == ("finished", 0)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupt_leaves_no_child_and_no_false_result(project, name):
    Path("slow").touch()
    agent = project.agent("if number > 1: hang_while('slow')\nprint(right)")
    spec = project.spec(3, "agent: {on_failure: incorrect}")
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may be under nohup.
    owner = project.start("run", spec, "--agent", agent, "-o", "run", "-j2")
    signal.signal(signal.SIGHUP, before)
    project.wait_for(lambda: len(project.calls()) == 3)
    owner.send_signal(getattr(signal, name))
    said = owner.communicate()[1]
    assert (owner.returncode, said) == (
        130,
        "stopped. What was finished is kept: go on with `cujspec resume run`\n",
    )
    assert all(is_gone(call[2]) for call in project.calls())
    assert (list(project.records()), status("run").state) == ([("t1", 1)], "stopped")
    Path("slow").unlink()
    assert resume("run").floor.correct == 3


@posix_only
@pytest.mark.parametrize("verb", ["score", "run"])
def test_a_file_that_cannot_grow_stops_the_run_cleanly(project, verb):
    import resource

    rows = [{"id": f"t{n}", "output": f"{'x' * 9000} {2 * n}"} for n in range(1, 5)]
    source = (
        [project.outputs(rows)] if verb == "score" else ["--agent", project.agent("print('x' * 9000, right)")]
    )
    done = subprocess.run(
        [sys.executable, "-B", "-m", "cujspec", verb, project.spec(), *source, "-o", "run"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (done.returncode, "cujspec resume run" in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )
    assert resume("run").floor.correct == len(project.records()) == 4
