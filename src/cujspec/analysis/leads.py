"""What to look at first when a score is surprising: the machinery and the grader before the model."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from cujspec.analysis.figures import Figures, mean
from cujspec.analysis.findings import Finding
from cujspec.analysis.shares import percent, points
from cujspec.analysis.tally import Tally
from cujspec.metrics import ACCURACY
from cujspec.spec.model import Task
from cujspec.verdict import INVALID_FORMAT, LIMIT_EXCEEDED, NO_RESPONSE, REFUSAL
from cujspec.wording import count, listing

_LEAST_TASKS = 3
_TELLING_SHARE = 0.1  # Of the failures.
_ADVICE = {
    INVALID_FORMAT: "check `extract` and `source` against a few replies",
    NO_RESPONSE: "check the token limit, and which column holds the output",
    REFUSAL: "read a few, and the prompt that drew them",
    LIMIT_EXCEEDED: "check the timeouts",
}


def leads_of(
    tally: Tally,
    against: Tally | None,
    floor: Figures,
    lanes: Mapping[str, Figures],
    lane_tasks: Mapping[str, Sequence[Task]],
    reasons: Mapping[str, int],
    findings: Sequence[Finding],
) -> tuple[str, ...]:
    """Nothing, unless accuracy is far from the baseline, a lane is down, or nothing passed."""
    odd = [each for each in findings if each.code == "outside-noise-band" and each.about != "above"]
    low = (
        any(each.about == "below" for each in odd)
        or any(
            each.code == "uniform-lane" and each.holds and each.about.startswith("all-fail")
            for each in findings
        )
        or (floor.scored_tasks >= _LEAST_TASKS and not floor.correct)
    )
    if not low and not odd:
        return ()
    leads = []
    if without := floor.cells - floor.scored:
        leads.append(
            f"{without:,} of {count(floor.cells, 'result')} have no score, and may not be a fair sample"
        )
    if low:
        leads += [
            f"{times:,} of {count(floor.incorrect, 'failure')} have the reason {reason}: {_ADVICE[reason]}"
            for reason, times in reasons.items()
            if reason in _ADVICE and times >= _TELLING_SHARE * floor.incorrect
        ]
        if tally.deflated:
            leads.append("the failures under format-deflation: the grader may be too strict")
    if moved := list(_moved_lanes(tally, against, lanes, lane_tasks, -1 if low else 1)):
        since = "since the earlier run" if against else "from the baseline"
        leads.append(f"the lanes that moved most {since}: {listing(moved, 3)}")
    if low:
        leads.append("a few failures beside their expected answers: `cujspec grade` shows each stage")
    else:
        leads.append("a few passes: the grader may be too lenient, or the answers may have leaked")
    return tuple(leads)


def _moved_lanes(
    tally: Tally,
    against: Tally | None,
    lanes: Mapping[str, Figures],
    lane_tasks: Mapping[str, Sequence[Task]],
    direction: int,
) -> Iterator[str]:
    """Lanes by how much of the move each accounts for."""
    plan = tally.suite.plan
    baseline = Fraction(plan.baseline) if plan and plan.baseline is not None else None
    moves = []
    for name, lane in lanes.items() if len(lanes) > 1 else ():
        before = baseline
        if against is not None:
            before = mean((ACCURACY.value(against.counts(task.id)), 1) for task in lane_tasks[name])
        if lane.accuracy is not None and before is not None and (lane.accuracy - before) * direction > 0:
            moves.append((name, lane, lane.accuracy - before))
    for name, lane, move in sorted(moves, key=lambda each: -abs(each[2]) * each[1].scored_tasks):
        yield f"{name} ({percent(lane.accuracy)}, {points(move, signed=True)})"
