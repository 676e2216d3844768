"""What a new run records of itself, and what `resume` holds it to."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from cujspec.analysis.tally import Tally
from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.lock.engine import engine_versions
from cujspec.lock.registration import Registration, register
from cujspec.runs.selection import Selection, select
from cujspec.runs.stops import Notify
from cujspec.runs.store import layout
from cujspec.runs.store.creation import furnish, write_config
from cujspec.runs.store.folder import Run, open_run
from cujspec.runs.store.owner import now
from cujspec.spec.hashing import digest, file_digest
from cujspec.spec.model import Suite


@dataclass(frozen=True)
class Outline:
    """A run that is allowed, and not yet begun."""

    suite: Suite
    registration: Registration
    selection: Selection
    task_ids: list[str]
    against: Run | None
    subject: list[Data]

    @property
    def exploratory(self) -> bool:
        return self.registration.kind == "exploratory"

    @property
    def planned_epochs(self) -> int:
        return self.suite.plan.epochs if self.suite.plan else 1

    @property
    def holdout_left_out(self) -> bool:
        held_out = self.suite.sealed or any(task.split == "holdout" for task in self.suite.tasks.values())
        return self.exploratory and bool(held_out)

    @property
    def has_holdout(self) -> bool:
        return any(self.suite.tasks[task_id].split == "holdout" for task_id in self.task_ids)


def outline_of(
    suite: Suite,
    selection: Selection,
    *,
    exploratory: bool,
    against: Path | None,
    subject: Iterable[Path],
    notify: Notify,
) -> Outline:
    registration = register(suite, exploratory=exploratory or selection.is_exploratory)
    tasks = select(suite, selection, exploratory=registration.kind == "exploratory")
    if suite.gates and selection.is_exploratory and not exploratory:
        notify("--lane, --ids and --limit make the run exploratory, so its gates are only shown")
    subjects = [
        {"name": path.as_posix(), "path": str(path.absolute()), "digest": subject_digest(path)}
        for path in subject
    ]
    earlier = None if against is None else open_run(against)
    return Outline(suite, registration, selection, [task.id for task in tasks], earlier, subjects)


def begin(folder: Path, outline: Outline, against: Tally | None, members: Data) -> Run:
    """Write the new run into a folder that is claimed. `members` are those of its kind."""
    suite, registration = outline.suite, outline.registration
    holdout_count = None
    if outline.has_holdout:  # Counted before any result exists, so that a kill cannot hide a look.
        from cujspec.lock.holdout import count_holdout_scoring

        holdout_count = count_holdout_scoring(suite)
    config = {
        "made_by": "cujspec",
        "format": layout.FORMAT,
        "name": suite.name,
        "hash": suite.hash,
        "started_at": now(),
        "epochs": outline.planned_epochs,
        **members,
        "has_judges": bool(suite.judges),
        "registration": registration.as_data(),
        "commit": registration.commit,
        "engine": engine_versions(suite),
        "folder": str(folder.absolute()),
        "spec": suite.path and str(suite.root / suite.path.name),
        "subject": outline.subject,
        "against": outline.against and str(outline.against.path.absolute()),
        "holdout_count": holdout_count,
        "selection": asdict(outline.selection),
        "task_ids": outline.task_ids,
    }
    write_config(folder, config)
    furnish(folder, suite, registration.lock_text, against)
    return Run(folder, config, suite.key, suite)


def subject_digest(path: Path) -> str:
    if path.is_dir():
        from cujspec.workspaces.listing import files_in

        return digest({name: file_digest(path / name) for name in files_in(path, path, None)})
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
