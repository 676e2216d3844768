"""Writing a moment in other ways, and the moments next to it."""

from collections.abc import Iterator
from dataclasses import replace

from cujspec.graders.formats.date.days import Order, checked
from cujspec.graders.formats.date.moment import DAY, Clock, Moment
from cujspec.graders.formats.date.names import MONTHS, WEEKDAYS, ordinal


def written(moment: Moment) -> str:
    """The moment as "4 March 2024 at 14:30"."""
    month = MONTHS[moment.month - 1] if moment.month else None
    day = " ".join(str(part) for part in (moment.day, month, _year(moment)) if part)
    return " at ".join(filter(None, (day, moment.clock and _time(moment.clock))))


def spellings(moment: Moment, order: Order) -> Iterator[tuple[str, str]]:
    """Other ways to write it, each with how it differs."""
    at = f" at {_time(moment.clock)}" if moment.clock else ""
    year = f", {_year(moment)}" if moment.year else ""
    if moment.month and moment.day:
        month = MONTHS[moment.month - 1]
        yield written(moment), "with the day first"
        yield f"{month} {moment.day}{year}{at}", "with the month first"
        yield f"{month[:3]} {ordinal(moment.day)}{year}{at}", "with a short month and an ordinal"
    elif moment.month:
        yield f"{MONTHS[moment.month - 1][:3]} {_year(moment)}", "with a short month"
    if (day := moment.calendar_day) and day.year >= 1000:
        yield f"{day.isoformat()}{at}", "in ISO 8601"
        yield f"{WEEKDAYS[day.weekday()]}, {written(moment)}", "with its weekday"
        if order is not None:
            first, second = (day.day, day.month) if order == "dmy" else (day.month, day.day)
            yield f"{first:02}/{second:02}/{day.year}{at}", f"in figures, as {order}"
    if moment.clock:
        date = written(replace(moment, clock=None))
        yield f"{date} {_time(moment.clock, halves=True)}".strip(), "with am or pm"


def neighbours(moment: Moment) -> Iterator[tuple[Moment, str]]:
    """Moments that are certainly other ones, each with what it is."""
    year, month, day = moment.year, moment.month, moment.day
    changed = []
    if month and day:
        changed.append((checked(year, month, day + 1 if day < 28 else day - 1), "a day out"))
        if day != month:
            changed.append((checked(year, day, month), "the day and month swapped"))
    if month:
        changed.append((checked(year, month % 12 + 1, day), "another month"))
    if year and abs(year) > 1:
        changed.append((checked(year - 1, month, day) if month else Moment(year + 1), "a year out"))
    for other, what in changed:
        if not other.flaw:
            yield replace(other, clock=moment.clock), what
    if year and day:
        yield replace(moment, year=None), "no year"
        yield Moment(year, month), "no day"
    if clock := moment.clock:
        for seconds, what in ((60, "a minute out"), (DAY // 2, "am and pm swapped")):
            yield replace(moment, clock=clock._replace(seconds=(clock.seconds + seconds) % DAY)), what
        if moment.has_date:
            yield replace(moment, clock=None), "no time"


def _year(moment: Moment) -> str:
    if moment.year is None:
        return ""
    if moment.year < 0:
        return f"{-moment.year} BC"
    return f"{moment.year} AD" if moment.year < 1000 else str(moment.year)


def _time(clock: Clock, *, halves: bool = False) -> str:
    minutes, second = divmod(clock.seconds, 60)
    hour, minute = divmod(int(minutes), 60)
    rest = f":{minute:02}"
    if second:
        rest += f":{'0' * (second < 10)}{second:f}"
    time = f"{hour:02}{rest}"
    if halves:
        half = "pm" if hour >= 12 else "am"
        time = f"{hour % 12 or 12}{rest} {half}"
    if not clock.offsets:
        return f"{time} {clock.unknown_zone}".rstrip()
    hours, minutes_east = divmod(abs(clock.offsets[0]), 60)
    sign = "-" if clock.offsets[0] < 0 else "+"
    return f"{time} UTC{sign}{hours:02}:{minutes_east:02}"
