"""The report as Markdown, short enough for a pull request's comment."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from cujspec.analysis.figures import Figures
from cujspec.analysis.gates import rule_of
from cujspec.analysis.shares import percent, span
from cujspec.analysis.summary import Summary
from cujspec.data import as_text
from cujspec.report import disagreements, judges, phrases
from cujspec.report.markup import escaped, labelled, prose, table
from cujspec.report.phrases import and_more, one_line
from cujspec.report.rows import Row, expected_of
from cujspec.report.text import joined

_ROWS = 50
_FAILURES = 20


def markdown_report(summary: Summary, rows: Iterable[Row]) -> Iterator[str]:
    hint = phrases.review_hint(summary)
    gates = [(each.gate.name, rule_of(each.gate), each.verdict, each.why) for each in summary.gates]
    repeats = [
        (str(each.k), percent(each.pass_at), percent(each.pass_all), f"{each.tasks:,}")
        for each in summary.repeats
    ]
    sections = (
        [f"## {escaped(summary.suite.name)}: {summary.verdict}"],
        [prose(f"{phrases.size_of(summary)}; {summary.why}.")],
        labelled(phrases.figure_lines(summary)),
        _section(phrases.gates_title(summary), ("gate", "rule", "verdict", "why"), gates, own=(3,)),
        _titled("Findings", list(_findings(summary))),
        [escaped(hint)] if hint else [],
        _titled("Look first at", [f"- {prose(lead)}" for lead in summary.leads]),
        _groups("split", summary.splits),
        _groups("lane", summary.lanes),
        _groups("tag", summary.tags),
        _groups("part", summary.parts),
        _section("Usage", phrases.USAGE_HEADER, phrases.usage_rows(summary), range(1, 6)),
        _section("Repeated tries", ("K", "pass@K", "pass^K", "tasks"), repeats, range(4)),
        _epochs(summary),
        _section("Errors", ("failure mode", "count", "example"), list(_errors(summary)), (1,)),
        _titled(disagreements.TITLE, [f"- {prose(line)}" for line in disagreements.lines(summary.log)]),
        _section("Disagreements", disagreements.HEADER, disagreements.rows(summary.log), (0,)),
        _failures(summary, rows),
        *_judges(summary),
        _titled("Provenance", labelled(phrases.provenance(summary, 10))),
    )
    yield joined(sections) + "\n"


def _titled(title: str, lines: Sequence[str]) -> list[str]:
    return [f"### {title}", "", *lines] if lines else []


def _section(
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    right: Sequence[int] = (),
    own: Sequence[int] = (),
) -> list[str]:
    if not rows:
        return []
    return _titled(title, table(header, rows[:_ROWS], right, own) + and_more("\nAnd {:,} more.", rows, _ROWS))


def _errors(summary: Summary) -> Iterator[tuple[str, str, str]]:
    for each in summary.failure_modes:
        example = f"{each.example['id']}: {each.example['explanation']}" if each.example else ""
        yield each.mode, f"{each.count:,}", example


def _judges(summary: Summary) -> Iterator[list[str]]:
    for name, judge in summary.judges.items():
        yield _titled(escaped(judges.title(name)), labelled(judges.lines(summary, judge)))
        yield _section(f"Not passed by {escaped(name)}", judges.HEADER, judges.rows(judge), (1,))


def _findings(summary: Summary) -> Iterator[str]:
    findings = phrases.brief_findings(summary)
    for each in findings[:_ROWS]:
        yield f"- **{each.code}** ({phrases.effect_of(each)}): {escaped(each.message)}"
        yield from (f"  - {escaped(line)}" for line in each.examples)
        yield from (f"  - {prose(line)}" for line in each.mends)
    yield from and_more("- and {:,} more", findings, _ROWS)


def _groups(kind: str, groups: Mapping[str, Figures]) -> list[str]:
    ordered = groups.items() if len(groups) <= _ROWS else phrases.lowest_first(groups)
    rows = [
        (name, percent(each.accuracy), span(each.interval), phrases.counts_of(each)) for name, each in ordered
    ]
    return _section(f"{kind.title()}s", (kind, "accuracy", "interval", "results"), rows, (1, 2))


def _epochs(summary: Summary) -> list[str]:
    if summary.epochs == 1:
        return []
    epochs = list(summary.by_epoch)
    if len(epochs) > _ROWS:
        epochs.sort(key=lambda each: each.coverage or 0)
    rows = [(str(each.epoch), percent(each.accuracy), percent(each.coverage)) for each in epochs]
    return _section("Epochs", ("epoch", "accuracy", "coverage"), rows, range(3))


def _failures(summary: Summary, rows: Iterable[Row]) -> list[str]:
    failed = islice((row for row in rows if row.status == "incorrect"), _FAILURES)
    cells = [
        (
            one_line(task.id, 60),
            str(record["epoch"]),
            one_line(as_text(record.get("answer")), 80),
            one_line(expected_of(task), 80),
            one_line(record.get("reason") or "", 40),
            one_line(as_text(record.get("explanation")), 200),
        )
        for task, record in failed
    ]
    title = "Failures"
    if len(cells) != summary.floor.incorrect:
        title += f" ({len(cells)} of {summary.floor.incorrect:,})"
    return _section(title, ("task", "epoch", "answer", "expected", "reason", "explanation"), cells, (1,))
