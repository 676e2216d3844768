"""A date, a time or both, holding only what was written."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

DAY = 86_400


class Clock(NamedTuple):
    seconds: Decimal  # Since midnight.
    # Minutes east of UTC: none if no zone was written, several for a name such as ET or IST.
    offsets: tuple[int, ...] = ()
    unknown_zone: str = ""  # A zone whose offset is not known here. It is only ever itself.


@dataclass(frozen=True, slots=True)
class Moment:
    year: int | None = None  # Negative before the common era.
    month: int | None = None
    day: int | None = None
    clock: Clock | None = None
    # Why it names no one date, completing "the date …". It still counts as a candidate, so that
    # an earlier date in the reply is not taken in its place.
    flaw: str | None = None
    against_order: bool = field(default=False, compare=False)  # It can be read only against `order`.

    @property
    def has_date(self) -> bool:
        return self.year is not None or self.month is not None

    @property
    def calendar_day(self) -> date | None:
        if self.flaw or not (self.year and self.month and self.day) or self.year < 0:
            return None
        return date(self.year, self.month, self.day)


def agrees(got: Moment, want: Moment) -> bool:
    """Whether `got` states every part that `want` does, and the same."""
    if got.flaw:
        return False
    if want.clock is not None:
        if got.clock is None:
            return False
        ours, theirs = got.clock.offsets, want.clock.offsets
        named = got.clock.unknown_zone, want.clock.unknown_zone
        if (ours or named[0]) and (theirs or named[1]) and named[0] != named[1]:
            return False
        if ours and theirs and not set(ours) & set(theirs):
            return len(ours) == len(theirs) == 1 and _same_instant(got, got.clock, want, want.clock)
        if got.clock.seconds != want.clock.seconds:
            return False
    return want.year in (None, got.year) and want.month in (None, got.month) and want.day in (None, got.day)


def _same_instant(got: Moment, got_clock: Clock, want: Moment, want_clock: Clock) -> bool:
    apart = got_clock.seconds - want_clock.seconds - 60 * (got_clock.offsets[0] - want_clock.offsets[0])
    if not want.has_date:
        return apart % DAY == 0
    if got.calendar_day and want.calendar_day:
        return apart + (got.calendar_day - want.calendar_day).days * DAY == 0
    return apart == 0 and agrees(got, Moment(want.year, want.month, want.day))
