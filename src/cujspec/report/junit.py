"""The report as JUnit XML: a suite of the verdict and the gates, one of the results, and one for each judge."""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from cujspec.analysis.gates import rule_of
from cujspec.analysis.summary import Summary
from cujspec.data import Data, as_text
from cujspec.report import phrases
from cujspec.report.rows import MISSING, Row, expected_of, plain
from cujspec.report.text import summary_text
from cujspec.wording import count, shorten

_TEXT_WIDTH = 4000
_IN_MEMORY = 1 << 22
_ELEMENTS = {
    "incorrect": "failure",
    "failed": "failure",
    "error": "error",
    "inconclusive": "error",
    MISSING: "error",
    "unscored": "skipped",
    "ungated": "skipped",
}


class _Case(NamedTuple):
    group: str
    name: str
    outcome: str
    message: str = ""
    body: str = ""
    seconds: Data = None


def junit_report(summary: Summary, rows: Iterable[Row]) -> Iterator[str]:
    name = summary.suite.name
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="{_attribute(name)}">\n'
    report = f"<system-out>{escape(summary_text(summary), quote=False)}</system-out>\n"
    yield from _suite(f"{name} gates", _gate_cases(summary), report)
    yield from _suite(name, (_result_case(summary, row) for row in rows))
    for judge in summary.judges:
        yield from _suite(f"{name} judge {judge}", _judge_cases(summary, judge))
    yield "</testsuites>\n"


def _gate_cases(summary: Summary) -> Iterator[_Case]:
    """The verdict is a case of its own: a finding can hold a run all of whose gates passed."""
    group = f"{summary.suite.name}.gates"
    outcome = "inconclusive" if summary.exit_status == 3 else summary.verdict
    yield _Case(group, "verdict", outcome, summary.why, f"accuracy {phrases.accuracy_of(summary)}")
    for each in summary.gates:
        outcome = "ungated" if summary.facts.exploratory else each.verdict
        yield _Case(group, each.gate.name, outcome, f"{each.verdict}: {each.why}", rule_of(each.gate))


def _judge_cases(summary: Summary, name: str) -> Iterator[_Case]:
    group, judge = f"{summary.suite.name}.judge.{name}", summary.judges[name]
    if judge.tally.rejected:
        yield _Case(group, "fixtures", "failed", "the judge got them wrong", "\n".join(judge.tally.rejected))
    elif judge.counts.missing:
        yield _Case(group, "not judged", "unscored", count(judge.counts.missing, "output"))
    for (task_id, epoch), (status, why) in judge.listed.items():
        yield _Case(group, _case_name(summary, task_id, epoch), status, why or status)


def _case_name(summary: Summary, task_id: str, epoch: int) -> str:
    return task_id if summary.epochs == 1 else f"{task_id} [epoch {epoch}]"


def _result_case(summary: Summary, row: Row) -> _Case:
    task, record = row
    group = phrases.with_detail(summary.suite.name, ".{}", task.lane)
    name = _case_name(summary, task.id, record["epoch"])
    if row.status == "correct":
        return _Case(group, name, row.status, seconds=record.get("seconds"))
    said = (record.get("reason") or record.get("failure_mode"), record.get("explanation"))
    texts = {"answer": record.get("answer"), "expected": expected_of(task), "output": record.get("output")}
    body = "\n".join(
        f"{label}: {shorten(as_text(text), _TEXT_WIDTH)}" for label, text in texts.items() if text
    )
    return _Case(
        group, name, row.status, ": ".join(filter(None, said)) or row.status, body, record.get("seconds")
    )


def _suite(name: str, cases: Iterable[_Case], after: str = "") -> Iterator[str]:
    """The counts come first in the XML, so the cases wait in a spool."""
    counts: Counter[str | None] = Counter()
    with SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="utf-8", newline="") as spool:
        for case in cases:
            counts[_ELEMENTS.get(case.outcome)] += 1
            spool.write(_testcase(case))
        yield (
            f'<testsuite name="{_attribute(name)}" tests="{counts.total()}" failures="{counts["failure"]}"'
            f' errors="{counts["error"]}" skipped="{counts["skipped"]}">\n'
        )
        spool.seek(0)
        yield from iter(lambda: spool.read(1 << 16), "")
    yield f"{after}</testsuite>\n"


def _testcase(case: _Case) -> str:
    opening = f'<testcase classname="{_attribute(case.group)}" name="{_attribute(case.name)}"'
    if case.seconds is not None:
        opening += f' time="{_attribute(as_text(case.seconds))}"'
    element = _ELEMENTS.get(case.outcome)
    if element is None:
        return f"{opening}/>\n"
    kind = "" if element == "skipped" else f' type="{case.outcome}"'
    message, body = _attribute(shorten(case.message, 500)), escape(plain(case.body), quote=False)
    return f'{opening}><{element}{kind} message="{message}">{body}</{element}></testcase>\n'


def _attribute(text: str) -> str:
    return escape(plain(text)).replace("\n", "&#10;").replace("\t", "&#9;")
