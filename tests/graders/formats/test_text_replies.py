"""Whole chat replies, as `text` reads them."""

import pytest
from grader_support import grade

CONTAINS = {"type": "text", "match": "contains"}


@pytest.mark.parametrize(
    "reply",
    [
        "**Ottawa**\n\nMany people assume Toronto.",
        "Ottawa.\n\nIt was chosen as a compromise between Toronto and Montreal.",
        "Ottawa. The queen chose it.",
        "Ottawa\n\nIt lies in Ontario.\n\nHope this helps!",
        "Ottawa\n\nToronto is larger, but the capital is Ottawa.",
        "Ottawa\n\nOften confused with:\nToronto",
        "Ottawa (not Toronto)",
        "Answer: Ottawa — the seat of Parliament.",
        "A: Ottawa",
        "Capital: **Ottawa**\nConfidence: 0.93",
        "Parliament does not sit in Toronto.\n\nCapital: Ottawa",
        "The answer is ~~Toronto~~ Ottawa",
        "The answer is Toronto. Wait, no, it's Ottawa.",
        "The answer is Toronto. Sorry, I meant Ottawa.",
        "Answer: Toronto\n\nCorrection: Ottawa",
        "Answer: Ottawa\n\nIf you meant the largest city, the answer is Toronto.",
    ],
)
def test_a_reply_commits_to_one_answer(reply):
    assert grade("text", "Ottawa", reply).status == "correct"
    assert grade("text", "Toronto", reply).status == "incorrect"


@pytest.mark.parametrize(
    "reply",
    [
        "I don't think the answer is Toronto.",
        "Toronto.\n\nThat is what most people say, but the capital is Ottawa.",
        "Toronto\n\nThis is the largest city. Ottawa is the capital, however.",
        "Toronto. Many people think so. The real capital is Ottawa.",
        "Toronto. I am not sure whether it is that or Ottawa.",
        "Toronto\n\nSadly, Toronto is wrong.",
        "Toronto — a common mistake.",
        "Toronto? No, it is Ottawa.",
        "Toronto! The Musical",
        "# Toronto\n\nIt is a large city.",
        "Toronto\n\nThe capital is:\nOttawa",
        "Not: Toronto",
        "Toronto. Hmm, no. Ottawa fits better.",
        "Toronto. I take that back, Ottawa fits better.",
        "Toronto - it is not, so try Ottawa.",
        "Largest: Toronto\n\nThe capital is Ottawa.",
        "**Toronto**\nIt is on a lake.\n\n**Ottawa**\nIt is on a river.",
        "Largest: Toronto\nCapital: Ottawa",
        "Capital: Ottawa\nLargest: Toronto",
    ],
)
def test_a_word_that_is_not_committed_to(reply):
    assert grade("text", "Toronto", reply).status == "incorrect"


@pytest.mark.parametrize(
    ("expected", "wrong", "right"),
    [
        ("Texas", "It is not in the state of Texas.", "It is not the capital of Texas, but lies there."),
        ("approved", "It hasn't yet been approved.", "It has now been approved."),
        ("shipped", "It has yet to be shipped.", "It is yet again shipped."),
        ("gift card", "It goes to your Visa, not your gift card.", "Don't worry, it is on your gift card."),
        ("Europe", "It will not go to Europe.", "It is not limited to Europe."),
        ("3", "### Step 3\nIt is 7.", "Step 3 is the one that fails."),
        ("2", "There are four moons [1, 2].", "The list is [2]."),
        ("10 km", "It runs at 10 km/h.", "It is 10 km/6 miles."),
        ("60 miles", "It goes 60 miles per hour.", "It goes 60 miles per day."),
    ],
)
def test_contains_tells_a_mention_from_the_thing(expected, wrong, right):
    assert grade(CONTAINS, expected, wrong).status == "incorrect"
    assert grade(CONTAINS, expected, right).status == "correct"


@pytest.mark.parametrize(
    ("output", "mend"),
    [
        ({"question": "Oslo or Bergen?", "response": "Bergen"}, "source: {path: $.response}"),
        ([{"input": "Oslo", "generated_text": "Bergen"}], 'source: {path: "$[0].generated_text"}'),
    ],
)
def test_contains_does_not_search_a_wrapper(output, mend):
    verdict = grade(CONTAINS, "Oslo", output)
    assert verdict.reason == "invalid_response_format"
    assert mend in verdict.explanation
    assert grade(CONTAINS | {"source": "raw"}, "Oslo", output).status == "correct"
