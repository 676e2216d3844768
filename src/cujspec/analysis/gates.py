"""Deciding gates. Every cell of the grid that has no score is tried both ways."""

import operator
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from cujspec.analysis.figures import confidence_of, interval_of, mean, members
from cujspec.analysis.intervals import paired_interval, wilson
from cujspec.analysis.judge_figures import judge_counts
from cujspec.analysis.shares import Share, percent, points, typed_percent
from cujspec.analysis.tally import Tally
from cujspec.analysis.usage import amount
from cujspec.data import Data
from cujspec.metrics import Counts, Metric
from cujspec.spec.model import Suite, Task
from cujspec.spec.plan import Gate
from cujspec.wording import count

Outcome: TypeAlias = Literal["passed", "failed", "inconclusive"]


class _Check(NamedTuple):
    outcome: Outcome
    why: str
    margin: float | None = None


class Reach(NamedTuple):
    """A figure as observed, and if every open cell went down, or up."""

    observed: Fraction | None
    low: Fraction
    high: Fraction


_UNKNOWN = Reach(None, Fraction(0), Fraction(1))
_NO_BASELINE = (
    "`max_drop` needs an earlier run, given with --against: "
    "if this is the first gated run, keep its folder as the baseline, and give later runs `--against FOLDER`"
)


@dataclass(frozen=True)
class GateResult:
    gate: Gate
    verdict: Outcome
    why: str
    tasks: int = 0
    value: Fraction | None = None
    interval: tuple[float, float] | None = None
    both_ways: tuple[Fraction, Fraction | None] | None = None  # None where nothing bounds it.
    drop: Fraction | None = None
    # How far the figure that decided is inside the nearest limit, or below 0 outside it, at the least.
    margin: float | None = None

    def as_data(self) -> dict[str, Data]:
        return {
            "name": self.gate.name,
            **members(self, "verdict why"),
            **members(self.gate, "metric lane split tags part use min max max_drop"),
            **members(self, "tasks value interval both_ways drop"),
        }


def rule_of(gate: Gate) -> str:
    """A gate in words, such as "accuracy ≥ 70% in lane refunds"."""
    bounds = [
        f"{words} {_limit_text(gate, limit)}"
        for words, limit in (("≥", gate.min), ("≤", gate.max))
        if limit is not None
    ]
    if gate.max_drop is not None:
        bounds.append(f"drops ≤ {typed_percent(gate.max_drop)[:-1]} points")
    measured = gate.metric if gate.part is None else f"{gate.metric} of part {gate.part}"
    rule = f"{measured} {' and '.join(bounds)}"
    kinds = {"lane": gate.lane, "tag": " or ".join(gate.tags), "split": gate.split}
    if scope := [f"{kind} {name}" for kind, name in kinds.items() if name]:
        rule += f" in {', '.join(scope)}"
    if gate.use == "interval":
        rule += ", by interval"
    return rule


def _limit_text(gate: Gate, limit: Decimal) -> str:
    if quantity := gate.measure.quantity:
        return amount(float(limit), quantity, beside=float(limit))
    return typed_percent(limit)


def combined(outcomes: Collection[Outcome]) -> Outcome:
    """One failure decides; a pass takes them all."""
    if "failed" in outcomes:
        return "failed"
    return "inconclusive" if "inconclusive" in outcomes else "passed"


def decide(
    gate: Gate,
    tally: Tally,
    selected: Collection[str],
    epochs: int,
    against: Tally | None = None,
    sealed_tasks: int | None = None,
) -> GateResult:
    """The gate's verdict over the whole suite's grid, of which `selected` was run.

    `sealed_tasks` is how many the lock says that there are.
    """
    if not may_reach_unopened(gate, tally.suite):
        return _decide(gate, tally, selected, epochs, against, 0)
    # Their lanes are not known. The more of them it covers, the more they could rescue it.
    bounds = gate
    if sealed_tasks is None:  # Then only a bound that allows no exception is beyond rescue.
        least, most = (gate.min if gate.min == 1 else None), (gate.max if gate.max == 0 else None)
        if gate.measure.quantity:
            least, most = None, (gate.max if gate.measure.rank == 1 else None)
        bounds = replace(gate, min=least, max=most, max_drop=None)
    result = _decide(bounds, tally, selected, epochs, against, sealed_tasks or 1)
    if result.verdict != "failed":
        return GateResult(gate, "inconclusive", "it covers sealed tasks, which were not run")
    if sealed_tasks is None:
        return GateResult(gate, "failed", "the open tasks fail it, whatever the sealed ones would give")
    return result


def _decide(
    gate: Gate, tally: Tally, selected: Collection[str], epochs: int, against: Tally | None, unopened: int
) -> GateResult:
    suite = tally.suite
    tasks = covered_tasks(gate, suite)
    if not any(task.id in selected for task in tasks):
        return GateResult(gate, "inconclusive", "none of its tasks was run", len(tasks))
    metric, ids = gate.measure, [task.id for task in tasks]
    if gate.max_drop is None:
        against = None
    if metric.judge:
        return _decide_judged(gate, metric.judge, tasks, tally, epochs, against, unopened)
    if metric.quantity:
        return _decide_usage(gate, metric.quantity, ids, tally, epochs, unopened)
    now = _reaches(gate, tally, ids, selected, epochs)
    before = None
    if against is not None:
        before = _reaches(gate, against, ids, _unchanged(ids, against, suite), against.most_epochs)
    return decide_on(gate, now, before, confidence_of(suite), unopened)


def _unchanged(task_ids: Iterable[str], against: Tally, now: Suite | Tally) -> set[str]:
    """A task that has changed since the earlier run is not evidence of how it went then."""
    return {each for each in task_ids if against.task_hashes.get(each) == now.task_hashes.get(each)}


def _decide_usage(
    gate: Gate, quantity: str, task_ids: Sequence[str], tally: Tally, epochs: int, unopened: int
) -> GateResult:
    """A missing figure could be anything from 0 up, and that of an unfinished attempt anything above its own."""
    sample, tasks = tally.usage.sample(quantity, task_ids), len(task_ids) + unopened
    observed, locked = sample.observed(gate.measure.rank), ""
    if (
        quantity != "seconds"
        and tally.suite.key is None
        and any(tally.suite.tasks[i].sealed for i in task_ids)
    ):
        locked = " (those of sealed tasks need the key)"
    if observed is None:
        mend = f"have the agent report `usage`, or add the column `{quantity}` to the outputs"
        if quantity == "seconds":
            mend = "add the column `seconds` to the outputs"
        return GateResult(gate, "inconclusive", f"no result has `{quantity}`{locked or f': {mend}'}", tasks)
    cells = unopened * epochs + sum(max(epochs, tally.counts(each).recorded) for each in task_ids)
    low, high = sample.both_ways(gate.measure.rank, cells)
    gaps = count(cells - sum(map(len, sample.finished)), "attempt")
    checks: list[_Check] = []
    for limit, clears, beyond in ((gate.min, operator.ge, "under"), (gate.max, operator.le, "over")):
        if limit is None:
            continue
        least, most = (amount(end, quantity, beside=float(limit)) for end in (low, high))
        figure = f"{gate.metric} is {least}"
        if low != high:
            figure = f"{gate.metric} is at least {least}" if high == inf else f"{figure} to {most}"
        holds = [clears(end, float(limit)) for end in (low, high)]
        distance = min(abs(end - float(limit)) for end in (low, high))
        if all(holds):
            checks.append(_Check("passed", figure, distance))
        elif any(holds):
            doubt = f"depending on {gaps} unfinished or with no figure{locked}"
            checks.append(_Check("inconclusive", f"{figure}, {doubt}"))
        else:
            checks.append(_Check("failed", f"{figure}, {beyond} {_limit_text(gate, limit)}", -distance))
    verdict, why, margin = _together(checks)
    both_ways = Fraction(low), None if high == inf else Fraction(high)
    return GateResult(gate, verdict, why, tasks, Fraction(observed), None, both_ways, None, margin)


def _together(checks: Sequence[_Check]) -> _Check:
    verdict = combined([each.outcome for each in checks])
    deciding = [each for each in checks if each.outcome == verdict]
    margin = min((each.margin for each in deciding if each.margin is not None), default=None)
    return _Check(verdict, "; ".join(dict.fromkeys(each.why for each in deciding)), margin)


def _decide_judged(
    gate: Gate,
    name: str,
    tasks: Sequence[Task],
    tally: Tally,
    epochs: int,
    against: Tally | None,
    unopened: int,
) -> GateResult:
    judge = tally.judge(name)
    now = _judged_reaches(gate.measure, name, tally, tasks, epochs)
    if not now:
        return GateResult(gate, "inconclusive", "no output reached the judge")
    before = None
    if against is not None:
        earlier: dict[str, Reach | None] = dict.fromkeys(now, _UNKNOWN)
        if against.judge(name).hash == judge.hash:
            then = _judged_reaches(gate.measure, name, against, tasks, against.most_epochs)
            earlier |= {each: then.get(each) for each in _unchanged(now, against, tally)}
        before = list(earlier.values())
    result = decide_on(gate, list(now.values()), before, confidence_of(tally.suite), unopened)
    if judge.rejected:
        return replace(result, verdict="inconclusive", why="the judge got its fixtures wrong")
    if not judge.calibration["passed"]:
        return replace(result, verdict="inconclusive", why=f"the judge {judge.calibration['why']}")
    return result


def _judged_reaches(
    metric: Metric, name: str, tally: Tally, tasks: Sequence[Task], epochs: int
) -> dict[str, Reach]:
    """Only a failure of the floor is out. A cell that the floor left open might have reached the judge."""
    reaches = {}
    for task, judged in zip(tasks, judge_counts(tally, name, tasks), strict=True):
        graded = tally.counts(task.id)
        cells = max(epochs, graded.recorded)
        if task.grader:
            cells -= graded.incorrect
        if cells:
            reaches[task.id] = _reach(metric, judged.counts._replace(missing=cells - judged.counts.scored))
    return reaches


def decide_on(
    gate: Gate,
    now: Sequence[Reach],
    before: Sequence[Reach | None] | None,
    confidence: float,
    unopened: int = 0,
) -> GateResult:
    """The verdict from each task's reach, in this run and in the one that it is held against.

    None is a task that the earlier run's figure leaves out.
    """
    if unopened:
        now = [*now, *[_UNKNOWN] * unopened]
        before = before and [*before, *[_UNKNOWN] * unopened]
    whole = _mean_reach(now)
    checks = list(_threshold_checks(gate, whole, len(now), confidence))
    drop = None
    if gate.max_drop is not None and before is None:
        checks.append(_Check("inconclusive", _NO_BASELINE))
    elif gate.max_drop is not None and before is not None:
        drop, check = _drop_check(gate, Fraction(gate.max_drop), now, before, confidence)
        checks.append(check)
    verdict, why, margin = _together(checks)
    interval = interval_of(whole.observed, sum(each.observed is not None for each in now), confidence)
    # One wrong epoch can sink pass^K before it is defined.
    if whole.observed is None and (verdict != "failed" or whole == _UNKNOWN):
        verdict, why = "inconclusive", f"there are too few results to give {gate.metric}"
    both_ways = whole.low, whole.high
    return GateResult(gate, verdict, why, len(now), whole.observed, interval, both_ways, drop, margin)


def may_reach_unopened(gate: Gate, suite: Suite) -> bool:
    return gate.split != "dev" and any(not entry.task_ids for entry in suite.sealed)


def covered_tasks(gate: Gate, suite: Suite) -> list[Task]:
    selected = [task for task in suite.tasks.values() if task.is_selected_by(gate)]
    if judge := gate.measure.judge:
        return [task for task in selected if judge in task.judges]
    return [task for task in selected if task.grader is not None or gate.measure.quantity]


def _reaches(
    gate: Gate, tally: Tally, task_ids: Sequence[str], run: Collection[str], epochs: int
) -> list[Reach]:
    """Each task's reach. Of one that is not in `run`, nothing is known."""
    metric = gate.measure
    known = {each: tally.counts(each, gate.part) for each in task_ids if each in run}
    if metric.reason and not any(counts.recorded > counts.error for counts in known.values()):
        known = {}  # With no verdict at all, a rate of 0 would be no evidence.

    @cache
    def reach(counts: Counts, with_reason: int) -> Reach:
        missing = max(0, max(epochs, metric.k) - counts.recorded)
        return _reach(metric, counts._replace(missing=missing, with_reason=with_reason))

    found = {each: reach(counts, tally.reasons[each, metric.reason or ""]) for each, counts in known.items()}
    return [found.get(each, _UNKNOWN) for each in task_ids]


def _reach(metric: Metric, counts: Counts) -> Reach:
    assert metric.formula is not None
    worst = best = counts
    if metric.reason:  # A result that is yet to come may have the reason.
        worst = counts._replace(
            with_reason=min(counts.cells, counts.with_reason + counts.error + counts.missing)
        )
    elif metric.over != "planned":  # That would count the open cells as they stand.
        open_cells = counts.cells - counts.scored
        worst = counts._replace(incorrect=counts.incorrect + open_cells)
        best = counts._replace(correct=counts.correct + open_cells)
    low, high = sorted(metric.formula(each, metric.k) for each in (worst, best))
    return Reach(metric.value(counts), low, high)


def _mean_reach(reaches: Sequence[Reach]) -> Reach:
    # Tasks that went alike share one object, and hashing its identity is far quicker than its fractions.
    distinct = {id(each): each for each in reaches}
    alike = [(distinct[identity], times) for identity, times in Counter(map(id, reaches)).items()]
    observed, low, high = (mean((each[column], times) for each, times in alike) for column in range(3))
    return Reach(observed, low or Fraction(), high or Fraction())


def _threshold_checks(gate: Gate, whole: Reach, tasks: int, confidence: float) -> Iterator[_Check]:
    sides = ((gate.min, operator.ge, "lower", "under"), (gate.max, operator.le, "upper", "over"))
    for side, (limit, clears, bound, beyond) in enumerate(sides):
        if limit is None:
            continue
        ends: list[Share] = [whole.low, whole.high]
        name = gate.metric if gate.part is None else f"the part’s {gate.metric}"
        if gate.use == "interval":
            ends = [wilson(end, tasks, confidence)[side] for end in (whole.low, whole.high)]
            name = f"the {bound} bound"
        holds = [clears(Fraction(end), Fraction(limit)) for end in ends]
        shown = [percent(end, beside=limit) for end in ends]
        yield _both_ways(holds, name, ends, shown, limit, f"{beyond} {typed_percent(limit)}")


def _drop_check(
    gate: Gate, limit: Fraction, now: Sequence[Reach], before: Sequence[Reach | None], confidence: float
) -> tuple[Fraction | None, _Check]:
    pairs = Counter((old, new) for old, new in zip(before, now, strict=True) if old is not None).items()
    drop = mean(
        (old.observed - new.observed, times)
        for (old, new), times in pairs
        if old.observed is not None and new.observed is not None
    )
    if drop is None:
        why = "the runs share no scored task with the same hash: score both under one spec"
        return None, _Check("inconclusive", why)
    least: Counter[Fraction] = Counter()
    most: Counter[Fraction] = Counter()
    for (old, new), times in pairs:
        least[old.low - new.high] += times
        most[old.high - new.low] += times
    if gate.use == "interval":
        name = "the drop’s upper bound"
        ends = [Fraction(paired_interval(drops, confidence)[1]) for drops in (least, most)]
    else:
        name = "the drop"
        ends = [mean(drops.items()) or Fraction() for drops in (least, most)]
    holds, shown = [end <= limit for end in ends], [points(end) for end in ends]
    return drop, _both_ways(holds, name, ends, shown, limit, f"over {typed_percent(limit)[:-1]}")


def _both_ways(
    holds: list[bool], name: str, ends: Sequence[Share], shown: list[str], limit: Share, beyond: str
) -> _Check:
    figure, however = f"{name} is {shown[1]}", ""
    if ends[0] != ends[1]:
        figure, however = f"{name} is {shown[0].split()[0]} to {shown[1]}", ", however the gaps are filled"
    distance = float(min(abs(Fraction(end) - Fraction(limit)) for end in ends))
    if all(holds):
        return _Check("passed", f"{figure}{however}", distance)
    if not any(holds):
        return _Check("failed", f"{figure}, {beyond}{however}", -distance)
    return _Check("inconclusive", f"{figure}, depending on the results that have no score")
