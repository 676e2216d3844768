"""Where a name or a path in a spec leads."""

import os

from cujspec.diagnostics import Location
from cujspec.lsp.cursor import Cursor
from cujspec.lsp.keys import section_named
from cujspec.options.placed import PlacedDict
from cujspec.spec.document import beside
from cujspec.spec.layout import files_matching

_MOST_FILES = 100


def definitions(cursor: Cursor, file: Location, document: PlacedDict) -> list[Location]:
    """`file` is the one that the cursor is in."""
    named = document.get(section_named(cursor) or "", {})
    if cursor.word in named:
        return [named.key_places[cursor.word]]
    if cursor.on_key:
        return []
    folder = "."
    for container, _ in cursor.steps:
        if isinstance(container, dict) and isinstance(container.get("folder"), str):
            folder = container["folder"]
    # A path stands alone, before the name of a function, or among the words of a command.
    for word in (cursor.word, *cursor.word.split()):
        name, _, function = word.replace("@", ":").rpartition(":")
        for written in filter(None, (word, name)):
            path = beside(file, os.path.join(folder, written))  # noqa: PTH118
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
                return [Location(str(path), _line_of(function, str(path)) if written == name else 1)]
    if cursor.keys[-1] == "from":
        return [Location(str(path)) for path in files_matching(beside(file, "."), cursor.word)[:_MOST_FILES]]
    return []


def _line_of(function: str, path: str) -> int:
    openings = tuple(f"{word} {function}(" for word in ("def", "async def"))
    with open(path, encoding="utf-8-sig", errors="replace") as lines:  # noqa: PTH123
        return next((number for number, line in enumerate(lines, 1) if line.startswith(openings)), 1)
