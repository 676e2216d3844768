"""Which of two runs a pairwise judge prefers. The task is the unit, as everywhere."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from cujspec.analysis.figures import as_float, mean
from cujspec.analysis.intervals import paired_interval
from cujspec.analysis.power import sign_test
from cujspec.data import Data

_GAINS = {"A": -1, "tie": 0, "B": 1}  # A is the first run's output.
_NAMES = {"A": "first", "B": "second"}


class Choice(NamedTuple):
    id: str
    epoch: int
    outcome: str  # A, B, tie, unscored or error.
    flipped: bool
    explanation: str


@dataclass(frozen=True, kw_only=True)
class Preference:
    judge: str
    counts: Mapping[str, int]  # Of pairs: first, second, tie, unscored and error.
    flips: int  # The ties that come of the two orders disagreeing.
    win_rate: Fraction | None  # The second run's, with a tie as half.
    interval: tuple[float, float] | None
    p_value: float | None
    choices: Sequence[Choice]  # Without those of sealed tasks.
    not_judged: int  # Pairs of which one or both did not pass the floor.
    calibration: str | None
    tokens: Mapping[str, int]

    def as_data(self) -> dict[str, Data]:
        return {
            "name": self.judge,
            "win_rate": as_float(self.win_rate),
            "interval": self.interval and list(self.interval),
            "p_value": self.p_value,
            **self.counts,
            "flips": self.flips,
            "not_judged": self.not_judged,
            "calibration": self.calibration,
            "tokens": dict(self.tokens),
            "pairs": [each._asdict() for each in self.choices],
        }


def preference_of(
    judge: str,
    choices: Sequence[Choice],
    confidence: float,
    *,
    sealed: Collection[str],
    not_judged: int,
    calibration: str | None,
    tokens: Mapping[str, int],
) -> Preference:
    by_task: dict[str, list[int]] = {}
    for each in choices:
        if each.outcome in _GAINS:
            by_task.setdefault(each.id, []).append(_GAINS[each.outcome])
    gains = Counter(Fraction(sum(each), len(each)) for each in by_task.values())
    gain, (low, high) = mean(gains.items()), paired_interval(gains, confidence)
    won, lost = (sum(times for value, times in gains.items() if value * side > 0) for side in (1, -1))
    named = [each._replace(outcome=_NAMES.get(each.outcome, each.outcome)) for each in choices]
    counts = Counter(each.outcome for each in named)
    return Preference(
        judge=judge,
        counts={name: counts[name] for name in ("first", "second", "tie", "unscored", "error")},
        flips=sum(each.flipped for each in choices),
        win_rate=None if gain is None else (gain + 1) / 2,
        interval=None if gain is None else ((low + 1) / 2, (high + 1) / 2),
        p_value=None if gain is None else sign_test(won, lost),
        choices=[each for each in named if each.id not in sealed],
        not_judged=not_judged,
        calibration=calibration,
        tokens=tokens,
    )
