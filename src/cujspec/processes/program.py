"""Running one program to its end: the layer that graders, agents and judges share."""

import os
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

from cujspec import limits
from cujspec.errors import InputError
from cujspec.processes.capture import Capture
from cujspec.processes.children import Interrupted, start, write_all
from cujspec.processes.environment import caller_environment, clean_environment
from cujspec.processes.isolation import METHODS, Access, Isolation, Method, under_bubblewrap
from cujspec.processes.lookup import CannotStart, find_program, with_interpreter
from cujspec.processes.warm import Warm

__all__ = ["CannotStart", "Finished", "Interrupted", "caller_environment", "clean_environment", "run_program"]

_DO_NOTHING = ("/bin/sh", "-c", ":")


@dataclass(frozen=True)
class Finished:
    exit_code: int  # Negative for a signal. Never 0 after a timeout.
    stdout: str  # Read as UTF-8, with CRLF as LF.
    stderr: str
    timed_out: bool = False
    truncated: bool = False  # The middle of stdout was dropped. That of stderr goes without notice.

    def last_words(self) -> str:
        """The last few lines of each stream, for a message."""
        ends = [text.strip()[-800:].split("\n")[-8:] for text in (self.stdout, self.stderr)]
        return "\n".join(filter(None, ends[0] + ends[1]))


def run_program(
    argv: Sequence[str],
    *,
    cwd: Path,
    stdin: str = "",
    env: Mapping[str, str],
    timeout: float,
    output_bytes: int = limits.PROGRAM_OUTPUT_BYTES,
    memory_bytes: int | None = None,
    isolation: Isolation | None = None,
    warm: Warm | None = None,
) -> Finished:
    """Run `argv` with no shell, and leave none of its descendants alive.

    Raises CannotStart, and Interrupted after `stop_all`.
    """
    if not argv:
        raise CannotStart("the command is empty")
    cwd = Path(cwd)
    line = [*with_interpreter(find_program(argv[0], cwd, env)), *argv[1:]]
    child = start(line, cwd, env, memory_bytes, isolation, warm)
    try:
        stdout, stderr = Capture(child.stdout, output_bytes), Capture(child.stderr, output_bytes)
        fed = stdin.encode("utf-8", "replace")
        threading.Thread(target=_feed, args=(child.stdin, fed), daemon=True).start()
        exit_code = child.tree.wait(timeout)
    except OSError as error:
        raise CannotStart(f"`{argv[0]}` could not be started: {error.strerror}") from None
    finally:
        child.end()
    if child.interrupted:
        raise Interrupted
    status = -9 if exit_code is None else exit_code
    done = Finished(status, stdout.text(), stderr.text(), exit_code is None, stdout.truncated)
    if (
        isolation
        and isolation.method == "bubblewrap"
        and done.stderr.startswith("bwrap: ")
        and done.exit_code
    ):
        # The program could have printed that itself, so try the sandbox with one that cannot.
        line = under_bubblewrap(_DO_NOTHING, Path("/"), env, isolation)
        trial = run_program(line, cwd=Path("/"), env=env, timeout=timeout)
        if trial.exit_code:
            raise CannotStart(f"the sandbox does not work on this machine: {trial.last_words()}")
    return done


def isolation_method() -> Method | None:
    """The best method that works on this machine, of those that CUJSPEC_ISOLATION allows."""
    allowed = os.environ.get("CUJSPEC_ISOLATION")
    if allowed and allowed not in (*METHODS, "none"):
        raise InputError(
            f"CUJSPEC_ISOLATION is `{allowed}`: make it {', '.join(METHODS)} or none, or unset it"
        )
    return next((each for each in METHODS if each == (allowed or each) and _works(each)), None)


@cache
def _works(method: Method) -> bool:
    """Only a trial can tell: a container or a security module may forbid what the kernel has."""
    if sys.platform != "linux":
        return False
    file = Path(__file__).resolve()
    trial = Isolation(method, (file.parent,), (file.with_name("confine.py"),), rest=Access.WRITE)
    argv = [*_DO_NOTHING[:2], '(: < "$0") || exit 7', str(file)]
    try:
        done = run_program(argv, cwd=Path("/"), env=clean_environment(), timeout=60, isolation=trial)
    except CannotStart:
        return False
    return done.exit_code == 7


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError, ValueError), pipe:  # A program need not read its input.
        write_all(pipe, data)
