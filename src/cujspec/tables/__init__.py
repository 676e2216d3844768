"""Rows from JSONL, JSON, CSV, TSV and Parquet files, as people and spreadsheets save them."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TextIO

from cujspec import limits
from cujspec.data import JSON_DECODER, Data, Numeral, integer
from cujspec.diagnostics import Location
from cujspec.packed import GZIP, PARQUET, Unpackable, kind_of, open_text, parquet_rows, unpacked_size
from cujspec.patterns import LimitExceeded, match_end
from cujspec.tables.header import (
    find_columns,
    find_header,
    folded_name,
    openings_of,
    require_header,
    respelt_columns,
)
from cujspec.tables.model import Row, TableError
from cujspec.wording import count, listing

LINES_OF_JSON = (".jsonl", ".ndjson")
CELLS = (".csv", ".tsv")
SUFFIXES = (*LINES_OF_JSON, ".json", *CELLS, PARQUET)

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}  # The likeliest first.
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


def read_rows(
    path: Path,
    wanted: Collection[str] = (),
    content: bytes | None = None,
    *,
    unique_keys: bool = False,
    columns: Sequence[str] = (),
    select: Callable[[Data], Iterable[Data]] | None = None,
    most_bytes: float = math.inf,
) -> Iterator[Row]:
    """The file's rows, by its suffix, or those of `content` in its place. Raises TableError.

    `wanted` are the columns that the caller will look for. They tell the header from a title
    above it, and a column that differs from one only in case or spacing takes its spelling.
    With `unique_keys`, a JSON object that has a key twice is an error. `columns` stands in for a
    header, `select` finds the rows in each JSON document, and `most_bytes` bounds a Parquet file's rows.
    """
    name, suffix = str(path), kind_of(path)
    if content is None and (path.is_dir() or not path.exists()):
        raise TableError(Location(name), "there is no such file", "check its path")
    if suffix not in SUFFIXES:
        raise unknown_kind(path, SUFFIXES)
    if select and suffix in CELLS:
        raise TableError(
            Location(name), f"`rows` is for nested JSON, and this is a {suffix} file", "remove it"
        )
    with readable(path):
        if suffix == PARQUET:
            values = enumerate(parquet_rows(path, content, most_bytes), 1)
            yield from as_rows(Location(name), values, wanted, columns, select)
            return
        if suffix == ".json" and unpacked_size(path, content) > limits.DATASET_BYTES:
            raise TableError(Location(name), "the file is too large to read whole", "save it as JSONL")
        with open_text(path, content) as text:
            if suffix in CELLS:
                yield from _delimited(text, name, wanted, _SEPARATORS[suffix], columns)
                return
            decoder = _UNIQUE_KEYS if unique_keys else JSON_DECODER
            if suffix in LINES_OF_JSON:
                documents = _json_lines(text, name, decoder)
            else:
                documents = _json_values(text, name, decoder, whole=select is not None)
            yield from as_rows(Location(name), documents, wanted, columns, select)


def unknown_kind(path: Path, known: Sequence[str]) -> TableError:
    mend = f"save it as one of {', '.join(known)}; a text file may add {GZIP}"
    return TableError(
        Location(str(path)), f"rows cannot be read from a {kind_of(path) or 'plain'} file", mend
    )


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn a failure to read the file into a TableError."""
    start = Location(str(path))
    try:
        yield
    except Unpackable as fault:
        raise TableError(start, fault.message, fault.mend) from None
    except OSError as error:
        raise TableError(start, f"it cannot be read ({error.strerror})", "check its path") from None
    except UnicodeDecodeError:
        raise TableError(start, *_NOT_UTF_8) from None
    except LimitExceeded as limit:
        raise TableError(start, str(limit), "give `rows` a path with no `..`") from None


def as_rows(
    start: Location,
    documents: Iterable[tuple[int, Data]],
    wanted: Collection[str],
    columns: Sequence[str] = (),
    select: Callable[[Data], Iterable[Data]] | None = None,
) -> Iterator[Row]:
    """The rows in decoded values, which each come with their line."""
    number, document = 0, None
    for line, document in documents:
        for value in select(document) if select else (document,):
            number += 1
            at = Location(start.file, line, start.column, number)
            yield as_row(at, _named(at, value, columns) if columns else value, wanted)
    if select and not number and document is not None:
        top = (
            f"the keys at the top are: {listing(document)}"
            if isinstance(document, dict)
            else "start it with $[*]"
        )
        raise TableError(start, "`rows` selects nothing in this file", f"correct its path; {top}")


def _named(at: Location, value: Data, columns: Sequence[str]) -> dict[str, Data]:
    if not isinstance(value, list):
        raise TableError(at, "`columns` names the items of a list, and this row is none", "remove `columns`")
    if len(value) != len(columns):
        message = f"the row has {count(len(value), 'item')} and `columns` has {len(columns)}"
        raise TableError(at, message, "name every item")
    return {column: item for column, item in zip(columns, value, strict=True) if column}


def as_row(at: Location, value: Data, wanted: Collection[str]) -> Row:
    """One decoded value as a row, with its keys in the spelling of `wanted`."""
    if not isinstance(value, dict):
        mend = 'write each row as {"id": …, …}' + ", or name its items with `columns`" * isinstance(
            value, list
        )
        raise TableError(at, "the row is not a mapping", mend)
    if all(map(value.__contains__, wanted)):
        return Row(at, value)
    keys = _respelt_keys(tuple(value), tuple(wanted))
    return Row(at, value if keys is None else dict(zip(keys, value.values(), strict=True)))


@lru_cache(maxsize=64)
def _respelt_keys(keys: tuple[str, ...], wanted: tuple[str, ...]) -> list[str] | None:
    """None if they stay as they are. Most rows of a file have the same keys."""
    respelt = respelt_columns(list(keys), wanted)
    return None if respelt == list(keys) else respelt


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


def _json_values(
    file: TextIO, name: str, decoder: json.JSONDecoder, *, whole: bool
) -> Iterator[tuple[int, Data]]:
    """The items of an array, of the one array in an object, or a run of objects, with their lines.

    With `whole`, the documents as they stand.
    """
    text = file.read()
    try:
        start = match_end(_SPACE, text, 0)
        first, end = start, len(text)
        if text.startswith("[", start) and not whole:
            decoder.decode(text)  # Only the whole shows a missing bracket or comma.
            start, end = start + 1, text.rindex("]")
        line, counted = 1, 0
        while (start := match_end(_JSON_GAP, text, start)) < end:
            line, counted = line + text.count("\n", counted, start), start
            value, start = decoder.raw_decode(text, start)
            alone = counted == first and match_end(_SPACE, text, start) == len(text)
            for item in _wrapped_rows(value) if alone and not whole else (value,):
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


def _delimited(
    text: TextIO, name: str, wanted: Collection[str], separators: str, columns: Sequence[str]
) -> Iterator[Row]:
    csv.field_size_limit(limits.ROW_BYTES)
    openings = openings_of(text, separators)
    if columns:
        separator, rows_above = find_columns(openings, columns, separators[0])
    else:
        separator, rows_above = find_header(openings, wanted, separators[0])
    lines_above = _lines_in(text, separator, rows_above)
    if not columns:
        require_header(Location(name, lines_above + 1), openings.get(separator, []), rows_above, wanted)
    lines = (each for _, each in _bounded_lines(text, name, lines_above + 1))
    reader = csv.reader(lines, delimiter=separator, strict=True)
    line, number = lines_above + 1, 0
    try:
        typed_header = list(columns) or next(reader, [])
        if any("\0" in cell for cell in typed_header):
            raise TableError(Location(name, line), *_NOT_UTF_8)
        header = respelt_columns([cell.strip() for cell in typed_header], wanted)
        named = Counter(map(folded_name, header))
        # Columns that differ only in case are told apart if the caller wants each.
        asked = Counter(map(folded_name, set(wanted)))
        if twice := [
            column for column in sorted(wanted) if named[folded_name(column)] > asked[folded_name(column)]
        ]:
            raise TableError(Location(name, line), f"two columns are named `{twice[0]}`", "rename one")
        # Files that were joined repeat their header, and the BOM before it. But where the
        # only column has no header, a cell that spells its name is data.
        repeated = None if len(columns) == 1 and not rows_above else typed_header
        line = lines_above + reader.line_num + 1
        for cells in reader:
            if columns and not number and any("\0" in cell for cell in cells):
                raise TableError(Location(name, line), *_NOT_UTF_8)
            if any(map(str.strip, cells)) and [cells[0].strip('\ufeff"'), *cells[1:]] != repeated:
                number += 1
                yield _cells_row(Location(name, line, 1, number), header, cells, separator, bool(columns))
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


def _cells_row(at: Location, header: list[str], cells: list[str], separator: str, is_given: bool) -> Row:
    named = max((index + 1 for index, column in enumerate(header) if column or is_given), default=0)
    if len(cells) < named or any(map(str.strip, cells[named:])):
        message = f"the row has {count(len(cells), 'cell')} and {'`columns`' if is_given else 'the header'} has {named}"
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
