"""Calling a function in another process, which can be killed if the call runs too long."""

import atexit
import io
import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cujspec import limits
from cujspec.processes.capture import Capture
from cujspec.processes.children import Interrupted, start, write_all
from cujspec.processes.environment import clean_environment
from cujspec.processes.forks import PIPE_READER
from cujspec.processes.isolation import Isolation
from cujspec.processes.lookup import CannotStart
from cujspec.processes.reads import Bounds, call_watched
from cujspec.processes.user_code import UserFunction, preload

_SERVE = str(Path(__file__).with_name("serve.py"))
# A suite may bring a grader file for each task. Their workers must not pile up.
_MOST_POOLS = 16


class WorkerError(Exception):
    """A call gave no result."""


class WorkerTimeout(WorkerError):
    """The call ran too long, and its worker was killed."""


class WorkerDied(WorkerError):
    """The worker ended during the call."""


class WorkerUnavailable(WorkerError):
    """No worker could be started, or it could not import what it needs."""


class WorkerRaised(WorkerError):
    """The function raised. `kind` is the name of the exception's class."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


class _PlainData(pickle.Unpickler):
    """For an isolated worker's replies: a pickle that names a function would have it called out here."""

    def find_class(self, module: str, name: str) -> Any:
        raise WorkerDied(f"the worker sent a {name}, which is not plain data")


class _Worker:
    def __init__(
        self, env: Mapping[str, str] | None, memory: int | None, isolation: Isolation | None
    ) -> None:
        self._unpickler = _PlainData if isolation else pickle.Unpickler
        if env is None:
            env = clean_environment()
        try:
            self.child = start([sys.executable, "-P", _SERVE], Path.cwd(), env, memory, isolation)
        except (CannotStart, OSError) as error:
            raise WorkerUnavailable(str(error)) from None
        self.imported: set[str] = set()
        self.prepared = False
        self._complaints = Capture(self.child.stderr, 2000)
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True, name=PIPE_READER).start()

    def _listen(self) -> None:
        with suppress(OSError, ValueError), self.child.stdout:
            while len(header := self._read(8)) == 8:
                size = int.from_bytes(header, "big")
                if len(reply := self._read(size)) == size:
                    self._replies.put(reply)
        self._replies.put(None)

    def _read(self, size: int) -> bytes:
        got = io.BytesIO()
        while got.tell() < size and (chunk := self.child.stdout.read(min(size - got.tell(), 1 << 16))):
            got.write(chunk)
        return got.getvalue()

    def ask(self, request: tuple[str, Any, Any], timeout: float) -> Any:
        sent = pickle.dumps(request)
        with suppress(OSError):  # A dead worker shows as the end of its replies.
            write_all(self.child.stdin, len(sent).to_bytes(8, "big") + sent)
        reply = self._reply(timeout)
        if reply is None:
            if self.child.interrupted:
                raise Interrupted
            with suppress(OSError):
                code = self.child.tree.wait(1.0)
                raise WorkerDied(f"the worker ended with status {code} {self._complaints.text()}".strip())
            raise WorkerDied("the worker could not be started")
        outcome, value = self._unpickler(io.BytesIO(reply)).load()
        if outcome == "raised":
            raise WorkerRaised(*value)
        return value

    def _reply(self, timeout: float) -> bytes | None:
        deadline = time.monotonic() + timeout
        while True:
            # In short steps, since on Windows Ctrl-C cannot break into a wait.
            with suppress(queue.Empty):
                return self._replies.get(timeout=min(max(deadline - time.monotonic(), 0), 0.25))
            if time.monotonic() >= deadline:
                raise WorkerTimeout(f"the call ran for over {timeout:g} s")

    def import_for(self, target: str) -> None:
        module = target.partition(":")[0]
        if module not in self.imported:
            self.start_up(("import", [each for each in sys.path if each], module))
            self.imported.add(module)

    def start_up(self, request: tuple[str, Any, Any]) -> None:
        try:
            self.ask(request, limits.WORKER_START_SECONDS)
        except WorkerError as error:
            raise WorkerUnavailable(str(error)) from None

    def usable(self) -> bool:
        return not self.child.interrupted and self._replies.empty()

    def end(self) -> None:
        self.child.end()
        self.child.stdin.close()


_idle: dict[str, list[_Worker]] = {}  # The pool that was used last comes last.
_lock = threading.Lock()


def call_in_worker(
    target: str,
    args: tuple[Any, ...],
    *,
    timeout: float,
    pool: str,
    prepare: tuple[str, tuple[Any, ...]] | None = None,
    env: Mapping[str, str] | None = None,
    memory_bytes: int | None = limits.WORKER_MEMORY_BYTES,
    isolation: Isolation | None = None,
) -> Any:
    """Call `target`, written "module:function", in a worker of the named pool.

    The timeout leaves out starting the worker, importing, and `prepare`: another target
    and its arguments, called once in each worker. That, `env` (by default a clean one), `memory_bytes`
    and `isolation` apply when a worker starts, so they must be the same for all calls to one pool.
    """
    worker = _take(pool) or _Worker(env, memory_bytes, isolation)
    reusable = False
    try:
        worker.import_for(target)
        for each in filter(callable, args[:1]):  # Unpickling would import it within the call's time.
            worker.import_for(each.__module__)
        if prepare and not worker.prepared:
            worker.import_for(prepare[0])
            worker.start_up(("call", *prepare))
            worker.prepared = True
        result = worker.ask(("call", target, args), timeout)
        reusable = True
        return result
    except WorkerRaised as raised:
        reusable = raised.kind != "MemoryError"
        raise
    finally:
        if reusable:
            _give_back(pool, worker)
        else:
            worker.end()


@dataclass(frozen=True)
class Host:
    """Workers that have loaded a user's function. Calls from several threads get a worker each."""

    function: UserFunction
    pool: str  # It must differ whenever the code or any member but `timeout` does.
    timeout: float
    env: Mapping[str, str]
    memory_bytes: int | None
    isolation: Isolation | None = None  # With it, calls may return only built-in types.
    bounds: Bounds | None = None  # With them, a read of any other project file raises UnhashedRead.

    def call(self, caller: Callable[..., Any], *args: Any) -> Any:
        """`caller(function, *args)` in a worker. It must return nothing of the user's classes.

        Raises WorkerError: WorkerUnavailable if the function cannot be loaded.
        """
        return call_in_worker(
            f"{call_watched.__module__}:call_watched",
            (caller, self.function, *args),
            timeout=self.timeout,
            pool=self.pool,
            prepare=(f"{preload.__module__}:preload", (self.function, self.bounds)),
            env=self.env,
            memory_bytes=self.memory_bytes,
            isolation=self.isolation,
        )

    @contextmanager
    def alone(self) -> Iterator[Callable[..., Any]]:
        """A worker that belongs to no pool and ends with the block, as `call(caller, *args, timeout=)`."""
        worker = _Worker(self.env, self.memory_bytes, self.isolation)

        def call(caller: Callable[..., Any], *args: Any, timeout: float) -> Any:
            target = f"{caller.__module__}:{caller.__name__}"
            worker.import_for(target)
            return worker.ask(("call", target, (self.function, *args)), timeout)

        try:
            yield call
        finally:
            worker.end()


def _take(pool: str) -> _Worker | None:
    while True:
        with _lock:
            if not _idle.get(pool):
                return None
            worker = _idle[pool].pop()
        if worker.usable():
            return worker
        worker.end()


def _give_back(pool: str, worker: _Worker) -> None:
    with _lock:
        _idle[pool] = [*_idle.pop(pool, ()), worker]
        evicted = _idle.pop(next(iter(_idle))) if len(_idle) > _MOST_POOLS else []
    for each in evicted:
        each.end()


def end_idle_workers() -> None:
    with _lock:
        workers = [worker for pool in _idle.values() for worker in pool]
        _idle.clear()
    for worker in workers:
        worker.end()


def _forget() -> None:
    global _lock
    _lock = threading.Lock()
    _idle.clear()


atexit.register(end_idle_workers)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget)
