"""A comparison of two runs, as text or Markdown."""

from collections.abc import Iterator

from cujspec.analysis.comparison import LEFT_OUT, Comparison, Difference, TaskList
from cujspec.analysis.shares import percent, points, typed_percent
from cujspec.report import judges, markup
from cujspec.report.phrases import and_more, one_line, with_detail
from cujspec.report.text import joined, table
from cujspec.wording import count

_ROWS = 15
_IDS = 8
_LANE_COLUMNS = ("lane", "tasks", "first", "second", "change", "gained", "lost", "Holm p", "")


def comparison_text(comparison: Comparison) -> str:
    sections = [[_title(comparison)], table(_figures(comparison))]
    if lanes := _lane_rows(comparison):
        sections.append(table([_LANE_COLUMNS, *lanes], range(1, 8)))
    sections.append(list(_remarks(comparison)))
    if judge := comparison.judge:
        sections.append(
            [judges.title(judge.judge), *table(judges.preference_lines(judge, comparison.confidence))]
        )
    return joined(sections)


def comparison_markdown(comparison: Comparison) -> str:
    sections = [[f"## {markup.escaped(_title(comparison))}"], markup.labelled(_figures(comparison))]
    if lanes := _lane_rows(comparison):
        sections.append(markup.table(_LANE_COLUMNS, lanes, range(1, 8)))
    sections += ([markup.escaped(remark)] for remark in _remarks(comparison))
    if judge := comparison.judge:
        sections.append([f"### {markup.escaped(judges.title(judge.judge))}"])
        sections.append(markup.labelled(judges.preference_lines(judge, comparison.confidence)))
    return joined(sections)


def _title(comparison: Comparison) -> str:
    first, second = map(one_line, comparison.names)
    return f"{first} → {second}: {count(comparison.overall.tasks, 'paired task')}"


def _figures(comparison: Comparison) -> Iterator[tuple[str, str]]:
    overall = comparison.overall
    if not overall.tasks:
        yield "accuracy", "n/a: no task has a grader's score in both runs"
        return
    low, high = (_change(bound) for bound in overall.interval)
    yield "accuracy", f"{percent(overall.first)} → {percent(overall.second)}"
    interval = f"{typed_percent(comparison.confidence)} interval {low} to {high}"
    yield "difference", f"{points(overall.difference, signed=True)} ({interval})"
    yield "p-value", f"{_p(overall.p_value)} ({overall.test})"
    yield "gained", _tasks(comparison.gained)
    yield "lost", _tasks(comparison.lost)
    for why, tasks in comparison.left_out.items():
        if tasks.size:
            yield "left out", _tasks(tasks, f" {LEFT_OUT[why]}")


def _tasks(tasks: TaskList, which: str = "") -> str:
    shown = [one_line(each, 40) for each in tasks.ids[:_IDS]] + and_more("{:,} more", tasks.ids, _IDS)
    if tasks.sealed:
        shown.append(f"{tasks.sealed:,} sealed")
    return with_detail(f"{tasks.size:,}{which}", ": {}", ", ".join(shown))


def _lane_rows(comparison: Comparison) -> list[tuple[str, ...]]:
    lanes = list(comparison.lanes.items())
    if len(lanes) > _ROWS:
        lanes = sorted(lanes, key=lambda each: each[1].p_value)[:_ROWS]
    return [
        (
            one_line(name, 40),
            f"{lane.tasks:,}",
            percent(lane.first),
            percent(lane.second),
            _change(float(lane.difference)),
            f"{lane.gained:,}",
            f"{lane.lost:,}",
            _p(lane.adjusted_p_value or 0),
            _direction(comparison, lane),
        )
        for name, lane in lanes
    ]


def _remarks(comparison: Comparison) -> Iterator[str]:
    if len(comparison.lanes) > _ROWS:
        yield f"These are the {_ROWS} of {len(comparison.lanes):,} lanes that most clearly changed."
    yield from (f"Warning: {one_line(warning, 400)}." for warning in comparison.warnings)
    if direction := _direction(comparison, comparison.overall):
        yield f"The second run is {direction}."
    elif comparison.overall.tasks:
        yield "The difference is not significant. The interval shows how large it could still be."


def _direction(comparison: Comparison, of: Difference) -> str:
    if not comparison.is_significant(of):
        return ""
    return "better" if of.difference > 0 else "worse"


def _change(share: float) -> str:
    return points(share, signed=True).split()[0]


def _p(value: float) -> str:
    return "<1e-300" if value < 1e-300 else f"{value:.3g}"
