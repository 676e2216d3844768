"""Outputs as rows: of a JSONL, JSON, CSV, TSV or Parquet file, or in memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cujspec import limits
from cujspec.data import JSON_DECODER, Data
from cujspec.diagnostics import Location
from cujspec.errors import InputError
from cujspec.metrics import QUANTITIES
from cujspec.packed import PARQUET, kind_of, open_text
from cujspec.runs.readers.source import COLUMNS, Source, StoredRow
from cujspec.runs.store.records import RUN_MARK
from cujspec.spec.layout import AS_IT_SAYS, Layout
from cujspec.tables import LINES_OF_JSON, as_row, read_rows, readable
from cujspec.wording import closest, listing

_NO_ERROR = {"", "null", "none", "nan", "na", "<na>", "n/a", "#n/a", "false", "0", "0.0", "-", "{}", "[]"}
_INSTANCE, _PATCH = "instance_id", "model_patch"  # Together, they make a row of SWE-bench's predictions.
# Only ever suggested: a guess at a column could grade the wrong one.
_OTHER_NAMES = {
    "id": ("task_id", "sample_id", "question_id", "instance_id", "custom_id"),
    "output": (
        "completion",
        "response",
        "prediction",
        "generation",
        "reply",
        "messages",
        "model_patch",
        "text",
    ),
}
# Members of a row that was copied out of a run's own files: the intake lets it decide no gate.
COPIED = {"copied": True}
_OF_A_RUN = (
    {RUN_MARK},
    {"epoch", "status", "strict", "parts", "failure_mode"},
    {"epoch", "attempt", "seconds", "stderr"},  # These two are as the first release saved outputs.
    {"epoch", "attempt", "seconds", "ending"},
)
REPORT_COLUMNS = (
    *("id", "epoch", "lane", "split", "status", "reason", "score", "strict"),
    *("answer", "expected", "explanation", "failure_mode", "output"),
)


@dataclass(frozen=True)
class Table:
    path: Path
    columns: Mapping[str, str]
    layout: Layout = AS_IT_SAYS

    @property
    def files(self) -> Sequence[Path]:
        return (self.path,)

    @property
    def folder(self) -> Path:
        return self.path.parent

    def place(self, line: int) -> str:
        return f"{self.path}, row {line}" if self._by_row else f"{self.path}:{line}"

    @property
    def _by_row(self) -> bool:
        """Whether a line would not tell one row from the next."""
        return self.layout.rows is not None or kind_of(self.path) == PARQUET

    def rows(self) -> Iterator[StoredRow]:
        return _stored_rows(self, self._cells(), self.columns)

    def _cells(self) -> Iterator[tuple[int, Data]]:
        done = 0
        if kind_of(self.path) in LINES_OF_JSON and self.layout == AS_IT_SAYS:
            # Well-formed lines take this tight loop. At any other, the general reader takes over.
            scan, most = JSON_DECODER.raw_decode, limits.ROW_BYTES
            with readable(self.path), open_text(self.path) as text:
                try:
                    while line := text.readline(most):
                        if not line.isspace():
                            value, end = scan(line)
                            if line[end:].strip() or len(line) == most:
                                break
                            yield done + 1, value
                        done += 1
                    else:
                        return
                except (ValueError, RecursionError):
                    pass
        by_row, layout = self._by_row, self.layout
        for at, cells in read_rows(
            self.path, _names(self.columns), columns=layout.columns, select=layout.select
        ):
            if all(column in cells for column in REPORT_COLUMNS):
                raise InputError(
                    f"{self.path} is a CSV report, whose outputs were altered to be safe in a spreadsheet: "
                    "give the run's folder in its place"
                )
            if cells and all(isinstance(each, dict) and _PATCH in each for each in cells.values()):
                yield from ((at.line, {_INSTANCE: key, **each}) for key, each in cells.items())
            elif by_row:
                yield at.row or 0, cells
            elif at.line > done:
                yield at.line, cells


@dataclass(frozen=True)
class InMemory:
    values: Iterable[Mapping[str, Data]]
    files: Sequence[Path] = ()
    folder: Path = Path()

    def place(self, line: int) -> str:
        return f"row {line}"

    def rows(self) -> Iterator[StoredRow]:
        values = (dict(each) if isinstance(each, Mapping) else each for each in self.values)
        return _stored_rows(self, enumerate(values, 1), {})


def _names(columns: Mapping[str, str]) -> list[str]:
    return [columns.get(name, name) for name in COLUMNS]


def _stored_rows(
    source: Source, rows: Iterable[tuple[int, Data]], columns: Mapping[str, str]
) -> Iterator[StoredRow]:
    names = _names(columns)
    id_, epoch, output, error, *of_usage = names
    unseen = dict(columns)  # Mapped columns that no row has had yet.
    plain: set[str] = set()  # Keys known to need no respelling.
    cells: Data = {}
    more: Data = None
    copied: dict[str, bool] = {}
    usage: dict[str, str] = {}  # Those of its columns that some row has had, so that others cost nothing.
    for line, cells in rows:
        if type(cells) is not dict:
            raise InputError(
                f'{source.place(line)}: the row is not a mapping: write it as {{"id": …, "output": …}}'
            )
        if not plain.issuperset(cells):
            if any(members <= cells.keys() for members in _OF_A_RUN):
                more = copied = COPIED
            if all(as_row(Location(""), {str(key): None}, names).cells.keys() == {key} for key in cells):
                plain.update(cells)
            else:
                cells = as_row(Location(""), {str(key): cell for key, cell in cells.items()}, names).cells
            if _INSTANCE in cells and _PATCH in cells:
                id_ = columns.get("id", "id" if "id" in cells else _INSTANCE)
                output = columns.get("output", "output" if "output" in cells else _PATCH)
            usage |= {
                name: column for name, column in zip(QUANTITIES, of_usage, strict=True) if column in cells
            }
        if id_ not in cells:
            raise _no_column(source, line, "id", id_, cells)
        if output not in cells and not is_error(cells.get(error)):
            raise _no_column(source, line, "output", output, cells)
        if unseen:
            unseen = {name: column for name, column in unseen.items() if column not in cells}
        if usage:
            more = copied | {name: cells.get(column) for name, column in usage.items()}
        yield line, cells[id_], cells.get(epoch), cells.get(output), cells.get(error), more
    for name in ("epoch", *QUANTITIES):
        if cells and name in unseen:
            raise _no_column(source, 1, name, unseen[name], cells)


def is_error(cell: Data) -> bool:
    """Whether an `error` cell reports one. Tools have many ways to write that it does not."""
    if isinstance(cell, str):
        return cell.strip().lower() not in _NO_ERROR
    return bool(cell) and cell == cell  # NaN is how pandas writes an empty cell.


def _no_column(source: Source, line: int, name: str, column: str, cells: Mapping[str, Data]) -> InputError:
    usual = (other for other in _OTHER_NAMES.get(name, ()) if other in cells)
    guess = next(usual, None) or closest(column, cells)
    has = f"it has {listing(map(str, cells))}" if cells else "it is empty"
    if source.files:
        mend = f"name the column with --map {name}={guess or 'COLUMN'}"
    else:
        mend = f"rename `{guess}` to `{name}`" if guess else "add it"
    return InputError(f"{source.place(line)}: the row has no `{column}` ({has}): {mend}")
