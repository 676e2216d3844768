"""A walk through the options, a line for each. It picks those that it approves, and not the last."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cujspec.graders.formats.choice.menu import Picked
from cujspec.graders.prose.candidates import Candidate

_LINE_MARKS = re.compile(r"(?:[\W_]|\d\.|option|choice|\[x\])*+", re.IGNORECASE)
_APPROVES = re.compile(
    r"[✅✓✔☑]|(?:[-–—:|.,(→]|\bis) *[*_]*(?:correct|right|yes)[*_]*(?: *[.,!|):–—]|\s*\Z)", re.IGNORECASE
)
_REJECTS = re.compile(r"[❌✗✘]|\b(?:incorrect|wrong|but)\b", re.IGNORECASE)
_LONGEST_LINE = 1000


class Review(NamedTuple):
    lines: list[range]
    approved: Candidate[Picked] | None


def review(reply: str, mentions: Sequence[Candidate[Picked]]) -> Review:
    """The lines that each open with an option, if they go through several."""
    items: list[tuple[Candidate[Picked], range]] = []
    for each in mentions:
        start = reply.rfind("\n", max(0, each.start - 40), each.start) + 1
        if (start or each.start < 40) and _LINE_MARKS.fullmatch(reply, start, each.start):
            rest = reply[each.end : each.end + _LONGEST_LINE].partition("\n")[0]
            # A later line that names an option again is the verdict on the walk.
            is_new = all(not each.value & other.value for other, _ in items)
            if len(each.value) == 1 and is_new:
                items.append((each, range(start, each.end + len(rest))))
    if len(items) < 2:
        return Review([], None)
    approved = [each for each, line in items if _approves(reply[line.start : line.stop])]
    picked = frozenset().union(*(each.value for each in approved))
    verdict = Candidate(approved[0].start, approved[-1].end, picked) if approved else None
    return Review([line for _, line in items], verdict)


def _approves(line: str) -> bool:
    return bool(_APPROVES.search(line)) and not _REJECTS.search(line)
