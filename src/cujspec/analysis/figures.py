"""The figures of a set of tasks. Each is a mean over tasks, kept as an exact fraction."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from cujspec.analysis.intervals import wilson
from cujspec.analysis.tally import CREDIT_UNITS, Counts
from cujspec.data import Data
from cujspec.spec.model import Suite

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
        return Fraction(self.scored, self.cells) if self.cells else None

    def as_data(self) -> dict[str, Data]:
        shares = ("accuracy", "strict_accuracy", "mean_score", "coverage")
        counts = ("correct", "incorrect", "unscored", "error", "missing", "tasks", "scored_tasks")
        return (
            {name: as_float(getattr(self, name)) for name in shares}
            | {"interval": self.interval and list(self.interval)}
            | {name: getattr(self, name) for name in counts}
        )


@dataclass(frozen=True)
class Repeats:
    """The chance that any, and that all, of K tries pass, over the tasks with K scored epochs."""

    k: int
    pass_at: Fraction
    pass_all: Fraction
    tasks: int


def as_float(share: Fraction | float | None) -> float | None:
    return None if share is None else float(share)


def confidence_of(suite: Suite) -> float:
    return float(suite.plan.confidence) if suite.plan else 0.95


def mean(values: Iterable[tuple[Fraction | None, int]]) -> Fraction | None:
    """The mean of (value, how many tasks have it), leaving out the undefined."""
    defined = [(value, times) for value, times in values if value is not None]
    tasks = sum(times for _, times in defined)
    return sum((value * times for value, times in defined), Fraction()) / tasks if tasks else None


def task_value(kind: str, k: int, counts: Counts) -> Fraction | None:
    """One task's accuracy, strict accuracy, mean score, pass@K or pass^K over its scored epochs."""
    scored = counts.scored
    if scored < k:
        return None
    match kind:
        case "pass@":
            return 1 - Fraction(comb(counts.incorrect, k), comb(scored, k))
        case "pass^":
            return Fraction(comb(counts.correct, k), comb(scored, k))
        case "mean_score":
            return (counts.correct + Fraction(counts.credit, CREDIT_UNITS)) / scored
        case "strict":
            return Fraction(counts.strict, scored)
    return Fraction(counts.correct, scored)


def mean_value(kind: str, k: int, alike: Mapping[Counts, int]) -> Fraction | None:
    return mean((task_value(kind, k, counts), times) for counts, times in alike.items())


def figures_of(tasks: Iterable[Counts], epochs: int, confidence: float) -> Figures:
    alike = Counter(tasks)
    scored_tasks = sum(times for counts, times in alike.items() if counts.scored)
    accuracy = mean_value("accuracy", 1, alike)
    correct, incorrect, unscored, error = (
        sum(counts[column] * times for counts, times in alike.items()) for column in range(4)
    )
    return Figures(
        tasks=alike.total(),
        scored_tasks=scored_tasks,
        accuracy=accuracy,
        interval=None if accuracy is None else wilson(accuracy, scored_tasks, confidence),
        strict_accuracy=mean_value("strict", 1, alike),
        mean_score=mean_value("mean_score", 1, alike),
        correct=correct,
        incorrect=incorrect,
        unscored=unscored,
        error=error,
        missing=sum(max(0, epochs - counts.recorded) * times for counts, times in alike.items()),
    )


def repeats_of(tasks: Iterable[Counts], also: Iterable[int] = ()) -> tuple[Repeats, ...]:
    """pass@K and pass^K for some round K, those in `also`, and the most that any task has."""
    alike = Counter(Counts(counts.correct, counts.incorrect) for counts in tasks)
    most = max((counts.scored for counts in alike), default=0)
    found = []
    for k in sorted({*_SHOWN_K, *also, most}) if most > 1 else ():
        any_, all_ = mean_value("pass@", k, alike), mean_value("pass^", k, alike)
        if any_ is not None and all_ is not None:
            found.append(
                Repeats(k, any_, all_, sum(times for each, times in alike.items() if each.scored >= k))
            )
    return tuple(found)
