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
from cujspec.graders.prose import asides, sentences
from cujspec.graders.prose.alternatives import are_alternatives
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Prose
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import Statement, is_picked, leads, picks

# "D is also correct", "I would add D"
_ALSO_AFTER = Cue(r"{m}{is_picked_too}[*_]*(?:[.!\n。]|\Z)")
_ALSO_BEFORE = Cue(r"{picks_too}{m}(?:{option}{m})?\Z")
_DROPPED = Cue(r"{drops}{m}(?:{option}{m})?\Z")
_BY_LETTER = re.compile(r"[A-Z]\b|.*\([A-Z]\Z")
_LEADS_TO_PICK = Cue(r"(?:{is}|:)\s*+{m}\Z")
# After an option that opens the reply: the rest only explains it.
_OPENS = Cue(r"[ \t*_$)\]}]*+(?:[.,:\r\n—–。]|- |{reason})")
_REACH = 2000
_LINE_MARKS = Cue(r"(?>\[x\]|[\W_]|\d\.|{option})*+")
_APPROVES = Cue(
    r"[✅✓✔☑☒]|\[x\]|(?:[-–—:|.,(→←。]|{is}) *[*_]*(?:\bcorrect(?: answer)?|\bright|\byes|{is_picked})"
    r"[*_]*(?: *[.,!|):–—。]|\s*\Z)"
)
_REJECTS = Cue(r"[❌✗✘]|{wrong}|\bbut\b")
_LONGEST_LINE = 1000


class Review(NamedTuple):
    lines: list[range]
    approved: Candidate[Picked] | None


def review(reply: Reply, mentions: Sequence[Candidate[Picked]]) -> Review:
    """The lines that each open with an option, if they go through several. They pick those that they approve."""
    items: list[tuple[Candidate[Picked], range]] = []
    for each in mentions:
        start = reply.rfind("\n", max(0, each.start - 40), each.start) + 1
        if (start or each.start < 40) and _LINE_MARKS.fullmatch(reply, start, each.start):
            rest = reply[each.end : each.end + _LONGEST_LINE].partition("\n")[0]
            # A later line that names an option again is the verdict on the walk.
            is_new = all(not each.value & other.value for other, _ in items)
            is_alike = not items or _is_lettered(reply, each) == _is_lettered(reply, items[0][0])
            if len(each.value) == 1 and is_new and is_alike:
                items.append((each, range(start, each.end + len(rest))))
    if len(items) < 2:
        return Review([], None)
    approved = [each for each, line in items if _approves(reply, line)]
    picked = frozenset().union(*(each.value for each in approved))
    verdict = Candidate(approved[0].start, approved[-1].end, picked) if approved else None
    return Review([line for _, line in items], verdict)


def _is_lettered(reply: Reply, mention: Mention) -> bool:
    return bool(_BY_LETTER.match(reply, mention.start, mention.end))


def _approves(reply: Reply, line: range) -> bool:
    return bool(_APPROVES.search(reply, line.start, line.stop)) and not _REJECTS.search(
        reply, line.start, line.stop
    )


class ChoiceProse(Prose[Picked]):
    """A reply being read for the options that it picks."""

    __slots__ = ("_finder", "_menu", "_review")

    def __init__(self, reply: Reply, menu: Menu) -> None:
        super().__init__(reply)
        self._menu, self._finder = menu, MentionFinder(reply, menu)
        self._review: Review | None = None

    def between(self, start: int, end: int) -> Sequence[Mention]:
        """An option's text and a list of options may span lines, so a margin is scanned too."""
        start, end = min(start, len(self.reply)), min(end, len(self.reply))
        if not self._scanned[0] <= start <= end <= self._scanned[1]:
            first, last = max(0, start - _REACH), min(len(self.reply), end + _REACH)
            margin = _REACH + sum(map(len, self._menu.texts))
            self._scanned = first, last, self.scan(max(0, first - margin), last + margin)
        return super().between(start, end)

    def scan(self, start: int, end: int) -> Sequence[Mention]:
        return self._finder.scan(start, end)

    def statements(self) -> Iterator[Statement]:
        """After the explicit statements: "I choose B", "B is correct", and a reply that opens with B."""
        reply = self.reply
        yield from (each for each in super().statements() if not self._heads_review(each))
        yield from picks(reply)
        yield from self._called_correct()
        opening = self.between(0, _REACH)
        if opening and leads(reply, 0, opening[0].start) and _OPENS.match(reply, opening[0].end):
            if self._heads_menu(opening):
                return
            reviews_each = any(
                ITEM_BEFORE.search(reply[: each.start].rpartition("\n")[2])
                and reply[each.end : each.end + 1] in ".):"
                for each in opening[1:2]
            )
            if not (reviews_each or self.is_aside(opening[0])) or LINE_END.match(reply, opening[0].end):
                yield Statement(opening[0].start, opening[0].end, "opening")

    def _heads_menu(self, opening: Sequence[Mention]) -> bool:
        """Whether the first option stands right above the second, which the reply does not reject."""
        if len(opening) < 2 or opening[0].value != {0} or min(opening[1].value, default=0) != 1:
            return False
        reply, second = self.reply, opening[1]
        above = sentences.line_end(reply, opening[0].end)
        is_below = above < second.start and _LINE_MARKS.fullmatch(reply, above + 1, second.start)
        is_adjacent = is_below and reply.count("\n", above, second.start) == 1
        return bool(is_adjacent) and not _REJECTS.search(
            reply, second.end, sentences.line_end(reply, second.end)
        )

    def _called_correct(self) -> Iterator[Statement]:
        """ "B is correct", unless the reply goes on to conclude something else."""
        reply = self.reply
        mentions = self.between(max(0, len(reply) - 10 * _REACH), len(reply))
        for each in reversed(mentions):
            if is_picked(reply, each.end) and not Prose.is_aside(self, each):
                last = mentions[-1]
                goes_on = (
                    last.value != each.value
                    and _is_lettered(reply, last)
                    and asides.concludes(reply, last.start)
                )
                if not goes_on or self.is_denied(last) or not sentences.has_stop(reply, each.end, last.start):
                    yield Statement(each.start, each.end)

    def _heads_review(self, statement: Statement) -> bool:
        """Whether "Answer:" stands above a walk through the options."""
        if statement.kind != "label" or not self.reply.endswith("\n", 0, statement.start):
            return False
        lines, approved = self._reviewed()
        is_above = any(statement.start in line for line in lines[:1])
        return is_above and (approved is not None or len(lines) == len(self._menu.texts))

    def answer(self) -> Found[Picked] | None:
        if (commitment := self.commitment()) is None:
            return None
        reply, ((start, end, picked), basis) = self.reply, commitment
        for each in self.between(end, end + _REACH) if picked else ():
            if _ALSO_AFTER.match(reply, each.end) or _ALSO_BEFORE.search(reply, each.start - 48, each.start):
                end, picked = each.end, picked | each.value
            elif each.value < picked and _DROPPED.search(reply, each.start - 48, each.start):
                end, picked = each.end, picked - each.value
        return Found(reply[start:end], picked, basis)

    def is_given(self, candidate: Mention) -> bool:
        return False  # The prompt lists every option.

    def unstated(self, earliest: int) -> Mention | None:
        """What a walk through the options approves, unless a conclusion follows it."""
        last, approved = super().unstated(earliest), self._reviewed().approved
        last = last and self._lettered_pick(earliest, last)
        if approved is None or approved.start < earliest:
            return last
        is_conclusion = last and last.start > approved.end and asides.concludes(self.reply, last.start)
        return last if is_conclusion else approved

    def _lettered_pick(self, earliest: int, last: Mention) -> Mention:
        """ "It is (B). Rome is older": a pick by letter outranks a later mention of another option's text."""
        reply = self.reply
        if _is_lettered(reply, last) or asides.concludes(reply, last.start):
            return last
        earlier = self.between(max(earliest, last.start - _REACH), last.start)
        lettered = [each for each in earlier if len(last.value) > 1 or _is_lettered(reply, each)]
        if not lettered or any(each.value != lettered[0].value for each in lettered):
            return last
        pick = lettered[-1]
        is_claimed = _LEADS_TO_PICK.search(reply, pick.start - 24, pick.start) and not self.is_aside(pick)
        stands = not self.is_denied(pick) and not asides.turns(reply, pick.end, last.start)
        return pick if is_claimed and stands else last

    def is_aside(self, candidate: Mention) -> bool:
        is_reviewed = any(candidate.start in line for line in self._reviewed().lines)
        if is_reviewed and not asides.concludes(self.reply, candidate.start):
            return True
        return super().is_aside(candidate) or self.is_incidental(candidate)

    def _reviewed(self) -> Review:
        if self._review is None:
            reply = self.reply
            self._review = review(reply, self.between(max(0, len(reply) - 10 * _REACH), len(reply)))
        return self._review

    def are_joined(self, first: Mention, second: Mention) -> bool:
        return are_alternatives(self.reply, first.end, second.start)
