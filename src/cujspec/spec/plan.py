"""What is fixed before any result exists: the plan, the gates and the agent policy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, TypeAlias

from cujspec.metrics import METRICS, Metric, find_metric
from cujspec.options import Fault, Options, option
from cujspec.wording import suggest

FindingCode: TypeAlias = Literal[
    "outside-noise-band", "uniform-lane", "format-deflation", "multiple-failure-modes", "underpowered"
]

_METRIC_NAMES = [metric.name for metric in METRICS]


@dataclass(frozen=True, kw_only=True)
class Plan(Options):
    """What the evaluation expects to find, and how sure it means to be."""

    baseline: Decimal | None = option("The accuracy expected with no change.", None, minimum=0, maximum=1)
    mde: Decimal | None = option(
        "The smallest rise in accuracy that is worth detecting.", None, minimum=0, maximum=1, exclusive=True
    )
    confidence: Decimal = option(
        "The confidence of intervals and tests.", Decimal("0.95"), minimum=0, maximum=1, exclusive=True
    )
    power: Decimal = option(
        "The chance of detecting a rise of `mde`.", Decimal("0.8"), minimum=0, maximum=1, exclusive=True
    )
    epochs: int = option("How many times each task is attempted.", 1, minimum=1, maximum=100_000)
    on_finding: Mapping[FindingCode, Literal["warn", "hold"]] = option(
        "Whether a finding only warns, or holds a pass until it is reviewed.", {}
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
    """How an agent's attempts are bounded and counted."""

    timeout: Decimal = option("Seconds for one attempt.", Decimal(600), minimum=0, exclusive=True)
    on_failure: Literal["error", "incorrect"] = option(
        "What a non-zero exit or a timeout counts as.", "error"
    )
    max_attempts: int = option("The most tries of one task and epoch, across resumes.", 3, minimum=1)


@dataclass(frozen=True, kw_only=True)
class Gate(Options):
    """A threshold that a run must clear."""

    name: str = option("The gate's name in reports.")
    description: str = option("A note for readers. It is not hashed.", "", hashed=False)
    metric: str = option(f"One of {', '.join(_METRIC_NAMES)}.", "accuracy")
    min: Decimal | None = option("The lowest figure that passes.", None, minimum=0, maximum=1)
    max: Decimal | None = option("The highest figure that passes.", None, minimum=0, maximum=1)
    max_drop: Decimal | None = option(
        "The largest fall from the run given with --against.", None, minimum=0, maximum=1
    )
    lane: str | None = option("Only the tasks of this lane.", None)
    split: Literal["dev", "holdout"] | None = option("Only the tasks of this split.", None)
    use: Literal["estimate", "interval"] = option(
        "Hold the estimate to the threshold, or the unfavourable bound of its interval.", "estimate"
    )

    @property
    def measure(self) -> Metric:
        """The metric that `metric` names."""
        metric = find_metric(self.metric)
        if metric is None:
            raise ValueError(f"there is no metric `{self.metric}`")
        return metric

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
