"""How far two raters agree beyond chance, and how steady one is from trial to trial."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb, fsum
from typing import TypeAlias

Table: TypeAlias = Mapping[tuple[str, str], float]  # How often one rater said this and the other that.

FIDELITY = 0.95
MOST_TRIALS = 99
_DRAWS = 2000
_PRIOR_EXAMPLES = 2  # Spread over the table; with two verdicts, that is Jeffreys' prior.


@dataclass(frozen=True)
class Agreement:
    kappa: float | None
    interval: tuple[float, float] | None
    agreement: float | None  # The raw share.
    examples: int


@dataclass(frozen=True)
class Steadiness:
    flip_rate: float  # The chance that two trials of one model on one example disagree.
    unsteady: int  # The series of trials that are not all alike.
    series: int
    trials_needed: int | None  # None if MOST_TRIALS would not do.


def agreement_of(pairs: Iterable[tuple[str, str]], confidence: float) -> Agreement:
    table = Counter(pairs)
    value, total = kappa(table), table.total()
    same = sum(times for (one, other), times in table.items() if one == other)
    share = same / total if total else None
    if value is None:
        return Agreement(None, None, share, total)
    return Agreement(value, _interval(frozenset(table.items()), value, confidence), share, total)


def kappa(table: Table) -> float | None:
    """Cohen's κ. It is undefined when both raters always say the one same thing."""
    rows: dict[str, float] = {}
    columns: dict[str, float] = {}
    for (one, other), times in table.items():
        rows[one], columns[other] = rows.get(one, 0) + times, columns.get(other, 0) + times
    # Counts stay whole until the one division, so that a κ of just 0.6 meets a threshold of 0.6.
    total = sum(rows.values())
    same = sum(table.get((name, name), 0) for name in rows)
    chance = sum(times * columns.get(name, 0) for name, times in rows.items())
    return (same * total - chance) / (total * total - chance) if total * total != chance else None


@lru_cache  # The members of a panel often have the same table.
def _interval(
    counts: frozenset[tuple[tuple[str, str], int]], value: float, confidence: float
) -> tuple[float, float]:
    """A Bayesian bootstrap with a weak prior. The usual formula gives 1 to 1 for any perfect handful."""
    table = dict(counts)
    names = sorted({name for cell in table for name in cell})
    cells = [(one, other) for one in names for other in names]
    prior, draw = _PRIOR_EXAMPLES / len(cells), random.Random(0).gammavariate
    draws = sorted(
        kappa({cell: draw(table.get(cell, 0) + prior, 1) for cell in cells}) or 0.0 for _ in range(_DRAWS)
    )
    tail = int(_DRAWS * (1 - confidence) / 2)
    return min(value, draws[tail]), max(value, draws[-1 - tail])


def steadiness_of(series: Iterable[Sequence[str]]) -> Steadiness | None:
    """From the verdicts of each model on each example. None if none was tried twice."""
    counts = [Counter(each) for each in series if len(each) > 1]
    if not counts:
        return None
    alike = fsum(sum(comb(n, 2) for n in each.values()) / comb(each.total(), 2) for each in counts)
    return Steadiness(
        flip_rate=1 - alike / len(counts),
        unsteady=sum(len(each) > 1 for each in counts),
        series=len(counts),
        trials_needed=trials_needed([max(each.values()) / each.total() for each in counts]),
    )


def trials_needed(usual_shares: Sequence[float]) -> int | None:
    """The fewest trials whose majority gives FIDELITY of the examples their usual verdict.

    Each example keeps its own rate: flips gather in a few hard ones, which a mean rate would hide.
    """
    alike = Counter(usual_shares)
    for trials in range(1, MOST_TRIALS + 1, 2):
        faithful = fsum(
            times * comb(trials, usual) * share**usual * (1 - share) ** (trials - usual)
            for share, times in alike.items()
            for usual in range(trials // 2 + 1, trials + 1)
        )
        if round(faithful / alike.total(), 12) >= FIDELITY:
            return trials
    return None
