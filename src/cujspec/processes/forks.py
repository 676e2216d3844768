"""Work that only computes, shared among forked copies of this process."""

import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import BinaryIO, TypeVar

from cujspec.progress import progress

T = TypeVar("T")
R = TypeVar("R")

# The name of threads that only wait on a program. A copy disowns the program, so it needs none of their locks.
PIPE_READER = "cujspec pipe reader"
WORTH_A_FORK_SECONDS = 0.02  # Of work for each process.
_WORTH_A_BAR = 50  # Times that much.


def shared_out(
    work: Callable[[T], R], items: Sequence[T], jobs: int | None, label: str, steps: int | None = None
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
        elif (spent := time.perf_counter() - started) > WORTH_A_FORK_SECONDS / 2:
            processes = int(spent / (done - 1) * (len(items) - done) / WORTH_A_FORK_SECONDS)
            break
    if rest := items[done:]:
        most = min(jobs or core_count(), len(rest)) if can_fork() else 1
        shown = (steps or len(items)) if processes > _WORTH_A_BAR else 0
        yield from _in_copies(work, rest, max(1, min(most, processes)), label, shown)


def core_count() -> int:
    """How many cores this process may use, which `taskset` or a container's cpuset may limit."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork() -> bool:
    """A copy has only one thread, so a lock that another held would never be released."""
    return sys.platform != "win32" and sum(each.name != PIPE_READER for each in threading.enumerate()) == 1


class Copy:
    """A forked copy of this process, which runs `main` on its ends of the two pipes. Raises OSError."""

    def __init__(self, main: Callable[[BinaryIO, BinaryIO], None]) -> None:
        (its_requests, self.requests), (self.replies, its_replies) = _pipe(), _pipe()
        with its_requests, its_replies, warnings.catch_warnings():
            warnings.simplefilter(
                "ignore", DeprecationWarning
            )  # Of libraries' idle threads, such as Arrow's.
            self._id = os.fork()
            if self._id:
                return
            try:
                self.requests.close()
                self.replies.close()
                main(its_requests, its_replies)
                its_replies.flush()
            finally:
                os._exit(0)

    def close(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._id, signal.SIGKILL)
            os.waitpid(self._id, 0)
        for pipe in (self.requests, self.replies):
            with suppress(BrokenPipeError):
                pipe.close()


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _in_copies(
    work: Callable[[T], R], items: Sequence[T], processes: int, label: str, steps: int
) -> Iterator[tuple[T, R]]:
    own, *shares = (items[first::processes] for first in range(processes))
    parent = os.getpid()

    def do(share: Sequence[T], _: BinaryIO, replies: BinaryIO) -> None:
        replies.write(pickle.dumps([work(item) for item in share if os.getppid() == parent]))

    with ExitStack() as stack:
        copies: list[Copy] = []
        with suppress(OSError):
            for share in shares:
                copies.append(stack.enter_context(closing(Copy(partial(do, share)))))
        # The bar has a thread, so it comes after the forks. The copies keep pace with this process.
        advance = stack.enter_context(progress(label, steps))
        for at, item in enumerate(own):
            yield item, work(item)
            advance(steps * (at + 1) // len(own) - steps * at // len(own))
        for at, share in enumerate(shares):
            # The share of a copy that failed is done here, where an exception can be raised.
            results = _results(copies[at].replies) if at < len(copies) else None
            yield from zip(share, results or map(work, share), strict=True)


def _results(pipe: BinaryIO) -> list[R] | None:
    try:
        results: list[R] = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        return None
    return results
