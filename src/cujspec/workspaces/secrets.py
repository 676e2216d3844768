"""What of a suite is hidden from agents and from the code that they write."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from cujspec import limits
from cujspec.cache import cache_folder
from cujspec.processes.environment import A_KEY
from cujspec.processes.isolation import Access, Isolation, Method
from cujspec.processes.personal import (
    PACKAGE,
    disks,
    home_folder,
    installed_in,
    libraries,
    private_files,
    tool_folders,
)
from cujspec.processes.reads import Bounds
from cujspec.workspaces.files import scratch_root
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.repository import git_folders, repository_of

# A file that marks a run folder or a build, and another name that stands beside it.
_MARKS = (("run_config.json", "status.jsonl"), ("suite.json", "manifest.json"))
_OURS = re.compile(r"\.cuj\.(?:ya?ml|json|lock|scorings|calibration|runs)$")
_OF_DATASETS = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".parquet")
_KEY_NAMES = re.compile(r"key|\.env", re.IGNORECASE)
_NOT_SEARCHED = frozenset({".git", "node_modules", "site-packages", "__pycache__"})
# Each hidden path adds to a program's start. Past this many, a folder that holds nothing else stands for them.
_MANY = 64
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/run")  # They hold the sockets of local services.


@dataclass(frozen=True)
class Secrets:
    """A suite's files as they lie on this machine. Every path is absolute."""

    home: Path  # The spec's folder, or the build's.
    answers: tuple[Path, ...] = ()  # The spec, its includes and datasets, and reference solutions.
    named: tuple[Path, ...] = ()  # The files of its graders and judges.
    workspaces: tuple[Path, ...] = ()
    hashed: tuple[Path, ...] = ()  # All that a snapshot holds.
    records: tuple[Path, ...] = ()  # Never let through: the spec, runs, builds and the key.
    agent_reads: tuple[Path, ...] = ()
    agent_isolated: bool = True
    required: bool = False  # A machine that cannot hide them must refuse the work.

    def plus(self, records: Iterable[str | os.PathLike[str]]) -> Self:
        return replace(self, records=(*self.records, *(Path(each).absolute() for each in records)))

    @cached_property
    def project(self) -> Path:
        return _real(repository_of(self.home) or self.home)

    def answers_in(self, workspace: Workspace | None) -> list[str]:
        """The names of those that lie in the workspace, as with `workspace: .`. No copy may have them."""
        if workspace is None:
            return []
        folder = os.path.normpath(self.home / workspace.path) + os.sep
        inside = (each for each in map(os.path.normpath, self.answers) if each.startswith(folder))
        return [each.removeprefix(folder).replace(os.sep, "/") for each in inside]

    def bounds(self, root: Path) -> Bounds:
        """What a grader may read, when the suite's files are taken from `root`."""
        if root not in self._bounds:
            copies = {each: _real(root / os.path.relpath(each, self.home)) for each in self.hashed}
            hashed = {str(_real(each)): str(copy) for each, copy in copies.items()}
            hashed |= {copy: copy for copy in hashed.values()}
            folders = (sys.prefix, sys.base_prefix, PACKAGE, scratch_root(), cache_folder(""))
            free = (
                *(f"{_real(each)}{os.sep}" for each in folders),
                str(home_folder() / ".cache"),
            )
            self._bounds[root] = Bounds(
                str(self.project), hashed, free, hash((self.project, free, *hashed.items()))
            )
        return self._bounds[root]

    @cached_property
    def _bounds(self) -> dict[Path, Bounds]:
        return {}

    def hides(self, path: Path) -> bool:
        """Whether it is kept from an agent, even one whose command names it."""
        real = _real(path)
        return _is_within(real, self._records) or (
            _is_within(real, self._files) and not _is_within(real, self._reads)
        )

    def for_agent(
        self, method: Method, env: Mapping[str, str], own: Iterable[Path], copy: Path, shared: Sequence[Path]
    ) -> Isolation:
        """`own` are the agent's files. It works in `copy`, which has links into `shared`."""
        key = (frozenset(own), tool_folders(env))
        if key not in self._for_agents:
            self._for_agents[key] = self._from_agent(*key)
        hidden, readable = self._for_agents[key]
        readable = (*readable, *libraries())
        return Isolation(
            method, (*hidden, *self._made_later()), (*readable, *shared), (copy.parent,), Access.WRITE
        )

    @cached_property
    def _for_agents(self) -> dict[object, tuple[set[Path], tuple[Path, ...]]]:
        return {}

    def _from_agent(self, own: frozenset[Path], tools: frozenset[Path]) -> tuple[set[Path], tuple[Path, ...]]:
        """What is hidden, and what it may only read."""
        own = frozenset(map(_real, own))
        # An agent that lives in a workspace keeps it. What is graded is the snapshot's.
        suites = self._files | {each for each in self._workspaces if not _any_within(own, each)}
        let_through = {each for each in suites - self._records if _is_within(each, self._reads)}
        hidden = self._records | suites - let_through
        around = hidden.union(self._made_later())
        needed = (each for each in own | tools | self._reads if _is_within(each.parent, around))
        return hidden, (*let_through, *(each for each in needed if not self.hides(each)))

    def for_code(
        self,
        method: Method,
        env: Mapping[str, str],
        copy: Path,
        readable: Sequence[Path],
        *,
        offline: bool,
        whole_project: bool,
    ) -> Isolation:
        """`whole_project` hides all of it but installed packages, so that nothing unhashed can be used."""
        hidden = {*self._records, *self._files, *self._workspaces, *self._made_later(), *self._private}
        tools = set(tool_folders(env) - hidden)
        if whole_project:
            hidden.add(self.project)
            tools = (tools | self._installed) - {self.project}
        elif _is_within(self.project, self._private):
            tools.add(self.project)
        if offline:
            hidden.update(map(_real, _SHARED_FOLDERS))
        return Isolation(method, tuple(hidden), (*tools, *readable), (copy.parent,), Access.READ, offline)

    def _made_later(self) -> list[Path]:
        """The run's history, other attempts' copies, the snapshot and the cache."""
        cache = cache_folder("")
        with suppress(OSError):  # It must exist to be hidden.
            cache.mkdir(parents=True, exist_ok=True)
        beside = (each for each in self.home.glob("*.cuj.*") if _OURS.search(each.name))
        return [*map(_real, beside), scratch_root(), _real(cache), *disks()]

    @cached_property
    def _private(self) -> set[Path]:
        return set(private_files())

    @cached_property
    def _installed(self) -> set[Path]:
        folders = {self.home, *self.home.parents, *(each.parent for each in self.named)}
        return {
            found
            for each in folders
            if _is_within(_real(each), {self.project})
            for found in installed_in(each)
        }

    @cached_property
    def _reads(self) -> set[Path]:
        return set(map(_real, self.agent_reads))

    @cached_property
    def _workspaces(self) -> set[Path]:
        """But for one that holds the spec, and so the whole project."""
        return {each for each in map(_real, self.workspaces) if not _real(self.home).is_relative_to(each)}

    @cached_property
    def _files(self) -> set[Path]:
        files = {*self.answers, *self.named}
        sealed = [each for each in files if each.suffix == ".sealed"]
        files.update(
            each.with_suffix(suffix) for each in sealed for suffix in _OF_DATASETS
        )  # Their plain text.
        for script in [each for each in files if each.suffix == ".py"]:
            files.update(script.parent.glob(f"__pycache__/{script.stem}.*.pyc"))
        found = set(map(_real, files))
        return _fewer(found | set(_other_names(found, self.project)), _real(self.home))

    @cached_property
    def _records(self) -> set[Path]:
        found = {*self.records, *recalled(self.home), *_records_in(self.project, limits.FOLDERS_SEARCHED)}
        # The repository may be too large to search whole, and runs are often kept together outside it.
        for folder in {self.home, *(each.parent for each in self.records)} - {self.project}:
            found.update(_records_in(folder, limits.FOLDERS_SEARCHED // 10, deepest=1))
        folders = {self.home, *(_real(each).parent for each in (*self.answers, *self.named))}
        found.update(git_folders({*folders, *self.workspaces}))
        return _fewer(set(map(_real, found)), _real(self.home))


def remember(subject: Path | str, paths: Iterable[Path]) -> None:
    """Note where a spec's runs and builds are, or the files of a suite's hash, for later commands to hide."""
    kept = dict.fromkeys((*recalled(subject), *(each.absolute() for each in paths)))
    with suppress(OSError):  # Those in the repository are found without it.
        _notes(subject).parent.mkdir(parents=True, exist_ok=True)
        _notes(subject).write_bytes(b"\0".join(map(os.fsencode, kept)))


def recalled(subject: Path | str) -> list[Path]:
    try:
        names = _notes(subject).read_bytes().split(b"\0")
    except OSError:
        return []
    paths = [Path(os.fsdecode(name)) for name in names if name and os.path.exists(name)]  # noqa: PTH110
    # A folder may have been emptied and put to another use.
    return [each for each in paths if each.is_file() or _is_marked(set(os.listdir(each)))]  # noqa: PTH208


def _notes(subject: Path | str) -> Path:
    return cache_folder("places") / hashlib.sha256(os.fsencode(subject)).hexdigest()[:32]


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _is_within(path: Path, folders: set[Path]) -> bool:
    return bool(folders) and (path in folders or not folders.isdisjoint(path.parents))


def _any_within(paths: Iterable[Path], folder: Path) -> bool:
    return any(each.is_relative_to(folder) for each in paths)


def _is_marked(names: set[str]) -> bool:
    return any(names.issuperset(mark) for mark in _MARKS)


def _folders(top: Path, deepest: int | None = None) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder with its entries, the nearest first. Runs, builds and installed packages are not entered."""
    pending = [(str(top), 0)]
    for folder, depth in pending:  # It grows on the way.
        with suppress(OSError), os.scandir(folder) as found:
            entries = list(found)
            yield folder, entries
            if depth != deepest and not (depth and _is_marked({each.name for each in entries})):
                inner = (each for each in entries if each.is_dir(follow_symlinks=False))
                pending += [(each.path, depth + 1) for each in inner if each.name not in _NOT_SEARCHED]


def _records_in(top: Path, most: int, deepest: int | None = None) -> Iterator[Path]:
    """Specs, locks, runs and builds, of any suite: two suites often share tasks."""
    for folder, entries in islice(_folders(top, deepest), most):
        if folder != str(top) and _is_marked({each.name for each in entries}):
            yield Path(folder)
        else:
            ours = (each for each in entries if _OURS.search(each.name) or _holds_a_key(each))
            yield from (Path(each.path) for each in ours if each.is_file())


def _holds_a_key(entry: os.DirEntry[str]) -> bool:
    """The key may come in a variable, from a file that cujspec is never told of."""
    if _KEY_NAMES.search(entry.name) and entry.is_file():
        with suppress(OSError), Path(entry.path).open(encoding="latin-1") as file:
            return A_KEY.search(file.read(1 << 16)) is not None
    return False


def _other_names(files: set[Path], project: Path) -> Iterator[Path]:
    """Hard links to them within the project."""
    linked = {}
    for file in files:
        with suppress(OSError):
            if (found := file.stat()).st_nlink > 1:
                linked[found.st_ino] = file
    for _, entries in islice(_folders(project), limits.FOLDERS_SEARCHED if linked else 0):
        twins = (each for each in entries if each.inode() in linked and each.is_file())
        yield from (Path(each.path) for each in twins if linked[each.inode()].samefile(each))


def _fewer(paths: set[Path], home: Path) -> set[Path]:
    folders = {each.parent for each in paths} if len(paths) > _MANY else set()
    while folders := {each for each in folders if not home.is_relative_to(each) and _holds_only(each, paths)}:
        paths = {each for each in paths if each.parent not in folders} | folders
        folders = {each.parent for each in folders}
    return paths


def _holds_only(folder: Path, paths: set[Path]) -> bool:
    try:
        return all(each in paths or each.name == "__pycache__" for each in folder.iterdir())
    except OSError:
        return False
