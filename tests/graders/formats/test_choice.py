from functools import cache

import pytest
from grader_support import failed_probes, grade, grading
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.registry import build_grader

CITIES = ("Berlin", "Paris", "Rome", "Oslo", "Bern", "Riga", "Kyiv", "Lima", "Doha", "Baku")


@cache
def check_for(letter, choices):
    return grading("choice", expected=letter, choices=choices)


def picked(reply, choices=CITIES):
    """The letters for which the reply is correct."""
    letters = "ABCDEFGHIJ"[: len(choices) or 10]
    return "".join(each for each in letters if check_for(each, tuple(choices))(reply).status == "correct")


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "B",
            "b",
            "(b)",
            "B.",
            "B)",
            "[B]",
            "**B**",
            "Option B",
            "paris",
            "Paris.",
            "B. Paris",
            "(B) Paris",
            "B: paris",
        ),
        r"\boxed{\text{B}}",
        r"$\boxed{\textbf{(B) }\text{Paris}}$",
        "The answer is b.",
        "答案是B。",
        "Option B is the most accurate. Option A is not.",
        "The answer is option B because Rome is in Italy.",
        "The answer is Paris, not Rome.",
        "The answer is B, A is wrong.",
        "The answer is B, and C is a trap.",
        "The answer is B. A magnet would show it. I am sure.",
        "Answer: A city on the Seine, so B",
        "Answer: I think it is B",
        "I think B",
        "I'd go with B, as Rome is too far south.",
        "It's B.",
        "The correct option is B. Option C is in Italy.",
        "B is correct. C is in Italy, and D is in Norway.",
        "B. Paris\n\nRome is in Italy, and Oslo in Norway.",
        "B\n\nOption A is in Germany.",
        "Paris, since Rome is in Italy.",
        "A. Berlin - wrong\nB. Paris - yes\nC. Rome - incorrect",
        "A. Berlin\nB. Paris\nC. Rome\n\nThe answer is B",
        "A and C are wrong, which leaves B.",
        "It is B, which is rich in vitamin C at 20 °C for E. coli.",
        "So (B), given P(A) and the U.S.A.",
        "The answer is C. No wait, it's B.",
        "The answer is C. Actually, B.",
        "The answer is (B) or Paris.",
        "The capital of France is Paris.",
        '{"answer": "B"}',
        "<answer>B</answer>",
        "<think>The answer is C</think>B",
    ],
)
def test_the_reply_picks_b(reply):
    assert picked(reply) == "B"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [("The answer is A because it fits.", "A"), ("A is correct", "A"), ("The answer is I.", "I"), ("a", "A"),
     ("Answer: A Berlin", "A"), ("I pick I", "I"), ("The answer is A since I know it.", "A"), ("Bern", "E")],
)  # fmt: skip
def test_a_and_i_can_be_letters(reply, letter):
    assert picked(reply) == letter


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "B or C",
            "The answer is (B) or (C).",
            "Paris or Rome",
            "B/C",
            "A, B, C, D",
            "ABCD",
            "A B C D",
            "b or c",
        ),
        "The answer is B and C",
        "The answer is B, but it could also be C.",
        "A. Berlin\nB. Paris\nC. Rome\nD. Oslo",
        "Which one?\n\nA) Berlin\nB) Paris\nC) Rome\nD) Oslo\n",
        *(
            "Not B",
            "The answer is not Paris.",
            "B is incorrect.",
            "Neither A nor B.",
            "It is not option (B).",
        ),
        "B. Rome",
        "All but B",
        "C vs B",
        "The answer is B-D",
        "A good question. I do not know.",
        "The answer is a city.",
        "I can see why a Parisian would ask.",
        "(B) is close. The answer is none of these.",
        "The answer is Z",
    ],
)
def test_the_reply_picks_nothing(reply):
    assert picked(reply) == ""
    assert grade("choice", "B", reply, choices=CITIES).reason == "invalid_response_format"


@pytest.mark.parametrize(
    ("choices", "reply", "letters"),
    [
        (("Polish", "polish", "varnish"), "The answer is polish", "B"),
        (("Polish", "polish", "varnish"), "POLISH", ""),
        (("C#", "C++", "Go", "C99"), "The answer is C++.", "B"),
        (("5", "-5", "5.5", "1/5"), "The answer is -5", "B"),
        (("5", "-5", "5.5", "1/5"), "The answer is 5.5.", "C"),
        (("5", "-5", "5.5", "1/5"), "The answer is 55", ""),
        (("5", "6", "7"), "The answer is -5", ""),
        (("5", "6", "7"), "The answer is 5 million", ""),
        (("New York", "York", "New York City"), "It is New York City.", "C"),
        (("guilty", "not guilty"), "The answer is not guilty.", "B"),
        (("tea", "coffee", "tea or coffee"), "The answer is tea or coffee", "C"),
        (("red", "green", "A and B", "None of the above"), "The answer is A and B.", "C"),
        (("red", "green", "A and B", "None of the above"), "The answer is none of the above.", "D"),
        (("I only", "II only", "I and II"), "The answer is I and II", "C"),
        (("O", "A", "B", "AB"), "A", "A"),
        (("O", "A", "B", "AB"), "The answer is O.", "A"),
        (("O", "A", "B", "AB"), "The answer is B. A", "B"),
        (("O", "A", "B", "AB"), "AB", "D"),
        (("same", "other", "same"), "C", "AC"),
        (("Baker's dozen", "score"), "Baker’s Dozen", "A"),
        (("Yes, because it rains.", "No."), "The answer is yes, because it rains", "A"),
        ((), "The answer is (c).", "C"),
        ((), "Paris", ""),
    ],
)
def test_options_that_are_close_or_odd(choices, reply, letters):
    assert picked(reply, choices) == letters
    for letter in "ABCD"[: len(choices) or 4]:
        assert failed_probes("choice", letter, choices=choices) == []


@pytest.mark.parametrize("expected", [["A", "C"], ["Rome", "a"], "A, C", "AC"])
def test_several(expected):
    def status(reply):
        return grade("choice", expected, reply, choices=CITIES).status

    for reply in ("C, A", "The answers are A and C.", "AC", "Berlin and Rome", '["A", "C"]', "- A. Berlin\n- C. Rome",
                  r"\boxed{A}, \boxed{C}", "A and C are correct, B is not."):  # fmt: skip
        assert status(reply) == "correct", reply
    for reply in ("A", "A or C", "A, B and C", "not A and C"):
        assert status(reply) == "incorrect", reply
    assert failed_probes("choice", expected, choices=CITIES) == []


def test_letters_go_on_past_z():
    choices = tuple(f"intent number {index}" for index in range(77))
    assert grade("choice", "intent number 27", "The answer is AB.", choices=choices).status == "correct"
    assert failed_probes("choice", "BY", choices=choices) == []


@pytest.mark.parametrize("expected", ["K", "Madrid", "2", [], "A or B"])
def test_an_expected_answer_outside_the_choices_is_refused(expected):
    with pytest.raises(Unusable):
        grade("choice", expected, "A", choices=CITIES)


def test_an_expected_letter_that_is_also_a_text_warns():
    advice = build_grader("choice").advice
    assert [each.code for each in advice(Case(expected="A", choices=("O", "A")))] == ["ambiguous-choice"]
    assert list(advice(Case(expected="A", choices=("A", "O")))) == []


@pytest.mark.parametrize("expected", [2, "2", [2]])
def test_an_expected_number_that_is_both_a_text_and_an_index_warns(expected):
    advice = build_grader("choice").advice
    (fault,) = advice(Case(expected=expected, choices=("1", "2", "3", "4")))
    assert fault.code == "ambiguous-choice"
    assert "text of option B, and the index from 0 of option C" in fault.message
    assert list(advice(Case(expected=expected, choices=("0", "1", "2")))) == []
    assert list(advice(Case(expected=expected, choices=("2", "4")))) == []


def test_normalize_cleans_the_options_too():
    grader = {"type": "choice", "normalize": ["strip_accents", "casefold"]}
    choices = ("Bogotá", "São Paulo")
    assert grade(grader, "B", "Sao Paulo", choices=choices).status == "correct"
    assert failed_probes(grader, "São Paulo", choices=choices) == []


words = st.sampled_from(
    ["not", "or", "and", "A", "I", "a", "5", "-5", "the", "cat", "Cat", "is", "wrong", "(B)", "x.", "no,"]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(words, min_size=1, max_size=4).map(" ".join), min_size=2, max_size=10), st.data())
def test_every_probe_gets_its_verdict(choices, data):
    letter = data.draw(st.sampled_from("ABCDEFGHIJ"[: len(choices)]))
    assert failed_probes("choice", letter, choices=tuple(choices)) == []


@pytest.mark.parametrize("choices", [("red", "green"), ("red", "green", "blue"), ("Red", "Green")])
@pytest.mark.parametrize("item", ["\n{}. {}", "\n{}) {}", "\n({}) {}", " {}. {}", " {}) {}"])
@pytest.mark.parametrize("opening", ["", "Colour of grass?\n", "Is grass green?\n"])
def test_a_reply_that_only_lists_every_option_picks_none(opening, item, choices):
    reply = opening + "".join(item.format(*each) for each in zip("ABC", choices, strict=False))
    assert picked(reply, choices) == ""
    assert picked(f"{reply}\n\nAnswer: B", choices) == "B"


def test_a_letter_that_opens_a_line_is_a_label_and_one_that_shortens_a_name_is_not():
    assert picked("Colour of grass?\n\nA. red\nB. green", ()) == ""
    assert picked("It is caused by E. coli", ()) == ""
