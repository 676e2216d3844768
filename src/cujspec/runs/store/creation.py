"""Starting a run folder, so that a kill at any moment leaves one that can be finished or started again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cujspec.analysis.tally import Tally
from cujspec.data import to_json
from cujspec.errors import CujspecError, InputError
from cujspec.folders import refuse_foreign
from cujspec.runs.model import RunConfig
from cujspec.runs.store import layout, owner
from cujspec.runs.store.chain import Chain
from cujspec.runs.store.folder import is_run
from cujspec.spec.model import Suite
from cujspec.spec.snapshot import write_bundle
from cujspec.workspaces.files import remove

# All that a kill before run_config.json can leave.
_BEFORE_CONFIG = {owner.LOCK, owner.CARD, layout.CONFIG + layout.UNFINISHED}
_OLD_CONFIG = layout.CONFIG + layout.REPLACED


class Abandoned(Exception):
    """Raised, from the error to report, to take a new run back."""


def check_free(folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder that a new run may not take."""
    if is_run(folder):
        if (holder := owner.owner_of(folder)) and holder.live and holder.pid != os.getpid():
            raise CujspecError(f"the run {folder} is held by {holder}: wait for it to end, or stop it")
        if not overwrite:
            raise CujspecError(
                f"{folder} already holds a run: finish it with `cujspec resume {folder}`, "
                "replace it with --overwrite, or choose another folder"
            )
        if (folder / layout.OUTPUTS).exists() and not (folder / layout.ATTEMPTS).exists():
            raise InputError(
                f"cujspec did not write {folder / layout.OUTPUTS}: move it, or choose another folder"
            )
    elif folder.exists() and not _is_half_started(folder):
        raise refuse_foreign(folder)


def _is_half_started(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    names = {each.name for each in folder.iterdir()}
    # The owner's lock comes before its card, so a card alone is someone else's file.
    return _OLD_CONFIG in names or (names <= _BEFORE_CONFIG and names != {owner.CARD})


@contextmanager
def claimed(folder: Path, *, overwrite: bool) -> Iterator[None]:
    """Own the folder, with no run in it. After Abandoned it is as it was found."""
    check_free(folder, overwrite=overwrite)
    was_there = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with owner.owning(folder):
            check_free(folder, overwrite=overwrite)  # Another process may have come and gone.
            _set_aside(folder)
            try:
                yield
            except Abandoned:
                _take_back(folder)
                raise
    except Abandoned as abandoned:
        if not is_run(folder):
            with suppress(OSError):
                (folder / owner.LOCK).unlink(missing_ok=True)
                if not was_there:
                    folder.rmdir()
        raise abandoned.__cause__ or abandoned from None


def _set_aside(folder: Path) -> None:
    if (folder / layout.CONFIG).exists():
        drop_replaced(folder)
    for name in layout.EVERYTHING:  # The config goes first: from then on the folder holds no run.
        if (folder / name).exists():
            remove(folder / (name + layout.REPLACED))
            (folder / name).rename(folder / (name + layout.REPLACED))


def _take_back(folder: Path) -> None:
    for name in reversed(layout.EVERYTHING):
        remove(folder / name)
    for name in reversed(layout.EVERYTHING):
        if (folder / (name + layout.REPLACED)).exists():
            (folder / (name + layout.REPLACED)).rename(folder / name)


def drop_replaced(folder: Path) -> None:
    for name in reversed(layout.EVERYTHING):
        remove(folder / (name + layout.REPLACED))


def write_config(folder: Path, config: RunConfig) -> None:
    """A reader finds the old file or the new one, never a part."""
    data = {"made_by": "cujspec", "format": layout.FORMAT, **config.as_data()}
    members = ",\n".join(f"  {to_json(name)}: {to_json(value)}" for name, value in data.items())
    unfinished = folder / (layout.CONFIG + layout.UNFINISHED)
    with unfinished.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{{\n{members}\n}}\n")
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(folder / layout.CONFIG)


def furnish(folder: Path, suite: Suite, lock_text: str | None, against: Tally | None) -> None:
    """Write all that lets the folder stand alone. It can be done again after a kill."""
    if lock_text is not None:
        (folder / layout.LOCK).write_text(lock_text, encoding="utf-8", newline="\n")
    if against is not None:
        counts = to_json(against.as_data(texts=False))
        (folder / layout.AGAINST).write_text(counts + "\n", encoding="utf-8", newline="\n")
    (folder / layout.STATUS).touch()
    unfinished = folder / (layout.SUITE + layout.UNFINISHED)
    remove(unfinished)
    write_bundle(suite, unfinished)
    Chain(folder).start(unfinished)
    unfinished.rename(folder / layout.SUITE)
