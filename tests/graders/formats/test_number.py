from decimal import Decimal
from fractions import Fraction

import pytest
from babel.numbers import format_decimal
from grader_support import failed_probes, grade
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.errors import SpecError
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.formats.number.finding import find_number
from cujspec.graders.formats.number.prose import NumberProse
from cujspec.graders.numerals.notation import notation_of
from cujspec.graders.numerals.scan import read_number, scan_numbers
from cujspec.graders.prose.reply import Reply
from cujspec.graders.registry import build_grader

seeded = settings(derandomize=True, deadline=None, max_examples=150)

SPELLINGS = {
    "1234567": [
        "1,234,567",
        "12,34,567",
        "1 234 567",
        "1\u202f234\u202f567",
        "1'234'567",
        "1{,}234{,}567",
        r"1,\!234,\!567",
        r"1\,234\,567",
        "1_234_567",
        "1.234567 million",
        "１２３４５６７",
    ],
    "-5": [
        "−5",
        "–5",
        "-$5",
        "$-5",
        r"-\$5",
        "minus five",
        "negative 5",
        "-5°C",
        "$x = - 5$",
        "(-5)",
        "**-5**",
    ],
    "0.5": [
        "1/2",
        ".5",
        "0.50",
        "½",
        r"\frac12",
        r"\dfrac{1}{2}",
        "one half",
        "5e-1",
        "2^-1",
        "2^{-1}",
        "1 / 2",
        r"5 \times 10^{-1}",
        "zero point five",
        "$0.50",
    ],
    "-0.5": [r"-\frac{1}{2}", r"\frac{-1}{2}", "-1/2", "-.5", "1/-2", r"$- \frac{1}{2}$"],
    "2.75": ["2 3/4", "2¾", r"2\frac{3}{4}", "2-3/4", "two and three quarters", "11/4", "2 and 3/4"],
    "1500": [
        "1.5e3",
        "1.5E+3",
        "1.5×10^3",
        "1.5 x 10³",
        r"1.5\cdot10^{3}",
        "1.5k",
        "$1.5K",
        "fifteen hundred",
        "one thousand five hundred",
        "1.5 thousand",
        "Rs.1500",
        "USD 1,500",
        "1500€",
    ],
    "2500000": [
        "2.5 million",
        "$2.5M",
        "two and a half million",
        "25 lakh",
        r"2.5\text{ million}",
        "2 1/2 million",
    ],
    "42": [
        "42kg",
        "42 m^2",
        "42 cm²",
        r"42\,\mathrm{m}^{2}",
        r"42^\circ",
        r"42^{\circ}",
        "42%",
        r"42\%",
        "+42",
        "$42$",
        "forty-two",
        "Forty Two",
        "42.",
        "42nd",
        "_42_",
        "`42`",
        "42 km/h",
        "$42/day",
        r"\text{42}",
        "42 m s^-1",
        "42 g of H2O",
        "042",
    ],
}


@pytest.mark.parametrize(("value", "text"), [(v, text) for v, texts in SPELLINGS.items() for text in texts])
def test_spellings_of_one_value(value, text):
    for reply in (
        text,
        f"The answer is {text}",
        f"First 3 + 9 = 12.\nSo we get {text} in all.",
        rf"\boxed{{{text}}}",
    ):
        assert grade("number", value, reply).status == "correct", reply
    assert grade("number", "7", text).status == "incorrect"


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is 42 (6 × 7).",
        "1. Add 40 and 2.\n2. The total is 42.\n3. Done.",
        "So she has 42 left. [1]",
        "What is 6 × 7? 42",
        "42 is my final answer. It took 3 tries.",
        "The answer is 42.0 (to 1 d.p.)",
        "It is 42.00, rounded to 2 decimal places.",
        "The answer is 42. Without the discount, the answer would be 50.",
        "The answer is 42 hours (2520 minutes).",
        "The answer is 42 because 40 + 2 = 42, and 3 are left.",
        "The answer is 42, 6 more than before.",
        "The answer is 42, and 6 of them are red.",
        "The answer is 40 + 2 = 42",
        "The answer is (20 + 1) * 2 = 42.",
        "The answer is 40 apples + 2 apples = 42 apples",
        "The answer is 42 = 40 + 2",
        "The answer is 50% of 84 = 42",
        r"The answer is $\frac{80+4}{2} = 42$",
        r"\boxed{x = 6 \times 7 = 42}",
        r"The answer is \sqrt{1764} = 42",
        "The answer is 42, not 41.",
        "The answer is not 41, it is 42.",
        "The answer is not 41. It is 42.",
        "It is 42, not 40 or 41.",
        "It is 42 rather than 41.",
        "The answer is 42. The answer is not 41.",
        "The answer is 41, no wait, it's 42.",
        "The answer is 41. Actually, it's 42.",
        "The answer is 41... sorry, 42.",
        "Answer: 41\nWait, I made a mistake. 6 × 7 = 42.",
        "The answer is 41. Hmm, that's not right. It comes to 42.",
        "The answer is 42. Wait, let me check that 2 times. Yes.",
        "The answer is 42. Actually, 6 boxes would be enough.",
        "The answer is 42. This answer is consistent with step 2.",
        "The answer is 42. A common wrong answer is 41.",
        "The answer is 42. If the answer is 41, one is missing.",
        "The answer is simple. Six sevens make 42.",
        "The answer is as follows:\n6 rows of 7\ngive 42",
        "Answer: Janet has 16 eggs. She buys 26.\nSo she has 42.",
        "6 rows.\nAnswer: After 3 days she has 42 eggs.\nI checked 2 times.",
        "#### Step 1\nTake 6.\n#### Step 2\nMultiply by 7 to get 42.",
        "#### 1. Multiply\nThat gives 42.",
        "#### Totals for 2024\nThey sold 42.",
        "6 * 7\n#### 42\nI checked 2 times.",
        "## Final Answer\n\n42\n\nIt took 3 steps.",
        "The final answer is:\n\\[\n42\n\\]\nThat took 3 steps.",
        "**Answer:** 42 (see step 3)",
        "The answer to question 3 is 42. It took 5 steps.",
        "<answer>42</answer> after 3 tries",
        '{"answer": 42, "confidence": 0.9}',
        "42\n\nExplanation: there are 6 rows of 7.",
        "She earns **$42** in 3 days.",
        "The total is 42 (6 × 7).",
        "She has 42 eggs, one for each of the three friends.",
        "The total is 42. No one could doubt it.",
        "She scored 42 out of 50.",
        "It measures 42 ± 1.",
        "It rose from 40 to 42.",
        "It takes 42 days to have more than 100.",
        "The answer is 42 or 42.0",
        "The answer is 42 hours, or 2520 minutes.",
        "The answer is 42%, or 0.42.",
        "Results:\n- 42",
        "\\boxed{41}\nOn checking again:\n\\boxed{42}",
        "Put it in \\boxed{}: 42",
        "İİİİ The answer is 42. Checked 2 times.",
        "答案是42。",
        "41 apples\r\nAnswer: 42\r\nChecked 2 times\r\n",
        "It is 41</think>42",
        "We get 42.\n" + "No digits here.\n" * 400,
    ],
)
def test_the_reply_commits_to_42(reply):
    assert grade("number", "42", reply).status == "correct"


@pytest.mark.parametrize(
    "reply",
    [
        "41 or 42",
        "The answer is 42 or more.",
        "I can't tell whether it's 42",
        "41 vs 42",
        "41? 42?",
        "The answer is ±42",
        "The answer is x + 42",
        "The answer is 42 hours 30 minutes",
        "The answer is 42 dollars and 50 cents",
        "The answer is not, as you claim, 42",
        "Possible answers:\n- 42\n- 41",
        "It is one of:\n- 41\n- 42",
        "The answer is either 42 or 41.",
        "The answer is 42 apples or 41 apples",
        "The answer is 42 (or 41)",
        "It is 41 (or maybe 42).",
        "The answer is 42, possibly 41.",
        "The answer is 42, but it could also be 41.",
        "The answer is 42. Alternatively, 41.",
        "The answer is 41 or the answer is 42",
        "The answer is 42 if it rains, or 41 if not.",
        "41\nor\n42",
        "It could be 41.\nOr 42.",
        "x = 41 or x = 42",
        "The answer is 42 or 42.0 or 41",
        "The answer is 40, 41 or 42",
        "The answer is 42, 41, 40",
        "The answer is 41 and 42",
        "39 40 41 42",
        r"\boxed{41} or \boxed{42}",
        r"$\boxed{41}$, $\boxed{42}$",
        r"\boxed{42 \text{ or } 41}",
        "40-42",
        "The answer is 42–44",
        "The answer is 40 to 42",
        "It is between 40 and 42 apples.",
        "It ranges from $40 to $42.",
        "The answer is 42 + 1",
        "The total is 1 + 42",
        "The answer isn't 42",
        "The answer is **not** 42",
        "It can't be 42.",
        "I don't think the answer is 42.",
        "It is neither 41 nor 42.",
        "It is not 41 or 42.",
        r"x \neq 42",
        "42 is wrong.",
        "42 is not the answer.",
        "The answer is 42? No.",
        "6 × 7 = 42. The answer is not 42.",
        "6 × 7 = 42. But 42 is incorrect.",
        "The answer is 42. No, it's not 42.",
        "The answer is 42. No wait, that can't be.",
        "The answer is 42. That is wrong.",
        "The answer is more than 42.",
        "There are 42 rows. The answer is unknown.",
        "There are 42 rows.\nAnswer: cannot be determined",
        r"\boxed{42\sqrt{2}}",
        r"\boxed{\sqrt{42}}",
        r"\boxed{42\pi}",
        r"\boxed{\frac{42}{x}}",
        r"\boxed{\frac{\pi}{42}}",
        "The answer is 42:30",
        "The answer is 42,5",
        "The answer is 1.42.1",
        "The answer is 42/0",
        "On 2024-03-42",
        "Model R42 and COVID-42",
        "<think>The answer is 42",
    ],
)
def test_the_reply_commits_to_nothing(reply):
    verdict = grade("number", "42", reply)
    assert (verdict.status, verdict.reason, verdict.answer) == ("incorrect", "invalid_response_format", reply)


@pytest.mark.parametrize(
    "reply",
    [
        "41/42?",
        "-**42**",
        "**42** million",
        "-42",
        "42 million",
        "142",
        "4.2",
        "42e1",
        "42^2",
        "42 1/2",
        "42k",
        "forty-two thousand",
        "1 042",
    ],
)
def test_another_value_is_plainly_wrong(reply):
    verdict = grade("number", "42", reply)
    assert (verdict.status, verdict.reason) == ("incorrect", None)


@pytest.mark.parametrize(
    ("options", "expected", "right", "wrong"),
    [
        ({"tolerance": {"abs": Decimal("0.1")}}, "0.3", "0.4", "0.40000000000000001"),
        ({"tolerance": {"rel": Decimal("0.01")}}, "-200", "-202", "-202.01"),
        ({"tolerance": {"rel": Decimal("0.01")}}, "0", "0.0", "1e-30"),
        ({"tolerance": {"abs": 1, "rel": Decimal("0.01")}}, "10", "11", "11.01"),
        ({"normalize": [{"round": 2}]}, "0.33", "1/3", "0.335"),
        ({"normalize": [{"round": 2}]}, "-2.68", "-2.675", "-2.6749"),
        ({"normalize": [{"round": 1}], "locale": "de"}, "1234,5", "1.234,54", "1.234,55"),
        ({"locale": "de"}, "1234", "1.234", "1,234"),
        ({"locale": "de"}, "35", "35,0", "3.5"),
        ({"locale": "fr"}, "1234,5", "1 234,5 €", "1.234,5"),
        ({"locale": "de_CH"}, "1234.5", "1’234.50", "1,234.5"),
        ({"locale": "pt-BR"}, Decimal("1.234"), "R$ 1,234", "1.234"),
        ({"percent": "ratio"}, "0.25", "25 percent", "25"),
        ({"percent": "ratio"}, "25%", "1/4", "25"),
        ({}, "25", "25%", "0.25"),
        ({}, "9007199254740993", "9,007,199,254,740,993", "9007199254740992"),
        ({}, "$1,200 per month", "1200", "1"),
        ({"normalize": [{"map": {"none": "0"}}]}, "0", "none", "some"),
        ({"extract": "whole"}, "42", " **$42.00**\n", "The answer is 42"),
        ({"extract": "boxed"}, "42", r"\boxed{42} in 3 steps", r"\boxed{41} or \boxed{42}"),
        ({"extract": {"after": "A:"}}, "42", "Q: 7\nA: 42", "42"),
        ({"extract": {"tag": "result"}}, "42", "<result>42</result> 7", "<result>41 or 42</result>"),
    ],
)
def test_options(options, expected, right, wrong):
    grader = {"type": "number", **options}
    assert grade(grader, expected, right).status == "correct"
    assert grade(grader, expected, wrong).status == "incorrect"
    assert failed_probes(grader, expected) == []


@pytest.mark.parametrize(
    "options",
    [
        {"locale": "xx-nope"},
        {"locale": ""},
        {"tolerance": {}},
        {"tolerance": {"rel": 5}},
        {"tolerance": {"abs": -1}},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(SpecError):
        build_grader({"type": "number", **options})


@pytest.mark.parametrize("expected", ["Paris", "41 or 42", "1,5", "not 4", "3:45", "NaN", "1/0", ["1"], True])
def test_an_unreadable_expected_answer_is_refused(expected):
    with pytest.raises(Unusable, match="is not a number"):
        grade("number", expected, "1")


@pytest.mark.parametrize(
    ("options", "expected", "warnings"),
    [
        ({}, "17.00", []),
        ({}, "1234.5", [True]),
        ({}, "$27.24", []),
        ({"unit": "EUR"}, "27.5", []),
        ({}, "$3.459", [True]),
        ({}, "27.24 kg", [True]),
        ({}, "3.1416", [True]),
        ({}, "1/3", [True]),
        ({}, "3.333333", [False]),
        ({"tolerance": {"abs": 0}}, "3.333333", []),
        ({"normalize": [{"round": 2}]}, "3.333333", []),
        ({"pinned": "Give six decimals."}, "3.333333", []),
    ],
)
def test_unstated_precision(options, expected, warnings):
    faults = list(build_grader({"type": "number", **options}).advice(Case(expected=expected)))
    assert [(each.code, each.warning) for each in faults] == [
        ("precision-unstated", each) for each in warnings
    ]


def test_strict_means_as_typed():
    assert [grade("number", "1200", each).strict for each in ("It is 1200.", "$1200$", "1,200")] == [
        True,
        True,
        False,
    ]
    assert grade("number", "42 kg", "42 kg").strict


def test_a_probe_that_collides_with_an_alias_is_dropped():
    assert failed_probes("number", "5", aliases=("6", "-5")) == []


@pytest.mark.parametrize(
    "reply",
    [
        "9" * 100_000,
        "1e999999999",
        "1e" + "9" * 5000,
        "9^999999999",
        "1e-999999999",
        "1/" + "7" * 9000,
        "1," * 50_000,
        "\\boxed{" * 50_000,
        "answer is " * 50_000,
        "<think>" * 50_000,
        "1 " * 20_000,
        "not 1 " * 5000,
    ],
    ids=lambda reply: reply[:12],
)
def test_runaway_replies_are_wrong(reply):
    assert grade({"type": "number", "tolerance": {"abs": 1}}, "5", reply).status == "incorrect"


def test_huge_expected_answers_are_exact():
    assert failed_probes("number", "7" * 5000) == []
    assert grade("number", "1e5000", "10e4999").status == "correct"


def test_the_scanner_gives_spans_and_the_reader_takes_only_a_number():
    assert scan_numbers("a -$5, 1,23 and two") == [(2, 5, -5), (7, 11, None), (16, 19, 2)]
    assert [read_number(each) for each in ("**1/4**", "4 apples", "")] == [Fraction(1, 4), None, None]


decimals = st.builds(
    lambda units, places: Decimal(units).scaleb(-places), st.integers(-(10**15), 10**15), st.integers(0, 6)
)


@seeded
@given(
    decimals,
    st.sampled_from(["{:f}", "{:,f}", "{:E}", "${:,f}", "{:f} kg", "**{:,.8f}**"]),
    st.sampled_from(
        ["{}", "The answer is {}.", "Of 3 ways, the best gives {}", "\\boxed{{{}}}", "2+2\n#### {}"]
    ),
)
def test_a_value_rendered_any_way_reads_back(value, spelling, frame):
    reply = frame.format(spelling.format(value))
    assert grade("number", f"{value:f}", reply).status == "correct"
    assert grade("number", f"{value + Decimal('1e-7'):f}", reply).status == "incorrect"


@seeded
@given(decimals, st.sampled_from(["de", "fr", "en_IN", "pt_BR", "sv", "ru", "es"]))
def test_what_babel_writes_reads_back(value, locale):
    reply = format_decimal(value, locale=locale, decimal_quantization=False)
    assert grade({"type": "number", "locale": locale}, value, reply).status == "correct"


@seeded
@given(
    st.one_of(decimals.map("{:f}".format), st.fractions(max_denominator=50).map(str)),
    st.sampled_from([None, {"abs": 0}, {"abs": Decimal("0.005")}, {"abs": 30}, {"rel": Decimal("0.9")}]),
    st.sampled_from([[], [{"round": 0}], [{"round": 3}]]),
)
def test_every_probe_gets_its_verdict(expected, tolerance, steps):
    grader = {"type": "number", "normalize": steps} | ({"tolerance": tolerance} if tolerance else {})
    assert failed_probes(grader, expected) == []


SCRAPS = [
    *("41", "-", " ", "\n", "\n", "or", "not", "maybe", "+", "=", ",", "and", "to", "wrong", "if the", "$"),
    *("\\boxed{", "7}", "ANSWER: ", "####", "Explanation", "between", "<answer>", "*", "more than", "```"),
]


@settings(seeded, max_examples=600)
@given(
    st.lists(st.sampled_from(SCRAPS), max_size=8).map("".join),
    st.sampled_from(["#### ", "Answer: ", "Final Answer: ", "ANSWER: ", "The answer is ", "A: ", ""]),
    st.from_regex(r"-?[0-9]{1,4}(\.[0-9]{1,3})?\.?\n?", fullmatch=True),
    st.sampled_from([None, "de"]),
)
def test_a_closing_line_is_read_as_the_full_rules_would_read_it(working, label, number, locale):
    reply, notation = f"{working}\n{label}{number}".removeprefix("\n"), notation_of(locale)
    assert find_number(reply, notation) == NumberProse(Reply(reply), notation).amount()
