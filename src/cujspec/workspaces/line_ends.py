"""Line ends in copies. A hash is blind to CRLF, so a verdict must be too."""

import stat
from collections.abc import Callable
from pathlib import Path

from cujspec.workspaces.files import bytes_of, text_of, with_lf, write_file
from cujspec.workspaces.listing import matcher

_KEEPING = frozenset({"-text", "binary", "eol=crlf"})


def settler(folder: Path) -> Callable[[str, bytes], bytes]:
    """A function from a file's name and content to what a copy of the workspace `folder` holds.

    That is text with LF, but for batch files and what the folder's .gitattributes exempts.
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
        write_file(
            target / name,
            settled(name, file.read_bytes()),
            executable=bool(file.stat().st_mode & stat.S_IXUSR),
        )
