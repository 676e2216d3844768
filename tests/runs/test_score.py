import json
import os
from pathlib import Path

import psutil
import pytest
from support import cli, invoke, read_rows, write

import cujspec
from cujspec import CujspecError, InputError, score
from cujspec.processes.forks import can_fork
from cujspec.runs.executors import batch as grading
from cujspec.runs.executors import pool
from cujspec.runs.store.folder import open_run

GATED = "plan: {baseline: 0.5}\ngates: [{name: ship, metric: accuracy, min: 0.7}]"
HELD_OUT = "  - {id: h, prompt: 9 + 9, expected: 18, split: holdout, grader: number}\n"


def counts(summary):
    floor = summary.as_data()["floor"]
    return tuple(floor[name] for name in ("correct", "incorrect", "error", "missing"))


def test_the_command_writes_a_folder_that_stands_alone(project):
    done = invoke("score", project.spec(), project.outputs(), "-o", "run", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["floor"]["accuracy"]) == (0, 0.75)
    assert project.records()["t2", 1] == {
        "id": "t2", "epoch": 1, "lane": "even", "status": "correct", "reason": None, "answer": "4",
        "explanation": "", "score": 1.0, "parts": None, "strict": True, "basis": "inferred",
        "output": "It is 4.",
        "failure_mode": None,
    }  # fmt: skip
    assert project.config()["task_ids"] == ["t1", "t2", "t3", "t4"]
    for name in ("s.cuj.yaml", "tasks.jsonl", "out.jsonl"):
        Path(name).unlink()
    Path("run").rename("moved")
    report = json.loads(cli("report", "moved", "--format", "json").stdout)
    assert report["floor"] == json.loads(done.stdout)["floor"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("o.jsonl", '\ufeff{"id": "t1", "output": "2"}\r\n\r\n{"id": "t2", "output": 5}'),
        ("o.jsonl", '{"id": "t1", "output": "2"}\n  {"ID": " t2 ", "Output": "5", "Epoch": 1.0}\n'),
        ("o.jsonl", '{"id": "t1", "output": 2, "error": null}\n{"id": "t2", "output": null, "error": ""}\n'),
        ("o.json", '[{"id": "t1", "output": "2", "epoch": "1"}, {"id": "t2", "output": "5"}]'),
        ("o.csv", '\ufeffMy results\r\n\r\nID;Output;Error\r\nt1;"It is\r\n2";None\r\n;;\r\nt2;5;FALSE\r\n'),
        ("o.tsv", "id\tepoch\toutput\nt1\t1\t2\nt2\t\t5\n"),
    ],
)
def test_files_as_people_save_them(project, name, content):
    Path(name).write_bytes(content.encode())
    assert counts(score(project.spec(2), name, "run")) == (1, 1, 0, 0)


def test_a_numeric_id_is_text(project):
    write(Path("n.cuj.yaml"), "cujspec: 1\ntasks: [{id: 7, prompt: p, expected: 1, grader: number}]\nname: n")
    assert counts(score("n.cuj.yaml", project.outputs([{"id": 7, "output": "1"}]), "run")) == (1, 0, 0, 0)
    with pytest.raises(InputError, match=r"no task `7.0`: did you mean `7`"):
        score("n.cuj.yaml", project.outputs([{"id": 7.0, "output": "1"}]), "float")


@pytest.mark.parametrize(
    ("grader", "expected", "output"),
    [
        ("number", 4, "It is not 3.\n\nAnswer: 4\n"),
        ({"type": "number", "extract": "last_line"}, 4, "3\n4\n"),
        ({"type": "number", "extract": {"regex": "(?m)^n=(.+)$"}, "frame": "n={answer}"}, 4, "n=4\nBye"),
        ({"type": "exact", "pinned": "As is."}, "a\nb", "a\nb"),
        ({"type": "exact", "pinned": "As is."}, "a\r\nb", "a\nb"),
        ("text", "Lisbon", "Let me see.\n\nAnswer:\nLisbon\n"),
        ({"type": "list", "of": "text"}, ["rug", "lamp"], "- Rug\n- Lamp\n"),
        ("json", {"a": 1}, '```json\n{"a":\n1}\n```\n'),
        (
            {"type": "regex", "pattern": "a\\nb$", "fixtures": [{"good": ["a\nb"], "bad": ["c"]}]},
            None,
            "a\nb",
        ),
    ],
)
def test_crlf_changes_no_verdict(project, grader, expected, output):
    task = {"id": "a", "prompt": "p", "grader": grader} | ({"expected": expected} if expected else {})
    write(Path("s.cuj.yaml"), json.dumps({"cujspec": 1, "name": "s", "tasks": [task]}))
    crlf = output.replace("\n", "\r\n")
    outputs = [output, crlf, [{"role": "assistant", "content": crlf}]]
    score("s.cuj.yaml", project.outputs([{"id": "a", "output": each} for each in outputs]), "run")
    assert [row["status"] for row in project.records().values()] == ["correct"] * 3


def test_map_renames_columns(project):
    rows = [{"task_id": "t1", "id": "other", "reply": "2", "output": "9", "trial": 2}]
    maps = ("--map", "id=task_id,output=reply", "--map", "epoch=trial")
    assert invoke("score", project.spec(1), project.outputs(rows), "-o", "run", *maps).returncode == 3
    assert [(cell, row["status"]) for cell, row in project.records().items()] == [(("t1", 2), "correct")]


def test_repeated_ids_are_epochs_across_files_and_gaps_are_missing(project):
    second = project.outputs([{"id": "t3", "output": "6"}], "more.jsonl")
    summary = score(project.spec(), [project.outputs(), second], "run")
    assert (counts(summary), summary.exit_status) == ((4, 1, 0, 3), 3)
    assert project.records()["t3", 2]["status"] == "correct"


@pytest.mark.parametrize(("policy", "expected"), [("error", (0, 1, 2, 0)), ("incorrect", (0, 3, 0, 0))])
def test_error_rows_count_as_the_policy_says_and_null_is_no_response(project, policy, expected):
    rows = [{"id": "t1", "error": "HTTP 429"}, {"id": "t2", "output": "4", "error": {"code": 1}}]
    outputs = project.outputs([*rows, {"id": "t3", "output": None}])
    spec = project.spec(3, f"agent: {{on_failure: {policy}}}")
    assert counts(score(spec, outputs, "run")) == expected
    assert project.records()["t3", 1]["reason"] == "no_response"
    assert counts(score(spec, "run", "again")) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "t22", "output": "4"}', "no task `t22`: did you mean `t2`"),
        ('{"id": "t1", "epoch": 1, "output": "4"}', "second output for epoch 1"),
        ('{"id": "t2", "epoch": 0, "output": "4"}', "add 1 to every epoch"),
        ('{"id": "t2", "epoch": 2026, "output": "4"}', "2,024 of the epochs below it have no row"),
        ('{"id": "t2", "epoch": 1.5, "output": "4"}', "not a whole number"),
        ('{"id": "t2", "epoch": true, "output": "4"}', "not a whole number"),
        ('{"id": "t2", "epoch": NaN, "output": "4"}', "not a whole number"),
        ('{"id": "t2", "epoch": 1e999999, "output": "4"}', "not a whole number"),
        ('{"id": "t2", "completion": "4"}', "--map output=completion"),
        ('{"task_id": "t2", "output": "4"}', "--map id=task_id"),
        ('{"id": null, "output": "4"}', "`id` is blank"),
        ('["t2", "4"]', "not a mapping"),
        ('{"id": "t2", "output": "4"} {"id": "t3", "output": "6"}', "not valid JSON"),
        ('{"id": "t2", "outp', "not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_row_names_its_line_and_leaves_no_folder(project, line, message):
    write(Path("o.jsonl"), '{"id": "t1", "output": "2"}\n\n' + line + "\n")
    with pytest.raises(InputError, match=f"o.jsonl:3.*{message}"):
        score(project.spec(), "o.jsonl", "run")
    assert not Path("run").exists()


def test_bad_files_and_maps(project):
    spec, outputs = project.spec(), project.outputs()
    Path("wide.jsonl").write_bytes(Path(outputs).read_text().encode("utf-16"))
    for paths, columns, message in [
        ("wide.jsonl", {}, "not UTF-8"),
        (project.outputs([], "empty.jsonl"), {}, "has no rows"),
        ("-", {}, "cannot be read from stdin"),
        ("absent.jsonl", {}, "no such file"),
        ([outputs, f"./{outputs}"], {}, "given twice"),
        (outputs, {"task_id": "id"}, "no such name"),
        (outputs, {"epoch": "trial"}, "no `trial`"),
    ]:
        with pytest.raises(InputError, match=message):
            score(spec, paths, "run", columns=columns)
        assert not Path("run").exists()


def test_odd_text_survives(project):
    texts = ["\ud83d \0 \x1b[2J \u2028 2", {"n": [1.5, None]}, 'q"\\\n6']
    score(
        project.spec(3), project.outputs({"id": f"t{n}", "output": t} for n, t in enumerate(texts, 1)), "run"
    )
    assert [row["output"] for row in project.records().values()] == texts
    assert [row["output"] for row in open_run("run").records()] == texts


def test_an_output_too_deep_to_write_again_is_the_models_failure(project):
    write(Path("o.jsonl"), '{"id": "t1", "output": ' + "[" * 600 + "1.5" + "]" * 600 + "}\n")
    score(project.spec(1), "o.jsonl", "run")
    assert project.records()["t1", 1]["reason"] == "limit_exceeded"


@pytest.mark.parametrize("name", ["run/run_config.json", "run/owner.json", "run/status.jsonl", "run"])
def test_a_foreign_folder_is_never_written(project, name):
    spec, outputs, agent = project.spec(), project.outputs(), project.agent()
    write(Path(name), '{"format": 1}')
    before = project.files(".")
    with pytest.raises(InputError, match="did not write"):
        score(spec, outputs, "run", overwrite=True)
    with pytest.raises(InputError, match="did not write"):
        cujspec.run(spec, "run", agent=agent, overwrite=True)
    assert project.files(".") == before


def test_outputs_that_were_put_into_a_scored_run_are_not_overwritten(project):
    score(project.spec(), project.outputs(), "run")
    project.outputs(name="run/outputs.jsonl")
    with pytest.raises(InputError, match=r"did not write run.outputs.jsonl"):
        score("s.cuj.yaml", "out.jsonl", "run", overwrite=True)


def test_an_earlier_run_goes_only_with_overwrite_and_good_input(project):
    spec = project.spec()
    score(spec, project.outputs(), "run")
    write(Path("run/mine.txt"), "notes")
    before = project.files()
    with pytest.raises(CujspecError, match=r"cujspec resume run.*--overwrite"):
        score(spec, "out.jsonl", "run")
    with pytest.raises(InputError, match="no task"):
        score(spec, project.outputs([{"id": "x", "output": ""}], "bad.jsonl"), "run", overwrite=True)
    with pytest.raises(InputError, match="in the folder to be written"):
        score(spec, "run", "run", overwrite=True)
    assert project.files() == before
    score(spec, project.outputs([{"id": "t3", "output": "6"}]), "run", overwrite=True)
    assert list(project.records()) == [("t3", 1)]
    assert project.files().keys() == before.keys()


def test_excluded_and_held_out_rows_are_skipped_and_told(project):
    spec, notes = project.spec(more="exclude: {t3: wrong answer}", entry=HELD_OUT), []
    held_out = project.outputs([{"id": "h", "output": "18"}], "h.jsonl")
    assert counts(score(spec, [project.outputs(), held_out], "run", notify=notes.append)) == (3, 0, 0, 0)
    assert "skipped 1 row of excluded tasks" in notes
    assert any("1 row of the holdout" in note for note in notes)


def test_gates_need_a_matching_lock(project):
    spec, outputs = project.spec(more=GATED), project.outputs()
    with pytest.raises(CujspecError, match="no lock"):
        score(spec, outputs, "run")
    assert not Path("run").exists()
    assert score(spec, outputs, "free", exploratory=True).verdict == "ungated"
    cujspec.lock_spec(Path(spec))
    summary = score(spec, outputs, "run")
    assert (summary.verdict, summary.registration) == ("passed", "locked")
    assert Path("run/spec.cuj.lock").read_bytes() == Path("s.cuj.lock").read_bytes()
    with pytest.raises(InputError, match=r"twice.jsonl:5: `t1` is repeated.*locked plan has 1 epoch"):
        score(spec, project.outputs(read_rows(Path(outputs)) * 2, "twice.jsonl"), "twice")
    project.spec(more=GATED.replace("0.7", "0.6"))
    with pytest.raises(CujspecError, match="changed since it was locked"):
        score(spec, outputs, "lowered")


@pytest.mark.parametrize(
    ("choice", "ids"),
    [({"lanes": "odd"}, ["t1", "t3"]), ({"ids": ["t4,t2"]}, ["t2", "t4"]), ({"limit": 1}, ["t1"])],
)
def test_picking_tasks_is_exploratory(project, choice, ids):
    cujspec.lock_spec(Path(project.spec(more=GATED)))
    summary = score("s.cuj.yaml", project.outputs(), "run", **choice)
    assert (summary.registration, [cell[0] for cell in project.records()]) == ("exploratory", ids)


def test_each_scoring_of_the_holdout_is_counted_but_not_a_refused_one(project):
    spec = project.spec(more=GATED, entry=HELD_OUT)
    cujspec.lock_spec(Path(spec))
    files = [project.outputs(), project.outputs([{"id": "h", "output": "0"}], "h.jsonl")]
    dev = score(spec, files, "dev", split="dev")
    assert (dev.verdict, dev.facts.holdout_count) == ("inconclusive", None)
    with pytest.raises(InputError):
        score(spec, [*files, project.outputs([{"id": "x", "output": ""}], "bad.jsonl")], "bad")
    assert [score(spec, files, name).facts.holdout_count for name in "ab"] == [1, 2]
    assert cujspec.resume("a").facts.holdout_count == 1
    for refused in ({"split": "holdout", "exploratory": True}, {"ids": "h"}):
        with pytest.raises(CujspecError, match="holdout"):
            score(spec, files, "c", **refused)


def test_the_run_keeps_what_it_was_held_against(project):
    spec = project.spec(more="plan: {baseline: 0.5}\ngates: [{name: g, metric: accuracy, max_drop: 0.1}]")
    cujspec.lock_spec(Path(spec))
    perfect = project.outputs([{"id": f"t{n}", "output": 2 * n} for n in range(1, 5)], "old.jsonl")
    score(spec, perfect, "old")
    assert score(spec, project.outputs(), "run", against="old").verdict == "failed"
    Path("old").rename("gone")
    assert json.loads(invoke("report", "run", "--format", "json").stdout)["verdict"] == "failed"


def test_a_dir_is_read_only_for_a_task_with_a_workspace(project):
    write(Path("ws/a.txt"), "0")
    write(Path("results/fix/a.txt"), "2")
    more = "  - {id: w, prompt: p, expected: 2, workspace: ws, grader: {type: number, source: {file: a.txt}}}"
    rows = [{"id": name, "output": {"dir": "fix"}} for name in ("w", "t1")]
    score(project.spec(1, more), project.outputs(rows, "results/o.jsonl"), "run")
    records = project.records()
    assert (records["w", 1]["status"], records["w", 1]["output"]) == ("correct", {"files": {"a.txt": "2"}})
    assert records["t1", 1]["output"] == {"dir": "fix"}


def test_an_earlier_runs_outputs_are_graded_under_a_new_spec(project):
    score(project.spec(), project.outputs(), "run")
    spec = project.spec(grader="{type: number, tolerance: {abs: 1}}")
    assert counts(score(spec, "run", "again")) == (4, 0, 0, 0)


@pytest.mark.parametrize("kind", ["Copy", "_Subprocess"])
def test_processes_give_the_bytes_and_the_report_of_one(project, monkeypatch, kind):
    if kind == "Copy" and not can_fork():
        pytest.skip("this process cannot fork")
    monkeypatch.setattr(grading, "_BATCH_ROWS", 7)
    monkeypatch.setattr("cujspec.api.proving.can_fork", lambda: False)  # Or these few are graded meanwhile.
    monkeypatch.setattr("cujspec.runs.score.can_fork", lambda: kind == "Copy")
    started, start, others = [], getattr(pool, kind), psutil.Process().children()
    monkeypatch.setattr(pool, kind, lambda *args: started.append(start(*args)) or started[-1])
    rows = [{"id": f"t{n % 4 + 1}", "output": [str(n % 9), "", 2.4][n % 3]} for n in range(100)]
    spec, outputs = project.spec(), project.outputs([*rows, {"id": "t1", "error": "boom"}])
    one, three = (score(spec, outputs, f"run{jobs}", jobs=jobs).as_data() for jobs in (1, 3))
    assert Path("run1/status.jsonl").read_bytes() == Path("run3/status.jsonl").read_bytes()
    assert json.dumps(one).replace("run1", "run3") == json.dumps(three)
    assert len(started) == 3
    assert set(psutil.Process().children()) <= set(others)


def test_graders_that_start_programs_keep_the_order_in_threads(project):
    write(Path("two.py"), "import sys\nsys.exit(sys.stdin.read().strip() != '2')")
    grader = "{type: command, run: [python, -S, two.py], pinned: Only the number., depends: two.py}"
    outputs = project.outputs([{"id": "t1", "output": text} for text in "212212"])
    score(project.spec(1, grader=grader), outputs, "run", jobs=3)
    assert [(row["epoch"], row["score"]) for row in project.records().values()] == [
        *enumerate([1, 0, 1, 1, 0, 1], 1)
    ]


def test_rows_in_memory_write_nothing(project):
    suite = cujspec.load(project.spec(more=GATED))
    before = project.files(".")
    summary = suite.score({"id": f"t{n}", "output": 4.0} for n in (1, 2, 2))
    assert (counts(summary), summary.verdict) == ((2, 1, 0, 5), "ungated")
    with pytest.raises(InputError, match="row 1: there is no task"):
        suite.score([{"id": "x", "output": ""}])
    with pytest.raises(InputError, match=r"rename `task_id` to `id`$"):
        suite.score([{"task_id": "t1", "output": ""}])
    assert project.files(".") == before


@pytest.mark.parametrize("none", ["0.0", "<NA>", "#N/A", "-", "NaN"])
def test_an_error_cell_that_says_there_is_none(project, none):
    rows = project.outputs([{"id": "t1", "output": "2", "error": none}])
    assert counts(score(project.spec(1), rows, "run")) == (1, 0, 0, 0)


def test_a_loop_of_links_is_refused_as_a_place_to_write(project):
    Path("loop").symlink_to("loop")
    score(project.spec(), project.outputs(), "run")
    for done in (
        invoke("score", project.spec(), project.outputs(), "-o", "loop"),
        invoke("report", "run", "-o", "loop"),
    ):
        assert done.returncode in (1, 2) and done.stderr.splitlines()[-1].startswith("error: loop")


def test_an_agent_that_prints_utf_16_is_an_error_and_no_wrong_answer(project):
    agent = project.agent("sys.stdout.buffer.write(str(right).encode('utf-16'))")
    assert invoke("run", project.spec(1), "--agent", agent, "-o", "run").returncode == 3
    assert project.records()["t1", 1]["failure_mode"] == "agent printed UTF-16"


def test_verify_refuses_a_folder_that_was_named_and_holds_no_lock(project):
    assert (invoke("verify").returncode, invoke("verify", ".").returncode) == (0, 1)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_as_outputs(project):
    os.mkfifo("pipe.jsonl")
    with pytest.raises(InputError, match="save them to a file"):
        score(project.spec(), "pipe.jsonl", "run")
