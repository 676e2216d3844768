"""The spec's own `fixtures`, which name their task, so that a dataset's row can have some."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic
from cujspec.errors import InputError
from cujspec.graders.case import Fixtures
from cujspec.options.placed import key_place_of
from cujspec.spec.model import Task
from cujspec.spec.scope import Scope
from cujspec.spec.tasks import takes_changes
from cujspec.wording import suggest


def with_kept(
    tasks: Mapping[str, Task], kept: Mapping[str, Fixtures], written: Data, scope: Scope
) -> dict[str, Task]:
    """They count, and are hashed, as if they stood in the task."""
    joined = dict(tasks)
    for task_id in kept.keys() & tasks.keys():
        own, more = tasks[task_id].fixtures, kept[task_id]
        if takes_changes(tasks[task_id].grader, tasks[task_id].workspace):
            at = key_place_of(written, task_id, None)
            try:
                more = scope.inlined_fixtures(more, at)
            except InputError as error:
                scope.reader.fail("missing-file", str(error), "restore the folder, or remove the fixture", at)
        both = Fixtures(good=(*own.good, *more.good), bad=(*own.bad, *more.bad))
        origin = tasks[task_id].origin._replace(kept=written.get(task_id))
        joined[task_id] = replace(tasks[task_id], fixtures=both, origin=origin)
    return joined


def kept_faults(
    tasks: Mapping[str, Task], ids: Collection[str] | None, written: Data
) -> Iterator[Diagnostic]:
    """`ids` is every task's id, or None if some are unknown."""
    for task_id in written if isinstance(written, dict) else ():
        at = key_place_of(written, task_id, None)
        if ids is not None and task_id not in ids:
            message = f"there is no task `{task_id}` for these fixtures"
            yield Diagnostic("unknown-task", message, suggest(task_id, ids, "tasks"), at)
        elif task_id in tasks and tasks[task_id].sealed:
            message = f"the task `{task_id}` is sealed, and these fixtures stand in the clear"
            yield Diagnostic("invalid-value", message, "move them to a column of the sealed file", at)
