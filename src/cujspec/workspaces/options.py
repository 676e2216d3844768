"""The `workspace` key of a task."""

from dataclasses import dataclass
from typing import ClassVar

from cujspec.options import Options, option


@dataclass(frozen=True, kw_only=True)
class Workspace(Options):
    """A folder that each attempt at the task gets a fresh copy of."""

    shorthand: ClassVar[str | None] = "path"

    # In a resolved suite the path is relative to the suite's root, with forward slashes.
    path: str = option("The folder, relative to this file.")
    ignore: tuple[str, ...] = option(
        "Patterns, as in .gitignore, of further files that are neither hashed nor copied.", (), lone=True
    )
    setup: tuple[str, ...] = option(
        "A command, as an argument list, that runs once in a copy of the folder.", ()
    )
    link: tuple[str, ...] = option(
        "Folders that `setup` makes, such as node_modules, to share with every copy.", (), lone=True
    )
