import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import ROOT, cli, invoke, write

import cujspec
from cujspec.cli import COMMANDS, main

SUPPORT = ROOT / "specs/support/support.cuj.yaml"


def test_a_file_to_include_is_no_spec_and_can_be_skipped(tmp_path):
    common, emptied = SUPPORT.with_name("common.cuj.yaml"), write(tmp_path / "s.cuj.yaml", "cujspec: 1")
    assert "[no-tasks]" in invoke("check", common).stdout
    assert invoke("check", "--skip-includes", common).returncode == 0
    assert invoke("check", "--skip-includes", common, emptied).returncode == 1


def test_the_starter_checks_and_scores_and_is_never_overwritten(tmp_path):
    assert cli("init", cwd=tmp_path).returncode == 0
    checked = json.loads(invoke("check", "starter.cuj.yaml", "--format", "json", cwd=tmp_path).stdout)
    assert (checked["ok"], checked["tasks"], checked["diagnostics"]) == (True, 5, [])
    scored = cli("score", "starter.cuj.yaml", "outputs.jsonl", "-o", "run", "--format", "json", cwd=tmp_path)
    assert json.loads(scored.stdout)["floor"]["accuracy"] == 0.8
    write(tmp_path / "starter.csv", "mine")
    assert invoke("init", cwd=tmp_path).returncode == 1
    assert (tmp_path / "starter.csv").read_text() == "mine"


def test_check_takes_several_specs_and_fails_if_one_does(tmp_path):
    bad = write(tmp_path / "bad.cuj.yaml", "cujspec: 1\ntasks: [{id: a, expected: x, grader: number}]")
    done = invoke("check", SUPPORT, bad, "--format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, [each["ok"] for each in result["specs"]]) == (1, [True, False])
    assert {"code", "severity", "message", "file", "line", "column", "task", "probe"} <= set(
        result["diagnostics"][-1]
    )


@pytest.mark.parametrize("content", [None, b"\xff\xfe\x00"])
def test_a_spec_that_cannot_be_read_exits_2_in_text_and_json(tmp_path, content):
    if content:
        (tmp_path / "s.yaml").write_bytes(content)
    done = invoke("check", "s.yaml", "--format", "json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (2, False)
    assert done.stderr.startswith("error: ")


def test_grade_shows_each_stage_and_exits_by_the_verdict():
    right = cli("grade", SUPPORT, "cart-total", stdin="\x1b[H It comes to $1,234.50")
    assert right.returncode == 0
    assert [line.split()[0] for line in right.stdout.splitlines()] == [
        "grader",
        "source",
        "extract",
        "expected",
        "verdict",
    ]
    assert "\x1b" not in right.stdout
    wrong = invoke("grade", SUPPORT, "cart-total", "-8", "--format", "json")
    assert (wrong.returncode, json.loads(wrong.stdout)["answer"]) == (1, "-8")


def test_the_python_api():
    suite = cujspec.load(SUPPORT)
    assert suite.grade("cart-total", "It comes to $1,234.50").status == "correct"
    assert (
        cujspec.grader({"type": "choice"}).grade("(b)", expected="B", choices=["red", "green"]).status
        == "correct"
    )
    assert cujspec.grader("number").grade("0.10", expected=0.1).status == "correct"
    with pytest.raises(cujspec.InputError, match="is excluded"):
        suite.grade("refund-17", "130")
    with pytest.raises(cujspec.SpecError, match="did you mean `tolerance`"):
        cujspec.grader({"type": "number", "tolerence": {"abs": 1}})
    assert all(getattr(cujspec, name) for name in cujspec.__all__)


@pytest.mark.parametrize("verb", [verb for section in COMMANDS.values() for verb in section])
def test_every_verb_has_help_for_every_option(verb):
    assert CliRunner().invoke(main, [verb, "--help"]).exit_code == 0
    options = [each for each in main.get_command(None, verb).params if each.param_type_name == "option"]
    assert [each.name for each in options if not each.help] == []


def test_help_imports_nothing_but_the_table_of_verbs():
    code = "import sys; from cujspec.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {name for name in modules if name.startswith("cujspec.")} == {"cujspec.cli", "cujspec.version"}


def test_a_verdict_cannot_be_taken_for_true():
    with pytest.raises(TypeError, match="status"):
        assert cujspec.grader("number").grade("5", 4)
