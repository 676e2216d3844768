"""A run has one live owner. The system frees its lock when it dies, so nothing goes stale."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from cujspec.data import from_json, to_json
from cujspec.errors import CujspecError

LOCK = "owner.lock"
CARD = "owner.json"  # Who holds the lock. An owner that was killed leaves it behind.
_PATIENCE_SECONDS = 1.0  # `status` holds the lock for an instant.


class Owner(NamedTuple):
    live: bool
    pid: int | None = None
    host: str | None = None
    since: str | None = None

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}, since {self.since}" if self.pid else "another process"


def now() -> str:
    return timestamp(datetime.now(UTC).timestamp())


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise CujspecError(
            f"the run {folder} is held by {_read_card(folder, live=True)}: wait for it to end, or stop it"
        ) from None
    try:
        card = {"pid": os.getpid(), "host": platform.node(), "since": now()}
        (folder / CARD).write_text(to_json(card) + "\n", encoding="utf-8")
        yield
    finally:
        with suppress(OSError):
            (folder / CARD).unlink()
        lock.release()


def owner_of(folder: Path) -> Owner | None:
    """The live owner, or the last one if it died. None if the last one left in good order."""
    if not (folder / CARD).exists():
        return None
    try:
        with FileLock(folder / LOCK, timeout=0):
            return _read_card(folder, live=False) if (folder / CARD).exists() else None
    except Timeout:
        return _read_card(folder, live=True)


def _read_card(folder: Path, *, live: bool) -> Owner:
    try:
        return Owner(live, **from_json((folder / CARD).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):  # It is being written.
        return Owner(live)
