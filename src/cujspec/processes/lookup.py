"""Finding the program that an argument list names."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

_PYTHONS = ("python", "python3")


class CannotStart(Exception):
    """The program is missing, or the system would not run it."""


def find_program(name: str, cwd: Path, env: Mapping[str, str]) -> str:
    """The program's absolute path. Raises CannotStart.

    Unlike `shutil.which`, this never looks for a bare name in the working folder, where an agent
    could have planted one, and on Windows it never picks npm's shell script over the .cmd beside it.
    """
    is_path = "/" in name or os.sep in name
    activated = "VIRTUAL_ENV" in env or "CONDA_PREFIX" in env
    if name in _PYTHONS and not activated:
        return sys.executable
    searched = "python" if name in _PYTHONS else name
    folders = [Path(each) for each in os.get_exec_path(env) if Path(each).is_absolute()]
    missing = f"`{name}` is not on the PATH"
    if is_path:
        folders, missing = [cwd], f"there is no file `{name}`"
    for folder in folders:
        for suffix in _suffixes(searched, env):
            path = os.path.join(folder.absolute(), searched + suffix)  # noqa: PTH118
            if os.path.isfile(path) and (is_path or os.access(path, os.X_OK)):  # noqa: PTH113
                return path
    if name in _PYTHONS:
        return sys.executable
    raise CannotStart(missing)


def with_interpreter(program: str) -> list[str]:
    """How to start the program. A script that lost its mode, or has CRLF, needs its `#!` line read for it."""
    try:
        with Path(program).open("rb") as file:
            first_line = file.readline(4096)
    except OSError:  # A program may be runnable without being readable.
        return [program]
    runs_as_it_is = os.access(program, os.X_OK) and not first_line.endswith(b"\r\n")
    if os.name == "nt" or runs_as_it_is or not first_line.startswith(b"#!"):
        return [program]
    # As the kernel reads it: an interpreter, and at most one argument.
    return [*map(os.fsdecode, first_line[2:].strip().split(maxsplit=1)), program]


def _suffixes(name: str, env: Mapping[str, str]) -> list[str]:
    suffixes = [each for each in env.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";") if each]
    if os.name != "nt" or name.lower().endswith(tuple(suffixes)):
        return [""]
    return suffixes
