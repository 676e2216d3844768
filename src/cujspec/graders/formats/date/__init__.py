"""The `date` format: the same date, or time where one is expected."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.formats.date.days import AMBIGUOUS
from cujspec.graders.formats.date.moment import Moment, agrees
from cujspec.graders.formats.date.scan import bare_numbers, scan, without_typesetting
from cujspec.graders.formats.date.spelling import neighbours, spellings, written
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Scanned
from cujspec.graders.prose.reply import Reply
from cujspec.options import option
from cujspec.patterns import match_end
from cujspec.verdict import Verdict
from cujspec.wording import quote

_LONGEST = 200  # No date alone is written longer.
# What may stand before a lone date.
_BEFORE = re.compile(r"[\s*_`\"'“‘(\[]*(?:(?:on|in|at)\s+)?(?:the\s+)?\**", re.IGNORECASE)
_LEAD_IN = re.compile(r"\b(?:(?:on|in|at) (?:the )?|the )\**$", re.IGNORECASE)
# And after it, with the year that `date` prints last.
_AFTER = re.compile(r"(?:(?<=:\d\d) \d{4}|(?<=[A-Z]{3}) \d{4})?[\s*_`\"'”’)\].!。]*")


@dataclass(frozen=True, kw_only=True)
class DateFormat(Format[Moment]):
    """The same date, or time where one is expected, however it is written."""

    type: ClassVar[str] = "date"
    noun: ClassVar[str] = "date"

    order: Literal["dmy", "mdy"] | None = option(
        "Whether 03/04/2024 has the day or the month first. Without it, such a date is no answer.", None
    )

    def read_expected(self, expected: Data, case: Case) -> Moment:
        text, subject = as_text(expected), f"the expected answer {quote(expected)}"
        found = _only(text, scan(text[:_LONGEST], 0, _LONGEST, self.order) or bare_numbers(text, 0, _LONGEST))
        if found is None:
            raise Unusable(
                f"{subject} is not a date or a time",
                "write it as 2024-03-04 or 14:30, use another grader `type`, or `exclude` the task",
            )
        if found.value.flaw == AMBIGUOUS:
            mend = "give the grader `order: dmy` or `order: mdy`, or write the date as 2024-03-04"
            raise Unusable(f"{subject} {AMBIGUOUS}, and there is no `order`", mend)
        if found.value.flaw:
            raise Unusable(f"{subject} {found.value.flaw}", "correct it, or `exclude` the task")
        if found.value.against_order:
            raise Unusable(f"{subject} does not fit `order: {self.order}`", "correct the date or the `order`")
        return found.value

    def read(self, text: str, case: Case) -> Found[Moment] | None:
        text = without_typesetting(text.strip())
        if len(text) > _LONGEST:
            return None
        candidates = scan(text, 0, len(text), self.order)
        # 1986 alone does not look like a date, but it is one where nothing else can be meant.
        if not candidates and (self.extract == "whole" or self.normalize):
            candidates = bare_numbers(text, 0, len(text))
        found = _only(text, candidates)
        return None if found is None or found.value.flaw else found

    def find(self, reply: str, case: Case) -> Found[Moment] | None:
        reply = Reply(without_typesetting(reply), case.prompt)
        every = scan(reply, 0, len(reply), self.order)
        days = [each for each in every if each.value.has_date]
        lone_times = [each for each in every if not each.value.has_date]
        time = _committed(reply, lone_times)
        day = _committed(reply, days or bare_numbers(reply, 0, len(reply)))
        if day is None:
            return None if days else time
        if lone_times and day.value.clock:
            # A second time may correct the first or be an alternative to it.
            last = _committed(reply, [each for each in every if each.value.clock])
            return day._replace(value=replace(day.value, clock=last.value.clock if last else None))
        if time and not day.value.clock:
            return Found(f"{day.text} {time.text}", replace(day.value, clock=time.value.clock), day.basis)
        return day

    def same(self, got: Moment, want: Moment) -> bool:
        return agrees(got, want)

    def compare(self, found: Found[Moment], want: Moment, typed: str) -> Verdict:
        if agrees(found.value, want):
            return Verdict("correct", answer=found.text, strict=found.text == typed)
        explanation = f"read as {written(found.value)}; expected {written(want)}"
        return Verdict("incorrect", answer=found.text, explanation=explanation)

    def variants(self, want: Moment, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        return spellings(want, self.order)

    def near_misses(self, want: Moment, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        return [(written(other), what) for other, what in neighbours(want)]

    def spell(self, want: Moment, typed: str, case: Case) -> str:
        return typed.strip()

    def denials(self, right: str, want: Moment) -> Iterable[str]:
        return (f"not {written(want)}",)

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterable[str]:
        return super().hedges(right.rstrip(".!。"), wrong, case)


def _only(text: str, candidates: Sequence[Candidate[Moment]]) -> Found[Moment] | None:
    """The one candidate, if the text holds nothing else."""
    if len(candidates) != 1:
        return None
    start, end, moment = candidates[0]
    alone = _BEFORE.fullmatch(text, 0, start) and _AFTER.fullmatch(text, end)
    return Found(text[start:end], moment) if alone else None


def _with_lead_in(reply: str, found: Candidate[Moment]) -> Candidate[Moment]:
    """With its "on", so that "not on" and "or on" stand right beside the candidate."""
    lead = _LEAD_IN.search(reply, max(0, found.start - 10), found.start)
    return found._replace(start=lead.start()) if lead else found


def _committed(reply: Reply, candidates: Sequence[Candidate[Moment]]) -> Found[Moment] | None:
    if not candidates:
        return None
    found = Scanned(reply, [_with_lead_in(reply, each) for each in candidates]).answer()
    if found is None or found.value.flaw:
        return None
    return found._replace(text=found.text[match_end(_BEFORE, found.text) :])
