"""The figures of a set of tasks. Each is a mean over tasks, kept as an exact fraction."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeVar

from cujspec.analysis.intervals import wilson
from cujspec.data import Data
from cujspec.metrics import ACCURACY, MEAN_SCORE, PASS_ALL, PASS_AT, STRICT_ACCURACY, Counts, Metric
from cujspec.spec.model import Suite
from cujspec.spec.plan import Plan
from cujspec.verdict import STATUSES

T = TypeVar("T")
K = TypeVar("K")

_SHOWN_K = (1, 2, 3, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100)


@dataclass(frozen=True)
class Figures:
    tasks: int
    scored_tasks: int  # Those with at least one scored epoch: the n of the interval.
    accuracy: Fraction | None
    interval: tuple[float, float] | None
    strict_accuracy: Fraction | None
    mean_score: Fraction | None
    correct: int
    incorrect: int
    unscored: int
    error: int
    missing: int

    @property
    def scored(self) -> int:
        return self.correct + self.incorrect

    @property
    def cells(self) -> int:
        return self.scored + self.unscored + self.error + self.missing

    @property
    def coverage(self) -> Fraction | None:
        return ratio(self.scored, self.cells)

    def as_data(self) -> dict[str, Data]:
        shares = members(self, "accuracy strict_accuracy mean_score coverage interval")
        return shares | members(self, "correct incorrect unscored error missing tasks scored_tasks")


class Repeats(NamedTuple):
    """The chance that any, and that all, of K tries pass, over the tasks with K scored epochs."""

    k: int
    pass_at: Fraction
    pass_all: Fraction
    tasks: int


def for_json(figure: Data) -> Data:
    """Exact numbers as floats, and a pair of bounds as a list."""
    if isinstance(figure, Fraction | Decimal):
        return float(figure)
    if isinstance(figure, tuple):
        return [for_json(each) for each in figure]
    return figure


def members(figures: object, names: str) -> dict[str, Data]:
    """Some attributes, named with spaces between, as members of a JSON object."""
    return {name: for_json(getattr(figures, name)) for name in names.split()}


def plan_of(suite: Suite) -> Plan:
    return suite.plan or Plan()


def confidence_of(suite: Suite) -> float:
    return float(plan_of(suite).confidence)


def grouped(items: Iterable[T], key: Callable[[T], K | None]) -> dict[K, list[T]]:
    """An item whose key is None is in no group."""
    groups: dict[K, list[T]] = {}
    for item in items:
        if (name := key(item)) is not None:
            groups.setdefault(name, []).append(item)
    return groups


def grouped_by_each(items: Iterable[T], keys: Callable[[T], Iterable[K]]) -> dict[K, list[T]]:
    """An item is in the group of each of its keys."""
    groups: dict[K, list[T]] = {}
    for item in items:
        for name in keys(item):
            groups.setdefault(name, []).append(item)
    return groups


def ratio(part: Fraction | int, whole: int) -> Fraction | None:
    return Fraction(part, whole) if whole else None


def interval_of(share: Fraction | None, tasks: int, confidence: float) -> tuple[float, float] | None:
    return None if share is None else wilson(share, tasks, confidence)


def mean(values: Iterable[tuple[Fraction | None, int]]) -> Fraction | None:
    """The mean of (value, how many tasks have it), leaving out the undefined."""
    defined = [(value, times) for value, times in values if value is not None]
    tasks = sum(times for _, times in defined)
    return ratio(sum(value * times for value, times in defined), tasks)


def mean_value(metric: Metric, alike: Mapping[Counts, int]) -> Fraction | None:
    return mean((metric.value(counts), times) for counts, times in alike.items())


def figures_of(tasks: Iterable[Counts], epochs: int, confidence: float) -> Figures:
    alike = Counter(tasks)
    scored_tasks = sum(times for counts, times in alike.items() if counts.scored)
    accuracy = mean_value(ACCURACY, alike)
    totals = {name: sum(getattr(each, name) * times for each, times in alike.items()) for name in STATUSES}
    return Figures(
        tasks=alike.total(),
        scored_tasks=scored_tasks,
        accuracy=accuracy,
        interval=interval_of(accuracy, scored_tasks, confidence),
        strict_accuracy=mean_value(STRICT_ACCURACY, alike),
        mean_score=mean_value(MEAN_SCORE, alike),
        **totals,
        missing=sum(max(0, epochs - counts.recorded) * times for counts, times in alike.items()),
    )


def repeats_of(tasks: Iterable[Counts], also: Iterable[int] = ()) -> tuple[Repeats, ...]:
    """pass@K and pass^K for some round K, those in `also`, and the most that any task has."""
    alike = Counter(Counts(counts.correct, counts.incorrect) for counts in tasks)
    most = max((counts.scored for counts in alike), default=0)
    if most <= 1:
        return ()
    found = []
    for k in sorted({*_SHOWN_K, *also, most}):
        any_, all_ = (mean_value(replace(metric, k=k), alike) for metric in (PASS_AT, PASS_ALL))
        if any_ is not None and all_ is not None:
            enough = sum(times for each, times in alike.items() if each.scored >= k)
            found.append(Repeats(k, any_, all_, enough))
    return tuple(found)
