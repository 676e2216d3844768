"""What every format says of a log and its own scores, as plain text that each then escapes."""

from collections.abc import Iterator

from cujspec.analysis.disagreements import Instance, LogComparison
from cujspec.report.phrases import one_line
from cujspec.wording import count, listing, quote

TITLE = "The log"
HEADER = ("results", "cujspec", "the log", "example")
_FILES = 5


def lines(log: LogComparison) -> list[str]:
    return [one_line(line, 600) for line in _lines(log)]


def _lines(log: LogComparison) -> Iterator[str]:
    for each in sorted(log.logs, key=lambda each: not each.gap)[:_FILES]:
        picked = (f"{name} {quote(value, 60)}" for name, value in each.picked.items())
        yield f"{each.name}: {', '.join((each.tool, *picked))}"
        if each.gap:
            yield f"Incomplete: {each.gap}."
        yield from each.notes
    if len(log.logs) > _FILES:
        yield f"And {count(len(log.logs) - _FILES, 'more file')}."
    if log.other_targets:
        task_id, expected, target = log.other_targets[0]
        yield (
            f"Its target is not the expected answer for {count(len(log.other_targets), 'task')} "
            f"({one_line(task_id, 40)}: {quote(target, 40)}, not {quote(expected, 40)}). "
            "Check that its ids name the same tasks; --map id= chooses others."
        )
    if log.compared:
        own = listing(f"{times:,} {status}" for status, times in log.statuses.items())
        differing = f"{log.disagreed:,}" if log.disagreed else "none"
        yield f"Its own scores: {own}. cujspec disagrees on {differing} of {log.compared:,}."
    elif log.logs:
        yield "It has no pass or fail of its own to compare with."


def rows(log: LogComparison) -> list[tuple[str, str, str, str]]:
    """One for each way to disagree, the commonest first."""
    return [
        (
            f"{each.count:,}",
            _verdict(each.kind.status, each.kind.reason),
            _verdict(each.kind.log_status, each.kind.log_reason),
            _example(each.examples[0]) if each.examples else "sealed",
        )
        for each in log.disagreements
    ]


def _verdict(status: str, reason: str | None) -> str:
    return status if reason is None else f"{status} ({one_line(reason, 40) or quote('')})"


def _example(example: Instance) -> str:
    cell = one_line(example.id, 40)
    if example.epoch > 1:
        cell += f", epoch {example.epoch}"
    read = f"expected {quote(example.expected, 40)}, read {quote(example.answer, 40)}"
    if example.log_answer is not None:
        read += f", the log read {quote(example.log_answer, 40)}"
    return one_line(f"{cell}: {read}", 300)
