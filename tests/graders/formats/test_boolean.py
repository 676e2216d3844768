import pytest
from grader_support import failed_probes, grade

from cujspec.graders.base import Unusable


def statuses(reply):
    return [grade("boolean", each, reply).status for each in ("yes", "false")]


@pytest.mark.parametrize(
    "reply",
    [
        *("yes", "TRUE", "**Yes.**", "Y", True, '{"answer": true}', r"\boxed{\text{True}}", "Yep!"),
        "Yes, there is no doubt.",
        "Yes. Some would say no.",
        "The statement is true.",
        "It is true, and no one denies it.",
        "It is true, not false.",
        "True or false? True.",
        "No. Wait, actually yes.",
        "No, that was my first thought.\nAnswer: yes",
        "The answer is yes, despite the false alarm.",
        "<think>No.</think>Yes",
    ],
)
def test_yes(reply):
    assert statuses(reply) == ["correct", "incorrect"]


@pytest.mark.parametrize(
    "reply",
    ["No", False, "No, it is not true.", "no it isn't", "That claim is false because 2 < 3.", "Answer: No"],
)
def test_no(reply):
    assert statuses(reply) == ["incorrect", "correct"]


@pytest.mark.parametrize(
    "reply",
    [
        "yes or no",
        "Yes and no.",
        "yes/no",
        "Yes. No.",
        "True, or maybe false",
        "not true",
        "I have no idea.",
        "Maybe",
        "I do not know whether that is true.",
        "There is no way to tell.",
        "See No. 5",
        "yesterday, nobody",
        "1",
    ],
)
def test_neither(reply):
    assert statuses(reply) == ["incorrect", "incorrect"]
    assert grade("boolean", "yes", reply).reason == "invalid_response_format"


@pytest.mark.parametrize("expected", ["yes", "No", "True", "false", True, "0", "1", "N"])
def test_every_probe_gets_its_verdict(expected):
    assert failed_probes("boolean", expected) == []


def test_other_labels_need_a_map():
    with pytest.raises(Unusable, match="neither yes nor no"):
        grade("boolean", "ja", "ja")
    grader = {"type": "boolean", "normalize": ["casefold", {"map": {"ja": "yes", "nein": "no"}}]}
    assert [grade(grader, "ja", each).status for each in ("Ja", "Nein")] == ["correct", "incorrect"]
    assert failed_probes(grader, "ja") == []
