"""Starting a supervisor from a `nursery.py` that has the program's imports loaded already. For Linux."""

import atexit
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

_NURSERY = str(Path(__file__).with_name("nursery.py"))
_ANSWER_SECONDS = 20


class Warm(NamedTuple):
    """Says that a program is `python -P script …`, for a script that `nursery.py` can run."""

    script: str
    env: Mapping[str, str]  # The variables that all its runs share, which Python may read as it starts.


@dataclass
class Forked:
    """A supervisor that is a nursery's child, with as much of `Popen` as a tree uses."""

    pid: int
    stdin: IO[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]
    returncode: int | None = None

    def kill(self) -> None:
        with suppress(OSError):
            os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        """The nursery does."""


class _Nursery:
    def __init__(self, warm: Warm) -> None:
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.requests.settimeout(_ANSWER_SECONDS)
        with theirs:
            # Pipes, since Python sets its streams up for what they are when it starts.
            self.process = subprocess.Popen(
                [sys.executable, "-P", _NURSERY, warm.script],
                cwd="/",
                env=warm.env,
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )

    def close(self) -> None:
        self.requests.close()
        self.process.kill()
        with self.process:
            pass


_nurseries: dict[object, _Nursery] = {}
_lock = threading.Lock()


def forked(warm: Warm, cwd: Path, orders: int, news: int) -> Forked | None:
    """None if the nursery has gone, as when it was idle or a submission killed it. The next call starts another."""
    key = (warm.script, *sorted(warm.env.items()))
    (their_stdin, stdin), (stdout, their_stdout), (stderr, their_stderr) = os.pipe(), os.pipe(), os.pipe()
    theirs = (their_stdin, their_stdout, their_stderr)
    with ExitStack() as stack:
        pipes = [
            stack.enter_context(os.fdopen(*each, 0))
            for each in ((stdin, "wb"), (stdout, "rb"), (stderr, "rb"))
        ]
        try:
            with _lock:
                pid = _ask(key, warm, os.fsencode(cwd.absolute()), [*theirs, orders, news])
        finally:
            for each in theirs:
                os.close(each)
        if pid is None:
            return None
        stack.pop_all()
    return Forked(pid, pipes[0], pipes[1], pipes[2])


def _ask(key: object, warm: Warm, folder: bytes, pipes: list[int]) -> int | None:
    if key not in _nurseries:
        _nurseries[key] = _Nursery(warm)
    pid, nursery = None, _nurseries[key]
    try:
        with suppress(OSError, ValueError):
            socket.send_fds(nursery.requests, [folder], pipes)
            pid = int(nursery.requests.recv(32))
    finally:
        if pid is None:
            _nurseries.pop(key).close()
    return pid


def close_nurseries() -> None:
    while _nurseries:
        _nurseries.popitem()[1].close()


def _disown() -> None:
    global _lock
    _lock = threading.Lock()
    for nursery in _nurseries.values():
        nursery.requests.close()
        nursery.process.returncode = 0
    _nurseries.clear()


atexit.register(close_nurseries)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)
