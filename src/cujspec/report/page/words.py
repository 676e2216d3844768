"""What the page says at more length than the other formats: dates, the lock, and a gate's margin."""

import re
from bisect import bisect_left
from fractions import Fraction

from cujspec.analysis.gates import GateResult
from cujspec.analysis.intervals import wilson
from cujspec.analysis.shares import points
from cujspec.analysis.summary import Summary
from cujspec.analysis.usage import amount
from cujspec.wording import count

_STAMP = re.compile(r"\b(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d(?:\.\d+)?Z")  # 2026-01-31T09:30:00Z
_STANDINGS = {
    "exploratory": "rules not fixed before the run",
    "locked": "rules fixed before the run",
    "committed": "rules fixed and committed before the run",
}


def dated(text: str) -> str:
    return _STAMP.sub(r"\1 \2 UTC", text)


def standing(summary: Summary) -> str:
    """The registration in a few words, for a reader who has never heard of a lock."""
    facts = summary.facts
    amendments = facts.registration.get("amendments") or ()
    words = _STANDINGS[summary.registration]
    if facts.outputs_older_than or facts.graded_before_under_other_rules(summary.suite):
        words = "rules fixed after the outputs were made"
    if any(each.get("weakened") for each in amendments):
        return f"{words}, but made easier since they were first set"
    return f"{words}, with {count(len(amendments), 'amendment')}" if amendments else words


def lock_in_words(summary: Summary) -> str:
    registration = summary.facts.registration
    if summary.facts.exploratory:
        return "This run is exploratory: its tasks, graders and gates were held to no lock, so it decides nothing."
    when = f" on {at}" if (at := registration.get("locked_at")) else ""
    fixed = f"The tasks, graders and gates were locked{when}, and this run used exactly those."
    if summary.registration == "committed":
        return f"{fixed} The lock is in git, where others can check it."
    return f"{fixed} No commit is known to vouch for the lock, so its date rests on the file alone."


def margin(summary: Summary, result: GateResult) -> tuple[str, str]:
    """How near the gate came to going the other way: as a figure, and in tasks where that is exact."""
    if result.verdict == "inconclusive" or result.margin is None:
        return "", ""
    if not result.margin:
        return "exactly at the limit", _in_tasks(summary, result)
    size = points(abs(result.margin))
    if quantity := result.gate.measure.quantity:
        size = amount(abs(result.margin), quantity) + (" tokens" if quantity == "tokens" else "")
    if result.both_ways and result.both_ways[0] != result.both_ways[1]:
        size = f"at least {size}"
    return f"{size} to spare" if result.margin > 0 else f"missed by {size}", _in_tasks(summary, result)


def _in_tasks(summary: Summary, result: GateResult) -> str:
    gate, tasks, least = result.gate, result.tasks, result.gate.min
    is_plain = (
        gate.metric == "accuracy" and gate.max is None and gate.max_drop is None and summary.epochs == 1
    )
    if not is_plain or least is None or result.value is None or result.both_ways != (result.value,) * 2:
        return ""

    def clears(right: int) -> bool:
        share = Fraction(right, tasks)
        figure = wilson(share, tasks, summary.confidence)[0] if gate.use == "interval" else share
        return Fraction(figure) >= Fraction(least)

    needed = bisect_left(range(tasks + 1), True, key=clears)
    spare = int(result.value * tasks) - needed
    if not 0 < needed <= tasks:
        return ""
    if spare < 0:
        return f"{count(-spare, 'more pass', 'more passes')} would clear it"
    return f"{count(spare + 1, 'more failure')} would fail it"
