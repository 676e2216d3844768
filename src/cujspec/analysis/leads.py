"""What to look at first when a score is surprising: the machinery and the grader before the model."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from cujspec.analysis.figures import mean, plan_of
from cujspec.analysis.findings import Evidence, Finding
from cujspec.analysis.shares import percent, points
from cujspec.metrics import ACCURACY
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


def leads_of(run: Evidence, reasons: Mapping[str, int], findings: Sequence[Finding]) -> Iterator[str]:
    """Nothing, unless accuracy is far from the baseline, a lane is down, or nothing passed."""
    floor = run.floor
    keys = [each.key for each in findings if each.holds or each.code != "uniform-lane"]
    low = any(key.startswith(("outside-noise-band:below", "uniform-lane:all-fail")) for key in keys)
    low = low or (floor.scored_tasks >= _LEAST_TASKS and not floor.correct)
    if not low and "outside-noise-band:far-above" not in keys:
        return
    if without := floor.cells - floor.scored:
        yield f"{without:,} of {count(floor.cells, 'result')} have no score, and may not be a fair sample"
    if not low:
        yield from _moved_lanes(run, 1)
        yield "a few passes: the grader may be too lenient, or the answers may have leaked"
        return
    for reason, times in reasons.items():
        if reason in _ADVICE and times >= _TELLING_SHARE * floor.incorrect:
            yield f"{times:,} of {count(floor.incorrect, 'failure')} have the reason {reason}: {_ADVICE[reason]}"
    if run.tally.deflated:
        yield "the failures under format-deflation: the grader may be too strict"
    yield from _moved_lanes(run, -1)
    yield "a few failures beside their expected answers: `cujspec grade` shows each stage"


def _moved_lanes(run: Evidence, direction: int) -> Iterator[str]:
    """The lanes that account for most of the move."""
    against, baseline = run.facts.against, plan_of(run.tally.suite).baseline
    moves = {}
    for name, lane in run.lanes.items():
        before = None if baseline is None else Fraction(baseline)
        if against is not None:
            before = mean((ACCURACY.value(against.counts(task.id)), 1) for task in run.lane_tasks[name])
        if lane.accuracy is not None and before is not None and (lane.accuracy - before) * direction > 0:
            shown = f"{name} ({percent(lane.accuracy)}, {points(lane.accuracy - before, signed=True)})"
            moves[shown] = abs(lane.accuracy - before) * lane.scored_tasks
    if moves and len(run.lanes) > 1:
        since = "since the earlier run" if against else "from the baseline"
        yield f"the lanes that moved most {since}: {listing(sorted(moves, key=lambda each: -moves[each]), 3)}"
