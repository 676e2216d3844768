"""The options that `score` and `run` share."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

from cujspec.errors import InputError
from cujspec.runs.selection import Selection
from cujspec.spec.layout import files_matching

StrPath: TypeAlias = str | os.PathLike[str]
_Verb = TypeVar("_Verb", bound=Callable[..., object])
# Takes a line for the user that is not a result: what was skipped, or how to go on.
Notify: TypeAlias = Callable[[str], None]


def silent(line: str) -> None:
    """For callers who want no notes."""


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The keywords of both verbs. Each but `notify` is also an option of their commands."""

    exploratory: bool = False
    split: str | None = None
    lanes: Sequence[str] = ()
    ids: Sequence[str] = ()
    limit: int | None = None
    against: StrPath | None = None
    subject: Sequence[StrPath] = ()
    key_file: StrPath | None = None
    jobs: int | None = None
    scheduler: str | None = None
    overwrite: bool = False
    judge: bool = True
    notify: Notify = silent

    @property
    def selection(self) -> Selection:
        return Selection(split=self.split, lanes=_names(self.lanes), ids=_names(self.ids), limit=self.limit)


def takes_run_options(verb: _Verb) -> _Verb:
    """Make `help()` show the members of RunOptions in place of the verb's last parameter, `**keywords`."""
    signature = inspect.signature(verb)
    *own, _ = signature.parameters.values()
    shared = inspect.signature(RunOptions).parameters.values()
    vars(verb)["__signature__"] = signature.replace(parameters=[*own, *shared])
    return verb


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1")


def as_paths(paths: StrPath | Sequence[StrPath]) -> list[Path]:
    if isinstance(paths, str | os.PathLike):
        return [Path(paths)]
    return [Path(each) for each in paths]


def expanded(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each glob that no shell has expanded replaced by its files."""
    found = []
    for path in paths:
        matching = [] if os.path.lexists(path) else files_matching(Path(), str(path))
        found += matching or [path]
    return found


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))
