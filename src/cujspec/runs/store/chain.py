"""The hash chain over a run's files.

Before bytes are added to a file, a link in chain.jsonl says where they go and gives their digest. Each
link also covers the one before it. So a kill can leave only the last link unfulfilled, and any other
difference is an edit. A link is for one write, however many lines that holds.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import IO, NamedTuple

from cujspec.data import to_json
from cujspec.runs.store import layout
from cujspec.runs.store.journal import Journal, cell_of, entries, entry_of

_PINNED = (layout.CONFIG, layout.LOCK, layout.AGAINST, layout.SNAPSHOT)  # Each is written once.
_JOURNALS = (layout.STATUS, layout.OUTPUTS, layout.ATTEMPTS, layout.NOTES, layout.JUDGE)


class _Link(NamedTuple):
    file: str
    at: int
    size: int  # 0 says that the file was cut back to `at`, and takes back its links from there on.
    sha256: str

    @classmethod
    def of(cls, file: str, at: int, content: bytes) -> "_Link":
        return cls(file, at, len(content), _sha256(content))

    def after(self, head: str) -> str:
        return _sha256(to_json([head, *self]).encode("ascii"))


class Difference(NamedTuple):
    """A file that does not end where the chain says, or does not hold what it says."""

    file: str
    sound: int  # How many of its first bytes are as they were written.
    matters: bool  # A reader would count something that was not written, or miss something that was.
    cut: bool = False  # A kill could have done it.
    unended: bool = False  # It lacks only the end of its last line.


class Inspection(NamedTuple):
    head: str
    differences: list[Difference]

    @property
    def edited(self) -> list[str]:
        return [each.file for each in self.differences if each.matters]


def inspect_chain(folder: Path) -> Inspection:
    # The sizes come first, so that what a live run adds meanwhile has its links.
    sizes = {name: _size(folder / name) for name in (*_PINNED, *_JOURNALS)}
    head, links = _read(folder)
    if not links:
        return Inspection(head, [Difference(layout.CHAIN, 0, matters=True)])
    by_file: dict[str, list[_Link]] = defaultdict(list)
    for link in links:
        own = by_file[link.file]
        while not link.size and own and own[-1].at >= link.at:
            own.pop()
        own.append(link)
    found = (_difference(folder, name, size, by_file[name], links[-1]) for name, size in sizes.items())
    # A file that is growing has a live owner, who checks it when the run ends.
    return Inspection(
        head, [each for each in found if each and _size(folder / each.file) == sizes[each.file]]
    )


def _read(folder: Path) -> tuple[str, list[_Link]]:
    """The head and the links, or no links if one does not follow from those before it."""
    head, links = "", []
    for entry in entries(folder / layout.CHAIN):
        if entry.get("link") == head:  # A repeated line.
            continue
        link = _Link._make(entry.get(name) for name in _Link._fields)
        head = link.after(head)
        if entry.get("link") != head:
            return "", []
        links.append(link)
    return head, links


def _difference(folder: Path, name: str, size: int, links: list[_Link], last: _Link) -> Difference | None:
    if not size:  # It is empty, or not there.
        written = next((link for link in links if link.size), None)
        return written and Difference(name, 0, matters=written is not last, cut=written is last)
    sound = 0
    with (folder / name).open("rb") as file:
        for link in links:
            content = file.read(min(link.size, size - sound))
            if link.at != sound:
                return Difference(name, sound, matters=True)
            if _sha256(content) != link.sha256:
                if sound + len(content) == size and _sha256(content + b"\n") == link.sha256:
                    return Difference(name, sound, matters=link is not links[-1], unended=link is links[-1])
                cut = link is last and len(content) < link.size
                has_line = b"\n" in content or entry_of(content) is not None
                return Difference(name, sound, matters=has_line or not cut, cut=cut)
            sound += link.size
        if sound == size:
            return None
        return Difference(name, sound, matters=name in _PINNED or not _only_repeats(file, sound, size))


def _only_repeats(file: IO[bytes], sound: int, size: int) -> bool:
    """Whether what follows the sound part only says again what counts already."""
    added = [line for line in file.read(size - sound).split(b"\n") if entry_of(line) is not None]
    counting = dict.fromkeys(cell_of(line) for line in added)
    file.seek(0)
    while added and file.tell() < sound:
        line = file.readline().removesuffix(b"\n")
        if (cell := cell_of(line)) in counting:
            counting[cell] = line
    return all(counting[cell_of(line)] == line for line in added)


class Chain:
    """Adds the links. Only the run's owner may have one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._turn = folder, Lock()
        self._head: str | None = None  # None until what a stop left behind has been cleared away.

    @contextmanager
    def announcing(self, path: Path, content: bytes, durable: bool) -> Iterator[None]:
        """The block appends `content` to the file. No other is announced until it has."""
        with self._turn:
            try:
                if self._head is None:
                    self.settle()
                self._add(_Link.of(path.name, _size(path), content), durable)
                yield
            except BaseException:
                self._head = None
                raise

    def start(self, suite_folder: Path | None = None) -> None:
        """Begin again from the files as they are. `suite_folder` is where the bundle is, if not yet in place."""
        (self._folder / layout.CHAIN).unlink(missing_ok=True)
        self._head = ""
        for name in (*_PINNED, *_JOURNALS):
            path = self._folder / name
            if suite_folder and name == layout.SNAPSHOT:
                path = suite_folder / path.name
            if size := _size(path):
                with path.open("rb") as file:
                    self._add(_Link(name, 0, size, hashlib.file_digest(file, "sha256").hexdigest()), False)
        self._add(
            _Link.of(layout.NOTES, _size(self._folder / layout.NOTES), b""), True
        )  # No pin may be last.

    def drop_unsound(self, difference: Difference) -> None:
        """Cut a file back to its sound part. The chain must be settled."""
        if (path := self._folder / difference.file).exists():
            os.truncate(path, difference.sound)
        self._add(_Link.of(difference.file, difference.sound, b""), True)

    def settle(self) -> list[Difference]:
        """Clear away what a stop left behind. Returns the edits."""
        self._head, differences = inspect_chain(self._folder)
        # The cut one first: it is only a cut while its link is the last.
        for each in sorted(differences, key=lambda each: not each.cut):
            if each.unended:
                with (self._folder / each.file).open("ab") as file:
                    file.write(b"\n")
            elif each.file in _JOURNALS and (each.cut or not each.matters):
                self.drop_unsound(each)
        return [each for each in differences if each.matters and not each.cut]

    def _add(self, link: _Link, durable: bool) -> None:
        head = link.after(self._head or "")
        with Journal(self._folder / layout.CHAIN, durable=durable) as journal:
            journal.add({**link._asdict(), "link": head})
        self._head = head


def folder_digest(folder: Path) -> str:
    """Of all that a report is made from. It needs no chain, so a run of any release has one."""
    digests = {}
    for name in (*_PINNED, *_JOURNALS):
        if _size(folder / name):
            with (folder / name).open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return _sha256("".join(f"{digests[name]}  {name}\n" for name in sorted(digests)).encode("ascii"))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0
