"""Which candidate a reply commits to: not one that it only denies, nor one of two alternatives."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from cujspec import limits
from cujspec.graders.reading import cues
from cujspec.graders.reading.cues import are_alternatives, is_denied
from cujspec.graders.reading.statements import Statement, statements

__all__ = ["Candidate", "Found", "Prose", "are_alternatives", "committed", "is_denied"]

V = TypeVar("V")

_SENTENCE_END = re.compile(r"(?<!\bapprox)[.!?。][*_\"”)]*+\s|\n")
_TOKEN_END = re.compile(r"[^\w.,]|\Z")
_NEAR = 160  # Candidates further apart than this say nothing about each other.
_LONG_LINE = 2000
_start = itemgetter(0)


class Found(NamedTuple, Generic[V]):
    text: str  # As the reply wrote it.
    value: V


class Candidate(NamedTuple, Generic[V]):
    start: int
    end: int
    value: V


def committed(reply: str, scan: Callable[[str, int, int], Sequence[Candidate[V]]]) -> Found[V] | None:
    """The answer that the reply commits to. `scan(reply, start, end)` lists a span's candidates."""
    return _Scanned(reply, scan(reply, 0, len(reply))).answer()


class Prose(Generic[V]):
    """One reply, being read for its answer. A format supplies `scan`, and may refine the rules."""

    __slots__ = ("_scanned", "reply")

    def __init__(self, reply: str) -> None:
        self.reply = reply
        self._scanned: tuple[int, int, Sequence[Candidate[V]]] = (1, 0, ())

    def scan(self, start: int, end: int) -> Sequence[Candidate[V]]:
        """The candidates in a run of lines, in order. None of them spans two lines."""
        raise NotImplementedError

    def between(self, start: int, end: int) -> Sequence[Candidate[V]]:
        """The candidates that begin in a span. Only the lines that it touches are scanned."""
        reply = self.reply
        first, last, found = self._scanned
        if first <= start and end <= last:
            return found if first == start and last == end else _within(found, start, end)
        first = reply.rfind("\n", 0, start) + 1 if start > 0 else 0
        last = reply.find("\n", end) if end < len(reply) else -1
        if last < 0:
            last = len(reply)
        if start - first > _LONG_LINE or last - end > _LONG_LINE:
            # A margin stands in for the rest of a long line; what it cuts in two lies outside the span.
            cut = _TOKEN_END.search(reply, min(end + _LONG_LINE, last))
            found = self.scan(max(first, start - _LONG_LINE), cut.start() if cut else last)
            return _within(found, start, end)
        found = self.scan(first, last)
        self._scanned = first, last, found
        return found if first == start and last == end else _within(found, start, end)

    def statements(self) -> Iterator[Statement]:
        """Where the reply states its answer, the weightiest first."""
        return statements(self.reply)

    def is_denied(self, candidate: Candidate[V]) -> bool:
        return is_denied(self.reply, candidate.start, candidate.end)

    def are_rivals(self, first: Candidate[V], second: Candidate[V]) -> bool:
        """Whether two neighbours are offered together, so that neither is the answer."""
        return first.value != second.value and self.are_joined(first, second)

    def are_joined(self, first: Candidate[V], second: Candidate[V]) -> bool:
        return are_alternatives(self.reply, first.end, second.start) or (
            cues.are_listed(self.reply, first.end, second.start) and cues.ends_clause(self.reply, second.end)
        )

    def result(self, stated: Sequence[Candidate[V]]) -> Candidate[V]:
        """The answer, of a statement that opens with the first of these."""
        return stated[0]

    def conclusion(self, sentence: Sequence[Candidate[V]]) -> Candidate[V]:
        """The answer, of a sentence of prose."""
        return sentence[-1]

    def answer(self) -> Found[V] | None:
        chosen = self._chosen()
        if chosen is not None and chosen.end + 3 < len(self.reply):
            chosen = self._after_second_thoughts(chosen)
        if chosen is None or self._is_hedged(chosen):
            return None
        return Found(self.reply[chosen.start : chosen.end], chosen.value)

    def _chosen(self) -> Candidate[V] | None:
        floor, in_passing, budget = 0, None, 2 * len(self.reply) + limits.STATEMENT_CHARACTERS
        for statement in self.statements():
            budget -= statement.end - statement.start  # Statements on one line overlap.
            if budget < 0:
                break
            stated = self._first_sentence(statement)
            standing = self._standing(stated)
            if standing and (statement.boxed or cues.leads(self.reply, statement.start, standing[0].start)):
                return self.result(standing)
            if cues.gives_up(self.reply, statement.start):
                return in_passing
            if not standing:
                # What came before a denial is working, and no answer.
                floor = max(floor, statement.start) if stated else floor
            elif standing[0].start != stated[0].start:
                return self.result(standing)
            elif not self._opens_working(statement, stated[-1]):
                if (
                    self.reply[max(0, statement.start - 12) : statement.start]
                    .rstrip("*_ \r\n")
                    .endswith("is")
                ):
                    in_passing = in_passing or self.conclusion(standing)
                else:
                    return self.conclusion(standing)
        return in_passing or self._last(floor)

    def _first_sentence(self, statement: Statement) -> Sequence[Candidate[V]]:
        stated = self.between(statement.start, statement.end)
        if statement.boxed:
            return stated
        after = statement.start
        for index, each in enumerate(stated):
            if _SENTENCE_END.search(self.reply, after, each.start):
                return stated[:index]
            after = each.end
        return stated

    def _opens_working(self, statement: Statement, last: Candidate[V]) -> bool:
        """Whether "Answer:" only heads a worked solution, as it does in few-shot replies."""
        before = self.reply[: statement.start].lower() if statement.start < _LONG_LINE else "final"
        label = before.rstrip("*_:： \r\n").rpartition("\n")[2].lstrip("#*_ ")
        heads = label == "answer" and not self.between(0, statement.start)
        return heads and bool(self.between(last.end, last.end + _LONG_LINE))

    def _standing(self, candidates: Sequence[Candidate[V]]) -> list[Candidate[V]]:
        standing, denied = [], None
        for each in candidates:
            if self.is_denied(each) or (denied and cues.shares_denial(self.reply, denied.end, each.start)):
                denied = each
            else:
                standing.append(each)
        return standing

    def _last(self, floor: int) -> Candidate[V] | None:
        """The conclusion of the last sentence, from `floor` on, that has a candidate standing."""
        reply = self.reply
        end = len(reply)
        start = reply.rfind("\n", 0, end - 1) + 1
        denied: list[V] = []
        while end > floor and len(denied) < limits.CANDIDATES:
            start = max(start, floor, end - _LONG_LINE) if end == len(reply) else max(start, floor)
            found = self.between(start, end)
            standing = self._standing(found)
            if len(standing) < len(found):
                after = standing[-1].end if standing else 0
                denied += [each.value for each in found if each.start >= after]
            if standing:
                chosen = standing[0] if len(standing) == 1 else self.conclusion(self._last_sentence(standing))
                return None if chosen.value in denied else chosen
            start, end = reply.rfind("\n", 0, max(0, 2 * start - len(reply) - _NEAR)) + 1, start
        return None

    def _last_sentence(self, standing: Sequence[Candidate[V]]) -> Sequence[Candidate[V]]:
        index = len(standing) - 1
        while index and not _SENTENCE_END.search(self.reply, standing[index - 1].end, standing[index].start):
            index -= 1
        return standing[index:]

    def _after_second_thoughts(self, chosen: Candidate[V]) -> Candidate[V] | None:
        """The answer that stands once the rest of the reply has withdrawn or amended this one."""
        reply = self.reply
        if (resumed := cues.withdrawal(reply, chosen.end)) is not None:
            return self._last(resumed)
        reach = chosen.end + _LONG_LINE
        for place in cues.later_denials(reply, chosen.end, chosen.end + _NEAR):
            for each in self.between(chosen.end, place + 1)[-1:]:
                if each.end > place and each.value == chosen.value:
                    return self._last(each.end)
        for place, has_verb in reversed(cues.amendments(reply, chosen.end, reach)[-10:]):
            amended = self._standing(self.between(max(chosen.end, place - 2), place + _NEAR))
            if (
                amended
                and amended[0].start <= place
                and (has_verb or cues.ends_clause(reply, amended[0].end))
            ):
                return self.result(amended)
        return chosen

    def _is_hedged(self, chosen: Candidate[V]) -> bool:
        reply = self.reply
        start = max(0, chosen.start - _NEAR)
        line = reply.rfind("\n", start, chosen.start)
        if line >= 0 and not cues.continues(reply, line, chosen.start):
            start = line + 1
        near = self.between(start, min(len(reply), chosen.end + _NEAR))
        if len(near) < 2:
            return False
        at = bisect_left(near, chosen.start, key=_start)
        for others in (near[at + 1 :], near[:at][::-1]):
            nearest = chosen
            for other in others:  # A restatement passes the hedge on, as in "1/2 or 0.5 or 0.7".
                first, second = (nearest, other) if nearest.start < other.start else (other, nearest)
                if self.are_rivals(first, second):
                    if not self.is_denied(other):
                        return True
                    break
                if not self.are_joined(first, second):
                    break
                nearest = other
        return False


class _Scanned(Prose[V]):
    """A reply that was scanned whole, so that its candidates may span lines."""

    __slots__ = ("_every",)

    def __init__(self, reply: str, every: Sequence[Candidate[V]]) -> None:
        self.reply, self._every = reply, every

    def between(self, start: int, end: int) -> Sequence[Candidate[V]]:
        return _within(self._every, start, end)


def _within(candidates: Sequence[Candidate[V]], start: int, end: int) -> Sequence[Candidate[V]]:
    return candidates[bisect_left(candidates, start, key=_start) : bisect_left(candidates, end, key=_start)]
