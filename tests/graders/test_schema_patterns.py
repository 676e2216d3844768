"""Patterns in a JSON Schema follow ECMA-262."""

import json
import random

import pytest
from grader_support import outcome

from cujspec import limits, patterns
from cujspec.graders.ecma import respelt


def passes(schema, value):
    return outcome({"type": "schema", "schema": schema}, None, json.dumps(value)) == "correct"


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\d{5}$", ["12345"], ["12345\n", "１２３４５"]),
        (r"^[\w-.]+$", ["a-b.c"], ["é", "a,b"]),
        (r"^[^\D]\W$", ["1é"], ["١é", "1a"]),
        (r"^.\s$", ["a\ufeff", "🐲 "], ["\r ", "a\x1c"]),
        (r"\bcat\b", ["écat"], ["scat"]),
        (r"^[^][$.]\$$", ["\n$$"], ["\na$"]),
        (r"^\p{Letter}\u{1F432}\ud83d\udc32\cJ$", ["é🐲🐲\n"], ["1🐲🐲\n"]),
        (r"""^(?<q>["'])?a\k<q>$""", ["a", "'a'"], ["'a\""]),
        (r"(?is)\Aa.b\Z", ["A\nB"], ["ab"]),
    ],
)
def test_a_pattern_means_what_it_does_in_javascript(pattern, good, bad):
    assert [text for text in good + bad if passes({"pattern": pattern}, text)] == good


def test_so_does_a_pattern_for_keys():
    schema = {"patternProperties": {r"^\d$": {"type": "integer"}}, "additionalProperties": False}
    assert [passes(schema, value) for value in ({"1": 1}, {"1": "x"}, {"１": 1}, {"1\n": 1})] == [True] + [
        False
    ] * 3


def test_a_pattern_still_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.02)
    grader = {"type": "schema", "schema": {"pattern": r"^(\w|\w\w)+\1$"}}
    assert outcome(grader, None, json.dumps("a" * 80 + "!")) == "limit_exceeded"


@pytest.mark.outside
def test_it_agrees_with_an_ecma_262_engine():
    regress = pytest.importorskip("regress", reason="regress is in the `dev` extra")
    atoms = r"a . \d \D \w \W \s \S [^\s\d] [\S] [^\W] [a-c\-] [^] [] [[] \cJ \u{e9} \p{L} (a)? (b|)\1 \$"
    letters = "aab1_ -.[$\n\r\t\x1c\x85\xa0\u2028\ufeffé１🐲"
    chance = random.Random(262)
    for _ in range(1500):
        pieces = [chance.choice(atoms.split()) for _ in range(chance.randint(1, 3))]
        pieces = [each + chance.choice(("", "", "*", "+")) * (each[-1] != "?") for each in pieces]
        pattern = chance.choice(("", "^", r"\b")) + "".join(pieces) + chance.choice(("", "$", r"\b", r"\B"))
        theirs = regress.Regex(pattern, "u")
        for _ in range(12):
            text = "".join(chance.choices(letters, k=chance.randint(0, 3)))
            assert bool(patterns.search(respelt(pattern), text)) == bool(theirs.find(text)), (pattern, text)
