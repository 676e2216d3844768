"""Stored outputs into status.jsonl: a batch is read, graded, written, counted and forgotten."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from cujspec.analysis.tally import Tally
from cujspec.graders.nested import runs_code
from cujspec.processes.forks import WORTH_A_FORK_SECONDS, can_fork, core_count
from cujspec.progress import progress
from cujspec.runs.executors.batch import batched, lines_of, tasks_with_programs
from cujspec.runs.executors.local import Executor
from cujspec.runs.model import Output, Record
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run

# Subprocesses take about this long to start, so an input that is done sooner does without them.
_WORTH_A_START_SECONDS = 0.75
_MOST_PROCESSES = 8  # More would only wait for the one that reads.
_PROGRAMS_AHEAD = 16  # For each job, so that one slow program does not idle the rest.


def score_outputs(
    run: Run,
    outputs: Iterable[Output],
    executor: Executor,
    tally: Tally,
    *,
    jobs: int | None,
    total: int | None,
) -> None:
    slow = tasks_with_programs(run.suite, run.config.task_ids)
    with (
        run.journal(layout.STATUS) as status,
        progress("grading", total, ticks=bool(slow or executor.slots)) as advance,
        closing(_graded_lines(run, outputs, slow, executor, tally, jobs)) as batches,
    ):
        for lines, rows in batches:
            status.write(lines)
            advance(rows)
    run.add_note("finish", "")


def _graded_lines(
    run: Run,
    outputs: Iterable[Output],
    slow: frozenset[str],
    executor: Executor,
    tally: Tally,
    jobs: int | None,
) -> Generator[tuple[str, int], None, None]:
    suite = run.suite
    batches = batched(outputs, slow)

    def counted(records: list[Record]) -> tuple[str, int]:
        for record in records:
            tally.add(record)
        return lines_of(suite, records), len(records)

    if slow or executor.slots:
        from cujspec.processes.threads import in_order

        jobs = jobs or executor.slots or core_count()
        ahead = jobs * (_PROGRAMS_AHEAD if slow else 2)
        with closing(in_order(executor.grade, batches, jobs, ahead, executor.cancel)) as results:
            yield from map(counted, results)
        return
    processes = jobs or min(core_count(), _MOST_PROCESSES)
    graders = {id(task.grader): task.grader for task in suite.tasks.values()}.values()
    only_computes = not any(map(runs_code, filter(None, graders))) and not any(
        task.workspace for task in suite.tasks.values()
    )
    forks = only_computes and can_fork()
    patience = WORTH_A_FORK_SECONDS if forks else _WORTH_A_START_SECONDS
    deadline = time.monotonic() + (0 if jobs else patience)
    for batch in batches:
        yield counted(executor.grade(batch))
        if processes > 1 and time.monotonic() >= deadline:
            break
    if following := list(islice(batches, processes)):
        from cujspec.runs.executors.pool import in_processes

        rest: Iterator[list[Output]] = chain(following, batches)
        bundle = None if forks else run.path / layout.SUITE
        yield from in_processes(suite, bundle, rest, tally, len(following))
