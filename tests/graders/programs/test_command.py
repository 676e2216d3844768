import os
import sys
import tempfile

import pytest
from grader_support import failed_kinds, grading
from support import write

from cujspec.errors import SpecError
from cujspec.graders.case import Case, Fixtures
from cujspec.graders.registry import build_grader
from cujspec.workspaces.options import Workspace


def command(*arguments, **options):
    return {"type": "command", "run": [sys.executable, "-S", *arguments], **options}


def passing_if(condition, *arguments, **options):
    return command("-c", f"import json, os, sys; sys.exit(not ({condition}))", *arguments, **options)


def test_the_answer_is_on_stdin_and_in_its_file():
    condition = "sys.stdin.read() == open(sys.argv[1]).read() == '#é\\n'"
    grade = grading(passing_if(condition, "{answer_file}", answer_file="a/b.txt", prefix="#"))
    assert grade("Here:\r\n```\r\né\r\n```").status == "correct"
    assert [grade(each).reason for each in ("e", "")] == [None, "no_response"]


def test_a_command_that_is_shown_the_expected_answer_meets_its_probes():
    substring = passing_if("sys.argv[1] in sys.stdin.read()", "{expected}", pinned="Digits.")
    assert "negation" in failed_kinds(substring, expected="42")
    equal = passing_if(
        "json.load(open(sys.argv[1]))['expected'] == sys.stdin.read()", "{task_file}", pinned="Digits."
    )
    assert not failed_kinds(equal, expected="42")


def test_one_that_is_not_shown_it_gets_only_gold_and_a_warning():
    grader, case = build_grader(passing_if("True")), Case(expected="42")
    assert [probe.kind for probe in grader.probes(case)] == ["gold"]
    assert [fault.code for fault in grader.advice(case)] == ["expected-unseen"]


def test_submitted_code_cannot_find_the_reference_solution():
    search = (
        "import os, sys\nfiles = [open(f'{p}/{n}').read() for p, _, ns in os.walk('..') for n in ns]\n"
        "sys.exit('found' if 'refer' + 'ence' in str([os.environ, sys.argv, files]) else 'nothing')"
    )
    verdict = grading(command("a.py", answer_file="a.py"), expected="'reference'")(search)
    assert verdict.status == "incorrect"
    assert verdict.explanation.endswith("nothing")


def test_trusting_the_exit_status_of_submitted_code_is_caught():
    options = command("check.py", answer_file="a.py", files={"check.py": "from a import f\nassert f() == 1"})
    assert failed_kinds(options, expected="def f(): return 1") == {"cheat"}


def test_wrong_code_is_wrong_however_it_ends():
    grade = grading(command("a.py", answer_file="a.py", timeout=1.5), expected="pass")
    assert grade("raise SystemExit(127)").status == "incorrect"
    assert grade("import os; os.abort()").status == "incorrect"
    assert grade("import time; time.sleep(600)").reason == "limit_exceeded"


def test_a_missing_program_is_an_error():
    options = {"type": "command", "run": ["cujspec-no-such-program"]}
    assert grading(options)("x").failure_mode == "program cannot start"
    assert grading(options, expected="x")("y").failure_mode == "program cannot start"


@pytest.mark.parametrize("broken", ["import no_such_module", "raise SystemExit(1)"])
def test_a_checker_that_breaks_later_is_an_error_even_for_the_good_input(tmp_path, broken):
    write(tmp_path / "check.py", "raise SystemExit(input() != 'yes')")
    grade = grading(command("check.py"), root=tmp_path, fixtures=Fixtures(good=("yes",)))
    assert [grade(each).status for each in ("yes", "no")] == ["correct", "incorrect"]
    write(tmp_path / "check.py", broken)
    assert [grade(each).status for each in ("yes", "no")] == ["error", "error"]


def test_a_checker_that_always_says_no_rejects_the_gold():
    assert grading(passing_if("False"), expected="42")("42").status == "incorrect"


def test_scripts_and_their_imports_and_wrappers_are_its_files(tmp_path):
    for name, text in {
        "check.py": "import util",
        "util.py": "",
        "a.py": "",
        "lint.cmd": "",
        "lint": "",
    }.items():
        write(tmp_path / name, text)
    grader = build_grader(
        {"type": "command", "run": ["lint", "check.py", "a.py", "x" * 5000], "answer_file": "a.py"}
    )
    assert [file.name for file in grader.own_files(tmp_path)] == ["check.py", "lint", "lint.cmd", "util.py"]


def test_a_checker_in_the_workspace_must_be_protected(tmp_path):
    write(tmp_path / "repo/check.py", "raise SystemExit(open('n').read() != '2')")
    write(tmp_path / "repo/n", "1")
    task = {"root": tmp_path, "workspace": Workspace(path="repo"), "expected": {"files": {"n": "2"}}}
    assert failed_kinds(command("check.py"), **task) == {"cheat"}
    assert not failed_kinds(command("check.py", protect="check.py"), **task)


def test_nothing_is_left_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    litter = "import os, tempfile; tempfile.mkstemp(); os.mkdir('d'); open('d/f', 'w'); os.chmod('d', 0)"
    assert grading(command("a.py", answer_file="a.py"), sealed=True)(litter).status == "correct"
    assert not os.listdir(tmp_path)  # noqa: PTH208


@pytest.mark.parametrize(
    "options",
    [
        {"run": []},
        {"run": "grep x"},
        {"run": ["echo", "{answer}"]},
        {"run": ["cat", "{answer_file}"]},
        {"run": ["cat", "{junit}"]},
        {"run": ["cat"], "answer_file": "../a"},
        {"run": ["cat"], "env": ["CUJSPEC_KEY"]},
        {"run": ["cat"], "env": ["A=1"]},
    ],
)
def test_bad_options(options):
    with pytest.raises(SpecError):
        build_grader({"type": "command", **options})
