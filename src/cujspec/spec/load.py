"""A spec file, resolved into a suite. Faults are collected, and no code of the spec's runs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import SpecError
from cujspec.graders.base import Unusable
from cujspec.options.placed import PlacedDict, PlacedList
from cujspec.options.reader import INVALID, Reader
from cujspec.sealing import Key
from cujspec.spec import references
from cujspec.spec.datasets import expand
from cujspec.spec.document import SHARED_SECTIONS, SpecFile, read_document, with_includes
from cujspec.spec.hashing import with_hashes
from cujspec.spec.judges import Judge, Model
from cujspec.spec.kept import kept_faults, with_kept
from cujspec.spec.model import SealedEntry, Suite, Task
from cujspec.spec.scope import Scope
from cujspec.spec.secrets import secrets_of, with_secrets
from cujspec.spec.tasks import written_task
from cujspec.wording import closest


@dataclass(frozen=True)
class Resolution:
    """With errors, the suite holds only the sound tasks, so that they can still be proven, and has no hash."""

    suite: Suite | None
    diagnostics: tuple[Diagnostic, ...]
    # The spec as it was written, with the graders, roles and judges of the files that it includes.
    document: PlacedDict = field(default_factory=PlacedDict)


@dataclass
class _Entries:
    tasks: list[Task] = field(default_factory=list)
    sealed: list[SealedEntry] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    all_ids: bool = True


def resolve_suite(path: Path, key: Key | None = None) -> Suite:
    """The suite, unproven. Raises SpecError, or InputError if the file cannot be read."""
    resolution = resolve(path, key)
    if resolution.suite is None or has_errors(resolution.diagnostics):
        raise SpecError(resolution.diagnostics)
    return resolution.suite


def resolve(path: Path, key: Key | None = None, *, hashed: bool = True) -> Resolution:
    diagnostics: list[Diagnostic] = []
    try:
        document = read_document(path, diagnostics)
    except SpecError as error:
        return Resolution(None, (*diagnostics, *error.diagnostics))
    sections, files, all_included = with_includes(path, document, Reader(diagnostics))
    scope = Scope(path, sections["graders"], diagnostics, all_included)
    settings, _ = scope.reader.members(SpecFile, _own_keys(document), scope.start, "the spec")
    graders = {name: scope.named_grader(name) for name in sections["graders"]}
    roles = _section(sections["roles"], Model | tuple[Model, ...], "roles", scope)
    roles = {name: panel if isinstance(panel, tuple) else (panel,) for name, panel in roles.items()}
    judges = _section(sections["judges"], Judge, "judges", scope)

    exclude = settings.get("exclude", {})
    entries = _read_entries(document, scope, key)
    diagnostics += (each for each in entries.diagnostics if each.task not in exclude)
    tasks = _by_id((task for task in entries.tasks if task.id not in exclude), diagnostics)
    tasks = with_kept(tasks, settings.get("fixtures", {}), document.get("fixtures"), scope)
    model_files = _model_files(
        [*(model for panel in roles.values() for model in panel), *judges.values()], scope
    )
    answers = [*(file.absolute() for file in files), *scope.sources]
    suite = Suite(
        **{name: settings[name] for name in ("exclude", "plan", "agent", "gates") if name in settings},
        name=settings.get("name") or path.name.removesuffix(path.suffix).removesuffix(".cuj"),
        root=scope.root,
        tasks=tasks,
        roles=roles,
        judges=judges,
        model_files=model_files,
        sealed=tuple(entries.sealed),
        key=key,
        path=path,
        sources=tuple(dict.fromkeys([*answers, *scope.hashed_files])),
        graders={name: grader for name, grader in graders.items() if grader is not INVALID},
        written=scope.written,
    )

    named = [*scope.named_files, *(scope.root / name for name in model_files)]
    suite = with_secrets(suite, secrets_of(suite, answers, named))

    sound = not has_errors(diagnostics)
    ids = {*(task.id for task in entries.tasks), *(each.task for each in entries.diagnostics if each.task)}
    known_ids = ids if entries.all_ids else None
    diagnostics += references.exclusion_faults(suite, known_ids, document.get("exclude"))
    diagnostics += kept_faults(tasks, known_ids, document.get("fixtures"))
    diagnostics += references.gate_faults(
        suite, document.get("gates"), sections["judges"], sound and entries.all_ids
    )
    if all_included:
        diagnostics += references.judge_faults(suite, sections["roles"], sections["judges"])
    diagnostics += references.holdout_leaks(tasks.values())
    if sound and entries.all_ids and not tasks:
        message = "every task is excluded" if entries.tasks else "the spec has no tasks"
        diagnostics.append(
            Diagnostic(
                "no-tasks", message, "list some under `tasks`", document.places.get("tasks", scope.start)
            )
        )
    if sound:
        diagnostics += _unused_graders(scope)
    if hashed and not has_errors(diagnostics):
        suite = with_hashes(suite)
    document.update(sections)
    return Resolution(suite, tuple(dict.fromkeys(diagnostics)), document)


def _own_keys(document: PlacedDict) -> PlacedDict:
    """The keys that are read as they stand, with no names to resolve."""
    own = PlacedDict()
    for key in document:
        if key not in (*SHARED_SECTIONS, "tasks", "include"):
            own.put(key, document[key], document.key_places[key], document.places[key])
    return own


def _section(written: PlacedDict, kind: Any, title: str, scope: Scope) -> dict[str, Any]:
    read = {
        name: scope.reader.read(kind, value, written.places[name], f"{title}.{name}")
        for name, value in written.items()
    }
    for name in (name for name, value in read.items() if value == ()):
        scope.reader.fail(
            "invalid-value",
            f"`{title}.{name}` is an empty list",
            "fill it, or remove it",
            written.places[name],
        )
    return {name: value for name, value in read.items() if value is not INVALID}


def _read_entries(document: PlacedDict, scope: Scope, key: Key | None) -> _Entries:
    read, written = _Entries(), document.get("tasks")
    if not isinstance(written, PlacedList):
        if written is not None:
            scope.reader.fail(
                "wrong-type", "`tasks` is a list", "start each task with `- `", document.places["tasks"]
            )
        return read
    for index, entry in enumerate(written):
        at = written.places[index]
        if not isinstance(entry, PlacedDict):
            scope.reader.fail(
                "wrong-type", "a task is a mapping", "give it `id`, `expected` and `grader`", at
            )
            read.all_ids = False
        elif "from" in entry or ("id" not in entry and closest("from", entry) not in (None, "prompt")):
            expansion = expand(entry, at, scope, key)
            read.tasks += expansion.tasks
            read.diagnostics += expansion.diagnostics
            read.all_ids &= expansion.whole
            if any(other.file == each.file for each in expansion.sealed for other in read.sealed):
                scope.reader.fail("duplicate-id", "this sealed file is read twice", "remove one entry", at)
            else:
                read.sealed += expansion.sealed
        else:
            task, faults = written_task(entry, at, scope)
            if task:
                read.tasks.append(task)
            read.diagnostics += faults
    return read


def _by_id(tasks: Iterable[Task], diagnostics: list[Diagnostic]) -> dict[str, Task]:
    by_id: dict[str, Task] = {}
    for task in tasks:
        first, origin = by_id.setdefault(task.id, task), task.origin
        if first is not task:
            mend = f"rename one; the first is at {first.origin.task}"
            if origin.numbered:
                mend = (
                    'the id is only the row\'s number: give the entry one, such as id: "refund-{{ number }}"'
                )
            message = f"two tasks have the id `{task.id}`"
            at = origin.entry if task.sealed else origin.task
            diagnostics.append(
                Diagnostic("duplicate-id", message, mend, at, task=task.id, cause=origin.entry)
            )
    return by_id


def _model_files(users: list[Model | Judge], scope: Scope) -> dict[str, str]:
    files: dict[str, str] = {}
    for each in users:
        try:
            files |= scope.digests(each.own_files(scope.root / each.folder))
        except Unusable as fault:
            scope.reader.fail(fault.code, fault.message, fault.mend, scope.place_of(each) or scope.start)
    return files


def _unused_graders(scope: Scope) -> list[Diagnostic]:
    """Those of the spec itself: an included file is a library, of which little may be needed."""
    places: dict[str, Location] = scope.named.key_places
    unused = Diagnostic("unused-grader", "", "use it in a task, or remove it", severity="warning")
    return [
        replace(unused, message=f"no task uses the grader `{name}`", at=at)
        for name, at in places.items()
        if name not in scope.used and at.file == scope.start.file
    ]
