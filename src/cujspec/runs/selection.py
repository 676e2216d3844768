"""Which tasks a run covers."""

from collections.abc import Sequence
from dataclasses import dataclass

from cujspec.errors import CujspecError, InputError
from cujspec.spec.checks import NEEDS_KEY, task_named
from cujspec.spec.model import Suite, Task
from cujspec.wording import suggest

_NEEDS_LOCK = "an exploratory run leaves the holdout out: lock the spec, and score it without --exploratory"


@dataclass(frozen=True, kw_only=True)
class Selection:
    split: str | None = None
    lanes: Sequence[str] = ()
    ids: Sequence[str] = ()
    limit: int | None = None

    @property
    def is_exploratory(self) -> bool:
        """A split is fixed by the spec. Any other choice of tasks could be made after seeing results."""
        return bool(self.lanes or self.ids) or self.limit is not None


def select(suite: Suite, selection: Selection, *, exploratory: bool) -> list[Task]:
    """The chosen tasks, in the order written."""
    _check(suite, selection, exploratory)
    split, ids = "dev" if exploratory else selection.split, _named_ids(suite, selection.ids)
    tasks = [
        task
        for task in suite.tasks.values()
        if split in (None, task.split)
        and (not selection.lanes or task.lane in selection.lanes)
        and (not ids or task.id in ids)
    ][: selection.limit]
    if not tasks:
        if exploratory and has_holdout(suite):
            raise InputError(f"no task is selected; {_NEEDS_LOCK}")
        raise InputError("no task is selected; widen --split, --lane or --ids")
    return tasks


def has_holdout(suite: Suite) -> bool:
    return bool(suite.sealed) or any(task.split == "holdout" for task in suite.tasks.values())


def has_unopened_tasks(suite: Suite) -> bool:
    return any(not entry.task_ids for entry in suite.sealed)


def _check(suite: Suite, selection: Selection, exploratory: bool) -> None:
    if selection.split not in (None, "dev", "holdout"):
        raise InputError(f"there is no split `{selection.split}`: the splits are dev and holdout")
    if selection.limit is not None and selection.limit < 1:
        raise InputError("--limit must be at least 1")
    if exploratory and selection.split == "holdout":
        raise CujspecError(f"{_NEEDS_LOCK}, --lane, --ids or --limit")
    if not exploratory and selection.split != "dev" and has_unopened_tasks(suite):
        raise InputError(f"the holdout is sealed: {NEEDS_KEY}, or leave it out with --split dev")
    lanes = dict.fromkeys(task.lane for task in suite.tasks.values() if task.lane is not None)
    for lane in selection.lanes:
        if lane not in lanes:
            raise InputError(f"there is no lane `{lane}`: {suggest(lane, lanes, 'lanes')}")


def _named_ids(suite: Suite, written: Sequence[str]) -> set[str]:
    """Commas part ids, unless they stand in one."""
    ids = []
    for each in written:
        if each in suite.tasks:
            ids.append(each)
        else:
            ids += map(str.strip, each.strip(", ").split(","))
    for task_id in ids:
        if task_named(suite, task_id).split == "holdout":
            raise CujspecError(f"the task `{task_id}` is in the holdout, which --ids cannot select")
    return set(ids)
