"""Stored outputs into status.jsonl: a batch is read, graded, written, counted and forgotten."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import TypeAlias

from cujspec.analysis.tally import Tally
from cujspec.processes.forks import can_fork, core_count
from cujspec.progress import progress
from cujspec.runs.executors.batch import batched, graded, lines_of, tasks_with_programs
from cujspec.runs.executors.local import Executor
from cujspec.runs.model import Output, Record
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.spec.checks import Checks
from cujspec.spec.model import Suite

Lines: TypeAlias = tuple[str, int]  # Of status.jsonl, with their number.

# Workers take about this long to repay their start, so an input that is done sooner does without them.
_WORTH_FORKING_SECONDS = 0.2
_WORTH_A_START_SECONDS = 0.75
_MOST_PROCESSES = 8  # More would only wait for the one that reads.
_MOST_EARLY_CHARACTERS = 8 << 20
_PROGRAMS_AHEAD = 16  # For each job, so that one slow program does not idle the rest.


def score_outputs(
    run: Run,
    outputs: Iterable[Output],
    executor: Executor,
    tally: Tally,
    *,
    jobs: int | None,
    total: int | None,
    early: Lines = ("", 0),
) -> None:
    """`early` are the lines of the outputs before these, from `graded_while`."""
    slow = tasks_with_programs(run.suite, run.config.task_ids)
    with (
        run.journal(layout.STATUS) as status,
        progress("grading", total, ticks=bool(slow or executor.slots)) as advance,
        closing(_graded_lines(run, outputs, slow, executor, tally, jobs)) as batches,
    ):
        for lines, rows in chain([early], batches):
            status.write(lines)
            advance(rows)
    run.add_note("finish", "")


def graded_while(
    is_waiting: Callable[[], bool], suite: Suite, outputs: Iterator[Output], tally: Tally
) -> Lines:
    """Grade the first outputs into memory, while the run cannot yet begin."""
    early: list[Lines] = []
    checks, batches, room = Checks(suite), batched(outputs, frozenset()), _MOST_EARLY_CHARACTERS
    while room > 0 and is_waiting() and (batch := next(batches, None)):
        early.append(_counted(tally, graded(checks, batch)))
        room -= len(early[-1][0])
    return "".join(lines for lines, _ in early), sum(rows for _, rows in early)


def _counted(tally: Tally, records: list[Record]) -> Lines:
    for record in records:
        tally.add(record)
    return lines_of(tally.suite, records), len(records)


def _graded_lines(
    run: Run,
    outputs: Iterable[Output],
    slow: frozenset[str],
    executor: Executor,
    tally: Tally,
    jobs: int | None,
) -> Generator[Lines, None, None]:
    suite = run.suite
    batches = batched(outputs, slow)
    if slow or executor.slots:
        from cujspec.processes.threads import in_order

        jobs = jobs or executor.slots or core_count()
        ahead = jobs * (_PROGRAMS_AHEAD if slow else 2)
        with closing(in_order(executor.grade, batches, jobs, ahead, executor.cancel)) as results:
            yield from (_counted(tally, records) for records in results)
        return
    processes = jobs or min(core_count(), _MOST_PROCESSES)
    forks = processes > 1 and can_fork() and all(task.only_computes for task in suite.tasks.values())
    patience = _WORTH_FORKING_SECONDS if forks else _WORTH_A_START_SECONDS
    deadline = time.monotonic() + (0 if jobs else patience)
    for batch in batches:
        yield _counted(tally, executor.grade(batch))
        if processes > 1 and time.monotonic() >= deadline:
            break
    if following := list(islice(batches, processes)):
        from cujspec.runs.executors.pool import in_processes

        rest: Iterator[list[Output]] = chain(following, batches)
        bundle = None if forks else run.path / layout.SUITE
        yield from in_processes(suite, bundle, rest, tally, len(following))
