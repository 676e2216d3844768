"""The `workspace` key of a task."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from cujspec.options import Fault, Options, option

_DEEPEST = 100
_SPECIAL_ON_WINDOWS = re.compile(
    r"""[<>:"|?*\x00-\x1f] | [.\ ]\Z                                          # a:b, notes.
    | \A (?: con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$ ) \ * (?: \. | $ )   # devices: NUL, con.txt""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, kw_only=True)
class Workspace(Options):
    """A folder that each attempt at the task gets a fresh copy of."""

    shorthand: ClassVar[str | None] = "path"

    # In a resolved suite the path is relative to the suite's root, with forward slashes.
    path: str = option("The folder, relative to this file.")
    ignore: tuple[str, ...] = option(
        "Patterns, as in .gitignore, of further files that are neither hashed nor copied.",
        (),
        lone=True,
        looser="more",
    )
    setup: tuple[str, ...] = option(
        "A command, as an argument list, that runs once in a copy of the folder.", ()
    )
    link: tuple[str, ...] = option(
        "Folders that `setup` makes, such as node_modules, to share with every copy.", (), lone=True
    )
    git: bool = option("Whether each copy is a git repository, with its files in one commit.", False)

    def faults(self) -> Iterator[Fault]:
        if not self.path.strip():
            yield Fault("path", "the workspace's `path` is blank", "name its folder, or write . for this one")
        for name in self.link:
            if inner_name(name) is None:
                yield Fault("link", f"`{name}` is not inside the workspace", "write it as in node_modules")


def inner_name(written: str) -> str | None:
    """A path inside a folder in its one spelling, or None if on some system it would lead elsewhere."""
    steps = [step for step in re.split(r"[/\\]", written) if step not in ("", ".")]
    if not steps or written.startswith(("/", "\\")) or re.match(r"[A-Za-z]:", written) or "\0" in written:
        return None
    if len(steps) > _DEEPEST or any(step == ".." or step.lower() == ".git" for step in steps):
        return None
    if os.name == "nt" and any(map(_SPECIAL_ON_WINDOWS.search, steps)):
        return None
    return "/".join(steps)
