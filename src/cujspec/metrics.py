"""Every metric that a gate can name. Other modules ask a metric what it needs, and never test its name."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import comb, lcm
from typing import Final, Literal, NamedTuple

# Partial credit is summed in whole units, so that a sum is exact and its order does not matter.
CREDIT_UNITS: Final = lcm(*range(1, 101)) * 10**9

QUANTITIES: Final = ("seconds", "tokens", "cost")
# Each with its percentile, as a share. The mean has none.
STATISTICS: Final[Mapping[str, Fraction | None]] = {
    "mean": None,
    "p50": Fraction(1, 2),
    "p95": Fraction(19, 20),
    "max": Fraction(1),
}


class Counts(NamedTuple):
    """One task's results over its epochs: all that a metric's value is worked out from."""

    correct: int = 0
    incorrect: int = 0
    unscored: int = 0
    error: int = 0
    strict: int = 0
    credit: int = 0  # What partial credit adds to `correct`, in CREDIT_UNITS.
    missing: int = 0  # Epochs with no record. A gate fills in this and the next.
    with_reason: int = 0  # Results with the reason that the metric names.

    @property
    def scored(self) -> int:
        return self.correct + self.incorrect

    @property
    def recorded(self) -> int:
        return self.scored + self.unscored + self.error

    @property
    def cells(self) -> int:
        return self.recorded + self.missing


@dataclass(frozen=True)
class Metric:
    """A row of the table. `find_metric` fills in what stands for K, NAME or REASON in its name."""

    name: str
    formula: Callable[[Counts, int], Fraction] | None  # A task's value, from its counts and K.
    better: Literal["higher", "lower"] = "higher"
    # What the value is a share of: the grader's scored results, a judge's, or every planned epoch.
    # One over "attempts" is no share, and has a `quantity` and a `rank` in place of a formula.
    over: Literal["scored", "judged", "planned", "attempts"] = "scored"
    slope: int = 0  # Whether the value rises (1) or falls (-1) as K grows.
    partial_credit: bool = False
    k: int = 1  # The epochs that it needs.
    judge: str | None = None
    reason: str | None = None
    quantity: str | None = None
    rank: Fraction | None = None  # As in STATISTICS.
    of_parts: bool = False  # It needs only statuses, so a part of a grader has it too.

    def value(self, counts: Counts) -> Fraction | None:
        """One task's value, or None if it has too few results."""
        results = counts.cells if self.over == "planned" else counts.scored
        if results < self.k or self.formula is None:
            return None
        return self.formula(counts, self.k)

    def is_never_above(self, other: "Metric") -> bool:
        """On any results, pass^K ≤ accuracy ≤ pass@K, and accuracy ≤ mean_score."""
        if self.quantity and self.quantity == other.quantity:
            if self.rank is None or other.rank is None:
                return other.rank in (self.rank, 1)
            return self.rank <= other.rank
        return (
            self.over == other.over == "scored"
            and self.slope * (self.k - 1) <= other.slope * (other.k - 1)
            and self.partial_credit <= other.partial_credit
        )


def _share_correct(counts: Counts, k: int) -> Fraction:
    return Fraction(counts.correct, counts.scored)


def _mean_score(counts: Counts, k: int) -> Fraction:
    return (counts.correct + Fraction(counts.credit, CREDIT_UNITS)) / counts.scored


def _any_passes(counts: Counts, k: int) -> Fraction:
    return 1 - Fraction(comb(counts.incorrect, k), comb(counts.scored, k))


def _all_pass(counts: Counts, k: int) -> Fraction:
    return Fraction(comb(counts.correct, k), comb(counts.scored, k))


METRICS: Final = (
    ACCURACY := Metric("accuracy", _share_correct, of_parts=True),
    MEAN_SCORE := Metric("mean_score", _mean_score, partial_credit=True),
    Metric(
        "coverage", lambda counts, k: Fraction(counts.scored, counts.cells), over="planned", of_parts=True
    ),
    PASS_AT := Metric("pass@K", _any_passes, slope=1, of_parts=True),
    PASS_ALL := Metric("pass^K", _all_pass, slope=-1, of_parts=True),
    Metric("judge.NAME", _share_correct, over="judged"),
    Metric("reason.REASON", lambda counts, k: Fraction(counts.with_reason, counts.cells), "lower", "planned"),
    *(
        Metric(f"{quantity}.{name}", None, "lower", "attempts", quantity=quantity, rank=rank)
        for quantity in QUANTITIES
        for name, rank in STATISTICS.items()
    ),
)
# Reports show it, and no gate can name it.
STRICT_ACCURACY: Final = Metric("strict_accuracy", lambda counts, k: Fraction(counts.strict, counts.scored))

_PLACEHOLDERS: Final = {
    "K": r"(?P<k>[1-9][0-9]{0,5})",  # pass@3
    "NAME": r"(?P<judge>.+)",  # judge.honest
    "REASON": r"(?P<reason>.+)",  # reason.refusal
}


@lru_cache(maxsize=256)
def find_metric(name: str) -> Metric | None:
    for row in METRICS:
        pattern = re.sub("[A-Z]+", lambda word: _PLACEHOLDERS[word[0]], re.escape(row.name))
        if found := re.fullmatch(pattern, name):
            given = found.groupdict()
            k = int(given.get("k", row.k))
            return replace(row, name=name, k=k, judge=given.get("judge"), reason=given.get("reason"))
    return None
