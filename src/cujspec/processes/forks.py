"""Work that only computes, shared among forked copies of this process."""

import os
import pickle
import select
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any, BinaryIO, Generic, TypeVar, cast

from cujspec.progress import progress

T = TypeVar("T")
R = TypeVar("R")

# The name of threads that only wait on a program. A copy disowns the program, so it needs none of their locks.
PIPE_READER = "cujspec pipe reader"
WORTH_A_FORK_SECONDS = 0.02  # Of work for each process.
_WORTH_A_BAR = 50  # Times that much.
_MOST_SHARES = 256  # So that the number of each is one byte.

_from_parent: BinaryIO | None = None  # In an Errand's copy. The parent closes it once it is idle.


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
        elif _parent_is_busy() and (jobs or core_count()) < 3:
            continue  # No core is free yet.
        elif (spent := time.perf_counter() - started) > WORTH_A_FORK_SECONDS / 2:
            processes = int(spent / (done - 1) * (len(items) - done) / WORTH_A_FORK_SECONDS)
            break
    if rest := items[done:]:
        most = min((jobs or core_count()) - _parent_is_busy(), len(rest)) if can_fork() else 1
        shown = (steps or len(items)) if processes > _WORTH_A_BAR else 0
        yield from _in_copies(work, rest, max(1, min(most, processes)), label, shown)


def _parent_is_busy() -> bool:
    """Whether this is an Errand whose parent still has work of its own, and so needs a core."""
    return _from_parent is not None and not _is_readable(_from_parent)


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


class Errand(Generic[R]):
    """`work`, done in a copy while this process goes on. It is told how to ask if it is no longer wanted."""

    def __init__(self, work: Callable[[Callable[[], bool]], R]) -> None:
        def main(requests: BinaryIO, replies: BinaryIO) -> None:
            global _from_parent
            _from_parent = requests

            def is_unwanted() -> bool:
                return os.getppid() != parent or bool(_is_readable(requests) and requests.read(1))

            pickle.dump(work(is_unwanted), replies)

        parent, self._copy = os.getpid(), None
        with suppress(OSError):
            self._copy = Copy(main)

    def is_running(self) -> bool:
        return self._copy is not None and not _is_readable(self._copy.replies)

    def result(self) -> R | None:
        """Wait for it. None if it failed, so that the caller can do the work, and meet the exception."""
        if self._copy is None:
            return None
        self._copy.requests.close()
        return cast("R | None", _reply(self._copy))

    def close(self) -> None:
        """Work that was never waited for is left time to tidy up."""
        if self._copy is not None:
            with closing(self._copy), suppress(BrokenPipeError):
                if self.is_running() and not self._copy.requests.closed:
                    os.write(self._copy.requests.fileno(), b".")
                    self._copy.replies.read()


def _is_readable(pipe: BinaryIO) -> bool:
    """Whether it has something to read, or has ended."""
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(0))


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _in_copies(
    work: Callable[[T], R], items: Sequence[T], processes: int, label: str, steps: int
) -> Iterator[tuple[T, R]]:
    """Each process takes the next share when it is free, by reading its number from a pipe."""
    count = min(len(items), _MOST_SHARES)
    shares = [items[at * len(items) // count : (at + 1) * len(items) // count] for at in range(count)]
    parent, (queue, filling) = os.getpid(), _pipe()
    with filling:
        filling.write(bytes(range(count)))

    def taken() -> Iterator[int]:
        while number := os.read(queue.fileno(), 1):
            yield number[0]

    def help_out(_: BinaryIO, replies: BinaryIO) -> None:
        made = {at: [work(item) for item in shares[at] if os.getppid() == parent] for at in taken()}
        replies.write(pickle.dumps(made))

    with queue, ExitStack() as stack:
        copies: list[Copy] = []
        with suppress(OSError):
            while len(copies) < processes - 1:
                copies.append(stack.enter_context(closing(Copy(help_out))))
        advance = stack.enter_context(progress(label, steps))  # It has a thread, so it comes after the forks.
        left, shown = dict(enumerate(shares)), 0
        for at in taken():
            for item in left.pop(at):
                yield item, work(item)
            advance(steps * (at + 1) // count - shown)
            shown = steps * (at + 1) // count
        for copy in copies:
            for at, results in (_reply(copy) or {}).items():
                yield from zip(left.pop(at), results, strict=True)
        # What a copy failed at is done here, where an exception can be raised.
        for share in left.values():
            yield from zip(share, map(work, share), strict=True)


def _reply(copy: Copy) -> Any:
    try:
        return pickle.load(copy.replies)
    except (EOFError, pickle.UnpicklingError):
        return None
