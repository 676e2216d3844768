"""Fresh copies of a workspace, with a change laid over them."""

import errno
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from cujspec.data import Data
from cujspec.workspaces.changes import BadChange, files_after
from cujspec.workspaces.files import (
    bytes_of,
    copy_files,
    link_folder,
    remove,
    scratch_folder,
    settler,
    text_of,
    write_file,
)
from cujspec.workspaces.listing import linked_names, workspace_files
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.repository import git
from cujspec.workspaces.setup import SetupFailed, prepared_folder

# What a change's own names can cause. A full disk is not among them.
_NAME_ERRORS = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EINVAL, errno.EILSEQ)
# So that an agent can commit on a machine where git has no user.
_GIT_SETTINGS = """\
[user]
name = cujspec
email = cujspec@localhost
[commit]
gpgsign = false
[maintenance]
auto = false
"""


@contextmanager
def fresh_copy(
    root: Path,
    workspace: Workspace | None,
    change: Data = None,
    *,
    sealed: bool = False,
    without: Iterable[str] = (),
) -> Iterator[Path]:
    """A temporary copy, or an empty folder for no workspace. Its parent is temporary too, and private.

    `without` names files to leave out. Raises BadChange, SetupFailed and InputError.
    """
    files = files_after(root, workspace, change, sealed=sealed)
    # By name, since a change could otherwise delete the link and put a runner of its own there.
    linked = tuple(f"{name.lower()}/" for name in linked_names(workspace))
    for name in files:
        if f"{name.lower()}/".startswith(linked):
            raise _shared(name)
    with scratch_folder() as scratch:
        copy = scratch / "work"
        if workspace is None:
            copy.mkdir()
        else:
            _fill(copy, root, workspace, sealed)
            lay_over(copy, dict.fromkeys(without))
            if workspace.git:
                _commit(copy, workspace)
        lay_over(copy, files)
        yield copy


def _fill(copy: Path, root: Path, workspace: Workspace, sealed: bool) -> None:
    source = prepared_folder(root, workspace, sealed=sealed).absolute()
    shared = {source / name for name in linked_names(workspace)}
    if workspace.setup:  # All that it made is wanted, ignored or not.
        shutil.copytree(
            source,
            copy,
            symlinks=True,
            ignore=lambda folder, names: [name for name in names if Path(folder, name) in shared],
        )
    else:
        copy.mkdir()
        copy_files(source, workspace_files(root, workspace), copy)
    for target in sorted(shared):
        link = copy / target.relative_to(source)
        if target.exists() and not link.exists():
            _share(link, target, _own_packages(target, source, shared, copy))


def _commit(copy: Path, workspace: Workspace) -> None:
    """A new repository, so that no history can hold the solution. `git status` starts out clean."""

    def run(*arguments: str) -> None:
        if (done := git(copy, *arguments)).returncode:
            raise SetupFailed(
                f"`git {arguments[0]}` failed in a copy of the workspace: {text_of(done.stderr)}"
            )

    remove(copy / ".git")  # `setup` may have made one.
    run("init", "--quiet", "--template=")
    with (copy / ".git/config").open("a", encoding="utf-8") as config:
        config.write(_GIT_SETTINGS)
    write_file(copy / ".git/HEAD", b"ref: refs/heads/main\n")
    unwanted = [
        "__pycache__",
        ".pytest_cache",
        *workspace.ignore,
        *(f"/{name}" for name in linked_names(workspace)),
    ]
    write_file(copy / ".git/info/exclude", bytes_of("\n".join(unwanted)))
    run("add", "--all")
    run("commit", "--quiet", "--allow-empty", "--message=Start")


def _own_packages(folder: Path, source: Path, shared: set[Path], copy: Path) -> dict[Path, Path]:
    """A monorepo's links from node_modules back to its own packages, and where each must lead in a copy."""
    top, found = source.resolve(), {}
    for entry in (*folder.glob("*"), *folder.glob("@*/*")):
        if entry.is_symlink() or sys.platform == "win32":  # A junction is no symbolic link.
            real = entry.resolve()
            if real.is_relative_to(top) and not any(real.is_relative_to(each.resolve()) for each in shared):
                found[entry] = copy / real.relative_to(top)
    return found


def _share(link: Path, target: Path, own_packages: Mapping[Path, Path]) -> None:
    """Link the whole folder, or else its entries, so that tests load a package as the change leaves it."""
    if any(target in entry.parents for entry in own_packages):
        for entry in target.iterdir():
            _share(link / entry.name, entry, own_packages)
    elif sys.platform == "win32" and target.is_file():  # There, a link to a file needs a privilege.
        write_file(link, target.read_bytes())
    else:
        link_folder(link, own_packages.get(target, target))


def _shared(name: str) -> BadChange:
    return BadChange(f"the change writes to `{name}`, in a folder that is shared by `link`")


def lay_over(copy: Path, files: Mapping[str, str | None]) -> None:
    """Write and delete files whose names are already checked. Raises BadChange."""
    settled = settler(copy)
    # Deletions first, so that a file can give way to a folder of its name.
    for name, text in sorted(files.items(), key=lambda item: item[1] is not None):
        path = copy / name
        try:
            if not path.parent.resolve().is_relative_to(copy):
                raise _shared(name)
            if text is None or path.is_symlink() or path.is_dir():
                remove(path)
            if text is not None:
                write_file(path, settled(name, bytes_of(text)))
        except UnicodeError:
            raise BadChange(f"the change names a file that cannot exist: {name!a}") from None
        except OSError as error:
            if error.errno not in _NAME_ERRORS:
                raise
            raise BadChange(f"the change cannot be written at `{name[:200]}`: {error.strerror}") from None
