import json

import pytest
from grader_support import calls, failed_probes, grade, outcome, probes, seeded
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.graders.base import Unusable

JSON, CALLS = {"type": "json", "matchers": True}, {"type": "tool_calls", "matchers": True}
AREA = {
    "unit": {"$any": ["cm", "centimetre"], "$optional": True},
    "id": {"$regex": "^#?0*180$"},
    "note": {"$optional": True},
    "size": {"$any": [5, {"width": {"$any": [2, 3]}, "exact": {"$optional": True, "$any": [True]}}]},
}
PLAIN = {"id": "180", "size": 5}


@pytest.mark.parametrize(
    ("changes", "right"),
    [
        ({}, True),
        ({"unit": "centimetre", "id": "#00180", "note": [1]}, True),
        ({"id": 180, "size": "5"}, True),
        ({"size": {"width": 3}}, True),
        ({"size": {"width": 2, "exact": True}}, True),
        ({"size": {"width": 2, "exact": 1}}, False),
        ({"size": {"width": 4}}, False),
        ({"size": {}}, False),
        ({"unit": "m"}, False),
        ({"unit": None}, False),
        ({"unit": ["cm", "centimetre"]}, False),
        ({"unit": AREA["unit"]}, False),
        ({"id": "1800"}, False),
        ({"id": ["180"]}, False),
        ({"other": 1}, False),
    ],
)
def test_json_and_tool_calls_agree(changes, right):
    value, status = PLAIN | changes, "correct" if right else "incorrect"
    assert outcome(JSON, AREA, json.dumps(value)) == status
    assert outcome(CALLS, [{"name": "area", "arguments": AREA}], [calls("area", value)]) == status


def test_without_the_option_they_are_ordinary_keys():
    assert outcome("json", AREA, json.dumps(AREA)) == "correct"
    assert outcome("json", AREA, json.dumps(PLAIN)) == "incorrect"


def test_the_explanation_gives_the_alternatives():
    assert (
        grade(JSON, AREA, PLAIN | {"unit": "m"}).explanation
        == '$.unit is "m", not one of ["cm", "centimetre"]'
    )
    assert grade(JSON, AREA, {"size": 5}).explanation == "$.id is missing"


def test_other_options_reach_into_each_alternative():
    grader = JSON | {
        "normalize": "casefold",
        "unordered": "tags",
        "fields": {"n": {"type": "number", "tolerance": {"abs": 1}}},
    }
    expected = {
        "city": {"$any": ["Oslo", "Bergen"]},
        "tags": {"$any": [[1], [2, 3]]},
        "n": {"$any": [10, 20]},
    }
    assert outcome(grader, expected, {"city": "BERGEN", "tags": [3, 2], "n": 20.5}) == "correct"
    assert outcome(grader, expected, {"city": "BERGEN", "tags": [3, 2], "n": 15}) == "incorrect"
    assert failed_probes(grader, expected) == []


@pytest.mark.parametrize(
    "matcher",
    [
        {"$anny": [1]},
        {"$any": []},
        {"$any": "cm"},
        {"$any": [1], "unit": "cm"},
        {"$regex": "("},
        {"$regex": 5},
        {"$regex": "^(a{1001}){1001}$"},
        {"$regex": r"^\p{Greek}$"},
        {"$regex": "^(?!a)a$"},
        {"$optional": "yes"},
        {"$optional": False},
        [{"$optional": True}],
    ],
)
def test_a_matcher_with_a_slip_is_refused(matcher):
    with pytest.raises(Unusable, match=r"at \$\.a") as raised:
        grade(JSON, {"a": matcher}, "")
    assert raised.value.code == "invalid-matcher"


@pytest.mark.parametrize(
    "pattern",
    [r"^\d{4}-\d\d$", r"(?i)^new york(, ?ny)?$", r"^[^\s@]+@\w+\.(com|org)$", r"\bab?c*\b", "^.$", r"^\W\S$"],
)
def test_a_pattern_needs_no_example(pattern):
    assert failed_probes(JSON, {"a": {"$regex": pattern}}) == []


def test_probes_grow_with_the_sum_of_alternatives_and_not_their_product():
    def number(keys):
        return len(
            probes(JSON, {f"k{at}": {"$any": ["a", "b", "c"], "$optional": True} for at in range(keys)})
        )

    assert number(30) - number(20) == number(20) - number(10) == 40


@pytest.mark.parametrize(
    "changed", [{"$any": ["cm"], "$optional": True}, {"$any": ["cm", "centimetre"]}, {"$optional": True}]
)
def test_probes_tell_one_matcher_from_another(changed):
    assert failed_probes(JSON, AREA, graded_by=JSON | {"expected": AREA | {"unit": changed}})


def objects(inner):
    optional = st.lists(inner, min_size=1, max_size=2).map(lambda each: {"$any": each, "$optional": True})
    return st.dictionaries(st.sampled_from("abc"), inner | optional, max_size=3)


values = st.recursive(
    st.sampled_from([1, 2, "1", "x", "xx", None, True, {"$regex": "^x+$"}]),
    lambda inner: (
        objects(inner)
        | st.lists(inner, max_size=3)
        | st.lists(inner, min_size=1, max_size=3).map(lambda each: {"$any": each})
    ),
    max_leaves=6,
)


@settings(seeded, max_examples=30)
@given(
    st.lists(objects(values), min_size=1, max_size=2),
    st.sampled_from(["exact", "any", "subsequence"]),
    st.booleans(),
)
def test_every_probe_holds(arguments, order, loose):
    options = {"unordered": "$..*", "extra_keys": True} if loose else {}
    assert failed_probes(JSON | options, arguments[0]) == []
    assert (
        failed_probes(
            CALLS | options | {"order": order}, [{"name": "f", "arguments": each} for each in arguments]
        )
        == []
    )


def test_a_pattern_means_what_it_does_in_a_json_schema():
    replies = [json.dumps({"zip": each}) for each in ("12345", "12345\n", "１２３４５")]
    statuses = [grade(JSON, {"zip": {"$regex": r"^\d{5}$"}}, reply).status for reply in replies]
    assert statuses == ["correct", "incorrect", "incorrect"]
