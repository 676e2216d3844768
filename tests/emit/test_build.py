import json
import os
import runpy
import shutil
import subprocess
import sys

import pytest
from support import ROOT, cli, invoke, read_rows, write

import cujspec
from cujspec.emit.build import TARGETS

SUPPORT = ROOT / "specs/support"


def python(*args, cwd, stdin=""):
    command = [sys.executable, *map(str, args)]
    return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", check=False)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def build(tmp_path):
    """A build whose spec is gone."""
    shutil.copytree(SUPPORT, tmp_path / "source")
    cujspec.compile_spec(tmp_path / "source/support.cuj.yaml", tmp_path / "build")
    shutil.rmtree(tmp_path / "source")
    return tmp_path / "build"


def test_the_same_spec_builds_the_same_bytes_wherever_it_is(build, tmp_path):
    assert cli("compile", "support.cuj.yaml", "-o", tmp_path / "again", cwd=SUPPORT).returncode == 0
    assert contents(tmp_path / "again") == contents(build)


def test_the_fixture_suite_passes_and_fails_when_the_grader_drifts(build, tmp_path):
    done = python("-m", "pytest", "-q", build, cwd=tmp_path)
    assert (done.returncode, "25 passed" in done.stdout) == (0, True), done.stdout
    snapshot = build / "suite.json"
    snapshot.write_text(snapshot.read_text().replace('"abs": 0.005', '"abs": 5'))
    done = python("-m", "pytest", "-q", build, cwd=tmp_path)
    assert (done.returncode, "`near_miss` probe is now correct" in done.stdout) == (1, True)


def test_the_built_grader_grades_files_and_stdin(build, tmp_path):
    done = python(build / "grader.py", SUPPORT / "outputs.jsonl", cwd=tmp_path)
    wrong = [row["id"] for row in map(json.loads, done.stdout.splitlines()) if row["status"] != "correct"]
    assert (done.returncode, wrong) == (0, ["refund-5", "refund-12"])
    done = python(build / "grader.py", cwd=tmp_path, stdin='{"id": "cart-totl", "output": "1"}\n')
    assert (done.returncode, "did you mean `cart-total`" in done.stderr) == (2, True)


@pytest.mark.parametrize("rows", [1, 500])
def test_the_built_grader_ends_quietly_when_its_reader_has_gone(build, rows):
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, build / "grader.py"], stdin=pipe, stdout=pipe, stderr=pipe
    ) as child:
        child.stdout.close()
        child.stdin.write(b'{"id": "cart-total", "output": "1"}\n' * rows)
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 1)


def test_prompts_hold_no_answers(build):
    rows = read_rows(build / "prompts.jsonl")
    assert len(rows) == 24
    assert {key for row in rows for key in row} == {"id", "prompt", "lane", "split"}
    assert "1234.5" not in json.dumps(rows)


def test_spec_text_stays_data_and_a_python_grader_travels(tmp_path):
    text = "'''\"\"\" {{ 7 * 7 }} {% x %} \\N\n); raise SystemExit(9) #"
    write(
        tmp_path / "source/g.py",
        "from lib import same\ndef grade(output, task):\n    return same(output, task.expected)\n",
    )
    write(tmp_path / "source/lib.py", "def same(a, b):\n    return a == b\n")
    grader = {
        "type": "python",
        "call": "g.py:grade",
        "depends": ["lib.py"],
        "pinned": text,
        "answer_format": "exact",
    }
    spec = {"cujspec": 1, "name": text, "tasks": [{"id": text, "expected": text, "grader": grader}]}
    assert cujspec.compile_spec(
        write(tmp_path / "source/s.cuj.yaml", json.dumps(spec)), tmp_path / "build"
    ).folder
    shutil.rmtree(tmp_path / "source")
    module = runpy.run_path(str(tmp_path / "build/grader.py"))
    assert module["NAME"] == text
    assert [module["grade"](text, output).status for output in (text, "49")] == ["correct", "incorrect"]


def test_a_failed_proof_writes_no_build(tmp_path):
    spec = write(tmp_path / "s.cuj.yaml", "cujspec: 1\ntasks: [{id: a, expected: 1234.5, grader: exact}]")
    done = invoke("compile", spec, "--format", "json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["diagnostics"][0]["probe"]) == (1, "variant")
    assert list(tmp_path.iterdir()) == [spec]


def test_a_build_replaces_only_what_a_build_wrote(build, tmp_path):
    notes = write(build / "notes.txt", "mine")
    cujspec.compile_spec(SUPPORT / "support.cuj.yaml", build)
    assert notes.read_text() == "mine"
    foreign = write(tmp_path / "site/manifest.json", '{"files": ["index.html"]}').parent
    before = contents(foreign)
    with pytest.raises(cujspec.InputError, match="did not write"):
        cujspec.compile_spec(SUPPORT / "support.cuj.yaml", foreign)
    assert contents(foreign) == before


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_builds_the_same_bytes_and_shows_nothing_sealed(spec, tmp_path, target):
    for name in ("one", "two"):
        cujspec.compile_spec(spec, tmp_path / name, target=target)
    built = contents(tmp_path / "one")
    assert built == contents(tmp_path / "two")
    everything = b"".join(built.values()).decode()
    assert "Legs of a spider" in everything
    secrets = ("Zanzibar", "7654321", "15308642", os.environ["CUJSPEC_KEY"])
    assert [each for each in secrets if each in everything] == []


def test_a_harness_is_refused_a_task_that_only_a_change_to_files_can_pass(tmp_path):
    write(tmp_path / "work/notes.txt", "")
    spec = write(
        tmp_path / "s.cuj.yaml",
        """
        cujspec: 1
        tasks:
          - {id: sum, prompt: Add up, workspace: work, expected: 12, grader: {type: number, source: {file: out.txt}}}
        """,
    )
    with pytest.raises(cujspec.CujspecError, match="only a change to the workspace was shown to pass sum"):
        cujspec.compile_spec(spec, tmp_path / "build", target="reward")
    assert not (tmp_path / "build").exists()
