"""The rows of a dataset file, in any of its forms."""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from cujspec import limits
from cujspec.data import Data, from_json
from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import SpecError
from cujspec.graders.output.python_literals import quiet_parser
from cujspec.options.placed import PlacedList, SpeltBoolean, unplaced
from cujspec.packed import PARQUET, is_gzip, kind_of, open_text, unpacked_size
from cujspec.spec.layout import AS_IT_SAYS, Layout
from cujspec.spec.unsaved import unsaved_bytes
from cujspec.spec.yaml_tree import parse_yaml
from cujspec.tables import SUFFIXES, as_rows, read_rows, readable, unknown_kind
from cujspec.tables.model import Row, TableError

YAML_SUFFIXES = (".yaml", ".yml")


def dataset_rows(
    path: Path,
    wanted: Collection[str],
    diagnostics: list[Diagnostic],
    content: bytes | None = None,
    layout: Layout = AS_IT_SAYS,
) -> Iterator[Row]:
    """The rows of `path`, or of `content` in the form that its suffix names. Raises TableError or SpecError."""
    start, suffix = Location(str(path)), kind_of(path)
    if suffix not in (*SUFFIXES, *YAML_SUFFIXES):
        raise unknown_kind(path, (*SUFFIXES, *YAML_SUFFIXES))
    if content is None and suffix != PARQUET and not is_gzip(path):
        content = unsaved_bytes(path)
    most = limits.DATASET_BYTES if suffix in SUFFIXES else limits.SPEC_BYTES
    with readable(path):
        if unpacked_size(path, content) > most:
            raise TableError(start, f"the dataset is over {most // limits.MIB:,} MiB", "split it")
        if suffix in YAML_SUFFIXES:
            with open_text(path, content) as text:
                yield from _yaml_rows(text.read(), start, wanted, diagnostics, layout)
            return
    yield from read_rows(
        path, wanted, content, unique_keys=True, columns=layout.columns, select=layout.select, most_bytes=most
    )


def _yaml_rows(
    text: str, start: Location, wanted: Collection[str], diagnostics: list[Diagnostic], layout: Layout
) -> Iterator[Row]:
    faults: list[Diagnostic] = []
    rows = parse_yaml(text, start.file, faults)
    if has_errors(faults):
        raise SpecError(faults)
    diagnostics += faults
    if rows is None:
        return
    if layout.select:
        documents = [(1, rows)]
    elif isinstance(rows, PlacedList):
        documents = [(rows.places[index].line, row) for index, row in enumerate(rows)]
        start = rows.places.get(0, start)
    else:
        raise TableError(start, "a YAML dataset is a list of rows", "start each row with `- `, or set `rows`")
    for at, cells in as_rows(start, documents, wanted, layout.columns, layout.select):
        yield Row(
            at,
            {key: cell if isinstance(cell, SpeltBoolean) else unplaced(cell) for key, cell in cells.items()},
        )


def list_in_cell(cell: Data) -> Data:
    """The list that a cell of text spells, as JSON or as pandas saves one; otherwise the cell."""
    if isinstance(cell, str) and cell.strip().startswith("[") and cell.strip().endswith("]"):
        with suppress(ValueError):
            return from_json(cell)
        # NumPy leaves out the commas, and Python would join its strings into one.
        if "' '" not in cell and "'\n" not in cell:
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError), quiet_parser():
                items = ast.literal_eval(cell.strip())
                if isinstance(items, list) and all(isinstance(item, str | int | float) for item in items):
                    return unplaced(items)
    return cell
