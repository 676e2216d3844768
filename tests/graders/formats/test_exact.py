import pytest
from grader_support import failed_kinds, failed_probes, grade

from cujspec.graders.base import Unusable


def test_every_character_counts():
    replies = ("Paris", "paris", "Paris\n", "The answer is Paris")
    assert [grade("exact", "Paris", each).status for each in replies] == ["correct", *["incorrect"] * 3]


def test_a_normalized_match_is_not_strict():
    verdict = grade({"type": "exact", "normalize": ["strip", "casefold"]}, "Paris", " PARIS")
    assert (verdict.status, verdict.strict, verdict.answer) == ("correct", False, " PARIS")


def test_failures_are_labelled():
    replies = (" ", "I can't help with that.", "Rome")
    assert [grade("exact", "Paris", each).reason for each in replies] == ["no_response", "refusal", None]


@pytest.mark.parametrize(
    "expected", ["1234.5", "0.50", "64000", "1,000", "2019-08-23", '{"a": 1, "b": 2}', {"a": 1}, "[1]"]
)
def test_an_answer_with_other_spellings_must_be_pinned(expected):
    assert failed_kinds("exact", expected) == {"variant"}
    assert failed_probes({"type": "exact", "pinned": "Copy the format."}, expected) == []


@pytest.mark.parametrize(
    "extract", ["whole", "auto", "last_line", "boxed", "code", {"after": "=>"}, {"tag": "think"}]
)
@pytest.mark.parametrize(
    "expected", ["Paris", "order_id", "0042", "42", "1986", "v1.2.3", "not found", "a or b", "?"]
)
def test_a_word_or_identifier_proves(expected, extract):
    assert failed_probes({"type": "exact", "extract": extract}, expected) == []


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["strip", {"round": 2}], "1234.5"),
        ([{"round": 2}], "3.333"),
        ([{"round": 1}], "about 3.25"),
        (["sort_keys"], '{"a": 1, "b": 2}'),
        (["as_set"], "red, green"),
        (["casefold", "strip_punctuation", "strip_articles"], "The Hague."),
    ],
)
def test_normalizers_can_stand_in_for_pinned(steps, expected):
    assert failed_probes({"type": "exact", "normalize": steps}, expected) == []


def test_a_normalizer_that_loses_the_sign_is_caught():
    grader = {"type": "exact", "normalize": [{"replace": {"pattern": "-", "with": ""}}]}
    assert [(each.kind, each.output) for each in failed_probes(grader, "-8")] == [("near_miss", "8")]


def test_an_expected_answer_that_normalizes_to_nothing_is_refused():
    with pytest.raises(Unusable, match="leaves nothing"):
        grade({"type": "exact", "normalize": ["strip_punctuation"]}, "?!", "")
