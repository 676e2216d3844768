"""What is fixed before any result exists: the plan, the gates and the agent policy."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, TypeAlias

from cujspec.metrics import METRICS, Metric, find_metric
from cujspec.options import Fault, Options, option
from cujspec.options.changes import CHANGES, UNBOUNDED, WEAKENS, Change, Pair, difference, moved, weakens_if
from cujspec.wording import suggest

FindingCode: TypeAlias = Literal[
    "outside-noise-band", "uniform-lane", "format-deflation", "multiple-failure-modes", "underpowered"
]

_METRIC_NAMES = [metric.name for metric in METRICS]
# What a finding does unless the plan says. The others hold only in some cases.
_USUALLY = {"format-deflation": "warn", "underpowered": "warn", "multiple-failure-modes": "hold"}


def _metric_changes(pair: Pair) -> Iterator[Change]:
    """A metric that is never below the old one makes a `min` easier to clear, and a `max` harder."""
    old, new = find_metric(pair.old), find_metric(pair.new)
    if old is None or new is None or old.is_never_above(new) == new.is_never_above(old):
        return
    rises = old.is_never_above(new)
    sides = (pair.before, pair.after)
    bounds = {key for side in sides for key in ("min", "max", "max_drop") if side[key] is not None}
    if bounds in ({"min"}, {"max"}):
        yield moved(pair, weakens_if(rises == ("min" in bounds)))


def _selection_changes(pair: Pair) -> Iterator[Change]:
    """A gate that is narrowed, or taken off the holdout, leaves tasks that it held to account."""
    if (pair.old is None and pair.new != "holdout") or (pair.key == "split" and pair.old == "holdout"):
        yield moved(pair, WEAKENS)


def _tag_changes(pair: Pair) -> Iterator[Change]:
    """With no tags a gate covers every task, so its first tag narrows it, as does the loss of one of several."""
    gone, _ = difference(pair.old, pair.new)
    if pair.new and (gone or not pair.old):
        yield moved(pair, WEAKENS)


def _part_changes(pair: Pair) -> Iterator[Change]:
    """Whatever it was held to before, it is held to no longer."""
    yield moved(pair, CHANGES if pair.new is None else WEAKENS)


def _finding_changes(pair: Pair) -> Iterator[Change]:
    for code in pair.names():
        each = pair.at(code)
        old, new = (("hold", None, "warn").index(act or _USUALLY.get(code)) for act in (each.old, each.new))
        if old != new:
            yield moved(each, weakens_if(new > old))
        elif each.old != each.new:
            yield moved(each, CHANGES)


@dataclass(frozen=True, kw_only=True)
class Plan(Options):
    """What the evaluation expects to find, and how sure it means to be."""

    baseline: Decimal | None = option(
        "The accuracy expected with no change.", None, minimum=0, maximum=1, looser="lower", unset=-UNBOUNDED
    )
    mde: Decimal | None = option(
        "The smallest rise in accuracy that is worth detecting.",
        None,
        minimum=0,
        maximum=1,
        exclusive=True,
        looser="higher",
        unset=UNBOUNDED,
    )
    confidence: Decimal = option(
        "The confidence of intervals and tests.",
        Decimal("0.95"),
        minimum=0,
        maximum=1,
        exclusive=True,
        looser="lower",
    )
    power: Decimal = option(
        "The chance of detecting a rise of `mde`.",
        Decimal("0.8"),
        minimum=0,
        maximum=1,
        exclusive=True,
        looser="lower",
    )
    epochs: int = option(
        "How many times each task is attempted.", 1, minimum=1, maximum=100_000, looser="lower"
    )
    on_finding: Mapping[FindingCode, Literal["warn", "hold"]] = option(
        "Whether a finding only warns, or holds a pass until it is reviewed.", {}, looser=_finding_changes
    )

    def faults(self) -> Iterator[Fault]:
        if self.mde is not None and self.baseline is None:
            yield Fault("mde", "`mde` is a rise over the baseline, and there is none", "add `baseline`")
        elif self.mde is not None and self.baseline is not None and self.baseline + self.mde > 1:
            yield Fault(
                "mde", "`baseline` plus `mde` is over 1", f"use an `mde` of at most {1 - self.baseline}"
            )


@dataclass(frozen=True, kw_only=True)
class AgentPolicy(Options):
    """How an agent's attempts are bounded, counted and isolated."""

    timeout: Decimal = option(
        "Seconds for one attempt.", Decimal(600), minimum=0, exclusive=True, looser="higher"
    )
    on_failure: Literal["error", "incorrect"] = option(
        "What a non-zero exit or a timeout counts as.", "error", looser=("incorrect", "error")
    )
    max_attempts: int = option(
        "The most tries of one task and epoch, across resumes.", 3, minimum=1, looser="higher"
    )
    isolate: bool = option(
        "Whether the suite's files, its runs and the git history are hidden from the agent.",
        True,
        looser=(True, False),
    )
    reads: tuple[str, ...] = option(
        "Files or folders of the suite that the agent may read all the same, relative to the spec.",
        (),
        lone=True,
        looser="more",
    )


@dataclass(frozen=True, kw_only=True)
class Gate(Options):
    """A threshold that a run must clear."""

    name: str = option("The gate's name in reports.")
    description: str = option("A note for readers. It is not hashed.", "", hashed=False)
    metric: str = option(f"One of {', '.join(_METRIC_NAMES)}.", "accuracy", looser=_metric_changes)
    min: Decimal | None = option(
        "The lowest figure that passes. A share is at most 1.",
        None,
        minimum=0,
        looser="lower",
        unset=-UNBOUNDED,
    )
    max: Decimal | None = option(
        "The highest figure that passes. A share is at most 1.",
        None,
        minimum=0,
        looser="higher",
        unset=UNBOUNDED,
    )
    max_drop: Decimal | None = option(
        "The largest fall from the run given with --against.",
        None,
        minimum=0,
        maximum=1,
        looser="higher",
        unset=UNBOUNDED,
    )
    lane: str | None = option("Only the tasks of this lane.", None, looser=_selection_changes)
    split: Literal["dev", "holdout"] | None = option(
        "Only the tasks of this split.", None, looser=_selection_changes
    )
    tags: tuple[str, ...] = option(
        "Only the tasks with any of these tags.", (), lone=True, looser=_tag_changes
    )
    part: str | None = option(
        "Measure this part of the grader, on the tasks that have it.", None, looser=_part_changes
    )
    use: Literal["estimate", "interval"] = option(
        "Hold the estimate to the threshold, or the unfavourable bound of its interval.",
        "estimate",
        looser=("interval", "estimate"),
    )

    @property
    def measure(self) -> Metric:
        """The metric that `metric` names."""
        metric = find_metric(self.metric)
        if metric is None:
            raise ValueError(f"there is no metric `{self.metric}`")
        return metric

    def selects(self, lane: str | None, split: str, tags: Collection[str]) -> bool:
        has_a_tag = not self.tags or any(tag in tags for tag in self.tags)
        return has_a_tag and self.lane in (None, lane) and self.split in (None, split)

    def faults(self) -> Iterator[Fault]:
        metric = find_metric(self.metric)
        if metric is None:
            yield Fault(
                "metric",
                f"there is no metric `{self.metric}`",
                suggest(self.metric, _METRIC_NAMES, "metrics"),
            )
        if self.min is None and self.max is None and self.max_drop is None:
            mend = "add `min`, `max` or `max_drop`"
            if metric and metric.better == "lower":
                mend = "add `max`"
            yield Fault(None, "the gate has no threshold", mend, "missing-key")
        if self.min is not None and self.max is not None and self.min > self.max:
            yield Fault("min", "`min` is above `max`, so nothing can pass", "swap them, or remove one")
        if metric:
            yield from self._unsuited_to(metric)

    def _unsuited_to(self, metric: Metric) -> Iterator[Fault]:
        for key, limit in (("min", self.min), ("max", self.max)):
            if limit is not None and limit > 1 and not metric.quantity:
                mend = f"write {limit}% as {limit / 100}" if limit <= 100 else "give a share from 0 to 1"
                yield Fault(
                    key, f"`{key}` must be at least 0 and at most 1 for `{self.metric}`, not {limit}", mend
                )
        if self.part is not None and not metric.of_parts:
            usable = ", ".join(each.name for each in METRICS if each.of_parts)
            yield Fault("part", f"a part has no `{self.metric}`", f"remove `part`, or use one of {usable}")
        if metric.quantity and self.max_drop is not None:
            message = f"`max_drop` is for shares, and a drop in `{self.metric}` is no loss"
            yield Fault("max_drop", message, "set a budget with `max`; `cujspec compare` shows the change")
        if metric.quantity and self.use == "interval":
            message = f"`{self.metric}` has no interval: it is held to the threshold as measured"
            yield Fault("use", message, "remove `use`")
