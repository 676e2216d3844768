"""Running one program to its end: the layer that graders, agents and judges share."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cujspec import limits
from cujspec.processes.capture import Capture
from cujspec.processes.children import Interrupted, start, write_all
from cujspec.processes.environment import caller_environment, clean_environment
from cujspec.processes.lookup import CannotStart, find_program, with_interpreter
from cujspec.processes.sandbox import Sandbox, sandboxed

__all__ = ["CannotStart", "Finished", "Interrupted", "caller_environment", "clean_environment", "run_program"]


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
    sandbox: Sandbox | None = None,
) -> Finished:
    """Run `argv` with no shell, and leave none of its descendants alive.

    Raises CannotStart, and Interrupted after `stop_all`.
    """
    if not argv:
        raise CannotStart("the command is empty")
    cwd = Path(cwd)
    line = [*with_interpreter(find_program(argv[0], cwd, env)), *argv[1:]]
    if sandbox:
        line = sandboxed(line, cwd, env, sandbox)
    child = start(line, cwd, env, memory_bytes)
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
    if sandbox and done.exit_code == 1 and done.stderr.startswith("bwrap: "):
        # The program could have printed that itself, so try the sandbox with one that cannot.
        trial = run_program(sandboxed(["true"], cwd, env, sandbox), cwd=cwd, env=env, timeout=timeout)
        if trial.exit_code:
            raise CannotStart(f"the sandbox does not work on this machine: {trial.last_words()}")
    return done


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError, ValueError), pipe:  # A program need not read its input.
        write_all(pipe, data)
