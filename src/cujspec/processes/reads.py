"""Noticing that a grader reads a project file which no hash covers. This runs in its worker."""

import filecmp
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, NamedTuple

_EVENTS = ("open", "sqlite3.connect", "subprocess.Popen", "os.system")
_INSTALLED = re.compile(r"[/\\](?:site-packages|dist-packages|node_modules|[^/\\]+\.(?:egg|dist)-info)[/\\]")


class UnhashedRead(Exception):
    """Its message is the file's path."""


class Bounds(NamedTuple):
    """Every path is free of links."""

    project: str
    hashed: dict[str, str]  # Each hashed file, and the copy that the run took of it, if it is a run.
    free: tuple[str, ...]  # The starts of paths that are no project files, wherever they lie.
    digest: int  # Of the rest.


def paths_named(command: Iterable[str | bytes], folder: str | Path) -> Iterator[str]:
    """The real path that each word would have, also in a line for a shell."""
    for whole in map(os.fsdecode, command):
        for word in (whole, *re.split(r"""[\s'"=<;|]+""", whole)):
            yield os.path.realpath(Path(folder, word))


class _Watcher:
    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.first_path = bounds, set(sys.path)
        self.written: set[str] = set()
        self.busy = threading.local()

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or getattr(self.busy, "on", False):
            return
        self.busy.on = True  # Comparing files opens them.
        try:
            with suppress(OSError, ValueError, TypeError):  # A descriptor, or a word that is no path.
                _strays.extend(path for path in self._read_by(event, arguments) if self._is_stray(path))
        finally:
            self.busy.on = False

    def _read_by(self, event: str, arguments: tuple[Any, ...]) -> Iterator[str]:
        if event == "os.system":
            yield from paths_named(arguments, ".")
            return
        if event == "subprocess.Popen":
            _, words, folder, _ = arguments
            yield from paths_named([words] if isinstance(words, str) else words, os.fsdecode(folder or "."))
            return
        name = os.fsdecode(arguments[0])
        if event == "sqlite3.connect" and name.startswith("file:"):
            name = name.removeprefix("file:").partition("?")[0]
        if name.endswith(".pyc") and Path(name).parent.name == "__pycache__":
            name = source_from_cache(name)
        path = os.path.realpath(name)
        flags = arguments[2] if event == "open" else os.O_RDWR
        if flags & os.O_TRUNC or not Path(path).exists():
            self.written.add(path)
        elif not flags & os.O_WRONLY:
            yield path

    def _is_stray(self, path: str) -> bool:
        bounds = self.bounds
        if path in bounds.hashed:
            return not filecmp.cmp(path, bounds.hashed[path], shallow=False)
        if path in self.written or path.startswith(bounds.free) or _INSTALLED.search(path):
            return False
        folders = [bounds.project]
        if path.endswith(
            ".py"
        ):  # What it imports from a folder of its own choosing is its own, wherever that is.
            folders += [os.path.realpath(each) for each in sys.path if each not in self.first_path]
        return any(map(Path(path).is_relative_to, folders)) and Path(path).is_file()


# Kept for the worker's life, since what was read may be too. It is not raised at once: the grader could catch it.
_strays: list[str] = []


def watch(bounds: Bounds) -> None:
    sys.addaudithook(_Watcher(bounds))


def call_watched(caller: Callable[..., Any], *args: Any) -> Any:
    result = caller(*args)
    if _strays:
        raise UnhashedRead(_strays[0])
    return result
