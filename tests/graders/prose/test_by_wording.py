"""A rule that is remembered by a reply's wording gives what it gives on the reply itself."""

import random
import re
from pathlib import Path

import pytest
from grader_support import grade, rows
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.graders.prose.reply import LANGUAGES, Reply, language

ANY_EXPECTED = {"number": "7", "choice": "B", "boolean": "yes", "date": "2020-03-03"}
CITIES = ("Berlin", "Paris", "Rome", "Oslo")
FIGURES = [
    "0",
    "1",
    "2",
    "7",
    "12",
    "50",
    "07",
    "100",
    "1969",
    "2024",
    "0.5",
    "2.50",
    "-3",
    "$7",
    "1,000",
    "0,125",
]
JOINS = [
    " or ",
    ", ",
    ". ",
    "\n",
    " = ",
    " + ",
    " to ",
    " of ",
    "% of ",
    " dozen ",
    " kg ",
    " h ",
    " min ",
    ") ",
    " ",
]
WORDS = [
    "The answer is ",
    "not ",
    "So ",
    "Wait, ",
    "**",
    " (",
    "I take that back.",
    "in ",
    "Q",
    "Step ",
    "Total: ",
]


def both_ways(grader, reply, **task):
    """Its verdict with and without a wording."""
    expected = ANY_EXPECTED.get(grader, "7")
    remembered = grade(grader, expected, reply, **task)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cujspec.graders.prose.reply._LONGEST_WORDING", -1)
        assert Reply(reply).wording is None
        return remembered, grade(grader, expected, reply, **task)


@pytest.mark.parametrize("kind", ANY_EXPECTED)
def test_the_labelled_replies_with_other_digits(kind):
    draw = random.Random(1)
    for _, *prompt, reply in rows((Path(__file__).parent / "replies" / f"{kind}.txt").read_text("utf-8")):
        for digits in ("", "01", "0123456789", "0123456789"):
            text = re.sub("[0-9]", lambda _, digits=digits: draw.choice(digits), reply) if digits else reply
            remembered, fresh = both_ways(kind, text, prompt="".join(prompt), choices=CITIES)
            assert remembered == fresh, text


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    st.lists(st.tuples(*map(st.sampled_from, (["", "", *WORDS], FIGURES, JOINS))), min_size=1, max_size=4),
    st.sampled_from(["", "How many eggs are left of 12 eggs?", "In what year?", "How much does it cost?"]),
    st.sampled_from(["number", "math", "text"]),
)
def test_any_short_reply(pieces, prompt, grader):
    remembered, fresh = both_ways(grader, "".join(map("".join, pieces)), prompt=prompt)
    assert remembered == fresh


def test_no_cue_tells_one_digit_from_another():
    counts_and_classes = re.compile(r"\{\d*,?\d*\}|0-9|\\x..|\\u....")
    named = {
        name
        for code in LANGUAGES
        for name, phrases in language(code).cues.items()
        if re.search("[0-9]", counts_and_classes.sub("", " ".join(phrases)))
    }
    assert named == {"in_year"}  # Only rules that see the reply itself use it.
