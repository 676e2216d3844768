"""Ending early in good order, and saying how to go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from cujspec.errors import CujspecError, InputError
from cujspec.runs.folder import is_run

# Takes a line for the user that is not a result: what was skipped, or how to go on.
Notify: TypeAlias = Callable[[str], None]


def silent(line: str) -> None:
    """For callers who want no notes."""


class Halted(CujspecError):
    """The machinery gave out, and the run can be resumed once it is mended."""


@contextmanager
def resumable(folder: Path, notify: Notify) -> Iterator[None]:
    def how() -> str:
        return f"go on with `cujspec resume {folder}`" if is_run(folder) else "give the same command again"

    try:
        yield
    except KeyboardInterrupt:
        notify(f"what was finished is kept: {how()}")
        raise
    except Halted as error:
        raise Halted(f"{error}. What was finished is kept: {how()}") from None
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: {error.strerror or error}. "
            f"What was finished is kept: free some space or mend the cause, then {how()}"
        ) from None
