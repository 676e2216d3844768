"""Asking for each output, saving it, and then grading it, so that no kill loses or repeats work."""

from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

from cujspec.processes.forks import core_count
from cujspec.processes.threads import WAKE_SECONDS, thread_pool
from cujspec.progress import progress
from cujspec.runs.cells import Cell, CellSet
from cujspec.runs.executors.batch import lines_of
from cujspec.runs.executors.local import AttemptLost, Executor
from cujspec.runs.model import Entry, Failure, Output
from cujspec.runs.options import Notify
from cujspec.runs.stops import resume_command
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.runs.store.journal import Journal, entries
from cujspec.runs.store.records import RUN_MARK, saved_output, saved_record, unsealed
from cujspec.runs.usage import usage_in
from cujspec.wording import count

# No more is started after this many errors in a row: at the start, and once something has worked.
_FIRST_ERRORS, _LATER_ERRORS = 5, 20
_MOST_DEFAULT_JOBS = 8
_TIMED_OUT = "timed_out_seconds"  # In a saved output: how much of its `seconds` went on earlier attempts.
_INTERRUPTED = Failure(
    "machine", "attempt interrupted", "the last allowed attempt was stopped before it ended"
)


class Job(NamedTuple):
    cell: Cell
    attempts: int  # So far.
    saved: Output | None  # If there is one, it is graded and the agent is not asked.
    timed_out: float = 0  # The seconds of its attempts that timed out.


def drive(
    run: Run, queue: deque[Job], executor: Executor, jobs: int | None, scheduler: str | None, notify: Notify
) -> None:
    """Do what `left_to_do` found."""
    if run.config.model and (calls := sum(job.saved is None for job in queue)):
        tasks = (run.suite.tasks[job.cell[0]] for job in queue)
        further = ", and one for each further turn" * any(task.is_conversation for task in tasks)
        notify(f"model {run.config.model['name']}: {count(calls, 'call')} to make{further}")
    jobs = jobs or executor.slots or min(core_count(), _MOST_DEFAULT_JOBS)
    errors, most_errors = 0, _FIRST_ERRORS
    stopping = Event()

    def stop() -> None:
        stopping.set()
        executor.cancel()

    with (
        run.journal(layout.ATTEMPTS, durable=True) as attempts,
        run.journal(layout.OUTPUTS, durable=True) as outputs,
        run.journal(layout.STATUS) as status,
        progress("running", len(queue)) as advance,
        thread_pool(jobs, stop) as pool,
    ):
        steps = _Steps(run, executor, attempts, outputs, status, stopping)
        running: set[Future[bool]] = set()
        while True:
            while queue and len(running) < jobs and errors < most_errors:
                running.add(pool.submit(steps.finish, queue.popleft()))
            if not running:
                break
            done, running = wait(running, WAKE_SECONDS, FIRST_COMPLETED)
            for future in done:
                if future.result():
                    errors += 1
                else:
                    errors, most_errors = 0, _LATER_ERRORS
                advance(1)
    if run.config.model:
        _note_tokens(run)
    if queue:
        notify(
            f"stopped early, after {errors} errors in a row: "
            f"mend the cause, and go on with `{resume_command(run.path, scheduler)}`"
        )
    else:
        run.add_note("finish", "")


def _note_tokens(run: Run) -> None:
    """Of every attempt so far. A sealed task's own count is encrypted, and a report may have no key."""
    used: Counter[str] = Counter(input=0, output=0)
    for line in entries(run.path / layout.OUTPUTS):
        used.update(unsealed(line, run.key).get("tokens"))
    run.add_note("tokens", "", tokens=dict(used))


def left_to_do(run: Run) -> deque[Job]:
    """The jobs, least tried first, with one further attempt for each error that has one left."""
    policy, attempts = run.suite.agent, run.attempts()
    settled, errored = CellSet(), CellSet()
    for record in run.records():
        cells = errored if record["status"] == "error" else settled
        cells.add(record["id"], record["epoch"])
    saved = {
        cell: (saved_output(record), _timed_out_seconds(record))
        for record in run.saved_outputs()
        if (cell := (record["id"], record["epoch"])) not in settled
    }
    jobs = []
    for epoch in range(1, run.config.epochs + 1):
        for task_id in run.config.task_ids:
            if (cell := (task_id, epoch)) in settled:
                continue
            output, timed_out = saved.get(cell, (None, 0))
            if output is not None and not (output.failure and output.failure.is_error(policy)):
                jobs.append(Job(cell, 0, output))
            elif attempts[cell] < policy.max_attempts:
                jobs.append(Job(cell, attempts[cell], None, timed_out))
            elif cell not in errored:
                jobs.append(Job(cell, attempts[cell], output or Output(*cell, failure=_INTERRUPTED)))
    return deque(sorted(jobs, key=lambda job: job.attempts))


def _timed_out_seconds(line: Entry) -> float:
    return float(line.get("seconds" if line.get("fault") == "timeout" else _TIMED_OUT) or 0)


def _with_timeouts(output: Output, seconds: float) -> Output:
    """Otherwise trying again would erase the slowest attempts from the latency."""
    if not seconds:
        return output
    extra = dict(output.extra or {})
    total = round(float(extra.get("seconds", 0)) + seconds, 3)
    return output._replace(extra=extra | {"seconds": total, _TIMED_OUT: seconds})


@dataclass(frozen=True)
class _Steps:
    run: Run
    executor: Executor
    attempts: Journal
    outputs: Journal
    status: Journal
    stopping: Event

    def finish(self, job: Job) -> bool:
        """Whether it ended in an error."""
        output = job.saved or self._asked(job)
        records = self.executor.grade([output._replace(extra=usage_in(output.extra or {}))])
        self.status.write(lines_of(self.run.suite, records))
        return records[0]["status"] == "error"

    def _asked(self, job: Job) -> Output:
        suite, (task_id, epoch) = self.run.suite, job.cell
        for attempt in range(job.attempts + 1, suite.agent.max_attempts + 1):
            # On record before it starts, so that not even SIGKILL can hide it.
            self.attempts.add({"id": task_id, "epoch": epoch, "attempts": attempt})
            try:
                output = _with_timeouts(self.executor.produce(task_id, epoch), job.timed_out)
            except BaseException as error:
                if self.stopping.is_set():  # The stop is not the agent's doing. The report counts it.
                    self.attempts.add(
                        {"id": task_id, "epoch": epoch, "attempts": attempt - 1, "stopped": True}
                    )
                elif isinstance(error, AttemptLost):
                    continue
                raise
            made_by = {"attempt": attempt, RUN_MARK: self.run.config.outputs_id[:12]}
            self.outputs.write(lines_of(suite, [saved_record(output) | made_by]))
            if output.failure and output.failure.kind == "machine":
                self.attempts.add({"id": task_id, "epoch": epoch, "attempts": attempt - 1})
            return output
        return Output(task_id, epoch, failure=_INTERRUPTED)
