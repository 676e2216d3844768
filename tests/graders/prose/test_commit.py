import re

import pytest
from grader_support import grade
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.graders.prose.candidates import Candidate
from cujspec.graders.prose.commit import Prose, Scanned
from cujspec.graders.prose.reply import Reply

PIECES = [
    *(
        "1",
        "42",
        "0",
        "1,000",
        "1e999",
        "½",
        "²",
        "٣",
        "one",
        "hundred",
        "half a",
        "A",
        "(B)",
        "I",
        "yes",
        "no",
        "ſix",
    ),
    *(
        " ",
        " ",
        "\n",
        "\r\n",
        ".",
        ", ",
        "-",
        "/",
        "^",
        "=",
        "%",
        "$",
        "**",
        "{",
        "}",
        "(",
        ")",
        "\\",
        "\0",
        "\ud800",
        "İ",
    ),
    *(
        " or ",
        "not ",
        " is wrong",
        "no wait ",
        "actually, ",
        "Answer: ",
        "the answer is ",
        "#### ",
        "\\boxed{",
        "\\frac",
    ),
    *("<think>", "</think>", "<answer>", "```", " million", "k", " and a half", " thirds"),
]
replies = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
EVERY_STEP = [
    "unicode",
    "strip_accents",
    "strip_markdown",
    "sort_keys",
    "as_set",
    {"round": 1},
    "strip_punctuation",
]


def digits(reply, start, end):
    return [Candidate(*each.span(), each[0]) for each in re.compile("[0-9]+").finditer(reply, start, end)]


def committed(reply, scan):
    return Scanned(Reply(reply), scan(reply, 0, len(reply))).answer()


class ByLine(Prose):
    def scan(self, start, end):
        return digits(self.reply, start, end)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(replies, st.sampled_from(["", "word " * 900, "line\n" * 900]), replies)
def test_scanning_only_the_lines_needed_agrees_with_scanning_all(first, filler, second):
    reply = first + filler + second
    assert ByLine(Reply(reply)).answer() == committed(reply, digits)


@pytest.mark.parametrize(
    ("grader", "expected"),
    [
        ({"type": "number", "tolerance": {"abs": 1}}, "42"),
        ({"type": "choice"}, "B"),
        ({"type": "boolean"}, "yes"),
        ({"type": "exact", "extract": "auto", "normalize": EVERY_STEP}, "x"),
    ],
)
@settings(derandomize=True, deadline=None, max_examples=250)
@given(reply=st.one_of(replies, st.text()))
def test_no_text_takes_a_task_out_of_the_denominator(grader, expected, reply):
    verdict = grade(grader, expected, reply, choices=("1", "not 42", "İ"))
    assert verdict.scored, verdict.explanation


def test_a_candidate_may_span_lines():
    def braces(reply, start, end):
        return [Candidate(*each.span(), each[0]) for each in re.finditer(r"\[[^]]*\]", reply)]

    assert committed("[0]\nAnswer:\n```json\n[1,\n2]\n```\nUnlike [3].", braces).text == "[1,\n2]"
