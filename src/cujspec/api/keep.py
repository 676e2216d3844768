"""`keep`: make a run's output a fixture of its task."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cujspec.api.grade import stored_results
from cujspec.data import Data, as_text
from cujspec.errors import CujspecError, InputError
from cujspec.lock.names import lock_path
from cujspec.runs.readers.earlier_run import asked_otherwise
from cujspec.runs.store.folder import open_run
from cujspec.sealing import find_key
from cujspec.spec.checks import task_named
from cujspec.spec.editing import block, with_item
from cujspec.spec.hashing import digest
from cujspec.spec.load import resolve_suite
from cujspec.wording import listing
from cujspec.workspaces.changes import binary_files, changed_files, inline_change
from cujspec.workspaces.files import bytes_of, write_file


@dataclass(frozen=True)
class Kept:
    spec: Path
    id: str
    epoch: int
    good: bool
    added: bool  # False if the task had this fixture already.
    status: str  # The run's verdict on the output.
    locked: bool  # The spec has a lock, which must now be amended.

    def as_data(self) -> dict[str, Data]:
        return vars(self) | {"spec": str(self.spec)}


def keep(
    run: str | PathLike[str],
    task_id: str,
    *,
    good: bool,
    epoch: int | None = None,
    spec: str | PathLike[str] | None = None,
    key_file: str | PathLike[str] | None = None,
) -> Kept:
    """Add a stored output to the spec, as a reply that must pass or one that must fail."""
    opened = open_run(run, find_key(key_file))
    record, *others = stored_results(opened, task_id, epoch)
    if opened.suite.tasks[task_id].sealed:
        raise CujspecError(
            f"the task `{task_id}` is sealed, and a fixture would stand in the clear: write a reply of the "
            "same kind as a fixture of an open task"
        )
    output = record["output"]
    if any(each["output"] != output for each in others):
        epochs = listing(f"{each['epoch']} ({each['status']})" for each in (record, *others))
        raise InputError(f"the task `{task_id}` has several outputs: pass --epoch, one of {epochs}")
    if "fault" in record or output is None:
        raise CujspecError(f"the task `{task_id}` got no finished reply, so there is nothing to keep")
    path = _near(opened.locate(opened.config.spec)) if spec is None else Path(spec)
    if not path.is_file():
        raise InputError(f"the spec {path} is not there: pass --spec")
    suite = resolve_suite(path, opened.key)
    task = task_named(suite, task_id)
    if task.sealed or asked_otherwise(opened.suite, suite, [task_id]):
        raise CujspecError(f"in {path}, the task `{task_id}` has changed since this output: make a new run")
    if task.grader is None:
        raise CujspecError(f"the task `{task_id}` has only judges: add the reply to a judge's `fixtures`")
    side, opposite = ("good", "bad") if good else ("bad", "good")
    if _identity(output) in map(_identity, getattr(task.fixtures, opposite)):
        raise CujspecError(f"this output is a {opposite} fixture of `{task_id}` in {path}: remove that first")
    added = _identity(output) not in map(_identity, getattr(task.fixtures, side))
    if added:
        _add(path, ("fixtures", task_id, side), _without_bytes(output, path.parent))
    return Kept(path, task_id, record["epoch"], good, added, record["status"], lock_path(suite).exists())


def _identity(output: Data) -> str:
    return digest(output) if isinstance(output, Mapping) else as_text(output)


def _without_bytes(output: Data, beside: Path) -> Data:
    """YAML cannot hold a binary file, such as a database, so those go in a folder that the fixture names."""
    binary = binary_files(output)
    if not binary:
        return output
    folder = f"fixtures/{digest(binary)[:12]}"
    for name, text in binary.items():
        write_file(beside / folder / name, bytes_of(text))
    files = {name: text for name, text in changed_files(output).items() if name not in binary}
    fixture = {"dir": folder, **output, "files": files}
    if lost := binary.keys() - inline_change(fixture, beside)["files"].keys():
        raise CujspecError(
            f"a fixture would lack {listing(sorted(lost))}, since ignored files are left out: "
            f"run `git add --force {beside / folder}`, and try again"
        )
    return fixture


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _add(spec: Path, keys: tuple[str, ...], output: Data) -> None:
    spec = spec.resolve()
    text = spec.read_bytes().decode("utf-8")
    body = text.removeprefix("\ufeff")
    edited = with_item(body, keys, output)
    if edited is None:
        raise CujspecError(f"{spec} cannot be edited safely: add this to it yourself\n{block(keys, output)}")
    if not os.access(spec, os.W_OK):
        raise InputError(f"{spec} is read-only: make it writable, or pass --spec")
    unfinished = spec.with_name(f".{spec.name}.{os.getpid()}.tmp")
    try:
        unfinished.write_bytes((text.removesuffix(body) + edited).encode("utf-8"))
        shutil.copymode(spec, unfinished)
        unfinished.replace(spec)
    finally:
        unfinished.unlink(missing_ok=True)
