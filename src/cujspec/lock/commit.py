"""The gate commit: the spec, the files it names, the lock and the judges' calibrations, and nothing else."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from cujspec.errors import CujspecError
from cujspec.lock.git import GitError, Repository
from cujspec.lock.history import History
from cujspec.lock.locking import Written
from cujspec.lock.names import LOCK_SUFFIX, beside, spec_path
from cujspec.spec.model import Suite
from cujspec.wording import count, listing, printable

TRAILER = "Cujspec-Hash"

_MOST_LINES = 20


def gate_commit(
    suite: Suite, written: Written, history: History, calibrations: Sequence[Path]
) -> tuple[str | None, list[str]]:
    """The new commit, or None if all was committed already; and warnings."""
    repository = history.repository
    uncommitted = repository.uncommitted()
    known = uncommitted.union(repository.names("ls-files", "-z"))
    if history.name not in known:
        raise CujspecError(
            f"{written.path} is written, but git ignores it: add `!*{LOCK_SUFFIX}` to .gitignore, "
            "and run `cujspec lock SPEC --commit` again"
        )
    sources = source_names(suite, repository) | {path: repository.name_of(path) for path in calibrations}
    names = uncommitted & {history.name, *sources.values(), *_removed(suite, history, uncommitted)}
    warnings = []
    if beyond := [str(path) for path, name in sources.items() if name not in known]:
        warnings.append(
            f"the commit lacks {count(len(beyond), 'file')} that git ignores or that this repository does "
            f"not hold, and a clone needs the same to verify or score: {listing(beyond, 5)}"
        )
    try:
        if not names:
            return None, warnings
        return repository.commit(names, _message(written)), warnings
    except GitError as error:
        raise GitError(
            f"{written.path} is written, but not committed. {error}\n"
            "Mend that, and run `cujspec lock SPEC --commit` again."
        ) from None


def source_names(suite: Suite, repository: Repository) -> dict[Path, str | None]:
    """Each file that the suite was read from, and both ends of any link on the way, as git names it."""
    paths = [spec_path(suite), *suite.sources]
    folders = {folder for parent in {path.parent for path in paths} for folder in (parent, *parent.parents)}
    paths += [path.resolve() for path in paths if path.is_symlink()]
    paths += [folder for folder in sorted(folders) if folder.is_symlink() and repository.name_of(folder)]
    by_name = {repository.name_of(path) or path: path for path in reversed(paths)}
    return {path: name if isinstance(name, str) else None for name, path in by_name.items()}


def _removed(suite: Suite, history: History, uncommitted: set[str]) -> Iterator[str]:
    """The deletions without which a clone would not match the lock, or would hold the spec twice."""
    repository = history.repository
    deleted = {name for name in uncommitted if not os.path.lexists(repository.top / name)}
    if not deleted:
        return
    workspaces = {task.workspace.path for task in suite.tasks.values() if task.workspace}
    folders = [(suite.root / path).resolve() for path in workspaces]
    earlier_locks = {version.edit.name for version in history.versions}
    hashed: set[str | None] = set()
    if history.versions:
        form = history.read(history.versions[-1]).form
        file_sets = {id(each): each for task in form.get("tasks", {}).values() if (each := task.get("files"))}
        hashed = {repository.name_of(suite.root / name) for each in file_sets.values() for name in each}
    for name in deleted:
        path = repository.top / name
        its_lock = str(PurePosixPath(name).with_name(beside(path, LOCK_SUFFIX).name))
        if name in hashed or its_lock in earlier_locks or any(map(path.is_relative_to, folders)):
            yield name


def _message(written: Written) -> str:
    head = written.head
    paragraphs = [f"Lock {head.name}"]
    if head.amendments:
        last = head.amendments[-1]
        weakened = [f"- {text}" for text in last.weakened[:_MOST_LINES]]
        if len(last.weakened) > _MOST_LINES:
            weakened.append(f"- and {len(last.weakened) - _MOST_LINES:,} more")
        paragraphs = [f"Amend the lock of {head.name}", last.reason]
        if weakened:
            paragraphs.append("\n".join(["Weakened:", *weakened]))
    return printable("\n\n".join([*paragraphs, f"{TRAILER}: {head.hash}"]))
