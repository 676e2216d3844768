"""The start-up that `score` and `run` share."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.lock.engine import engine_versions
from cujspec.lock.names import RUNS_SUFFIX
from cujspec.lock.registration import Registration, register
from cujspec.runs.executors import open_executor
from cujspec.runs.executors.local import Executor, Producer
from cujspec.runs.isolation import shielded
from cujspec.runs.judging import judges_ready
from cujspec.runs.model import PinnedFile, RunConfig
from cujspec.runs.options import RunOptions, as_paths
from cujspec.runs.picking import baseline_of, baseline_tally
from cujspec.runs.selection import select
from cujspec.runs.stops import resumable
from cujspec.runs.store.creation import claimed, furnish, write_config
from cujspec.runs.store.folder import Run, open_run
from cujspec.runs.store.owner import now
from cujspec.spec.hashing import digest, file_digest
from cujspec.spec.model import Suite
from cujspec.spec.secrets import remember_copy


@dataclass(frozen=True)
class Outline:
    """A run that is allowed, and not yet begun."""

    suite: Suite
    options: RunOptions
    registration: Registration
    task_ids: list[str]
    against: Run | None
    subject: list[PinnedFile]

    @property
    def exploratory(self) -> bool:
        return self.registration.kind == "exploratory"

    @property
    def planned_epochs(self) -> int:
        return self.suite.plan.epochs if self.suite.plan else 1

    @property
    def has_holdout(self) -> bool:
        return any(self.suite.tasks[task_id].split == "holdout" for task_id in self.task_ids)


def outline_of(suite: Suite, options: RunOptions) -> Outline:
    selection = options.selection
    registration = register(suite, exploratory=options.exploratory or selection.is_exploratory)
    tasks = select(suite, selection, exploratory=registration.kind == "exploratory")
    if suite.gates and selection.is_exploratory and not options.exploratory:
        options.notify("--lane, --ids and --limit make the run exploratory, so its gates are only shown")
    if (
        suite.gates
        and registration.unchecked
        and not (registration.head and registration.head.allow_unchecked)
    ):
        options.notify(f"this run can fail but not pass: {registration.unchecked}")
    subject = [
        PinnedFile(name=path.as_posix(), path=str(path.absolute()), digest=subject_digest(path))
        for path in as_paths(options.subject)
    ]
    against = None if options.against is None else open_run(options.against)
    return Outline(suite, options, registration, [task.id for task in tasks], against, subject)


@contextmanager
def started(
    folder: Path, outline: Outline, producer: Producer | None, **members: Data
) -> Iterator[tuple[Run, Executor, Callable[[Run], None]]]:
    """The new run in a folder that it owns, its executor, and what to call once the graders are done.

    `members` are those of RunConfig that depend on the kind of run.
    """
    suite, task_ids, options = outline.suite, outline.task_ids, outline.options
    jobs, scheduler, notify = options.jobs, options.scheduler, options.notify
    baseline = baseline_tally(outline.against, suite) if outline.against else None
    records = [folder, *(Path(each["path"]) for each in members.get("inputs", ()))]
    records += [outline.against.path] if outline.against else []
    has_agent, gated = bool(producer and producer.starts_program), not outline.exploratory
    with ExitStack() as stack:
        suite = stack.enter_context(
            shielded(suite, records, has_agent=has_agent, gated=gated and bool(producer))
        )
        judge_outputs = judges_ready(
            suite, task_ids, wanted=options.judge, binding=gated, jobs=jobs, notify=notify
        )
        executor = stack.enter_context(
            open_executor(folder, suite, task_ids, producer, scheduler, notify, jobs)
        )
        stack.enter_context(resumable(folder, scheduler, notify))
        stack.enter_context(claimed(folder, overwrite=options.overwrite))
        members["isolation"] = sorted(executor.methods)
        members["agent_elsewhere"] = bool(members.get("agent") and not has_agent) or None
        config = _config(folder, outline, members)
        write_config(folder, config)
        furnish(folder, suite, outline.registration.lock_text, baseline)
        run = Run(folder, config, suite.key, suite)
        remember_copy(suite, folder)
        working = stack.enter_context(ExitStack())
        working.enter_context(noting_isolation(run, executor))

        def graders_done(run: Run) -> None:
            working.close()
            judge_outputs(run)

        yield run, executor, graders_done


@contextmanager
def noting_isolation(run: Run, executor: Executor) -> Iterator[None]:
    """A resume, or a worker that joins late, may isolate in another way than the run began with."""

    def note() -> None:
        if new := executor.methods - {*(run.config.isolation or ()), *run.later_isolation()}:
            run.add_note("isolation", "", methods=sorted(new))

    note()
    try:
        yield
    finally:
        note()


def _config(folder: Path, outline: Outline, members: Mapping[str, Data]) -> RunConfig:
    suite, options, holdout_count = outline.suite, outline.options, None
    assert suite.path is not None
    if outline.has_holdout:  # Counted before any result exists, so that a kill cannot hide a look.
        from cujspec.lock.holdout import count_holdout_scoring

        holdout_count = count_holdout_scoring(suite)
    return RunConfig(
        name=suite.name,
        hash=suite.hash,
        started_at=now(),
        chained=True,
        counted_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        **{"epochs": outline.planned_epochs, **members},
        jobs=options.jobs,
        judge=options.judge,
        cluster=options.scheduler is not None,
        has_judges=bool(suite.judges),
        registration=outline.registration.as_data(),
        commit=outline.registration.commit,
        engine=engine_versions(suite),
        folder=str(folder.absolute()),
        spec=str(suite.root / suite.path.name),
        subject=outline.subject,
        against=str(outline.against.path.absolute()) if outline.against else None,
        baseline=baseline_of(outline.against) if outline.against else None,
        holdout_count=holdout_count,
        selection=asdict(options.selection),
        task_ids=outline.task_ids,
    )


def subject_digest(path: Path) -> str:
    if path.is_dir():
        from cujspec.workspaces.listing import files_in

        names = (
            name for name in files_in(path, path, None) if not name.endswith(RUNS_SUFFIX)
        )  # A run adds to it.
        return digest({name: file_digest(path / name) for name in names})
    if not path.is_file():
        raise InputError(f"--subject {path}: there is no such file or folder")
    return file_digest(path)


def input_digest(files: Sequence[Path], suite: Suite, task_ids: Iterable[str]) -> str:
    """Of one source of outputs. It is keyed if they may be sealed, or it would let anyone test guesses."""
    parts = []
    for path in files:
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return _keyed_if_sealed(" ".join(parts), suite, task_ids)


def agent_digests(files: Mapping[str, str], suite: Suite, task_ids: Sequence[str]) -> dict[str, str]:
    """An agent's files may hold sealed replies too."""
    return {name: _keyed_if_sealed(each, suite, task_ids) for name, each in files.items()}


def _keyed_if_sealed(plain: str, suite: Suite, task_ids: Iterable[str]) -> str:
    if suite.key is not None and any(suite.tasks[task_id].sealed for task_id in task_ids):
        from cujspec.sealing import keyed_digest

        return keyed_digest(suite.key, plain)
    return plain
