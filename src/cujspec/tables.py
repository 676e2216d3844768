"""Rows from JSONL, JSON, CSV and TSV files, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from cujspec import limits
from cujspec.data import JSON_DECODER, Data, Numeral, integer
from cujspec.diagnostics import Location
from cujspec.errors import InputError
from cujspec.patterns import match_end
from cujspec.wording import count

LINES_OF_JSON = (".jsonl", ".ndjson")
CELLS = (".csv", ".tsv")
SUFFIXES = (*LINES_OF_JSON, ".json", *CELLS)

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}  # The likeliest first.
_HEADER_SEARCH_ROWS = 25
_HEADER_SEARCH_CHARACTERS = limits.MIB
_NOT_UTF_8 = ("the file is not UTF-8 text", 'save it as UTF-8 (in Excel, "CSV UTF-8")')
_JSON_GAP = re.compile(r"[\s,]*")
_SPACE = re.compile(r"\s*")


def _without_repeats(pairs: list[tuple[str, Data]]) -> dict[str, Data]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(
            f"the key `{Counter(key for key, _ in pairs).most_common(1)[0][0]}` is written twice"
        )
    return members


_UNIQUE_KEYS = json.JSONDecoder(parse_float=Numeral, parse_int=integer, object_pairs_hook=_without_repeats)


class Row(NamedTuple):
    at: Location
    cells: Mapping[str, Data]


class TableError(InputError):
    """A file that cannot be read as rows."""

    def __init__(self, at: Location, message: str, mend: str) -> None:
        super().__init__(at, message, mend)
        self.at, self.message, self.mend = at, message, mend

    def __str__(self) -> str:
        return f"{self.at}: {self.message}: {self.mend}"


def read_rows(
    path: Path, wanted: Collection[str] = (), content: bytes | None = None, *, unique_keys: bool = False
) -> Iterator[Row]:
    """The file's rows, by its suffix, or those of `content` in its place. Raises TableError.

    `wanted` are the columns that the caller will look for. They tell the header from a title
    above it, and a column that differs from one only in case or spacing takes its spelling.
    With `unique_keys`, a JSON object that has a key twice is an error.
    """
    name, suffix = str(path), path.suffix.lower()
    if content is None and (path.is_dir() or not path.exists()):
        raise TableError(Location(name), "there is no such file", "check its path")
    if suffix == ".json" and content is None and path.stat().st_size > limits.DATASET_BYTES:
        raise TableError(Location(name), "the file is too large to read whole", "save it as JSONL")
    if suffix not in SUFFIXES:
        mend = f"save it as one of {', '.join(SUFFIXES)}"
        raise TableError(Location(name), f"rows cannot be read from a {suffix or 'plain'} file", mend)
    try:
        with io.TextIOWrapper(
            path.open("rb") if content is None else io.BytesIO(content), "utf-8-sig"
        ) as text:
            if suffix in CELLS:
                yield from _delimited(text, name, wanted, _SEPARATORS[suffix])
                return
            decoder = _UNIQUE_KEYS if unique_keys else JSON_DECODER
            read = _json_lines if suffix in LINES_OF_JSON else _json_values
            for number, (line, value) in enumerate(read(text, name, decoder), 1):
                yield as_row(Location(name, line, 1, number), value, wanted)
    except OSError as error:
        raise TableError(Location(name), f"it cannot be read ({error.strerror})", "check its path") from None
    except UnicodeDecodeError:
        raise TableError(Location(name), *_NOT_UTF_8) from None


def as_row(at: Location, value: Data, wanted: Collection[str]) -> Row:
    """One decoded value as a row, with its keys in the spelling of `wanted`."""
    if not isinstance(value, dict):
        raise TableError(at, "the row is not a mapping", 'write each row as {"id": …, …}')
    if all(name in value for name in wanted):
        return Row(at, value)
    return Row(at, dict(zip(_respelt(list(value), wanted), value.values(), strict=True)))


def decode_line(line: str, at: Location, decoder: json.JSONDecoder = JSON_DECODER) -> Data:
    """One line of a JSONL file. Raises TableError."""
    try:
        return decoder.decode(line)
    except (ValueError, RecursionError) as error:
        mend = "mend the line; a .jsonl file holds one whole JSON object on each"
        raise _bad_json(error, at._replace(column=getattr(error, "colno", 1)), mend) from None


def _bounded_lines(text: TextIO, name: str, first: int = 1) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(limits.ROW_BYTES), ""), first):
        if len(line) == limits.ROW_BYTES:
            raise _too_long(Location(name, number))
        yield number, line


def _json_lines(text: TextIO, name: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Data]]:
    for number, line in _bounded_lines(text, name):
        if not line.isspace():
            yield number, decode_line(line.rstrip(), Location(name, number), decoder)


def _too_long(at: Location) -> TableError:
    return TableError(at, f"the row is over {limits.ROW_BYTES // limits.MIB} MiB", "shorten it")


def _json_values(file: TextIO, name: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Data]]:
    """The items of an array, of the one array in an object, or a run of objects, with their lines."""
    text = file.read()
    try:
        start = match_end(_SPACE, text, 0)
        first, end = start, len(text)
        if text.startswith("[", start):
            decoder.decode(text)  # Only the whole shows a missing bracket or comma.
            start, end = start + 1, text.rindex("]")
        line, counted = 1, 0
        while (start := match_end(_JSON_GAP, text, start)) < end:
            line, counted = line + text.count("\n", counted, start), start
            value, start = decoder.raw_decode(text, start)
            alone = counted == first and match_end(_SPACE, text, start) == len(text)
            for item in _wrapped_rows(value) if alone else (value,):
                yield line, item
    except (ValueError, RecursionError) as error:
        at = Location(name, getattr(error, "lineno", 1), getattr(error, "colno", 1))
        raise _bad_json(error, at, "mend the JSON there") from None


def _wrapped_rows(value: Data) -> list[Data]:
    """The rows in a wrapper such as {"data": [...]}; otherwise the value is the one row."""
    members = value.values() if isinstance(value, dict) and "id" not in value else ()
    tables = [
        each for each in members if isinstance(each, list) and all(isinstance(row, dict) for row in each)
    ]
    return tables[0] if len(tables) == 1 else [value]


def _bad_json(error: Exception, at: Location, mend: str) -> TableError:
    why = getattr(error, "msg", str(error))
    if isinstance(error, RecursionError):
        why = "it is nested too deeply"
    return TableError(at, f"this is not valid JSON ({why})", mend)


def _delimited(text: TextIO, name: str, wanted: Collection[str], separators: str) -> Iterator[Row]:
    csv.field_size_limit(limits.ROW_BYTES)
    separator, rows_above = _find_header(text, wanted, separators)
    lines_above = _lines_in(text, separator, rows_above)
    lines = (each for _, each in _bounded_lines(text, name, lines_above + 1))
    reader = csv.reader(lines, delimiter=separator, strict=True)
    line, number = lines_above + 1, 0
    try:
        typed_header = next(reader, [])
        if any("\0" in cell for cell in typed_header):
            raise TableError(Location(name, line), *_NOT_UTF_8)
        header = _respelt([cell.strip() for cell in typed_header], wanted)
        named = Counter(map(_folded, header))
        # Columns that differ only in case are told apart if the caller wants each.
        asked = Counter(map(_folded, set(wanted)))
        if twice := [column for column in sorted(wanted) if named[_folded(column)] > asked[_folded(column)]]:
            raise TableError(Location(name, line), f"two columns are named `{twice[0]}`", "rename one")
        line = lines_above + reader.line_num + 1
        for cells in reader:
            # Files that were joined repeat their header, and the BOM before it.
            if any(map(str.strip, cells)) and [cells[0].strip('\ufeff"'), *cells[1:]] != typed_header:
                number += 1
                yield _cells_row(Location(name, line, 1, number), header, cells, separator)
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise _too_long(Location(name, line)) from None
        mend = 'close the quoted cell, and write a quote inside one as ""'
        raise TableError(Location(name, line), f"the quotes in this row are broken ({error})", mend) from None


def _lines_in(text: TextIO, separator: str, rows: int) -> int:
    """Move past the first `rows` rows, and return how many lines they take."""
    text.seek(0)
    reader = csv.reader(iter(text.readline, ""), delimiter=separator)
    for _ in islice(reader, rows):
        pass
    return reader.line_num


def _cells_row(at: Location, header: list[str], cells: list[str], separator: str) -> Row:
    named = max((index + 1 for index, column in enumerate(header) if column), default=0)
    if len(cells) < named or any(map(str.strip, cells[named:])):
        message = f"the row has {count(len(cells), 'cell')} and the header has {named}"
        too_many = f"put double quotes around a cell that holds {separator!r}"
        mend = too_many if len(cells) > named else "add the missing cells, or remove the line if it is no row"
        raise TableError(at, message, mend)
    if separator == "\t" and any(_holds_rows(cell, len(header)) for cell in cells):
        message = 'a cell that starts with " runs on over what look like further rows'
        raise TableError(
            at, message, 'put that cell in quotes and write its own as "", or save the file as JSONL'
        )
    return Row(at, {column: cell for column, cell in zip(header, cells, strict=False) if column})


def _holds_rows(cell: str, columns: int) -> bool:
    """Many tools write TSV with no quoting, so that a cell's own quote reads as the start of a quoted one."""
    breaks = cell.count("\n")
    return breaks > 0 and cell.count("\t") == breaks * (columns - 1) > 0 and "\n\t" not in cell


def _find_header(text: TextIO, wanted: Collection[str], separators: str) -> tuple[str, int]:
    """The separator, and how many rows stand above the header: the row with most wanted columns."""
    names = set(map(_folded, wanted))
    candidates, head = [], text.read(_HEADER_SEARCH_CHARACTERS)
    for preference, separator in enumerate(separators):
        try:
            rows = list(islice(csv.reader(io.StringIO(head), delimiter=separator), _HEADER_SEARCH_ROWS))
        except csv.Error:
            continue
        for index, row in enumerate(rows):
            if filled := {_folded(cell) for cell in row if cell.strip() and len(cell) < 200}:
                merit = (len(filled & names), len(filled) > 1, -index, len(filled), -preference)
                candidates.append((merit, separator, index))
    return max(candidates)[1:] if candidates else (separators[0], 0)


def _respelt(columns: list[str], wanted: Collection[str]) -> list[str]:
    absent = {_folded(name): name for name in wanted if name not in columns}
    folded = [_folded(column) for column in columns]
    return [
        absent[key] if key in absent and folded.count(key) == 1 else column
        for column, key in zip(columns, folded, strict=True)
    ]


def _folded(column: str) -> str:
    return "_".join(column.casefold().replace("-", " ").replace("_", " ").split())
