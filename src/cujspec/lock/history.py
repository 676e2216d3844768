"""The committed versions of a spec's lock, under its present name and earlier ones."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cujspec.data import Data
from cujspec.lock.file import DamagedLock, Head, Lock, parse_lock
from cujspec.lock.git import Edit, Repository, find_repository, literal, why_out_of_sight
from cujspec.lock.names import LOCK_SUFFIX

EVERY_LOCK = f":(top,glob)**/*{LOCK_SUFFIX}"


@dataclass(frozen=True)
class Version:
    """A lock as one commit left it. Its form stays in git until it is needed."""

    edit: Edit
    head: Head
    checksum: str

    def __str__(self) -> str:
        return f"{self.edit.name} of commit {self.edit.commit[:12]} (hash {self.head.hash[:12]})"


@dataclass(frozen=True)
class History:
    repository: Repository
    name: str  # The lock's path in the repository.
    versions: tuple[Version, ...]  # Oldest first.

    def read(self, version: Version) -> Lock:
        return _read(self.repository, version.edit)

    def commit_of(self, lock: Lock) -> str | None:
        """The first commit that holds exactly this lock."""
        return next((each.edit.commit for each in self.versions if each.checksum == lock.checksum), None)

    def left_out_of(self, head: Head) -> list[Version]:
        """The committed locks that this one neither continues nor owns up to."""
        owned = {checksum for each in head.amendments for checksum in each.replaces}
        strays = (each for each in self.versions if not head.continues(each.head))
        return list({each.checksum: each for each in strays if each.checksum not in owned}.values())


def find_history(path: Path, form: Callable[[], Data], first_hash: str | None = None) -> History | None:
    """The history of the lock at `path`, which need not exist. None outside a git repository.

    A lock that went from another path before this one came is its earlier self if both start from
    `first_hash`, or if most of its tasks are in `form()`. Git's own guess at renames also follows
    copies, and misses a move made in two commits.
    """
    repository = find_repository(path.parent)
    name = repository.name_of(path) if repository else None
    if repository is None or name is None:
        return None
    edits = repository.edits(EVERY_LOCK, literal(name))
    order = {edit.commit: index for index, edit in enumerate(edits)}
    born = next((order[edit.commit] for edit in edits if edit.name == name), None)
    last = {edit.name: edit for edit in edits if edit.name != name}
    gone = {
        other
        for other, edit in last.items()
        if edit.blob is None and (born is None or order[edit.commit] <= born)
    }
    if born is None and (missing := {other for other in last if not (repository.top / other).exists()}):
        gone |= missing & repository.uncommitted(EVERY_LOCK)  # Not those that a sparse checkout hides.
    names = {name}
    for other in gone:
        newest = next((edit for edit in reversed(edits) if edit.name == other and edit.blob), None)
        lock = newest and _sound(repository, newest)
        if lock and (lock.head.first_hash == first_hash or same_suite(lock.form, form())):
            names.add(other)
    versions = (
        Version(edit, lock.head, lock.checksum)
        for edit in edits
        if edit.name in names and edit.blob and (lock := _sound(repository, edit))
    )
    return History(repository, name, tuple(versions))


def same_suite(old: Data, new: Data) -> bool:
    """Whether the forms share a sealed file, or most of the smaller one's tasks."""
    if _ciphertexts(old) & _ciphertexts(new):
        return True
    before, after = _questions(old), _questions(new)
    return 2 * len(before & after) > min(len(before), len(after))


def broken_chain(history: History, lock: Lock) -> str | None:
    """What is wrong if the lock was made outside the chain, with the mend."""
    strays = history.left_out_of(lock.head)
    if not strays:
        return None
    return (
        f"{lock.source} does not continue {strays[-1]}: the lock was deleted and made again, put back to "
        "an older one, or its chain was cut. Restore the committed lock, or put the break on record with "
        "`cujspec lock SPEC --amend REASON`."
    )


def unchecked_chain(path: Path, history: History | None) -> str | None:
    """Says so, with the mend, if an earlier lock than the one at `path` could be out of sight."""
    why = why_out_of_sight(path.parent, history.repository if history else None)
    return why and f"the lock's chain is unchecked, since {why}"


def _questions(form: Data) -> set[tuple[str, str]]:
    return {(id_, task.get("prompt", "")) for id_, task in form.get("tasks", {}).items()}


def _ciphertexts(form: Data) -> set[str]:
    return {entry["ciphertext"] for entry in form.get("sealed", {}).values()}


def _read(repository: Repository, edit: Edit) -> Lock:
    return parse_lock(repository.content(edit.blob or ""), f"{edit.commit[:12]}:{edit.name}")


def _sound(repository: Repository, edit: Edit) -> Lock | None:
    """Nothing can have been scored under a damaged lock, so one in the history is passed over."""
    try:
        return _read(repository, edit)
    except DamagedLock:
        return None
