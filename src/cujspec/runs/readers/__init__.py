"""Readers of stored outputs: an earlier run, another tool's log, or a table."""

from collections.abc import Mapping
from pathlib import Path

from cujspec.errors import InputError
from cujspec.runs.readers.earlier_run import open_earlier_run
from cujspec.runs.readers.logs import log_members as log_members
from cujspec.runs.readers.logs import open_log
from cujspec.runs.readers.source import COLUMNS, Source
from cujspec.runs.readers.table import Table
from cujspec.spec.layout import AS_IT_SAYS, Layout
from cujspec.spec.model import Suite
from cujspec.wording import suggest


def open_source(
    path: Path, columns: Mapping[str, str], suite: Suite, pick: Mapping[str, str], layout: Layout = AS_IT_SAYS
) -> Source:
    """`columns` gives the file's own name for any of id, epoch, output and error."""
    check_columns(columns)
    if str(path) == "-":
        raise InputError(
            "outputs cannot be read from stdin, since `resume` needs them again: save them to a file"
        )
    if not path.exists():
        raise InputError(f"{path}: there is no such file of outputs: check its path")
    if layout != AS_IT_SAYS and path.is_file():
        return Table(path, columns, layout)
    if source := open_earlier_run(path, columns, suite) or open_log(path, columns, pick):
        return source
    if path.is_dir():
        raise InputError(f"{path} is a folder, and not a run: name the files of outputs in it")
    return Table(path, columns)


def check_columns(columns: Mapping[str, str]) -> None:
    for name in columns:
        if name not in COLUMNS:
            hint = suggest(name, COLUMNS, "names before `=`")
            raise InputError(
                f"--map takes NAME=COLUMN, as in id=task_id, and `{name}` is no such name: {hint}"
            )
