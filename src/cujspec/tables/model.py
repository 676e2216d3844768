"""A row of a table, and the error for a file that has none."""

from collections.abc import Mapping
from typing import NamedTuple

from cujspec.data import Data
from cujspec.diagnostics import Location
from cujspec.errors import InputError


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
