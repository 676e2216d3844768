"""Checking stored rows against the suite, and numbering their epochs."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal

from cujspec import limits
from cujspec.data import Data, as_text, is_blank
from cujspec.errors import InputError
from cujspec.metrics import QUANTITIES
from cujspec.runs.cells import CellSet
from cujspec.runs.failure_modes import failure_mode
from cujspec.runs.model import TOO_DEEP, Failure, Output, is_too_deep
from cujspec.runs.readers.earlier_run import SEALED
from cujspec.runs.readers.source import Source
from cujspec.runs.readers.table import COPIED, is_error
from cujspec.runs.selection import has_unopened_tasks
from cujspec.runs.usage import figure_in
from cujspec.spec.model import Suite
from cujspec.wording import count, quote, shorten, suggest

_EMPTY_EPOCHS = 10  # So few may only be files that were not given.
_SKIPPED = {
    "excluded": "of excluded tasks",
    "holdout": "of the holdout, which this run leaves out",
    "unselected": "of tasks that are not selected",
    "unopened": "whose ids are not among the open tasks, and may be sealed",
}


class _BadRow(Exception):
    """What is wrong with a row, and the mend. The intake adds the place."""


class Intake:
    """One pass over the sources. `planned_epochs` is the most that a lock allows."""

    def __init__(
        self, suite: Suite, sources: Sequence[Source], task_ids: Collection[str], planned_epochs: int | None
    ) -> None:
        self._suite, self._sources, self._planned = suite, sources, planned_epochs
        self._selected = frozenset(task_ids)
        self._skipped: Counter[str] = Counter()
        self._unread: Counter[str] = Counter()  # Cells that hold no figure, by quantity.
        self.seen = CellSet()

    def outputs(self) -> Iterator[Output]:
        """The outputs of the selected tasks. Raises InputError."""
        selected, add = self._selected, self.seen.add
        highest, highest_at = 0, ""
        for source in self._sources:
            line = 0
            try:
                for line, task_id, epoch, output, error, more in source.rows():
                    if type(task_id) is not str or task_id not in selected:
                        task_id = self._task_id(task_id)
                        if task_id is None:
                            continue
                    if type(epoch) is not int or not 0 < epoch <= highest:
                        epoch = self._epoch(task_id, epoch)
                        if epoch > highest:
                            highest, highest_at = epoch, source.place(line)
                    if not add(task_id, epoch):
                        raise _BadRow(
                            f"`{task_id}` has a second output for epoch {epoch}: remove one of them, or "
                            "give each attempt its own `epoch`"
                        )
                    if type(output) is str and error is None and more is None:
                        yield Output(task_id, epoch, output)
                    elif type(output) is str and error is None and more:
                        yield Output(task_id, epoch, output, None, self._members(task_id, more))
                    else:
                        yield self._unusual(source, Output(task_id, epoch, output, None, more), error)
            except _BadRow as bad:
                raise InputError(f"{source.place(line)}: {bad}") from None
            if not line and source.files:
                raise InputError(f"{source.files[0]} has no rows: each needs an `id` and an `output`")
        self._refuse_stray(highest, highest_at)

    def _refuse_stray(self, epoch: int, place: str) -> None:
        """A year or a seed in the `epoch` column would make every epoch below it missing."""
        used = self.seen.epochs_in_use()
        planned = self._suite.plan.epochs if self._suite.plan else 1
        if epoch > planned and epoch - used > max(used, _EMPTY_EPOCHS):
            raise InputError(
                f"{place}: the epoch is {epoch}, and {epoch - used:,} of the epochs below it have no row: "
                "number the epochs 1, 2, 3 and so on, or leave `epoch` out"
            )

    def notes(self) -> list[str]:
        """What was skipped, for the user."""
        skipped = [f"skipped {count(rows, 'row')} {_SKIPPED[why]}" for why, rows in self._skipped.items()]
        return skipped + [
            f"`{name}` is not a plain number from 0 up in {count(rows, 'row')}, and counts as missing there: "
            f"mend them, or name another column with --map {name}=COLUMN"
            for name, rows in self._unread.items()
        ]

    def _task_id(self, written: Data) -> str | None:
        """The id as text, or None if its row is to be skipped."""
        suite, task_id = self._suite, as_text(written)
        if is_blank(written):
            raise _BadRow("the `id` is blank: give the task's id, or remove the row")
        if task_id not in suite.tasks and task_id not in suite.exclude:
            task_id = task_id.strip()
        if task_id in self._selected:
            return task_id
        if task_id in suite.exclude:
            self._skipped["excluded"] += 1
        elif task_id in suite.tasks:
            self._skipped["holdout" if suite.tasks[task_id].split == "holdout" else "unselected"] += 1
        elif has_unopened_tasks(suite):
            self._skipped["unopened"] += 1
        else:
            raise _BadRow(f"there is no task `{shorten(task_id)}`: {_likely_task(task_id, suite.tasks)}")
        return None

    def _epoch(self, task_id: str, written: Data) -> int:
        implicit = is_blank(written)
        epoch = self.seen.next_epoch(task_id) if implicit else _whole_number(written)
        if epoch is None or not 0 < epoch <= limits.EPOCHS:
            mend = "add 1 to every epoch" if epoch == 0 else "mend it, or leave `epoch` out"
            raise _BadRow(
                f"the epoch {quote(epoch if implicit else written, 40)} is not a whole number "
                f"from 1 to {limits.EPOCHS:,}: {mend}"
            )
        if self._planned is not None and epoch > self._planned:
            what = f"is repeated, which makes this its epoch {epoch}" if implicit else f"has epoch {epoch}"
            raise _BadRow(
                f"`{task_id}` {what}, and the locked plan has {count(self._planned, 'epoch')}: "
                "remove the row, amend `plan.epochs`, or pass --exploratory"
            )
        return epoch

    def _members(self, task_id: str, more: Mapping[str, Data]) -> dict[str, Data]:
        """What the record keeps of a row's further members."""
        if COPIED.keys() <= more.keys() and self._planned is not None and self._suite.gates:
            raise _BadRow(
                "the row was copied out of a run's own files, where it could have been picked: "
                "give the run's folder in its place, or pass --exploratory"
            )
        if SEALED.keys() <= more.keys() and not self._suite.tasks[task_id].sealed:
            raise _BadRow(f"the output of `{task_id}` is sealed, and this spec's task is not: `exclude` it")
        kept: dict[str, Data] = {}
        for name, cell in more.items():
            if name not in QUANTITIES:
                if name not in COPIED and name not in SEALED:
                    kept[name] = cell
            elif (figure := figure_in(cell, name)) is not None:
                kept[name] = figure
            elif is_error(cell):  # Anything but one of the ways to write an empty cell.
                self._unread[name] += 1
        return kept

    def _unusual(self, source: Source, row: Output, error: Data) -> Output:
        task_id, epoch, output, failure, more = row
        task = self._suite.tasks[task_id]
        if more:
            more = self._members(task_id, more)
        if is_too_deep(output) or is_too_deep(error):
            return Output(task_id, epoch, None, TOO_DEEP, more)
        if isinstance(error, Failure):
            failure = error
        elif is_error(error):
            text = as_text(error)
            failure = Failure("crash", failure_mode("no output", text, task_id, sealed=task.sealed), text)
        # Only a workspace gives `dir` a meaning: any other task's answer may hold such a key.
        elif task.workspace is not None and source.folder is not None:
            from cujspec.workspaces.changes import inline_change

            try:
                output = inline_change(output, source.folder)
            except InputError as fault:
                raise _BadRow("its `dir` cannot be read as a folder" if task.sealed else str(fault)) from None
        return Output(task_id, epoch, output, failure, more)


def _likely_task(written: str, task_ids: Collection[str]) -> str:
    """A data frame or a spreadsheet makes 2.0 of the id 2, and 7 of 007."""

    def digits(text: str) -> str | None:
        found = re.fullmatch(r"([0-9]+)(?:\.0+)?", text)
        return found and (found[1].lstrip("0") or "0")

    if number := digits(written):
        for task_id in task_ids:
            if digits(task_id) == number:
                return f"did you mean `{task_id}`? Save the ids as text, not as numbers"
    return suggest(written, task_ids, "tasks")


def _whole_number(written: Data) -> int | None:
    """2, "2" and 2.0, as spreadsheets and data frames write them."""
    try:
        number = Decimal(as_text(written).strip())
        return int(number) if abs(number) <= limits.EPOCHS and number == int(number) else None
    except (ArithmeticError, TypeError, ValueError):
        return None
