"""Using one grader inside another."""

from collections.abc import Iterator
from dataclasses import replace

from cujspec.data import Data, as_text
from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.probe import Check, Probe
from cujspec.patterns import LimitExceeded
from cujspec.verdict import LIMIT_EXCEEDED, Verdict


class Undecided(Exception):
    """The grader of an item or a field gave no verdict, so neither can the grader around it."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict


def unwaived_probes(part: Grader, case: Case) -> Iterator[Probe]:
    return (probe for probe in part.probes(case) if probe.kind not in part.waive)


def as_reply(value: Data) -> str:
    """An item or a field's value, as the reply that its own grader sees."""
    return "null" if value is None else as_text(value)


def item_case(case: Case, expected: Data) -> Case:
    """The task as the grader of one item or field sees it."""
    is_container = isinstance(expected, dict | list | tuple)
    return replace(case, expected=expected if is_container else as_reply(expected), aliases=())


def item_verdict(check: Check, reply: str) -> Verdict:
    """The verdict on one item or field. Raises Undecided or LimitExceeded."""
    verdict = run_check(check, reply)
    if not verdict.scored:
        raise Undecided(verdict)
    if verdict.reason == LIMIT_EXCEEDED:
        raise LimitExceeded(verdict.explanation)
    return verdict


def runs_code(grader: Grader) -> bool:
    return any(each.runs_code for each in grader.walk())


def only_counts(grader: Grader) -> bool:
    return all(each.only_counts or each.combines for each in grader.walk())


def checks_only_form(grader: Grader) -> bool:
    return all(each.checks_form or each.combines for each in grader.walk())
