"""Finishing a run: its unstarted work, and its errors."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cujspec.analysis.summary import Summary
from cujspec.analysis.tally import Tally
from cujspec.errors import InputError
from cujspec.runs.agents import producer_of
from cujspec.runs.agents.local import LocalAgent
from cujspec.runs.cells import CellSet
from cujspec.runs.drive import drive, left_to_do
from cujspec.runs.executors import open_executor
from cujspec.runs.history import concluded, count_run
from cujspec.runs.isolation import shielded
from cujspec.runs.judging import judges_ready
from cujspec.runs.model import Output
from cujspec.runs.options import Notify, StrPath, check_jobs, silent
from cujspec.runs.readers.intake import Intake
from cujspec.runs.resume import (
    adopt_engine,
    note_agent_edits,
    repair,
    require_rework,
    unchanged,
    unchanged_sources,
)
from cujspec.runs.score import score_outputs
from cujspec.runs.start import noting_isolation
from cujspec.runs.stops import resumable
from cujspec.runs.store.creation import drop_replaced
from cujspec.runs.store.folder import Run, open_run
from cujspec.runs.store.owner import owning
from cujspec.runs.store.records import saved_output
from cujspec.sealing import Key, find_key


def resume(
    folder: StrPath,
    *,
    reworked: str | None = None,
    key_file: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    judge: bool = True,
    notify: Notify = silent,
) -> Summary:
    """Go on with a run of either kind. No result that is not an error is ever tried again."""
    check_jobs(jobs)
    if reworked is not None and not reworked.strip():
        raise InputError("--reworked needs the root cause that you found, in words")
    folder, key = Path(folder), find_key(None if key_file is None else Path(key_file))
    open_run(folder)  # Before the lock's file is put into a folder that may not be a run.
    with resumable(folder, scheduler, notify), owning(folder), _reopened(folder, key, notify) as run:
        if run.config.cluster == (scheduler is not None):
            jobs = jobs or run.config.jobs
        elif scheduler is None:
            notify("the run began on a cluster, and goes on here: pass --scheduler to use one")
        go_on = _drive_the_rest if run.config.kind == "run" else _score_the_rest
        # A gate whose judge is not yet calibrated stays inconclusive, and a later resume takes the calibration up.
        judge_outputs = judges_ready(
            run.suite, run.config.task_ids, wanted=judge, binding=False, jobs=jobs, notify=notify
        )
        tally = go_on(run, reworked, jobs, scheduler, notify)
        drop_replaced(folder)
        judge_outputs(run)
        tally.judges = run.judged()
        return concluded(run, tally, notify)


@contextmanager
def _reopened(folder: Path, key: Key | None, notify: Notify) -> Iterator[Run]:
    run = unchanged(open_run(folder, key), notify)
    config = run.config
    named = [*(each["path"] for each in config.inputs or ()), *filter(None, [config.against])]
    records = [folder, *map(run.locate, named), *filter(None, [key.file if key else None])]
    # A run from before isolation cannot turn it off, since that changes the hash. Its report says `unknown`.
    gated = config.kind == "run" and not config.exploratory and config.isolation is not None
    with shielded(run.suite, records, has_agent=bool(config.agent), gated=gated) as suite:
        yield replace(run, loaded=suite)


def _take_over(run: Run, notify: Notify) -> None:
    repair(run, notify)
    adopt_engine(run, notify)
    if not run.counted():  # It was killed first, or is older than the count.
        count_run(run, "unfinished", notify)


def _drive_the_rest(
    run: Run, reworked: str | None, jobs: int | None, scheduler: str | None, notify: Notify
) -> Tally:
    _take_over(run, notify)
    role = (run.config.model or {}).get("role")
    producer, at_once = producer_of(run.suite, run.config.agent, role, run.locate, notify)
    modes = Counter(
        each.get("failure_mode") or "unknown" for each in run.records() if each["status"] == "error"
    )
    queue = left_to_do(run)
    require_rework(run, modes, reworked, notify, has_work=bool(queue))
    with (
        open_executor(
            run.path, run.suite, run.config.task_ids, producer, scheduler, notify, jobs
        ) as executor,
        noting_isolation(run, executor),
    ):
        if isinstance(producer.agent, LocalAgent) and any(job.saved is None for job in queue):
            note_agent_edits(run, producer.agent, notify)
        drive(run, queue, executor, jobs or at_once, scheduler, notify)
    return run.tally()


def _score_the_rest(
    run: Run, reworked: str | None, jobs: int | None, scheduler: str | None, notify: Notify
) -> Tally:
    config, sources = run.config, unchanged_sources(run)
    _take_over(run, notify)
    tally, recorded = Tally(run.suite), CellSet()
    modes: Counter[str] = Counter()
    regrade: list[Output] = []
    for record in run.records():
        recorded.add(record["id"], record["epoch"])
        if record["status"] == "error":
            modes[record.get("failure_mode") or "unknown"] += 1
        # An error that came in the outputs file would only come again.
        if record["status"] == "error" and "fault" not in record:
            regrade.append(saved_output(record))
        else:
            tally.add(record)
    require_rework(run, modes, reworked, notify, has_work=bool(regrade) or not run.notes("finish"))
    most_epochs = None if config.exploratory else config.epochs
    intake = Intake(run.suite, sources, config.task_ids, most_epochs)

    def outputs() -> Iterator[Output]:
        yield from regrade
        yield from (output for output in intake.outputs() if (output.id, output.epoch) not in recorded)

    with (
        open_executor(run.path, run.suite, config.task_ids, None, scheduler, notify, jobs) as executor,
        noting_isolation(run, executor),
    ):
        score_outputs(run, outputs(), executor, tally, jobs=jobs, total=None)
    for line in intake.notes():
        notify(line)
    return tally
