"""Working on a Dask cluster. Workers get the suite as a bundle, and never see the run folder."""

import hashlib
import logging
import pickle
import platform
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
from cujspec.lock.engine import engine_changes, engine_versions
from cujspec.processes.children import Interrupted, stop_all
from cujspec.runs.executors.local import AttemptLost, Producer, ThisMachine, ready_machine
from cujspec.runs.model import Output, Record
from cujspec.runs.options import Notify
from cujspec.runs.stops import Halted
from cujspec.sealing import Key
from cujspec.spec.model import Suite
from cujspec.spec.secrets import with_secrets
from cujspec.spec.snapshot import read_bundle, write_bundle
from cujspec.wording import how_to_install
from cujspec.workspaces.files import drop_scratch_folder, new_scratch_folder, scratch_folder, write_file

try:
    import distributed
except ImportError:
    raise InputError(f"--scheduler needs Dask; {how_to_install('dask')}") from None

# Dask is only partly typed.
dask: Any = distributed

_CONNECT_SECONDS = 15
_NO_WORKER_SECONDS = 120
_LOOK_SECONDS = 2  # Between two looks for workers.


class _Parcel(distributed.WorkerPlugin):
    """All that a worker needs for one run. The scheduler also hands it to workers that join later."""

    def __init__(self, suite: Suite, task_ids: Sequence[str], producer: Producer | None) -> None:
        # Sealed tasks travel under a key of this run's own, so the holdout's never leaves its owner.
        self.key = Key.generate() if suite.key else None
        with scratch_folder() as folder:
            write_bundle(replace(suite, key=self.key), folder)
            self.files = {
                path.relative_to(folder).as_posix(): (
                    (path.read_bytes(), bool(path.stat().st_mode & 0o100)) if path.is_file() else None
                )
                for path in folder.rglob("*")
            }
        self.task_ids, self.engine = list(task_ids), engine_versions(suite)
        self.producer = producer and producer.portable()
        # A worker may share the owner's disk. A copy has none of what was looked up here.
        self.secrets = suite.secrets and replace(suite.secrets)

    def setup(self, worker: Any) -> None:
        self._jobs: int = worker.state.nthreads
        self._turn = threading.Lock()
        self._folder = new_scratch_folder()
        self._machine: ThisMachine | None = None

    def teardown(self, worker: Any) -> None:
        # Programs are not told apart by run, so another run's on this worker would be killed too.
        if not any(isinstance(each, _Parcel) and each is not self for each in worker.plugins.values()):
            stop_all()
        drop_scratch_folder(self._folder)

    def machine(self) -> ThisMachine:
        """Unpacked at first use, in a task: `setup` would block the worker's heartbeat."""
        with self._turn:
            if self._machine is None:
                for name, file in self.files.items():
                    if file is None:
                        (self._folder / "suite" / name).mkdir(parents=True, exist_ok=True)
                    else:
                        write_file(self._folder / "suite" / name, file[0], executable=file[1])
                suite = read_bundle(self._folder / "suite", self.key)
                if self.secrets:
                    has_agent = bool(self.producer and self.producer.starts_program)
                    suite = with_secrets(suite, self.secrets, for_agent=has_agent)
                if changes := engine_changes(self.engine, engine_versions(suite)):
                    raise CujspecError(f"it has other versions ({', '.join(changes)}): install the same ones")
                self._machine = ready_machine(suite, self.task_ids, self.producer, self._jobs, self._folder)
            return self._machine


def _on_worker(name: str, step: Callable[[ThisMachine, Data], Data], argument: bytes) -> bytes:
    """Values cross as bytes and errors as values, so that Dask neither looks into nor logs a sealed text."""
    worker = dask.get_worker()
    result: object
    try:
        machine = worker.plugins[name].machine()
        result = (step(machine, pickle.loads(argument)), machine.methods)
    except Interrupted:
        result = Halted(f"the worker {worker.address} was told to stop")
    except Exception as error:
        why = error if isinstance(error, CujspecError | OSError) else type(error).__name__
        result = Halted(f"the worker {worker.address} cannot do the work: {why}")
    return pickle.dumps(result)


def _check_ready(machine: ThisMachine, argument: None) -> None:
    """Getting this far shows that the worker is ready."""


def _grade(machine: ThisMachine, outputs: list[Data]) -> list[Record]:
    return machine.grade(list(map(Output._make, outputs)))


def _produce_once(machine: ThisMachine, argument: tuple[str, int, str]) -> Output | None:
    # Dask starts a task again by itself when its worker dies, which would be an attempt on no record.
    task_id, epoch, event_name = argument
    begun = dask.Event(event_name)
    if begun.is_set():
        return None
    begun.set()
    return machine.produce(task_id, epoch)


class _Lookout:
    """Dask holds a task for ever while there is no worker."""

    def __init__(self, client: Any, address: str, notify: Notify) -> None:
        self._client, self._address, self._notify = client, address, notify
        self._turn = threading.Lock()
        self._next_look = 0.0
        self._none_since: float | None = None

    def has_workers(self) -> bool:
        """Raises Halted when there have been none for too long."""
        with self._turn:
            if (now := time.monotonic()) >= self._next_look:
                with suppress(OSError):  # A scheduler that is lost fails the tasks themselves.
                    if self._client.nthreads(callback_timeout=_LOOK_SECONDS):
                        self._none_since = None
                    elif self._none_since is None:
                        self._none_since = now
                        self._notify(f"waiting for a worker at {self._address}")
                self._next_look = time.monotonic() + _LOOK_SECONDS
            if self._none_since is not None and now - self._none_since > _NO_WORKER_SECONDS:
                raise Halted(f"the cluster has no workers: start some with `dask worker {self._address}`")
            return self._none_since is None


class Cluster:
    def __init__(self, client: Any, name: str, lookout: _Lookout) -> None:
        self._client, self._name, self._lookout = client, name, lookout
        self._cancelled = False
        self.methods: set[str] = set()
        threads: dict[str, int] = client.nthreads()
        self.slots = sum(threads.values())
        # Once it is registered: a worker that is not ready should refuse before the run begins.
        checks = [
            self._submit(_check_ready, None, workers=[each], allow_other_workers=True) for each in threads
        ]
        for check in checks:
            self._result(check)

    def produce(self, task_id: str, epoch: int) -> Output:
        begun = dask.Event(f"cujspec-{uuid.uuid4().hex}", self._client)
        output: Output | None = self._result(self._submit(_produce_once, (task_id, epoch, begun.name)))
        with suppress(OSError):
            begun.clear()
        if output is None:
            raise AttemptLost
        return output

    def grade(self, outputs: list[Output]) -> list[Record]:
        records: list[Record] = self._result(self._submit(_grade, list(map(tuple, outputs))))
        return records

    def cancel(self) -> None:
        self._cancelled = True

    def _submit(self, step: Callable[[ThisMachine, Data], Data], argument: Data, **constraints: Data) -> Any:
        key = f"cujspec{step.__name__}-{uuid.uuid4().hex}"
        try:
            return self._client.submit(
                _on_worker, self._name, step, pickle.dumps(argument), key=key, **constraints
            )
        except Exception as error:
            raise _gave_out(error) from None

    def _result(self, future: Any) -> Data:
        done = threading.Event()
        try:
            future.add_done_callback(lambda _: done.set())
            while not done.wait(0.2) and not future.done():
                if self._cancelled:
                    future.cancel()
                    raise Interrupted
                self._lookout.has_workers()
            result = pickle.loads(future.result())
        except Halted:
            raise
        except Exception as error:
            raise _gave_out(error) from None
        if isinstance(result, Halted):
            raise result
        value, methods = result
        self.methods.update(methods)
        return value


def _gave_out(error: Exception) -> Halted:
    if isinstance(error, distributed.KilledWorker):
        return Halted("one task killed several workers")
    return Halted(f"the cluster was lost ({type(error).__name__})")


@contextmanager
def _client_of(address: str) -> Iterator[Any]:
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="cujspec")
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({error}): give its address, as in tcp://HOST:8786"
        ) from None
    # It would log tracebacks of a lost scheduler, which the run reports in a line.
    logger = logging.getLogger("distributed.client")
    was, logger.disabled = logger.disabled, True
    try:
        yield client
    finally:
        client.close()
        logger.disabled = was


@contextmanager
def connected(
    address: str,
    folder: Path,
    suite: Suite,
    task_ids: Sequence[str],
    producer: Producer | None,
    notify: Notify,
) -> Iterator[Cluster]:
    # Named for the run, so that `resume` replaces what a killed owner left on the workers.
    name = "cujspec-" + hashlib.sha256(ascii((platform.node(), folder.resolve())).encode()).hexdigest()[:16]
    with _client_of(address) as client:
        lookout = _Lookout(client, address, notify)
        while not lookout.has_workers():
            time.sleep(0.2)
        try:
            try:
                client.register_plugin(_Parcel(suite, task_ids, producer), name=name)
            except ImportError as error:
                raise InputError(
                    f"the cluster lacks a package ({error}); on each machine, {how_to_install('dask')}"
                ) from None
            yield Cluster(client, name, lookout)
        finally:
            with suppress(Exception):  # The cluster may be gone.
                if client.status == "running":
                    client.unregister_worker_plugin(name)
