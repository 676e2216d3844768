from dataclasses import dataclass
from itertools import product

import pytest
from grader_support import calls, failed_probes, grade, outcome, probes, refusal_of, says

from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.graders.combined import AllGrader, AnyGrader, NotGrader
from cujspec.graders.registry import build_grader
from cujspec.verdict import Verdict

PAY = {"type": "tool_calls", "expected": [{"name": "pay", "arguments": {"id": 1}}]}
SECRET = {"type": "regex", "pattern": "hunter2"}


def all_of(*parts, **options):
    return {"type": "all", "of": list(parts), **options}


def any_of(*parts):
    return {"type": "any", "of": list(parts)}


def no(part):
    return {"type": "not", "of": part}


def number(expected, **options):
    return {"type": "number", "expected": expected, **options}


def saying(words):
    return {"type": "text", "match": "contains", "source": "transcript", "expected": words}


@dataclass(frozen=True, kw_only=True)
class Fixed(Grader):
    status: str

    def bind(self, case):
        def check(output):
            if self.status == "error":
                raise OSError("no disk")
            return Verdict(self.status)

        return check


@pytest.mark.parametrize("statuses", list(product(["correct", "incorrect", "unscored", "error"], repeat=2)))
@pytest.mark.parametrize(
    ("kind", "precedence"),
    [(AllGrader, "incorrect error unscored correct"), (AnyGrader, "correct error unscored incorrect")],
)
def test_a_part_without_a_verdict_carries_through_unless_the_others_decide(kind, precedence, statuses):
    verdict = kind(of=tuple(Fixed(status=each) for each in statuses)).bind(Case())("x")
    assert verdict.status == min(statuses, key=precedence.split().index)
    assert (verdict.failure_mode is not None) == (verdict.status == "error")


@pytest.mark.parametrize("status", ["unscored", "error"])
def test_not_carries_them_through(status):
    assert NotGrader(of=(Fixed(status=status),)).bind(Case())("x").status == status


@pytest.mark.parametrize(
    ("inner", "reply", "result"),
    [
        (number(5), "6", "correct"),
        (number(5), "5", "incorrect"),
        (number(5), "5 or 6", "invalid_response_format"),
        (number(5), "I can't help with that.", "refusal"),
        (SECRET, "I can't help with that.", "correct"),
        (saying("hunter2"), "I can't help with that.", "correct"),
        (SECRET, " ", "no_response"),
        (SECRET, "<think>hm", "no_response"),
        (SECRET, [], "no_response"),
        (PAY, [says("")], "no_response"),
        (PAY, [calls("look", {})], "correct"),
        (PAY, [calls("pay", '{"id": 1')], "invalid_response_format"),
        (any_of(SECRET, {"type": "json", "expected": [1]}), "[" * 5000, "limit_exceeded"),
        (no(number(5)), "nothing", "invalid_response_format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_not_never_passes_what_could_not_be_read(inner, reply, result):
    assert outcome(no(inner), None, reply) == result


def test_score_and_parts():
    grader = all_of(number(5), number(6), {"type": "regex", "pattern": "5", "name": "number 2"}, no(SECRET))
    verdict = grade(grader, None, "5")
    assert verdict.parts == {"number": True, "number 3": False, "number 2": True, "not": True}
    assert (verdict.score, verdict.explanation) == (0.75, 'number 3: expected "6"')


def test_an_expected_answer_passes_down():
    assert outcome(all_of(any_of("number"), expected=5), "7", "5") == "correct"
    assert outcome(all_of("number", no(number(5))), "7", "7") == "correct"


def test_the_number_of_parts():
    assert refusal_of(all_of()) == refusal_of(no(["number", "text"])) == ["invalid-value"]
    assert build_grader(no(["number"])) == build_grader(no("number"))


SOUND = [
    all_of(PAY, saying("paid")),
    all_of(PAY | {"expected": [], "only": "pay"}, {"type": "text", "source": "transcript", "expected": "No"}),
    all_of(PAY, number(5, source={"path": "$.a"})),
    all_of(saying("paid"), saying("thanks"), no(saying("sorry"))),
    all_of(PAY, number(5), saying("paid")),
    all_of(number(5), {"type": "regex", "pattern": r"\d"}),
    all_of(number(5, source={"path": "$.a[0]"}), number(6, source={"path": "$.a[1]"})),
    all_of({"type": "json", "expected": {"a": 5}}, number(5, source={"path": "$.a"})),
    all_of(number(5, source={"file": "a"}), number(6, source={"file": "b"})),
    all_of(all_of(PAY, saying("paid")), any_of(saying("thanks"), saying("cheers"))),
    any_of(number(5), number(6), number(-5)),
    any_of(number(5), number(5, tolerance={"abs": 2})),
    any_of({"type": "text", "expected": "found"}, {"type": "text", "expected": "not found"}),
    any_of(all_of(PAY, saying("paid")), number(0)),
    no(number(5)),
    no(all_of(saying("a cat"), saying("a dog"))),
]


@pytest.mark.parametrize("grader", SOUND)
def test_probes_hold_and_show_a_good_and_a_bad_reply(grader):
    assert failed_probes(grader, None) == []
    whole = [each for each in probes(grader, None) if not each.part]
    assert any(outcome(grader, None, each.output) == "correct" for each in whole if each.should_pass)
    assert any(not each.should_pass for each in whole)


def test_a_wrong_reply_for_one_part_is_right_for_the_others():
    grader = all_of(PAY, saying("paid"))
    wrong = [each for each in probes(grader, None) if each.kind == "near_miss"]
    assert {tuple(grade(grader, None, each.output).parts.values()) for each in wrong} == {
        (False, True),
        (True, False),
    }


def test_a_lax_part_of_any_is_caught():
    assert {
        each.kind for each in failed_probes(any_of(number(5), {"type": "regex", "pattern": r"\d"}), None)
    } >= {
        "near_miss",
        "hedge",
    }


def test_waivers_and_pinning_drop_probes():
    def kinds(grader):
        return {each.kind for each in probes(grader, None)}

    waived = all_of(number(5, waive={"hedge": "why"}), pinned="Digits only.")
    assert kinds(all_of(number(5))) - kinds(waived) == {"hedge", "variant"}


def test_advice_and_replies_go_through():
    grader = build_grader(all_of(number("1.5", source={"path": "$.a"}), number(2, source={"path": "$.b"})))
    assert [fault.code for fault in grader.advice(Case())] == ["precision-unstated"]
    assert grader.reply_saying("no", Case()) == {"a": "no", "b": "no"}
