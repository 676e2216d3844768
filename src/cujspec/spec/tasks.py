"""A task from the members of its entry, with the checks that need no other task."""

from dataclasses import replace
from typing import Any

from cujspec.data import Data, is_blank
from cujspec.diagnostics import Diagnostic, Location
from cujspec.errors import InputError
from cujspec.graders.base import Grader, Unusable
from cujspec.options.placed import PlacedDict, key_place_of
from cujspec.options.reader import Reader
from cujspec.spec import slips
from cujspec.spec.conversations import settle_conversation, with_system_file
from cujspec.spec.document import TaskEntry
from cujspec.spec.model import Origin, Task
from cujspec.spec.scope import Scope
from cujspec.workspaces.options import Workspace

_NEVER_FOR_THE_AGENT = ("grader", "expected", "aliases", "fixtures", "judges", "waive")


def check_entry(entry: PlacedDict, at: Location, reader: Reader) -> bool:
    """Faults in the shape of an entry, which a dataset's tasks would all share. False if there is one."""
    variables = entry["vars"] if isinstance(entry.get("vars"), dict) else {}
    misplaced = [key for key in _NEVER_FOR_THE_AGENT if key in variables and key not in entry]
    for key in misplaced:
        message = f"`{key}` stands inside `vars`, where it is only data that the agent may see"
        mend = f"move `{key}` left, level with `vars`"
        where = key_place_of(variables, key, at)
        reader.diagnostics.append(
            Diagnostic("misplaced-key", message, mend, where, "error" if key == "grader" else "warning")
        )
    if "from" not in entry:
        reader.diagnostics.extend(slips.unfilled_templates(entry))
    return "grader" not in misplaced


def written_task(entry: PlacedDict, at: Location, scope: Scope) -> tuple[Task | None, list[Diagnostic]]:
    """The task that an entry spells out, if it is sound, and its faults."""
    reader = Reader([], scope.custom)
    sound = check_entry(entry, at, reader)
    values, readable = reader.members(TaskEntry, entry, at, "a task")
    task = None
    if sound and readable:
        task = finished_task(values, Origin(at, at, written=entry), scope, reader)
    return task, [replace(each, task=values.get("id") or None) for each in reader.diagnostics]


def finished_task(values: dict[str, Any], origin: Origin, scope: Scope, reader: Reader) -> Task | None:
    """The task, with its files hashed. Its faults go to `reader`."""
    entry, faults_before = origin.written, len(reader.diagnostics)

    def fail(code: str, message: str, mend: str, key: str) -> None:
        reader.fail(code, message, mend, entry.places.get(key, origin.entry))

    settle_conversation(values, entry, scope, fail)
    grader, workspace = values.get("grader"), values.get("workspace")
    if is_blank(values.get("id")):
        fail("missing-key", "the task has no `id`", "give it a name that outputs can refer to", "id")
    if grader is None and not values.get("judges"):
        fail(
            "no-grader",
            "the task has no grader and no judge",
            "add one, such as grader: {type: text}",
            "grader",
        )
    if "expected" in entry and is_blank(values.get("expected")):
        fail(
            "blank-expected", "the expected answer is blank", "fill it in, or `exclude` the task", "expected"
        )
    if any(map(is_blank, values.get("aliases", ()))):
        fail("blank-expected", "an alias is blank", "remove it", "aliases")
    parts = grader.walk() if grader else ()
    for waivers in (values.get("waive", {}), *(part.waive for part in parts)):
        for probe in (probe for probe, reason in waivers.items() if is_blank(reason)):
            fail(
                "missing-reason",
                f"the waiver of `{probe}` has no reason",
                "say why the probe does not apply",
                "waive",
            )
    if is_blank(values.get("lane")):
        values.pop("lane", None)
    if "tags" in values:  # A row may leave a cell blank.
        values["tags"] = tuple(sorted({tag.strip() for tag in values["tags"]} - {""}))
    files: Data = {}
    try:
        files = scope.files_of(grader, workspace)
        if takes_changes(grader, workspace):
            _inline_changes(values, origin.entry, scope)
    except Unusable as fault:
        named_by_grader = grader is not None and (workspace is None or workspace.path not in fault.message)
        at = scope.place_of(grader) if named_by_grader else entry.places.get("workspace")
        reader.fail(fault.code, fault.message, fault.mend, at or origin.entry)
    except InputError as error:
        fail("missing-file", str(error), "check the path, which is relative to this file", "fixtures")
    try:
        files = with_system_file(files, values, scope)
    except Unusable as fault:
        fail(fault.code, fault.message, fault.mend, "system")
    if len(reader.diagnostics) > faults_before:
        return None
    reader.diagnostics.extend(slips.eaten_backslashes(values, entry, origin.entry))
    return Task(**values, root=scope.root, files=files, origin=origin._replace(grader=scope.place_of(grader)))


def takes_changes(grader: Grader | None, workspace: Workspace | None) -> bool:
    """Whether `{dir: PATH}` stands for files in such a task. Elsewhere it is an ordinary answer."""
    return bool(workspace or (grader and any(part.starts_program for part in grader.walk())))


def _inline_changes(values: dict[str, Any], at: Location | None, scope: Scope) -> None:
    values["expected"] = scope.inlined(values.get("expected"), at)
    values["aliases"] = tuple(scope.inlined(alias, at) for alias in values.get("aliases", ()))
    if "fixtures" in values:
        values["fixtures"] = scope.inlined_fixtures(values["fixtures"], at)
