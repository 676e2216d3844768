"""A resolved suite as data, and as a bundle: a folder that grades without the spec."""

import os
import posixpath
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from cujspec.data import Data, from_json, to_json
from cujspec.diagnostics import Location, render
from cujspec.errors import InputError
from cujspec.graders.base import Grader
from cujspec.graders.registry import read_grader
from cujspec.options import Options, dump, option
from cujspec.options.declare import keys_of
from cujspec.options.reader import Reader
from cujspec.processes.personal import installed_in
from cujspec.sealing import Key, decrypt_text, encrypt_text
from cujspec.spec.hashing import file_digest
from cujspec.spec.judges import Judge, Model
from cujspec.spec.model import Origin, SealedEntry, Suite, Task
from cujspec.spec.plan import AgentPolicy, Gate, Plan
from cujspec.spec.secrets import with_secrets
from cujspec.workspaces.files import link_folder, remove, scratch_folder
from cujspec.workspaces.listing import BUNDLE_MARK, linked_names, outer_ignore_files
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.secrets import Secrets, recalled

FORMAT = 1
SNAPSHOT_NAME = BUNDLE_MARK


@dataclass(frozen=True, kw_only=True)
class _Settings(Options):
    """The members of a suite that are stored as they are declared."""

    name: str = option("")
    hash: str = option("")
    exclude: Mapping[str, str] = option("", {})
    plan: Plan | None = option("", None)
    agent: AgentPolicy = option("", AgentPolicy())
    gates: tuple[Gate, ...] = option("", ())
    roles: Mapping[str, tuple[Model, ...]] = option("", {})
    judges: Mapping[str, Judge] = option("", {})
    model_files: Mapping[str, str] = option("", {})


def to_snapshot(suite: Suite) -> Data:
    """The suite as data. Sealed tasks are encrypted, but for their ids, lanes, tags, judges and parts' names."""
    shared: dict[tuple[int, int, object], Data] = {}

    def grading(task: Task) -> Data:
        at = task.origin.grader
        line = at and [Path(at.file).name, at.line, at.column]
        return {"grader": dump(task.grader), "files": dict(task.files), "at": line}

    def stored(task: Task) -> Data:
        members = dump(task, without=("grader",))
        if task.sealed:
            return _encrypted(task, members | {"grading": grading(task)}, suite.key)
        files_id = id(task.files) if task.files else 0
        identity = (id(task.grader), files_id, task.origin.grader)
        if identity not in shared:
            shared[identity] = (len(shared), grading(task))
        return members | {"grading": shared[identity][0]}

    settings = _Settings(**{name: getattr(suite, name) for name in keys_of(_Settings)})
    tasks = [stored(task) | {"hash": suite.task_hashes[task.id]} for task in suite.tasks.values()]
    return {
        "format": FORMAT,
        "suite": dump(settings),
        "sealed": [
            {"file": entry.file, "ciphertext": entry.ciphertext, "task_ids": list(entry.task_ids)}
            for entry in suite.sealed
        ],
        "gradings": [each for _, each in shared.values()],
        "tasks": tasks,
    }


def from_snapshot(snapshot: Data, root: Path, key: Key | None = None) -> Suite:
    """The suite that `to_snapshot` stored, with its files under `root`."""
    if snapshot.get("format") != FORMAT:
        raise InputError(
            f"this suite was stored in format {snapshot.get('format')}: upgrade cujspec to read it"
        )
    reader = Reader(custom={Grader: read_grader})

    def grading(stored: Data) -> Data:
        grader = stored["grader"] and reader.read(Grader, stored["grader"], None, "grader")
        origin = Origin(grader=stored["at"] and Location(*stored["at"]))
        return {"grader": grader, "files": stored["files"], "origin": origin}

    gradings = [grading(each) for each in snapshot["gradings"]]
    tasks, hashes = {}, {}
    for stored in snapshot["tasks"]:
        members = dict(stored)
        hashes[members["id"]] = members.pop("hash")
        if "sealed" in members:
            members = _decrypted(members, key)
            graded_by = grading(members.pop("grading")) | {"sealed": True}
            if key is None:
                graded_by["stored_parts"] = stored.get("parts", {})
        else:
            graded_by = gradings[members.pop("grading")]
        values, _ = reader.members(Task, members, None, "a stored task")
        tasks[stored["id"]] = Task(**values, **graded_by, root=root)
    settings, _ = reader.members(_Settings, snapshot["suite"], None, "a stored suite")
    if faults := [each for each in reader.diagnostics if each.severity == "error"]:
        raise InputError(f"the stored suite is damaged, or from a later cujspec:\n{render(faults[:3])}")
    sealed = tuple(
        SealedEntry(each["file"], each["ciphertext"], Task(), tuple(each["task_ids"]))
        for each in snapshot["sealed"]
    )
    return Suite(**settings, root=root, tasks=tasks, task_hashes=hashes, sealed=sealed, key=key)


def write_bundle(suite: Suite, folder: Path) -> None:
    """Write the snapshot, and a copy of every file that the suite names, into `folder`."""
    root = _copy_files(suite, folder)
    text = to_json(to_snapshot(suite) | {"root": root})
    (folder / SNAPSHOT_NAME).write_text(text + "\n", encoding="utf-8", newline="\n")


@contextmanager
def set_apart(suite: Suite) -> Iterator[Suite]:
    """The suite with a private copy of its files, so that no edit from now on can change a verdict."""
    if not (suite.files or _workspaces(suite)):
        yield suite
        return
    with scratch_folder() as folder:
        root = folder / _copy_files(suite, folder)
        (folder / SNAPSHOT_NAME).touch()
        if changed := [name for name, known in suite.files.items() if file_digest(root / name) != known]:
            raise InputError(
                f"{suite.root / changed[0]} changed while the spec was being checked: start again"
            )
        for installed in _installed(suite):
            link = Path(os.path.normpath(root / installed))
            if link.is_relative_to(folder):
                remove(link)  # A program that `run` names was copied, and needs the rest of its package.
                link_folder(link, suite.root / installed)
        above = (each / "node_modules" for each in suite.root.parents)
        if (nearest := next(filter(Path.is_dir, above), None)) and not (folder / nearest.name).exists():
            link_folder(folder / nearest.name, nearest)
        tasks = {
            name: replace(task, root=root) if task.files or task.workspace else task
            for name, task in suite.tasks.items()
        }
        yield replace(suite, tasks=tasks, copied_to=root)


def _workspaces(suite: Suite) -> set[Workspace]:
    return {task.workspace for task in suite.tasks.values() if task.workspace}


def _installed(suite: Suite) -> list[str]:
    """Packages are no part of a snapshot, and are used where they lie: beside graders, or named by `link`."""
    workspaces = _workspaces(suite)
    linked = {posixpath.join(w.path, name) for w in workspaces if not w.setup for name in linked_names(w)}
    folders = {parent for name in suite.files for parent in PurePosixPath(name).parents}
    outside = (each for each in folders if not any(each.is_relative_to(w.path) for w in workspaces))
    beside = {(each / found.name).as_posix() for each in outside for found in installed_in(suite.root / each)}
    names = {name for name in linked | beside if (suite.root / name).exists()}
    # One within another is already there, and would be written through the link.
    return sorted(name for name in names if names.isdisjoint(map(str, PurePosixPath(name).parents)))


def _copy_files(suite: Suite, folder: Path) -> str:
    """Gives the place of the suite's root in the folder."""
    files = suite.files
    # Files above the suite's root keep their place beside it, so the root sinks by as many levels.
    depth = max((name.split("/").count("..") for name in files), default=0)
    root = posixpath.join("files", *["_"] * depth)
    folder.mkdir(parents=True, exist_ok=True)
    workspaces = {each.path for each in _workspaces(suite)}
    # These keep a grader's file that lies in a workspace from becoming the workspace's.
    rules = {name for each in _workspaces(suite) for name in outer_ignore_files(suite.files_root, each)}
    for name in (".", *workspaces) if files or workspaces else ():
        (folder / posixpath.normpath(f"{root}/{name}")).mkdir(parents=True, exist_ok=True)
    for name in rules.union(files):
        copy = folder / posixpath.normpath(f"{root}/{name}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(suite.files_root / name, copy)
    return root


def read_bundle(folder: Path, key: Key | None = None) -> Suite:
    """The suite in a bundle. Its files must be the ones that were hashed."""
    path = folder / SNAPSHOT_NAME
    try:
        snapshot = from_json(path.read_text(encoding="utf-8"))
        suite = from_snapshot(snapshot, folder.resolve() / snapshot["root"], key)
        changed = [name for name, known in suite.files.items() if file_digest(suite.root / name) != known]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"cannot read the stored suite {path}: {error}. Restore the folder from a copy."
        ) from None
    if changed:
        raise InputError(
            f"{suite.root / changed[0]} has changed since it was hashed. Restore it from a copy."
        )
    here = folder.resolve()
    hashed = tuple(suite.root / name for name in suite.files)
    return with_secrets(
        suite, Secrets(suite.root, named=tuple(recalled(suite.hash)), hashed=hashed, records=(here,))
    )


def _encrypted(task: Task, members: Data, key: Key | None) -> Data:
    if key is None:
        raise InputError(
            "sealed tasks cannot be stored without their key: set CUJSPEC_KEY or pass --key-file"
        )
    public = {name: members[name] for name in ("id", "lane", "tags", "split", "judges") if name in members}
    if task.parts:
        public["parts"] = dict(task.parts)
    return public | {"graded": task.grader is not None, "sealed": encrypt_text(key, to_json(members))}


def _decrypted(stored: Data, key: Key | None) -> Data:
    if key is not None:
        return from_json(decrypt_text(key, stored["sealed"]))
    public = {name: value for name, value in stored.items() if name not in ("sealed", "graded", "parts")}
    # A stand-in with no expected answer: it shows that the task counts, and cannot grade.
    stand_in = {"type": "exact"} if stored["graded"] else None
    return public | {"grading": {"grader": stand_in, "files": {}, "at": None}}
