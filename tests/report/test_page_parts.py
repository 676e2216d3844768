"""What the page makes of a stored verdict's parts."""

import pytest
from summaries import graded, suite_of

from cujspec.graders.registry import build_grader
from cujspec.report.page.parts import Outcome, expected_text, outcomes_of, parts_of


def shown(grader, output):
    suite = suite_of([{"grader": build_grader(grader), "expected": "5"}])
    task, record = suite.tasks["t0"], graded(suite, "t0", output)
    outcomes = outcomes_of(
        task.grader, Outcome(record["status"], record["explanation"]), record["parts"] or {}
    )
    pairs = zip(parts_of(task.grader, task), outcomes, strict=True)
    return {part.name: (expected_text(part), *outcome) for part, outcome in pairs}


def test_parts_within_parts_each_get_their_own_fault():
    either = {"type": "any", "of": [{"type": "number", "expected": "6"}, {"type": "number", "expected": "8"}]}
    forbidden = {"type": "not", "of": {"type": "number", "expected": "9"}}
    assert shown({"type": "all", "of": [either, forbidden, "number"]}, "7") == {
        "any › number": ("6", "incorrect", 'expected "6"'),
        "any › number 2": ("8", "incorrect", 'expected "8"'),
        "not": ("not: 9", "correct", ""),
        "number": ("5", "incorrect", 'expected "5"'),
    }


def test_a_part_has_no_status_that_the_record_does_not_give():
    either = {"type": "any", "of": ["number", {"type": "number", "expected": "8"}]}
    assert {status for _, status, _ in shown({"type": "all", "of": [either]}, "5").values()} == {""}


@pytest.mark.parametrize(
    "part", [{"type": "regex", "pattern": "5"}, {"type": "tool_calls", "require": ["add"]}]
)
def test_the_tasks_answer_is_not_shown_for_a_part_that_ignores_it(part):
    assert shown({"type": "all", "of": [part, "number"]}, "5")[part["type"]][0] == ""


def test_an_explanation_stops_at_20_differences():
    suite = suite_of([{"grader": build_grader("json"), "expected": list(range(1, 31))}])
    differences = graded(suite, "t0", str([0] * 30))["explanation"].split("; ")
    assert differences[19:] == ["$[19] is 0, not 20", "and more"]
