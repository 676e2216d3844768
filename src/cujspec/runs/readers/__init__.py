"""Readers of stored outputs. A new kind of file is one module and one line in `_READERS`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.runs.readers.earlier_run import open_earlier_run
from cujspec.runs.readers.source import COLUMNS, Source
from cujspec.runs.readers.table import open_table
from cujspec.wording import suggest

if TYPE_CHECKING:
    from cujspec.sealing import Key

# Each returns None for a path that is not of its kind.
_READERS: tuple[Callable[[Path, Mapping[str, str], "Key | None"], Source | None], ...] = (
    open_earlier_run,
    open_table,
)


def open_source(path: Path, columns: Mapping[str, str], key: "Key | None", pick: Mapping[str, str]) -> Source:
    """`columns` gives the file's own name for any of id, epoch, output and error."""
    for name in columns:
        if name not in COLUMNS:
            hint = suggest(name, COLUMNS, "names before `=`")
            raise InputError(
                f"--map takes NAME=COLUMN, as in id=task_id, and `{name}` is no such name: {hint}"
            )
    if not path.exists():
        raise InputError(f"{path}: there is no such file of outputs: check its path")
    for reader in _READERS:
        if (source := reader(path, columns, key)) is not None:
            return source
    raise InputError(f"{path} is a folder, and not a run: name the files of outputs in it")


def log_members(
    sources: Sequence[Source], pick: Mapping[str, str], planned_epochs: int, *, exploratory: bool
) -> dict[str, Data]:
    """What a run's config keeps of the logs among its sources."""
    return {"pick": dict(pick)}
