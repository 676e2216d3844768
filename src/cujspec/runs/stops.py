"""Ending early in good order, and saying how to go on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cujspec.errors import CujspecError, InputError
from cujspec.runs.options import Notify
from cujspec.runs.store.folder import is_run


class Halted(CujspecError):
    """The machinery gave out, and the run can be resumed once it is mended."""


class Stopped(KeyboardInterrupt):
    """An interrupt of which the user has been told."""


def resume_command(folder: Path, scheduler: str | None) -> str:
    return f"cujspec resume {folder}" + (f" --scheduler {scheduler}" if scheduler else "")


@contextmanager
def resumable(folder: Path, scheduler: str | None, notify: Notify) -> Iterator[None]:
    def how() -> str:
        if not is_run(folder):
            return "give the same command again"
        return f"go on with `{resume_command(folder, scheduler)}`"

    try:
        yield
    except KeyboardInterrupt:
        with suppress(OSError):  # The terminal may have closed.
            notify(f"stopped. What was finished is kept: {how()}")
        raise Stopped from None
    except Halted as error:
        raise Halted(f"{error}. What was finished is kept: {how()}") from None
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: {error.strerror or error}. "
            f"What was finished is kept: free some space or mend the cause, then {how()}"
        ) from None
