"""What every reader of stored outputs offers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol, TypeAlias

from cujspec.data import Data
from cujspec.metrics import QUANTITIES

COLUMNS = ("id", "epoch", "output", "error", *QUANTITIES)

# Line, id, epoch, output, error, and further members for the record, such as another tool's own
# score. All are as the file has them, and the intake checks them. `error` may be a Failure.
StoredRow: TypeAlias = tuple[int, Data, Data, Data, Data, Mapping[str, Data] | None]


class Source(Protocol):
    @property
    def files(self) -> Sequence[Path]:
        """The files that are read. `resume` refuses if one has changed."""

    @property
    def folder(self) -> Path | None:
        """What a `{dir: PATH}` output is relative to, or None if there can be none."""

    def place(self, line: int) -> str:
        """Where a row is, for a message."""

    def rows(self) -> Iterator[StoredRow]:
        """The rows from the start. Raises InputError."""
