"""A comparison of two runs, as text or Markdown."""

from collections.abc import Iterator, Mapping

from cujspec.analysis.comparison import LEFT_OUT, Comparison, Difference, TaskList, UsageDifference
from cujspec.analysis.shares import percent, points, typed_percent
from cujspec.analysis.usage import amount
from cujspec.report import judges, markup
from cujspec.report.phrases import and_more, one_line, with_detail
from cujspec.report.text import joined, table
from cujspec.wording import count

_ROWS = 15
_IDS = 8
_USAGE_WORDS = {
    "seconds": ("is faster", "is slower"),
    "tokens": ("uses fewer tokens", "uses more tokens"),
    "cost": ("costs less", "costs more"),
}
_GROUP_COLUMNS = ("tasks", "first", "second", "change", "gained", "lost", "Holm p", "")


def comparison_text(comparison: Comparison) -> str:
    sections = [[_title(comparison)], table(_figures(comparison))]
    for kind, groups in _groups(comparison):
        sections.append(table([(kind, *_GROUP_COLUMNS), *_group_rows(comparison, groups)], range(1, 8)))
    sections.append(list(_remarks(comparison)))
    if judge := comparison.judge:
        sections.append(
            [judges.title(judge.judge), *table(judges.preference_lines(judge, comparison.confidence))]
        )
    return joined(sections)


def comparison_markdown(comparison: Comparison) -> str:
    sections = [[f"## {markup.escaped(_title(comparison))}"], markup.labelled(_figures(comparison))]
    for kind, groups in _groups(comparison):
        sections.append(markup.table((kind, *_GROUP_COLUMNS), _group_rows(comparison, groups), range(1, 8)))
    sections += ([markup.escaped(remark)] for remark in _remarks(comparison))
    if judge := comparison.judge:
        sections.append([f"### {markup.escaped(judges.title(judge.judge))}"])
        sections.append(markup.labelled(judges.preference_lines(judge, comparison.confidence)))
    return joined(sections)


def _title(comparison: Comparison) -> str:
    first, second = map(one_line, comparison.names)
    return f"{first} → {second}: {count(comparison.overall.tasks, 'paired task')}"


def _figures(comparison: Comparison) -> Iterator[tuple[str, str]]:
    yield from _accuracy(comparison)
    for name, each in comparison.usage.items():
        yield name, _usage(name, each, comparison.confidence)


def _usage(name: str, of: UsageDifference, confidence: float) -> str:
    def signed(figure: float) -> str:
        return "+" * (figure >= 0) + amount(figure, name)

    means, tails = (" → ".join(amount(figure or 0, name) for figure in pair) for pair in (of.mean, of.p95))
    text = f"mean {means}, {signed(of.difference)}"
    if of.interval:
        text += f" ({typed_percent(confidence)} interval {' to '.join(map(signed, of.interval))})"
    text += f"; p95 {tails}"
    if of.unfinished:
        text += f"; {count(of.unfinished, 'task')} with an unfinished attempt"
    return with_detail(text, "; {} left out", of.left_out and count(of.left_out, "task"))


def _accuracy(comparison: Comparison) -> Iterator[tuple[str, str]]:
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


def _groups(comparison: Comparison) -> list[tuple[str, Mapping[str, Difference]]]:
    kinds = {"lane": comparison.lanes, "tag": comparison.tags, "part": comparison.parts}
    return [(kind, groups) for kind, groups in kinds.items() if groups]


def _group_rows(comparison: Comparison, groups: Mapping[str, Difference]) -> list[tuple[str, ...]]:
    shown = list(groups.items())
    if len(shown) > _ROWS:
        shown = sorted(shown, key=lambda each: each[1].p_value)[:_ROWS]
    return [
        (
            one_line(name, 40),
            f"{group.tasks:,}",
            percent(group.first),
            percent(group.second),
            _change(float(group.difference)),
            f"{group.gained:,}",
            f"{group.lost:,}",
            _p(group.adjusted_p_value or 0),
            _direction(comparison, group),
        )
        for name, group in shown
    ]


def _remarks(comparison: Comparison) -> Iterator[str]:
    for kind, groups in _groups(comparison):
        if len(groups) > _ROWS:
            yield f"These are the {_ROWS} of {len(groups):,} {kind}s that most clearly changed."
    yield from (f"Warning: {one_line(warning, 400)}." for warning in comparison.warnings)
    if direction := _direction(comparison, comparison.overall):
        yield f"The second run is {direction}."
    elif comparison.overall.tasks:
        yield "The difference is not significant. The interval shows how large it could still be."
    for name, each in comparison.usage.items():
        if each.significant:
            yield f"The second run {_USAGE_WORDS[name][each.difference > 0]}."


def _direction(comparison: Comparison, of: Difference) -> str:
    if not comparison.is_significant(of):
        return ""
    return "better" if of.difference > 0 else "worse"


def _change(share: float) -> str:
    return points(share, signed=True).split()[0]


def _p(value: float) -> str:
    return "<1e-300" if value < 1e-300 else f"{value:.3g}"
