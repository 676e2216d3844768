"""How often the grader errs on a run, estimated from a person's labels of a sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import fsum
from typing import NamedTuple

from cujspec.analysis.intervals import Stratum, stratified_low
from cujspec.analysis.sample import Cell, Drawn, Kind, Population
from cujspec.data import Data


@dataclass(frozen=True)
class Labels:
    """What people have said of a run's results."""

    population: Population
    reached: Sequence[Drawn]  # The sample, as far as anyone has got in it.
    good: Mapping[Cell, bool]  # A result that was reached and is not here was skipped.
    sizes: Sequence[int] = ()  # Of the sample, each time that it grew.
    seed: int = 0
    by: Sequence[str] = ()
    picked: Mapping[Cell, bool] = field(default_factory=dict)  # Other results with a person's label.
    changed: Sequence[Cell] = ()  # Those of `good` that were given the opposite label afterwards.


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Labelled:
    """Each figure is a share of all scored results: accuracy = graded - wrong_accepted + wrong_rejected."""

    n: int
    wrong_accepted: Estimate
    wrong_rejected: Estimate
    accuracy: Estimate
    errors: Sequence[Drawn]  # Where the sample's labels and the grader disagree.
    skipped: int
    accuracy_as_changed: Estimate | None  # None if no label was changed.
    labels: Labels

    @property
    def unreached(self) -> int:
        return max(self.labels.sizes, default=0) - len(self.labels.reached)

    def as_data(self) -> dict[str, Data]:
        figures = ("wrong_accepted", "wrong_rejected", "accuracy")
        return {
            "n": self.n,
            **{name: getattr(self, name)._asdict() for name in figures},
            "errors": len(self.errors),
            "skipped": self.skipped,
            "unreached": self.unreached,
            "sizes": list(self.labels.sizes),
            "seed": self.labels.seed,
            "by": list(self.labels.by),
            "picked": len(self.labels.picked),
            "changed": len(self.labels.changed),
            "accuracy_as_changed": self.accuracy_as_changed and self.accuracy_as_changed._asdict(),
        }


def labelled_of(labels: Labels | None, confidence: float) -> Labelled | None:
    """None until a result of the sample has a label."""
    answered = [each for each in labels.reached if each.cell in labels.good] if labels else []
    if not (labels and answered):
        return None
    kinds = list(labels.population.weights)
    latest = replace(labels, good={**labels.good, **{cell: not labels.good[cell] for cell in labels.changed}})
    return Labelled(
        n=len(answered),
        wrong_accepted=_share(labels, [kind for kind in kinds if kind.accepted], False, confidence),
        wrong_rejected=_share(labels, [kind for kind in kinds if not kind.accepted], True, confidence),
        accuracy=_share(labels, kinds, True, confidence),
        errors=[each for each in answered if labels.good[each.cell] != each.kind.accepted],
        skipped=len(labels.reached) - len(answered),
        accuracy_as_changed=_share(latest, kinds, True, confidence) if labels.changed else None,
        labels=labels,
    )


def _share(labels: Labels, kinds: Sequence[Kind], good: bool, confidence: float) -> Estimate:
    """The share of all results that are of these kinds and good, or of these kinds and bad."""
    whole = fsum(labels.population.weights[kind] for kind in kinds)
    # Each bound counts only the labels that speak for it, so a skipped result counts against both.
    hits, misses = ([_stratum(labels, kind, side) for kind in kinds] for side in (good, not good))
    estimate = 0.0
    for kind, hit, miss in zip(kinds, hits, misses, strict=True):
        answered = hit.hits + miss.hits
        rate = hit.hits / answered if answered else float(kind.accepted == good)
        estimate += hit.known + (hit.weight - hit.known - miss.known) * rate
    low, high = stratified_low(hits, confidence), whole - stratified_low(misses, confidence)
    bounds = min(low, estimate), max(high, estimate)
    return Estimate(*(min(1.0, max(0.0, round(each, 12))) for each in (estimate, *bounds)))


def _stratum(labels: Labels, kind: Kind, good: bool) -> Stratum:
    drawn = [each for each in labels.reached if each.kind == kind]
    hits = [each.weight for each in drawn if labels.good.get(each.cell) == good]
    weight, size = labels.population.weights[kind], labels.population.sizes[kind]
    rest = weight - fsum(each.weight for each in drawn) if len(drawn) < size else 0.0
    return Stratum(weight, size, len(drawn), len(hits), fsum(hits), rest)
