"""The `cujspec` program."""

import atexit
import os
import sys
from contextlib import suppress


def run() -> None:
    """Run the command line, and end without freeing each object in turn, which takes long after a large job."""
    status: list[int] = []
    atexit.register(_leave, status)  # It is the first to be registered, and so the last to run.
    from cujspec.cli import main

    try:
        main(prog_name="cujspec")
    except SystemExit as end:
        if isinstance(end.code, int):
            status.append(end.code)
        raise


def _leave(status: list[int]) -> None:
    if status:
        with suppress(AttributeError, OSError, ValueError):  # Python's own exit then deals with the stream.
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status[0])


if __name__ == "__main__":
    run()
