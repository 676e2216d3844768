import json
import os
from pathlib import Path

import pytest
from support import cli, invoke, read_rows, write

import cujspec
from cujspec import CujspecError, InputError, limits, resume, run, score
from cujspec.report.text import summary_text


def statuses(project):
    return [row["status"] for _, row in sorted(project.records().items())]


def test_the_command_asks_once_for_each_task_and_epoch(project):
    agent = project.agent("print(right if epoch == 1 else 0)")
    done = cli("run", project.spec(2), "--agent", agent, "--epochs", 2, "-o", "run", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["floor"]["accuracy"], report["attempts"]) == (0, 0.5, 4)
    assert sorted(call[:2] for call in project.calls()) == [("t1", 1), ("t1", 2), ("t2", 1), ("t2", 2)]
    assert project.records()["t2", 1]["output"] == "4"


def test_the_agent_is_told_the_prompt_and_vars_and_no_answer_or_key(project, monkeypatch):
    key = cujspec.keygen()
    monkeypatch.setenv("CUJSPEC_KEY", key)
    task = "{id: ../../up, prompt: 1 é, vars: {v: 1.50}, expected: 31337, aliases: [42424], grader: number}"
    write(Path("s.cuj.yaml"), f"cujspec: 1\nname: s\ntasks: [{task}]")
    body = """
        import json
        told = json.load(open(os.environ["CUJSPEC_TASK_FILE"]))
        print(json.dumps([told, prompt, os.listdir(), sorted(os.listdir("..")), dict(os.environ)]))
    """
    run("s.cuj.yaml", "run", agent=project.agent(body), agent_output="json")
    *seen, env = project.records()["../../up", 1]["output"]
    told = {"id": "../../up", "epoch": 1, "prompt": "1 é", "vars": {"v": 1.5}, "turn": 1, "workspace": None}
    told |= {"messages": [{"role": "user", "content": "1 é"}], "session": seen[0]["session"]}
    assert seen == [told, "1 é", [], ["task.json", "tmp", "work"]]
    assert not {key, "31337", "42424"} & set(env.values())


def test_changes_to_a_fresh_workspace_are_saved_with_the_output(project):
    write(Path("ws/a.txt"), "0")
    write(Path("ws/old.txt"), "x")
    spec = project.spec(2, grader="{type: number, source: {file: a.txt}}", entry="    workspace: ws\n")
    body = "os.remove('old.txt'); open('a.txt', 'w').write(str(right)); print('done')"
    run(spec, "run", agent=project.agent(body), jobs=1)
    assert statuses(project) == ["correct", "correct"]
    saved = read_rows(Path("run/outputs.jsonl"))[1]
    assert saved["output"] == {"files": {"a.txt": "4", "old.txt": None}, "output": "done"}
    assert Path("ws/a.txt").read_text() == "0"
    assert score(spec, "run", "again").accuracy == 1


@pytest.mark.parametrize("command", ["python -S -m agent", "python -S ./agent.py --x=agent.py 'a b'"])
def test_the_agents_own_files_are_found_from_the_workspace(project, command):
    project.agent("assert all(os.path.exists(a[4:]) for a in sys.argv[1:2]); print(right)")
    assert run(project.spec(1), "run", agent=command).accuracy == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-agent", "not on the PATH"),
        ("agent.py", r"write \./agent.py"),
        ("./absent", "no file"),
        ("python agent.py | tail", "not run by a shell"),
        ("echo $CUJSPEC_EPOCH", "not run by a shell"),
        ("A=1 python agent.py", "not run by a shell"),
        ("python 'agent.py", "not closed"),
        (" ", "empty"),
    ],
)
def test_a_command_that_cannot_work_is_refused_before_the_run(project, command, message):
    project.agent()
    with pytest.raises(InputError, match=message):
        run(project.spec(), "run", agent=command)
    assert not Path("run").exists()


def test_a_graders_failure_never_costs_a_second_call(project):
    Path("broken").touch()
    run(project.spec(2, grader=project.flaky_grader()), "run", agent=project.agent("print(f'{right}!')"))
    assert statuses(project) == ["error", "error"]
    Path("broken").unlink()
    assert resume("run").accuracy == 1
    assert len(project.calls()) == 2


def test_only_errors_are_retried_and_only_up_to_max_attempts(project):
    body = """
        if task == "t3" or (task == "t2" and not exists("mended")):
            sys.exit("ConnectionError: refused")
        print(right if exists("mended") else 0)
    """
    assert run(project.spec(3), "run", agent=project.agent(body)).exit_status == 3
    Path("mended").touch()
    for _ in range(4):
        summary = resume("run")
    assert statuses(project) == ["incorrect", "correct", "error"]
    assert sorted(call[0] for call in project.calls()) == ["t1", "t2", "t2", "t3", "t3", "t3"]
    assert (summary.facts.attempts, summary.facts.retried) == (6, 2)
    dead_end = "1 error has no attempt left (`agent.max_attempts`): start a new run"
    assert dead_end in summary.why
    assert dead_end in invoke("status", "run").stdout
    assert resume("run", reworked="nothing is retried").facts.reworks == []


def test_failures_that_count_as_incorrect_are_final_even_if_the_record_is_lost(project):
    spec = project.spec(2, "agent: {on_failure: incorrect, timeout: 1.5}")
    Path("slow").touch()
    agent = project.agent("print(right, flush=True)\nif task == 't2': hang_while('slow')\nsys.exit(1)")
    run(spec, "run", agent=agent)
    before, calls = project.records(), project.calls()
    assert statuses(project) == ["incorrect", "incorrect"]
    assert before["t2", 1]["reason"] == "limit_exceeded"
    Path("run/status.jsonl").write_bytes(b"")
    resume("run")
    assert (project.records(), project.calls()) == (before, calls)


def test_too_much_output_is_the_agents_own_failure(project, monkeypatch):
    monkeypatch.setattr(limits, "OUTPUT_CHARACTERS", 1000)
    run(project.spec(1), "run", agent=project.agent("print('x' * 5000, right)"))
    assert project.records()["t1", 1]["reason"] == "limit_exceeded"


def test_a_transcript_is_read_and_broken_json_is_a_failure(project):
    body = """print({"t1": '[{"role": "assistant", "content": "2"}]', "t2": "log line 4", "t3": ""}[task])"""
    run(project.spec(3), "run", agent=project.agent(body), agent_output="json")
    assert statuses(project) == ["correct", "error", "incorrect"]


def test_a_workspace_that_cannot_be_made_costs_no_attempt(project):
    write(Path("ws/a.txt"), "0")
    write(
        Path("ws/setup.py"), f"import os, sys\nsys.exit(os.path.exists({str(Path('broken').absolute())!r}))"
    )
    Path("broken").touch()
    entry = "    workspace: {path: ws, setup: [python, -S, setup.py]}\n"
    spec = project.spec(1, "agent: {max_attempts: 1, on_failure: incorrect}", entry=entry)
    run(spec, "run", agent=project.agent())
    assert project.records()["t1", 1]["failure_mode"] == "workspace not ready"
    Path("broken").unlink()
    assert resume("run").accuracy == 1


def test_a_run_whose_first_tasks_all_error_stops_early(project):
    agent, notes = project.agent("assert exists('mended')\nprint(right)"), []
    summary = run(project.spec(8), "run", agent=agent, jobs=1, notify=notes.append)
    assert (len(project.calls()), summary.exit_status) == (5, 3)
    assert "stopped early" in notes[-1]
    assert cujspec.status("run").state == "stopped"
    Path("mended").touch()
    assert resume("run").floor.correct == 8


def test_a_run_that_goes_bad_after_a_success_stops_too(project):
    agent, notes = project.agent("assert number in (1, 8)\nprint(right)"), []
    run(project.spec(30), "run", agent=agent, jobs=1, notify=notes.append)
    assert len(project.calls()) == 28
    assert "after 20 errors in a row" in notes[-1]


@pytest.mark.parametrize("absolute", [False, True])
def test_an_agent_edited_between_resumes_is_on_record(project, absolute):
    agent = project.agent("assert number == 1\nprint(0)")
    name = (project.folder / "agent.py").as_posix() if absolute else "agent.py"
    run(project.spec(2), "run", agent=agent.replace("agent.py", name))
    assert resume("run").facts.agent_edits == []
    project.agent()
    [edit] = resume("run").as_data()["agent_edits"]
    assert (edit["changed"], edit["scored"]) == ([name], 1)
    project.agent("print('it is never asked')")
    assert summary_text(resume("run")).count("agent.py, after ") == 1


def test_a_task_id_names_no_path(project, tmp_path_factory, monkeypatch):
    outer = tmp_path_factory.mktemp("outer")
    deep = outer / "a/b/c"
    write(deep / "ws/a.txt", "0")
    monkeypatch.chdir(deep)
    monkeypatch.setenv("TMPDIR", str(deep))
    monkeypatch.setattr("tempfile.tempdir", None)
    ids = ["../x", "../../x", "..", (outer / "x").as_posix(), "..\\x"]
    tasks = [
        {"id": each, "prompt": "p", "expected": 2, "workspace": "ws", "grader": "number"} for each in ids
    ]
    write(Path("s.cuj.yaml"), json.dumps({"cujspec": 1, "name": "s", "tasks": tasks}))
    assert run("s.cuj.yaml", "run", agent="python -S -c 'print(2)'").floor.correct == 5
    assert score("s.cuj.yaml", "run", "again").floor.correct == 5
    cujspec.write_report("again", "r.html")
    assert [path for path in outer.rglob("*") if path.name.startswith("x") or path.stem.endswith("\\x")] == []
    assert [path for path in outer.rglob("*") if path.is_file() and deep not in path.parents] == []


def test_two_failure_modes_need_a_rework_for_each_new_crop(project):
    agent = project.agent("sys.exit('HTTP 429 for ' + task if number < 3 else 'KeyError: x')")
    run(project.spec(3), "run", agent=agent)
    with pytest.raises(CujspecError, match=r"(?s)2 errors: .*rate limit.*1 error: .*KeyError.*--reworked"):
        resume("run")
    with pytest.raises(InputError):
        resume("run", reworked=" ")
    assert len(project.calls()) == 3
    shown = invoke("status", "run").stdout
    assert "t3, epoch 1" in shown and "KeyError: x" in shown and "--reworked" in shown
    assert resume("run", reworked="a stale proxy").facts.reworks[0]["note"] == "a stale proxy"
    with pytest.raises(CujspecError, match="2 failure modes"):
        resume("run")


def test_a_lock_fixes_the_epochs(project):
    spec = project.spec(1, "plan: {baseline: 0.5, epochs: 2}")
    cujspec.lock_spec(Path(spec))
    with pytest.raises(CujspecError, match="locked plan has 2 epochs"):
        run(spec, "run", agent=project.agent(), epochs=5)
    assert run(spec, "run", agent=project.agent()).floor.correct == 2


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_a_shell_can_be_asked_for(project):
    assert run(project.spec(1), "run", agent='sh -c "echo $((CUJSPEC_EPOCH * 2)) | cat"').accuracy == 1
