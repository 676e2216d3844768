"""Running a workspace's `setup` once, and keeping what it made."""

import atexit
import hashlib
import json
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from cujspec import limits
from cujspec.cache import cache_folder
from cujspec.errors import CujspecError
from cujspec.processes.personal import tool_folders
from cujspec.processes.reads import paths_named
from cujspec.workspaces.files import copy_files, drop_scratch_folder, new_scratch_folder, remove
from cujspec.workspaces.listing import linked_names, workspace_files, workspace_folder
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.repository import repository_of


class SetupFailed(CujspecError):
    """The workspace could not be made ready. This is never the model's fault."""


def prepared_folder(root: Path, workspace: Workspace, *, sealed: bool = False) -> Path:
    """The folder that copies are made from: the workspace, after any `setup`. Raises SetupFailed."""
    source = workspace_folder(root, workspace)
    if not workspace.setup:
        return source
    from filelock import FileLock

    names = workspace_files(root, workspace)
    digest = hashlib.sha256(json.dumps([workspace.setup, workspace.link, sys.platform, sys.prefix]).encode())
    for name in names:
        digest.update(json.dumps(name).encode() + hashlib.sha256((source / name).read_bytes()).digest())
    home = _store(sealed) / digest.hexdigest()[:24]
    folder, ready = home / "workspace", home / "ready"
    with FileLock(f"{home}.lock"):
        if not (ready.exists() and folder.is_dir() and not _unmade(folder, workspace)):
            remove(home)
            # In its final place, since virtual environments and the like record where they were made.
            folder.mkdir(parents=True)
            copy_files(source, names, folder)
            before = _project_paths(root, workspace)
            _run_setup(folder, workspace)
            _refuse_unhashed(workspace, before, _project_paths(root, workspace))
            ready.touch()
    return folder


def shared_folders(root: Path, workspace: Workspace | None, *, sealed: bool = False) -> list[Path]:
    """What a copy may lead into: by `link`, or by a path that `setup` wrote down, as in a virtual environment."""
    if workspace is None:
        return []
    source = prepared_folder(root, workspace, sealed=sealed)
    linked = [source / name for name in linked_names(workspace)]
    if not workspace.setup:
        return linked
    own = {name.partition("/")[0] for name in workspace_files(root, workspace)}
    return [*linked, *(each for each in source.iterdir() if each.name not in own)]


def _project_paths(root: Path, workspace: Workspace) -> dict[Path, list[int]]:
    """What `setup` names by an absolute path in the project, with when each file there was last changed."""
    project = (repository_of(root) or root).resolve()
    free = (*tool_folders(os.environ), cache_folder("").resolve())
    return {
        path: [each.lstat().st_mtime_ns for each in (path, *path.rglob("*"))]
        for path in map(Path, paths_named(workspace.setup, cache_folder("workspaces")))
        if project in path.parents and os.path.lexists(path) and not any(map(path.is_relative_to, free))
    }


def _refuse_unhashed(
    workspace: Workspace, before: dict[Path, list[int]], after: dict[Path, list[int]]
) -> None:
    """What it named and did not write to, as it would to a log, it has read."""
    if read := [path for path in before if before[path] == after.get(path)]:
        raise SetupFailed(
            f"the `setup` of the workspace `{workspace.path}` uses {read[0]}, which is not hashed, so an edit "
            "could change verdicts unseen: keep it in the workspace, and name it by a relative path"
        )


def _store(sealed: bool) -> Path:
    if not sealed:
        store = cache_folder("workspaces").absolute()
        with suppress(OSError):  # A read-only home costs only the reuse between commands.
            store.mkdir(parents=True, exist_ok=True)
            return store
    return _until_exit()


@cache
def _until_exit() -> Path:
    folder = new_scratch_folder()
    atexit.register(drop_scratch_folder, folder)
    return folder


def _unmade(folder: Path, workspace: Workspace) -> list[str]:
    return [name for name in linked_names(workspace) if not (folder / name).exists()]


def _run_setup(folder: Path, workspace: Workspace) -> None:
    from cujspec.processes.program import CannotStart, caller_environment, run_program

    what = f"the `setup` of the workspace `{workspace.path}`"
    try:
        done = run_program(
            workspace.setup, cwd=folder, env=caller_environment(), timeout=limits.SETUP_SECONDS
        )
    except CannotStart as error:
        raise SetupFailed(f"{what} cannot run: {error}") from None
    if done.timed_out:
        raise SetupFailed(f"{what} ran for over {limits.SETUP_SECONDS:g} s")
    if done.exit_code:
        raise SetupFailed(f"{what} exited with status {done.exit_code}\n{done.last_words()}".strip())
    if unmade := _unmade(folder, workspace):
        raise SetupFailed(f"{what} did not make `{unmade[0]}`; correct `link`, or the command")
