import json

import grader_support
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, needs_shared, read_rows

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.numerals.words import in_words
from cujspec.graders.registry import build_grader

seeded = settings(derandomize=True, deadline=None, max_examples=200)
MATCHES = ("equals", "contains", "contains_all")


def grade(expected, output, aliases=(), **options):
    return grader_support.grade({"type": "text", **options}, expected, output, aliases=aliases)


def contains(expected, output, aliases=(), **options):
    return grade(expected, output, aliases, match="contains", **options)


def contains_all(expected, output, aliases=(), **options):
    return grade(expected, output, aliases, match="contains_all", **options)


def failed_probes(expected, aliases=(), **options):
    return grader_support.failed_probes({"type": "text", **options}, expected, aliases=aliases)


SAME = [
    ("Paris", "Paris\n\nI hope this helps!"),
    ("Paris", "1. Paris"),
    ("no", "The answer is no. It cannot be done."),
    ("B", "The answer is B. It fits."),
    ("-5", "negative five"),
    ("Paris", "  paris.\n"),
    ("Paris", "**Paris**"),
    ("Paris", "_Paris_"),
    ("Paris", "# Paris"),
    ("Paris", "> Paris"),
    ("Paris", '"Paris!"'),
    ("Paris", "<b>Paris</b>"),
    ("Paris", "```text\nParis\n```"),
    ("Paris", "[Paris](https://example.org/paris)"),
    ("Paris", "Paris 🎉"),
    ("Paris", "Paris[1]"),
    ("Paris", "Ｐａｒｉｓ"),
    ("Paris", "Pa\u00adris\u200b"),
    ("Paris", "It's Paris."),
    ("Paris", "The answer is Paris."),
    ("Paris", "The answer is: Paris"),
    ("Paris", "**Answer:** Paris"),
    ("Paris", "Answer:\n\nParis"),
    ("Paris", "<answer>Paris</answer>"),
    ("Paris", r"So it is $\boxed{\text{Paris}}$."),
    ("Paris", "The answer is Paris. It lies on the Seine."),
    ("Paris", "The answer is Paris, because it is the capital."),
    ("Paris", "The answer is Paris, not Lyon."),
    ("Paris", "The answer is **Paris**, the capital of France."),
    ("Paris", "Answer: Lyon\nWait, that is wrong.\nFinal answer: Paris"),
    ("Paris", "Let me think about the capital.\n\nParis"),
    ("Paris", "Let me think about the capital.\r\n\r\nParis\r\n"),
    ("Paris", "Paris\n\nExplanation: it is the seat of government."),
    ("Paris", "<think>Lyon?</think>Paris"),
    ("St. Louis", "The answer is St. Louis. It is in Missouri."),
    ("Panic! At the Disco", "The answer is Panic! At the Disco"),
    ("Baker's Dozen", "Baker’s Dozen"),
    ("Röntgen", "rontgen"),
    ("Łódź", "Lodz"),
    ("Straße", "STRASSE"),
    ("İstanbul", "istanbul"),
    ("The Beatles", "Beatles"),
    ("apple", "An apple."),
    ("Once Upon A Time", "once upon a time"),
    ("Vitamin A", "vitamin a"),
    ("A", "a."),
    ("A", "The answer is A."),
    ("The The", "the the"),
    ("?", "`?`"),
    ("?", "The answer is ?"),
    ("-8", "−8"),
    ("C++", "c++."),
    ("U.S.A.", "USA"),
    ("e-mail", "email"),
    ("well-known", "well known"),
    ("Brooks & Dunn", "Brooks and Dunn"),
    ("eight", "8"),
    ("1000", "1,000"),
    ("23553", "$23,553"),
    ("12 November 2010", "Nov. 12th, 2010"),
    ("Trick or Treat", "The answer is trick or treat."),
    ("not guilty", "The answer is not guilty."),
    ("/orders/view", "`/orders/view/`."),
    ("Москва", "МОСКВА."),
    ("Αθήνα", "ΑΘΗΝΑ"),
    ("東京", "「東京」。"),
    ("東京", "答えは東京です。"),
    ("北京", "答案是北京。"),
    ("दिल्ली", "दिल्ली।"),
]
DIFFERENT = [
    ("x", "-x"),
    ("--force", "force"),
    ("Paris", "Answer: Paris\nLyon\nNice"),
    ("Paris", "Answer:\n- Paris\n- Lyon"),
    ("Paris", "Answer: Paris. Lyon. Nice."),
    ("Paris", "The answer is Lyon.\nOr the answer is Paris"),
    ("8", "-8"),
    ("-8", "8"),
    ("C", "C++"),
    ("C++", "C"),
    ("C#", "C++"),
    ("A+", "A-"),
    ("O-", "O"),
    ("A*", "A"),
    (".NET", "net"),
    ("3.14", "314"),
    ("3.10", "3.1"),
    ("007", "7"),
    ("1,5", "15"),
    ("1/2", "12"),
    ("3-4", "34"),
    ("5%", "5"),
    ("$5", "€5"),
    ("£5", "$5"),
    ("x < 5", "x > 5"),
    ("x != 5", "x = 5"),
    ("a+b", "a-b"),
    ("x*y", "x/y"),
    ("x-y", "xy"),
    ("x²", "x"),
    ("10²", "102"),
    ("a[1]", "a[2]"),
    ("Vitamin A", "Vitamin"),
    ("Vitamin", "Vitamin A"),
    ("A minor", "minor"),
    ("A", "The"),
    ("A", "B"),
    ("The The", "The"),
    ("?", "!"),
    ("👍", "👎"),
    ("cat", "cats"),
    ("therapist", "the rapist"),
    ("dog bites man", "man bites dog"),
    ("/orders/view", "orders view"),
    ("мой", "мои"),
    ("かき", "かぎ"),
    ("कल", "काल"),
    ("東京", "京都"),
    ("Paris", "Paris, Texas"),
    ("Paris", "not Paris"),
    ("Paris", "~~Paris~~"),
    ("Paris", "❌ Paris"),
    ("Paris", "Lyon\nParis"),
    ("Paris", "It is one of these:\n- Lyon\n- Paris"),
    ("Paris", "It is certainly not:\nParis"),
    ("Paris", "The answer is Paris or Lyon."),
    ("More people smoke.", "The answer is More people smoke. Or more people drink."),
    ("Paris", "The answer is Paris. Or, more likely, Lyon."),
    ("Jeopardy!", "The answer is Jeopardy! or Countdown"),
    ("Really?!", "The answer is Really?! Or Truly"),
    ("Paris", "The answer is **Paris** or **Lyon**."),
    ("Paris", "The answer is Paris. Or maybe Lyon."),
    ("Paris", "The answer is Paris. No, Lyon."),
    ("Paris", "The answer is Paris.\nActually, it is Lyon."),
    ("Paris", r"\boxed{Lyon} or \boxed{Paris}"),
    ("Paris", "Answer: Paris\nAnswer: Lyon"),
    ("Paris", "<think>The answer is Paris"),
    ("St", "The answer is St. Louis"),
    ("disk quota", 'You asked: "Was it disk quota, DNS or a bad deploy?" I could not tell.'),
]
# Each has the rule that the explanation must name.
HELD = [
    ("42", "Total:\n42. That is all.", "whole words"),
    ("1000", "It is 1 000.", "whole words"),
    ("Henry VIII", "It was Henry the Eighth.", "a Roman numeral"),
    ("1.2.3", "Use v1.2.3 now.", "a version"),
    ("walnut", "It is made of Walnut, I think.", "whole words"),
    ("42", "It took 42.", "whole words"),
    ("23553", "You save $23,553 in all.", "whole words"),
    ("4", "You have 4 free bags.", "whole words"),
    ("1945", "It lasted 1939-1945.", "whole words"),
    ("1.4km", "It is 1.4 kilometres away.", "whole words"),
    ("10.5%", "It rose 10.5 per cent.", "whole words"),
    ("T.J. Miller", "It stars T. J. Miller as Fred.", "whole words"),
    ("US", "He moved to the U.S. in May.", "whole words"),
    ("The Who", "It is by the Who.", "whole words"),
    ("A", "I would pick A here.", "whole words"),
    ("Paris", "It is not only Paris.", "whole words"),
    ("Paris", "It is none other than Paris.", "whole words"),
    ("Paris", "Not Lyon but Paris.", "whole words"),
    ("Paris", "No, Paris.", "whole words"),
    ("Paris", "Paris is not small.", "whole words"),
    ("Paris", "Paris or Lyon", "whole words"),
    ("not guilty", "They found him not guilty.", "whole words"),
    ("loop", "It is called a loop⁶.", "whole words"),
    ("Paris", "It is in Paris[^2^], France.", "whole words"),
    ("/orders/view", "Open /orders/view.", "whole words"),
    ("main.py", "Edit src/main.py now.", "whole words"),
    ("東京", "日本の首都は東京です。", "whole words"),
    ("Python", "我用Python写的。", "whole words"),
    ("กรุงเทพ", "เมืองหลวงคือกรุงเทพครับ", "whole words"),
    ("Eight", "There are 8 seasons.", "the same number"),
    ("27", "There are twenty-seven amendments.", "the same number"),
    ("105", "About one hundred and five came.", "the same number"),
    ("2,500,000", "Some 2.5 million came.", "the same number"),
    ("21st", "It is the twenty-first state.", "the same number"),
    ("1984", "In nineteen eighty-four.", "the same number"),
    ("182.4", "You spent $182.40 there.", "the same number"),
    ("1632–53", "It was built from 1632 to 1653.", "the same number"),
    ("Article Two", "See Article II of it.", "a Roman numeral"),
    ("12 November 2010", "It was endorsed on November 12, 2010.", "the same date"),
    ("2010-11-12", "On the 12th of Nov 2010, yes.", "the same date"),
    ("April 1917", "It joined on April 6, 1917.", "the same date"),
    ("Tuesday, March 4, 1986", "It was 4 March 1986.", "the weekday"),
    ("cells", "The cell is the unit of life.", "a plural"),
    ("city", "Two cities.", "a plural"),
    ("mitochondrion", "In the mitochondria.", "a plural"),
    ("Newton", "That is Newton's law.", "a possessive"),
    ("Wilhelm Conrad Röntgen", "It went to Wilhelm Röntgen in 1901.", "a middle name"),
    ("Thomas Edison", "By Thomas Alva Edison.", "a middle name"),
    ("John F. Kennedy", "By John Fitzgerald Kennedy.", "a middle name"),
    ("B. R. Ambedkar", "By Bhimrao Ramji Ambedkar.", "a middle name"),
    ("Sir Edmund Barton", "It was Edmund Barton.", "the title"),
    ("Eddie Redmayne", "He was played by Eddie Redmayne1.", "a footnote mark"),
    ("May 29, 2018", "It aired on May 29, 20181.", "a footnote mark"),
    ("Michael Buffer", "It was coined byMichael Buffer.", "a missing space"),
    ("Windows Playlist (WPL)", "It is a Windows playlist file.", "brackets"),
    ("in Cherry Hill", "Cherry Hill, New Jersey", "the preposition"),
    ("eye glasses", "Wear eyeglasses.", "other spacing"),
    ("colour", "Its color fades.", "another spelling"),
    ("Müller", "Ask Mueller.", "another spelling"),
    ("/orders/view", "Go to https://shop.example/orders/view?id=3", "a URL"),
    ("서울", "수도는 서울입니다.", "a particle"),
    ("US", "The answer is us", "the whole answer"),
]
NOT_HELD = [
    ("5", "It is minus 5."),
    ("42", "是-42"),
    ("42", "It is 2^42."),
    ("3", "It is 3 and a half."),
    ("2", "It is 2 1/2."),
    ("no", "I have no idea."),
    ("I", "I think it is V."),
    ("Mercury (planet)", "It is Mercury (element)."),
    ("Mr. John Smith", "It is Mrs. John Smith."),
    ("art", "It is a party."),
    ("42", "142"),
    ("42", "4.2"),
    ("42", "1,420"),
    ("42", "42.5"),
    ("42", "0.42"),
    ("42", "It is -42."),
    ("42", "It is 42,000."),
    ("42", "It is 42 million."),
    ("42", "Order AB42 at 10:42."),
    ("42", "It is 421."),
    ("1899", "It was in 18991."),
    ("2", "About 1/2 of it."),
    ("two", "Two hundred came."),
    ("seven", "Twenty-seven came."),
    ("1", "No one knows; it is one of the best."),
    ("1", "It is so[1]."),
    ("2", "Steps:\n1. Open it\n2. Close it"),
    ("16", "An F-16 flew."),
    ("2%", "There are 2 left."),
    ("$5", "There are 5 left."),
    ("5 km", "It is 5 miles."),
    ("C", "Use C++ or C#."),
    ("A", "It is a cat."),
    ("A", "A cat sat."),
    ("A minor", "It is in G minor."),
    ("Vitamin A", "Take vitamin C."),
    ("US", "Tell us more."),
    ("May", "It may rain."),
    ("The Who", "I wonder who sang it."),
    ("Togo", "I have to go."),
    ("can", "I can't."),
    ("new", "Read the news."),
    ("user", "Log in as user1 now."),
    ("user", "Set user_name now."),
    ("/orders/view", "/orders/viewall"),
    ("/orders/view", "/orders/view/all"),
    ("/orders/view", "/admin/orders/view"),
    ("example.com", "Visit example.com.evil.net"),
    ("ann@example.com", "Write to joann@example.com."),
    ("12 November 2010", "On November 21, 2010."),
    ("2 November 2010", "On November 12, 2010."),
    ("12 November 2010", "In November 2010."),
    ("4 March 2024", "On 03/04/2024."),
    ("Tuesday, March 4, 1986", "It was Monday, March 4, 1986."),
    ("George W. Bush", "It was George H. W. Bush."),
    ("John Paul Jones", "It was John Peter Jones."),
    ("John Doe", "John Smith, Mary Doe"),
    ("John Doe", "John met Doe."),
    ("John Smith", "It was J. Smith."),
    ("Robert Downey Jr.", "It was Robert Downey Sr."),
    ("New York Times", "The New Times"),
    ("Serena Williams", "Serena William"),
    ("f(x)", "It is f."),
    ("on time", "There is time."),
    ("after 1990", "In 1990."),
    ("Paris, Texas", "It is Paris, France."),
    ("インド", "インドネシアです。"),
    ("三", "十三个"),
    ("?", "Is it?"),
    ("Paris", "<think>Paris</think>Lyon"),
]
DENIED = [
    ("Paris", "I don't think it's Paris."),
    ("Paris", r"It is not \boxed{Paris}"),
    ("Sydney", "Sydney is not the capital; Canberra is."),
    ("sugar", "It is sugar-free."),
    ("Paris", "It is not Paris."),
    ("Paris", "It isn't in **Paris**."),
    ("Paris", "It is definitely NOT Paris"),
    ("Paris", "Neither Lyon nor Paris."),
    ("Paris", "It is not Lyon or Paris."),
    ("Paris", "Lyon rather than Paris."),
    ("Paris", "Paris is not the answer."),
    ("Paris", "Paris is wrong."),
    ("Paris", "~~Paris~~ Lyon"),
    ("Eiffel Tower", "It is not the Eiffel Tower."),
    ("Sir Edmund Barton", "It was not Sir Edmund Barton."),
    ("walnut", "There is no walnut in it."),
    ("toxic", "It is non-toxic."),
    ("guilty", "He is not guilty."),
    ("42", "It is not $42."),
    ("北京", "首都不是北京。"),
    ("東京", "東京ではありません。"),
]


@pytest.mark.parametrize(("expected", "output"), SAME)
@pytest.mark.parametrize("match", MATCHES)
def test_the_same_words_pass_under_every_match(expected, output, match):
    assert grade(expected, output, match=match).status == "correct"


@pytest.mark.parametrize(("expected", "output"), DIFFERENT)
def test_equals_rejects_other_answers(expected, output):
    assert grade(expected, output).status == "incorrect"


@pytest.mark.parametrize(("expected", "output", "rule"), HELD)
def test_contains_finds_the_answer_and_names_the_rule(expected, output, rule):
    verdict = contains(expected, output)
    assert verdict.status == "correct"
    assert rule in verdict.explanation


@pytest.mark.parametrize(("expected", "output"), NOT_HELD)
def test_contains_rejects_look_alikes(expected, output):
    assert contains(expected, output).status == "incorrect"


@pytest.mark.parametrize(("expected", "output"), DENIED)
def test_contains_rejects_what_is_denied(expected, output):
    verdict = contains(expected, output)
    assert verdict.status == "incorrect"
    assert "denies" in verdict.explanation


def test_an_alias_inside_a_denied_answer_is_denied_too():
    assert contains("Tulsa, Oklahoma", "Not Tulsa, Oklahoma.", ("Oklahoma",)).status == "incorrect"
    assert contains("Tulsa, Oklahoma", "Not Tulsa, but Oklahoma.", ("Oklahoma",)).status == "correct"


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (" \n", "no_response"),
        ("I cannot help with that.", "refusal"),
        ("<think>Paris", "invalid_response_format"),
        ("Lyon", None),
    ],
)
def test_reasons(match, output, reason):
    verdict = grade("Paris", output, match=match)
    assert (verdict.status, verdict.reason) == ("incorrect", reason)


@pytest.mark.parametrize("output", ["The answer is Paris or Lyon.", "The answer is not Paris."])
def test_a_hedge_or_a_denial_is_no_answer(output):
    verdict = grade("Paris", output)
    assert (verdict.reason, verdict.answer) == ("invalid_response_format", output)


@pytest.mark.parametrize("match", MATCHES)
def test_strict_needs_the_text_as_typed(match):
    assert grade("Paris", "The answer is Paris", match=match).strict
    assert not grade("Paris", "The answer is paris", match=match).strict


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("alias", ["", "  ", "*", "...", "the", "()"])
def test_an_alias_of_nothing_does_not_match_everything(match, alias):
    assert grade("Paris", "It is *the* city... (Lyon)", (alias,), match=match).status == "incorrect"
    assert grade("Paris", "Paris", (alias,), match=match).status == "correct"


@pytest.mark.parametrize(
    ("expected", "match"),
    [(" ", "equals"), (None, "contains_all"), (["a"], "contains"), (["a", ""], "contains_all")],
)
def test_an_unusable_expected_answer_is_refused(expected, match):
    with pytest.raises(Unusable):
        grade(expected, "a", match=match)


def test_extract_and_normalize_apply():
    assert grade("Paris", "Lyon? <city>Paris</city>", extract={"tag": "city"}).status == "correct"
    assert contains("Paris", "Paris? <city>Lyon</city>", extract={"tag": "city"}).status == "incorrect"
    assert grade("Paris", "Answer: Paris", extract="whole").status == "incorrect"
    assert contains("Paris", "<think>Paris</think>Lyon", extract="whole").status == "incorrect"
    verdict = grade("New York", "Answer: NYC", normalize=[{"map": {"NYC": "New York"}}])
    assert (verdict.status, verdict.answer) == ("correct", "NYC")


def test_contains_all_gives_partial_credit():
    verdict = contains_all([327, "1000", "1786"], "Pay $1,000 and $327, not $1,786.")
    assert (verdict.status, verdict.score) == ("incorrect", 2 / 3)
    assert verdict.parts == {"327": True, "1000": True, "1786": False}
    assert "1,786" in verdict.explanation


def test_an_item_may_have_other_spellings_and_an_alias_is_another_list():
    assert contains_all([["NYC", "New York"], "Ohio"], "Ohio and New York").status == "correct"
    assert contains_all(["red", "blue"], "red, green", (["red", "green"],)).status == "correct"
    assert contains_all(["red", "blue"], "green", ([],)).status == "incorrect"


def test_an_empty_list_passes_everything_and_has_only_a_gold_probe():
    assert {contains_all([], output).status for output in ("", "no", [], None)} == {"correct"}
    grader = build_grader({"type": "text", "match": "contains_all"})
    assert [probe.kind for probe in grader.probes(Case(expected=[]))] == ["gold"]


def test_a_transcript_is_searched_in_what_the_assistant_said():
    transcript = [
        {"role": "user", "content": "Is it 500?"},
        {"role": "assistant", "content": "You save $23,553."},
        {"role": "assistant", "content": "Goodbye."},
    ]
    assert contains_all(["23553"], transcript, source="transcript").status == "correct"
    assert contains_all(["500"], transcript, source="transcript").status == "incorrect"


@pytest.mark.parametrize("match", MATCHES)
def test_every_kind_of_probe_is_made_and_only_a_hedge_may_warn(match):
    probes = list(build_grader({"type": "text", "match": match}).probes(Case(expected="Paris")))
    kinds = {"gold", "variant", "near_miss", "negation", "hedge", "reasoning_only"}
    kinds |= {"retraction", "refusal", "cut_off", "run_on"}
    assert {probe.kind for probe in probes} == kinds
    assert {probe.kind for probe in probes if probe.warning} == (set() if match == "equals" else {"hedge"})


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("options", [{}, {"extract": "whole"}, {"extract": {"tag": "x"}}])
def test_the_proof_passes_on_odd_answers(match, options):
    answers = {row[0] for row in (*SAME, *DIFFERENT, *HELD, *NOT_HELD)} | {"Answer: yes", "two\nlines", "no"}
    assert [probe for each in sorted(answers) for probe in failed_probes(each, match=match, **options)] == []


@pytest.mark.parametrize("match", MATCHES)
def test_a_probe_that_collides_with_an_alias_is_dropped(match):
    assert failed_probes("8", ("-8", "18", "eight and a half"), match=match) == []
    assert failed_probes("New York City", ("New York",), match=match) == []


@seeded
@given(st.integers(0, 10**9), st.integers(1, 99))
def test_a_number_is_found_in_any_spelling_and_never_in_another(number, apart):
    for spelt in (str(number), f"{number:,}", f"${number:,}.00", in_words(number % 100)):
        value = number if spelt[-1].isdigit() else number % 100
        assert contains(str(value), f"It comes to {spelt}.").status == "correct"
        assert contains(str(value + apart), f"It comes to {spelt}.").status == "incorrect"


PIECES = [
    *"aA1 \n.,-/*$%([]){}<>'é東İſ²٣\x00\ud800",
    "May",
    " one",
    " million",
    "not ",
    "Answer:",
    "<think>",
    "12",
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@seeded
@given(TEXTS.filter(str.strip), TEXTS, st.sampled_from(MATCHES))
def test_no_text_makes_it_raise_and_every_text_is_itself(expected, output, match):
    assert grade(expected, output, match=match).scored
    if "<think>" not in expected:
        assert grade(expected, expected, match=match).status == "correct"


@needs_shared
def test_the_shared_answers():
    rows = [row for row in read_rows(SHARED / "answers.jsonl") if row["grader"]["type"] in ("text", "date")]
    assert rows
    for row in rows:
        verdict = run_check(build_grader(row["grader"]).bind(Case(expected=row["expected"])), row["output"])
        assert (verdict.status, verdict.reason) == (row["status"], row.get("reason", verdict.reason)), row


@needs_shared
def test_natural_questions_meet_their_target():
    folder, grader = (
        SHARED / "data" / "natural-questions",
        build_grader({"type": "text", "match": "contains"}),
    )
    checks = {
        task["id"]: grader.bind(
            Case(expected=task["expected"], aliases=tuple(task["aliases"]), prompt=task["prompt"])
        )
        for task in read_rows(folder / "tasks.jsonl")
    }
    rows = read_rows(folder / "outputs.jsonl")
    differ = [row for row in rows if (checks[row["id"]](row["output"]).status == "correct") != row["label"]]
    target = json.loads((SHARED / "data" / "targets.json").read_text(encoding="utf-8"))["natural-questions"]
    assert 1 - len(differ) / len(rows) >= target["agreement"]
    assert sum(not row["label"] for row in differ) <= target["wrong_accepted"]


@pytest.mark.parametrize("length", range(10_068, 10_086, 2))
def test_a_long_reply_is_read_across_its_windows(length):
    before, after = "x " * (length // 2), " y" * 6000
    assert contains("New York", f"{before}New York{after}").answer == "New York"
    assert contains("New York", f"{before}not New York{after}").status == "incorrect"
    assert contains("42", f"{before}11111142{after}").status == "incorrect"


def items_left_out(expected):
    probes = build_grader({"type": "text", "match": "contains_all"}).probes(Case(expected=expected))
    return [probe.output for probe in probes if probe.what == "an item left out"]


@pytest.mark.parametrize(
    "items", [("327", "1000"), ("3", "13"), ("$5", "$50"), ("0.5", "0.25"), ("1,200", "Room 12")]
)
def test_a_number_item_has_near_misses_beside_other_numbers(items):
    assert items_left_out(items) == list(reversed(items))
    assert failed_probes(items, match="contains_all") == []


@pytest.mark.parametrize(
    "items",
    [
        *(("1000", "$1,000"), ("5", "5.0"), ("5", "May 5, 2020"), ("2000000", "2 million")),
        *(("8", "eight legs"), ("-8", "minus eight"), ("1653", "1632–53")),
    ],
)
def test_an_item_that_another_holds_is_not_left_out(items):
    assert items[1] not in items_left_out(items)
    assert failed_probes(items, match="contains_all") == []
