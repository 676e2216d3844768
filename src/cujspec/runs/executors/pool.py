"""Grading in worker processes, for inputs large enough to repay starting them.

A worker is a forked copy where that is safe, and otherwise a plain subprocess, so the caller needs no
`__main__` guard. Each takes a batch and returns its lines, in turn, so the order is that of one process.
"""

import io
import os
import pickle
import sys
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cujspec import limits
from cujspec.analysis.tally import Tally
from cujspec.data import Data, from_json
from cujspec.errors import CujspecError
from cujspec.processes.forks import Copy
from cujspec.runs.executors.batch import graded, lines_of
from cujspec.runs.model import Output
from cujspec.runs.stops import Halted
from cujspec.spec.checks import Checks
from cujspec.spec.model import Suite
from cujspec.spec.secrets import with_secrets
from cujspec.spec.snapshot import SNAPSHOT_NAME, from_snapshot
from cujspec.wording import shorten

_SERVE = """
import pickle, sys
sys.path = pickle.load(sys.stdin.buffer)
from cujspec.runs.executors.pool import serve
serve()
"""


class _Subprocess:
    """A new Python that serves as a Copy does, once it has been sent where to find the suite."""

    def __init__(self) -> None:
        from cujspec.processes.capture import Capture
        from cujspec.processes.children import start

        self._child = start([sys.executable, "-P", "-c", _SERVE], Path.cwd(), os.environ, None)
        self.requests = io.BufferedWriter(self._child.stdin)
        self.replies = io.BufferedReader(self._child.stdout)  # type: ignore[type-var]
        self._stderr = Capture(self._child.stderr, limits.PROGRAM_OUTPUT_BYTES)

    def close(self) -> None:
        self._child.end()
        self._child.stdin.close()
        self.replies.close()

    def last_error(self) -> str:
        self._child.end()
        return shorten(self._stderr.text().strip().rpartition("\n")[2].partition(":")[0])


class _Worker:
    def __init__(self, suite: Suite, bundle: Path | None) -> None:
        """With no `bundle`, it is forked."""
        self._process = _Subprocess() if bundle else Copy(partial(_grade_batches, suite))
        if bundle:
            self.send(
                pickle.dumps(sys.path) + pickle.dumps((bundle, suite.files_root, suite.secrets, suite.key))
            )

    def send(self, message: bytes) -> None:
        try:
            self._process.requests.write(message)
            self._process.requests.flush()
        except OSError:
            raise self._died() from None

    def receive(self) -> Data:
        try:
            reply = pickle.load(self._process.replies)
        except (EOFError, pickle.UnpicklingError):
            raise self._died() from None
        if isinstance(reply, CujspecError):
            raise reply
        return reply

    def close(self) -> None:
        self._process.close()

    def _died(self) -> Halted:
        error_kind = isinstance(self._process, _Subprocess) and self._process.last_error()
        return Halted(f"a grading process died ({error_kind or 'perhaps for want of memory'})")


def in_processes(
    suite: Suite, bundle: Path | None, batches: Iterable[list[Output]], tally: Tally, jobs: int
) -> Generator[tuple[str, int], None, None]:
    """Each batch's lines, with their number. The records are in `tally` once the last is out.

    Subprocesses read the suite from `bundle`. With none, the workers are forked.
    """
    with ExitStack() as stack:
        idle = [stack.enter_context(closing(_Worker(suite, bundle))) for _ in range(jobs)]
        workers = list(idle)
        busy: deque[_Worker] = deque()
        for batch in batches:
            message, done = pickle.dumps(list(zip(*batch, strict=True))), None  # Columns pickle far faster.
            if not idle:
                done = busy[0].receive()
                idle.append(busy.popleft())
            busy.append(idle.pop())
            busy[-1].send(message)  # Before the lines are written, so that the worker need not wait.
            if done is not None:
                yield done
        for worker in busy:
            yield worker.receive()
        for worker in workers:
            worker.send(pickle.dumps(None))
        for worker in workers:
            tally.merge(worker.receive())
            tally.usage.merge(iter(worker.receive, None))


def serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a grader prints must not be taken for a reply.
    bundle, root, secrets, key = pickle.load(requests)
    # Under the owner's root, so that a grader finds the same files here as there.
    suite = from_snapshot(from_json((bundle / SNAPSHOT_NAME).read_text(encoding="utf-8")), root, key)
    _grade_batches(with_secrets(suite, secrets), requests, replies)


def _grade_batches(suite: Suite, requests: BinaryIO, replies: BinaryIO) -> None:
    def reply(value: Data) -> None:
        pickle.dump(value, replies)
        replies.flush()

    checks, tally = Checks(suite), Tally(suite)
    while (columns := pickle.load(requests)) is not None:
        try:
            records = graded(checks, zip(*columns, strict=True))
        except CujspecError as error:
            reply(error)
            continue
        for record in records:
            tally.add(record)
        reply((lines_of(suite, records), len(records)))
    reply(tally.as_data())
    for piece in (*tally.usage.pieces(), None):
        reply(piece)
