"""Grading stored outputs."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cujspec.api.proving import proving
from cujspec.errors import InputError
from cujspec.runs.options import RunOptions, StrPath, as_paths, expanded, takes_run_options
from cujspec.spec.layout import Layout

if TYPE_CHECKING:
    from cujspec.analysis.summary import Summary


@takes_run_options
def score(
    spec: StrPath,
    outputs: StrPath | Sequence[StrPath],
    folder: StrPath,
    *,
    columns: Mapping[str, str] | None = None,
    pick: Mapping[str, str] | None = None,
    header: Sequence[str] = (),
    rows: str | None = None,
    **keywords: Any,
) -> "Summary":
    """Grade files of outputs, other tools' logs, or earlier runs' outputs, into a new run folder.

    `columns` names the files' own columns, as {"id": "task_id"}. `pick` chooses among a log's models,
    prompts, filters or scorers, as {"filter": "strict-match"}. `header` names the columns of a table that
    has none, and `rows` is a JSONPath to the rows of nested JSON. `notify` is told what was skipped.
    """
    options, paths, folder = RunOptions(**keywords), expanded(as_paths(outputs)), Path(folder)
    layout = Layout(columns=tuple(header), rows=rows).checked()
    _check_paths(paths, folder)
    with proving(spec, folder, options) as proof:
        from cujspec.api.scoring import score_files  # It loads while the proof runs.

        return score_files(proof, paths, folder, dict(columns or {}), pick or {}, layout)


def _check_paths(paths: Sequence[Path], folder: Path) -> None:
    if not paths:
        raise InputError("name at least one file of outputs")
    seen = set()
    for path in paths:
        real = Path(os.path.realpath(path))  # `resolve` raises on a loop of links.
        if real.is_relative_to(os.path.realpath(folder)):
            raise InputError(f"the outputs {path} are in the folder to be written: choose another with -o")
        if path.is_fifo():
            raise InputError(f"{path} is a pipe, and outputs are read more than once: save them to a file")
        if real in seen:
            raise InputError(f"{path} is given twice, and would count as further epochs: name it once")
        seen.add(real)
