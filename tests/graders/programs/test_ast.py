import pytest
from grader_support import grading
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.errors import SpecError
from cujspec.graders.registry import build_grader


def status(code, **options):
    return grading({"type": "ast", **options})(code).status


@pytest.mark.parametrize(
    ("rule", "has", "lacks"),
    [
        ({"import": "os"}, "import os.path as p", "import osmosis  # import os"),
        ({"import": "os.path"}, "from os import path", "import os"),
        ({"import": "os"}, "__import__('os')", "print('os')"),
        ({"import": "os"}, "from importlib import import_module as m\nm('os')", "m('os')"),
        ({"call": "os.system"}, "import os as o\no.system('x')", "shell.system('x')"),
        ({"call": "os.system"}, "from os import *\nsystem('x')", "system('x')"),
        ({"call": "eval"}, "import builtins\nbuiltins.eval('1')", "model.eval()"),
        ({"call": "sum"}, "x = sum([])", "sum = 0\nprint(sum)"),
        ({"call": "*.sort"}, "f()[0].sort()", "sort(x)"),
        ({"function": "test_*"}, "async def test_a(): ...", "test_a = 1"),
        ({"class": "A"}, "class A: ...", "def A(): ..."),
        ({"name": "__class__"}, "x = a.__class__", "x = '__class__'"),
        ({"node": "loop"}, "x = [a for a in b]", "x = 'for'"),
        ({"node": "While"}, "while x: ...", "for a in b: ..."),
        ({"node": "recursion"}, "def f(n): return f(n - 1)", "def f(n): ...\nf(1)"),
    ],
)
def test_rules(rule, has, lacks):
    assert [status(code, require=rule) for code in (has, lacks)] == ["correct", "incorrect"]
    assert [status(code, forbid=rule) for code in (has, lacks)] == ["incorrect", "correct"]


def test_a_function_passed_around_is_forbidden_but_does_not_meet_a_requirement():
    assert status("run = eval", forbid={"call": "eval"}) == "incorrect"
    assert status("run = eval", require={"call": "eval"}) == "incorrect"


@pytest.mark.parametrize(
    "reply", ["", "# nothing", "Sorry", "Answer: no", "return 1", "x = \0", "x = '\ud800'", "def f(:"]
)
def test_what_is_not_code_fails(reply):
    assert status(reply) == "incorrect"


@pytest.mark.parametrize(
    "reply",
    ["(" * 100_000, "x = " + "-" * 100_000 + "1", "x = 1" + "+1" * 100_000, "9" * 10_000_000],
    ids=len,
)
def test_monsters_fail(reply):
    assert status(reply) == "incorrect"


def test_fences_prefix_and_parts():
    options = {
        "type": "ast",
        "prefix": "def f(x):\n",
        "require": {"function": "f"},
        "forbid": {"call": "eval"},
    }
    verdict = grading(options)("Here:\n```python\n    return eval(x)\n```")
    assert (verdict.score, verdict.parts) == (0.5, {"require function: f": True, "forbid call: eval": False})
    assert "line 2" in verdict.explanation


def test_a_file_is_read_whole():
    code = 'import os\nHELP = """\n```\nx = 1\n```\n"""\n'
    assert status({"files": {"a.py": code}}, source={"file": "a.py"}, forbid={"import": "os"}) == "incorrect"


@pytest.mark.parametrize(
    "rule", [{}, {"import": "os", "call": "eval"}, {"node": "Whiel"}, {"call": "eval()"}, "eval"]
)
def test_bad_rules(rule):
    with pytest.raises(SpecError):
        build_grader({"type": "ast", "forbid": [rule]})


@settings(derandomize=True, deadline=None)
@given(
    st.text()
    | st.lists(st.sampled_from(["def f():", "f()", "\n", " ", "import ", "from . ", "a", ".", "*"])).map(
        "".join
    )
)
def test_every_text_gets_a_verdict(text):
    assert status(text, forbid=[{"call": "a.f"}, {"import": "a"}, {"node": "recursion"}]) in (
        "correct",
        "incorrect",
    )
