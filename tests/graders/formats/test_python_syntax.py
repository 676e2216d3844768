import pytest
from grader_support import failed_probes, grade, outcome, rows, seeded
from hypothesis import given, settings
from hypothesis import strategies as st

import cujspec
from cujspec.graders.base import Unusable

PYTHON = {"type": "json", "syntax": "python"}
RIGHT = r"""
(1, 'a') ¦ (1, "a",) ¦ 1, 'a' ¦ (1.0, 'a') ¦ The answer is `(1, 'a')`. ¦ ```python↵(1,↵ 'a')↵```
    ¦ [ANSWER]↵assert f([2], 'b') == (1, 'a')↵[/ANSWER] ¦ So f('x') returns (1, 'a'). ¦ <think>[1]</think>(1, 'a')
{1: [None, True], 'b': {2, 3}} ¦ {'b': {3, 2, 2}, 1.0: [None, True]}
'\\d <think>' ¦ '\d <think>' ¦ r"\d <think>"
b'ab' ¦ b"ab" ¦ It returns b'ab'.
set() ¦ set() ¦ Answer: set()
-5 ¦ -5.0 ¦ The function returns -5.
"""
WRONG = r"""
(1, 'a') ¦ [1, 'a'] ¦ ('1', 'a') ¦ (True, 'a') ¦ (1, 'A') ¦ {1, 'a'} ¦ ((1, 'a'),) ¦ The answer is not (1, 'a').
    ¦ (1, 'a') or (2, 'a') ¦ [(1, 'a'), (2, ¦ (1, 'a') + (2,) ¦ (0,) + (1, 'a') ¦ f(1, 'a') ¦ (1, 'a')[0]
{1: 2} ¦ {'1': 2} ¦ {1: 3, 1: 2} ¦ dict([(1, 2)])
b'ab' ¦ 'ab' ¦ "b'ab'"
set() ¦ {} ¦ [] ¦ ()
[True, None] ¦ [true, null] ¦ [1, None]
'ab' ¦ ab ¦ 'ab ' ¦ 'a' + 'b' ¦ 'ab'.upper()
"""


@pytest.mark.filterwarnings("ignore:invalid escape")  # pytest drops the filter that cujspec sets.
@pytest.mark.parametrize(("table", "status"), [(RIGHT, "correct"), (WRONG, "incorrect")])
def test_replies(table, status):
    cases = [(expected, reply) for expected, *replies in rows(table) for reply in replies]
    assert [each for each in cases if grade(PYTHON, *each).status != status] == []


def test_the_explanation_is_in_python():
    assert grade(PYTHON, "[(1,)]", "[[1]]").explanation == "$[0] is [1], not (1,)"


def test_nothing_is_run_and_nothing_breaks_the_parser(tmp_path):
    made = tmp_path / "made"
    for reply in (
        f"open({str(made)!r}, 'w')",
        "[" * 5000,
        "-" * 50_000 + "1",
        "9" * 9000,
        "0x" + "f" * 9000,
        "'\0'",
        "'\ud800'",
    ):
        assert grade(PYTHON, "[1]", reply).status == "incorrect"
    assert not made.exists()


@pytest.mark.parametrize("expected", ["abc", "[1,", "f(1)", "true"])
def test_an_expected_answer_that_is_no_literal(expected):
    with pytest.raises(Unusable, match="not a Python literal"):
        grade(PYTHON, expected, "")


def test_matchers_and_data_serve_as_the_expected_answer():
    assert outcome(PYTHON | {"matchers": True}, "{'a': {'$any': [(1,), 2]}}", "{'a': (1,)}") == "correct"
    assert outcome(PYTHON, {"a": [None]}, "{'a': [None]}") == "correct"


scalars = (
    st.none()
    | st.booleans()
    | st.integers(-9, 10**20)
    | st.text(max_size=4)
    | st.binary(max_size=2)
    | st.sampled_from([0.1 + 0.2, -1e30, "4", " or ", "```"])
)
literals = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.sets(scalars, max_size=3)
        | st.dictionaries(scalars, inner, max_size=3)
    ),
    max_leaves=5,
)


@settings(seeded, max_examples=40)
@given(literals)
def test_every_probe_holds(value):
    assert outcome(PYTHON, repr(value), repr(value)) == "correct"
    assert failed_probes(PYTHON, repr(value)) == []


@pytest.mark.filterwarnings("error")
def test_an_unknown_escape_is_read_whatever_the_warning_filters():
    grader = {"type": "json", "syntax": "python"}
    assert cujspec.grader(grader).grade(r"'\d'", r"'\\d'").status == "correct"
