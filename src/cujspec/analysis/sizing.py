"""The figures of a plan: what its tasks can detect, overall and by lane, and what its gates ask."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from functools import cache

from cujspec.analysis.figures import members
from cujspec.analysis.gates import covered_tasks, may_reach_unopened, rule_of
from cujspec.analysis.intervals import wilson
from cujspec.analysis.power import detectable_effect, noise_band, power_at, tasks_needed, upper_tail
from cujspec.analysis.unreachable import why_unreachable
from cujspec.data import Data
from cujspec.metrics import ACCURACY
from cujspec.spec.model import Suite
from cujspec.spec.plan import Gate, Plan

# With no baseline, the figures are for the one at which noise is greatest.
_NOISIEST = 0.5


@dataclass(frozen=True)
class Size:
    """What some number of tasks can tell."""

    tasks: int | None = None
    noise_band: tuple[float, float] | None = None
    detectable_effect: float | None = None
    achieved_power: float | None = None  # The chance of detecting a rise of `mde`.


@dataclass(frozen=True)
class GateOutlook:
    """What a gate asks. The counts and chances are for a lone `min` on accuracy, with one epoch."""

    name: str
    rule: str
    tasks: int | None
    unreachable: str | None
    correct_needed: int | None = None
    chance_at_baseline: float | None = None
    chance_at_mde: float | None = None


@dataclass(frozen=True)
class Sizing:
    name: str | None
    plan: Plan
    baseline: float
    overall: Size
    needed: int | None
    lanes: Mapping[str, Size] = field(default_factory=dict)
    splits: Mapping[str, Size] = field(default_factory=dict)
    gates: tuple[GateOutlook, ...] = ()
    sealed_uncounted: bool = False

    @property
    def underpowered(self) -> bool | None:
        tasks = self.overall.tasks
        return None if tasks is None or self.needed is None else tasks < self.needed

    def as_data(self) -> dict[str, Data]:
        return asdict(self.overall) | {
            **members(self, "needed underpowered name baseline"),
            "baseline_assumed": self.plan.baseline is None,
            **members(self.plan, "mde confidence power epochs"),
            "lanes": {name: asdict(each) for name, each in self.lanes.items()},
            "splits": {name: asdict(each) for name, each in self.splits.items()},
            "gates": [asdict(each) for each in self.gates],
            "sealed_uncounted": self.sealed_uncounted,
        }


def sizing_of(plan: Plan, suite: Suite | None = None, tasks: int | None = None) -> Sizing:
    """`tasks`, if given, stands in place of the suite's own tasks, lanes and gates."""
    baseline = _NOISIEST if plan.baseline is None else float(plan.baseline)
    confidence, power = float(plan.confidence), float(plan.power)
    hoped = needed = None
    if plan.mde is not None:
        hoped = min(1.0, baseline + float(plan.mde))
        needed = tasks_needed(baseline, float(plan.mde), confidence, power)

    @cache
    def size(number: int | None) -> Size:
        if not number:
            return Size(number)
        effect = detectable_effect(number, baseline, confidence, power)
        achieved = None if hoped is None else power_at(number, baseline, hoped, confidence)
        return Size(number, noise_band(baseline, number), effect, achieved)

    sizing = Sizing(suite.name if suite else None, plan, baseline, size(tasks), needed)
    if suite is None or tasks is not None:
        return sizing
    graded = [task for task in suite.tasks.values() if task.grader is not None]
    lanes = Counter(task.lane for task in graded if task.lane is not None)
    splits = Counter(task.split for task in graded)
    return replace(
        sizing,
        overall=size(len(graded)),
        lanes={name: size(number) for name, number in lanes.items()},
        splits={name: size(number) for name, number in splits.items() if "holdout" in splits},
        gates=tuple(_outlook(gate, suite, plan) for gate in suite.gates),
        sealed_uncounted=any(not entry.task_ids for entry in suite.sealed),
    )


def _outlook(gate: Gate, suite: Suite, plan: Plan) -> GateOutlook:
    beyond = why_unreachable(gate, suite)
    if may_reach_unopened(gate, suite):
        return GateOutlook(gate.name, rule_of(gate), None, beyond)
    tasks = len(covered_tasks(gate, suite))
    is_plain = gate.measure == ACCURACY and gate.max is None and gate.max_drop is None and plan.epochs == 1
    if beyond or not is_plain or gate.min is None:
        return GateOutlook(gate.name, rule_of(gate), tasks, beyond)
    least = Fraction(gate.min)

    def clears(right: int) -> bool:
        share = Fraction(right, tasks)
        if gate.use == "interval":
            return wilson(share, tasks, float(plan.confidence))[0] >= least
        return share >= least

    right = bisect_left(range(tasks + 1), True, key=clears)
    chances = []  # At the baseline, and at the rise over it.
    if plan.baseline is not None:
        rises = [rise for rise in (0, plan.mde) if rise is not None]
        chances = [upper_tail(right, tasks, float(plan.baseline + rise)) for rise in rises]
    return GateOutlook(gate.name, rule_of(gate), tasks, None, right, *chances)
