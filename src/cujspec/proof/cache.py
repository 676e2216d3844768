"""What earlier proofs found, by the content of all that it depends on."""

import hashlib
import io
import marshal
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import cache
from itertools import islice
from operator import attrgetter
from pathlib import Path

from cujspec.cache import cache_folder
from cujspec.data import Data
from cujspec.graders.base import Grader
from cujspec.graders.registry import TYPES, plugin_releases
from cujspec.options import dump
from cujspec.spec.model import Task

_KEY_BYTES = 16
_MOST_SPECS = 500
_MOST_BYTES = 256 << 20
_SPARE_ENTRIES = 1000
# A task's grader and files stand in its key as digests. The rest of these decide no verdict.
_NOT_AS_WRITTEN = ("grader", "files", "id", "description", "root", "origin", "secrets")
_content = attrgetter(*(each.name for each in fields(Task) if each.name not in _NOT_AS_WRITTEN))


def key_of(*values: object) -> bytes:
    """A digest of plain values. Unlike a spec's hash, it tells apart mappings that differ in order."""
    return _checksum(repr(values).encode())


def _checksum(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_KEY_BYTES).digest()


class TaskKeys:
    """Makes the keys of one suite's tasks. What they share is digested once."""

    def __init__(self) -> None:
        self._shared: dict[tuple[int, int], str] = {}

    def of(self, grader: Grader, task: Task, *more: object) -> bytes | None:
        """None for a sealed task, since a digest of its text would let anyone test guesses at its answer."""
        if task.sealed:
            return None
        shared = (id(grader), id(task.files) if task.files else 0)
        if shared not in self._shared:
            written = dump(grader, hashed_only=True)
            self._shared[shared] = key_of(engine(), written, *_surroundings(grader), *_files(task)).hex()
        return key_of(self._shared[shared], _content(task), *more)


def _files(task: Task) -> Iterator[object]:
    """A file's digest leaves out its line endings and its mode, which a program may notice."""
    for name, digest in task.files.items():
        yield name, digest
        with suppress(OSError):
            status = (task.root / name).stat()
            yield status.st_size, status.st_mode


@cache
def engine() -> bytes:
    """Of this Python, the releases installed for it, and cujspec's own source and cue files."""
    installed: list[str] = []
    for folder in filter(None, sys.path):
        with suppress(OSError), os.scandir(folder) as entries:
            installed += (each.name for each in entries if each.name.endswith((".dist-info", ".egg-info")))
    return key_of(sys.executable, sys.version, sorted(set(installed)), _source_digest("cujspec"))


def _surroundings(grader: Grader) -> Iterator[object]:
    """Its parts' names, the variables that they are passed, and its plug-ins, which may be edited in place."""
    for part in grader.walk():
        yield part.name, [os.environ.get(name) for name in getattr(part, "env", ())]
        if part.type not in TYPES:
            yield plugin_releases(part), _source_digest(type(part).__module__.partition(".")[0])


@cache
def _source_digest(package: str) -> bytes:
    module = sys.modules[package]
    digest = hashlib.sha256()
    for path in sorted(_files_under(getattr(module, "__path__", ()))) or [module.__file__ or ""]:
        with suppress(OSError), io.FileIO(path) as file:
            digest.update(hashlib.sha256(file.readall()).digest())
    return digest.digest()


def _files_under(folders: Iterable[str]) -> Iterator[str]:
    for root in folders:
        for folder, _, names in os.walk(root):
            if not folder.endswith("__pycache__"):
                yield from (f"{folder}/{name}" for name in names)


class ProofCache:
    """Plain values by key, for one spec. With no `file` it lives in memory, for a process that proves often."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._earlier: dict[bytes, Data] = (file and recalled(file)) or {}
        self._used: dict[bytes, Data] = {}
        self._has_grown = False

    @staticmethod
    def of_spec(path: Path) -> "ProofCache":
        return ProofCache(cache_folder("proofs") / key_of(str(path.absolute())).hex())

    def get(self, key: bytes | None) -> Data:
        if key is None:
            return None
        if key in self._earlier:
            self._used[key] = self._earlier.pop(key)
        return self._used.get(key)

    def put(self, key: bytes | None, value: Data) -> None:
        if key is not None:
            self._used[key], self._has_grown = value, True

    def save(self, *, drop_unused: bool) -> None:
        """End a proof. What it used is kept, with as much again of what went before, for an edit undone."""
        spare = max(len(self._used), _SPARE_ENTRIES) if drop_unused else None
        self._used.update(islice(self._earlier.items(), spare))
        self._earlier, self._used = self._used, {}
        if self._file and self._has_grown:
            store(self._file, self._earlier)
            prune(self._file.parent, _MOST_SPECS, _MOST_BYTES)
        self._has_grown = False


def recalled(file: Path) -> Data:
    """What `store` put there, or None if it is missing, damaged or of another engine."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_KEY_BYTES], stored[_KEY_BYTES:]
    if checksum != _checksum(engine() + content):
        return None
    mark_used(file)
    return marshal.loads(content)


def store(file: Path, value: Data) -> None:
    """Of two writers the last one's file stays, and a reader never sees half of either."""
    content = marshal.dumps(value)
    with suppress(OSError):  # A cache that cannot be written only costs time.
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{os.urandom(8).hex()}")
        draft.write_bytes(_checksum(engine() + content) + content)
        draft.replace(file)


def mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def prune(folder: Path, most: int, most_bytes: float = float("inf")) -> None:
    """Remove the entries that have gone unused longest. The newest always stays."""
    total = 0
    for place, (_, size, path) in enumerate(sorted(_entries(folder), reverse=True)):
        total += size
        if place and (place >= most or total > most_bytes):
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                Path(path).unlink()


def _entries(folder: Path) -> Iterable[tuple[float, int, str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                status = entry.stat()
                yield status.st_mtime, status.st_size, entry.path
