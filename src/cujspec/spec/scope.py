"""What the entries of one spec share: named graders, and paths made relative to the spec's folder."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic, Location
from cujspec.errors import InputError
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Fixtures
from cujspec.graders.depends import depended_files
from cujspec.graders.registry import read_grader, type_names
from cujspec.options import Options
from cujspec.options.placed import PlacedDict
from cujspec.options.reader import INVALID, Reader
from cujspec.spec.document import beside
from cujspec.spec.hashing import file_digest
from cujspec.spec.judges import Judge, Model
from cujspec.spec.model import Written
from cujspec.spec.plan import Gate
from cujspec.wording import suggest
from cujspec.workspaces.listing import workspace_files
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.pauses import pause

# These are written about a hash, so a workspace or a glob that takes them in could never match its lock.
_RECORDS = (".cuj.lock", ".cuj.scorings", ".cuj.runs", ".cuj.calibration")


class Scope:
    def __init__(self, path: Path, named: PlacedDict, diagnostics: list[Diagnostic], all_named: bool) -> None:
        self.root = Path(os.path.abspath(path)).parent  # noqa: PTH100 - links stay as the user sees them
        self.start = Location(str(path))
        self.named, self.all_named = named, all_named
        self.custom: dict[Any, Callable[[Reader, Data, Location | None], Any]] = {
            Grader: self._grader,
            Workspace: self._workspace,
            Model: partial(self._remembered, Model, "a model"),
            Judge: partial(self._remembered, Judge, "a judge"),
            Gate: partial(self._remembered, Gate, "a gate"),
        }
        self.reader = Reader(diagnostics, self.custom)
        self.graders: dict[str, Any] = {}
        self.used: set[str] = set()
        self.written: dict[int, Written] = {}
        self.sources: list[Path] = []  # Datasets, and folders that hold a change.
        self.named_files: set[Path] = set()  # Those of graders and judges.
        # What conversations.py makes once for all the tasks that share it.
        self.joined: dict[object, Grader] = {}
        self.files_with_system: dict[object, Mapping[str, str]] = {}
        self._reading: list[str] = []
        self._digests: dict[str, str] = {}
        self._files: dict[tuple[int, Workspace | None], Mapping[str, str] | Unusable] = {}

    def from_root(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def named_grader(self, name: str) -> Any:
        if name not in self.graders:
            if name in self._reading:
                circle = " → ".join([*self._reading[self._reading.index(name) :], name])
                message = f"graders contain each other: {circle}"
                return self.reader.fail(
                    "invalid-value", message, "remove one link", self.named.key_places[name]
                )
            self._reading.append(name)
            # In `number: number`, the value can only mean the type.
            value = self.named[name]
            if value == name:
                value = {"type": name}
            self.graders[name] = self.reader.read(Grader, value, self.named.places[name], f"graders.{name}")
            self._reading.pop()
        return self.graders[name]

    def place_of(self, options: Options | None) -> Location | None:
        written = self.written.get(id(options))
        return written.at if written else None

    def files_of(self, grader: Grader | None, workspace: Workspace | None) -> Mapping[str, str]:
        """The digest of each file that decides a task's verdict. Raises Unusable."""
        key = (id(grader), workspace)
        if key not in self._files:
            try:
                self._files[key] = self.digests(self._paths(grader, workspace))
            except Unusable as fault:
                self._files[key] = fault
        files = self._files[key]
        if isinstance(files, Unusable):
            raise files.with_traceback(None)
        return files

    @property
    def hashed_files(self) -> list[Path]:
        return [self.root / name for name in self._digests]

    def digests(self, paths: Iterable[Path]) -> dict[str, str]:
        """Raises Unusable."""
        try:
            names = sorted({self.from_root(path) for path in paths if not path.name.endswith(_RECORDS)})
            for name in names:
                if name not in self._digests:
                    pause()
                    self._digests[name] = file_digest(self.root / name)
        except (InputError, OSError, ValueError) as error:
            raise Unusable(
                str(error), "check the path, which is relative to this file", "missing-file"
            ) from None
        return {name: self._digests[name] for name in names}

    def inlined(self, value: Data, at: Location | None) -> Data:
        """A change given as `{dir: PATH}`, as `{files: …}`, so that it is hashed by content. Raises InputError."""
        if not (isinstance(value, dict) and isinstance(value.get("dir"), str)):
            return value
        from cujspec.workspaces.changes import inline_change

        change = inline_change(value, beside(at or self.start, "."))
        folder = beside(at or self.start, value["dir"]).absolute()
        self.sources += [folder / name for name in change.get("files", ()) if (folder / name).is_file()]
        return change

    def inlined_fixtures(self, fixtures: Fixtures | str, at: Location | None) -> Any:
        if isinstance(fixtures, str):  # A template, in an entry that is read before its rows.
            return fixtures
        changed = {
            name: tuple(self.inlined(each, at) for each in getattr(fixtures, name))
            for name in ("good", "bad")
        }
        if hasattr(fixtures, "expected"):
            changed["expected"] = self.inlined(fixtures.expected, at)
        return replace(fixtures, **changed)

    def _paths(self, grader: Grader | None, workspace: Workspace | None) -> Iterator[Path]:
        in_workspace = set()
        if workspace is not None:
            in_workspace = {
                self.root / workspace.path / name for name in workspace_files(self.root, workspace)
            }
        for part in grader.walk() if grader else ():
            folder = self.root / part.folder
            files = [*part.own_files(folder), *depended_files(folder, part.depends)]
            self.named_files.update(set(files) - in_workspace)
            yield from files
        yield from in_workspace

    def _grader(self, reader: Reader, value: Data, at: Location | None) -> Any:
        if isinstance(value, str) and value in self.named:
            self.used.add(value)
            return self.named_grader(value)
        if isinstance(value, str) and value not in type_names():
            if not self.all_named:  # It may be in the include that could not be read.
                return INVALID
            mend = suggest(value, [*self.named, *type_names()], "graders and types")
            if reader.from_cells and value.lstrip().startswith(("[", "{")):
                mend = "read the JSON, with `| fromjson` or {% filter fromjson %}…{% endfilter %}"
            return reader.fail("unknown-grader", f"there is no grader `{value}`", mend, at)
        grader = read_grader(reader, value, at)
        if grader is INVALID:
            return INVALID
        if grader.depends or grader.runs_code or type(grader).own_files is not Grader.own_files:
            grader = self._placed(grader, at)
        if grader.runs_code or grader.workspace_file():
            try:
                fixtures = tuple(self.inlined_fixtures(each, at) for each in grader.fixtures)
                grader = replace(grader, fixtures=fixtures, expected=self.inlined(grader.expected, at))
            except InputError as error:
                return reader.fail(
                    "missing-file", str(error), "check the path, which is relative to this file", at
                )
        self.written[id(grader)] = Written(grader, value, at)
        return grader

    def _workspace(self, reader: Reader, value: Data, at: Location | None) -> Any:
        workspace = reader.options(Workspace, value, at, "`workspace`")
        if workspace is INVALID:
            return INVALID
        return replace(workspace, path=self.from_root(beside(at or self.start, workspace.path)))

    def _remembered(
        self, cls: type[Options], title: str, reader: Reader, value: Data, at: Location | None
    ) -> Any:
        options = reader.options(cls, value, at, title)
        if options is not INVALID:
            if hasattr(options, "folder"):
                options = self._placed(options, at)
            self.written[id(options)] = Written(options, value, at)
        return options

    def _placed(self, options: Any, at: Location | None) -> Any:
        """The options with their `folder` made relative to the root."""
        return replace(options, folder=self.from_root(beside(at or self.start, options.folder)))
