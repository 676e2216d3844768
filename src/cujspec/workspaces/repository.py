"""The git repository that a folder lies in, and git as a tool for copies."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cujspec.errors import CujspecError
from cujspec.processes.lookup import CannotStart, find_program

if TYPE_CHECKING:
    from subprocess import CompletedProcess

_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_ALONE = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,
    "LC_ALL": "C",
    # So that one workspace always makes the same commit.
    "GIT_AUTHOR_DATE": "2000-01-01T00:00:00Z",
    "GIT_COMMITTER_DATE": "2000-01-01T00:00:00Z",
}


def repository_of(folder: Path) -> Path | None:
    """The top of its working tree."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)  # noqa: PTH110


def git_folders(folders: Iterable[Path]) -> Iterator[Path]:
    """Where their history is kept, also that of a submodule, a linked worktree or a shared clone."""
    for folder in {above for each in folders for above in (each, *each.parents)}:
        found = [folder / ".git"] if os.path.exists(folder / ".git") else []  # noqa: PTH110
        for place in found:  # It grows on the way.
            yield place
            leads = [
                *(folder / line.removeprefix("gitdir: ") for line in _lines(place)),
                *(place / line for line in _lines(place / "commondir")),
                *(place / "objects" / line for line in _lines(place / "objects/info/alternates")),
            ]
            found += {each.resolve() for each in leads}.difference(found)


def tracked_in(folder: Path) -> set[str]:
    """The files that git tracks, by name inside the folder. None, if git cannot say."""
    with suppress(CujspecError):
        return set(
            os.fsdecode(git(folder, "ls-files", "-z", "--recurse-submodules", alone=False).stdout).split("\0")
        )
    return set()


def git(folder: Path, *arguments: str, stdin: bytes = b"", alone: bool = True) -> "CompletedProcess[bytes]":
    """Run git. `alone` keeps it from the user's settings and from any repository above. Raises CujspecError."""
    import subprocess

    # A hook's GIT_DIR and GIT_INDEX_FILE are those of the user's repository.
    env = {name: value for name, value in os.environ.items() if not (alone and name.startswith("GIT_"))}
    env = {name: value for name, value in env.items() if name not in _PLACES}
    # A partial clone fetches what it lacks, by whatever command its own settings name.
    env["GIT_ALLOW_PROTOCOL"] = ""
    if alone:
        env |= _ALONE | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    try:
        line = [find_program("git", folder, env), "-c", "core.fsmonitor=false", *arguments]
        return subprocess.run(line, cwd=folder, env=env, input=stdin, capture_output=True, check=False)
    except (CannotStart, OSError) as error:
        raise CujspecError(f"git cannot be run ({error}): install it") from None


def _lines(file: Path) -> list[str]:
    with suppress(OSError):
        return [line for line in os.fsdecode(file.read_bytes()).splitlines() if line.strip()]
    return []
