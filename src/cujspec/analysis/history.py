"""A run's place among the gated runs under its lock."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from cujspec.data import Data
from cujspec.wording import with_and

# In the order in which a run can reach them, each as it is said of one run and of several.
_VERDICTS = {
    "unfinished": ("was not finished", "were not finished"),
    "inconclusive": ("was inconclusive", "were inconclusive"),
    "failed": ("failed", "failed"),
    "passed": ("passed", "passed"),
}
_FINAL = ("failed", "passed")


class Counted(NamedTuple):
    """A line of NAME.cuj.runs."""

    at: str  # When the run began.
    verdict: str
    kind: str
    hash: str
    outputs: str  # Alike for two runs that graded the same outputs.
    subject: str

    @property
    def trial(self) -> tuple[str, str]:
        return self.outputs, self.hash


def counted_from(data: Data) -> Counted | None:
    if not isinstance(data, dict) or not all(isinstance(data.get(name), str) for name in Counted._fields):
        return None
    counted = Counted._make(data[name] for name in Counted._fields)
    return counted if counted.verdict in _VERDICTS else None


def once_each(lines: Iterable[Counted]) -> list[Counted]:
    """The runs, oldest first. The same outputs count again only if they both failed and passed."""
    trials: dict[tuple[str, str], dict[str, Counted]] = {}
    for line in sorted(lines):
        trials.setdefault(line.trial, {}).setdefault(line.verdict, line)
    runs = []
    for lines_of in trials.values():
        reached = [lines_of[verdict] for verdict in _VERDICTS if verdict in lines_of]
        runs += [each for each in reached if each.verdict in _FINAL] or reached[-1:]
    return sorted(runs)


@dataclass(frozen=True)
class History:
    """The other runs, as they stood when this one was last worked on."""

    before: tuple[Counted, ...] = ()
    after: tuple[Counted, ...] = ()

    @property
    def others(self) -> tuple[Counted, ...]:
        return self.before + self.after

    def __str__(self) -> str:
        sides = {"before": self.before, "after": self.after}
        said = (_how_they_went(runs, f"{side} it") for side, runs in sides.items() if runs)
        return "; ".join((f"run {len(self.before) + 1:,} under this lock", *said))

    def as_data(self) -> dict[str, Data]:
        return {
            "run": len(self.before) + 1,
            "text": str(self),
            "before": [each._asdict() for each in self.before],
            "after": [each._asdict() for each in self.after],
        }

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(
            *(tuple(filter(None, map(counted_from, data.get(side, ())))) for side in ("before", "after"))
        )


def history_of(own: Counted, lines: Iterable[Counted]) -> History:
    runs = once_each([*lines, own])
    alike = [index for index, each in enumerate(runs) if each.trial == own.trial]
    place = next((index for index in alike if runs[index].verdict == own.verdict), alike[-1])
    return History(tuple(runs[:place]), tuple(runs[place + 1 :]))


def _how_they_went(runs: Sequence[Counted], where: str) -> str:
    times = Counter(each.verdict for each in runs)
    if len(times) == 1:
        return f"the {len(runs):,} {where} {_VERDICTS[runs[0].verdict][len(runs) > 1]}"
    return f"of the {len(runs):,} {where}, {verdicts_in_words(runs)}"


def verdicts_in_words(runs: Iterable[Counted]) -> str:
    """Such as "2 failed and 1 was not finished"."""
    times = Counter(each.verdict for each in runs).most_common()
    return with_and([f"{number:,} {_VERDICTS[verdict][number > 1]}" for verdict, number in times])
