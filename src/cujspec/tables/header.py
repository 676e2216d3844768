"""A table's header: which row it is, with which separator, and how it spells the wanted columns."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TextIO

from cujspec import limits
from cujspec.diagnostics import Location
from cujspec.patterns import lazy
from cujspec.tables.model import TableError
from cujspec.wording import quote

_HEADER_SEARCH_ROWS = 25
_HEADER_SEARCH_CHARACTERS = limits.MIB
_NAME_COLUMNS = "name its columns, as in `columns: [prompt, expected]` or `--columns id,output`"
# What a cell of data may be, and a column's name hardly is: a number, a sentence or a long text.
_LIKE_DATA = lazy(r"[-+$€£]?\d[\d.,]*%?|.*\w \w.*[.?!]|.*[。？！]|.{80,}", re.DOTALL)


def openings_of(text: TextIO, separators: str) -> dict[str, list[list[str]]]:
    """The first rows, as each separator would part them."""
    openings, head = {}, text.read(_HEADER_SEARCH_CHARACTERS)
    for separator in separators:
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(head), delimiter=separator)
            openings[separator] = list(islice(rows, _HEADER_SEARCH_ROWS))
    return openings


def find_header(
    openings: Mapping[str, list[list[str]]], wanted: Collection[str], usual: str
) -> tuple[str, int]:
    """The separator, and how many rows stand above the header: the row with most wanted columns."""
    names, candidates = set(map(folded_name, wanted)), []
    for preference, (separator, rows) in enumerate(openings.items()):
        for index, row in enumerate(rows):
            if filled := [folded_name(cell[:200]) for cell in row if cell.strip()]:
                merit = (len(names.intersection(filled)), len(filled) > 1, -index, len(filled), -preference)
                candidates.append((merit, separator, index))
    return max(candidates)[1:] if candidates else (usual, 0)


def require_header(at: Location, rows: list[list[str]], place: int, wanted: Collection[str]) -> None:
    """Refuse to take `rows[place]` for the header if it, or a row above it, reads as data that would be lost."""
    header, *below = rows[place:] or [[]]
    names = set(map(folded_name, wanted))
    if not names or "\0" in "".join(header):
        return
    named = [cell.strip() for cell in header if folded_name(cell) in names]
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
    if len(names.intersection(map(folded_name, header))) == 1:
        return bool(fitting)
    # Two names are seldom there by chance, so it takes more than a line such as "Model,large" to doubt them.
    shapes = [list(map(_is_like_data, row)) for row in below]
    alike = [shape for row in fitting if (shape := list(map(_is_like_data, row))) in shapes]
    return (
        len(alike) > 1 or any(map(any, alike)) or any(names & set(map(folded_name, row)) for row in fitting)
    )


def _filled(row: list[str]) -> set[int]:
    return {index for index, cell in enumerate(row) if cell.strip()}


def _is_like_data(cell: str) -> bool:
    return bool(_LIKE_DATA.fullmatch(cell.strip()[:200]))


def _is_spaced(row: list[str]) -> bool:
    """Whether its separators are those of prose, as in "Answers, March"."""
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])


def find_columns(
    openings: Mapping[str, list[list[str]]], columns: Sequence[str], usual: str
) -> tuple[str, int]:
    """The separator that gives most rows these columns, and how many rows end with a header that repeats them."""

    def fitting(separator: str) -> int:
        return sum(len(row) >= len(columns) and not any(row[len(columns) :]) for row in openings[separator])

    separator, names = max(openings, key=fitting, default=usual), list(map(folded_name, columns))
    rows = openings.get(separator, [])
    for index, row in enumerate(rows):
        if list(map(folded_name, row[: len(names)])) == names:
            # Past a row of data, it is only where two files were joined.
            is_past_data = any(len(_filled(above)) > 1 for above in rows[:index])
            if not (is_past_data or (_filled(row) and _has_data_above(rows, index, set(names)))):
                return separator, index + 1
            break
    return separator, 0


def respelt_columns(columns: list[str], wanted: Collection[str]) -> list[str]:
    absent = {folded_name(name): name for name in wanted if name not in columns}
    folded = [folded_name(column) for column in columns]
    return [
        absent[key] if key in absent and folded.count(key) == 1 else column
        for column, key in zip(columns, folded, strict=True)
    ]


def folded_name(column: str) -> str:
    return "_".join(column.casefold().replace("-", " ").replace("_", " ").split())
