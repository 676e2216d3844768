"""Files of JSON lines that are only ever added to, and that a kill may cut off at any byte."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from threading import Lock
from types import TracebackType
from typing import IO, Self, TypeAlias

from cujspec import limits
from cujspec.data import Data, from_json, to_json
from cujspec.runs.cells import Cell, CellSet
from cujspec.runs.model import Entry

_CELL = re.compile(rb'\{"id": "([^"\\]*)", "epoch": ([1-9][0-9]{0,4}),')
_BLOCK = 1 << 16

# Surrounds each write. It is told the file, the bytes, and whether they must reach the disk.
Announce: TypeAlias = Callable[[Path, bytes, bool], AbstractContextManager[None]]


def unannounced(path: Path, content: bytes, durable: bool) -> AbstractContextManager[None]:
    return nullcontext()


class Journal:
    """Appends whole lines, from any thread. A `durable` one waits until they are on the disk."""

    def __init__(self, path: Path, *, durable: bool = False, announce: Announce = unannounced) -> None:
        self._path, self._durable, self._announce = path, durable, announce
        self._file: IO[bytes] | None = None
        self._turn = Lock()
        self._broken: OSError | None = None

    def write(self, lines: str) -> None:
        if not lines:
            return
        content = lines.encode("ascii")
        with self._turn:
            if self._broken:  # A line after a partial one would be lost with it.
                raise self._broken
            try:
                with self._announce(self._path, content, self._durable):
                    self._write(content)
            except OSError as error:
                self._broken = OSError(error.errno, error.strerror, str(self._path))
                raise self._broken from None

    def add(self, entry: Data) -> None:
        self.write(to_json(entry) + "\n")

    def _write(self, content: bytes) -> None:
        if self._file is None:
            self._file = self._path.open("a+b", buffering=0)
            _end_last_line(self._file)
        rest = memoryview(content)
        while rest:
            rest = rest[self._file.write(rest) :]
        if self._durable:
            os.fsync(self._file.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._file is not None:
            self._file.close()


def _end_last_line(file: IO[bytes]) -> None:
    """Finish a last line that lacks only its end, and drop one that was cut off."""
    size = start = file.seek(0, os.SEEK_END)
    while start:
        length = min(start, _BLOCK)
        start = file.seek(start - length)
        if (found := file.read(length).rfind(b"\n")) >= 0:
            start += found + 1
            break
    if start < size:
        file.seek(start)
        if entry_of(file.read()) is None:
            file.truncate(start)
        else:
            file.write(b"\n")


def entries(path: Path) -> Iterator[Entry]:
    """Every whole line."""
    return (entry for line in _lines(path) if (entry := entry_of(line)) is not None)


def last_of_each_cell(path: Path, on_damage: Callable[[], object] = lambda: None) -> Iterator[Entry]:
    """The last whole line of each task and epoch. Lines that are added meanwhile are left out."""
    seen, number = CellSet(), 0
    later: dict[Cell, int] = {}  # For the few cells that have several lines, the one that counts.
    for number, line in enumerate(_lines(path), 1):
        cell = cell_of(line)
        if cell and not seen.add(*cell) and entry_of(line) is not None:
            later[cell] = number
    for position, line in enumerate(islice(_lines(path), number), 1):
        entry = entry_of(line)
        if entry is not None and (cell := _cell(entry)):
            if later.get(cell, position) == position:
                yield entry
        elif line.endswith(b"\n") and line.strip():  # A kill cuts off only the last line.
            on_damage()


def cell_of(line: bytes) -> Cell | None:
    if found := _CELL.match(line):
        return found[1].decode("utf-8", "replace"), int(found[2])
    return _cell(entry_of(line))


def _lines(path: Path) -> Iterator[bytes]:
    if path.exists():
        with path.open("rb") as lines:
            yield from lines


def entry_of(line: bytes) -> Entry | None:
    try:
        entry = from_json(line.decode("utf-8"))
    except ValueError:
        return None
    return entry if isinstance(entry, dict) else None


def _cell(entry: Entry | None) -> Cell | None:
    match entry:
        case {"id": str(task_id), "epoch": epoch} if type(epoch) is int and 0 < epoch <= limits.EPOCHS:
            return task_id, epoch
    return None
