"""Outputs into records, and records into lines: the same steps in any process."""

from collections.abc import Iterable, Iterator, Mapping

from cujspec.data import Data
from cujspec.graders.failures import run_check
from cujspec.runs.model import Output, Record
from cujspec.runs.store.records import line_of, sealed, status_record
from cujspec.spec.checks import Checks
from cujspec.spec.model import Suite
from cujspec.verdict import Verdict

_ONLY_JUDGED = Verdict("unscored", explanation="the task has judges and no grader")
_FIRST_BATCH_ROWS = 16
_BATCH_ROWS = 4000
_BATCH_CHARACTERS = 4 << 20
_STRUCTURE_CHARACTERS = 20_000  # What a transcript or a change is taken to weigh.


def graded(checks: Checks, outputs: Iterable[Output]) -> list[Record]:
    """Each output's record, with its texts in the clear. An output may be a plain tuple."""
    tasks, policy = checks.suite.tasks, checks.suite.agent
    records = []
    for output in outputs:
        task_id, _, value, failure, _ = output
        task = tasks[task_id]
        if failure is not None:
            verdict = failure.verdict(policy)
        elif task.grader is None:
            verdict = _ONLY_JUDGED
        else:
            verdict = run_check(checks[task_id], "" if value is None else value)
        records.append(status_record(task, output, verdict))
    return records


def lines_of(suite: Suite, records: Iterable[Mapping[str, Data]]) -> str:
    """The records as they are stored."""
    if suite.key is None:  # Then no sealed task can have been graded.
        return "".join(map(line_of, records))
    tasks = suite.tasks
    return "".join(line_of(sealed(each, suite) if tasks[each["id"]].sealed else each) for each in records)


def tasks_with_programs(suite: Suite, task_ids: Iterable[str]) -> frozenset[str]:
    """The tasks whose grader starts a program for each output."""
    starts: dict[int, bool] = {}
    found = []
    for task_id in task_ids:
        grader = suite.tasks[task_id].grader
        if grader is not None:
            if id(grader) not in starts:
                starts[id(grader)] = any(part.starts_program for part in grader.walk())
            if starts[id(grader)]:
                found.append(task_id)
    return frozenset(found)


def batched(outputs: Iterable[Output], slow_tasks: frozenset[str]) -> Iterator[list[Output]]:
    """Batches that are small in memory, each with at most one output that is slow to grade.

    Each is a small part of all so far, so that the workers get even shares of an input of any size.
    """
    batch: list[Output] = []
    room, rows = _BATCH_CHARACTERS, min(_FIRST_BATCH_ROWS, _BATCH_ROWS)
    for output in outputs:
        batch.append(output)
        value = output.value
        room -= len(value) if type(value) is str else _STRUCTURE_CHARACTERS
        if room < 0 or len(batch) == rows or output.id in slow_tasks:
            yield batch
            batch, room, rows = [], _BATCH_CHARACTERS, min(rows + len(batch) // 16, _BATCH_ROWS)
    if batch:
        yield batch
