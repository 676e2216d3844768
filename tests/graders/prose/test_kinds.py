"""Business replies, refusals, cut-off working, run-ons and other languages. The labels are model-labelled.

A line of replies/TYPE.txt holds the answer (or - for none), perhaps the prompt, and the reply.
"""

import re
from itertools import chain
from pathlib import Path

import pytest
from grader_support import failed_kinds, grade, probes, rows

from cujspec import graders
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import LANGUAGES, Reply, language

CITIES = ("Berlin", "Paris", "Rome", "Oslo")
ANY_EXPECTED = {"number": "0.001", "choice": list("ABCD"), "boolean": "yes", "date": "1900-01-01"}


@pytest.mark.parametrize("kind", ANY_EXPECTED)
def test_each_reply_commits_to_its_answer(kind):
    wrong = []
    for answer, *prompt, reply in rows(
        (Path(__file__).parent / "replies" / f"{kind}.txt").read_text("utf-8")
    ):
        expected = list(answer) if kind == "choice" else answer
        if answer == "-":
            expected = ANY_EXPECTED[kind]
        verdict = grade(kind, expected, reply, prompt="".join(prompt), choices=CITIES)
        if not (verdict.reason if answer == "-" else verdict.status == "correct"):
            wrong.append((reply, verdict.reason or verdict.answer))
    assert wrong == []


@pytest.mark.parametrize("code", LANGUAGES[1:])
def test_a_language_has_only_cues_that_english_has_and_each_compiles(code):
    cues = language(code).cues
    assert set(cues) <= set(language("en").cues)
    for name in cues:
        assert Cue(f"{{{name}}}")[code,].pattern


def test_every_cue_is_used():
    sources = [path.read_text("utf-8") for path in Path(graders.__file__).parent.rglob("*.py")]
    english = language("en").cues
    named = set(re.findall(r'[{"]([a-z_]+)[}"]', " ".join(chain(sources, *english.values()))))
    assert set(english) <= named


def test_a_language_is_tried_only_where_the_reply_shows_it():
    assert Reply("The answer is 5.").languages == ("en",)
    assert "de" in Reply("23 oder 24").languages
    assert "zh" in Reply("x " * 9000 + "答案是5").languages


@pytest.mark.parametrize(
    ("grader", "expected"),
    [
        ("number", "42"),
        ("choice", "B"),
        ("boolean", "no"),
        ("date", "2024-03-05"),
        ("math", r"\frac{x}{2}"),
        ("text", "Lima"),
        ("list", ["red", "blue"]),
        ("json", {"id": 1}),
        ({"type": "text", "match": "contains"}, "Lima"),
        ({"type": "exact", "extract": "stated"}, "Lima"),
    ],
)
def test_every_format_is_probed_with_how_a_reply_ends(grader, expected):
    assert {"retraction", "refusal", "cut_off", "run_on"} <= {each.kind for each in probes(grader, expected)}
    assert failed_kinds(grader, expected) == set()


def test_the_probes_catch_a_grader_that_takes_the_last_number():
    careless = {"type": "number", "extract": {"regex": "[0-9]+"}, "frame": "{answer}"}
    assert {"retraction", "refusal", "cut_off", "run_on"} <= failed_kinds("number", "42", graded_by=careless)


@pytest.mark.parametrize("expected", ["cannot", "back", "next", "I don't know"])
def test_an_answer_that_is_a_probes_own_word_is_not_refused(expected):
    assert failed_kinds({"type": "text", "match": "contains"}, expected) == set()


@pytest.mark.parametrize(
    "reply", ["<|im_end|>", "The answer is <|im_end|>", "The answer is `<|im_end|>`", '"<|im_end|>"']
)
def test_a_token_that_is_spoken_of_is_text(reply):
    assert "<|im_end|>" in grade({"type": "exact", "extract": "auto"}, "x", reply).answer


def test_an_explicit_extract_may_use_a_token_as_its_marker():
    grader = {"type": "choice", "extract": {"regex": "(.)<eoa>"}, "frame": "{answer}<eoa>"}
    verdict = grade(grader, "B", "A is wrong. B<eoa>")
    assert (verdict.status, verdict.basis) == ("correct", "stated")
    assert grade({"type": "exact", "extract": {"after": "A:"}}, "x", "A: x</s>").status == "correct"


@pytest.mark.parametrize(
    ("reply", "basis"), [("42", "stated"), ("Answer: 41", "stated"), ("I get 42.", "inferred"), ("Hm.", None)]
)
def test_a_combined_verdict_has_the_weakest_basis_of_its_parts(reply, basis):
    both = {"type": "all", "of": [{"type": "number"}, {"type": "number", "tolerance": {"abs": 0.1}}]}
    assert grade(both, "42", reply).basis == basis
