"""Deciding gates. Every cell of the grid that has no score is tried both ways."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from cujspec.analysis.figures import as_float, confidence_of, mean, task_value
from cujspec.analysis.intervals import paired_interval, wilson
from cujspec.analysis.judge_figures import judge_counts
from cujspec.analysis.judged import JudgeTally
from cujspec.analysis.shares import Share, percent, points, typed_percent
from cujspec.analysis.tally import Counts, Tally
from cujspec.data import Data
from cujspec.spec.model import Suite, Task
from cujspec.spec.plan import Gate
from cujspec.wording import count

Outcome: TypeAlias = Literal["passed", "failed", "inconclusive"]


class Reach(NamedTuple):
    """A figure as observed, and if every open cell went down, or up."""

    observed: Fraction | None
    low: Fraction
    high: Fraction


_UNKNOWN = Reach(None, Fraction(0), Fraction(1))


@dataclass(frozen=True)
class GateResult:
    gate: Gate
    verdict: Outcome
    why: str
    tasks: int = 0
    value: Fraction | None = None
    interval: tuple[float, float] | None = None
    both_ways: tuple[Fraction, Fraction] | None = None
    drop: Fraction | None = None

    def as_data(self) -> dict[str, Data]:
        gate = self.gate
        limits = {name: getattr(gate, name) for name in ("min", "max", "max_drop")}
        return {
            "name": gate.name,
            "verdict": self.verdict,
            "why": self.why,
            **{name: getattr(gate, name) for name in ("metric", "lane", "split", "use")},
            **{name: as_float(limit) for name, limit in limits.items()},
            "tasks": self.tasks,
            "value": as_float(self.value),
            "interval": self.interval and list(self.interval),
            "both_ways": self.both_ways and [float(each) for each in self.both_ways],
            "drop": as_float(self.drop),
        }


def rule_of(gate: Gate) -> str:
    """A gate in words, such as "accuracy ≥ 70% in lane refunds"."""
    bounds = [
        f"{words} {typed_percent(limit)}"
        for words, limit in (("≥", gate.min), ("≤", gate.max))
        if limit is not None
    ]
    if gate.max_drop is not None:
        bounds.append(f"drops ≤ {typed_percent(gate.max_drop)[:-1]} points")
    scope = [f"{kind} {name}" for kind, name in (("lane", gate.lane), ("split", gate.split)) if name]
    where = f" in {', '.join(scope)}" if scope else ""
    return f"{gate.metric} {' and '.join(bounds)}{where}{', by interval' if gate.use == 'interval' else ''}"


def combined(outcomes: Collection[Outcome]) -> Outcome:
    """One failure decides; a pass takes them all."""
    return "failed" if "failed" in outcomes else "inconclusive" if "inconclusive" in outcomes else "passed"


def decide(
    gate: Gate, tally: Tally, selected: Collection[str], epochs: int, against: Tally | None = None
) -> GateResult:
    """The gate's verdict over the whole suite's grid, of which `selected` was run."""
    suite = tally.suite
    if may_reach_unopened(gate, suite):
        return GateResult(gate, "inconclusive", "it covers sealed tasks, which were not run")
    tasks = covered_tasks(gate, suite)
    if not any(task.id in selected for task in tasks):
        return GateResult(gate, "inconclusive", "none of its tasks was run", len(tasks))
    if gate.metric_parts[0] == "judge":
        return _decide_judged(gate, tasks, tally, epochs, against)
    now = _reaches(gate, tally, [task.id if task.id in selected else None for task in tasks], epochs)
    before = None
    if against is not None and gate.max_drop is not None:
        # A task that has changed since is not evidence of how it went then.
        same = [
            task.id if against.task_hashes.get(task.id) == suite.task_hashes.get(task.id) else None
            for task in tasks
        ]
        before = _reaches(gate, against, same, max([against.planned_epochs, *against.epochs]))
    return decide_on(gate, now, before, confidence_of(suite))


def _decide_judged(
    gate: Gate, tasks: Sequence[Task], tally: Tally, epochs: int, against: Tally | None
) -> GateResult:
    name = gate.metric_parts[1]
    judge = tally.judges.get(name, JudgeTally())
    now = _judged_reaches(tally, name, tasks, epochs)
    before = None
    if against is not None and gate.max_drop is not None:
        alike = against.judges.get(name, JudgeTally()).hash == judge.hash
        earlier = _judged_reaches(against, name, tasks, max([against.planned_epochs, *against.epochs]))
        before = [
            earlier.get(id_)
            if alike and against.task_hashes.get(id_) == tally.task_hashes.get(id_)
            else _UNKNOWN
            for id_ in now
        ]
    if not now:
        return GateResult(gate, "inconclusive", "no output reached the judge")
    result = decide_on(gate, list(now.values()), before, confidence_of(tally.suite))
    if judge.rejected or not judge.calibration["passed"]:
        why = "got its fixtures wrong" if judge.rejected else judge.calibration["why"]
        return replace(result, verdict="inconclusive", why=f"the judge {why}")
    return result


def _judged_reaches(tally: Tally, name: str, tasks: Sequence[Task], epochs: int) -> dict[str, Reach]:
    """Only a failure of the floor is out. A cell that the floor left open might have reached the judge."""
    reaches = {}
    for task, judged in zip(tasks, judge_counts(tally, name, tasks), strict=True):
        floor = tally.counts(task.id)
        if cells := max(epochs, floor.recorded) - (floor.incorrect if task.grader else 0):
            reaches[task.id] = Reach(
                judged.rate, Fraction(judged.passed, cells), 1 - Fraction(judged.failed, cells)
            )
    return reaches


def decide_on(
    gate: Gate, now: Sequence[Reach], before: Sequence[Reach | None] | None, confidence: float
) -> GateResult:
    """The verdict from each task's reach, in this run and in the one that it is held against.

    None is a task that the earlier run's figure leaves out.
    """
    whole = _mean_reach(now)
    checks = list(_threshold_checks(gate, whole, len(now), confidence))
    drop = None
    if gate.max_drop is not None:
        drop, check = _drop_check(gate, Fraction(gate.max_drop), now, before, confidence)
        checks.append(check)
    verdict = combined([outcome for outcome, _ in checks])
    why = "; ".join(text for outcome, text in checks if outcome == verdict)
    interval = None
    if whole.observed is not None:
        interval = wilson(whole.observed, sum(each.observed is not None for each in now), confidence)
    elif verdict != "failed" or whole == _UNKNOWN:  # One wrong epoch can sink pass^K before it is defined.
        verdict, why = "inconclusive", f"there are too few results to give {gate.metric}"
    return GateResult(gate, verdict, why, len(now), whole.observed, interval, (whole.low, whole.high), drop)


def unreachable(suite: Suite) -> list[tuple[Gate, str]]:
    """The gates that even a perfect run could not clear, each with why."""
    found = ((gate, _why_unreachable(gate, suite)) for gate in suite.gates)
    return [(gate, why) for gate, why in found if why]


def _why_unreachable(gate: Gate, suite: Suite) -> str | None:
    kind, argument = gate.metric_parts
    epochs = suite.plan.epochs if suite.plan else 1
    if kind in ("pass@", "pass^") and int(argument) > epochs:
        return f"{gate.metric} needs {argument} epochs, and the plan has {epochs}"
    if may_reach_unopened(gate, suite):
        return None  # Their number is not known without the key.
    tasks, confidence = len(covered_tasks(gate, suite)), confidence_of(suite)
    if not tasks:
        return "it covers no task"
    if gate.use != "interval":
        return None
    on = f"on {count(tasks, 'task')}"
    if gate.min is not None and (low := wilson(1, tasks, confidence)[0]) < gate.min:
        bound = percent(low, beside=gate.min)
        return f"a perfect run {on} has a lower bound of {bound}, under {typed_percent(gate.min)}"
    if gate.max is not None and (high := wilson(0, tasks, confidence)[1]) > gate.max:
        bound = percent(high, beside=gate.max)
        return f"a figure of 0 {on} has an upper bound of {bound}, over {typed_percent(gate.max)}"
    if gate.min is not None and gate.max is not None:
        cells = tasks * epochs
        every = (
            wilson(right / cells, tasks, confidence) for right in range(0, cells + 1, 1 + cells // 100_000)
        )
        if not any(gate.min <= low and high <= gate.max for low, high in every):
            return f"no interval {on} is narrow enough to lie between `min` and `max`"
    return None


def may_reach_unopened(gate: Gate, suite: Suite) -> bool:
    return gate.split != "dev" and any(not entry.task_ids for entry in suite.sealed)


def covered_tasks(gate: Gate, suite: Suite) -> list[Task]:
    kind, argument = gate.metric_parts
    return [
        task
        for task in suite.tasks.values()
        if (argument in task.judges if kind == "judge" else task.grader is not None)
        and gate.lane in (None, task.lane)
        and gate.split in (None, task.split)
    ]


def _reaches(gate: Gate, tally: Tally, task_ids: Sequence[str | None], epochs: int) -> list[Reach]:
    """Each task's reach. None stands for a task that was not run."""
    kind, argument = gate.metric_parts
    k = int(argument) if kind in ("pass@", "pass^") else 1
    every = [None if task_id is None else tally.counts(task_id) for task_id in task_ids]
    if kind == "reason" and not any(counts and counts.recorded > counts.error for counts in every):
        return [_UNKNOWN] * len(every)  # With no verdict at all, a rate of 0 would be no evidence.

    @cache
    def reach(counts: Counts, with_reason: int) -> Reach:
        cells = max(epochs, counts.recorded, k)
        if kind in ("coverage", "reason"):
            share = Fraction(with_reason if kind == "reason" else counts.scored, cells)
            return Reach(share, share, share)
        open_cells = cells - counts.scored
        low = task_value(kind, k, counts._replace(incorrect=counts.incorrect + open_cells))
        high = task_value(kind, k, counts._replace(correct=counts.correct + open_cells))
        return Reach(task_value(kind, k, counts), low or Fraction(), high or Fraction())

    return [
        _UNKNOWN if task_id is None or counts is None else reach(counts, tally.reasons[task_id, argument])
        for task_id, counts in zip(task_ids, every, strict=True)
    ]


def _mean_reach(reaches: Sequence[Reach]) -> Reach:
    # Tasks that went alike share one object, and hashing its identity is far quicker than its fractions.
    distinct = {id(each): each for each in reaches}
    alike = [(distinct[identity], times) for identity, times in Counter(map(id, reaches)).items()]
    observed, low, high = (mean((each[column], times) for each, times in alike) for column in range(3))
    return Reach(observed, low or Fraction(), high or Fraction())


def _threshold_checks(
    gate: Gate, whole: Reach, tasks: int, confidence: float
) -> Iterator[tuple[Outcome, str]]:
    for side, limit in enumerate((gate.min, gate.max)):
        if limit is None:
            continue
        ends: list[Share] = [whole.low, whole.high]
        name = gate.metric
        if gate.use == "interval":
            ends = [wilson(end, tasks, confidence)[side] for end in (whole.low, whole.high)]
            name = f"the {('lower', 'upper')[side]} bound"
        holds = [
            Fraction(end) <= Fraction(limit) if side else Fraction(end) >= Fraction(limit) for end in ends
        ]
        low, high = (percent(end, beside=limit) for end in ends)
        figure = f"{name} is {low}" if ends[0] == ends[1] else f"{name} is {low} to {high}"
        yield _both_ways(holds, figure, ends[0] == ends[1], ("under", "over")[side], typed_percent(limit))


def _drop_check(
    gate: Gate,
    limit: Fraction,
    now: Sequence[Reach],
    before: Sequence[Reach | None] | None,
    confidence: float,
) -> tuple[Fraction | None, tuple[Outcome, str]]:
    if before is None:
        return None, ("inconclusive", "`max_drop` needs an earlier run, given with --against")
    pairs = Counter((old, new) for old, new in zip(before, now, strict=True) if old is not None).items()
    drop = mean(
        (old.observed - new.observed, times)
        for (old, new), times in pairs
        if old.observed is not None and new.observed is not None
    )
    if drop is None:
        return None, (
            "inconclusive",
            "the runs share no scored task with the same hash: score both under one spec",
        )
    least: Counter[Fraction] = Counter()
    most: Counter[Fraction] = Counter()
    for (old, new), times in pairs:
        least[old.low - new.high] += times
        most[old.high - new.low] += times
    by_interval = gate.use == "interval"
    ends = [
        Fraction(paired_interval(drops, confidence)[1]) if by_interval else mean(drops.items()) or Fraction()
        for drops in (least, most)
    ]
    settled = ends[0] == ends[1]
    size = points(ends[1]) if settled else f"{points(ends[0]).split()[0]} to {points(ends[1])}"
    figure = f"the drop{'’s upper bound' if by_interval else ''} is {size}"
    return drop, _both_ways(
        [end <= limit for end in ends], figure, settled, "over", typed_percent(limit)[:-1]
    )


def _both_ways(holds: list[bool], figure: str, settled: bool, beyond: str, limit: str) -> tuple[Outcome, str]:
    however = "" if settled else ", however the gaps are filled"
    if all(holds):
        return "passed", f"{figure}{however}"
    if not any(holds):
        return "failed", f"{figure}, {beyond} {limit}{however}"
    return "inconclusive", f"{figure}, depending on the results that have no score"
