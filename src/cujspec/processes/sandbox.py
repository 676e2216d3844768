"""Running a program under bubblewrap: no network, and a read-only system."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cujspec.processes.lookup import CannotStart, find_program

# Replaced by empty folders. They hold other attempts' files, and the sockets of local services.
_PRIVATE = ("/tmp", "/var/tmp", "/run")


@dataclass(frozen=True)
class Sandbox:
    """What a sandboxed program may use, beside its working folder."""

    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()  # Needed only for what may lie in a temporary folder.


def sandboxed(argv: Sequence[str], cwd: Path, env: Mapping[str, str], sandbox: Sandbox) -> list[str]:
    try:
        line = [find_program("bwrap", cwd, env)]
    except CannotStart:
        raise CannotStart(
            "the sandbox needs bubblewrap, which runs on Linux: install the package `bubblewrap`"
        ) from None
    line += ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    line += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    private = [Path(each) for each in _PRIVATE if Path(each).is_dir()]
    for folder in private:
        line += ["--tmpfs", str(folder)]
    tools = [argv[0], sys.prefix, sys.base_prefix, env.get("VIRTUAL_ENV", ""), *os.get_exec_path(env)]
    wanted = {*map(Path, tools), *(each.absolute() for each in sandbox.readable)}
    hidden = {path for path in wanted if any(folder in path.parents for folder in private)}
    for path in sorted(hidden):
        if hidden.isdisjoint(path.parents):
            line += ["--ro-bind-try", str(path), str(path)]
    for path in (*sandbox.writable, cwd):
        line += ["--bind", str(path.absolute()), str(path.absolute())]
    return [*line, "--chdir", str(cwd.absolute()), "--", *argv]
