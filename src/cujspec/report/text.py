"""The summary for a terminal. It stays short however many lanes, epochs and findings there are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from cujspec.analysis.figures import Figures
from cujspec.analysis.gates import rule_of
from cujspec.analysis.judge_figures import JudgeFigures
from cujspec.analysis.shares import percent, span
from cujspec.analysis.summary import Summary
from cujspec.report import disagreements, judges, phrases
from cujspec.report.phrases import one_line
from cujspec.wording import count, printable

_ROWS = 15
_EXAMPLES = 3
_COLUMNS = 8


def summary_text(summary: Summary) -> str:
    sections = (
        [f"{one_line(summary.suite.name)}: {phrases.size_of(summary)}"],
        table(phrases.figure_lines(summary)),
        _repeats(summary),
        _groups("split", summary.splits),
        _groups("lane", summary.lanes),
        _titled(disagreements.TITLE, _log(summary)),
        _titled("Errors", _errors(summary)),
        *(_titled(judges.title(name), _judge(summary, each)) for name, each in summary.judges.items()),
        _titled("Gates (only shown)" if summary.facts.exploratory else "Gates", _gates(summary)),
        _titled("Findings", _findings(summary)),
        _titled("Look first at", [f"  - {one_line(lead, 400)}" for lead in summary.leads]),
        table(phrases.provenance(summary, _EXAMPLES)),
        _verdict(summary),
    )
    return joined(sections)


def review_text(summary: Summary) -> str:
    """What the latest review covers, and where that leaves the run."""
    covered = count(len(summary.facts.reviews[-1]["findings"]), "finding")
    return joined(
        ([f"Recorded a review of {covered}."], _titled("Findings", _findings(summary)), _verdict(summary))
    )


def joined(sections: Iterable[Sequence[str]]) -> str:
    return printable("\n\n".join("\n".join(lines) for lines in sections if lines))


def table(rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """Indented lines in columns, those numbered in `right` aligned to the right."""
    every = list(rows)
    widths = [max(map(len, column)) for column in zip(*every, strict=True)]

    def padded(row: Sequence[str]) -> Iterator[str]:
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            yield cell.rjust(width) if index in right else cell.ljust(width)

    return [f"  {'  '.join(padded(row))}".rstrip() for row in every]


def _titled(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return [title, *body] if body else []


def _verdict(summary: Summary) -> list[str]:
    hint = phrases.review_hint(summary)
    return [f"{summary.verdict.upper()}: {one_line(summary.why, 800)}", *([hint] if hint else [])]


def _repeats(summary: Summary) -> list[str]:
    shown = summary.repeats
    if len(shown) > _COLUMNS:
        shown = (*shown[: _COLUMNS - 1], shown[-1])
    rows = [
        ["K", *(f"{each.k:,}" for each in shown)],
        ["pass@K", *(percent(each.pass_at) for each in shown)],
        ["pass^K", *(percent(each.pass_all) for each in shown)],
    ]
    if len({each.tasks for each in shown}) > 1:
        rows.append(["tasks", *(f"{each.tasks:,}" for each in shown)])
    if shown and summary.epochs <= _COLUMNS:
        epochs = summary.by_epoch
        rows += [
            [""] * len(rows[0]),
            ["epoch", *(str(each.epoch) for each in epochs)],
            ["accuracy", *(percent(each.accuracy) for each in epochs)],
            ["coverage", *(percent(each.coverage) for each in epochs)],
        ]
    width = max(map(len, rows))
    return table((row + [""] * (width - len(row)) for row in rows), range(1, width)) if shown else []


def _groups(kind: str, groups: Mapping[str, Figures]) -> list[str]:
    if not groups:
        return []
    shown = list(groups.items()) if len(groups) <= _ROWS else phrases.lowest_first(groups)[: _ROWS - 3]
    rows = [(kind, "accuracy", "interval", "correct", "")]
    for name, each in shown:
        without = f"{each.cells - each.scored:,} without a score" if each.scored < each.cells else ""
        right = f"{each.correct:,} of {each.scored:,}"
        rows.append((one_line(name, 40), percent(each.accuracy), span(each.interval), right, without))
    lines = table(rows, (1, 2, 3))
    if len(shown) < len(groups):
        lines.append(f"  These are the lowest of {len(groups):,} lanes; `report --format html` shows all.")
    return lines


def _log(summary: Summary) -> Iterator[str]:
    yield from (f"  {line}" for line in disagreements.lines(summary.log))
    if rows := disagreements.rows(summary.log):
        yield from table((disagreements.HEADER, *rows[:_COLUMNS]), (0,))
    if len(rows) > _COLUMNS:
        yield f"  and {count(len(rows) - _COLUMNS, 'other kind')}"


def _judge(summary: Summary, judge: JudgeFigures) -> Iterator[str]:
    yield from table(judges.lines(summary, judge))
    rows = judges.rows(judge)
    for task_id, epoch, status, why in rows[:_EXAMPLES]:
        yield f"    {status}: {task_id}{f', epoch {epoch}' * (summary.epochs > 1)}{f': {why}' * bool(why)}"
    if len(rows) > _EXAMPLES:
        yield f"    and {len(rows) - _EXAMPLES:,} more"


def _errors(summary: Summary) -> Iterator[str]:
    modes = summary.failure_modes
    for each in modes[:5]:
        yield f"  {each.count:,} × {one_line(each.mode)}"
        if each.example:
            yield f"      {one_line(each.example['id'], 60)}: {one_line(each.example['explanation'])}"
    if len(modes) > 5:
        yield f"  and {count(len(modes) - 5, 'other kind')}"


def _gates(summary: Summary) -> Iterator[str]:
    shown = list(summary.gates)
    if len(shown) > _ROWS:
        shown = sorted(shown, key=lambda each: each.verdict)[:_ROWS]  # Failed, inconclusive, passed.
    yield from table(
        (each.verdict, one_line(each.gate.name, 40), one_line(f"{rule_of(each.gate)}: {each.why}", 400))
        for each in shown
    )
    if len(shown) < len(summary.gates):
        yield f"  and {len(summary.gates) - len(shown):,} more"


def _findings(summary: Summary) -> Iterator[str]:
    findings = phrases.brief_findings(summary)
    width = max((len(phrases.effect_of(each)) for each in findings), default=0)
    for (effect, code), group in groupby(
        findings, lambda each: (phrases.effect_of(each).ljust(width), each.code)
    ):
        alike = list(group)
        for finding in alike[:_EXAMPLES]:
            yield f"  {effect}  {code}: {one_line(finding.message, 400)}"
            yield from (
                f"{' ' * len(effect)}      {one_line(line, 400)}"
                for line in (*finding.examples, *finding.mends)
            )
        if len(alike) > _EXAMPLES:
            yield f"  {effect}  {code}: and {len(alike) - _EXAMPLES:,} more"
