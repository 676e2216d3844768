"""Which candidate a reply commits to: not one that it only denies, nor one of two alternatives."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeVar

from cujspec import limits
from cujspec.graders.prose import asides, cues
from cujspec.graders.prose.candidates import LONG_LINE, Candidate, Found, Scanner, start_of, within
from cujspec.graders.prose.cues import are_alternatives, is_denied
from cujspec.graders.prose.statements import Statement, statements

V = TypeVar("V")

_SENTENCE_END = re.compile(r"(?<!\bapprox)[.!?。][*_\"”)]*+\s|\n")
_NEAR = 160  # Candidates further apart than this say nothing about each other.
_LOOK_BACK = 4000  # How far before the last candidate an earlier one may outrank it.


class Prose(Scanner[V]):
    """One reply, being read for its answer. A format supplies `scan`, and may refine the rules."""

    __slots__ = ()

    def statements(self) -> Iterator[Statement]:
        """Where the reply states its answer, the weightiest first."""
        return statements(self.reply)

    def is_denied(self, candidate: Candidate[V]) -> bool:
        return is_denied(self.reply, candidate.start, candidate.end)

    def is_aside(self, candidate: Candidate[V]) -> bool:
        """Whether the reply only mentions a candidate, neither claiming nor denying it."""
        return asides.is_unasserted(self.reply, candidate.start, candidate.end)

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
        """The answer, of a sentence of prose: its last candidate, but for a remark in brackets."""
        last = sentence[-1]
        opened = self.reply.rfind(" (", sentence[0].end, last.start)
        # Brackets around the candidate alone, as in "(B)", make no remark.
        reach = last.end + 1 if opened + 2 == last.start else last.start
        return last if opened < 0 or ")" in self.reply[opened:reach] else within(sentence, 0, opened)[-1]

    def answer(self) -> Found[V] | None:
        chosen = self.commitment()
        return None if chosen is None else Found(self.reply[chosen.start : chosen.end], chosen.value)

    def commitment(self) -> Candidate[V] | None:
        chosen = self._chosen()
        if chosen is not None and chosen.end + 3 < len(self.reply):
            chosen = self._after_second_thoughts(chosen)
        return None if chosen is None or self._is_hedged(chosen) else chosen

    def _chosen(self) -> Candidate[V] | None:
        """The answer of the weightiest statement that gives one, or else of the prose."""
        earliest, in_passing, budget = 0, None, 2 * len(self.reply) + limits.STATEMENT_CHARACTERS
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
                earliest = max(earliest, statement.start) if stated else earliest
            elif standing[0].start != stated[0].start:
                return self.result(standing)
            elif not self._opens_working(statement, stated[-1]):
                marker = self.reply[max(0, statement.start - 12) : statement.start].rstrip("*_ \r\n")
                if not marker.endswith("is"):
                    return self._of_main_clause(standing)
                # "The answer is found by adding 3" gives way to any statement that opens with its value.
                in_passing = in_passing or self._of_main_clause(standing)
        return in_passing or self.unstated(earliest)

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
        before = self.reply[: statement.start].lower() if statement.start < LONG_LINE else "final"
        label = before.rstrip("*_:： \r\n").rpartition("\n")[2].lstrip("#*_ ")
        heads = label == "answer" and not self.between(0, statement.start)
        return heads and bool(self.between(last.end, last.end + LONG_LINE))

    def _standing(self, candidates: Sequence[Candidate[V]]) -> list[Candidate[V]]:
        standing, denied = [], None
        for each in candidates:
            if self.is_denied(each) or (denied and cues.shares_denial(self.reply, denied.end, each.start)):
                denied = each
            else:
                standing.append(each)
        return standing

    def unstated(self, earliest: int) -> Candidate[V] | None:
        """With no statement: the last candidate, unless it only supports one that came before."""
        reply = self.reply
        last = self._last(earliest)
        if last is None or (last.end + 16 < len(reply) and asides.ends_unanswered(reply, last.end)):
            return None
        if not asides.may_support(reply, last.start):
            return last
        earliest = max(earliest, last.start - _LOOK_BACK)
        last = self._supported(earliest, last) or last
        stressed = self._stressed(earliest, last)
        if stressed is None or stressed.value == last.value:
            return last
        # In "We have **9** boxes. The total is 27", the stress and the wording point different ways.
        is_contested = asides.is_asserted(reply, last.start) and not asides.is_headline(reply, *stressed[:2])
        return None if is_contested else stressed

    def _supported(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The conclusion just before the check, note or source that `last` is a part of."""
        reply = self.reply
        if (support := asides.support(reply, earliest, last.start)) is None:
            return None
        start, is_check = support
        earlier = self._last(earliest, start)
        if earlier is None or (is_check and not self._recurs(earlier, last.end)):
            return None
        is_alone = not self.between(earlier.start - len(asides.lead_up(reply, earlier.start)), earlier.start)
        is_claim = asides.is_asserted(reply, earlier.start) or asides.concludes(reply, earlier.start)
        return earlier if is_alone or is_claim else None

    def _stressed(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The one value in bold or in a headline, unless the reply works on from it or turns against it."""
        reply = self.reply
        stressed = []
        if earliest == 0 and "\n" in reply:
            stressed = [each for each in self.between(0, 8)[:1] if asides.is_headline(reply, *each[:2])]
        for span in asides.bold_spans(reply, earliest, last.end + _NEAR) if "**" in reply else ():
            near = self._standing(self.between(max(earliest, span[0] - 10), span[1]))
            if inside := [each for each in near if each.end > span[0] and not self.is_aside(each)]:
                each = self.conclusion(inside)
                stressed += [each] if asides.is_stressed(reply, span, each.start) else []
        if not stressed or any(each.value != stressed[0].value for each in stressed):
            return None
        chosen = stressed[-1]
        later = self.between(chosen.end, last.end)
        results = [each for each in later if asides.is_result(reply, each.start)]
        if (
            asides.turns(reply, chosen.end, last.start)
            or (results and results[-1].value != chosen.value and self._recurs(chosen, last.end))
            or any(self.is_denied(each) for each in later if each.value == chosen.value)
            or any(asides.concludes(reply, each.start) for each in (*later[-1:], *results[-1:]))
        ):
            return None
        return chosen

    def _last(self, earliest: int, ceiling: int | None = None) -> Candidate[V] | None:
        """The conclusion of the last sentence, from `earliest` on, that has a candidate standing."""
        reply = self.reply
        end = ceiling = len(reply) if ceiling is None else ceiling
        start = reply.rfind("\n", 0, max(0, end - 1)) + 1
        passed, denied = 0, list[V]()
        while end > earliest and passed < limits.CANDIDATES:
            # Spans grow, and faster while they are empty, so that a long line is never scanned whole at once.
            start = max(start, earliest, end - (1 if passed else 15) * (ceiling - end) - LONG_LINE)
            found = self.between(start, end)
            passed += len(found)
            # A span that begins inside a line may begin inside a denial, as in "not 41 or 42".
            is_cut = found and start > earliest and reply[start - 1] != "\n"
            every = self.between(max(earliest, start - _NEAR), end) if is_cut else found
            # No denial runs on past a full stop, so the last sentence can be tried alone, and mostly settles it.
            tail = self._last_sentence(found) if len(found) > 2 else found
            for weighed in (tail, every) if len(tail) < len(found) else (every,):
                standing = self._standing(weighed)
                if claimed := [each for each in standing if each.start >= start and not self.is_aside(each)]:
                    break
            if len(claimed) < len(found):
                after, stands = claimed[-1].end if claimed else 0, set(map(start_of, standing))
                denied += [each.value for each in found if each.start >= after and each.start not in stands]
            if claimed:
                chosen = self._of_main_clause(self._last_sentence(claimed))
                return None if chosen.value in denied else chosen
            start, end = reply.rfind("\n", 0, max(0, 2 * start - ceiling - _NEAR)) + 1, start
        return None

    def _of_main_clause(self, sentence: Sequence[Candidate[V]]) -> Candidate[V]:
        """A sentence's conclusion, leaving out a reason or a comparison that trails it."""
        if len(sentence) == 1:
            return sentence[0]
        first = max(sentence[0].end, sentence[-1].start - 2 * _NEAR)
        clause = asides.subordinate_clause(self.reply, first, sentence[-1].start)
        if clause is None:
            return self.conclusion(sentence)
        claim = self.conclusion(within(sentence, 0, clause))
        is_new = asides.is_result(self.reply, sentence[-1].start) and not self._recurs(
            claim, sentence[-1].end
        )
        return self.conclusion(sentence) if is_new else claim

    def _recurs(self, candidate: Candidate[V], end: int) -> bool:
        """Whether the value is used again. A check or a reason that never uses it is a new calculation."""
        return any(each.value == candidate.value for each in self.between(candidate.end, end)) or (
            asides.repeats_digits(self.reply, candidate.start, candidate.end, end)  # 18 / 2 is one candidate.
        )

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
        reach = chosen.end + LONG_LINE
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
        doubt = cues.doubt(reply, chosen.end, reach)
        return chosen if doubt is None else self._reconsidered(chosen, doubt)

    def _reconsidered(self, chosen: Candidate[V], doubt: int) -> Candidate[V] | None:
        """After "wait", a new conclusion replaces the answer. One that may be only a check leaves none."""
        reply = self.reply
        last = self._last(doubt)
        if last is None or last.value == chosen.value:
            return chosen
        is_reused = self._recurs(chosen, doubt + LONG_LINE)
        if asides.concludes(reply, last.start):
            return None if is_reused else last
        return None if asides.is_result(reply, last.start) and not is_reused else chosen

    def _is_hedged(self, chosen: Candidate[V]) -> bool:
        reply = self.reply
        start = max(0, chosen.start - _NEAR)
        line = reply.rfind("\n", start, chosen.start)
        if line >= 0 and not cues.continues(reply, line, chosen.start):
            start = line + 1
        near = self.between(start, min(len(reply), chosen.end + _NEAR))
        if len(near) < 2:
            return False
        at = bisect_left(near, chosen.start, key=start_of)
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


class Scanned(Prose[V]):
    """A reply that was scanned whole, so that its candidates may span lines."""

    __slots__ = ("_every",)

    def __init__(self, reply: str, every: Sequence[Candidate[V]]) -> None:
        self.reply, self._every = reply, every

    def between(self, start: int, end: int) -> Sequence[Candidate[V]]:
        return within(self._every, start, end)
