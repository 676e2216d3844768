"""Giving up on listing and hashing files. A half-typed path, such as `/`, may name millions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PAUSE: ContextVar[Callable[[], None]] = ContextVar("pause", default=lambda: None)


@contextmanager
def pausing_with(function: Callable[[], None]) -> Iterator[None]:
    """In this thread, call the function between files. It raises to stop the work."""
    token = _PAUSE.set(function)
    try:
        yield
    finally:
        _PAUSE.reset(token)


def pause() -> None:
    _PAUSE.get()()
