"""JSON that is too big to hold: a file's opening, and its values one by one."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TextIO, TypeAlias

from cujspec import limits
from cujspec.data import JSON_DECODER, Data, from_json
from cujspec.errors import InputError
from cujspec.packed import kind_of, open_text
from cujspec.tables import LINES_OF_JSON

Route: TypeAlias = tuple[str, ...]

_CHUNK = 1 << 20
_SPACE = re.compile(r"\s*")
_FIRST_KEY = re.compile(r'\s*\{\s*"(\w+)"')
_NUMBER_TAIL = 3  # "1.5e+" reads as 1.5 until the rest has come.


class Opening(NamedTuple):
    """Enough of a file to tell its kind."""

    row: Mapping[str, Data]  # The first of a JSONL file.
    key: str | None  # The first of a JSON file's object.


def opening_of(path: Path) -> Opening:
    """What is not JSON has an empty opening: the reader of tables says what is wrong with it."""
    suffix = kind_of(path)
    try:
        with open_text(path) as text:
            if suffix in LINES_OF_JSON:
                lines = iter(lambda: text.readline(limits.ROW_BYTES), "")
                row = from_json(next((line for line in lines if not line.isspace()), "{}"))
                return Opening(row if isinstance(row, dict) else {}, None)
            if suffix == ".json" and (found := _FIRST_KEY.match(text.read(4096))):
                return Opening({}, found[1])
    except (ValueError, OSError):
        pass
    return Opening({}, None)


def items_at(path: Path, route: Route) -> Iterator[Data]:
    """The items of the array that the keys in `route` lead to."""
    return (value for at, value in _values(path, route, alone=True) if at == route)


def all_but(path: Path, route: Route) -> dict[str, Data]:
    """Everything but that array, by dotted key."""
    return {".".join(at): value for at, value in _values(path, route, alone=False) if at != route}


def _values(path: Path, route: Route, *, alone: bool) -> Iterator[tuple[Route, Data]]:
    """Unless it must be `alone`, the object may be the first row of a table."""
    with open_text(path) as text:
        stream = _Stream(text)
        try:
            yield from stream.walk((), route)
            if alone:
                stream.take("")
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", "it is nested too deeply" if type(error) is RecursionError else error)
            raise InputError(
                f"{path}:{stream.line + getattr(error, 'lineno', 1) - 1}: this is not valid JSON ({why}): "
                "mend it there, or copy the file again if it was cut off"
            ) from None


class _Stream:
    """The standard decoder over a window. Streaming parsers refuse the NaN that Inspect writes."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0
        self.line = 1  # Of the window's start.

    def walk(self, at: Route, route: Route) -> Iterator[tuple[Route, Data]]:
        if at == route:
            if self.peek() != "[":
                self._value()
                return
            for _ in self._members("]"):
                yield at, self._value()
        elif at == route[: len(at)] and self.peek() == "{":
            for _ in self._members("}"):
                key = str(self._value())
                self.take(":")
                yield from self.walk((*at, key), route)
        else:
            yield at, self._value()

    def peek(self) -> str:
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _members(self, closer: str) -> Iterator[None]:
        self._at += 1
        if self.peek() != closer:
            yield
            while self.peek() != closer:
                self.take(",")
                yield
        self._at += 1

    def take(self, mark: str) -> None:
        if self.peek() != mark:
            self.line += self._text.count("\n", 0, self._at)
            raise ValueError(f"Expecting '{mark}'" if mark else "Extra data")
        self._at += 1

    def _value(self) -> Data:
        self.peek()
        while True:
            try:
                value, end = JSON_DECODER.raw_decode(self._text, self._at)
            except ValueError:
                if not self._read_more():
                    raise
            else:
                if end + _NUMBER_TAIL <= len(self._text) or not self._read_more():
                    self._at = end
                    return value

    def _read_more(self) -> bool:
        """The window doubles, so that a long value is not decoded over and over."""
        more = self._file.read(max(_CHUNK, len(self._text) - self._at))
        if more:
            self.line += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
