"""Each task's grading function, bound when it is first needed."""

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.graders.base import Unusable
from cujspec.graders.failures import run_check
from cujspec.graders.probe import Check
from cujspec.spec.model import Suite, Task
from cujspec.verdict import Verdict
from cujspec.wording import suggest

NEEDS_KEY = "set CUJSPEC_KEY or pass --key-file"


def task_named(suite: Suite, task_id: str) -> Task:
    if task_id in suite.tasks:
        return suite.tasks[task_id]
    if task_id in suite.exclude:
        raise InputError(f"the task `{task_id}` is excluded: {suite.exclude[task_id]}")
    sealed = f" If it is sealed, {NEEDS_KEY}." if suite.sealed and suite.key is None else ""
    raise InputError(f"there is no task `{task_id}`: {suggest(task_id, suite.tasks, 'tasks')}{sealed}")


class Checks(dict[str, Check]):
    """Grading functions by task id."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite

    def __missing__(self, task_id: str) -> Check:
        task = task_named(self.suite, task_id)
        if task.sealed and self.suite.key is None:
            raise InputError(f"the task `{task_id}` is sealed: {NEEDS_KEY}")
        if task.grader is None:
            raise InputError(f"the task `{task_id}` has only judges, so there is no grader to run")
        try:
            self[task_id] = task.grader.bind(task)
        except Unusable as fault:
            why = "" if task.sealed else f": {fault.message}; {fault.mend}"
            raise InputError(f"the task `{task_id}` cannot be graded on this machine{why}") from None
        return self[task_id]

    def grade(self, task_id: str, output: Data) -> Verdict:
        return run_check(self[task_id], output)
