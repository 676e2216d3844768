"""Fresh copies of a workspace, with a change laid over them."""

import errno
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from cujspec.data import Data
from cujspec.workspaces.changes import BadChange, changed_files
from cujspec.workspaces.files import bytes_of, link_folder, remove, scratch_folder, write_file
from cujspec.workspaces.line_ends import copy_files, settler
from cujspec.workspaces.listing import linked_names, workspace_files
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.setup import prepared_folder

# What a change's own names can cause. A full disk is not among them.
_FAULTS_OF_A_NAME = (
    errno.ENAMETOOLONG,
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EINVAL,
    errno.EILSEQ,
)


@contextmanager
def fresh_copy(
    root: Path, workspace: Workspace | None, change: Data = None, *, sealed: bool = False
) -> Iterator[Path]:
    """A temporary copy, or an empty folder for no workspace. Its parent is temporary too, and private.

    Raises BadChange, SetupFailed and InputError.
    """
    files = changed_files(change)
    with scratch_folder() as scratch:
        copy = scratch / "work"
        if workspace is None:
            copy.mkdir()
        else:
            _fill(copy, root, workspace, sealed)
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
            link_folder(link, target)


def lay_over(copy: Path, files: Mapping[str, str | None]) -> None:
    """Write and delete files whose names are already checked. Raises BadChange."""
    settled = settler(copy)
    # Deletions first, so that a file can give way to a folder of its name.
    for name, text in sorted(files.items(), key=lambda item: item[1] is not None):
        path = copy / name
        try:
            if not path.parent.resolve().is_relative_to(copy):
                raise BadChange(f"the change writes to `{name}`, in a folder that is shared by `link`")
            if text is None or path.is_symlink() or path.is_dir():
                remove(path)
            if text is not None:
                write_file(path, settled(name, bytes_of(text)))
        except UnicodeError:
            raise BadChange(f"the change names a file that cannot exist: {name!a}") from None
        except OSError as error:
            if error.errno not in _FAULTS_OF_A_NAME:
                raise
            raise BadChange(f"the change cannot be written at `{name[:200]}`: {error.strerror}") from None
