"""What the attempts took: seconds, tokens and cost. None of it enters accuracy."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from math import ceil, fsum, inf
from typing import Final

from cujspec.data import Data
from cujspec.metrics import QUANTITIES, STATISTICS

CUT_SHORT: Final = "cut_short"  # In a record: another tool stopped the attempt at its time limit.
_RUN_LENGTH = 1 << 15  # Sorting a million floats at once would take four times their room.
_TASKS_A_PIECE = 64

Piece = tuple[
    bool, str, Mapping[str, Sequence[float]]
]  # Whether finished, the quantity, and figures by task.


class UsageTally:
    """Every figure, by quantity and task. One of an attempt that did not finish is only a lower bound."""

    def __init__(self) -> None:
        self.finished: dict[str, dict[str, array[float]]] = {name: {} for name in QUANTITIES}
        self.unfinished: dict[str, dict[str, array[float]]] = {name: {} for name in QUANTITIES}

    def add(self, task_id: str, record: Mapping[str, Data]) -> None:
        is_finished = record.get("fault") in (None, "limit") and not record.get(CUT_SHORT)
        for name, by_task in (self.finished if is_finished else self.unfinished).items():
            if (figure := record.get(name)) is not None:
                (by_task.get(task_id) or by_task.setdefault(task_id, array("d"))).append(figure)

    def pieces(self) -> Iterator[Piece]:
        """For `merge`. Sent between processes all at once, the figures would be held three times over."""
        for is_finished, side in ((True, self.finished), (False, self.unfinished)):
            for name, by_task in side.items():
                entries = iter(by_task.items())
                while some := dict(islice(entries, _TASKS_A_PIECE)):
                    yield is_finished, name, some

    def merge(self, pieces: Iterable[Piece]) -> None:
        for is_finished, name, by_task in pieces:
            mine = (self.finished if is_finished else self.unfinished)[name]
            for task_id, figures in by_task.items():
                mine.setdefault(task_id, array("d")).extend(figures)

    def has(self, quantity: str) -> bool:
        return bool(self.finished[quantity] or self.unfinished[quantity])

    def sample(self, quantity: str, task_ids: Sequence[str]) -> "Sample":
        sides = (self.finished[quantity], self.unfinished[quantity])
        finished, unfinished = (_sorted_runs(side.get(each, ()) for each in task_ids) for side in sides)
        return Sample(finished, unfinished)


Runs = list[Sequence[float]]  # Figures, in runs that are each in order.


@dataclass(frozen=True)
class Sample:
    """The figures of some tasks' attempts. `rank` is a percentile as a share, or None for the mean."""

    finished: Runs
    unfinished: Runs

    @property
    def size(self) -> int:
        return _size(self.finished) + _size(self.unfinished)

    def observed(self, rank: Fraction | None) -> float | None:
        """An attempt that did not finish counts only if it raises the figure, so a quick crash gains nothing."""
        if not self.size:
            return None
        figure = _statistic(self.finished + self.unfinished, rank)
        if self.finished and self.unfinished:
            return max(figure, _statistic(self.finished, rank))
        return figure

    def both_ways(self, rank: Fraction | None, cells: int) -> tuple[float, float]:
        """The least and the most that it could be over this many attempts."""
        low = _statistic(self.finished + self.unfinished, rank, zeros=cells - self.size)
        return low, _statistic(self.finished, rank, endless=cells - _size(self.finished))


@dataclass(frozen=True)
class UsageFigures:
    statistics: Mapping[str, float]  # By the names in STATISTICS.
    total: float
    results: int  # Those with a figure.
    unfinished: int  # Those of them whose attempt timed out or crashed.
    missing: int

    def as_data(self) -> dict[str, Data]:
        counts = {name: value for name, value in vars(self).items() if name != "statistics"}
        return {**self.statistics, **counts}


def usage_of(tally: UsageTally, task_ids: Sequence[str], epochs: int) -> dict[str, UsageFigures]:
    """The figures of each quantity that some result has."""
    cells, known = len(task_ids) * epochs, filter(tally.has, QUANTITIES)
    found = {quantity: _figures_of(tally.sample(quantity, task_ids), cells) for quantity in known}
    return {quantity: each for quantity, each in found.items() if each.results}


def _figures_of(sample: Sample, cells: int) -> UsageFigures:
    return UsageFigures(
        statistics={name: sample.observed(rank) or 0.0 for name, rank in STATISTICS.items()},
        total=_tidy(fsum(chain(*sample.finished, *sample.unfinished))),
        results=sample.size,
        unfinished=_size(sample.unfinished),
        missing=max(0, cells - sample.size),
    )


def amount(figure: float | Fraction, quantity: str, *, beside: float | None = None) -> str:
    """A figure in words: three digits, or as many as tell it from the figure `beside` it."""
    value = float(figure)
    for digits in range(max(3, len(f"{abs(value):.0f}")), 400):
        shown = float(f"{value:.{digits}g}")
        if beside is None or (shown < beside, shown > beside) == (value < beside, value > beside):
            break
    text = f"{shown:,.12f}".rstrip("0").rstrip(".")
    return f"{text} s" if quantity == "seconds" else text


def _sorted_runs(groups: Iterable[Iterable[float]]) -> Runs:
    figures = chain.from_iterable(groups)
    runs: Runs = []
    while run := sorted(islice(figures, _RUN_LENGTH)):
        runs.append(array("d", run))
    return runs


def _size(runs: Runs) -> int:
    return sum(map(len, runs))


def _statistic(runs: Runs, rank: Fraction | None, zeros: int = 0, endless: int = 0) -> float:
    """Of the figures, with this many more that are 0 and that are infinite. A percentile is the nearest rank."""
    size = _size(runs)
    if rank is None:
        return inf if endless else _tidy(fsum(chain(*runs)) / (size + zeros))
    place = ceil(rank * (zeros + size + endless)) - zeros
    if place <= 0:
        return 0.0

    def at_most(figure: float) -> int:
        return sum(bisect_right(run, figure) for run in runs)

    firsts = ((run, bisect_left(run, place, key=at_most)) for run in runs)
    return min((run[at] for run, at in firsts if at < len(run)), default=inf)


def _tidy(figure: float) -> float:
    """So that the mean of 0.1, 0.2 and 0.3 is 0.2, and passes `max: 0.2`."""
    return float(f"{figure:.14g}")
