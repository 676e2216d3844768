"""Where a file keeps its rows, and what they are called, when it does not say so itself."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.graders.output.paths import Place, matches, path_fault
from cujspec.graders.output.source import PATH_MEND
from cujspec.options import Fault, Options, option
from cujspec.wording import quote


@dataclass(frozen=True, kw_only=True)
class Layout(Options):
    """How to read a file of rows."""

    columns: tuple[str, ...] = option(
        "With `from`: the names of the columns, for a table with no header.", ()
    )
    rows: str | None = option("With `from`: a JSONPath to the rows in nested JSON, such as $.data[*].", None)

    def faults(self) -> Iterator[Fault]:
        for name, times in Counter(filter(None, self.columns)).items():
            if times > 1:
                yield Fault("columns", f"two columns are named `{name}`", "rename one")
        if self.rows is not None and (fault := path_fault(self.rows)):
            yield Fault("rows", f"{quote(self.rows)} is not a JSONPath: {fault}", PATH_MEND, "invalid-path")

    def checked(self) -> "Layout":
        """Raises InputError."""
        for fault in self.faults():
            raise InputError(f"--{fault.key}: {fault.message}: {fault.mend}")
        return self

    @property
    def select(self) -> Callable[[Data], Iterator[Data]] | None:
        """The function from a document to its rows, if they are nested."""
        return None if self.rows is None else partial(_rows_at, self.rows)


AS_IT_SAYS = Layout()


def _rows_at(path: str, document: Data) -> Iterator[Data]:
    """What the path selects, each row with the members of the objects around it. A list of rows is its rows."""
    around: dict[Place, dict[str, Data]] = {}
    for place, value in matches(path, document):
        if isinstance(value, list) and all(isinstance(each, dict | list) for each in value):
            found = [((*place, index), row) for index, row in enumerate(value)]
        else:
            found = [(place, value)]
        for where, row in found:
            if isinstance(row, dict) and where:
                if where[:-1] not in around:
                    around[where[:-1]] = _inherited(document, where[:-1])
                row = around[where[:-1]] | row
            yield row


def _inherited(value: Data, place: Place) -> dict[str, Data]:
    """The nearest wins. An outer `id` names something larger than the row."""
    members: dict[str, Data] = {}
    for step in place:
        if isinstance(value, Mapping) and not isinstance(value[step], Mapping):
            members |= {key: item for key, item in value.items() if key not in (step, "id")}
        elif isinstance(value, Mapping):  # The others may be rows' parents too, keyed by name.
            members |= {
                key: item for key, item in value.items() if key != "id" and not isinstance(item, Mapping)
            }
        value = value[step]
    return members


def files_matching(folder: Path, pattern: str) -> list[Path]:
    """The files that match a glob, sorted alike on every system."""
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob takes in hidden files)
    found = {Path(os.path.normpath(folder / name)) for name in names}
    return sorted(filter(Path.is_file, found), key=Path.as_posix)
