"""Work that only computes, shared among forked copies of this process."""

import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO, TypeVar

from cujspec.progress import progress

T = TypeVar("T")
R = TypeVar("R")

# The name of threads that only wait on a program. A copy disowns the program, so it needs none of their locks.
PIPE_READER = "cujspec pipe reader"
_WORTH_A_FORK_SECONDS = 0.02  # Of work for each process.
_WORTH_A_BAR = 50  # Times that much.


def shared_out(
    work: Callable[[T], R], items: Sequence[T], jobs: int | None, label: str | None, steps: int | None = None
) -> Generator[tuple[T, R], None, None]:
    """Each item with its result, in no order, from at most `jobs` processes: by default, one a core.

    `work` may run in a copy, so it must leave nothing behind but its result. Close the iterator.
    The progress bar counts to `steps`: by default, one for each item.
    """
    done = processes = 0
    started = 0.0
    for done, item in enumerate(items, 1):
        yield item, work(item)
        if done == 1:  # The first pays for imports and patterns, which the copies then have.
            started = time.perf_counter()
        elif (spent := time.perf_counter() - started) > _WORTH_A_FORK_SECONDS / 2:
            processes = int(spent / (done - 1) * (len(items) - done) / _WORTH_A_FORK_SECONDS)
            break
    if rest := items[done:]:
        from cujspec.processes.threads import core_count

        most = min(jobs or core_count(), len(rest)) if _can_fork() else 1
        shown = (steps or len(items)) if label and processes > _WORTH_A_BAR else 0
        yield from _in_copies(work, rest, max(1, min(most, processes)), label or "", shown)


def _can_fork() -> bool:
    """A copy has only one thread, so a lock that another held would never be released."""
    return sys.platform != "win32" and sum(each.name != PIPE_READER for each in threading.enumerate()) == 1


def _in_copies(
    work: Callable[[T], R], items: Sequence[T], processes: int, label: str, steps: int
) -> Iterator[tuple[T, R]]:
    own, *shares = (items[first::processes] for first in range(processes))
    with ExitStack() as stack:
        pipes = [_forked(work, share, stack) for share in shares]
        # The bar has a thread, so it comes after the forks. The copies keep pace with this process.
        advance = stack.enter_context(progress(label, steps))
        for at, item in enumerate(own):
            yield item, work(item)
            advance(steps * (at + 1) // len(own) - steps * at // len(own))
        for share, pipe in zip(shares, pipes, strict=True):
            # The share of a copy that failed is done here, where an exception can be raised.
            yield from zip(share, _results(pipe) or map(work, share), strict=True)


def _forked(work: Callable[[T], R], share: Sequence[T], stack: ExitStack) -> BinaryIO:
    """The pipe down which a copy sends its results. Leaving `stack` ends the copy."""
    parent, (reading, writing) = os.getpid(), os.pipe()
    pipe = stack.enter_context(os.fdopen(reading, "rb"))
    with os.fdopen(writing, "wb") as results, warnings.catch_warnings(), suppress(OSError):
        warnings.simplefilter("ignore", DeprecationWarning)  # Of libraries' idle threads, such as Arrow's.
        if child := os.fork():
            stack.callback(_end, child)
            return pipe
        try:
            pipe.close()
            results.write(pickle.dumps([work(item) for item in share if os.getppid() == parent]))
            results.flush()
        finally:
            os._exit(0)
    return pipe


def _results(pipe: BinaryIO) -> list[R] | None:
    try:
        results: list[R] = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        return None
    return results


def _end(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
