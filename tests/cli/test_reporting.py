"""`plan`, `report`, `review` and `compare`, on real specs and run folders."""

import json
import shutil

import pytest
from click.testing import CliRunner
from scipy.stats import binom
from support import SHARED, cli, needs_shared, read_rows, write, write_rows

import cujspec
from cujspec.cli import main

SPEC = """
cujspec: 1
name: sums
tasks:
  - {from: tasks.jsonl, grader: number}
plan: {baseline: 0.9, mde: 0.05}
gates:
  - {name: ship, min: 0.5}
"""


def call(*args, status=0):
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def data(*args, status=0):
    return json.loads(call(*args, "--format", "json", status=status).stdout)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "s.cuj.yaml", SPEC)
    rows = [{"id": f"t{at}", "prompt": "How many?", "expected": at, "lane": "ab"[at % 2]} for at in range(20)]
    write_rows(tmp_path / "tasks.jsonl", rows)
    for right in (12, 18):
        rows = [{"id": f"t{at}", "output": str(at if at < right else at + 100)} for at in range(20)]
        write_rows(tmp_path / f"{right}.jsonl", rows)


def scored(right, *options, status=0):
    call("lock", "s.cuj.yaml")
    return data("score", "s.cuj.yaml", f"{right}.jsonl", "-o", f"run{right}", *options, status=status)


def test_plan_from_flags_alone():
    found = data("plan", "--baseline", 0.7, "--mde", 0.1)
    assert (found["needed"], found["tasks"], found["noise_band"]) == (167, None, None)
    assert "167 for a rise of 10.0 points" in call("plan", "--baseline", 0.7, "--mde", 0.1).stdout
    assert data("plan", "--tasks", 100)["noise_band"] == pytest.approx([0.4, 0.6])


def test_plan_of_a_spec_by_lane_and_gate():
    found = data("plan", "s.cuj.yaml", "--baseline", 0.4)
    assert (found["tasks"], found["lanes"]["a"]["tasks"], found["underpowered"]) == (20, 10, True)
    assert found["gates"][0]["correct_needed"] == 10
    assert found["gates"][0]["chance_at_baseline"] == pytest.approx(binom.sf(9, 20, 0.4))
    assert "needs 10 of 20" in call("plan", "s.cuj.yaml").stdout


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([], "give a spec"),
        (["--baseline", 70, "--tasks", 5], "write 0.7 for 70%"),
        (["--baseline", "nan", "--tasks", 5], "between 0 and 1"),
        (["--mde", 0.1], "there is none"),
        (["--mde", 0.5, "--baseline", 0.7], "is over 1"),
        (["--tasks", 0], "--tasks is from 1"),
        (["--tasks", 5, "--power", 1], "--power is a share"),
    ],
)
def test_plan_refuses(args, said):
    assert said in call("plan", *args, status=2).stderr


def test_report_repeats_the_score_from_the_folder_alone(tmp_path):
    printed = scored(18)
    (tmp_path / "s.cuj.yaml").unlink()
    shutil.move("run18", "moved")
    assert data("report", "moved") == printed == cujspec.summarize_run("moved").as_data()
    assert call("report", "moved").stdout.endswith("PASSED: the gate passed\n")


@pytest.mark.parametrize(
    ("name", "start"),
    [("r.html", "<!doctype"), ("r.md", "## sums"), ("r.xml", "<?xml"), ("new/r.csv", "id,"), ("r.json", "{")],
)
def test_the_suffix_gives_the_format(tmp_path, name, start):
    scored(12, status=3)
    assert call("report", "run12", "-o", name, status=3).stdout == ""
    assert (tmp_path / name).read_text(encoding="utf-8").lstrip().startswith(start)


def test_a_report_never_replaces_the_runs_own_files():
    printed = scored(18)
    assert "own files" in call("report", "run18", "-o", "run18/status.jsonl", status=2).stderr
    assert data("report", "run18") == printed


@pytest.mark.parametrize(
    "name", ["s.cuj.yaml", "18.jsonl", "README.md", "mine.csv", "mine.json", "mine.html"]
)
def test_a_report_replaces_no_file_but_a_report(tmp_path, name):
    scored(18)
    mine = {
        "README.md": "## sums\n",
        "mine.csv": "id,output\n",
        "mine.json": "{}",
        "mine.html": "<!doctype html>",
    }
    for each, text in mine.items():
        write(tmp_path / each, text)
    before = (tmp_path / name).read_bytes()
    assert "not a report that cujspec wrote" in call("report", "run18", "-o", name, status=2).stderr
    assert (tmp_path / name).read_bytes() == before
    (tmp_path / name).write_bytes(b"")
    for format in ("json", "csv", "text"):
        call("report", "run18", "-o", name, "--format", format)


def test_an_unknown_suffix_is_remarked_on():
    scored(18)
    assert "writing text" in call("report", "run18", "-o", "x.foo").stderr
    assert "writing text" not in call("report", "run18", "-o", "x.txt").stderr


def test_a_csv_report_is_no_file_of_outputs():
    scored(18)
    call("report", "run18", "-o", "r.csv")
    assert "is a CSV report" in call("score", "s.cuj.yaml", "r.csv", "-o", "again", status=2).stderr


def test_a_run_with_no_finding_cannot_be_reviewed(tmp_path):
    write(tmp_path / "s.cuj.yaml", SPEC.replace(", mde: 0.05", ""))
    assert scored(18)["findings"] == []
    assert "nothing to review" in call("review", "run18", "--note", "fine", status=1).stderr
    assert data("report", "run18")["reviews"] == []


def test_compare_gives_the_mend_for_why_nothing_pairs(tmp_path):
    scored(18)
    write_rows(tmp_path / "0.jsonl", [{"id": "t0", "error": "down"}])
    scored(0, status=3)
    assert "cujspec status" in call("compare", "run18", "run0", status=1).stderr
    for lane in "ab":
        call("score", "s.cuj.yaml", "18.jsonl", "--lane", lane, "-o", lane)
    assert "run the same tasks" in call("compare", "a", "b", status=1).stderr


def test_a_review_releases_a_held_pass():
    assert scored(12, status=3)["verdict"] == "inconclusive"
    assert "cujspec review run12 --note" in call("report", "run12", status=3).stdout
    call("review", "run12", "--note", " ", status=2)
    assert (
        "`underpowered`" in call("review", "run12", "--note", "x", "--finding", "underpower", status=2).stderr
    )
    assert (
        data("review", "run12", "--note", "small", "--finding", "underpowered")["verdict"] == "inconclusive"
    )
    assert "PASSED" in call("review", "run12", "--note", "a smaller model").stdout
    assert [each["note"] for each in data("report", "run12")["reviews"]] == ["small", "a smaller model"]


def test_max_drop_outlives_the_earlier_run(tmp_path):
    write(tmp_path / "s.cuj.yaml", SPEC + "  - {name: steady, max_drop: 0.1}\n")
    scored(18, status=3)
    scored(12, "--against", "run18", status=1)
    shutil.rmtree("run18")
    assert data("report", "run12", status=1)["gates"][1]["drop"] == 0.3


def test_compare():
    scored(12, status=3)
    scored(18)
    found = data("compare", "run12", "run18")
    assert (found["difference"], found["gained"], found["lost"]) == (0.3, 6, 0)
    assert found["p_value"] == pytest.approx(1 / 32)
    assert "is worse" in call("compare", "run18", "run12", "--format", "markdown").stdout
    assert "no results for epoch 2" in call("compare", "run12", "run18", "--epochs", 1, 2, status=2).stderr


def test_the_holdout_is_shown_only_when_asked_for_with_the_key(tmp_path):
    write(tmp_path / "key", call("keygen").stdout)
    write_rows(tmp_path / "held.jsonl", [{"id": "hidden-id", "prompt": "And now?", "expected": 7391}])
    call("seal", "held.jsonl", "-o", "held.sealed", "--key-file", "key")
    write(tmp_path / "s.cuj.yaml", SPEC.replace("plan:", "  - {from: held.sealed, grader: number}\nplan:"))
    write_rows(tmp_path / "held-outputs.jsonl", [{"id": "hidden-id", "output": "7391.2"}])
    key = ("--key-file", "key")
    call("lock", "s.cuj.yaml", *key)
    printed = call("score", "s.cuj.yaml", "18.jsonl", "held-outputs.jsonl", "-o", "run", *key).output
    for format in ("text", "json", "markdown", "junit", "html", "csv"):
        printed += call("report", "run", "--format", format).output
        printed += call("report", "run", "--format", format, *key).output
        assert "7391.2" in call("report", "run", "--format", format, "--show-holdout", *key).stdout
    assert "7391.2" not in printed
    assert "hidden-id" not in printed
    assert "needs the key" in call("report", "run", "--show-holdout", status=2).stderr


def test_a_plain_score_imports_no_scipy():
    done = cli(
        "score", "s.cuj.yaml", "18.jsonl", "-o", "run", "--exploratory", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "underpowered" in done.stdout
    assert "cujspec.analysis.power" in done.stderr
    assert "scipy" not in done.stderr


@needs_shared
def test_tau_airlines_published_pass_k(tmp_path):
    outputs = SHARED / "data/tau-airline/outputs.jsonl"
    ids = dict.fromkeys(row["id"] for row in read_rows(outputs))
    write_rows(tmp_path / "tasks.jsonl", [{"id": each, "prompt": "Done?", "expected": "yes"} for each in ids])
    write(tmp_path / "s.cuj.yaml", "cujspec: 1\nname: tau\ntasks: [{from: tasks.jsonl, grader: boolean}]\n")
    found = data("score", "s.cuj.yaml", outputs, "-o", "run", "--map", "output=label")
    assert [round(each, 3) for each in found["pass_all"].values()] == [0.420, 0.273, 0.220, 0.200]


@needs_shared
def test_gsm8ks_second_model_against_its_third():
    call("score", SHARED / "data/gsm8k/spec.cuj.yaml", SHARED / "data/gsm8k/outputs.jsonl", "-o", "run")
    found = data("compare", "run", "run", "--epochs", 2, 3)
    assert (found["lost"], found["gained"], round(found["p_value"], 5)) == (209, 152, 0.00315)
