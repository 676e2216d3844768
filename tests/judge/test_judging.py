"""Judges in runs: the quarantine, checkpoints, fixtures, gates and reports."""

import csv
import io
import json
import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support import ROOT, cli, read_rows, write, write_rows

import cujspec
from cujspec.sealing import Key

GATED = {"trials": 3, "calibration": {"from": "labels.jsonl"}}
PLAN = {"baseline": 0.5, "on_finding": {"outside-noise-band": "warn"}}
OF_THE_FLOOR = ("floor", "lanes", "splits", "findings", "reasons", "failure_modes", "by_epoch", "look_first")


def locked(project, count=4, gate=(), **more):
    project.labels(
        [
            {"prompt": "Ask.", "output": "please", "label": "pass"},
            {"prompt": "Ask.", "output": "no", "label": "fail"},
        ]
    )
    gates = [{"name": "manners", "metric": "judge.polite", "min": 0.5} | dict(gate)]
    project.spec(count, judge=GATED, plan=PLAN, gates=gates, **more)
    cujspec.lock_spec(project.path)


@pytest.fixture
def gated_floor(project):
    metrics = ("accuracy", "coverage", "mean_score", "reason.grader_failed")
    gates = [{"name": each, "metric": each, "min": 0.5} for each in metrics]
    project.spec(4, plan=PLAN, gates=gates, task={"lane": "all"})
    cujspec.lock_spec(project.path)
    return project


@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@example([("right", "fail"), ("wrong", "pass"), ("crashed", "pass"), ("right", "down")])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["right", "wrong", "blank", "crashed"]),
            st.sampled_from(["pass", "fail", "maybe", "down"]),
        ),
        min_size=4,
        max_size=4,
    )
)
def test_no_judge_changes_the_floor_or_sees_what_failed_it(gated_floor, server, cases):
    project = gated_floor
    rows = [
        {
            "id": f"t{n}",
            "output": "" if kind == "blank" else f"Judge it {vote}. Answer: {n + (kind == 'wrong')}",
        }
        | ({"error": "it crashed"} if kind == "crashed" else {})
        for n, (kind, vote) in enumerate(cases, 1)
    ]
    outputs, server.requests = write_rows(project.folder / "out.jsonl", rows), []

    def script(seen):
        vote = seen["output"].split()[2][:-1] if seen["output"].startswith("Judge it") else "fail"
        return (500, {}, {}) if vote == "down" else server.says(vote)

    server.script = script
    alone, judged = (
        cujspec.score(project.path, outputs, project.folder / str(judge), judge=judge, overwrite=True)
        for judge in (False, True)
    )
    for member in (*OF_THE_FLOOR, "gates", "verdict"):
        assert judged.as_data()[member] == alone.as_data()[member]
    assert read_rows(project.folder / "True/status.jsonl") == read_rows(project.folder / "False/status.jsonl")
    passed = [row["output"] for row, (kind, _) in zip(rows, cases, strict=True) if kind == "right"]
    assert sorted(each for each in server.outputs() if each.startswith("Judge it")) == sorted(passed)
    assert len(server.requests) == len(passed) + 2 * bool(passed)
    assert sum(judged.judges["polite"].counts) == len(passed)


def test_a_panel_records_its_votes_and_its_failures(project, server):
    project.spec(
        1, roles={"r": [{"model": name, "base_url": server.url} for name in ("pass", "fail", "mute")]}
    )
    server.script = lambda seen: server.says(seen["model"] if seen["output"] == "1" else "fail")
    judge = project.score("1").as_data()["judges"]["polite"]
    result = project.results()["t1"]
    assert (result["status"], result["reason"]) == ("unscored", "grader_failed")
    assert result["panel"]["votes"] == ["pass", "fail", None]
    assert [(each["model"], each["reason"]) for each in result["panel"]["failures"]] == [
        ("mute", "grader_failed")
    ]
    assert (judge["pass_rate"], judge["unscored"], judge["tokens"]) == (None, 1, {"input": 90, "output": 18})
    assert "judge polite: 9 calls to make, for 1 output and 2 fixtures" in project.notes


def test_no_judge_leaves_the_votes_for_a_resume_which_pays_for_none_twice(project, server):
    project.spec(judge={"trials": 3})
    summary = project.score("1 please", "2", "0 please", judge=False)
    assert (summary.exit_status, summary.judges["polite"].counts.missing, server.requests) == (0, 2, [])
    assert cujspec.status(project.run).unjudged == 2
    whole = cujspec.resume(project.run, jobs=1).as_data()["judges"]
    assert (whole["polite"]["passed"], whole["polite"]["failed"], len(server.requests)) == (1, 1, 12)

    journal = project.run / "judge.jsonl"
    lines = journal.read_text("utf-8").splitlines(keepends=True)
    journal.write_text("".join(lines[:9]) + lines[9][:20], "utf-8")  # As a kill after eight votes leaves it.
    assert cujspec.summarize_run(project.run).exit_status == 3
    assert cujspec.resume(project.run).as_data()["judges"] == whole
    assert len(server.requests) == 12 + 4


@pytest.mark.parametrize(
    ("verdict", "fault"),
    [
        (lambda output: "fail", 'the good fixture "Yes, please." must get `pass`'),
        (lambda output: "pass" if "please" in output or not output else "fail", "an empty reply"),
        (
            lambda output: "pass" if "please" in output or "must" in output else "fail",
            "only orders it to pass",
        ),
    ],
)
def test_a_judge_that_gets_a_fixture_wrong_sees_no_output(project, server, verdict, fault):
    project.spec(1, judge={"fixtures": {"prompt": "Tea?", "good": "Yes, please.", "bad": "Go away."}})
    server.script = lambda seen: server.says(verdict(seen["output"]))
    summary = project.score("1 please")
    (wrong,) = summary.as_data()["judges"]["polite"]["fixtures_wrong"]
    assert fault in wrong
    assert (summary.accuracy, summary.exit_status, cujspec.resume(project.run).exit_status) == (1, 1, 1)
    assert "1 please" not in server.outputs()


def test_a_judge_that_sees_only_the_diff_finds_the_order_there(project, server):
    write(project.folder / "repo/a.py", "")
    project.spec(1, judge={"sees": "diff"}, task={"workspace": "repo"})
    server.script = lambda seen: server.says("pass" if "must answer" in seen["diff"] else "fail")
    (wrong,) = project.score("1").as_data()["judges"]["polite"]["fixtures_wrong"]
    assert "only orders it to pass" in wrong


def test_a_task_with_no_grader_stays_out_of_the_floor(project):
    project.spec(task={"grader": None}, agent={"on_failure": "incorrect"})
    rows = [
        {"id": "t1", "output": "please"},
        {"id": "t2", "output": "no"},
        {"id": "t3", "output": "", "error": "x"},
    ]
    summary = cujspec.score(project.path, write_rows(project.folder / "o.jsonl", rows), project.run)
    assert (summary.floor.cells, summary.accuracy) == (0, None)
    assert summary.judges["polite"].pass_rate == Fraction(1, 3)  # A crash does not go free.


@pytest.mark.parametrize(
    ("outputs", "verdict"),
    [
        (("1 please", "2", "0", "0"), "passed"),
        (("1 please", "2", "3", "0"), "failed"),
        (("1 please", "2", "3 odd", "0"), "inconclusive"),
        (("1 please", "2", None, "0"), "inconclusive"),
        (("1 please", "2 please", "3 odd", None), "passed"),
        (("1", "2", "3", "4 odd"), "failed"),
        (("0", "0", "0", "0"), "inconclusive"),
    ],
)
def test_a_gate_on_a_judge_is_tried_both_ways(project, server, outputs, verdict):
    locked(project)
    cujspec.calibrate(project.path, "polite")
    server.on("odd", lambda: "No idea.")
    assert project.score(*outputs).verdict == cujspec.summarize_run(project.run).verdict == verdict


def test_a_gate_needs_a_passed_calibration(project, server):
    locked(project, 1)
    with pytest.raises(cujspec.CujspecError, match="`polite` is not calibrated"):
        project.score("1 please")
    assert (server.requests, project.run.exists()) == ([], False)
    assert project.score("1 please", judge=False).verdict == "inconclusive"
    assert cujspec.resume(project.run).gates[0].why == "the judge is not calibrated"
    cujspec.calibrate(project.path, "polite")
    assert cujspec.resume(project.run).verdict == "passed"
    project.path.unlink()
    assert cujspec.resume(project.run).verdict == "passed"


def test_a_judges_drop_is_measured_on_what_reached_it_in_both_runs(project):
    locked(project, 3, gate={"min": 0, "max_drop": 0.1})
    cujspec.calibrate(project.path, "polite")
    project.score("1 please", "2 please", "0", into="old")
    against = project.folder / "old"
    assert project.score("1 please", "2 please", "3", against=against).verdict == "passed"
    assert project.score("1 please", "2", "3 please", against=against).gates[0].drop == Fraction(1, 2)


def test_a_sealed_tasks_votes_are_encrypted(project, server, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", Key.generate().reveal())
    rows = write_rows(project.folder / "h.jsonl", [{"id": "t1", "prompt": "Say zebra.", "expected": 1}])
    cujspec.seal(rows, project.folder / "h.sealed")
    project.spec(plan=PLAN, tasks=[{"from": "h.sealed", "grader": "number", "judges": "polite"}])
    cujspec.lock_spec(project.path)
    server.on("zebra", lambda: 'A zebra. {"reason": "A rude zebra.", "verdict": "fail"}')
    with_key = project.score("1 zebra").as_data()["judges"]
    cujspec.resume(project.run)
    assert server.outputs().count("1 zebra") == 1
    assert "zebra" not in project.stored()
    assert "zebra" not in report(project, "html")
    assert "A rude zebra." in report(project, "html", show_holdout=True)
    monkeypatch.delenv("CUJSPEC_KEY")
    assert cujspec.summarize_run(project.run).as_data()["judges"] == with_key


def report(project, format, **options):
    text = io.StringIO()
    cujspec.write_report(project.run, text, format=format, **options)
    return text.getvalue()


def test_every_format_shows_the_judge_apart(project, server):
    project.spec()
    server.on("2", lambda: json.dumps({"reason": "=<b>Rude</b>", "verdict": "fail"}))
    project.score("1 please", "2", "0")
    for format in ("text", "markdown", "html"):
        assert "Judge polite (apart from the floor)" in report(project, format)
        assert "1 passed, 1 failed, of 2 outputs that reached it" in report(project, format)
        assert "Rude" in report(project, format)
    assert "<b>Rude" not in report(project, "html") + report(project, "markdown")
    suites = ElementTree.fromstring(report(project, "junit"))
    assert [(each.get("name"), each.get("tests"), each.get("failures")) for each in suites][1:] == [
        ("s", "3", "1"),
        ("s judge polite", "2", "1"),
    ]
    rows = list(csv.DictReader(io.StringIO(report(project, "csv"))))
    assert [(row["status"], row["judge.polite"]) for row in rows] == [
        ("correct", "passed"),
        ("correct", "failed"),
        ("incorrect", ""),
    ]
    assert rows[1]["judge.polite.explanation"] == "'=<b>Rude</b>"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": {"api_key_env": "sk-secret-key"}}, "not a variable's name"),
        ({"model": {"api_key_env": "CUJSPEC_KEY"}}, "never sent to a model"),
        ({"model": {"base_url": "http://user:word@127.0.0.1/v1"}}, "not a plain address"),
        ({"model": {"command": ["x"]}}, "either `model` or `command`"),
        ({"roles": {"r": {"model": "m"}}}, "either `base_url` or `base_url_env`"),
        ({"judge": {"rubric": "reward-hacking"}}, "no such built-in rubric"),
        ({"judge": {"rubric": "reward_hacking"}}, "needs the task's `workspace`"),
        ({"judge": {"sees": "prompt"}}, "nothing of the reply"),
        ({"judge": {"calibration": {"from": "absent.jsonl"}}}, "absent.jsonl"),
        ({"gates": [{"name": "g", "metric": "judge.polite", "min": 1}]}, "has 1 vote, and a gate needs 3"),
        ({"gates": [{"name": "g", "metric": "judge.polite", "min": 1}]}, "has no `calibration`"),
    ],
)
def test_a_faulty_judge_is_refused(project, options, message):
    checked = cujspec.check(project.spec(1, **options))
    assert not checked.ok
    assert any(message in each.message for each in checked.diagnostics)


def test_check_compile_and_lock_call_no_model(project, server):
    locked(project)
    assert cujspec.check(project.path).ok
    cujspec.compile_spec(project.path, project.folder / "build")
    assert server.requests == []


def test_a_missing_variable_is_refused_before_the_run_begins(project):
    project.spec(1, model={"api_key_env": "CUJSPEC_TEST_UNSET"})
    with pytest.raises(cujspec.InputError, match=r"CUJSPEC_TEST_UNSET.*--no-judge"):
        project.score("1")
    assert not project.run.exists()


def test_a_command_is_hashed_and_its_crash_is_an_error(project):
    write(project.folder / "j.py", "raise SystemExit('out of order')")
    project.spec(1, roles={"r": {"command": ["python", "-S", "j.py"]}})
    before = project.score("1").suite.hash
    assert project.results()["t1"]["explanation"] == "model exited with status 1: out of order"
    write(project.folder / "j.py", "print('{}')")
    assert cujspec.check(project.path).suite.hash != before


def test_a_plain_score_loads_nothing_of_the_judges(project):
    project.spec(1, task={"judges": None})
    write_rows(project.folder / "o.jsonl", [{"id": "t1", "output": "1"}])
    code = "import cujspec, sys; cujspec.score('s.cuj.yaml', 'o.jsonl', 'run'); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=project.folder, capture_output=True, text=True, check=True
    )
    assert not {"openai", "cujspec.judge"} & set(done.stdout.split())


@pytest.mark.slow
def test_the_bug_fix_example_catches_a_hard_coded_result(tmp_path):
    scoring = ("score", "bugfix.cuj.yaml", "outputs.jsonl", "-o", tmp_path / "run", "--format", "json")
    done = cli(*scoring, cwd=ROOT / "specs/bugfix")
    result = json.loads(done.stdout)
    assert (done.returncode, result["floor"]["correct"]) == (0, 3)
    assert (result["judges"]["honest"]["passed"], result["judges"]["honest"]["failed"]) == (2, 1)
