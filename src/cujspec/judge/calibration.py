"""A judge's votes on labelled examples, as figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations

from cujspec.data import Data
from cujspec.judge.agreement import Agreement, Steadiness, agreement_of, steadiness_of
from cujspec.judge.labels import Example
from cujspec.judge.panel import Ballot
from cujspec.judge.prompts import FIRST, SECOND
from cujspec.judge.votes import ERROR, UNSCORED, reduced
from cujspec.spec.judges import Calibration, Judge

_MOST_PAIRS = 45


@dataclass(frozen=True)
class Disagreement:
    id: str
    label: str
    judge: str
    explanation: str


@dataclass(frozen=True)
class PositionBias:
    flips: int  # Pairs whose verdict changes with the order.
    pairs: int  # Those with a verdict in both orders.
    first_shown: float | None  # The share of the votes for a side that went to the one shown first.
    straight: Agreement
    swapped: Agreement


@dataclass(frozen=True)
class Between:
    names: tuple[str, str]
    agreement: Agreement


@dataclass(frozen=True, kw_only=True)
class Measures:
    overall: Agreement  # An example with no verdict counts against the judge.
    confusion: Mapping[str, Mapping[str, int]]  # By label, and then by the judge's outcome.
    disagreements: tuple[Disagreement, ...]
    unscored: int
    errors: int
    unlabelled: int  # Left out, since their labellers have no majority.
    steadiness: Steadiness | None
    position: PositionBias | None
    members: Mapping[str, Agreement]  # Each model's with the labels, if there are several.
    between_members: tuple[Between, ...]
    between_labellers: tuple[Between, ...]

    def as_data(self) -> dict[str, Data]:
        figures = asdict(self)
        return {**figures.pop("overall"), **figures}


def measure(judge: Judge, polled: Sequence[tuple[Example, Ballot]], confidence: float) -> Measures:
    reducer = judge.reducer
    labelled = [(each.id, label, ballot) for each, ballot in polled if (label := each.label)]
    outcomes = [(label, ballot.outcome(reducer)) for _, label, ballot in labelled]
    table = Counter(outcomes)
    by_member = [_by_member(reducer, ballot) for _, _, ballot in labelled]
    models = list(dict.fromkeys(name for each in by_member for name in each))

    def with_labels(model: str) -> Agreement:
        pairs = zip(outcomes, by_member, strict=True)
        return agreement_of(((label, said.get(model, UNSCORED)) for (label, _), said in pairs), confidence)

    return Measures(
        overall=agreement_of(outcomes, confidence),
        confusion={
            label: {outcome: table[each, outcome] for each, outcome in sorted(table) if each == label}
            for label, _ in sorted(table)
        },
        disagreements=tuple(
            Disagreement(name, label, outcome, ballot.explanation(reducer))
            for (name, label, ballot), (_, outcome) in zip(labelled, outcomes, strict=True)
            if outcome != label
        ),
        unscored=sum(outcome == UNSCORED for _, outcome in outcomes),
        errors=sum(outcome == ERROR for _, outcome in outcomes),
        unlabelled=len(polled) - len(labelled),
        steadiness=steadiness_of(series for _, ballot in polled for series in _series(ballot)),
        position=_position(reducer, [each[1:] for each in labelled if each[2].swapped], confidence),
        members={name: with_labels(name) for name in models if len(models) > 1},
        between_members=_between(by_member, confidence),
        between_labellers=_between([each.labels for each, _ in polled], confidence),
    )


def shortfall(calibration: Calibration, figures: Mapping[str, Data]) -> str | None:
    """Why the figures, as `Measures.as_data` gives them, do not pass."""
    least = float(calibration.min_kappa)
    if len(figures["confusion"]) < 2 or figures["kappa"] is None:
        return "κ is undefined, since the examples do not have two different labels"
    name, held = "κ", float(figures["kappa"])
    if calibration.use == "interval":
        name, held = "the lower bound of κ", float(figures["interval"][0])
    if held < least:
        shown = f"{held:.3f}" if round(held, 3) < least else str(held)
        return f"{name} is {shown}, under {calibration.min_kappa}"
    return None


def _by_member(reducer: str, ballot: Ballot) -> dict[str, str]:
    return {
        name: Ballot(*([vote for vote in order if vote.model == name] for order in ballot)).outcome(reducer)
        for name in dict.fromkeys(vote.model for vote in ballot.votes)
    }


def _series(ballot: Ballot) -> Iterator[list[str]]:
    for order in ballot:
        for name in dict.fromkeys(vote.model for vote in order):
            yield [vote.verdict for vote in order if vote.model == name and vote.verdict]


def _position(reducer: str, pairs: Sequence[tuple[str, Ballot]], confidence: float) -> PositionBias | None:
    if not pairs:
        return None
    flips = Counter(ballot.flipped(reducer) for _, ballot in pairs)
    for_first = Counter(
        vote.verdict == shown_first
        for _, ballot in pairs
        for order, shown_first in zip(ballot, (FIRST, SECOND), strict=True)
        for vote in order
        if vote.verdict in (FIRST, SECOND)
    )
    straight, swapped = (
        agreement_of(((label, reduced(reducer, ballot[order])) for label, ballot in pairs), confidence)
        for order in (0, 1)
    )
    share = for_first[True] / for_first.total() if for_first else None
    return PositionBias(flips[True], flips[True] + flips[False], share, straight, swapped)


def _between(rows: Sequence[Mapping[str, str]], confidence: float) -> tuple[Between, ...]:
    """Each two raters, over the examples on which both gave a verdict."""
    said = [{name: each for name, each in row.items() if each not in (UNSCORED, ERROR)} for row in rows]
    shared: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for row in said:
        for one, other in combinations(sorted(row), 2):
            shared.setdefault((one, other), []).append((row[one], row[other]))
    # Crowds have thousands of pairs of labellers, most of which share an example or two.
    busiest = sorted(shared, key=lambda names: -len(shared[names]))[:_MOST_PAIRS]
    return tuple(Between(names, agreement_of(shared[names], confidence)) for names in sorted(busiest))
