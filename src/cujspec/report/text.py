"""The summary for a terminal. It stays short however many lanes, epochs and findings there are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from cujspec.analysis.figures import Figures
from cujspec.analysis.gates import rule_of
from cujspec.analysis.judge_figures import JudgeFigures
from cujspec.analysis.shares import percent, span
from cujspec.analysis.summary import Summary
from cujspec.report import disagreements, judges, phrases
from cujspec.report.phrases import and_more, one_line, with_detail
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
        _groups("tag", summary.tags),
        _groups("part", summary.parts),
        table([phrases.USAGE_HEADER, *phrases.usage_rows(summary)] if summary.usage else [], range(1, 6)),
        titled(disagreements.TITLE, _log(summary)),
        titled("Errors", _errors(summary)),
        *(titled(judges.title(name), _judge(summary, each)) for name, each in summary.judges.items()),
        titled(phrases.gates_title(summary), _gates(summary)),
        titled("Findings", _findings(summary)),
        titled("Look first at", [f"  - {one_line(lead, 400)}" for lead in summary.leads]),
        table(phrases.provenance(summary, _EXAMPLES)),
        _verdict(summary),
    )
    return joined(sections)


def review_text(summary: Summary) -> str:
    """What the latest review covers, and where that leaves the run."""
    covered = count(len(summary.facts.reviews[-1]["findings"]), "finding")
    return joined(
        ([f"Recorded a review of {covered}."], titled("Findings", _findings(summary)), _verdict(summary))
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


def titled(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return [title, *body] if body else []


def _verdict(summary: Summary) -> list[str]:
    hint = phrases.review_hint(summary)
    return [with_detail(f"{summary.verdict.upper()}: {one_line(summary.why, 800)}", "\n{}", hint)]


def _repeats(summary: Summary) -> list[str]:
    if not (shown := summary.repeats):
        return []
    if len(shown) > _COLUMNS:
        shown = (*shown[: _COLUMNS - 1], shown[-1])
    rows = [
        ["K", *(f"{each.k:,}" for each in shown)],
        ["pass@K", *(percent(each.pass_at) for each in shown)],
        ["pass^K", *(percent(each.pass_all) for each in shown)],
    ]
    if len({each.tasks for each in shown}) > 1:
        rows.append(["tasks", *(f"{each.tasks:,}" for each in shown)])
    if summary.epochs <= _COLUMNS:
        epochs = summary.by_epoch
        rows += [
            [""] * len(rows[0]),
            ["epoch", *(str(each.epoch) for each in epochs)],
            ["accuracy", *(percent(each.accuracy) for each in epochs)],
            ["coverage", *(percent(each.coverage) for each in epochs)],
        ]
    width = max(map(len, rows))
    return table((row + [""] * (width - len(row)) for row in rows), range(1, width))


def _groups(kind: str, groups: Mapping[str, Figures]) -> list[str]:
    if not groups:
        return []
    shown = list(groups.items()) if len(groups) <= _ROWS else phrases.lowest_first(groups)[: _ROWS - 3]
    rows = [(kind, "accuracy", "interval", "correct", "")]
    for name, each in shown:
        without = with_detail("", "{:,} without a score", each.cells - each.scored)
        right = f"{each.correct:,} of {each.scored:,}"
        rows.append((one_line(name, 40), percent(each.accuracy), span(each.interval), right, without))
    lines = table(rows, (1, 2, 3))
    if len(shown) < len(groups):
        lines.append(f"  These are the lowest of {len(groups):,} {kind}s; `report --format html` shows all.")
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
        cell = f"{task_id}, epoch {epoch}" if summary.epochs > 1 else task_id
        yield with_detail(f"    {status}: {cell}", ": {}", why)
    yield from and_more("    and {:,} more", rows, _EXAMPLES)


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
    yield from and_more("  and {:,} more", summary.gates, _ROWS)


def _findings(summary: Summary) -> Iterator[str]:
    findings = phrases.brief_findings(summary)
    width = max((len(phrases.effect_of(each)) for each in findings), default=0)
    for (effect, code), group in groupby(findings, lambda each: (phrases.effect_of(each), each.code)):
        alike, label = list(group), f"  {effect:{width}}  {code}: "
        for finding in alike[:_EXAMPLES]:
            yield label + one_line(finding.message, 400)
            yield from (
                " " * (width + 6) + one_line(line, 400) for line in (*finding.examples, *finding.mends)
            )
        yield from and_more(label + "and {:,} more", alike, _EXAMPLES)
