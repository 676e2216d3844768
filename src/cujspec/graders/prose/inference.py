"""The answer of a reply that states none: its last conclusion, and not what only supports that."""

import re
from collections.abc import Sequence
from math import inf
from typing import TypeVar

from cujspec import limits
from cujspec.graders.prose import asides, denial, sentences
from cujspec.graders.prose.candidates import LONG_LINE, Candidate, Scanner, start_of, within
from cujspec.graders.prose.question import content, question_of

V = TypeVar("V")

NEAR = 160  # Candidates further apart than this say nothing about each other.
# Nothing earlier can outrank a candidate that has none of these before it.
_BREAK = re.compile(r"[\n.!?*✓✅。]|such as|unlike")
_LOOK_BACK = 4000  # How far before the last candidate an earlier one may outrank it.


class Inference(Scanner[V]):
    """The rules that weigh candidates in plain prose. A format may refine the public ones."""

    __slots__ = ()

    def is_denied(self, candidate: Candidate[V]) -> bool:
        return denial.is_denied(self.reply, candidate.start, candidate.end)

    def is_aside(self, candidate: Candidate[V]) -> bool:
        """Whether the reply only mentions a candidate, neither claiming nor denying it."""
        return asides.is_unasserted(self.reply, candidate.start, candidate.end)

    def is_incidental(self, candidate: Candidate[V]) -> bool:
        """Whether a candidate is the answer only where the reply has no other."""
        return asides.is_incidental(self.reply, candidate.start)

    def is_given(self, candidate: Candidate[V]) -> bool:
        """Whether a candidate only repeats the prompt, so that any other in its sentence comes first."""
        reply, (start, end, _) = self.reply, candidate
        return question_of(reply.prompt).gave(reply, start, end) and not asides.is_asserted(reply, start)

    def conclusion(self, sentence: Sequence[Candidate[V]]) -> Candidate[V]:
        """The answer, of a sentence of prose: its last candidate, but for a remark in brackets."""
        last = sentence[-1]
        opened = self.reply.rfind(" (", sentence[0].end, last.start)
        # Brackets around the candidate alone, as in "(B)", make no remark.
        reach = last.end + 1 if opened + 2 == last.start else last.start
        if opened < 0 or ")" in self.reply[opened:reach]:
            return last
        return within(sentence, 0, opened)[-1]

    def add_up_to(self, parts: Sequence[Candidate[V]], whole: Candidate[V]) -> bool:
        """Whether the values of a list's items make up another, so that the list only breaks it down."""
        return False

    def unstated(self, earliest: int) -> Candidate[V] | None:
        """With no statement: the last candidate, unless it only supports one that came before."""
        reply = self.reply
        last = self._last(earliest)
        if last is None or (len(reply) < NEAR and len(self.between(0, len(reply))) == 1):
            return last  # There is no other to weigh it against.
        earliest = max(earliest, last.start - _LOOK_BACK)
        if self.is_incidental(last):
            last = self._last(earliest, choosy=True) or last
        if asides.concludes(reply, last.start) or not _BREAK.search(
            reply, last.start - _LOOK_BACK, last.start
        ):
            return last
        last = (
            self._supported(earliest, last)
            or self._explained(earliest, last)
            or self._summed_up(earliest, last)
            or self._opening(earliest, last)
            or last
        )
        stressed = self._stressed(earliest, last)
        if stressed is None or stressed.value == last.value:
            return last
        # In "We have **9** boxes. The total is 27", the stress and the wording point different ways.
        is_contested = asides.is_asserted(reply, last.start) and not asides.is_headline(reply, *stressed[:2])
        return None if is_contested else stressed

    def _standing(self, candidates: Sequence[Candidate[V]]) -> list[Candidate[V]]:
        standing, denied = [], None
        for each in candidates:
            if self.is_denied(each) or (denied and denial.shares_denial(self.reply, denied.end, each.start)):
                denied = each
            else:
                standing.append(each)
        return standing

    def _supported(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The conclusion just before the check, note or source that `last` is a part of."""
        reply = self.reply
        if (support := asides.support(reply, earliest, last.start)) is None:
            return None
        start, is_check = support
        earlier = self._last(earliest, start)
        if earlier is None or (is_check and not self.recurs(earlier, last.end)):
            return None
        is_alone = not self.between(sentences.sentence_start(reply, earlier.start), earlier.start)
        is_claim = asides.is_asserted(reply, earlier.start) or asides.concludes(reply, earlier.start)
        return earlier if is_alone or is_claim else None

    def _explained(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The only value before "Here is why", unless the explanation works on to a result of its own."""
        reply = self.reply
        start = asides.explanation(reply, earliest, last.start)
        earlier = None if start is None else self._last(earliest, start, choosy=True)
        if (
            start is None
            or earlier is None
            or len(self.between(earliest, start)) > 1
            or self.is_given(earlier)
        ):
            return None
        if self.recurs(earlier, last.end) or asides.is_result(reply, last.start):
            return None
        return None if asides.names_total(reply, start, last.start) else earlier

    def _summed_up(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The answer of a table or a list that `last` is in: its total, or else the claim that it details."""
        reply = self.reply
        start = sentences.block_start(reply, last.start)
        if start is None or start < earliest or "=" in reply[start : last.start]:
            return None
        line = sentences.line_start(reply, last.start)
        rows = self._last_of_each_line(start, last)
        for row in reversed(rows):
            if asides.names_total(
                reply, sentences.line_start(reply, row.start), sentences.line_end(reply, row.end)
            ):
                return row
        is_table = sentences.is_row(reply, line)
        if is_table and (cell := sentences.answer_cell(reply)) and (in_cell := self.between(*cell)):
            return in_cell[-1]
        earlier = self._last(earliest, start, choosy=True)
        if earlier is None or self.is_given(earlier) or sentences.leads_in(reply, earlier.start):
            return None
        sentence = sentences.sentence_start(reply, earlier.start), sentences.sentence_end(reply, earlier.end)
        is_claim = asides.concludes(reply, earlier.start) or asides.names_total(reply, *sentence)
        return earlier if is_table or is_claim or self.add_up_to(rows, earlier) else None

    def _last_of_each_line(self, start: int, last: Candidate[V]) -> list[Candidate[V]]:
        lines = {sentences.line_start(self.reply, each.start): each for each in self.between(start, last.end)}
        return list(lines.values())

    def _opening(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The answer of a first sentence that takes up the question's words, where the rest only adds to it."""
        reply = self.reply
        if earliest or not reply.prompt or "=" in reply[: last.start]:
            return None
        stop = sentences.sentence_end(reply, self.between(0, last.end)[0].end)
        question = question_of(reply.prompt)
        if stop >= last.start or all(
            question.mentions(reply[each.start : each.end]) for each in self.between(0, stop)
        ):
            return None
        first = self._last(0, stop, choosy=True)
        if first is None or question.mentions(reply[first.start : first.end]):
            return None
        if asides.turns(reply, stop, last.start) or self.recurs(first, last.end):
            return None
        opening = sentences.sentence_start(reply, first.start), stop
        closing = sentences.sentence_start(reply, last.start), sentences.sentence_end(reply, last.end)
        return first if self._answers_better(opening, closing) else None

    def _answers_better(self, first: tuple[int, int], second: tuple[int, int], enough: float = inf) -> bool:
        """Whether one span takes up half the question's words, or `enough`, and a later one is another fact."""
        reply = self.reply
        topic = set(question_of(reply.prompt).topic)
        shared, later = (len(topic.intersection(content(reply, *span))) for span in (first, second))
        takes_up = 2 * shared >= len(topic) or shared - later >= enough
        return takes_up and shared > later and not asides.computes(reply, *second)

    def _in_focus(self, sentence: Sequence[Candidate[V]]) -> Sequence[Candidate[V]]:
        """Without a last clause about something else: "Tom is 5, and his sister is 10"."""
        reply, last = self.reply, sentence[-1]
        start = sentences.sentence_start(reply, sentence[0].start)
        split = sentences.next_clause(reply, sentence[0].end, last.start)
        if split is None or "=" in reply[start : last.start]:
            return sentence
        is_aside = self._answers_better(
            (start, split[0]), (split[1], sentences.sentence_end(reply, last.end)), enough=2
        )
        return within(sentence, 0, split[0]) if is_aside else sentence

    def _stressed(self, earliest: int, last: Candidate[V]) -> Candidate[V] | None:
        """The one value in bold or in a headline, unless the reply works on from it or turns against it."""
        reply = self.reply
        stressed = []
        if earliest == 0:
            stressed = [each for each in self.between(0, 8)[:1] if asides.is_headline(reply, *each[:2])]
        for span in asides.bold_spans(reply, earliest, last.end + NEAR) if "**" in reply else ():
            near = self._standing(self.between(max(earliest, span[0] - 10), span[1]))
            inside = [each for each in near if each.end > span[0] and not self.is_aside(each)]
            if inside and asides.is_stressed(reply, span, (each := self.conclusion(inside)).start):
                stressed.append(each)
        stressed = [each for each in stressed if not self.is_incidental(each) or self.is_incidental(last)]
        if not stressed or any(each.value != stressed[0].value for each in stressed):
            return None
        chosen = stressed[-1]
        later = self.between(chosen.end, last.end)
        results = [each for each in later if asides.is_result(reply, each.start)]
        if (
            asides.turns(reply, chosen.end, last.start)
            or (results and results[-1].value != chosen.value and self.recurs(chosen, last.end))
            or any(self.is_denied(each) for each in later if each.value == chosen.value)
            or any(asides.concludes(reply, each.start) for each in (*later[-1:], *results[-1:]))
        ):
            return None
        return chosen

    def _last(
        self, earliest: int, ceiling: int | None = None, *, choosy: bool = False
    ) -> Candidate[V] | None:
        """The conclusion of the last sentence, from `earliest` on, that claims a candidate.

        If `choosy`, incidental ones do not count.
        """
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
            every = [*self.between(max(earliest, start - NEAR), start), *found] if is_cut else found
            # No denial runs on past a full stop, so the last sentence can be tried alone, and mostly settles it.
            tail = self._last_sentence(found) if len(found) > 2 else found
            for weighed in (tail, every) if len(tail) < len(found) else (every,):
                standing = self._standing(weighed)
                claimed = [each for each in standing if each.start >= start and not self.is_aside(each)]
                if choosy:
                    claimed = [each for each in claimed if not self.is_incidental(each)]
                if claimed:
                    break
            if len(claimed) < len(found):
                after, stands = claimed[-1].end if claimed else 0, set(map(start_of, standing))
                fallen = (each for each in found if each.start >= after and each.start not in stands)
                denied += [each.value for each in fallen if not asides.is_incidental(reply, each.start)]
            if claimed:
                chosen = self._of_main_clause(self._last_sentence(claimed))
                return None if chosen.value in denied else chosen
            start, end = reply.rfind("\n", 0, max(0, 2 * start - ceiling - NEAR)) + 1, start
        return None

    def _of_main_clause(self, sentence: Sequence[Candidate[V]]) -> Candidate[V]:
        """A sentence's conclusion, leaving out what the prompt gave, and a reason that trails it."""
        if len(sentence) > 1 and self.reply.prompt:
            sentence = [each for each in sentence[-20:] if not self.is_given(each)] or sentence
            sentence = self._in_focus(sentence)
        if len(sentence) == 1:
            return sentence[0]
        first = max(sentence[0].end, sentence[-1].start - 2 * NEAR)
        clause = asides.subordinate_clause(self.reply, first, sentence[-1].start)
        if clause is None:
            return self.conclusion(sentence)
        claim = self.conclusion(within(sentence, 0, clause))
        if asides.is_result(self.reply, sentence[-1].start) and not self.recurs(claim, sentence[-1].end):
            return self.conclusion(sentence)
        return claim

    def recurs(self, candidate: Candidate[V], end: int) -> bool:
        """Whether the value is used again. A check or a reason that never uses it is a new calculation."""
        return any(each.value == candidate.value for each in self.between(candidate.end, end)) or (
            asides.repeats_digits(self.reply, candidate.start, candidate.end, end)  # 18 / 2 is one candidate.
        )

    def _last_sentence(self, standing: Sequence[Candidate[V]]) -> Sequence[Candidate[V]]:
        index = len(standing) - 1
        while index and not sentences.has_stop(self.reply, standing[index - 1].end, standing[index].start):
            index -= 1
        return standing[index:]
