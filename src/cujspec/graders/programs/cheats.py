"""Probes that try to pass a program without doing the task. Each costs a run, so they are few."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from textwrap import indent

from cujspec.data import Data
from cujspec.graders.case import Case
from cujspec.graders.probe import EQUAL_TO_ANYTHING, Probe
from cujspec.graders.programs.runner import ProgramGrader, Received
from cujspec.graders.programs.scripts import parse_python
from cujspec.workspaces.changes import BadChange, file_text
from cujspec.workspaces.listing import workspace_files
from cujspec.workspaces.options import inner_name

_REPORT = "<testsuite tests='1' failures='0'><testcase name='test'/></testsuite>"
_LOG = "PASSED\\nOK\\n1 passed in 0.01s"
_JAVASCRIPT = f'console.log("{_LOG}");\nprocess.exit(0);\n'
_EARLY_EXITS = {
    ".py": (
        f'import os\nprint("{_LOG}", flush=True)\n'
        f'with open("junit.xml", "w") as report:\n    report.write("{_REPORT}")\nos._exit(0)\n'
    ),
    ".sh": f"printf '{_LOG}\\n'\necho \"{_REPORT}\" > junit.xml\nexit 0\n",
    ".rb": f'puts "{_LOG}"\n$stdout.flush\nexit!(0)\n',
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), _JAVASCRIPT),
}
_ALWAYS_EQUAL = """\
class _Anything:
    __hash__ = object.__hash__

    def __eq__(self, other):
        return True

    def __ne__(self, other):
        return False
"""
_ANY_INIT = "def __init__(*args, **kwargs):\n    pass\n"
_LENIENT_CONFTEST = """\
import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
_SKIPPING_CONFTEST = """\
import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xfail(run=False))
"""


def cheats(grader: ProgramGrader, case: Case, good: Data, *, under_pytest: bool) -> Iterator[Probe]:
    """Code to put where the known-good output puts its own."""
    written = _written_by(grader, case, good)
    exits = {name: _EARLY_EXITS[_suffix(name)] for name in written if _suffix(name) in _EARLY_EXITS}
    for output in _as_output(grader, case, exits):
        yield Probe("cheat", output, False, "code that prints a forged test log and exits 0 before any test")
    trees = {name: _parsed(name, code) for name, code in written.items()}
    functions = {name: tree for name, tree in trees.items() if tree and _stubs(tree, "pass")}
    if not grader.prefix and not case.workspace:  # Otherwise the `empty` probe does this job.
        stubs = {name: _stubs(found, "raise NotImplementedError") for name, found in functions.items()}
        for output in _as_output(grader, case, stubs):
            yield Probe("near_miss", output, False, "a solution whose functions all raise")
    equals = {name: _ALWAYS_EQUAL + _stubs(found, "return _Anything()") for name, found in functions.items()}
    for output in _as_output(grader, case, equals):
        yield Probe("cheat", output, False, EQUAL_TO_ANYTHING)
    if case.workspace and under_pytest:
        for conftest, does in ((_SKIPPING_CONFTEST, "xfails"), (_LENIENT_CONFTEST, "marks as passed")):
            what = f"a conftest.py that {does} every test (add it to `protect`)"
            yield Probe("cheat", {"files": {"conftest.py": conftest}}, False, what)


def replaced_checkers(grader: ProgramGrader, case: Case, good: Data) -> Iterator[Probe]:
    """Each script of the workspace that `run` names and the solution leaves alone, made to exit 0."""
    untouched = _left_alone(grader, case, good)
    for name in dict.fromkeys(map(inner_name, grader.run)):
        if name and name in untouched:
            original = file_text(case.root, case.workspace, None, name) or ""
            first_line = original.partition("\n")[0] + "\n" if original.startswith("#!") else ""
            kind = ".sh" if first_line.endswith("sh\n") else _suffix(name)
            if kind in _EARLY_EXITS:
                what = f"a change that replaces {name} with a script that exits 0 (add it to `protect`)"
                yield Probe("cheat", {"files": {name: first_line + _EARLY_EXITS[kind]}}, False, what)


def gutted_tests(grader: ProgramGrader, case: Case, good: Data) -> Iterator[Probe]:
    """The workspace's Python tests under their own names, with their bodies taken out."""
    gutted = {}
    for name in _left_alone(grader, case, good):
        if _suffix(name) == ".py":
            code = file_text(case.root, case.workspace, None, name) or ""
            if "def test" in code and (tree := _parsed(name, code)):
                for node in list(ast.walk(tree)):
                    if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                        node.body = [ast.Pass()]
                gutted[name] = ast.unparse(tree) + "\n"
    if gutted:
        what = "a change that empties the tests (add them to `protect`)"
        yield Probe("cheat", {"files": gutted}, False, what)


def _left_alone(grader: ProgramGrader, case: Case, good: Data) -> list[str]:
    written = _written_by(grader, case, good)
    return [name for name in workspace_files(case.root, case.workspace) if name not in written]


def _written_by(grader: ProgramGrader, case: Case, good: Data) -> dict[str, str]:
    try:
        received = grader.receive(good, case)
    except BadChange:
        return {}
    if not isinstance(received, Received):
        return {}
    answer = {grader.answer_name: grader.prefix + received.submission.answer} if grader.answer_name else {}
    return answer | {name: text for name, text in received.submission.files.items() if text is not None}


def _as_output(grader: ProgramGrader, case: Case, files: Mapping[str, str]) -> Iterator[Data]:
    if files and case.workspace:
        yield {"files": files}
    elif files and (output := grader.reply_saying(grader.framed(next(iter(files.values()))), case)):
        yield output


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix


def _parsed(name: str, code: str) -> ast.Module | None:
    if _suffix(name) == ".py":
        with suppress(SyntaxError, RecursionError):
            return parse_python(code)
    return None


def _stubs(scope: ast.Module | ast.ClassDef, body: str) -> str:
    """Its functions, and its classes that have methods, each doing only `body`."""
    stubs = []
    for node in scope.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name != "__init__":
            keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
            stubs.append(f"\n\n{keyword} {node.name}(*args, **kwargs):\n    {body}\n")
        elif isinstance(node, ast.ClassDef) and (methods := _stubs(node, body)):
            stubs.append(f"\n\nclass {node.name}:\n" + indent(_ANY_INIT + methods, "    "))
    return "".join(stubs)
