"""The locks that a folder holds, or should hold."""

from collections.abc import Iterator
from pathlib import Path

from cujspec.errors import CujspecError
from cujspec.lock.git import Repository, find_repository
from cujspec.lock.history import EVERY_LOCK, find_history
from cujspec.lock.names import LOCK_SUFFIX, beside, spec_of
from cujspec.spec.hashing import suite_form
from cujspec.spec.load import resolve_suite

_EVERY_SPEC = tuple(f":(top,glob)**/*.cuj.{suffix}" for suffix in ("yaml", "yml", "json"))


def locks_under(folder: Path) -> list[Path]:
    """The locks in and below a folder, and those that a commit once held for a spec that is still there."""
    repository = find_repository(folder)
    if repository is None:
        found = (path.relative_to(folder) for path in folder.rglob(f"*{LOCK_SUFFIX}"))
        return sorted(
            folder / path for path in found if not any(part[0] == "." for part in path.parent.parts)
        )
    committed = {repository.top / each.name for each in repository.edits(EVERY_LOCK)}
    every = committed | _files(repository, EVERY_LOCK)
    kept = {path for path in every if path.exists() or spec_of(path)}
    top = folder.resolve()
    if every - kept:  # A lock went with its spec, which may only have been renamed.
        specs = (spec for spec in _files(repository, *_EVERY_SPEC) if spec.is_relative_to(top))
        kept.update(lock for spec in specs for lock in _lost_lock(spec))
    return sorted(folder / path.relative_to(top) for path in kept if path.is_relative_to(top))


def only_spec_here() -> Path | None:
    """The spec that a command can only mean: the one that is locked in or below the current folder."""
    locks = locks_under(Path())
    if len(locks) == 1:
        return spec_of(locks[0])
    return None


def _files(repository: Repository, *pathspecs: str) -> set[Path]:
    listed = repository.names(
        "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs
    )
    return {repository.top / name for name in listed}


def _lost_lock(spec: Path) -> Iterator[Path]:
    lock = beside(spec, LOCK_SUFFIX)
    if lock.exists():
        return
    try:
        suite = resolve_suite(spec)
    except CujspecError:  # Such as a file that is only there to be included.
        return
    history = find_history(lock, lambda: suite_form(suite), suite.hash)
    if history and history.versions:
        yield lock
