"""The edits that weaken a locked spec, each at its line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import CujspecError
from cujspec.lock.diff import Change, Side, changes_between
from cujspec.lock.file import parse_lock
from cujspec.lock.names import lock_path
from cujspec.options.changes import WEAKENS
from cujspec.options.declare import is_template
from cujspec.options.placed import PlacedDict, PlacedList
from cujspec.spec.load import Resolution
from cujspec.spec.model import Suite

_MEND = "undo it, or put it on record with `cujspec lock SPEC --amend REASON`"
_SECTIONS = {"gate": "gates", "judge": "judges", "role": "roles"}


def weakenings(resolution: Resolution) -> Iterator[Diagnostic]:
    """From the lock file alone: its history would need git."""
    suite = resolution.suite
    # With errors, the tasks that have them would look removed.
    if suite is None or has_errors(resolution.diagnostics) or not (path := lock_path(suite)).is_file():
        return
    top = Location(str(suite.path))
    try:
        locked = _locked(path.read_bytes(), path)
    except (CujspecError, OSError) as error:
        yield Diagnostic("damaged-lock", str(error), at=top, severity="warning")
        return
    for change in changes_between(locked, Side.of_suite(suite)):
        if change.effect == WEAKENS:
            for at in dict.fromkeys(_places(change, suite, resolution.document, top)):
                yield Diagnostic(
                    "weakens-lock", f"this weakens the locked spec: {change}", _MEND, at, "warning"
                )


@lru_cache(maxsize=8)
def _locked(content: bytes, path: Path) -> Side:
    lock = parse_lock(content, path.name)
    lock.check_form()
    return Side.of_lock(lock)


def _places(change: Change, suite: Suite, document: PlacedDict, top: Location) -> Iterator[Location]:
    keys = re.findall(r"[^.\[\]]+", change.key)
    kind, _, name = change.subject.partition(" ")
    if kind == "sealed":
        origins = {entry.file: entry.template.origin for entry in suite.sealed}
        at = origins[name].entry if name in origins else None
        entry = next((each for each in document.get("tasks", ()) if each.places.get("from") == at), None)
        yield _deepest(entry, keys, at or document.key_places.get("tasks", top), document)
    elif kind:
        yield _deepest(document, [*filter(None, (_SECTIONS.get(kind, kind), name)), *keys], top, document)
    for task_id in change.tasks:
        if task_id not in suite.tasks:
            where = ["exclude", task_id] if task_id in suite.exclude else ["tasks"]
            yield _deepest(document, where, top, document)
            continue
        origin = suite.tasks[task_id].origin
        written = origin.written.get(keys[0]) if keys else None
        at = origin.task or top
        yield at if is_template(written) else _deepest(origin.written, keys, at, document)


def _deepest(value: Data, keys: list[str], at: Location, document: PlacedDict) -> Location:
    """The place of the last of these keys that is written. A grader's name leads on to the grader."""
    graders = document["graders"]
    for key in keys:
        if isinstance(value, str) and value in graders:
            value, at = graders[value], graders.key_places[value]
        if isinstance(value, PlacedDict) and key in value:
            value, at = value[key], value.key_places[key]
        elif isinstance(value, PlacedList) and (index := _index(value, key, graders)) is not None:
            value, at = value[index], value.places[index]
        else:
            break
    return at


def _index(items: PlacedList, key: str, graders: PlacedDict) -> int | None:
    """Of the one item with this name or type, or else of this number."""
    written = (graders.get(item, item) if isinstance(item, str) else item for item in items)
    alike = [
        index
        for index, item in enumerate(written)
        if isinstance(item, dict) and key in (str(item.get("name")), item.get("type"))
    ]
    if len(alike) == 1:
        return alike[0]
    return int(key) if key.isdecimal() and int(key) < len(items) else None
