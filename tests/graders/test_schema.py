import json

import pytest
from grader_support import grade, json_values, outcome, refusal_of, seeded
from hypothesis import given

from cujspec import limits
from cujspec.graders.base import Unusable
from cujspec.graders.registry import build_grader

PERSON = {"type": "object", "required": ["age"], "properties": {"age": {"type": "integer", "minimum": 0}}}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
SLOW, STUCK = "^(a|aa)+$", "a" * 80 + "b"


def schema(rules, **options):
    return {"type": "schema", "schema": rules, **options}


@pytest.mark.parametrize(
    ("rules", "reply", "result"),
    [
        (PERSON, 'Here:\n```json\n{"age": 4.0}\n```', "correct"),
        (PERSON, {"age": 4}, "correct"),
        (PERSON, '{"age": 4.5}', "incorrect"),
        (PERSON, '{"age": true}', "incorrect"),
        (PERSON, '{"age": "4"}', "incorrect"),
        (PERSON, '{"age": 1e999999999}', "correct"),
        (PERSON, '{"age": -1, "age": 4}', "invalid_response_format"),
        (PERSON, '<think>{"age": 4}</think>', "invalid_response_format"),
        (PERSON, "", "no_response"),
        (json.dumps(PERSON), "{}", "incorrect"),
        ({"multipleOf": 0.01}, "19.99", "correct"),
        ({"multipleOf": 0.01}, "19.999", "incorrect"),
        ({"multipleOf": 3}, "1e999999999", "limit_exceeded"),
        ({"uniqueItems": True}, '[{"a": 1}, {"a": 1.0}]', "incorrect"),
        ({"uniqueItems": True}, "[1, true]", "correct"),
        ({"pattern": r"^\p{Lu}"}, '"É"', "correct"),
        (
            {"patternProperties": {"^x": {"type": "null"}}, "additionalProperties": False},
            '{"x1": null}',
            "correct",
        ),
        (
            {"patternProperties": {"^x": {"type": "null"}}, "additionalProperties": False},
            '{"x": 1}',
            "incorrect",
        ),
        ({"patternProperties": {"^x": True}, "additionalProperties": False}, '{"y": 1}', "incorrect"),
        ({"$defs": {"p": PERSON}, "items": {"$ref": "#/$defs/p"}}, "[{}]", "incorrect"),
        ({"$schema": DRAFT_7, "items": [{"type": "null"}]}, "[1]", "incorrect"),
    ],
)
def test_verdicts(rules, reply, result):
    assert outcome(schema(rules), None, reply) == result


def test_the_place_is_named():
    assert grade(schema(PERSON), None, '{"age": -1}').explanation.startswith("at $.age: -1 is less")


def test_at_a_path_the_value_is_data():
    grader = schema({"type": "string"}, source={"path": "$.v"})
    assert [outcome(grader, None, {"v": value}) for value in ("4", 4, None)] == [
        "correct",
        *["incorrect"] * 2,
    ]


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        ({"pattern": SLOW}, STUCK),
        ({"patternProperties": {SLOW: True}}, {STUCK: 1}),
        ({"additionalProperties": False, "patternProperties": {SLOW: True}}, {STUCK: 1}),
        ({"$schema": DRAFT_7, "pattern": SLOW, "items": {"$ref": "#"}}, [STUCK]),
    ],
)
def test_patterns_run_under_the_time_limit(monkeypatch, rules, value):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.05)
    assert outcome(schema(rules), None, json.dumps(value)) == "limit_exceeded"


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ({"type": "objet"}, "invalid-schema"),
        ({"required": "age"}, "invalid-schema"),
        ({"$schema": "draft-99"}, "invalid-schema"),
        ({"items": {"$ref": "#/$defs/absent"}}, "invalid-schema"),
        ({"unevaluatedProperties": False, "patternProperties": {"a": True}}, "invalid-schema"),
        ({"properties": {"a": {"pattern": "("}}}, "invalid-regex"),
        ("{", "invalid-schema"),
        ([1], "wrong-type"),
    ],
)
def test_an_invalid_schema_is_refused(rules, code):
    assert refusal_of(schema(rules)) == [code]


def test_a_reference_to_another_document_is_refused_though_it_exists(tmp_path):
    (tmp_path / "other.json").write_text("{}", encoding="utf-8")
    assert refusal_of(schema({"$ref": (tmp_path / "other.json").as_uri()})) == ["invalid-schema"]


def test_keywords_that_check_nothing_are_warned_of():
    faults = list(build_grader(schema({"requird": ["a"], "items": {"format": "email"}})).faults())
    assert [(fault.code, fault.warning) for fault in faults] == [("ignored-keyword", True)] * 2
    assert faults[0].mend == "did you mean `required`?"


def test_a_schema_in_a_file(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps(PERSON), encoding="utf-8-sig")
    assert outcome(schema("p.json"), None, "{}", root=tmp_path) == "incorrect"
    assert list(build_grader(schema("p.json")).own_files(tmp_path)) == [tmp_path / "p.json"]
    with pytest.raises(Unusable, match="cannot read"):
        grade(schema("absent.json"), None, "{}", root=tmp_path)


@seeded
@given(json_values)
def test_any_value_is_scored(value):
    rules = {"multipleOf": 0.5, "enum": [1, [2]], "uniqueItems": True, "items": {"$ref": "#"}}
    assert grade(schema(rules), None, json.dumps(value)).scored
