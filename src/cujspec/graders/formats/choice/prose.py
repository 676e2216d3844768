"""Which of the options that a reply names it picks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cujspec.graders.formats.choice.mentions import (
    ITEM_BEFORE,
    LINE_END,
    Mention,
    MentionFinder,
    Menu,
    Picked,
)
from cujspec.graders.prose import asides, cues
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Prose
from cujspec.graders.prose.cues import MARKUP
from cujspec.graders.prose.statements import Statement, stated_line

_M = rf"{MARKUP}*+"
_CHOSEN = re.compile(
    r"\b(?=[cbrfim])(?:(?:correct|best|right|final|closest|my) (?:option|choice|one|statement)s?[*_]*"
    r"(?: is| are| would be|:)|i(?: would| will|['’]d|['’]ll)? (?:choose|pick|select|go with))[*_:]*",
    re.IGNORECASE,
)
_APPROVED = re.compile(
    rf"{_M}(?:is|are) (?:the |my )?(?:correct|right|best|answer|most (?:accurate|appropriate|likely))\b"
    r"(?! (?:that|in|about|but|wrong|incorrect)\b)",
    re.IGNORECASE,
)
_ALSO = re.compile(
    rf"{_M}(?:(?:is|are) also (?:correct|right)|(?:is|are) (?:correct|right),? too)[*_]*(?:[.!\n]|\Z)"
)
# After an option that opens the reply: the rest only explains it.
_OPENS = re.compile(r"[ \t*_$)\]}]*+(?:[.,:\r\n—–]|- |because\b|since\b)")
_REACH = 2000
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
    """The lines that each open with an option, if they go through several. They pick those that they approve."""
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


class ChoiceProse(Prose[Picked]):
    """A reply being read for the options that it picks."""

    __slots__ = ("_finder", "_menu", "_review")

    def __init__(self, reply: str, menu: Menu) -> None:
        super().__init__(reply)
        self._menu, self._finder = menu, MentionFinder(reply, menu)
        self._review: Review | None = None

    def between(self, start: int, end: int) -> Sequence[Mention]:
        """An option's text and a list of options may span lines, so a margin is scanned too."""
        if not self._scanned[0] <= start <= end <= self._scanned[1]:
            first, last = max(0, start - _REACH), min(len(self.reply), end + _REACH)
            margin = _REACH + sum(map(len, self._menu.texts))
            self._scanned = first, last, self.scan(max(0, first - margin), last + margin)
        return super().between(start, end)

    def scan(self, start: int, end: int) -> Sequence[Mention]:
        return self._finder.scan(start, end)

    def statements(self) -> Iterator[Statement]:
        """After the explicit statements: "I choose B", "B is correct", and a reply that opens with B."""
        yield from super().statements()
        reply = self.reply
        tail = max(0, len(reply) - 10 * _REACH)
        for cue in reversed(list(_CHOSEN.finditer(reply, tail))):
            if (line := stated_line(reply, cue.end())) and not asides.is_unasserted(reply, *cue.span()):
                yield line
        for each in reversed(self.between(tail, len(reply))):
            if _APPROVED.match(reply, each.end) and not super().is_aside(each):
                yield Statement(each.start, each.end, False)
        opening = self.between(0, _REACH)
        if opening and cues.leads(reply, 0, opening[0].start) and _OPENS.match(reply, opening[0].end):
            reviews_each = any(
                ITEM_BEFORE.search(reply[: each.start].rpartition("\n")[2])
                and reply[each.end : each.end + 1] in ".):"
                for each in opening[1:2]
            )
            if not (reviews_each or self.is_aside(opening[0])) or LINE_END.match(reply, opening[0].end):
                yield Statement(opening[0].start, opening[0].end, False)

    def answer(self) -> Found[Picked] | None:
        chosen = self.commitment()
        if chosen is None:
            return None
        if chosen.value:
            for each in self.between(chosen.end, chosen.end + _REACH):
                if _ALSO.match(self.reply, each.end):  # "D is also correct" adds to the answer.
                    chosen = Candidate(chosen.start, each.end, chosen.value | each.value)
        return Found(self.reply[chosen.start : chosen.end], chosen.value)

    def unstated(self, earliest: int) -> Mention | None:
        """What a walk through the options approves, unless a conclusion follows it."""
        last, approved = super().unstated(earliest), self._reviewed().approved
        if approved is None or approved.start < earliest:
            return last
        is_conclusion = last and last.start > approved.end and asides.concludes(self.reply, last.start)
        return last if is_conclusion else approved

    def is_aside(self, candidate: Mention) -> bool:
        is_reviewed = any(candidate.start in line for line in self._reviewed().lines)
        if is_reviewed and not asides.concludes(self.reply, candidate.start):
            return True
        return super().is_aside(candidate)

    def _reviewed(self) -> Review:
        if self._review is None:
            reply = self.reply
            self._review = review(reply, self.between(max(0, len(reply) - 10 * _REACH), len(reply)))
        return self._review

    def are_joined(self, first: Mention, second: Mention) -> bool:
        return cues.are_alternatives(self.reply, first.end, second.start)
