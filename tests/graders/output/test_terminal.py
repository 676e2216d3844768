import json

import pytest
from grader_support import grade, outcome, says

from cujspec.graders.base import Unusable
from cujspec.graders.output.terminal import visible


def green(text):
    return f"\x1b[1;32m{text}\x1b[0m"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[38;2;10;20;30m4\x1b[K2\x1b(B\x1b[m", "42"),
        ("\x1b[?25l42\x1b[?25h", "42"),
        ("\x1b]0;job 7\x0742", "42"),
        ("\x1b]8;;file:///7\x1b\\42\x1b]8;;\x1b\\", "42"),
        ("42\x1b[0", "42"),
        ("10\x1b[1G42", "10\n42"),
        ("\ufeff42", "42"),
        (r"print('\x1b[0m') [0m", r"print('\x1b[0m') [0m"),
    ],
)
def test_what_a_terminal_shows(text, shown):
    assert visible(text) == shown


@pytest.mark.parametrize(
    ("grader", "answer"),
    [
        ("number", "42"),
        ("math", "x^2"),
        ("date", "2024-03-04"),
        ("text", "Paris"),
        ("exact", "NOT_FOUND"),
        ("boolean", "yes"),
        ("json", '{"a": 1}'),
        ("list", "red, blue"),
    ],
)
def test_formats_see_through_colour(grader, answer):
    for output in (
        green(answer),
        [says(green(answer))],
        green(json.dumps([says(answer)])),
        "\ufeff" + answer,
    ):
        assert outcome(grader, answer, output) == "correct"


def test_the_digits_of_an_escape_are_no_answer():
    assert outcome("number", 0, green(42)) == "incorrect"
    at_path = {"type": "number", "source": {"path": "$.total"}}
    for output in ({"total": green(42)}, f'{{"total": {green(42)}}}'):
        assert grade(at_path, 42, output).answer == "42"


def test_only_raw_keeps_escapes():
    coloured = {"type": "regex", "pattern": r"\x1b\[1;32m"}
    assert outcome(coloured, None, green("ok")) == "incorrect"
    assert outcome(coloured | {"source": "raw"}, None, green("ok")) == "correct"
    assert outcome({"type": "exact", "source": "raw"}, green("ok"), green("ok")) == "correct"
    with pytest.raises(Unusable, match="source: raw"):
        grade("exact", green("ok"), green("ok"))


def test_code_may_open_with_a_byte_order_mark():
    grader = {"type": "ast", "require": [{"function": "f"}]}
    for reply in ("def f(): pass", "```python\ndef f(): pass\n```"):
        assert outcome(grader, None, "\ufeff" + reply) == "correct"
