"""Files as the editor has them, and places in them as it counts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from cujspec.diagnostics import Location
from cujspec.errors import InputError
from cujspec.spec.document import read_text
from cujspec.spec.unsaved import real_path

# Not `str.splitlines`, which also splits at characters that end no line in an editor.
_LINE_END = re.compile(r"\r\n?|\n")


class Text:
    """Its own lines and columns count characters from 0, with no byte order mark."""

    def __init__(self, source: str, codec: PositionCodec) -> None:
        self.codec = codec
        self.mark_units = codec.client_num_units("\ufeff") * source.startswith("\ufeff")
        self.lines = _LINE_END.split(source.removeprefix("\ufeff"))

    def line(self, number: int) -> str:
        return self.lines[number] if number < len(self.lines) else ""

    def range(self, line: int, start: int, end: int) -> types.Range:
        def position(column: int) -> types.Position:
            units = self.codec.client_num_units(self.line(line)[:column])
            return types.Position(line, units + self.mark_units * (line == 0))

        return types.Range(position(start), position(end))

    def column(self, position: types.Position) -> int:
        units = position.character - self.mark_units * (position.line == 0)
        for column, character in enumerate(self.line(position.line)):
            if units <= 0:
                return column
            units -= self.codec.client_num_units(character)
        return len(self.line(position.line))


class Texts:
    """The files at one moment: open ones from the editor, and others from the disk. Paths are real paths."""

    def __init__(self, unsaved: Mapping[Path, str], uris: Mapping[Path, str], codec: PositionCodec) -> None:
        self.unsaved, self._uris, self._codec = unsaved, uris, codec
        self._read: dict[Path, Text] = {}
        self._paths: dict[str, Path] = {}

    def __getitem__(self, path: Path) -> Text:
        if path not in self._read:
            source = self.unsaved.get(path)
            if source is None and path.is_file():
                with suppress(InputError):
                    source = read_text(path)
            self._read[path] = Text(source or "", self._codec)
        return self._read[path]

    def path(self, at: Location) -> Path:
        if at.file not in self._paths:
            self._paths[at.file] = real_path(at.file)
        return self._paths[at.file]

    def uri(self, path: Path) -> str:
        """An open file keeps the editor's own spelling, which may go through a link."""
        return self._uris.get(path) or path.as_uri()

    def location(self, at: Location) -> types.Location:
        path, column = self.path(at), at.column - 1
        if not column:
            start = types.Position(at.line - 1, 0)
            return types.Location(self.uri(path), types.Range(start, start))
        return types.Location(self.uri(path), self[path].range(at.line - 1, column, column))
