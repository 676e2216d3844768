"""The register of live process trees: starting one, ending one, and stopping all."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from cujspec.processes.environment import without_key
from cujspec.processes.isolation import Isolation, under_bubblewrap
from cujspec.processes.lookup import CannotStart
from cujspec.processes.warm import Warm

if sys.platform == "win32":
    from cujspec.processes.windows import WindowsTree as SystemTree
else:
    from cujspec.processes.posix import PosixTree as SystemTree


class Interrupted(KeyboardInterrupt):
    """`stop_all` ended the call. It is no Exception, so that nothing records it as a failure."""


@dataclass(eq=False)
class Child:
    tree: SystemTree
    stdin: IO[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]
    interrupted: bool = False

    def end(self) -> None:
        """Kill whatever is left of the tree, and wait for it."""
        try:
            _live.remove(self)
        except KeyError:
            return
        self.tree.close()


_live: set[Child] = set()
_stopping = threading.Event()


def start(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    memory: int | None,
    isolation: Isolation | None = None,
    warm: Warm | None = None,
) -> Child:
    """Start a program, named by its path, with pipes for its three streams. Raises CannotStart."""
    if any("\0" in each for each in argv):
        raise CannotStart("an argument holds a NUL character")
    if isolation and isolation.method == "bubblewrap":
        argv, isolation, warm = under_bubblewrap(argv, cwd, env, isolation), None, None
    try:
        if sys.platform == "linux":
            tree = SystemTree(argv, cwd, without_key(env), memory, isolation, warm)
        else:
            tree = SystemTree(argv, cwd, without_key(env), memory)
    except (OSError, ValueError) as error:
        raise CannotStart(f"`{Path(argv[0]).name}` could not be started: {error}") from None
    pipes: list[Any] = [tree.process.stdin, tree.process.stdout, tree.process.stderr]
    child = Child(tree, *pipes)
    _live.add(child)
    if _stopping.is_set():
        child.interrupted = True
        tree.kill()
    return child


def stop_all() -> None:
    """Kill every live child. Calls that were waiting for one raise Interrupted."""
    for child in _live.copy():
        child.interrupted = True
        child.tree.kill()


@contextmanager
def stopping() -> Iterator[None]:
    """`stop_all`, and the same for any child started inside the block. Join threads in it."""
    _stopping.set()
    try:
        stop_all()
        yield
    finally:
        _stopping.clear()


def write_all(pipe: IO[bytes], data: bytes) -> None:
    """An unbuffered pipe may take only part of a write."""
    rest = memoryview(data)
    while rest:
        rest = rest[pipe.write(rest[: 1 << 16]) :]


def _disown() -> None:
    """A forked process must neither use its parent's children nor keep them alive."""
    for child in _live:
        child.tree.let_go()
        child.tree.process.returncode = 0
        for pipe in (child.stdin, child.stdout, child.stderr):
            pipe.close()
    _live.clear()


atexit.register(stop_all)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)
