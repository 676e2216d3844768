"""Which candidate a reply commits to: one that it states or concludes, and does not hedge or take back."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from cujspec import limits
from cujspec.graders.prose import alternatives, asides, endings, retraction, sentences
from cujspec.graders.prose.candidates import LONG_LINE, Candidate, Found, start_of, within
from cujspec.graders.prose.inference import NEAR, Inference
from cujspec.graders.prose.refusal import declines
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.graders.prose.spans import is_whole_reply
from cujspec.graders.prose.statements import (
    Kind,
    Statement,
    gives_up,
    is_picked,
    leads,
    named_answers,
    statements,
)
from cujspec.verdict import Basis

V = TypeVar("V")

_MOST_WORDS = 3  # A statement this short, with no candidate in it, is an answer of some other kind.


class Commitment(NamedTuple, Generic[V]):
    candidate: Candidate[V]
    basis: Basis


class Prose(Inference[V]):
    """One reply, being read for its answer. A format supplies `scan`, and may refine the public rules."""

    __slots__ = ()

    def statements(self) -> Iterator[Statement]:
        """Where the reply states its answer, the weightiest first."""
        yield from statements(self.reply)
        for place in named_answers(self.reply):  # "42 is the answer"
            for each in self.between(max(0, place - NEAR), place)[-1:]:
                if len(self.reply[each.end : place].split()) <= 1 and not self.is_aside(each):
                    yield Statement(each.start, each.end)

    def are_rivals(self, first: Candidate[V], second: Candidate[V]) -> bool:
        """Whether two neighbours are offered together, so that neither is the answer."""
        return first.value != second.value and self.are_joined(first, second)

    def are_joined(self, first: Candidate[V], second: Candidate[V]) -> bool:
        gap = self.reply, first.end, second.start
        return alternatives.are_alternatives(*gap) or (
            alternatives.are_listed(*gap) and sentences.ends_clause(self.reply, second.end)
        )

    def result(self, stated: Sequence[Candidate[V]]) -> Candidate[V]:
        """The answer, of a statement that opens with the first of these."""
        return stated[0]

    def answer(self) -> Found[V] | None:
        if (commitment := self.commitment()) is None:
            return None
        (start, end, value), basis = commitment
        return Found(self.reply[start:end], value, basis)

    def commitment(self) -> Commitment[V] | None:
        reply = self.reply
        first, kind = self._chosen()
        chosen = first
        if chosen is not None and chosen.end + 3 < len(reply):
            chosen = self._after_second_thoughts(chosen)
        if chosen is None or self._is_hedged(chosen):
            return None
        if first is None or chosen.value != first.value:
            kind = None
        basis = _basis(reply, chosen.start, chosen.end, kind)
        return basis and Commitment(chosen, basis)

    def _chosen(self) -> tuple[Candidate[V] | None, Kind | None]:
        """The answer of the weightiest statement that gives one, with its kind; or else that of the prose."""
        reply = self.reply
        earliest, in_passing, budget = 0, None, 2 * len(reply) + limits.STATEMENT_CHARACTERS
        for statement in self.statements():
            budget -= statement.end - statement.start  # Statements on one line overlap.
            if budget < 0:
                break
            stated = self._first_sentence(statement)
            standing = self._standing(stated)
            if standing and statement.kind == "label" and self._heads_working(statement, standing):
                continue
            if standing and (statement.boxed or leads(reply, statement.start, standing[0].start)):
                return self.result(standing), statement.kind
            if gives_up(reply, statement.start):
                return in_passing, None
            if not standing:
                # What came before a denial, or before an answer of another kind, is working.
                if stated or self._is_other_answer(statement):
                    earliest = max(earliest, statement.start)
            elif standing[0].start != stated[0].start:
                return self.result(standing), statement.kind
            elif reply[max(0, statement.start - 12) : statement.start].rstrip("*_ \r\n").endswith("is"):
                # "The answer is found by adding 3" gives way to any statement that opens with its value.
                in_passing = in_passing or self._of_statement(standing)
            else:
                return self._of_statement(standing), statement.kind
        return in_passing or self.unstated(earliest), None

    def _first_sentence(self, statement: Statement) -> Sequence[Candidate[V]]:
        stated = self.between(statement.start, statement.end)
        if statement.boxed:
            return stated
        after = statement.start
        for index, each in enumerate(stated):
            if sentences.has_stop(self.reply, after, each.start):
                return stated[:index]
            after = each.end
        return stated

    def _of_statement(self, standing: Sequence[Candidate[V]]) -> Candidate[V]:
        return self._of_main_clause(
            [each for each in standing[-20:] if not self.is_incidental(each)] or standing
        )

    def _is_other_answer(self, statement: Statement) -> bool:
        reply = self.reply
        stop = min(statement.end, sentences.sentence_end(reply, statement.start))
        is_short = (
            reply.count(" ", statement.start, stop) < _MOST_WORDS and reply[statement.start : stop].strip()
        )
        return bool(is_short) and reply.folded[stop - 1] != ":"

    def _heads_working(self, label: Statement, standing: Sequence[Candidate[V]]) -> bool:
        """Whether "Answer:" only heads a worked solution, as it does in few-shot replies."""
        reply, first, last = self.reply, standing[0], standing[-1]
        line = sentences.line_start(reply, label.start)
        if sentences.is_item(reply, line) and line + 8 > label.start:
            return bool(self.between(max(last.end, label.end), label.end + NEAR)) and not self._is_one(label)
        if not leads(reply, label.start, first.start):
            is_first = label.start < LONG_LINE and not self.between(0, label.start)
            return is_first and bool(self.between(last.end, last.end + LONG_LINE))
        chosen = self.result(standing)
        if chosen == first and sentences.closes(reply, first.end):
            return False
        later = self.unstated(label.start)
        if later is None or later.start <= chosen.start or later.value == chosen.value:
            return False
        sentence = sentences.sentence_start(reply, later.start), sentences.sentence_end(reply, later.end)
        return (
            asides.is_result(reply, later.start)
            or asides.concludes(reply, later.start)
            or asides.names_total(reply, *sentence)
            or (len(standing) > 1 and (later.start > last.end or asides.is_asserted(reply, later.start)))
        )

    def _is_one(self, label: Statement) -> bool:
        """Whether a label has a single item under it, and no list."""
        below = self.reply[label.end : label.end + LONG_LINE].split("\n")[1:8]
        return not any(sentences.is_item(line, 0) for line in below)

    def _after_second_thoughts(self, chosen: Candidate[V]) -> Candidate[V] | None:
        """The answer that stands once the rest of the reply has withdrawn or amended this one."""
        reply = self.reply
        if (thoughts := retraction.second_thoughts(reply, chosen.end)) is None:
            return chosen
        if (resumed := thoughts.resumed) is not None:
            # The "no" of "yes. Wait, no" is the new answer too.
            in_cue = [each for each in self.between(chosen.end, resumed)[-1:] if each.end == resumed]
            return self._last(resumed) or next((each for each in in_cue if each.value != chosen.value), None)
        for place in thoughts.denials:
            for each in self.between(chosen.end, place + 1)[-1:]:
                if each.end > place and each.value == chosen.value:
                    return self._last(each.end)
        for place, is_announced in thoughts.amendments:
            amended = self._standing(self.between(max(chosen.end, place - 2), place + NEAR))
            if (
                amended
                and amended[0].start <= place
                and (is_announced or sentences.ends_clause(reply, amended[0].end))
            ):
                return self.result(amended)
        return chosen if thoughts.doubt is None else self._reconsidered(chosen, thoughts.doubt)

    def _reconsidered(self, chosen: Candidate[V], doubt: int) -> Candidate[V] | None:
        """After "wait", a new conclusion replaces the answer. One that may be only a check leaves none."""
        reply = self.reply
        last = self._last(doubt)
        if last is None or last.value == chosen.value:
            again = [each for each in self.between(doubt, doubt + NEAR) if each.value == chosen.value]
            return None if last is None and again and self.is_denied(again[-1]) else chosen
        is_reused = self.recurs(chosen, doubt + LONG_LINE)
        if asides.concludes(reply, last.start):
            return None if is_reused else last
        return None if asides.is_result(reply, last.start) and not is_reused else chosen

    def _is_hedged(self, chosen: Candidate[V]) -> bool:
        reply = self.reply
        if is_picked(reply, chosen.end) and self._follows_another_pick(chosen):
            return True
        start = max(0, chosen.start - NEAR)
        line = reply.rfind("\n", start, chosen.start)
        if line >= 0 and not alternatives.continues(reply, line, chosen.start):
            start = line + 1
        near = self.between(start, min(len(reply), chosen.end + NEAR))
        if len(near) < 2:
            return False
        at = bisect_left(near, chosen.start, key=start_of)
        if any(
            alternatives.is_possible_too(reply, max(chosen, other, key=start_of).end)
            for other in near[max(0, at - 1) : at + 2]
            if other.value != chosen.value
        ):
            return True
        return self._has_rival(chosen, near[at + 1 :]) or self._has_rival(chosen, near[:at][::-1])

    def _follows_another_pick(self, chosen: Candidate[V]) -> bool:
        """As D does in "B is correct. D is correct", where nothing in between gives B up."""
        reply = self.reply
        return not asides.concludes(reply, chosen.start) and any(
            is_picked(reply, other.end)
            and retraction.doubt(reply, other.end, chosen.start) is None
            and not (self.is_aside(other) or self.is_denied(other))
            for other in self.between(max(0, chosen.start - NEAR), chosen.start)
            if other.value != chosen.value
        )

    def _has_rival(self, chosen: Candidate[V], others: Sequence[Candidate[V]]) -> bool:
        """A restatement passes a hedge on, as in "1/2 or 0.5 or 0.7" and "B for Paris or C for Rome"."""
        nearest = chosen
        for other in others:
            first, second = (nearest, other) if nearest.start < other.start else (other, nearest)
            if self.are_rivals(first, second):
                return not self.is_denied(other)
            is_near = second.start - first.end < 12 and "=" not in self.reply[first.end : second.start]
            is_gloss = is_near and other.value == nearest.value
            if is_gloss and asides.support(self.reply, first.end, second.start):
                break
            if not (is_gloss or self.are_joined(first, second)):
                break
            nearest = other
        return False


@by_wording
def _basis(reply: Reply, start: int, end: int, kind: Kind | None) -> Basis | None:
    """How a span is the answer, given the kind of its statement. None if the reply stops short, or declines."""
    if endings.breaks_off(reply, end):
        return None
    if kind not in (None, "opening") or is_whole_reply(reply, start, end):
        return "stated"
    # What follows an opening answer only explains it, and need not be finished.
    if declines(reply, start, end) or (kind is None and endings.is_cut_off(reply, start, end)):
        return None
    return "inferred"


class Scanned(Prose[V]):
    """A reply that was scanned whole, so that its candidates may span lines."""

    __slots__ = ("_every",)

    def __init__(self, reply: Reply, every: Sequence[Candidate[V]]) -> None:
        self.reply, self._every = reply, every

    def between(self, start: int, end: int) -> Sequence[Candidate[V]]:
        return within(self._every, start, end)
