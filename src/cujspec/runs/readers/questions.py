"""Whether two versions of a task ask the same, so that one's output answers the other."""

import posixpath
from collections.abc import Iterable

from cujspec.data import Data
from cujspec.spec.hashing import digest
from cujspec.spec.model import Suite, Task


def asked_otherwise(old: Suite, new: Suite, task_ids: Iterable[str]) -> list[str]:
    """Those of the old suite's tasks whose prompt, `vars` or workspace the new one has changed."""
    return [
        task_id
        for task_id in task_ids
        if task_id in new.tasks
        and old.task_hashes[task_id] != new.task_hashes[task_id]
        and _question(old.tasks[task_id]) != _question(new.tasks[task_id])
    ]


def _question(task: Task) -> Data:
    return task.full_prompt.replace("\r\n", "\n"), task.vars and digest(task.vars), _workspace(task)


def _workspace(task: Task) -> Data:
    """What the agent finds in it, wherever it is kept. A task's files include its grader's."""
    if task.workspace is None:
        return None
    prefix = f"{posixpath.normpath(task.workspace.path)}/".removeprefix("./")
    inside = {name[len(prefix) :]: known for name, known in task.files.items() if name.startswith(prefix)}
    return {name: inside[name] for name in inside if not name.startswith("../")}, task.workspace.setup
