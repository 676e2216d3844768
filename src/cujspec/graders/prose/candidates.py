"""A reply's candidate answers, scanned for only where they are needed."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from cujspec.graders.prose.reply import Reply
from cujspec.verdict import Basis

V = TypeVar("V")

LONG_LINE = 2000
_REST_OF_TOKEN = re.compile(r"[0-9.,\w]*+")
start_of = itemgetter(0)


class Found(NamedTuple, Generic[V]):
    text: str  # As the reply wrote it.
    value: V
    basis: Basis | None = None


class Candidate(NamedTuple, Generic[V]):
    start: int
    end: int
    value: V


class Scanner(Generic[V]):
    """One reply and its candidates. A format supplies `scan`."""

    __slots__ = ("_scanned", "reply")

    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self._scanned: tuple[int, int, Sequence[Candidate[V]]] = (1, 0, ())

    def scan(self, start: int, end: int) -> Sequence[Candidate[V]]:
        """The candidates in a run of lines, in order. None of them spans two lines."""
        raise NotImplementedError

    def between(self, start: int, end: int) -> Sequence[Candidate[V]]:
        """The candidates that begin in a span. Only the lines that it touches are scanned."""
        reply = self.reply
        first, last, found = self._scanned
        end = min(end, len(reply))
        if first <= start and end <= last:
            return found if first == start and last == end else within(found, start, end)
        is_long = reply.wording is None  # A short reply is scanned whole, and so only once.
        first = reply.rfind("\n", 0, start) + 1 if is_long and start > 0 else 0
        last = reply.find("\n", end) if is_long and end < len(reply) else -1
        if last < 0:
            last = len(reply)
        if start - first > LONG_LINE or last - end > LONG_LINE:
            # A margin stands in for the rest of a long line; what it cuts in two lies outside the span.
            cut = _REST_OF_TOKEN.match(reply, min(end + LONG_LINE, last))
            stop = cut.end() if cut else last
            found = self.scan(max(first, start - LONG_LINE), stop)
            reach = last if stop == last else end
            self._scanned = start, reach, within(found, start, reach)
            return within(found, start, end)
        found = self.scan(first, last)
        self._scanned = first, last, found
        return found if first == start and last == end else within(found, start, end)


def within(candidates: Sequence[Candidate[V]], start: int, end: int) -> Sequence[Candidate[V]]:
    return candidates[
        bisect_left(candidates, start, key=start_of) : bisect_left(candidates, end, key=start_of)
    ]
