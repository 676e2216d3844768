"""Where outputs are made and graded: this process, worker processes or a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cujspec.runs.executors.local import Executor, Producer, ready_machine
from cujspec.runs.options import Notify
from cujspec.spec.model import Suite


@contextmanager
def open_executor(
    folder: Path,
    suite: Suite,
    task_ids: Sequence[str],
    producer: Producer | None,
    scheduler: str | None,
    notify: Notify,
    jobs: int | None,
) -> Iterator[Executor]:
    if scheduler is None:
        yield ready_machine(suite, task_ids, producer, jobs)
        return
    from cujspec.runs.executors.cluster import connected

    with connected(scheduler, folder, suite, task_ids, producer, notify) as cluster:
        yield cluster
