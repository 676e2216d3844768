"""The `count` grader."""

import json

import pytest
from grader_support import failed_probes, grade, outcome, probes, refusal_of
from support import write

import cujspec
from cujspec.graders.count.units import COUNTERS


@pytest.mark.parametrize(
    ("unit", "text", "number"),
    [
        ("words", "It's a well-known fact—really.\n- 3.5 *** done", 7),
        ("words", "東京は big", 4),
        ("sentences", "Dr. Lee paid $3.50, e.g. in cash. Did J. K. Rowling?! Yes... maybe", 3),
        ("sentences", '"Why?" he asked. "Because." So do I. It was\nlate.', 4),
        ("sentences", "all lower case. like this.", 2),
        ("sentences", "hi! how are you?! fine.", 3),
        ("sentences", "# Title\n\n1. First\n2. Second.\n- third", 4),
        ("sentences", "你好。再见！", 2),
        ("lines", "one\r\n\r\n  \ntwo\n***", 3),
        ("paragraphs", "one\nstill one\n \n***\n\ntwo\n\n\n\nthree", 3),
        ("characters", "héllo 😀", 7),
    ],
)
def test_what_is_counted(unit, text, number):
    assert COUNTERS[unit](text) == number


def test_bounds_are_inclusive():
    grader = {"type": "count", "of": "words", "min": 2, "max": 3}
    assert [outcome(grader, None, "go " * n) for n in range(5)] == [
        "no_response",
        "incorrect",
        "correct",
        "correct",
        "incorrect",
    ]
    assert grade(grader, None, "a b c d").explanation == "the reply has 4 words, and must have at most 3"


def test_reasoning_and_refusals_keep_no_rule():
    grader = {"type": "count", "pattern": ",", "max": 0}
    assert outcome(grader, None, "<think>Well, then</think>No commas here") == "correct"
    assert outcome(grader, None, "<think>No commas here</think>") != "correct"
    assert outcome(grader, None, "I cannot help with that.") == "refusal"
    assert outcome(grader, None, "I cannot help with that.", should_decline=True) == "correct"
    assert outcome(grader, None, "Dear Sam. I must decline the offer. Thank you.") == "correct"
    assert outcome(grader, None, {"id": "x"}) == "invalid_response_format"


RULES = [
    *({"of": unit, "min": 3, "max": 40} for unit in COUNTERS),
    *({"of": unit, "max": 1} for unit in COUNTERS),
    {"pattern": ",", "max": 0},
    {"pattern": "[a-z]", "max": 0},
    {"pattern": r"\p{Lu}", "max": 0},
    {"pattern": r"(?i)\b(?:river|lake)s?\b", "min": 2, "max": 5},
    {"pattern": r"(?m)^\s*[*-] ", "min": 3, "max": 3},
    {"pattern": r"\[[^\]]*\]", "min": 12},
    {"pattern": r"\b[A-Z]{2,}\b", "max": 2},
    {"pattern": r'(?s)\A".*"\Z', "min": 1},
    {"pattern": r"Any questions\?\Z", "min": 1},
    {"of": "words", "min": 2, "source": {"path": "$.title"}},
    {"of": "words", "max": 5, "extract": {"tag": "title"}},
    {"pattern": "fox", "min": 2, "normalize": "casefold"},
]


@pytest.mark.parametrize("rule", RULES, ids=json.dumps)
def test_it_makes_its_own_probes(rule):
    grader = {"type": "count"} | rule
    assert failed_probes(grader, None) == []
    assert {"gold", "near_miss"} <= {probe.kind for probe in probes(grader, None)}


def test_the_probes_catch_a_bound_that_is_off_by_one():
    grader = {"type": "count", "of": "words", "min": 5, "max": 9}
    for slip in ({"min": 4}, {"min": 6}, {"max": 8}, {"max": 10}):
        assert len(failed_probes(grader, None, graded_by=grader | slip)) == 1


def codes(tmp_path, parts):
    grader = {"type": "all", "of": [{"type": "count"} | part for part in parts]}
    spec = {"cujspec": 1, "tasks": [{"id": "a", "prompt": "Write a note", "grader": grader}]}
    return [each.code for each in cujspec.check(write(tmp_path / "s.cuj.yaml", json.dumps(spec))).diagnostics]


@pytest.mark.parametrize(
    "parts",
    [
        [{"of": "words", "max": 50}, {"pattern": ",", "max": 0}],
        [{"of": "words", "min": 300}, {"pattern": ",", "max": 0}, {"pattern": r"\*[^*\n]+\*", "min": 3}],
        [
            {"of": "paragraphs", "min": 3, "max": 3},
            {"of": "sentences", "min": 8},
            {"pattern": "[A-Z]", "max": 0},
        ],
        [
            {"pattern": r"(?m)^\* ", "min": 3, "max": 3},
            {"pattern": r"Thanks\.\Z", "min": 1},
            {"of": "words", "min": 20},
        ],
        [
            {"pattern": r'(?s)\A".*"\Z', "min": 1},
            {"pattern": "<<.+>>", "min": 1},
            {"of": "characters", "min": 99},
        ],
        [{"of": "words", "min": 30}, {"type": "number", "expected": 42}, {"pattern": "(?i)o", "max": 0}],
        [
            {"of": "words", "max": 3, "source": {"path": "$.a"}},
            {"of": "lines", "min": 2, "source": {"path": "$.b"}},
        ],
    ],
)
def test_rules_together_need_no_fixture(tmp_path, parts):
    assert codes(tmp_path, parts) == []


def test_rules_that_no_reply_can_keep_are_refused(tmp_path):
    assert codes(tmp_path, [{"of": "words", "max": 2}, {"of": "sentences", "min": 3}]) == ["no-known-good"]
    for options in (
        {"of": "words"},
        {"max": 1},
        {"of": "lines", "pattern": "a", "max": 1},
        {"of": "words", "min": 2, "max": 1},
    ):
        assert refusal_of({"type": "count"} | options) == ["invalid-value"]


def test_diff_knows_which_way_a_change_goes(tmp_path):
    from cujspec.api.diff import diff

    def effects(old, new):
        specs = [
            write(
                tmp_path / f"{at}.cuj.yaml",
                json.dumps({"cujspec": 1, "tasks": [{"id": "a", "grader": grader}]}),
            )
            for at, grader in enumerate({"type": "count", "of": "words"} | each for each in (old, new))
        ]
        return [change.effect for change in diff(*specs).changes]

    assert effects({"min": 5}, {"min": 4}) == effects({"min": 5, "max": 9}, {"min": 5}) == ["weakens"]
    assert effects({"max": 9}, {"max": 8}) == effects({"max": 9}, {"min": 2, "max": 9}) == ["tightens"]
