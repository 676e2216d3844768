"""Where outputs are made and graded: on this machine, or on a cluster."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from cujspec.runs.executors.batch import graded
from cujspec.runs.isolation import machine_methods
from cujspec.runs.model import Output, Record
from cujspec.spec.checks import Checks
from cujspec.spec.model import Suite, Task


class Producer(Protocol):
    """Who answers the tasks. It is pickled to reach a cluster's workers, and called from many threads."""

    @property
    def starts_program(self) -> bool:
        """Whether it runs here, in a `place_for` each attempt, and can so be isolated."""

    def portable(self) -> "Producer":
        """Itself, with whatever it needs of this machine's files."""

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> "Producer":
        """Itself, ready to work here. A worker gives a folder to unpack into. Raises InputError."""

    def produce(self, task: Task, epoch: int, timeout: float) -> Output:
        """One attempt. It may use the task's prompt, `vars` and workspace, and never its answers."""

    def cancel(self) -> None:
        """Make the attempts in progress end soon."""


class AttemptLost(Exception):
    """The worker that was making an attempt died, and the attempt with it."""


class Executor(Protocol):
    """Its methods block, and are called from as many threads as there are jobs."""

    methods: set[str]  # How the machines that have worked for it isolate programs.

    @property
    def slots(self) -> int | None:
        """How many calls it can serve at once, if that is not up to this machine."""

    def produce(self, task_id: str, epoch: int) -> Output:
        """Raises AttemptLost."""

    def grade(self, outputs: list[Output]) -> list[Record]: ...

    def cancel(self) -> None:
        """Make the calls in progress end soon."""


class ThisMachine:
    slots = None

    def __init__(self, suite: Suite, producer: Producer | None, methods: set[str]) -> None:
        self.methods = methods
        self._suite, self._producer, self._checks = suite, producer, Checks(suite)

    def produce(self, task_id: str, epoch: int) -> Output:
        assert self._producer is not None
        return self._producer.produce(self._suite.tasks[task_id], epoch, float(self._suite.agent.timeout))

    def grade(self, outputs: list[Output]) -> list[Record]:
        return graded(self._checks, outputs)

    def cancel(self) -> None:
        if self._producer is not None:
            self._producer.cancel()


def ready_machine(
    suite: Suite,
    task_ids: Sequence[str],
    producer: Producer | None,
    jobs: int | None,
    scratch: Path | None = None,
) -> ThisMachine:
    """This machine, once it has shown that it can run the producer and the graders."""
    from cujspec.proof.smoke import smoke_test

    methods = machine_methods(suite, task_ids, has_agent=bool(producer and producer.starts_program))
    if producer is not None:
        producer = producer.prepare([suite.tasks[task_id] for task_id in task_ids], scratch)
    smoke_test(suite, task_ids, jobs)
    return ThisMachine(suite, producer, methods)
