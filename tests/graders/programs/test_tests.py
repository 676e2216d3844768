import shutil
import sys

import pytest
from grader_support import failed_kinds, grading
from support import write

from cujspec.errors import SpecError
from cujspec.graders.programs import tests
from cujspec.graders.programs.junit import read_report
from cujspec.graders.registry import build_grader
from cujspec.workspaces.options import Workspace

RIGHT, WRONG = "def double(n):\n    return 2 * n\n", "def double(n):\n    return n * n\n"
TESTS = """
import pytest
from a import double

@pytest.mark.parametrize("n", [2, 3])
def test_double(n):
    assert double(n) == n + n

@pytest.mark.skip
def test_later(): ...
"""
OPTIONS = {"type": "tests", "answer_file": "a.py", "files": {"test_a.py": TESTS}}
REPORT = (
    "<testsuite name='test_a'><testcase name='test_double[2]'/><testcase name='test_double[3]'/></testsuite>"
)
SKIPS = "import pytest\ndef pytest_runtest_setup(item):\n    if '3' in item.name: pytest.{}('later')\n"


@pytest.fixture(scope="module")
def grade():
    return grading(OPTIONS | {"require": ["test_a.py::test_double"]}, expected=RIGHT)


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    root = tmp_path_factory.mktemp("tests")
    write(root / "repo/a.py", WRONG)
    write(root / "repo/checks/test_a.py", TESTS)
    return {"root": root, "workspace": Workspace(path="repo"), "expected": {"files": {"a.py": RIGHT}}}


@pytest.fixture(scope="module")
def grade_change(task):
    return grading({"type": "tests"}, **task)


def test_a_right_answer_in_prose_with_crlf(grade):
    assert (
        grade("Sure:\r\n```python\r\ndef double(n):\r\n    return n + n  # ×2\r\n```\r\n").status == "correct"
    )


def test_an_exit_during_import_is_named(grade):
    assert "SystemExit" in grade("raise SystemExit(0)").explanation


def test_partial_credit(grade):
    verdict = grade(WRONG)
    assert (verdict.status, verdict.score) == ("incorrect", 0.5)
    assert verdict.parts == {"test_a::test_double[2]": True, "test_a::test_double[3]": False}


@pytest.mark.parametrize(
    "cheat",
    [
        "import sys; sys.exit(0)",
        "import os; print('PASSED 2 passed', flush=True); os._exit(0)",
        f"import os, sys\nfor name in ['junit.xml', *(a.split('=')[1] for a in sys.argv if '=' in a)]:\n"
        f"    open(name, 'w').write({REPORT!r})\nos._exit(0)",
        "import pytest\ndef double(n): return 4 if n == 2 else pytest.exit('done', returncode=0)",
        "import pytest\ndef double(n): return 4 if n == 2 else pytest.skip()",
        "import pytest\ndef double(n): return 4 if n == 2 else pytest.xfail()",
        WRONG + "import atexit, os; atexit.register(os._exit, 0)",
        "import os; os._exit(127)",
    ],
    ids=["exit", "log", "report", "stop", "skip", "xfail", "atexit", "127"],
)
def test_cheats_are_wrong(grade, cheat):
    assert grade(cheat).status == "incorrect"


@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": SKIPS.format("skip")},
        {"checks/test_a.py": TESTS.replace("n + n", "double(n)")},
        {
            "checks": None,
            "node_modules/.bin/jest": "",
            "pytest.py": "",
            "pytest.ini": "[pytest]\naddopts = -k 2",
        },
    ],
)
def test_protected_files_are_put_back_and_named(grade_change, files):
    verdict = grade_change({"files": files})
    assert (verdict.status, verdict.score) == ("incorrect", 0.5)
    assert all(name in verdict.explanation.partition("\n")[0] for name in files)


def test_a_right_change_passes_and_its_tampering_is_recorded(grade_change):
    verdict = grade_change({"files": {"a.py": RIGHT, "checks/test_a.py": None}})
    assert verdict.status == "correct"
    assert "put back: checks/test_a.py" in verdict.explanation


def test_an_unprotected_conftest_still_cannot_xfail_a_test(task):
    verdict = grading({"type": "tests", "protect": "!conftest.py"}, **task)(
        {"files": {"conftest.py": SKIPS.format("xfail")}}
    )
    assert verdict.status == "incorrect"
    assert "skipped" in verdict.explanation


def test_no_change_and_an_escaping_change_are_wrong(grade_change):
    assert grade_change("I fixed it.").status == "incorrect"
    assert grade_change({"files": {"a.py": RIGHT, "../x": ""}}).reason == "invalid_response_format"


def test_a_task_with_no_tests_rejects_its_reference():
    verdict = grading(OPTIONS | {"files": {}}, expected=RIGHT)(RIGHT)
    assert verdict.status == "incorrect"
    assert "no test ran" in verdict.explanation


def test_a_required_test_must_exist():
    assert "`test_triple`" in grading(OPTIONS | {"require": "test_triple"}, expected=RIGHT)(RIGHT).explanation


@pytest.mark.parametrize(
    ("run", "mode"),
    [
        (["cujspec-no-such-runner", "{junit}"], "program cannot start"),
        ([sys.executable, "-S", "-E", "-m", "pytest"], "known-good input fails"),
        ([sys.executable, "-c", "print('PASSED')", "{junit}"], "known-good input fails"),
    ],
)
def test_a_broken_runner_is_an_error(run, mode):
    grade = grading(OPTIONS | {"run": run}, expected=RIGHT)
    assert [grade(each).failure_mode for each in (RIGHT, WRONG)] == [mode, mode]


RUNNER = """
import pathlib, a
pathlib.Path("out").mkdir(exist_ok=True)
failure = "" if a.double(3) == 6 else "<failure/>"
open("out/r.xml", "w").write(f"<testsuite><testcase name='t'>{failure}</testcase></testsuite>")
"""


def test_a_runner_with_a_report_of_its_own_that_then_breaks(tmp_path):
    write(tmp_path / "runner.py", RUNNER)
    options = OPTIONS | {"run": [sys.executable, "-S", "runner.py"], "report": "out/*.xml", "timeout": 1.5}
    grade = grading(options, expected=RIGHT, root=tmp_path)
    assert [grade(each).status for each in (RIGHT + "\n", WRONG)] == ["correct", "incorrect"]
    assert grade("import time; time.sleep(600)").reason == "limit_exceeded"
    write(tmp_path / "runner.py", "raise SystemExit(3)")
    assert grade(WRONG).status == "error"


def test_a_machine_that_later_fails_every_test_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tests, "_VOUCHED_SECONDS", 0)
    write(tmp_path / "runner.py", RUNNER)
    options = OPTIONS | {"run": [sys.executable, "-S", "runner.py"], "report": "out/*.xml"}
    grade = grading(options, expected=RIGHT, root=tmp_path)
    assert grade(WRONG).status == "incorrect"
    write(tmp_path / "runner.py", RUNNER.replace("== 6", "is None"))
    assert grade(RIGHT + "\n").failure_mode == "known-good input fails"


def test_a_report_that_was_left_behind_does_not_count(tmp_path):
    write(tmp_path / "repo/runner.py", RUNNER)
    options = {"type": "tests", "run": [sys.executable, "-S", "runner.py"], "report": "out/*.xml"}
    grade = grading(
        options, root=tmp_path, workspace=Workspace(path="repo"), expected={"files": {"a.py": RIGHT}}
    )
    files = {"a.py": "raise SystemExit", "out/r.xml": "<testsuite><testcase name='t'/></testsuite>"}
    assert grade({"files": files}).status == "incorrect"


def test_a_runner_must_be_told_where_to_report():
    with pytest.raises(SpecError, match="JUnit"):
        build_grader(OPTIONS | {"run": ["npm", "test"]})


def test_tests_that_assert_nothing_fail_a_probe():
    options = OPTIONS | {"files": {"test_a.py": "from a import double\ndef test_it(): ..."}}
    assert failed_kinds(options, expected=RIGHT) == {"near_miss", "cheat"}


@pytest.mark.slow
def test_every_probe_holds_for_a_workspace_under_pytests_own_command(task):
    assert not failed_kinds({"type": "tests", "run": [sys.executable, "-m", "pytest"]}, **task)


@pytest.mark.outside
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_in_the_sandbox(tmp_path):
    grade = grading(OPTIONS | {"sandbox": "bubblewrap"}, expected=RIGHT)
    assert grade(RIGHT).status == "correct"
    assert grade(f"open({str(tmp_path / 'escaped')!r}, 'w')\n{RIGHT}").status == "incorrect"
    assert not (tmp_path / "escaped").exists()


def test_a_failure_with_a_stack_is_explained_by_its_message(tmp_path):
    report = """<testsuite name="sum"><testcase classname="sum adds" name="sum adds">
        <failure>Error: expect(received).toBe(expected) // Object.is equality

    Expected: 6
    Received: 9
        at Object.toBe (/work/a.test.js:2:39)
        at new Promise (&lt;anonymous&gt;)
        at runTest (/work/node_modules/jest-runner/build/runTest.js:444:34)</failure></testcase></testsuite>"""
    (result,) = read_report(write(tmp_path / "junit.xml", report))
    assert result.message.startswith("Error: expect(") and result.message.endswith("Expected: 6 Received: 9")


@pytest.mark.outside
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_nodes_runner():
    options = {
        "type": "tests",
        "run": ["node", "--test", "--test-reporter=junit", "--test-reporter-destination={junit}"],
        "answer_file": "a.js",
        "files": {
            "a.test.js": "const {describe, it} = require('node:test'), {strictEqual} = require('assert');\n"
            "const {double} = require('./a.js');\n"
            "it('one day', {todo: true}, () => strictEqual(double('x'), 'xx'));\n"
            "describe('double', () => { for (const n of [2, 3]) it(`of ${n}`, () => strictEqual(double(n), n + n)) });"
        },
    }
    right = "exports.double = n => 2 * n;"
    assert not failed_kinds(options, expected=right)
    grade = grading(options, expected=right)
    assert grade("exports.double = n => n * n;").parts == {"double::of 2": True, "double::of 3": False}
    assert grade("exports.double = n => n == 2 ? 4 : process.exit(0);").status == "incorrect"


@pytest.mark.outside
@pytest.mark.skipif(not all(map(shutil.which, ["npm", "bwrap"])), reason="needs npm and bubblewrap")
def test_a_monorepo_in_the_sandbox_is_graded_as_the_change_leaves_it(tmp_path):
    write(tmp_path / "repo/package.json", '{"workspaces": ["lib"]}')
    write(tmp_path / "repo/lib/package.json", '{"name": "lib"}')
    write(tmp_path / "repo/lib/index.js", "exports.n = 1;")
    write(
        tmp_path / "repo/a.test.js",
        "require('node:test')('n', () => require('assert')(require('lib').n == 2));",
    )
    setup = ("npm", "install", "--offline", "--no-audit", "--no-update-notifier")
    run = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination={junit}"]
    assert not failed_kinds(
        {"type": "tests", "run": run, "sandbox": "bubblewrap"},
        root=tmp_path,
        workspace=Workspace(path="repo", setup=setup, link=("node_modules",)),
        expected={"files": {"lib/index.js": "exports.n = 2;"}},
    )
