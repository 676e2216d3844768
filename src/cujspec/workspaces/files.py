"""Files as text and back, their line ends in copies, and folders that are thrown away."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cujspec.errors import InputError
from cujspec.workspaces.listing import matcher

_NOT_A_BYTE = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_KEEPING = frozenset({"-text", "binary", "eol=crlf"})


def text_of(content: bytes) -> str:
    """Bytes that are not UTF-8 become lone surrogates, which JSON keeps and `bytes_of` turns back."""
    return content.decode("utf-8", "surrogateescape")


def bytes_of(text: str) -> bytes:
    return _NOT_A_BYTE.sub("\ufffd", text).encode("utf-8", "surrogateescape")


def is_binary(text: str) -> bool:
    return re.search("[\0\udc80-\udcff]", text) is not None


def with_lf(text: str) -> str:
    return text if is_binary(text) else text.replace("\r\n", "\n")


def write_file(path: Path, content: bytes, *, executable: bool = False) -> None:
    """Write a file and the folders above it. A script stays runnable, though a change carries no modes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if executable or content.startswith(b"#!"):
        path.chmod(path.stat().st_mode | 0o111)


def settler(folder: Path) -> Callable[[str, bytes], bytes]:
    """A function from a file's name and content to what a copy of the workspace `folder` holds.

    A hash is blind to CRLF, so a verdict must be too: text gets LF, but for batch files and what the
    folder's .gitattributes exempts.
    """
    patterns, attributes = ["*.[cC][mM][dD]", "*.[bB][aA][tT]"], folder / ".gitattributes"
    if attributes.is_file():
        lines = attributes.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
        patterns += [words[0] for words in map(str.split, lines) if not _KEEPING.isdisjoint(words[1:])]

    def settled(name: str, content: bytes) -> bytes:
        if b"\r\n" not in content or matcher(patterns)(name):
            return content
        return bytes_of(with_lf(text_of(content)))

    return settled


def copy_files(source: Path, names: list[str], target: Path) -> None:
    """The copies are writable, whatever the originals are."""
    settled = settler(source)
    for name in names:
        file = source / name
        executable = bool(file.stat().st_mode & stat.S_IXUSR)
        write_file(target / name, settled(name, file.read_bytes()), executable=executable)


def link_folder(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32" and target.is_dir():
        import _winapi

        _winapi.CreateJunction(str(target), str(link))  # Unlike a symbolic link, it needs no privilege.
    else:
        link.symlink_to(target)


def remove(path: Path) -> None:
    """Remove a file, a link or a folder, even one that a program has made read-only."""
    if path.is_symlink() or not path.is_dir():
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        with suppress(OSError):
            path.chmod(0o700)
        for parent, folders, files in os.walk(path):
            for each in (Path(parent, name) for name in folders + files):
                with suppress(OSError):
                    if not each.is_symlink():
                        each.chmod(0o700)
        shutil.rmtree(path, ignore_errors=True)


def scratch_root() -> Path:
    """The folder of all this user's scratch folders, so that one rule hides even those yet to be made."""
    name = "cujspec" if sys.platform == "win32" else f"cujspec-{os.geteuid()}"
    return Path(tempfile.gettempdir()).resolve() / name


def new_scratch_folder() -> Path:
    root = scratch_root()
    while True:
        with suppress(FileExistsError):
            root.mkdir(mode=0o700)
        with suppress(FileNotFoundError):  # Another process has just found it empty, and removed it.
            found = root.lstat()
            if not stat.S_ISDIR(found.st_mode) or (sys.platform != "win32" and found.st_uid != os.geteuid()):
                raise InputError(
                    f"{root} is not a folder of yours: remove it, or set TMPDIR to another place"
                )
            return Path(tempfile.mkdtemp(dir=root))


def drop_scratch_folder(folder: Path) -> None:
    with suppress(OSError, RecursionError):  # What a program left behind must not cost its verdict.
        remove(folder)
        folder.parent.rmdir()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = new_scratch_folder()
    try:
        yield folder
    finally:
        drop_scratch_folder(folder)
