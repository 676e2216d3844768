"""The thread pool, for work that waits on programs or on a cluster. It ends with all that it started."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from cujspec.processes.children import stopping
from cujspec.processes.forks import core_count

T = TypeVar("T")
R = TypeVar("R")

WAKE_SECONDS = 0.2  # On Windows, Ctrl-C does not end a wait that has no timeout.


@contextmanager
def thread_pool(jobs: int, cancel: Callable[[], None]) -> Iterator[ThreadPoolExecutor]:
    """Leaving by an exception calls `cancel`, kills the threads' programs, and waits for the threads."""
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="cujspec")
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        cancel()
        with stopping():
            pool.shutdown()
        raise
    pool.shutdown()


def in_order(
    work: Callable[[T], R],
    items: Iterable[T],
    jobs: int | None = None,
    ahead: int = sys.maxsize,
    cancel: Callable[[], None] = lambda: None,
) -> Generator[R, None, None]:
    """`map` in `jobs` threads, by default one a core, with at most `ahead` results waiting."""
    with thread_pool(jobs or core_count(), cancel) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            while waiting and (len(waiting) >= ahead or waiting[0].done()):
                yield _result(waiting.popleft())
        while waiting:
            yield _result(waiting.popleft())


def _result(future: Future[R]) -> R:
    while not future.done():
        wait([future], WAKE_SECONDS)
    return future.result()
