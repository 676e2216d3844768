"""The outputs that a run folder keeps, to be graded again under another spec."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cujspec.errors import CujspecError, InputError
from cujspec.runs import layout
from cujspec.runs.cells import CellSet
from cujspec.runs.folder import is_run, read_config
from cujspec.runs.journal import last_of_each_cell
from cujspec.runs.owner import owner_of
from cujspec.runs.readers.source import Source, StoredRow
from cujspec.runs.records import saved_output, unsealed

if TYPE_CHECKING:
    from cujspec.sealing import Key

# Members of a row that holds a sealed task's output: the intake keeps it from any open task.
SEALED = {"sealed": True}


def open_earlier_run(path: Path, columns: Mapping[str, str], key: "Key | None") -> Source | None:
    # The run's own files hold repeated, cut-off and encrypted lines, so they are read only as a run.
    folder = path.parent if path.name in (layout.OUTPUTS, layout.STATUS) else path
    if not is_run(folder):
        return None
    read_config(folder)
    if (owner := owner_of(folder)) and owner.live:
        raise CujspecError(f"the run {folder} is still being written by {owner}: wait for it to end")
    if columns:
        raise InputError(f"{folder} is a run, whose columns have their usual names: leave out --map")
    return EarlierRun(folder, key)


@dataclass(frozen=True)
class EarlierRun:
    path: Path
    key: "Key | None"
    folder: None = None

    @property
    def files(self) -> Sequence[Path]:
        return [file for name in (layout.OUTPUTS, layout.STATUS) if (file := self.path / name).exists()]

    def place(self, line: int) -> str:
        return str(self.path)

    def rows(self) -> Iterator[StoredRow]:
        seen = CellSet()
        for file in self.files:
            for number, record in enumerate(last_of_each_cell(file), 1):
                if seen.add(record["id"], record["epoch"]):
                    task_id, epoch, output, failure, logged = saved_output(unsealed(record, self.key))
                    yield number, task_id, epoch, output, failure, SEALED if "sealed" in record else logged
