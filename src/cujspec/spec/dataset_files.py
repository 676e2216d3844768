"""The rows of a dataset file, in any of its forms."""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from cujspec import limits
from cujspec.data import Data, from_json
from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import InputError, SpecError
from cujspec.options.placed import PlacedList, SpeltBoolean, unplaced
from cujspec.spec.document import read_text
from cujspec.spec.yaml_tree import parse_yaml
from cujspec.tables import SUFFIXES, Row, TableError, as_row, read_rows

YAML_SUFFIXES = (".yaml", ".yml")


def dataset_rows(
    path: Path, wanted: Collection[str], diagnostics: list[Diagnostic], content: bytes | None = None
) -> Iterator[Row]:
    """The rows of `path`, or of `content` in the form that its suffix names. Raises TableError or SpecError."""
    start, suffix = Location(str(path)), path.suffix.lower()
    if suffix not in (*SUFFIXES, *YAML_SUFFIXES):
        mend = f"save it as one of {', '.join((*SUFFIXES, *YAML_SUFFIXES))}"
        raise TableError(start, f"a dataset cannot be a {suffix or 'plain'} file", mend)
    if content is None and path.stat().st_size > limits.DATASET_BYTES:
        raise TableError(start, f"the dataset is over {limits.DATASET_BYTES // limits.MIB:,} MiB", "split it")
    if suffix in SUFFIXES:
        yield from read_rows(path, wanted, content, unique_keys=True)
        return
    faults: list[Diagnostic] = []
    try:
        text = read_text(path) if content is None else content.decode("utf-8-sig")
        rows = parse_yaml(text, str(path), faults)
    except (InputError, UnicodeDecodeError) as error:
        raise TableError(start, str(error), "mend the file") from None
    if has_errors(faults):
        raise SpecError(faults)
    diagnostics += faults
    if rows is None:
        return
    if not isinstance(rows, PlacedList):
        raise TableError(start, "a YAML dataset is a list of rows", "start each row with `- `")
    for index, row in enumerate(rows):
        if isinstance(row, dict):
            row = {
                key: cell if isinstance(cell, SpeltBoolean) else unplaced(cell) for key, cell in row.items()
            }
        yield as_row(rows.places[index]._replace(row=index + 1), row, wanted)


def list_in_cell(cell: Data) -> Data:
    """The list that a cell of text spells, as JSON or as pandas saves one; otherwise the cell."""
    if isinstance(cell, str) and cell.strip().startswith("[") and cell.strip().endswith("]"):
        with suppress(ValueError):
            return from_json(cell)
        # NumPy leaves out the commas, and Python would join its strings into one.
        if "' '" not in cell and "'\n" not in cell:
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                items = ast.literal_eval(cell.strip())
                if isinstance(items, list) and all(isinstance(item, str | int | float) for item in items):
                    return unplaced(items)
    return cell
