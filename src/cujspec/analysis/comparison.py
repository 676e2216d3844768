"""Two runs compared task by task."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import fsum, sqrt
from typing import NamedTuple

from cujspec.analysis.facts import RunFacts
from cujspec.analysis.figures import confidence_of, for_json, grouped, grouped_by_each, mean, members
from cujspec.analysis.intervals import paired_interval
from cujspec.analysis.power import sign_test, t_tails, ups_and_downs
from cujspec.analysis.preference import Preference
from cujspec.analysis.tally import Tally
from cujspec.analysis.usage import UsageTally
from cujspec.data import Data
from cujspec.errors import CujspecError
from cujspec.lock.engine import engine_changes
from cujspec.metrics import ACCURACY, QUANTITIES, STATISTICS
from cujspec.spec.hashing import same_task
from cujspec.spec.model import Task

MCNEMAR, PAIRED_T = "exact McNemar", "paired t over tasks"
LEFT_OUT = {
    "changed": "changed between the specs",
    "only_first": "only in the first run",
    "only_second": "only in the second run",
    "unscored": "without a score in one run or both",
}
_MENDS = {
    "changed": "if only graders or answers changed, score both runs' outputs under one spec and compare those",
    **dict.fromkeys(("only_first", "only_second"), "run the same tasks in both"),
    "unscored": "`cujspec status` shows what each run lacks, and how to go on",
}


class Side(NamedTuple):
    """One of the two runs."""

    name: str
    facts: RunFacts
    tally: Tally


class Pair(NamedTuple):
    task: Task
    first: Fraction
    second: Fraction
    single: bool  # It has one scored epoch in each run.


@dataclass(frozen=True)
class Difference:
    """The second run minus the first, over some paired tasks."""

    tasks: int
    first: Fraction
    second: Fraction
    interval: tuple[float, float]
    test: str
    p_value: float
    gained: int
    lost: int
    adjusted_p_value: float | None = None  # For a lane, tag or part: corrected for their number.

    @property
    def difference(self) -> Fraction:
        return self.second - self.first

    def as_data(self) -> dict[str, Data]:
        data = members(self, "difference interval p_value adjusted_p_value gained lost test tasks")
        data["accuracy"] = for_json((self.first, self.second))
        if self.adjusted_p_value is None:
            del data["adjusted_p_value"]
        if not self.tasks:
            data |= dict.fromkeys(("difference", "interval", "p_value", "accuracy"))
        return data


@dataclass(frozen=True)
class UsageDifference:
    """One of seconds, tokens and cost in both runs, over the tasks that have it in both."""

    tasks: int
    left_out: int  # The other tasks that the runs share.
    unfinished: int  # Paired tasks whose figure in one run is only a lower bound.
    mean: tuple[float, float]  # Of each task's mean.
    p95: tuple[float | None, ...]  # Of the attempts.
    interval: tuple[float, float] | None  # Of the difference. One task gives none.

    @property
    def difference(self) -> float:
        return self.mean[1] - self.mean[0]

    @property
    def significant(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]

    def as_data(self) -> dict[str, Data]:
        return members(self, "mean p95 difference interval significant tasks left_out unfinished")


class TaskList(NamedTuple):
    """Some tasks: the ids that may be shown, and how many sealed ones there are besides."""

    ids: tuple[str, ...]
    sealed: int

    @property
    def size(self) -> int:
        return len(self.ids) + self.sealed


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    confidence: float
    overall: Difference
    lanes: Mapping[str, Difference]
    gained: TaskList
    lost: TaskList
    left_out: Mapping[str, TaskList]  # By the keys of LEFT_OUT.
    warnings: tuple[str, ...]
    judge: Preference | None = None  # It has its own figures, and no part in those above.
    tags: Mapping[str, Difference] = field(default_factory=dict)
    parts: Mapping[str, Difference] = field(default_factory=dict)
    usage: Mapping[str, UsageDifference] = field(default_factory=dict)

    def is_significant(self, of: Difference) -> bool:
        # The correction for several lanes only ever raises it.
        return max(of.p_value, of.adjusted_p_value or 0) <= round(1 - self.confidence, 12)

    def as_data(self) -> dict[str, Data]:
        def with_call(of: Difference) -> dict[str, Data]:
            return of.as_data() | {"significant": self.is_significant(of)}

        return with_call(self.overall) | {
            "runs": list(self.names),
            "confidence": self.confidence,
            "lanes": {name: with_call(each) for name, each in self.lanes.items()},
            "tags": {name: with_call(each) for name, each in self.tags.items()},
            "parts": {name: with_call(each) for name, each in self.parts.items()},
            "usage": {name: each.as_data() for name, each in self.usage.items()},
            "gained_tasks": list(self.gained.ids),
            "lost_tasks": list(self.lost.ids),
            "left_out": {
                why: {"count": each.size, "ids": list(each.ids)} for why, each in self.left_out.items()
            },
            "warnings": list(self.warnings),
            "judge": self.judge and self.judge.as_data(),
        }


def compare_sides(first: Side, second: Side, judge: Preference | None = None) -> Comparison:
    """Raises CujspecError if no task can be paired, by the floor or by the judge."""
    shared, left_out = shared_tasks(first, second)
    pairs = []
    for task in shared:
        if pair := _pair(task, first.tally, second.tally):
            pairs.append(pair)
        elif task.grader is not None:
            left_out["unscored"].append(task)
    if not pairs and judge is None:
        why = ", ".join(f"{len(tasks):,} {LEFT_OUT[key]}" for key, tasks in left_out.items() if tasks)
        commonest = max(left_out, key=lambda key: len(left_out[key]))
        mend = _MENDS[commonest] if why else "compare them with --judge"
        raise CujspecError(
            f"no task can be paired between {first.name} and {second.name} ({why or 'none has a grader'}):"
            f" {mend}"
        )

    def listed(tasks: Sequence[Task]) -> TaskList:
        ids = tuple(task.id for task in tasks if second.facts.may_show(task))
        return TaskList(ids, len(tasks) - len(ids))

    confidence = confidence_of(second.tally.suite)
    by_move = sorted(pairs, key=lambda pair: -abs(pair.second - pair.first))
    usage, warnings = {}, list(_engine_changes(first.facts.engine, second.facts.engine))
    for name in QUANTITIES:
        sides = first.tally.usage, second.tally.usage
        if difference := _usage_difference(name, [task.id for task in shared], sides, confidence):
            usage[name] = difference
        elif any(side.has(name) for side in sides):
            warnings.append(f"`{name}` is not compared, since no task has a figure for it in both runs")
    return Comparison(
        names=(first.name, second.name),
        confidence=confidence,
        overall=difference_of(pairs, confidence),
        lanes=_groups(grouped(pairs, lambda pair: pair.task.lane), confidence),
        tags=_groups(grouped_by_each(pairs, lambda pair: pair.task.tags), confidence),
        parts=_groups(_part_pairs(shared, first.tally, second.tally), confidence),
        usage=usage,
        gained=listed([pair.task for pair in by_move if pair.second > pair.first]),
        lost=listed([pair.task for pair in by_move if pair.second < pair.first]),
        left_out={why: listed(tasks) for why, tasks in left_out.items()},
        warnings=tuple(warnings),
        judge=judge,
    )


def _pair(task: Task, first: Tally, second: Tally, part: str | None = None) -> Pair | None:
    counts = first.counts(task.id, part), second.counts(task.id, part)
    old, new = map(ACCURACY.value, counts)
    if old is None or new is None:
        return None
    return Pair(task, old, new, counts[0].scored == counts[1].scored == 1)


def _part_pairs(tasks: Sequence[Task], first: Tally, second: Tally) -> dict[str, list[Pair]]:
    """Names are not hashed, so a part is paired only where its name had the same place in both runs."""
    by_part: dict[str, list[Pair]] = {}
    for task in tasks:
        for name, place in task.parts.items():
            if first.suite.tasks[task.id].parts.get(name) == place and (
                pair := _pair(task, first, second, name)
            ):
                by_part.setdefault(name, []).append(pair)
    return by_part


def _usage_difference(
    quantity: str, task_ids: Sequence[str], sides: tuple[UsageTally, UsageTally], confidence: float
) -> UsageDifference | None:
    paired: dict[str, tuple[float, float]] = {}
    unfinished = 0
    for task_id in task_ids if all(side.has(quantity) for side in sides) else ():
        samples = [side.sample(quantity, [task_id]) for side in sides]
        old, new = (each.observed(None) for each in samples)
        if old is None or new is None:
            continue
        # An attempt that did not finish can show that it took more than the other, and never less.
        if (samples[0].finished or old > new) and (samples[1].finished or new > old):
            paired[task_id] = old, new
            unfinished += any(each.unfinished for each in samples)
    if not paired:
        return None
    before, after = (fsum(column) / len(paired) for column in zip(*paired.values(), strict=True))
    return UsageDifference(
        tasks=len(paired),
        left_out=len(task_ids) - len(paired),
        unfinished=unfinished,
        mean=(before, after),
        p95=tuple(side.sample(quantity, list(paired)).observed(STATISTICS["p95"]) for side in sides),
        interval=t_interval([new - old for old, new in paired.values()], confidence),
    )


def t_interval(values: Sequence[float], confidence: float) -> tuple[float, float] | None:
    """Student's interval for their mean."""
    freedom = len(values) - 1
    if freedom < 1:
        return None
    centre = fsum(values) / len(values)
    error = sqrt(fsum((value - centre) ** 2 for value in values) / freedom / len(values))
    millionths = bisect_left(range(1 << 60), True, key=lambda t: t_tails(t / 1e6, freedom) <= 1 - confidence)
    return centre - millionths / 1e6 * error, centre + millionths / 1e6 * error


def shared_tasks(first: Side, second: Side) -> tuple[list[Task], dict[str, list[Task]]]:
    """The tasks that both runs have and grade alike, and the rest by why they are left out."""
    old, new = (side.facts.selected(side.tally.suite) for side in (first, second))
    left_out: dict[str, list[Task]] = {why: [] for why in LEFT_OUT}
    left_out["only_first"] = [task for task_id, task in old.items() if task_id not in new]
    shared: list[Task] = []
    for task_id, task in new.items():
        if task_id not in old:
            left_out["only_second"].append(task)
        elif not same_task(first.tally.suite, second.tally.suite, task_id):
            left_out["changed"].append(old[task_id] if old[task_id].sealed else task)
        else:
            shared.append(task)
    return shared, left_out


def difference_of(pairs: Sequence[Pair], confidence: float) -> Difference:
    alike = Counter((pair.first, pair.second) for pair in pairs).items()
    differences: Counter[Fraction] = Counter()
    for (old, new), times in alike:
        differences[new - old] += times
    gained, lost = ups_and_downs(differences)
    single = all(pair.single for pair in pairs)
    test, p_value = (MCNEMAR, sign_test(gained, lost)) if single else (PAIRED_T, paired_t(differences))
    return Difference(
        tasks=len(pairs),
        first=mean((old, times) for (old, _), times in alike) or Fraction(),
        second=mean((new, times) for (_, new), times in alike) or Fraction(),
        interval=paired_interval(differences, confidence),
        test=test,
        p_value=p_value,
        gained=gained,
        lost=lost,
    )


def paired_t(differences: Counter[Fraction]) -> float:
    """The two-sided p-value, but never below the chance that all the tasks that moved go one way.

    Without that bound, three tasks that each gain one epoch in five would give p = 0.
    """
    tasks = differences.total()
    centre = mean(differences.items()) or Fraction()
    squares = sum((value - centre) ** 2 * times for value, times in differences.items())
    least = min(1.0, 2.0 ** (1 - (tasks - differences[Fraction()])))
    if not squares:
        return least
    statistic = abs(centre) / sqrt(squares / (tasks - 1) / tasks)
    return max(least, t_tails(statistic, tasks - 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, in the order given."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted


def _groups(by_name: Mapping[str, Sequence[Pair]], confidence: float) -> dict[str, Difference]:
    differences = [difference_of(each, confidence) for each in by_name.values()]
    adjusted = holm([each.p_value for each in differences])
    return {
        name: replace(difference, adjusted_p_value=p_value)
        for name, difference, p_value in zip(by_name, differences, adjusted, strict=True)
    }


def _engine_changes(first: Mapping[str, str], second: Mapping[str, str]) -> Iterator[str]:
    # A library that only one of the suites needs decides none of the tasks that they share.
    if changed := engine_changes(first, second):
        yield (
            f"the engine changed between the runs ({', '.join(changed)}), which can change verdicts:"
            " score the first run's outputs again to rule that out"
        )
