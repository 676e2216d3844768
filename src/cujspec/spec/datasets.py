"""A `from` entry, expanded into one task a row."""

import glob
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cujspec.data import Data, as_text, is_blank, to_json
from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import SpecError
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.parts import unnamed
from cujspec.options import Options
from cujspec.options.declare import is_template, keys_of
from cujspec.options.placed import PlacedDict, unplaced
from cujspec.options.reader import INVALID, Reader, keeps_text
from cujspec.packed import full_suffix, kind_of
from cujspec.sealing import SEALED_SUFFIX, Key, open_sealed
from cujspec.spec import slips
from cujspec.spec.conversations import settle_conversation, with_system_file
from cujspec.spec.dataset_files import dataset_rows, list_in_cell
from cujspec.spec.document import TaskEntry, beside, near_file
from cujspec.spec.hashing import file_digest
from cujspec.spec.layout import Layout, files_matching
from cujspec.spec.model import Origin, SealedEntry, Task
from cujspec.spec.redact import redacted
from cujspec.spec.scope import Scope
from cujspec.spec.tasks import check_entry, finished_task
from cujspec.spec.templates import Render, TemplateError, Templates, holds_template
from cujspec.tables import CELLS
from cujspec.tables.model import Row, TableError

COLUMN_KEYS = ("id", "prompt", "lane", "expected", "aliases", "choices")
FILE_STEM = "file_stem"  # For templates: the name of the row's file, less its suffix.
_OF_THE_FILE = ("from", *keys_of(Layout))
_BLANK_IS_ABSENT = frozenset((*COLUMN_KEYS, "should_decline", "split", "tags"))
_LIST_KEYS = ("aliases", "choices", "turns")


@dataclass
class Expansion:
    tasks: list[Task] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    sealed: list[SealedEntry] = field(default_factory=list)
    whole: bool = False  # Every row's id is known.


class _EntryReader(Reader):
    """Reads an entry once, before any row: a template may stand for a value of any type."""

    def read(self, kind: Any, value: Data, at: Location | None, name: str) -> Any:
        if is_template(value) or (
            isinstance(value, dict) and kind is Grader and is_template(value.get("type"))
        ):
            return unplaced(value)
        return super().read(kind, value, at, name)

    def checked(self, built: Options, value: Data, at: Location | None) -> Any:
        if holds_template(value):
            return built
        return super().checked(built, value, at)


def expand(entry: PlacedDict, at: Location, scope: Scope, key: Key | None) -> Expansion:
    result = Expansion()
    reader = _EntryReader(result.diagnostics, scope.custom)
    shaped = check_entry(entry, at, reader)
    values, readable = reader.members(TaskEntry, entry, at, "a task")
    templates = Templates(result.diagnostics)
    renders = {
        name: templates.compile(value, entry.places[name])
        for name, value in entry.items()
        if name not in _OF_THE_FILE and holds_template(value)
    }
    if "dataset" not in values:
        return result
    from_at = entry.places["from"]
    paths = _files(values.pop("dataset"), from_at, reader)
    scope.sources += [path.absolute() for path in paths]
    layout = Layout(**{name: values.pop(name) for name in keys_of(Layout) if name in values})
    for fault in layout.faults():
        reader.report(fault, entry, at)
    if not (shaped and readable) or has_errors(result.diagnostics):
        return result

    wanted = {*templates.columns, *(name for name in COLUMN_KEYS if name not in entry)}
    if not _is_sealed(paths[0]):
        rows = _Rows(entry, at, scope, values, renders, layout, wanted)
        for path in paths:
            result.diagnostics += rows.read_into(result.tasks, path, None)
        result.whole = rows.whole
        return result
    values["split"] = "holdout"
    template = _sealed_template(values, entry, scope, reader)
    if template is None:
        return result
    # The names of parts are shown without the key, so those that rows fill in are dropped.
    names_from_rows = False
    if template.grader and any(is_template(part.name) for part in template.grader.walk()):
        template, names_from_rows = replace(template, grader=unnamed(template.grader)), True
    rows = _Rows(entry, at, scope, values | {"sealed": True}, renders, layout, wanted)
    for path in paths:
        tasks: list[Task] = []
        if key is not None:
            suffix, content = open_sealed(path, key)
            faults = rows.read_into(tasks, path.with_suffix(suffix), content)
            result.diagnostics += (redacted(each, from_at) for each in faults)
            result.diagnostics += _unhashed_files(tasks, template, from_at)
        if names_from_rows:
            tasks = [replace(task, grader=task.grader and unnamed(task.grader)) for task in tasks]
        ids = tuple(task.id for task in tasks)
        result.sealed.append(SealedEntry(scope.from_root(path), file_digest(path), template, ids, layout))
        result.tasks += tasks
    result.whole = rows.whole and key is not None
    return result


def _tags_in(value: Data) -> Data:
    """The tags in cells that are each blank, a list, or text with commas, semicolons or bars between."""
    value = list_in_cell(value)
    if isinstance(value, list):
        return [tag for each in value for tag in _tags_in(each)]
    if isinstance(value, str):
        return re.split("[,;|]", value)
    return [] if value is None else [value]


def _is_sealed(path: Path) -> bool:
    return path.suffix.lower() == SEALED_SUFFIX


def _files(written: str, at: Location, reader: Reader) -> list[Path]:
    path = beside(at, written)
    paths = [path] if path.is_file() else files_matching(beside(at, "."), written.replace("\\", "/"))
    if not paths and glob.has_magic(written):
        reader.fail(
            "missing-file", f"no file matches {path}", "check the glob, which is relative to this file", at
        )
    elif not paths:
        reader.fail("missing-file", f"there is no file {path}", near_file(path), at)
    elif len(set(map(_is_sealed, paths))) > 1:
        message = "the glob matches both sealed and plain files"
        reader.fail("invalid-value", message, f"end it in {SEALED_SUFFIX}, or in the plain files' suffix", at)
    return paths


def _sealed_template(values: dict[str, Any], entry: PlacedDict, scope: Scope, reader: Reader) -> Task | None:
    """The entry as it is hashed. It must be known without the key, so its structure cannot be templated."""
    values = dict(values)
    settle_conversation(values, entry, scope, lambda *fault: None)  # The rows report its faults.
    grader, workspace = values.get("grader"), values.get("workspace")
    if "split" in entry and entry["split"] != "holdout":
        reader.fail(
            "invalid-value", "a sealed dataset is always the holdout", "remove `split`", entry.places["split"]
        )
        return None
    if is_template(workspace) or not (grader is None or _is_whole(grader)):
        message = "a sealed entry cannot take its workspace, or a grader's type or name, from the rows"
        reader.fail(
            "invalid-value", message, "write it in the entry; use one entry for each", entry.places["from"]
        )
        return None
    try:
        files = with_system_file(scope.files_of(grader, workspace), values, scope)
    except Unusable as fault:
        reader.fail(fault.code, fault.message, fault.mend, scope.place_of(grader) or entry.places["from"])
        return None
    return Task(
        **values,
        root=scope.root,
        files=files,
        origin=Origin(entry=entry.places["from"]),
    )


def _is_whole(grader: object) -> bool:
    return isinstance(grader, Grader) and all(map(_is_whole, grader.parts()))


def _unhashed_files(tasks: list[Task], template: Task, at: Location) -> Iterator[Diagnostic]:
    if any(name not in template.files for task in tasks for name in task.files):
        message = "the sealed rows name files that the entry does not, so a change to them would not show"
        yield Diagnostic("invalid-value", message, "list those files in the grader's `depends`", at)


class _Rows:
    """Makes the task of each row. What the rows share is read once."""

    def __init__(
        self,
        entry: PlacedDict,
        at: Location,
        scope: Scope,
        values: dict[str, Any],
        renders: Mapping[str, Render],
        layout: Layout,
        wanted: set[str],
    ) -> None:
        self.entry, self.at, self.scope, self.renders = entry, at, scope, renders
        self.layout, self.wanted = layout, wanted
        self.shared = {name: value for name, value in values.items() if name not in renders}
        self.column_keys = [name for name in COLUMN_KEYS if name not in entry]
        self.reader = Reader([], scope.custom, from_cells=True)
        self.text_keys = {name for name, key in keys_of(TaskEntry).items() if keeps_text(key)}
        self.graders: dict[str, Grader] = {}
        self.count = 0  # Of all files so far: a glob's rows are numbered as one table's.
        self.whole = True
        # Of the file that is being read.
        self.columns: tuple[str, ...] = ()
        self.all_text = False

    def read_into(self, tasks: list[Task], path: Path, content: bytes | None) -> Iterator[Diagnostic]:
        """Add one file's tasks to `tasks`, and yield the faults."""
        of_file, from_at, before = list[Diagnostic](), self.entry.places["from"], self.count
        self.all_text = kind_of(path) in CELLS
        of_path = {FILE_STEM: path.name[: -len(full_suffix(path))]} if FILE_STEM in self.wanted else {}
        try:
            for row in dataset_rows(path, self.wanted - {FILE_STEM}, of_file, content, self.layout):
                self.count += 1
                if self.count == before + 1:
                    self.columns = tuple(row.cells)
                    yield from slips.columns_as_text(self.entry, self.columns)
                task_id, task = self._task(Row(row.at, {**of_path, **row.cells}) if of_path else row)
                if task:
                    tasks.append(task)
                for fault in self.reader.diagnostics:
                    yield replace(fault, at=row.at, cause=fault.at, task=task_id)
                self.reader.diagnostics.clear()
        except TableError as error:
            self.whole = False
            yield Diagnostic(error.code, error.message, error.mend, error.at, cause=from_at)
        except SpecError as error:
            self.whole = False
            yield from error.diagnostics
        else:
            if self.count == before:
                yield Diagnostic(
                    "empty-dataset", f"{path} has no rows", "fill it, or remove this entry", from_at
                )
            elif self.all_text and tasks and not self.layout.columns and self.wanted.isdisjoint(self.columns):
                message = (
                    f"no column of {path.name} is used by its name, and its first row is taken for a header"
                )
                mend = "if that row is a task, name the columns, as in `columns: [prompt, expected]`"
                yield Diagnostic("no-header", message, mend, from_at, "warning")
        yield from of_file

    def _task(self, row: Row) -> tuple[str, Task | None]:
        written = {name: row.cells[name] for name in self.column_keys if name in row.cells}
        for name, render in self.renders.items():
            try:
                written[name] = render(row.cells)
            except TemplateError as fault:
                self.reader.diagnostics.append(fault.diagnostic)
        numbered = "id" not in self.entry and "id" not in written
        if numbered and "id" in self.columns:
            written["id"] = ""  # Other rows have one, so a number would only hide the gap.
        elif numbered:
            written["id"] = str(self.count)
        task_id = as_text(written.get("id", self.shared.get("id"))).strip() or f"row {row.at.row}"
        values, sound = dict(self.shared), not self.reader.diagnostics
        for name, value in written.items():
            if is_blank(value) and name in _BLANK_IS_ABSENT:
                continue
            values[name] = self._member(name, value)
            sound &= values[name] is not INVALID
        if not sound:
            return task_id, None
        self.reader.diagnostics.extend(slips.doubtful_cells(self.entry, row.cells, values))
        origin = Origin(row.at, self.at, None, numbered, self.entry, self.columns)
        return task_id, finished_task(values, origin, self.scope, self.reader)

    def _member(self, name: str, value: Data) -> Any:
        if name in self.text_keys and type(value) in (str, int):  # As most cells are.
            return str(value).strip() if name in ("id", "lane") else str(value)
        key, at = keys_of(TaskEntry)[name], self.entry.places.get(name, self.at)
        if name in ("id", "lane") and isinstance(value, str):
            value = value.strip()
        elif name == "tags":
            value = _tags_in(value)
        elif name in _LIST_KEYS and self.all_text:
            value = list_in_cell(value)
        if name == "choices" and isinstance(value, str):
            mend = "write the cell as a JSON list, or split it: choices: \"{{ choices.split('|') }}\""
            return self.reader.fail("wrong-type", "`choices` is text, not a list", mend, at)
        if name != "grader":
            return self.reader.member(key, value, at)
        if (text := to_json(value)) not in self.graders:
            grader = self.reader.member(key, value, at)
            if grader is INVALID:
                return INVALID
            self.graders[text] = grader
        return self.graders[text]
