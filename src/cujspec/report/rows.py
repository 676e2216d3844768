"""The results that a report may list one by one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cujspec.analysis.summary import Summary
from cujspec.data import Data, as_text
from cujspec.runs.cells import CellSet
from cujspec.spec.model import Task
from cujspec.wording import printable

MISSING = "missing"


class Row(NamedTuple):
    task: Task
    record: Mapping[str, Data]

    @property
    def status(self) -> str:
        return str(self.record["status"])


def rows_of(summary: Summary, records: Iterable[Mapping[str, Data]]) -> Iterator[Row]:
    """Each record, and then each cell that has none. Sealed tasks are left out unless they were asked for."""
    selected = summary.facts.selected(summary.suite).values()
    shown = {task.id: task for task in selected if summary.facts.may_show(task)}
    seen = CellSet()
    for record in records:
        if task := shown.get(record["id"]):
            seen.add(task.id, record["epoch"])
            yield Row(task, record)
    if not summary.unfinished:
        return
    for task in shown.values():
        for epoch in range(1, summary.epochs + 1):
            if (task.id, epoch) not in seen:
                yield Row(task, {"epoch": epoch, "status": MISSING})


def expected_of(task: Task) -> str:
    """Without the blanks that a template left round it, except where they count."""
    text = as_text(task.reference)
    bare = text.strip()
    if bare == text or "\n" in bare or task.grader is None:
        return text
    return text if any(part.keeps_blanks for part in task.grader.walk()) else bare


def plain(value: Data) -> str:
    """A value as text that any file can hold: control characters and lone surrogates are spelt out."""
    return printable(as_text(value).replace("\r\n", "\n"))
