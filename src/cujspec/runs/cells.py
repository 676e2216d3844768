"""Cells of the grid of tasks by epochs."""

from functools import reduce
from operator import or_
from typing import TypeAlias

Cell: TypeAlias = tuple[str, int]  # A task's id, and an epoch from 1.


class CellSet:
    """A set of cells, at one bit each."""

    def __init__(self) -> None:
        self._epochs: dict[str, int] = {}

    def add(self, task_id: str, epoch: int) -> bool:
        """Whether the cell is new."""
        before = self._epochs.get(task_id, 0)
        after = self._epochs[task_id] = before | 1 << epoch
        return after != before

    def next_epoch(self, task_id: str) -> int:
        return self._epochs.get(task_id, 1).bit_length()

    def epochs_in_use(self) -> int:
        return reduce(or_, self._epochs.values(), 0).bit_count()

    def __contains__(self, cell: Cell) -> bool:
        return bool(self._epochs.get(cell[0], 0) >> cell[1] & 1)

    def __len__(self) -> int:
        return sum(epochs.bit_count() for epochs in self._epochs.values())
