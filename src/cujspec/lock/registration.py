"""Whether a run may be scored, and how firmly its thresholds were fixed beforehand."""

from dataclasses import dataclass, field
from typing import Literal

from cujspec.data import Data
from cujspec.errors import CujspecError
from cujspec.lock.file import Head, Lock, read_lock
from cujspec.lock.git import find_repository
from cujspec.lock.names import lock_path, spec_path
from cujspec.spec.model import Suite

_EXPLORE = "or pass --exploratory to score without deciding the gates"


class NotRegistered(CujspecError):
    """The spec has gates and no lock, or differs from its lock."""


@dataclass(frozen=True)
class Registration:
    kind: Literal["exploratory", "locked", "committed"] = "exploratory"
    commit: str | None = None  # The first commit that holds the lock.
    lock_text: str | None = field(default=None, repr=False)
    head: Head | None = None
    unchecked: str | None = None  # Says so, with the mend, if the lock could not be held to git's history.

    def as_data(self) -> Data:
        head = self.head
        return {
            "kind": self.kind,
            "commit": self.commit,
            "locked_at": head and head.locked_at,
            "first_locked_at": head and head.first_locked_at,
            "engine": head and dict(head.engine),
            "amendments": [each.as_data() for each in head.amendments] if head else [],
            "sealed_tasks": head and sum(head.sealed_tasks.values()),
            "unchecked": self.unchecked,
            "allow_unchecked": head and head.allow_unchecked,
        }


def register(suite: Suite, *, exploratory: bool) -> Registration:
    """The standing of a run that starts now. Raises NotRegistered, or DamagedLock."""
    if exploratory or (suite.path is None and not suite.gates):
        return Registration()
    path = lock_path(suite)
    if not path.exists():
        if not suite.gates:
            _refuse_if_it_was_locked(suite)
            return Registration()
        raise NotRegistered(
            f"{spec_path(suite)} has gates and no lock. Fix them before any result exists with "
            f"`cujspec lock {spec_path(suite)}`, {_EXPLORE}."
        )
    lock = read_lock(path)
    # Gates or none: taking the gates out of a locked spec is itself a change.
    if lock.head.hash != suite.hash:
        raise NotRegistered(
            f"{mismatch(suite, lock)}\nUndo that, put it on record with "
            f"`cujspec lock {spec_path(suite)} --amend REASON`, {_EXPLORE}."
        )
    from cujspec.lock.history import broken_chain, find_history, unchecked_chain

    history = find_history(path, lambda: lock.form, lock.head.first_hash)
    if history and (fault := broken_chain(history, lock)):
        raise NotRegistered(fault)
    if unchecked := unchecked_chain(path, history):
        return Registration("locked", None, lock.text, lock.head, unchecked)
    if history and (commit := history.commit_of(lock)):
        return Registration("committed", commit, lock.text, lock.head)
    return Registration("locked", None, lock.text, lock.head)


def _refuse_if_it_was_locked(suite: Suite) -> None:
    """With both its gates and its lock gone, a spec would exit 0 whatever it scored."""
    path = lock_path(suite)
    repository = find_repository(path.parent)
    name = repository.name_of(path) if repository else None
    if repository and name and repository.ever_held(name):
        raise NotRegistered(
            f"{spec_path(suite)} was locked, and {path} is gone. Put it back with `cujspec lock "
            f"{spec_path(suite)}`, with --amend REASON if the gates are to go, {_EXPLORE}."
        )


def mismatch(suite: Suite, lock: Lock) -> str:
    """Says that the spec differs from the lock, and how."""
    from cujspec.lock.diff import Side, changes_between, changes_text

    changes = changes_between(Side.of_lock(lock), Side.of_suite(suite))
    return f"{spec_path(suite)} has changed since it was locked:\n{changes_text(changes, most=20)}"
