"""The gates that no run could pass, as the spec alone shows."""

from cujspec.analysis.figures import confidence_of, plan_of
from cujspec.analysis.gates import covered_tasks, may_reach_unopened
from cujspec.analysis.intervals import wilson
from cujspec.analysis.shares import percent, typed_percent
from cujspec.spec.model import Suite
from cujspec.spec.plan import Gate
from cujspec.wording import count


def unreachable(suite: Suite) -> list[tuple[Gate, str]]:
    """The gates that even a perfect run could not clear, each with why."""
    found = ((gate, why_unreachable(gate, suite)) for gate in suite.gates)
    return [(gate, why) for gate, why in found if why]


def why_unreachable(gate: Gate, suite: Suite) -> str | None:
    epochs = plan_of(suite).epochs
    if gate.measure.k > epochs:
        return f"{gate.metric} needs {gate.measure.k} epochs, and the plan has {epochs}"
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
