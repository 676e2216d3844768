import json

import pytest
from grader_support import failed_probes, grade, outcome, refusal_of, scraps, seeded
from hypothesis import given
from hypothesis import strategies as st

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.registry import build_grader

COLOURS = ["red", "green", "blue"]
NUMBERS = {"type": "list", "of": "number"}
CLOSE = {"type": "list", "of": {"type": "number", "tolerance": {"abs": 0.1}}}


@pytest.mark.parametrize(
    "reply",
    [
        "blue,red,green",
        "Red, green, and blue. Together, they make white.",
        "The colours are red, green, and blue, which combine to make white.",
        "- Red\n- Green\n- Blue\n\nMixing them gives:\n- Yellow\n- Cyan",
        "- Red\n- Green\n- Blue\n- Pink\n\nFiltering these gives:\n- Red\n- Green\n- Blue",
        "• Red\n• Green\n• Blue\n\n**Sources:**\n- An atlas",
        "1. Red\n2. Green\n3. Blue\n\n## References\n1. An atlas",
        "### 1. Red\nLong waves.\n\n### 2. Green\nMiddle.\n\n### 3. Blue\nShort.",
        '{"colours": ["red", "green", "blue"]}',
        "Red / Green / Blue",
        "red → green → blue",
        "The colours are red, green, and blue. These combine to make white light.",
        "red, green, blue\n\nThese are the additive primary colours of light.",
        "There are three. They are red, green and blue.",
        "Primary colours are red, green and blue",
        "- red,\n- green, and\n- blue.",
        "1. Red\n2. Green\n3. Blue\n\nNote that pigments differ:\n- cyan\n- magenta",
        "Red, green, and blue.",
        "red; green; blue",
        "red and green and blue",
        "red\r\ngreen\r\nblue\r\n",
        "The colours are red, green and blue.",
        "Sure, here they are: red, green & blue. Let me know if you need more!",
        "Screens mix light. They use three colours: **red**, **green** and **blue**.",
        "Red, green and blue are the three colours.",
        "Sure!\n\nHere they are:\n\n- red\n- green\n- blue\n\nHope that helps, and enjoy.",
        "1. **Red**: the longest wave\n\n2. **Green** - in the middle\n\n3. Blue (the shortest)",
        "* red\n  * warm\n* green\n* blue",
        "Warm:\n- red\n\nCool:\n- green\n- blue",
        "- Warm:\n  - red\n- Cool:\n  - green\n  - blue",
        "1) red 2) green 3) blue",
        "Steps:\n1. Recall the cones.\n2. Name them.\nSo the colours are red, green and blue.",
        "I considered:\n- pink\n- red\n\n**Final answer:**\n- red\n- green\n- blue",
        "- red\n- green\n- blue\n\nThese are not primary:\n- pink",
        "Answer: red, green, blue\n\nPink, for one, is a mix.",
        "Colours:\nred\ngreen\nblue",
        '```json\n["red", "green", "blue"]\n```',
        "['red', 'green', 'blue']",
        "\\boxed{red, green, blue}",
        "<think>pink</think>{red, green, blue}",
        ["red", "green", "blue"],
    ],
)
def test_ways_to_give_a_list(reply):
    assert outcome("list", COLOURS, reply) == "correct"


@pytest.mark.parametrize(
    "reply",
    [
        "red, green",
        "red, green and blue, which is wrong.",
        "Cyan, magenta and yellow. Their complements are red, green and blue.",
        "- Cyan\n- Yellow\n\nInverting them gives:\n- Red\n- Green\n- Blue",
        "### 1. Red\nLong.\n### 2. Green\nMiddle.\n### 3. Blue\nThis is not one.",
        '{"not_primary": ["red", "green", "blue"]}',
        "Some say red, green and blue. This is a wrong idea, though.",
        "The colours are red, green and blue. They also include pink.",
        "The colours are red, green and blue. They are really cyan and pink.",
        "Primary colours are not red, green and blue",
        "red, green, blue, pink",
        "red, green, blue, red",
        "red, green or blue",
        "red, green, or blue",
        "red, green, not blue",
        "red green blue",
        "The colours are not red, green and blue.",
        "It is not these: red, green, blue",
        "These are not the colours:\n- red\n- green\n- blue",
        "- red\n- green\n- blue (or pink)",
        "- red\n- green\n- blue (but maybe it is really pink, I am not sure)",
        "- red\n- green\n- blue\nAlso pink.",
        "Answer: red, green, blue. Or maybe pink.",
        "Answer: red, green, blue\npink",
        "Warm:\n- pink\nOther:\n- red\n- green\n- blue",
        "pink\nred, green, blue",
        '["pink"] or ["red", "green", "blue"]',
        '["pink"], ["red", "green", "blue"]',
        'pink, ["red", "green", "blue"]',
        "<think>red, green, blue",
    ],
)
def test_wrong_lists(reply):
    assert grade("list", COLOURS, reply).status == "incorrect"


@pytest.mark.parametrize(
    ("grader", "expected", "reply", "right"),
    [
        (NUMBERS, [64, 729], "64,729", True),
        (NUMBERS, [2, 3, 5], "The primes are 2, 3, and 5. That's 3 primes in total.", True),
        (NUMBERS, [2, 3, 5], "2, 3, 5. That should be 2, 3, 7.", False),
        (NUMBERS, [2, 3, 5], "2 < 3 < 5", True),
        (NUMBERS, [1, 2], "1 / 2", False),
        (NUMBERS, [64, 729], "x = 64 and x = 729", True),
        (NUMBERS, [64, 729], "So we get $\\boxed{64}$ and $\\boxed{729}$.", True),
        (NUMBERS, [64, 729], "- Width: 64\n- Height: 729", True),
        (NUMBERS, [64, 729], "\\boxed{64} or \\boxed{729}", False),
        (NUMBERS, [729], "64 729", False),
        (NUMBERS, [729], "64 and 729", False),
        (NUMBERS, [729], "- 64, 729", False),
        (NUMBERS, [729], "64 or 729", False),
        (NUMBERS, [1200, 3400], "$1,200 and $3,400", True),
        (NUMBERS, [1, 200, 3, 400], "1,200, 3,400", False),
        (NUMBERS, [1, 0], "1,000", False),
        (NUMBERS, [-5, 3], "-5\n3", True),
        (NUMBERS, [5, 3], "-5\n3", False),
        (NUMBERS, [3], "- 3 - 5", False),
        (NUMBERS, [105, 2], "two, one hundred and five", True),
        (NUMBERS, "1, 2", "[2, 1.0]", True),
        (NUMBERS, [], "None.", True),
        (NUMBERS, [], "[]", True),
        (NUMBERS, [], "1", False),
        (NUMBERS | {"ordered": True}, [1, 2, 3], "1, 2, 3", True),
        (NUMBERS | {"ordered": True}, [1, 2, 3], "2, 1, 3", False),
        (NUMBERS | {"normalize": "as_set"}, [1, 2], "2, 1, 2.0", True),
        (NUMBERS | {"normalize": {"round": 1}}, [0.26], "0.3", True),
        (NUMBERS | {"extract": "boxed"}, [1, 2], "3 and \\boxed{\\{2, 1\\}}", True),
        (NUMBERS | {"extract": "last_line"}, [1, 2], "3\n2, 1", True),
        (NUMBERS | {"source": {"path": "$.v"}}, [1, 2], {"v": [2, 1]}, True),
        (CLOSE, [1.1, 1.0], "1.05, 1.2", True),
        (CLOSE, [1.1, 1.0], "1.15, 1.2", False),
        ("list", ["Peru", "Trinidad and Tobago"], "Peru, Trinidad and Tobago", True),
        ("list", ["Peru", "Trinidad and Tobago"], "Trinidad and Tobago and Peru", True),
        ("list", ["Paris, Texas", "Rome"], "Rome; Paris, Texas", True),
        ("list", ["Paris, Texas", "Rome"], '"Rome", "Paris, Texas"', True),
        ("list", ["Alien: Romulus", "Up"], "Alien: Romulus, Up", True),
        ("list", ["St. Louis", "None"], "St. Louis, None", True),
        ({"type": "list", "of": "json"}, [{"a": 1}, {"a": 2}], '[{"a": 2}, {"a": 1}]', True),
        ({"type": "list", "of": NUMBERS}, [[1, 2], [3, 4]], "(4, 3), (1, 2)", True),
        ({"type": "list", "of": NUMBERS}, [[1, 2], [3, 4]], "[4, 3], [1, 2]", True),
        ({"type": "list", "of": "date"}, ["2020-05-01", "2021-06-02"], "May 1, 2020 and June 2, 2021", True),
    ],
)
def test_items_and_their_probes(grader, expected, reply, right):
    assert grade(grader, expected, reply).status == ("correct" if right else "incorrect")
    assert failed_probes(grader, expected) == []


def test_partial_credit():
    verdict = grade("list", COLOURS, "blue, red, pink, grey")
    assert (verdict.score, verdict.parts) == (0.5, {"$[0]": True, "$[1]": False, "$[2]": True})
    assert verdict.explanation == '"green" is missing, and "pink" is extra'
    assert "out of order" in grade(NUMBERS | {"ordered": True}, [1, 2], "2, 1").explanation


def test_reasons():
    assert outcome(NUMBERS, [], " ") == "no_response"
    assert outcome(NUMBERS, [1], "I'm sorry, but I can't help with that.") == "refusal"
    assert outcome(NUMBERS, [1], "Hard to say") == "invalid_response_format"
    assert outcome(NUMBERS, [1], "1, " * 50_000) == "limit_exceeded"


def test_probes_catch_a_laxer_grader():
    assert failed_probes(NUMBERS | {"ordered": True}, [1, 5], graded_by=NUMBERS)
    assert failed_probes(NUMBERS, [1, 5], graded_by=NUMBERS | {"normalize": "as_set"})


def test_probes_catch_an_item_grader_that_passes_anything():
    sound, lax = {"type": "any", "of": ["number"]}, {"type": "regex", "pattern": "."}
    assert failed_probes({"type": "list", "of": sound}, [1, 2, 3]) == []
    failed = failed_probes({"type": "list", "of": sound}, [1, 2, 3], graded_by={"type": "list", "of": lax})
    assert "near_miss" in {probe.kind for probe in failed}


def test_faults_of_the_spec():
    with pytest.raises(Unusable, match="item 2"):
        grade(NUMBERS, [1, "x"], "")
    assert refusal_of({"type": "list", "of": {"type": "number", "expected": 1}}) == ["invalid-value"]
    advice = build_grader("list").advice(Case(expected="Peru, Trinidad and Tobago"))
    assert [fault.code for fault in advice] == ["ambiguous-expected"]


@seeded
@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=5), st.booleans())
def test_numbers_read_back_equal(numbers, ordered):
    grader, grouped = NUMBERS | {"ordered": ordered}, [f"{number:,}" for number in numbers]
    for reply in (json.dumps(numbers), ", ".join(grouped), "\n".join(f"- {each}" for each in grouped)):
        assert outcome(grader, numbers, reply) == "correct"
    assert failed_probes(grader, numbers) == []


WORDS = [
    "The Who",
    "a or b",
    "x, y",
    "none",
    "1. up",
    "C++",
    "not",
    "So it is",
    "I",
    "a",
    "Final",
    "Q: 1",
    "OK",
]


@seeded
@given(st.lists(st.sampled_from(WORDS), max_size=3), st.booleans())
def test_every_probe_holds(words, ordered):
    assert failed_probes({"type": "list", "ordered": ordered}, words) == []


@seeded
@given(scraps)
def test_any_text_is_scored(text):
    assert grade("list", COLOURS, text).scored
