"""Text from a corpus, a piece at a time."""

import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from cujspec import limits
from cujspec.errors import InputError

PIECE = limits.MIB

_COMPRESSED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_JSON = (".json", ".jsonl", ".ndjson", ".ipynb")
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]')
_UP_TO_LAST_BREAK = re.compile(r"(?s).*[\s。，,]")


class Unreadable(Exception):
    """A file of the corpus gives no text, or no more."""


def corpus_files(paths: Iterable[Path], own: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named but for the suite's `own` and git's."""
    skipped = {path.resolve() for path in own}
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}: check its path")
        if not path.is_dir():
            found.append(path)
        for folder, folders, names in os.walk(path, onerror=_refuse) if path.is_dir() else ():
            folders[:] = sorted(set(folders) - {".git"})
            files = (Path(folder, name) for name in sorted(names))
            found += [file for file in files if file.is_file() and file.resolve() not in skipped]
    return list(dict.fromkeys(found))


def pieces(path: Path) -> Iterator[str]:
    """The file's text, cut between words, with its lines as they are in the file. Raises Unreadable."""
    import lzma
    import zlib

    suffix = path.suffix.lower()
    is_json = suffix in _JSON
    opener: Any = open
    if suffix in _COMPRESSED:
        is_json = Path(path.stem).suffix.lower() in _JSON
        opener = import_module(_COMPRESSED[suffix]).open
    try:
        with io.TextIOWrapper(opener(path, "rb"), "utf-8-sig", "replace") as text:
            held = text.read(PIECE)
            if "\0" in held[:8000]:  # Git's own test of a binary file.
                raise Unreadable("it is not UTF-8 text; export or unpack it first")
            while held:
                following = text.read(PIECE)
                end = len(held)
                if following and (whole := _UP_TO_LAST_BREAK.match(held)):
                    end = whole.end()
                yield _ESCAPES.sub(_unescaped, held[:end]) if is_json else held[:end]
                held = held[end:] + following
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


def _unescaped(found: re.Match[str]) -> str:
    """Left as it is, the n of \\n would join the next word."""
    if found[0][1] == "u":
        return str(json.loads(f'"{found[0]}"')).replace("\n", " ")
    return " "


def _refuse(error: OSError) -> None:
    raise InputError(f"cannot read the folder {error.filename} ({error.strerror})")
