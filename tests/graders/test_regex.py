import pytest
from grader_support import outcome, probes, refusal_of

from cujspec import limits

TICKET = {"type": "regex", "pattern": r"\bT-\d{3}\b"}


@pytest.mark.parametrize(
    ("options", "reply", "result"),
    [
        ({}, "Filed as T-123.", "correct"),
        ({}, "Filed as t-123.", "incorrect"),
        ({}, "", "no_response"),
        ({}, "I can't help with that.", "refusal"),
        ({"pattern": "^t-1$", "normalize": ["strip", "casefold"]}, " T-1 ", "correct"),
        ({"extract": "auto"}, "<think>T-123</think>No ticket.", "incorrect"),
        ({"extract": {"tag": "id"}}, "T-123", "invalid_response_format"),
        ({"source": {"path": "$.id"}}, {"id": "x", "other": "T-123"}, "incorrect"),
        ({"pattern": ".*"}, "", "correct"),
    ],
)
def test_verdicts(options, reply, result):
    assert outcome(TICKET | options, None, reply) == result


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.05)
    assert outcome(TICKET | {"pattern": "^(a|aa)+$"}, None, "a" * 80 + "b") == "limit_exceeded"


def test_it_has_no_expected_answer():
    assert probes(TICKET, "T-123") == []
    assert refusal_of(TICKET | {"expected": "T-1"}) == ["invalid-value"]
    assert refusal_of(TICKET | {"pattern": "("}) == ["invalid-regex"]
