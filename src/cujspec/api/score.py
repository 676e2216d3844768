"""Grading stored outputs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypeAlias

from cujspec.analysis.summary import Summary, summarize
from cujspec.analysis.tally import Tally
from cujspec.api.judging import judges_ready
from cujspec.api.suite import load
from cujspec.errors import InputError
from cujspec.runs.executors.batch import tasks_with_programs
from cujspec.runs.executors.choose import open_place
from cujspec.runs.readers import log_members, open_source
from cujspec.runs.readers.earlier_run import EarlierRun
from cujspec.runs.readers.intake import Intake
from cujspec.runs.score import score_outputs
from cujspec.runs.selection import Selection
from cujspec.runs.stops import Notify, resumable, silent
from cujspec.runs.store.config import begin, input_digest, outline_of
from cujspec.runs.store.creation import Abandoned, check_free, claimed, drop_replaced
from cujspec.spec.model import Suite

StrPath: TypeAlias = str | os.PathLike[str]


def score(
    spec: StrPath,
    outputs: StrPath | Sequence[StrPath],
    folder: StrPath,
    *,
    columns: Mapping[str, str] | None = None,
    pick: Mapping[str, str] | None = None,
    exploratory: bool = False,
    split: str | None = None,
    lanes: Sequence[str] = (),
    ids: Sequence[str] = (),
    limit: int | None = None,
    against: StrPath | None = None,
    subject: Sequence[StrPath] = (),
    key_file: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    judge: bool = True,
    notify: Notify = silent,
) -> Summary:
    """Grade files of outputs, other tools' logs, or earlier runs' outputs, into a new run folder.

    `columns` names the files' own columns, as {"id": "task_id"}. `pick` chooses among a log's models,
    prompts, filters or scorers, as {"filter": "strict-match"}. `notify` is told what was skipped.
    """
    paths, folder, columns = as_paths(outputs), Path(folder), dict(columns or {})
    check_jobs(jobs)
    _check_paths(paths, folder)
    check_free(folder, overwrite=overwrite)
    suite = proven(spec, key_file, jobs, notify)
    sources = [open_source(path, columns, suite, pick or {}) for path in paths]
    outline = outline_of(
        suite,
        Selection(split=split, lanes=as_names(lanes), ids=as_names(ids), limit=limit),
        exploratory=exploratory,
        against=None if against is None else Path(against),
        subject=as_paths(subject),
        notify=notify,
    )
    task_ids, most_epochs = outline.task_ids, None if outline.exploratory else outline.planned_epochs
    of_logs = log_members(sources, pick or {}, outline.planned_epochs, exploratory=outline.exploratory)
    inputs = [
        {"path": str(path.absolute()), "digest": input_digest(source.files, suite, task_ids)}
        for path, source in zip(paths, sources, strict=True)
    ]
    total = None
    if outline.has_holdout or scheduler or tasks_with_programs(suite, task_ids):
        # A bad last row must not cost a scoring of the holdout, or an hour of tests.
        total = sum(1 for _ in Intake(suite, sources, task_ids, most_epochs).outputs())
    judge_outputs = judges_ready(
        suite, outline.task_ids, wanted=judge, binding=not outline.exploratory, jobs=jobs, notify=notify
    )
    baseline = outline.against.tally() if outline.against else None
    command = ["cujspec", "score", os.fspath(spec), *map(str, paths), "-o", str(folder)]
    earlier = [source for source in sources if isinstance(source, EarlierRun)]
    members = {
        "kind": "score",
        "command": command,
        "inputs": inputs,
        "origins": [asdict(each) for source in earlier for each in source.origins(task_ids)],
        "columns": columns,
        **of_logs,
        "jobs": jobs,
        "judge": judge,
        "cluster": scheduler is not None,
    }
    intake, tally = Intake(suite, sources, task_ids, most_epochs), Tally(suite)
    with (
        open_place(folder, suite, task_ids, None, scheduler, notify, jobs) as place,
        resumable(folder, scheduler, notify),
        claimed(folder, overwrite=overwrite),
    ):
        run = begin(folder, outline, baseline, members)
        try:
            score_outputs(run, intake.outputs(), place, tally, jobs=jobs, total=total)
        except InputError as error:
            raise Abandoned from error
        drop_replaced(folder)
        judge_outputs(run)
        tally.judges = run.judged()
    for line in intake.notes():
        notify(line)
    return summarize(suite, run.facts(), tally)


def proven(spec: StrPath, key_file: StrPath | None, jobs: int | None, notify: Notify) -> Suite:
    suite = load(spec, key_file=key_file, jobs=jobs)
    if codes := sorted({each.code for each in suite.warnings}):
        notify(f"the spec has warnings ({', '.join(codes)}): `cujspec check {os.fspath(spec)}` shows them")
    return suite


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1")


def as_paths(paths: StrPath | Sequence[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(each) for each in paths]


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _check_paths(paths: Sequence[Path], folder: Path) -> None:
    if not paths:
        raise InputError("name at least one file of outputs")
    seen = set()
    for path in paths:
        real = Path(os.path.realpath(path))  # `resolve` raises on a loop of links.
        if real.is_relative_to(os.path.realpath(folder)):
            raise InputError(f"the outputs {path} are in the folder to be written: choose another with -o")
        if real in seen:
            raise InputError(f"{path} is given twice, and would count as further epochs: name it once")
        seen.add(real)
