import json

import pytest
from grader_support import failed_probes, grade, json_values, outcome, refusal_of, says, scraps, seeded
from hypothesis import given
from hypothesis import strategies as st

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.registry import build_grader

UNREADABLE = "invalid_response_format"
CLOSE = {"type": "number", "tolerance": {"abs": 0.1}}


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ('Sure!\n```json\n{"a": 1}\n```\nSee [2], and use {} or ["x"] for none.', "correct"),
        ('In the range [0, 1) we get {"a": 1} [3].', "correct"),
        ('```json\n{"a": 1}\n```\nThis follows the schema:\n```json\n{"a": "number"}\n```', "correct"),
        ('{"a": 1}\nIf it were unknown I would return {"a": null}.', "correct"),
        ('{"a": 2}\n\nFor example, another would be:\n{"a": 1}', "incorrect"),
        ('{"a": 1}\nIf you look closer, it is really {"a": 2}', "incorrect"),
        ('Draft: {"a": 1}\nTo match the schema, I changed it to {"b": 1}', "incorrect"),
        ('An example would be {"a": 1}', "correct"),
        ('I cannot find that. An example would be {"a": 1}', UNREADABLE),
        ('Draft: {"a": 2}\nThe answer is {"a": 1}', "correct"),
        ('Answer: {"a": 1}\nFor 5 it would have been {"a": 2}.', "correct"),
        ('Answer: {"a": 1}\nWait, that is off: {"a": 2}', "incorrect"),
        ('```json\n{"a": 1}\n```\nCorrection: {"a": 2}', "incorrect"),
        ('{"a": 2}, or rather {"a": 1}', "correct"),
        ('The shape is {"a": <number>}, so here it is:\n{"a": 1}', "correct"),
        ('{"a": 1}\n{"a": 1}', "correct"),
        ('{"a": 1, "a": 1}', "correct"),
        ('\ufeff{"a": 1}\r\n', "correct"),
        ({"a": 1.0}, "correct"),
        ([says('{"a": 1}')], "correct"),
        ('{"a": 2, "a": 1}', UNREADABLE),
        ('{"a": 2} or {"a": 1}', UNREADABLE),
        ('{"a": 2}\n{"a": 1}', UNREADABLE),
        ('{"a": 2} or {"a": 1} {"a": 1}', UNREADABLE),
        ('Option 1:\n```json\n{"a": 2}\n```\nOption 2:\n```json\n{"a": 1}\n```', UNREADABLE),
        ('It is not {"a": 1}', UNREADABLE),
        ('{"outer": {"a": 1}', UNREADABLE),
        ('{"x": oops, "y": {"a": 1}}', UNREADABLE),
        ('[{"a": 1}, {"a": 2', UNREADABLE),
        ("{'a': 1}", UNREADABLE),
        ('{"a": NaN}', UNREADABLE),
        ('<think>{"a": 1}', UNREADABLE),
        ('[{"a": 1}]', "incorrect"),
        ('{"a": 1e999999999}', "incorrect"),
        ("", "no_response"),
        ("I can't help with that.", "refusal"),
        ("[" * 5000, "limit_exceeded"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_value_that_a_reply_commits_to(reply, result):
    assert outcome("json", {"a": 1}, reply) == result


@pytest.mark.parametrize(
    ("options", "want", "got", "right"),
    [
        ({}, 4, "4.0", True),
        ({}, "4", 4, True),
        ({}, 7, "007", False),
        ({}, "1.10", "1.1", False),
        ({}, 12000, "12e3", False),
        ({}, True, 1, False),
        ({}, 0, False, False),
        ({}, True, "true", False),
        ({}, None, "", False),
        ({}, [], {}, False),
        ({}, {}, {"x": 1}, False),
        ({}, 10**20, 10**20 + 1, False),
        ({}, "Oslo", "oslo", False),
        ({}, [1, 2], [2, 1], False),
        ({}, "a <think> b", "a <think> b", True),
        ({"strict_types": True}, 4, "4", False),
        ({"strict_types": True}, 4, 4.0, True),
        ({"extra_keys": True}, {"x": 1}, {"x": 1, "y": 2}, True),
        ({"extra_keys": True}, {"x": None}, {"y": None}, False),
        ({"unordered": "$.v"}, [1, 2], [2, 1], True),
        ({"unordered": "$.v"}, [1, 1, 2], [1, 2, 2], False),
        ({"unordered": "$.v"}, [[1, 2]], [[2, 1]], False),
        ({"unordered": "$..*"}, [[1, 2], [3]], [[3], [2, 1]], True),
        ({"normalize": ["casefold"]}, "Oslo", "OSLO", True),
        ({"normalize": ["casefold"]}, {"k": 1}, {"K": 1}, False),
        ({"normalize": [{"round": 1}]}, 0.26, 0.3, True),
        ({"normalize": ["as_set"]}, [1, 2], [2, 1, 1], True),
        ({"normalize": ["as_set"]}, [1], [1, True], False),
        ({"fields": {"v": CLOSE}}, 5, "$5.05", True),
        ({"fields": {"v": CLOSE}}, 5, 5.2, False),
        ({"fields": {"v": CLOSE}}, 5, [9, 5], False),
        ({"fields": {"v": "text"}}, "Oslo", "oslo.", True),
        ({"fields": {"v": {"type": "regex", "pattern": "^n"}}}, "n1", None, False),
        ({"fields": {"$.v[*]": CLOSE}, "unordered": "v"}, [1.1, 1.0], [1.05, 1.2], True),
    ],
)
def test_what_is_equal_and_that_its_probes_hold(options, want, got, right):
    grader = {"type": "json", **options}
    assert outcome(grader, {"v": want}, json.dumps({"v": got})) == ("correct" if right else "incorrect")
    assert failed_probes(grader, {"v": want}) == []


def test_partial_credit_by_path():
    verdict = grade(
        "json", {"a": 1, "b": {"c": 2, "d e": [3]}}, '{"a": 1, "b": {"c": 9, "d e": [3]}, "z": 0}'
    )
    assert verdict.parts == {"$.a": True, "$.b.c": False, '$.b["d e"][0]': True}
    assert (verdict.status, verdict.score, verdict.explanation) == (
        "incorrect",
        0.5,
        "$.b.c is 9, not 2; $.z is not expected",
    )


def test_a_fault_in_the_json_is_named():
    assert 'the key "a" has two values' in grade("json", {"a": 1}, '{"a": 2, "a": 1}').explanation


def test_whole_demands_bare_json():
    assert outcome({"type": "json", "extract": "whole"}, [1], "```json\n[1]\n```") == UNREADABLE


def test_at_a_path_a_string_stays_a_string():
    at = {"type": "json", "source": {"path": "$.v"}}
    assert outcome(at | {"strict_types": True}, "4", {"v": "4"}) == "incorrect"
    assert outcome(at, '"x"', {"v": "x"}) == "correct"
    assert outcome(at, {"a": 1}, {"v": '{"a": 1}'}) == "correct"


@pytest.mark.parametrize("expected", [{"a": [1, "x"], "b": True}, [], "42", '"x"', "null", [1, 2]])
@pytest.mark.parametrize(
    "options",
    [{}, {"extract": "whole"}, {"extract": "code"}, {"extract": {"tag": "a"}}, {"source": {"path": "$.r"}}],
)
def test_probes_hold_under_each_way_of_reading(options, expected):
    assert failed_probes({"type": "json", **options}, expected) == []


@pytest.mark.parametrize(
    "lax", [{"extra_keys": True}, {"unordered": "$.b"}, {"fields": {"a": {**CLOSE, "tolerance": {"abs": 5}}}}]
)
def test_probes_catch_a_laxer_grader(lax):
    assert failed_probes("json", {"a": 1, "b": [1, 2]}, graded_by={"type": "json", **lax})


def test_a_near_miss_that_is_an_alias_is_dropped():
    assert failed_probes("json", {"a": 1}, aliases=({"a": 2}, {})) == []


@pytest.mark.parametrize("expected", ["{'a': 1}", "Oslo"])
def test_an_unusable_expected_answer(expected):
    with pytest.raises(Unusable):
        grade("json", expected, "")


def test_paths_are_checked():
    assert refusal_of({"type": "json", "unordered": "$.a["}) == ["invalid-path"]
    grader = build_grader({"type": "json", "fields": {"$.totl": "number"}})
    assert [fault.code for fault in grader.advice(Case(expected={"total": 1}))] == ["unused-path"]
    assert [part.type for part in grader.walk()] == ["json", "number"]


@seeded
@given(
    json_values, st.sampled_from([None, 2]), st.sampled_from(["%s", "```json\n%s\n```", "Here: %s. Done."])
)
def test_a_value_reads_back_equal(value, indent, wrap):
    text = json.dumps({"v": value, "w": 0}, indent=indent)
    assert outcome("json", {"w": 0, "v": value}, text if "<" in text else wrap % text) == "correct"


@seeded
@given(
    json_values, st.sampled_from([{}, {"unordered": "$..*"}, {"extra_keys": True}, {"normalize": "as_set"}])
)
def test_every_probe_holds(value, options):
    assert failed_probes({"type": "json", **options}, {"v": value}) == []


@seeded
@given(scraps)
def test_any_text_is_scored(text):
    assert grade("json", {"a": 1}, text).scored
