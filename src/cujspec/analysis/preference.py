"""Which of two runs a pairwise judge prefers. The task is the unit, as everywhere."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from cujspec.analysis.figures import grouped, mean, members
from cujspec.analysis.intervals import paired_interval
from cujspec.analysis.power import sign_test, ups_and_downs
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
            **members(self, "win_rate interval p_value"),
            **self.counts,
            **members(self, "flips not_judged calibration"),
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
    by_task = grouped((each for each in choices if each.outcome in _GAINS), lambda each: each.id)
    gains = Counter(Fraction(sum(_GAINS[each.outcome] for each in own), len(own)) for own in by_task.values())
    win_rate = interval = p_value = None
    if (gain := mean(gains.items())) is not None:
        low, high = paired_interval(gains, confidence)
        win_rate, interval = (gain + 1) / 2, ((low + 1) / 2, (high + 1) / 2)
        p_value = sign_test(*ups_and_downs(gains))
    named = [each._replace(outcome=_NAMES.get(each.outcome, each.outcome)) for each in choices]
    counts = Counter(each.outcome for each in named)
    return Preference(
        judge=judge,
        counts={name: counts[name] for name in ("first", "second", "tie", "unscored", "error")},
        flips=sum(each.flipped for each in choices),
        win_rate=win_rate,
        interval=interval,
        p_value=p_value,
        choices=[each for each in named if each.id not in sealed],
        not_judged=not_judged,
        calibration=calibration,
        tokens=tokens,
    )
