"""Starting a new spec."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cujspec.api.suite import check
from cujspec.emit.draft import Draft, draft_of
from cujspec.emit.render import starter_files, write_new_files, write_text
from cujspec.errors import InputError, SpecError
from cujspec.runs.readers import check_columns
from cujspec.runs.readers.logs import open_log, require_used


class Drafted(NamedTuple):
    files: Sequence[Path]  # The spec first.
    remarks: Sequence[str]  # What was guessed, and what was left out.


def init(folder: Path) -> list[Path]:
    """Write a starter spec with a dataset and sample outputs, and return the files."""
    return write_new_files(folder, starter_files())


def init_from(
    log: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    pick: Mapping[str, str] | None = None,
) -> Drafted:
    """Write a spec, which passes its proof, from the prompts and targets in another tool's log."""
    check_columns(columns or {})
    opened = open_log(Path(log), columns or {}, pick or {})
    if opened is None:
        what = "is not a log" if Path(log).exists() else "does not exist"
        raise InputError(
            f"{os.fspath(log)} {what}: name a log of Inspect AI, lm-evaluation-harness or promptfoo; "
            "a table of tasks needs only `from:` in a spec"
        )
    require_used(pick or {}, [opened])
    draft = _proven(draft_of(opened))
    return Drafted(write_new_files(Path(folder), draft.files()), draft.remarks())


def _proven(draft: Draft) -> Draft:
    """A guess that fails its proof gives way to the next, and the last to an exclusion."""
    with TemporaryDirectory() as scratch:
        while True:
            for name, text in draft.files().items():
                write_text(Path(scratch, name), text)
            checked = check(Path(scratch, draft.spec_name))
            if checked.ok:
                return draft
            failed = {each.task for each in checked.diagnostics if each.severity == "error"}
            if (following := draft.without_guess_for(failed)) == draft:
                raise SpecError(checked.diagnostics)
            draft = following
