import json

import pytest
from grader_support import (
    calls,
    failed_probes,
    grade,
    json_values,
    outcome,
    probes,
    refusal_of,
    returns,
    says,
    seeded,
)
from hypothesis import given
from hypothesis import strategies as st

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.registry import build_grader

PAY = {"name": "pay", "arguments": {"id": "A1", "amount": 5}}
MAIL = {"name": "mail", "arguments": {}}
pay, mail, look = calls("pay", PAY["arguments"]), calls("mail", ""), calls("look", {}, "l")


def tool_calls(**options):
    return {"type": "tool_calls", **options}


@pytest.mark.parametrize(
    "output",
    [
        [pay],
        pay,
        json.dumps({"messages": [pay]}),
        [calls("pay", {"amount": "5.0", "id": "A1"})],
        [says([{"type": "tool_use", "id": "t", "name": "pay", "input": PAY["arguments"]}])],
        [{"type": "function_call", "call_id": "t", "name": "pay", "arguments": json.dumps(PAY["arguments"])}],
        [{"role": "assistant", "function_call": PAY}],
        [{"role": "assistant", "tool_calls": [{"function": "pay", "arguments": PAY["arguments"]}]}],
        [PAY],
    ],
)
def test_each_style(output):
    assert outcome("tool_calls", [PAY], output) == "correct"


@pytest.mark.parametrize(
    ("order", "chat", "right"),
    [
        ("exact", [pay, mail], True),
        ("exact", [mail, pay], False),
        ("exact", [pay, look, mail], False),
        ("any", [mail, pay], True),
        ("any", [mail, pay, pay], False),
        ("subsequence", [look, mail, pay, look, mail], True),
        ("subsequence", [mail, pay], False),
    ],
)
def test_order(order, chat, right):
    assert outcome(tool_calls(order=order), [PAY, MAIL], chat) == ("correct" if right else "incorrect")


def test_only_the_assistant_makes_calls():
    assert (
        outcome("tool_calls", [PAY], [pay | {"role": "user"}, says(f"I would send {json.dumps([PAY])}")])
        == "incorrect"
    )


def test_failed_calls_are_left_out_though_ids_are_reused():
    grader, wrong = tool_calls(ignore_results="^Error"), calls("pay", {"id": "B"})
    assert outcome(grader, [PAY], [wrong, returns("Error: no"), pay, returns("ok")]) == "correct"
    assert outcome(grader, [PAY], [wrong, returns("ok"), pay, returns("Error: no")]) == "incorrect"
    assert outcome("tool_calls", [PAY], [wrong, returns("Error: no"), pay, returns("ok")]) == "incorrect"


def test_a_flagged_error_counts_as_an_attempt_unless_failures_are_ignored():
    chat = [
        says([{"type": "tool_use", "id": "t", "name": "pay", "input": {}}]),
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "is_error": True}]},
    ]
    assert outcome("tool_calls", [], chat) == "incorrect"
    assert outcome(tool_calls(ignore_results="^Error"), [], chat) == "correct"


def test_no_calls_is_an_answer_but_an_unreadable_transcript_is_not():
    assert outcome(tool_calls(only="pay"), [], [look, says("No.")]) == "correct"
    assert outcome(tool_calls(only="pay"), [], [pay]) == "incorrect"
    assert outcome("tool_calls", [], json.dumps([pay])[:-9]) == "invalid_response_format"


def test_what_only_resembles_a_call_is_none():
    blocks = [{"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "No."}]
    reply = says(blocks) | {"name": "bot", "tool_calls": None, "usage": {"server_tool_use": {"searches": 0}}}
    offered = {"object": "response", "tools": [PAY], "parallel_tool_calls": True, "output": [reply]}
    for output in ([reply], offered, '{"name": "Ada", "age": 3}'):
        assert outcome("tool_calls", [], output) == "correct"
    assert outcome("tool_calls", [PAY], [pay | {"additional_kwargs": {"tool_calls": [PAY]}}]) == "correct"


def test_arguments_left_out_are_not_checked():
    assert outcome("tool_calls", "pay", [pay]) == outcome("tool_calls", [{"name": "pay"}], [pay]) == "correct"
    assert outcome("tool_calls", [{"name": "pay", "arguments": {}}], [pay]) == "incorrect"


@pytest.mark.parametrize(
    ("chat", "reason", "explanation"),
    [
        ([calls("pay", {"id": "A1", "amount": 6}), mail], None, "in call 1 (`pay`), $.amount is 6, not 5"),
        ([pay], None, "there is no call to `mail`"),
        ([pay, mail, look], None, "call 3 (`look`) is not expected"),
        ([mail, pay], None, "is out of order"),
        ([calls("pay", '{"id": '), mail], "invalid_response_format", "not valid JSON"),
        ([says("")], "no_response", "there is no call to `pay`"),
        ([says("I can't help with that.")], "refusal", "there is no call to `pay`"),
    ],
)
def test_the_first_difference_is_named(chat, reason, explanation):
    verdict = grade("tool_calls", [PAY, MAIL], chat)
    assert (verdict.status, verdict.reason) == ("incorrect", reason)
    assert explanation in verdict.explanation


def test_partial_credit():
    verdict = grade("tool_calls", [PAY, MAIL], [mail])
    assert (verdict.score, verdict.parts) == (0.5, {"1. pay": False, "2. mail": True})


@pytest.mark.parametrize(
    "expected",
    [None, "two words", [{"name": "f", "argumnets": {}}], [{"arguments": {}}], [{"name": "f", "args": "{"}]],
)
def test_unusable_expected_calls(expected):
    with pytest.raises(Unusable):
        grade("tool_calls", expected, "")


def test_an_expected_call_outside_only_is_warned_of():
    advice = build_grader(tool_calls(only=["pay", "male"])).advice(Case(expected=[PAY, MAIL]))
    assert [fault.code for fault in advice] == ["unchecked-call"]


def test_with_nothing_expected_each_listed_tool_is_tried():
    misses = [each for each in probes(tool_calls(only=["pay", "mail"]), []) if not each.should_pass]
    assert [each.output[0]["tool_calls"][0]["function"]["name"] for each in misses] == ["pay", "mail"]


@pytest.mark.parametrize(
    "lax", [{"order": "any"}, {"order": "subsequence"}, {"extra_keys": True}, {"only": "pay"}]
)
def test_probes_catch_a_laxer_grader(lax):
    assert failed_probes("tool_calls", [PAY, MAIL], graded_by=tool_calls(**lax))


def test_fields_and_aliases():
    grader = tool_calls(fields={"amount": {"type": "number", "tolerance": {"abs": 1}}})
    assert outcome(grader, [PAY], [calls("pay", {"id": "A1", "amount": 5.5})]) == "correct"
    assert failed_probes(grader, [PAY, MAIL], aliases=([PAY], [MAIL, PAY], [])) == []


some_calls = st.fixed_dictionaries(
    {"name": st.sampled_from("fg")},
    optional={"arguments": st.dictionaries(st.sampled_from("ab"), json_values)},
)


@seeded
@given(st.lists(some_calls, max_size=3), st.sampled_from(["exact", "any", "subsequence"]), st.booleans())
def test_every_probe_holds(expected, order, extra_keys):
    assert failed_probes(tool_calls(order=order, extra_keys=extra_keys), expected) == []


@seeded
@given(json_values)
def test_whatever_a_model_writes_is_scored(value):
    assert grade("tool_calls", [PAY], json.dumps(value)).scored
    assert grade(
        "tool_calls", [PAY], [{"role": "assistant", "tool_calls": [PAY | {"arguments": value}]}]
    ).scored


JOURNEY = tool_calls(require=["look", PAY], at_most={"pay": 1})
FAILED = returns("no") | {"is_error": True}


@pytest.mark.parametrize(
    ("chat", "fault"),
    [
        ([look, pay], ""),
        ([pay, look, look, mail], ""),
        ([look, pay, pay], "`pay` is called 2 times, and at most 1 may be"),
        ([look, pay, FAILED, pay], "`pay` is called 2 times"),
        ([pay], "there is no successful call to `look`"),
        ([look, FAILED | {"tool_call_id": "l"}, pay], "there is no successful call to `look`"),
        ([look, calls("pay", {"id": "B"})], "there is no successful call to `pay` with"),
    ],
)
def test_a_repeated_lookup_passes_and_a_double_payment_fails(chat, fault):
    for expected in (None, "$27.24"):  # The task's answer may be for another part.
        verdict = grade(JOURNEY, expected, chat)
        assert verdict.status == ("incorrect" if fault else "correct")
        assert fault in verdict.explanation


def test_rules_have_parts_and_ignore_failed_calls_only_when_told_to():
    verdict = grade(JOURNEY, None, [pay, pay])
    assert verdict.parts == {"require 1. look": False, "require 2. pay": True, "at_most pay": False}
    assert outcome(JOURNEY | {"ignore_results": "^Error"}, None, [look, pay, FAILED, pay]) == "correct"


def test_rules_add_to_an_expected_list_and_see_past_only():
    grader = tool_calls(only="pay", require="look", at_most={"mail": 0})
    chats = ([look, look, pay], [pay], [look], [look, pay, mail])
    assert [outcome(grader, [PAY], chat) for chat in chats] == ["correct", *["incorrect"] * 3]
    with pytest.raises(Unusable, match="`only` does nothing"):
        grade(grader, None, [])
    assert refusal_of(tool_calls(at_most={"pay": -1})) == ["invalid-value"]


@pytest.mark.parametrize(
    ("grader", "expected"),
    [
        (JOURNEY, None),
        (tool_calls(require=["look", "look"], matchers=True), None),
        (tool_calls(require={"name": "f", "arguments": {"a": {"$any": [1, 2]}}}, matchers=True), None),
        (tool_calls(only="pay", require="look", at_most={"mail": 0, "look": 3}), [PAY]),
        (tool_calls(order="subsequence", require=["pay", "look"], at_most={"pay": 1}), [PAY, MAIL]),
        (tool_calls(require=PAY), [PAY, MAIL]),
        (tool_calls(normalize=["casefold", "strip"]), [PAY]),
    ],
)
def test_the_probes_of_rules_hold(grader, expected):
    assert failed_probes(grader, expected) == []


@pytest.mark.parametrize("lax", [{"require": "look"}, {"require": ["look", "pay"]}, {"at_most": {"pay": 2}}])
def test_probes_catch_laxer_rules(lax):
    assert failed_probes(JOURNEY, None, graded_by=JOURNEY | lax)


def test_normalize_cleans_arguments_and_not_names():
    grader = tool_calls(normalize="casefold")
    assert outcome(grader, [PAY], [calls("pay", {"id": "a1", "amount": 5})]) == "correct"
    assert outcome(grader, [PAY], [calls("PAY", PAY["arguments"])]) == "incorrect"
