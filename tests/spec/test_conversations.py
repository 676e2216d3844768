"""`system`, a message list, `turns` and `user`: how they load, prove, grade, hash and differ."""

import json

import pytest
from support import write, write_rows

import cujspec
from cujspec.errors import InputError, SpecError
from cujspec.lock.diff.suites import Side, changes_between
from cujspec.sealing import Key, sealed_bytes
from cujspec.spec.checks import Checks
from cujspec.spec.load import resolve_suite
from cujspec.spec.snapshot import read_bundle, write_bundle

REFUND = """
cujspec: 1
tasks:
  - id: t
    turns:
      - user: Refund order 1001.
        grader: {type: tool_calls, only: [refund], expected: []}
      - Yes, please.
    grader:
      type: all
      of:
        - {type: tool_calls, name: steps, require: [refund], at_most: {refund: 1}}
        - {type: number, name: amount, expected: 27}
"""


def user(text):
    return {"role": "user", "content": text}


def said(text, *tools):
    calls = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in tools]
    return {"role": "assistant", "content": text, "tool_calls": calls}


ASKED, AGREED, PAID = user("Refund order 1001."), user("Yes, please."), said("I refunded 27.", "refund")


def suite_of(tmp_path, text):
    return resolve_suite(write(tmp_path / "s.cuj.yaml", text))


def grade(tmp_path, text, output):
    return Checks(suite_of(tmp_path, text)).grade("t", output)


def faults(tmp_path, task, more=""):
    spec = write(tmp_path / "s.cuj.yaml", f"cujspec: 1\n{more}\ntasks:\n  - {{id: t, {task}}}")
    with pytest.raises(SpecError) as caught:
        cujspec.load(spec)
    return " | ".join(f"{each.code}: {each.message}" for each in caught.value.diagnostics)


def test_a_journey_is_proven_with_no_fixture(tmp_path):
    assert cujspec.load(write(tmp_path / "s.cuj.yaml", REFUND)).grade(
        "t", [ASKED, said("Sure?"), AGREED, PAID]
    ).parts == {
        "turn 1": True,
        "steps": True,
        "amount": True,
    }


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ([ASKED, said("Done.", "refund"), AGREED, said("I refunded 27.")], "incorrect"),
        (json.dumps([ASKED, said("Sure?"), AGREED, PAID]), "correct"),
        ([{"role": "system", "content": "Be good."}, ASKED, said("Sure?"), AGREED, PAID], "correct"),
        ([user("Other words."), said("Sure?"), user("Yes."), PAID], "correct"),
        # A message that a harness added in the user's name does not end the turn.
        ([ASKED, said("Hm."), user("Reminder: act."), said("", "refund"), AGREED, said("27")], "incorrect"),
        ([user("Context."), ASKED, said("Sure?"), AGREED, PAID], "correct"),
        ([user("a"), said("Sure?"), user("b"), said("Sure?"), user("c"), PAID], "error"),
        ([ASKED, AGREED, PAID], "incorrect"),
        ([ASKED, PAID], "incorrect"),
        ([said("Sure?"), PAID], "error"),
        ("", "incorrect"),
    ],
)
def test_a_turns_grader_sees_that_turn_alone(tmp_path, output, status):
    assert grade(tmp_path, REFUND, output).status == status


def test_a_tool_result_in_the_users_name_opens_no_turn(tmp_path):
    def use(name):
        result = {"type": "tool_result", "tool_use_id": name, "content": "ok"}
        call = {"type": "tool_use", "id": name, "name": name, "input": {}}
        return [{"role": "assistant", "content": [call]}, user([result])]

    early = [ASKED, *use("get_order"), *use("refund"), said("Sure?"), AGREED, said("27")]
    late = [ASKED, *use("get_order"), said("Sure?"), AGREED, *use("refund"), said("27")]
    assert [grade(tmp_path, REFUND, each).parts["turn 1"] for each in (early, late)] == [False, True]


def test_only_the_last_turn_has_the_tasks_answer(tmp_path):
    spec = """
    cujspec: 1
    tasks:
      - {id: t, expected: 8, turns: [{user: 2+2, grader: number, expected: 4}, {user: Double it, grader: number}]}
    """
    verdicts = [
        grade(tmp_path, spec, [user("2+2"), said(first), user("Double it"), said(second)]).parts
        for first, second in (("4", "8"), ("8", "8"), ("4", "4"))
    ]
    assert [list(each.values()) for each in verdicts] == [[True, True], [False, True], [True, False]]
    assert "blank-expected" in faults(tmp_path, "expected: 8, turns: [{user: a, grader: number}, b]")


def test_the_tasks_own_earlier_messages_are_not_the_agents(tmp_path):
    spec = """
    cujspec: 1
    tasks:
      - id: t
        prompt:
          - {role: user, content: "Refund 7."}
          - {role: assistant, tool_calls: [{id: refund, function: {name: refund, arguments: "{}"}}]}
          - {role: user, content: "Refund 8."}
        grader: {type: tool_calls, require: [refund]}
    """
    before = [user("Refund 7."), said("", "refund"), user("Refund 8.")]
    outputs = ([*before, said("No.")], [*before, PAID], [user("Refund 8."), PAID], before)
    assert [grade(tmp_path, spec, each).status for each in outputs] == [
        "incorrect",
        "correct",
        "correct",
        "incorrect",
    ]


def test_a_pinned_instruction_goes_with_its_turn(tmp_path):
    spec = """
    cujspec: 1
    tasks:
      - id: t
        turns: [{user: a, grader: {type: number, expected: 1, pinned: First.}}, b, c]
        grader: {type: number, expected: 2, pinned: Last.}
    """
    assert suite_of(tmp_path, spec).tasks["t"].script == ["a\n\nFirst.", "b", "c\n\nLast."]


NUMBER, ROLE = (
    "grader: number, expected: 1",
    "roles: {one: {command: [x]}, two: [{command: [x]}, {command: [y]}]}",
)


@pytest.mark.parametrize(
    ("task", "fault"),
    [
        (f"{NUMBER}, prompt: a, turns: [b]", "`prompt` or `turns`, not both"),
        (f"{NUMBER}, prompt: [{{role: assistant, content: a}}]", "must end with the user's"),
        (f"{NUMBER}, prompt: []", "must end with the user's"),
        (f"{NUMBER}, prompt: [{{role: human, content: a}}]", "`role` cannot be"),
        (f"{NUMBER}, history: []", "no key `history`"),
        (f"{NUMBER}, turns: [' ']", "message is blank"),
        (f"{NUMBER}, turns: [{{user: a, expected: 2}}]", "no grader to check it"),
        (f"{NUMBER}, system: {{file: gone.md}}", "missing-file"),
        (f"{NUMBER}, user: {{role: three, goal: g}}", "no role `three`"),
        (f"{NUMBER}, user: {{role: two, goal: g}}", "is a panel"),
        (f"{NUMBER}, turns: [a, b], user: {{role: one, goal: g, max_turns: 2}}", "would never speak"),
        ("expected: 1, turns: [a, b], grader: {type: turn, number: 3, of: number}", "at most 2 turns"),
        ("expected: 1, turns: [{user: a, grader: {type: number, source: {file: f}}}]", "reads `f`"),
        # A turn's grader meets its own probes, and the journey those that say nothing.
        (
            "turns: [{user: a, grader: {type: number, expected: 5, tolerance: {abs: 1}, fixtures: {bad: 6}}}, b]",
            "accepts a bad fixture",
        ),
        (
            "turns: [{user: a, grader: {type: tool_calls, expected: []}}, b]",
            "accepts a reply that gives no answer",
        ),
    ],
)
def test_a_faulty_conversation_is_refused(tmp_path, task, fault):
    assert fault in faults(tmp_path, task, ROLE)


DATASET = """
cujspec: 1
roles: {customer: {command: [x]}}
tasks:
  - from: FILE
    system: {file: policy.md}
    turns:
      - {user: "What is {{ a }} doubled?", grader: number, expected: "{{ a * 2 }}"}
      - And again?
    user: {role: customer, goal: "Ask about {{ a }}."}
    expected: "{{ a * 4 }}"
    grader: number
"""


@pytest.mark.parametrize("sealed", [False, True])
def test_a_datasets_journeys_survive_a_bundle_and_sealed_ones_stay_hidden(tmp_path, sealed):
    write(tmp_path / "policy.md", "Be brief.\n")
    rows, key = write_rows(tmp_path / "rows.jsonl", [{"id": "t", "a": 61803}]), None
    if sealed:
        key, content, rows = Key.generate(), rows.read_bytes(), tmp_path / "rows.sealed"
        rows.write_bytes(sealed_bytes(key, ".jsonl", content))
    spec = write(tmp_path / "s.cuj.yaml", DATASET.replace("FILE", rows.name))
    suite = resolve_suite(spec, key)
    write_bundle(suite, tmp_path / "bundle")
    task = (copy := read_bundle(tmp_path / "bundle", key)).tasks["t"]
    assert (task.preamble, task.script, task.user.goal) == (
        [{"role": "system", "content": "Be brief."}],
        ["What is 61803 doubled?", "And again?"],
        "Ask about 61803.",
    )
    output = [user(task.script[0]), said("123606"), user("And again?"), said("247212")]
    assert Checks(copy).grade("t", output).parts == {"turn 1": True, "number": True}
    assert ("61803" in (tmp_path / "bundle/suite.json").read_text()) != sealed
    assert resolve_suite(spec).hash == suite.hash
    write(tmp_path / "policy.md", "Be long.\n")
    assert resolve_suite(spec).hash != suite.hash


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("        grader: {type: tool_calls, only: [refund], expected: []}\n", "", "weakens grader.of[turn]"),
        ("only: [refund], expected: []", "only: [pay], expected: []", "weakens grader.of[turn]"),
        ("Yes, please.", "Yes.", "changes turns[1]"),
        ("    turns:", "    system: Be kind.\n    turns:", "changes system"),
    ],
)
def test_diff_tells_what_changed_in_a_journey(tmp_path, old, new, told):
    sides = [Side.of_suite(suite_of(tmp_path, text)) for text in (REFUND, REFUND.replace(old, new))]
    assert any(f"{each.effect} {each.key}".startswith(told) for each in changes_between(*sides))


def test_a_trainer_gets_the_system_message_and_no_journey(tmp_path):
    from cujspec.emit.for_trainers import training_rows
    from cujspec.emit.runtime import Build

    spec = (
        REFUND + "  - {id: one, lane: single, system: Be brief., prompt: 2+2, grader: number, expected: 4}\n"
    )
    build = Build(tmp_path, suite_of(tmp_path, spec))
    (row,) = training_rows(build, "dev", "single", chat=True)
    assert row["prompt"] == [{"role": "system", "content": "Be brief."}, user("2+2")]
    with pytest.raises(InputError, match="pass chat=True"):
        training_rows(build, "dev", "single", chat=False)
    with pytest.raises(InputError, match="would need further turns"):
        training_rows(build, "dev", None, chat=True)
