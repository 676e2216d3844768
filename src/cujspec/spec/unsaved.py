"""An editor's unsaved text, which stands in for the files that a spec is read from."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_EDITING: ContextVar[tuple[Mapping[Path, str], set[Path]] | None] = ContextVar("editing", default=None)


@contextmanager
def reading_from(texts: Mapping[Path, str]) -> Iterator[set[Path]]:
    """In this thread, read these texts in place of the files at their real paths.

    The set fills with the real path of each spec, include and dataset that is read.
    """
    read: set[Path] = set()
    token = _EDITING.set((texts, read))
    try:
        yield read
    finally:
        _EDITING.reset(token)


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def unsaved_bytes(path: Path) -> bytes | None:
    """What saving would put in the file, if an editor has it open."""
    if (editing := _EDITING.get()) is None:
        return None
    (texts, read), path = editing, real_path(path)
    read.add(path)
    return texts[path].encode("utf-8", "replace") if path in texts else None
