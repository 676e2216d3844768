"""Rows from JSONL, JSON, CSV, TSV and Parquet files, as people and spreadsheets save them."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from cujspec import limits
from cujspec.data import JSON_DECODER, Data, Numeral, integer
from cujspec.diagnostics import Location
from cujspec.errors import InputError
from cujspec.packed import GZIP, PARQUET, Unpackable, kind_of, open_text, parquet_rows, unpacked_size
from cujspec.patterns import LimitExceeded, lazy, match_end
from cujspec.wording import count, listing, quote

LINES_OF_JSON = (".jsonl", ".ndjson")
CELLS = (".csv", ".tsv")
SUFFIXES = (*LINES_OF_JSON, ".json", *CELLS, PARQUET)

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|"}  # The likeliest first.
_HEADER_SEARCH_ROWS = 25
_HEADER_SEARCH_CHARACTERS = limits.MIB
_NOT_UTF_8 = ("the file is not UTF-8 text", 'save it as UTF-8 (in Excel, "CSV UTF-8")')
_NAME_COLUMNS = "name its columns, as in `columns: [prompt, expected]` or `--columns id,output`"
_JSON_GAP = re.compile(r"[\s,]*")
# What a cell of data may be, and a column's name hardly is: a number, a sentence or a long text.
_LIKE_DATA = lazy(r"[-+$€£]?\d[\d.,]*%?|.*\w \w.*[.?!]|.*[。？！]|.{80,}", re.DOTALL)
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

    def __init__(self, at: Location, message: str, mend: str, code: str = "bad-dataset") -> None:
        super().__init__(at, message, mend, code)
        self.at, self.message, self.mend, self.code = at, message, mend, code

    def __str__(self) -> str:
        return f"{self.at}: {self.message}: {self.mend}"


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
    respelt = _respelt(list(keys), wanted)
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
    openings = _openings(text, separators)
    if columns:
        separator, rows_above = _find_columns(openings, columns, separators[0])
    else:
        separator, rows_above = _find_header(openings, wanted, separators[0])
    lines_above = _lines_in(text, separator, rows_above)
    if not columns:
        _require_header(Location(name, lines_above + 1), openings.get(separator, []), rows_above, wanted)
    lines = (each for _, each in _bounded_lines(text, name, lines_above + 1))
    reader = csv.reader(lines, delimiter=separator, strict=True)
    line, number = lines_above + 1, 0
    try:
        typed_header = list(columns) or next(reader, [])
        if any("\0" in cell for cell in typed_header):
            raise TableError(Location(name, line), *_NOT_UTF_8)
        header = _respelt([cell.strip() for cell in typed_header], wanted)
        named = Counter(map(_folded, header))
        # Columns that differ only in case are told apart if the caller wants each.
        asked = Counter(map(_folded, set(wanted)))
        if twice := [column for column in sorted(wanted) if named[_folded(column)] > asked[_folded(column)]]:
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


def _openings(text: TextIO, separators: str) -> dict[str, list[list[str]]]:
    """The first rows, as each separator would part them."""
    openings, head = {}, text.read(_HEADER_SEARCH_CHARACTERS)
    for separator in separators:
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(head), delimiter=separator)
            openings[separator] = list(islice(rows, _HEADER_SEARCH_ROWS))
    return openings


def _find_header(
    openings: Mapping[str, list[list[str]]], wanted: Collection[str], usual: str
) -> tuple[str, int]:
    """The separator, and how many rows stand above the header: the row with most wanted columns."""
    names, candidates = set(map(_folded, wanted)), []
    for preference, (separator, rows) in enumerate(openings.items()):
        for index, row in enumerate(rows):
            if filled := [_folded(cell[:200]) for cell in row if cell.strip()]:
                merit = (len(names.intersection(filled)), len(filled) > 1, -index, len(filled), -preference)
                candidates.append((merit, separator, index))
    return max(candidates)[1:] if candidates else (usual, 0)


def _require_header(at: Location, rows: list[list[str]], place: int, wanted: Collection[str]) -> None:
    """Refuse to take `rows[place]` for the header if it, or a row above it, reads as data that would be lost."""
    header, *below = rows[place:] or [[]]
    names = set(map(_folded, wanted))
    if not names or "\0" in "".join(header):
        return
    named = [cell.strip() for cell in header if _folded(cell) in names]
    others = {index: cell.strip() for index, cell in enumerate(header) if cell.strip() not in (*named, "")}
    # One wanted name may be there by chance, as an answer, if all else in its row is data.
    by_chance = len(named) == 1 and not _is_like_data(named[0]) and all(map(_is_like_data, others.values()))
    for index, cell in others.items() if by_chance or not named else ():
        if _is_like_data(cell) or any(row[index : index + 1] == [cell] for row in below if row != header):
            message = f"the table has no header: its first row holds {quote(cell, 40)}"
            raise TableError(Location(at.file), message, f"{_NAME_COLUMNS}; or add a header", "no-header")
    if named and _has_data_above(rows, place, names):
        message = (
            f"this row holds {quote(named[0], 40)} as a header would, but what is above it reads as data"
        )
        mend = f"if that is a title, put a blank row under it; if it is part of the table, {_NAME_COLUMNS}"
        raise TableError(at, message, mend, "no-header")


def _has_data_above(rows: list[list[str]], place: int, names: set[str]) -> bool:
    """Whether what stands above the supposed header `rows[place]` is more like the table than like a title."""
    header, *below = rows[place:]
    # A blank row sets a title off, unless the table is double-spaced.
    if not place or (not _filled(rows[place - 1]) and all(map(_filled, below[:1]))):
        return False
    table = [row for row in rows[place:] if _filled(row)]
    always, width = set.intersection(*map(_filled, table)), max(map(len, table))
    fitting = [
        row
        for row in rows[:place]
        if always <= (filled := _filled(row))
        and len(filled) >= min(2, len(_filled(header)))
        and max(filled) < width
        and _is_spaced(row) <= any(map(_is_spaced, table))
    ]
    if len(names.intersection(map(_folded, header))) == 1:
        return bool(fitting)
    # Two names are seldom there by chance, so it takes more than a line such as "Model,large" to doubt them.
    shapes = [list(map(_is_like_data, row)) for row in below]
    alike = [shape for row in fitting if (shape := list(map(_is_like_data, row))) in shapes]
    return len(alike) > 1 or any(map(any, alike)) or any(names & set(map(_folded, row)) for row in fitting)


def _filled(row: list[str]) -> set[int]:
    return {index for index, cell in enumerate(row) if cell.strip()}


def _is_like_data(cell: str) -> bool:
    return bool(_LIKE_DATA.fullmatch(cell.strip()[:200]))


def _is_spaced(row: list[str]) -> bool:
    """Whether its separators are those of prose, as in "Answers, March"."""
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])


def _find_columns(
    openings: Mapping[str, list[list[str]]], columns: Sequence[str], usual: str
) -> tuple[str, int]:
    """The separator that gives most rows these columns, and how many rows end with a header that repeats them."""

    def fitting(separator: str) -> int:
        return sum(len(row) >= len(columns) and not any(row[len(columns) :]) for row in openings[separator])

    separator, names = max(openings, key=fitting, default=usual), list(map(_folded, columns))
    rows = openings.get(separator, [])
    for index, row in enumerate(rows):
        if list(map(_folded, row[: len(names)])) == names:
            # Past a row of data, it is only where two files were joined.
            is_past_data = any(len(_filled(above)) > 1 for above in rows[:index])
            if not (is_past_data or (_filled(row) and _has_data_above(rows, index, set(names)))):
                return separator, index + 1
            break
    return separator, 0


def _respelt(columns: list[str], wanted: Collection[str]) -> list[str]:
    absent = {_folded(name): name for name in wanted if name not in columns}
    folded = [_folded(column) for column in columns]
    return [
        absent[key] if key in absent and folded.count(key) == 1 else column
        for column, key in zip(columns, folded, strict=True)
    ]


def _folded(column: str) -> str:
    return "_".join(column.casefold().replace("-", " ").replace("_", " ").split())
