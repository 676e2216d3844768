"""A `from` entry, expanded into one task a row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cujspec.data import Data, as_text, is_blank, to_json
from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import SpecError
from cujspec.graders.base import Grader, Unusable
from cujspec.options import Options
from cujspec.options.declare import is_template, keys_of
from cujspec.options.placed import PlacedDict, unplaced
from cujspec.options.reader import INVALID, Reader
from cujspec.sealing import SEALED_SUFFIX, Key, open_sealed
from cujspec.spec import slips
from cujspec.spec.dataset_files import dataset_rows, list_in_cell
from cujspec.spec.document import TaskEntry, beside, near_file
from cujspec.spec.hashing import file_digest
from cujspec.spec.model import Origin, SealedEntry, Task
from cujspec.spec.redact import redacted
from cujspec.spec.scope import Scope
from cujspec.spec.tasks import check_entry, finished_task
from cujspec.spec.templates import Render, TemplateError, Templates, holds_template
from cujspec.tables import CELLS, Row, TableError

COLUMN_KEYS = ("id", "prompt", "lane", "expected", "aliases", "choices")
_LIST_KEYS = ("aliases", "choices")


@dataclass
class Expansion:
    tasks: list[Task] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    sealed: SealedEntry | None = None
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
        if name != "from" and holds_template(value)
    }
    if "dataset" not in values:
        return result
    from_at = entry.places["from"]
    path = beside(from_at, values.pop("dataset"))
    if not path.is_file():
        reader.fail("missing-file", f"there is no file {path}", near_file(path), from_at)
        return result
    scope.sources.append(path.absolute())
    if not (shaped and readable) or has_errors(result.diagnostics):
        return result

    content = None
    if path.suffix.lower() == SEALED_SUFFIX:
        values["split"] = "holdout"
        result.sealed = _sealed_entry(values, path, entry, scope, reader)
        if key is None or result.sealed is None:
            return result
        suffix, content = open_sealed(path, key)
        path = path.with_suffix(suffix)
        values["sealed"] = True
    rows = _Rows(entry, at, scope, values, renders, path.suffix.lower() in CELLS)
    faults = list(rows.read_into(result, path, {*templates.columns, *rows.column_keys}, content))
    if result.sealed:
        faults = [redacted(each, from_at) for each in faults]
        faults += _unhashed_files(result.tasks, result.sealed, from_at)
        result.sealed = replace(result.sealed, task_ids=tuple(task.id for task in result.tasks))
    result.diagnostics += faults
    return result


def _sealed_entry(
    values: dict[str, Any], path: Path, entry: PlacedDict, scope: Scope, reader: Reader
) -> SealedEntry | None:
    """The entry as it is hashed. It must be known without the key, so its structure cannot be templated."""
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
        files = scope.files_of(grader, workspace)
    except Unusable as fault:
        reader.fail(fault.code, fault.message, fault.mend, scope.place_of(grader) or entry.places["from"])
        return None
    template = Task(
        **values,
        root=scope.root,
        files=files,
        origin=Origin(entry=entry.places["from"]),
    )
    return SealedEntry(scope.from_root(path), file_digest(path), template)


def _is_whole(grader: object) -> bool:
    return isinstance(grader, Grader) and all(map(_is_whole, grader.parts()))


def _unhashed_files(tasks: list[Task], sealed: SealedEntry, at: Location) -> Iterator[Diagnostic]:
    if any(name not in sealed.template.files for task in tasks for name in task.files):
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
        all_text: bool,
    ) -> None:
        self.entry, self.at, self.scope, self.renders, self.all_text = entry, at, scope, renders, all_text
        self.shared = {name: value for name, value in values.items() if name not in renders}
        self.column_keys = [name for name in COLUMN_KEYS if name not in entry]
        self.reader = Reader([], scope.custom, from_cells=True)
        self.graders: dict[str, Grader] = {}
        self.columns: tuple[str, ...] = ()

    def read_into(
        self, result: Expansion, path: Path, wanted: set[str], content: bytes | None
    ) -> Iterator[Diagnostic]:
        """Add the tasks to `result`, and yield the faults."""
        count, of_file = 0, list[Diagnostic]()
        try:
            for count, row in enumerate(dataset_rows(path, wanted, of_file, content), 1):
                if count == 1:
                    self.columns = tuple(row.cells)
                    yield from slips.columns_as_text(self.entry, self.columns)
                task_id, task = self._task(row)
                if task:
                    result.tasks.append(task)
                for fault in self.reader.diagnostics:
                    yield replace(fault, at=row.at, cause=fault.at, task=task_id)
                self.reader.diagnostics.clear()
            result.whole = True
        except TableError as error:
            yield Diagnostic(
                "bad-dataset", error.message, error.mend, error.at, cause=self.entry.places["from"]
            )
        except SpecError as error:
            yield from error.diagnostics
        yield from of_file
        if result.whole and not count:
            yield Diagnostic(
                "empty-dataset",
                f"{path} has no rows",
                "fill it, or remove this entry",
                self.entry.places["from"],
            )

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
            written["id"] = str(row.at.row)
        task_id = as_text(written.get("id", self.shared.get("id"))).strip() or f"row {row.at.row}"
        values, sound = dict(self.shared), not self.reader.diagnostics
        for name, value in written.items():
            if is_blank(value) and name in (*COLUMN_KEYS, "should_decline", "split"):
                continue
            values[name] = self._member(name, value)
            sound &= values[name] is not INVALID
        if not sound:
            return task_id, None
        self.reader.diagnostics.extend(slips.doubtful_cells(self.entry, row.cells, values))
        origin = Origin(row.at, self.at, None, numbered, self.entry, self.columns)
        return task_id, finished_task(values, origin, self.scope, self.reader)

    def _member(self, name: str, value: Data) -> Any:
        key, at = keys_of(Task)[name], self.entry.places.get(name, self.at)
        if name in ("id", "lane") and isinstance(value, str):
            value = value.strip()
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
