"""What an isolated program may see and change, and the methods that can hold it to that."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Literal, TypeAlias

from cujspec.processes.lookup import CannotStart, find_program

# The best first. Under Landlock nothing new can be made beside what is hidden.
Method: TypeAlias = Literal["namespaces", "bubblewrap", "landlock"]
METHODS: tuple[Method, ...] = ("namespaces", "bubblewrap", "landlock")


class Access(IntEnum):
    """As confine.py numbers them."""

    HIDDEN = 0
    READ = 1
    WRITE = 2


@dataclass(frozen=True)
class Isolation:
    """A path stands for all beneath it, and the innermost decides. One that does not exist is passed over."""

    method: Method
    hidden: tuple[Path, ...] = ()  # Already free of links, since they are many and serve many programs.
    readable: tuple[Path, ...] = ()  # And not writable.
    writable: tuple[Path, ...] = ()
    rest: Access = Access.READ
    offline: bool = False  # No network, and no sight of other processes. Only bubblewrap does that.

    def rules(self) -> dict[str, int]:
        """The access to each path where it changes, outermost first."""
        wanted = dict.fromkeys(map(str, self.hidden), Access.HIDDEN)
        wanted |= dict.fromkeys(map(os.path.realpath, self.readable), Access.READ)
        wanted |= dict.fromkeys(map(os.path.realpath, self.writable), Access.WRITE)
        rules = {"/": int(self.rest)}
        for path in sorted(wanted.keys() - {"/"}):
            outer = path
            while outer not in rules:
                outer = outer.rpartition("/")[0] or "/"
            if wanted[path] != rules[outer] and os.path.exists(path):  # noqa: PTH110 (it never raises)
                rules[path] = int(wanted[path])
        return rules

    def links(self) -> dict[str, str]:
        """The symbolic links on the way to what is readable, to make again where their folder is hidden."""
        steps = {step for path in self.readable for step in (path.absolute(), *path.absolute().parents)}
        links = filter(os.path.islink, steps)
        return {str(each.parent.resolve() / each.name): os.path.realpath(each) for each in links}


def under_bubblewrap(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], isolation: Isolation
) -> list[str]:
    try:
        line = [find_program("bwrap", cwd, env), "--die-with-parent", "--cap-drop", "ALL"]
    except CannotStart:
        raise CannotStart(
            "the sandbox needs bubblewrap, which runs on Linux: install the package `bubblewrap`"
        ) from None
    rules = isolation.rules()
    line += ["--unshare-all"] if isolation.offline else ["--unshare-user"]
    if rules.pop("/") == Access.WRITE:
        line += ["--dev-bind", "/", "/"]
        # A mount point cannot be renamed, which would carry its files away from the next program's rules.
        for folder in sorted({each for path in rules for each in Path(path).parents[:-1]}):
            line += ["--dev-bind", str(folder), str(folder)]
    else:
        line += ["--ro-bind", "/", "/", "--dev", "/dev"]
        rules = {path: access for path, access in rules.items() if not path.startswith("/dev/")}
    if isolation.offline:
        line += ["--proc", "/proc"]
    covered = []
    for path, access in rules.items():
        if access != Access.HIDDEN:
            line += ["--bind" if access == Access.WRITE else "--ro-bind", path, path]
        elif Path(path).is_dir():
            line += ["--tmpfs", path]
            covered.append(path)
        else:
            line += ["--ro-bind", os.devnull, path]
    for path, target in isolation.links().items():
        holder = next((each for each in map(str, Path(path).parents) if each in rules), None)
        if holder in covered:
            line += ["--symlink", target, path]
    if not isolation.offline:  # There, the private /tmp is one of these, and may be written.
        line += [word for path in covered for word in ("--remount-ro", path)]
    return [*line, "--chdir", os.path.realpath(cwd), "--", *argv]
