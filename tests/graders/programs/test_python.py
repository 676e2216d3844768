import pytest
from grader_support import failed_kinds, grading
from support import write

from cujspec.data import Numeral
from cujspec.errors import SpecError
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.programs.foreign import inferred_format
from cujspec.graders.registry import build_grader
from cujspec.workspaces.options import Workspace

CODE = """
import os, time
from cujspec import Verdict
from helpers.words import tidy

def always(output, task): return True
def never(output, task): return False
def substring(output, task): return task.expected.lower() in output.lower()
def equal(output, task): return tidy(output) == tidy(task.expected)
def close(output, task):
    try: return abs(float(output) - float(task.expected)) <= 2
    except ValueError: return False
def shows(output, task): return Verdict("correct", explanation=repr((output, task.vars, task.choices)))
def returns(output, task): return {"none": None, "one": 1, "text": "yes"}[output]
async def later(output, task): return True
def slow(output, task):
    while output != "42": time.sleep(1)
    return True
def stuck(output, task): time.sleep(600)
def dies(output, task): os._exit(0)
def token(output, task): return "SOME_TOKEN" in os.environ
def looks(output, task): return (task.workspace / "a.txt").read_text() == "new"
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    write(folder / "g.py", CODE)
    write(folder / "helpers/words.py", "from .case import tidy")
    write(folder / "helpers/case.py", "def tidy(text): return text.strip().lower()")
    write(folder / "repo/a.txt", "old")
    return folder


def calling(name, **options):
    return {"type": "python", "call": f"g.py:{name}", **options}


@pytest.mark.parametrize("expected", ["42", "Paris"])
@pytest.mark.parametrize(
    ("name", "probe"), [("always", "near_miss"), ("never", "gold"), ("substring", "negation")]
)
def test_broken_graders_fail_a_probe(root, expected, name, probe):
    assert probe in failed_kinds(calling(name), expected=expected, root=root)


@pytest.mark.parametrize("expected", ["42", "Paris"])
def test_a_sound_grader_holds(root, expected):
    assert not failed_kinds(calling("equal", pinned="Answer only."), expected=expected, root=root)


def test_a_tolerance_is_stated_in_the_answer_format(root):
    loose = calling("close", pinned="A number.")
    assert failed_kinds(loose, expected="40", root=root) == {"near_miss"}
    stated = loose | {"answer_format": {"type": "number", "tolerance": {"abs": 2}}}
    assert not failed_kinds(stated, expected="40", root=root)


def test_auto_hands_over_the_formats_answer(root):
    grade = grading(calling("equal", extract="auto"), expected="42", root=root)
    assert grade("I had 7. The answer is 42.").status == "correct"
    assert grade("42 or 43").reason == "invalid_response_format"


@pytest.mark.parametrize(
    ("expected", "kind"),
    [
        ("1,200.5", "number"),
        ("007", "text"),
        ("Yes", "boolean"),
        ("2020-01-31", "date"),
        ([1], "json"),
        ("x = 1\n", None),
    ],
)
def test_the_format_is_inferred(expected, kind):
    found = inferred_format(Case(expected=expected))
    assert (found and found.type) == kind


def test_choices_make_it_a_choice_and_none_turns_probes_off():
    assert inferred_format(Case(expected="B", choices=("1", "2"))).type == "choice"
    assert not list(build_grader(calling("x", answer_format="none")).probes(Case(expected="3")))


def test_the_function_gets_plain_values(root):
    grade = grading(calling("shows"), vars={"n": Numeral("1.5")}, choices=("a",), root=root)
    assert grade({"x": Numeral("2.5")}).explanation == "({'x': 2.5}, {'n': 1.5}, ['a'])"
    assert grade([{"role": "assistant", "content": "hi\r\n"}]).explanation.startswith("('hi\\n',")


def test_what_it_may_return(root):
    grade = grading(calling("returns"), root=root)
    assert (grade("none").status, grade("none").reason) == ("unscored", "scoring_failed")
    assert [grade(each).failure_mode for each in ("one", "text")] == [
        "grader returned int",
        "grader returned str",
    ]
    assert "KeyError at g.py:" in grade("other").explanation
    assert grading(calling("later"), root=root)("x").status == "correct"
    assert grading(calling("dies"), root=root)("x").failure_mode == "grader crashed"


def test_failures_are_labelled(root):
    grade = grading(calling("never"), root=root)
    assert [grade(each).reason for each in (" ", "I can't help with that.", "7")] == [
        "no_response",
        "refusal",
        None,
    ]


def test_whose_fault_a_timeout_is(root):
    assert grading(calling("slow", timeout=1), expected="42", root=root)("1").reason == "limit_exceeded"
    assert grading(calling("stuck", timeout=0.1), expected="42", root=root)("1").status == "error"


def test_secrets_are_passed_only_by_name(root, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "t")
    assert grading(calling("token"), root=root)("x").status == "incorrect"
    assert grading(calling("token", env="SOME_TOKEN"), root=root)("x").status == "correct"


def test_it_sees_the_workspace_as_the_agent_left_it(root):
    grade = grading(calling("looks"), root=root, workspace=Workspace(path="repo"))
    changes = ({"a.txt": "new"}, {}, {"../a.txt": "new"})
    assert [grade({"files": each}).status for each in changes] == ["correct", "incorrect", "incorrect"]


def test_imported_neighbours_are_its_files(root):
    files = build_grader(calling("equal")).own_files(root)
    assert {file.relative_to(root).as_posix() for file in files} == {
        "g.py",
        "helpers/words.py",
        "helpers/case.py",
    }
    assert not list(root.rglob("__pycache__"))


def test_an_edited_file_is_loaded_again(tmp_path):
    for result, status in (("1 > 0", "correct"), ("1 < 0", "incorrect")):
        write(tmp_path / "g.py", f"def f(output, task): return {result}")
        assert grading(calling("f"), root=tmp_path)("x").status == status


@pytest.mark.parametrize(
    ("code", "fault"),
    [(None, "missing-file"), ("def f(", "invalid-python"), ("def g():\n  f = 1", "missing-function")],
)
def test_faults_are_found_without_running_the_file(tmp_path, code, fault):
    if code:
        write(tmp_path / "g.py", code)
    with pytest.raises(Unusable) as raised:
        grading(calling("f"), root=tmp_path)
    assert raised.value.code == fault


def test_binding_runs_nothing_and_a_failed_import_is_an_error(tmp_path):
    write(tmp_path / "g.py", "open('ran', 'w').close()\nimport no_such_module\ndef f(output, task): ...")
    grade = grading(calling("f"), root=tmp_path)
    assert not (tmp_path / "ran").exists()
    assert grade("x").failure_mode == "grader cannot be loaded"
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("options", [{"call": "g.py"}, {"answer_format": {"type": "regex", "pattern": "a"}}])
def test_bad_options(options):
    with pytest.raises(SpecError):
        build_grader(calling("f") | options)
