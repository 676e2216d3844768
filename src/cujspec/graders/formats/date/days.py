"""Calendar dates in text. Nothing is guessed, and nothing comes from today."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Literal, TypeAlias

from cujspec.graders.formats.date.moment import Moment
from cujspec.graders.formats.date.names import DAY_WORDS, ENGLISH_MONTHS, OTHER_MONTHS, WEEKDAYS
from cujspec.graders.prose.candidates import Candidate

Order: TypeAlias = Literal["dmy", "mdy"] | None

AMBIGUOUS = "can be read with the day or the month first"
_PIVOT = 69  # As in POSIX: 69 to 99 are in the 1900s, and 00 to 68 in the 2000s.

_GAP = r"[^\S\n]{1,3}"
_MONTH = rf"(?:{'|'.join(sorted(ENGLISH_MONTHS, key=len, reverse=True))})(?![a-z])"
_DAY_WORD = "|".join(word.replace("-", "[- ]") for word in DAY_WORDS)
# A day of the month, and not the start of a time, a larger number or a percentage.
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{_DAY_WORD})(?![a-z\d]|[:.]\d\d(?!\d)|,\d{{3}}(?!\d)|\s?[ap]\.?m\b|%)"
ERA = r"(?:B\.?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?)(?![a-z])"
# A short number is a year only with an era, or where no noun follows: "on May 4, 200 people came".
_YEAR = (
    rf"(?:\d{{1,4}}\s?{ERA}|AD\s\d{{1,4}}(?!\d)|\d{{4}}(?![\ds]|[.,]\d{{3}})|['’]\d\d(?!\d)"
    r"|\d{3}(?![\w%]|[.,:]\d|\s(?!(?:and|or|in|at|is|was|when|by|to)\b)[a-z]))"
)
_TO_YEAR = rf"(?:[.*]{{0,2}},?\*{{0,2}}{_GAP}(?:of{_GAP})?\*{{0,2}}|,)"
_SHAPES = {
    "iso": r"(?P<y>\d{4})(?P<s>[-/.‑–])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?!\d|(?P=s)\d)",  # 2024-03-04
    "compact": r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?=T\d)",  # 20240304T1430
    "cjk": r"(?:(?P<y>\d{4})\s?[年년]\s?)?(?P<m>\d\d?)\s?[月월](?:\s?(?P<d>\d\d?)\s?[日일号])?",  # 2024年3月4日
    "numeric": r"(?P<d>\d\d?)(?P<s>[-/.‑–])(?P<m>\d\d?)(?P=s)(?P<y>\d{4}|\d\d)(?!\d|(?P=s)\d)",  # 4/3/2024
    "joined": rf"(?P<d>\d\d?)(?P<s>[-/.]?)(?P<m>{_MONTH})(?P=s)(?P<y>\d{{4}}|\d\d)(?!\d)",  # 4-Mar-24
    "joinedmonth": rf"(?P<m>{_MONTH})[-/](?P<d>\d\d?)[-/](?P<y>\d{{4}})(?!\d)",  # Mar-4-2024
    "yearfirst": rf"(?P<y>\d{{4}})[-/ ](?P<m>{_MONTH})[-/ ](?P<d>\d\d?)(?![\w:]|,?\s\d{{4}})",  # 2024 March 4
    # As `date` prints it, with the year after the time.
    "unix": rf"(?P<m>{_MONTH}){_GAP}(?P<d>\d\d?)(?=\s\d\d:\d\d:\d\d\s(?:[A-Z]{{3,4}}\s)?(?P<y>\d{{4}})\b)",
    # 4 de marzo de 2024
    "other": rf"(?P<d>\d\d?)(?:\.|er|º)?{_GAP}(?:de{_GAP})?(?P<m>{'|'.join(OTHER_MONTHS)})"
    rf"{_GAP}(?:del?{_GAP})?(?P<y>\d{{4}})(?!\d)",
    "dayfirst": rf"(?P<d>{_DAY}){_GAP}(?:(?:day{_GAP})?of{_GAP})?(?P<m>{_MONTH})"  # 4th of March 2024
    rf"(?:{_TO_YEAR}(?P<y>{_YEAR})|(?!\.?{_GAP}{_DAY}))",
    "monthfirst": rf"(?P<m>{_MONTH})\.?{_GAP}(?:the{_GAP})?(?P<d>{_DAY})(?!\s?{ERA})"  # March 4, 2024
    rf"(?:{_TO_YEAR}(?P<y>{_YEAR}))?",
    "month": rf"(?P<m>{_MONTH})(?:{_TO_YEAR}|-)(?P<y>{_YEAR})",  # March 2024
    "isomonth": r"(?P<y>\d{4})[-/](?P<m>0[1-9]|1[0-2])(?![-/.]?\d)",  # 2024-03
    "slashmonth": r"(?P<m>0?[1-9]|1[0-2])/(?P<y>[12]\d{3})(?![-/.]?\d)",  # 3/2024
}
# Any of the shapes. Group names cannot repeat, so each takes its shape's name as a prefix: iso_y.
_DATE = re.compile(
    r"(?=[\dadefjmnost])(?<![a-z\d_])(?<!\d[.,:/])"
    + rf"(?=\d|{'|'.join(sorted({name[:3] for name in (*ENGLISH_MONTHS, *DAY_WORDS)}))})(?:"
    + "|".join(
        f"(?P<{name}>" + re.sub(r"\(\?P([<=])", rf"(?P\1{name}_", shape) + ")"
        for name, shape in _SHAPES.items()
    )
    + ")",
    re.IGNORECASE,
)
# Every shape has one of these, and most text is far quicker to search for them.
_MONTH_STARTS = frozenset(name[:3] for name in (*ENGLISH_MONTHS, *OTHER_MONTHS, "月", "월"))
_FIGURES = re.compile(r"\d[-/.‑–T]\d")
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|r|rs|rsday|urday)?\b\.?"
_WEEKDAY_BEFORE = re.compile(rf"\b{_WEEKDAY},?\s(?:the\s)?$", re.IGNORECASE)
_WEEKDAY_AFTER = re.compile(rf"\s\((?:a\s)?{_WEEKDAY}\)", re.IGNORECASE)
_WEEKDAYS = tuple(name[:3].lower() for name in WEEKDAYS)


def dates(
    text: str, start: int, end: int, order: Order, *, sure: bool = False
) -> Iterator[Candidate[Moment]]:
    """The dates in a span. With `sure`, not the forms that are often something else, as 2010-11."""
    lowered = text[start:end].lower()
    if not any(each[0] in lowered and each in lowered for each in _MONTH_STARTS) and not _FIGURES.search(
        text, start, end
    ):
        return
    for found in _DATE.finditer(text, start, end):
        shape = found.lastgroup
        if sure and shape in ("isomonth", "slashmonth", "cjk"):
            continue
        year, month = found[f"{shape}_y"], found[f"{shape}_m"]
        day = found.groupdict().get(f"{shape}_d")
        if shape == "numeric" and day:
            if len(year) == 2 and order is None and found["numeric_s"] == ".":
                continue  # A version number.
            moment = _numeric(int(day), int(month), year, order)
        elif not year and (not day or (month in ("may", "march") and _is_verb(text, found))):
            continue
        else:
            moment = checked(_year(year), _month(month), _day(day))
        yield Candidate(found.start(), found.end(), moment)


def with_weekday(text: str, start: int, end: int, found: Candidate[Moment]) -> Candidate[Moment]:
    """The date widened over a weekday beside it, which must not contradict it."""
    named = _WEEKDAY_BEFORE.search(text, max(start, found.start - 16), found.start)
    named = named or _WEEKDAY_AFTER.match(text, found.end, end)
    if named is None or named[0].startswith(("sat ", "sun ", "wed ")):
        return found
    moment, day = found.value, found.value.calendar_day
    # Before 1753 a weekday may be that of the Julian calendar.
    if day and day.year >= 1753 and _WEEKDAYS[day.weekday()] != named[1].casefold():
        moment = replace(moment, flaw="names a weekday that it does not fall on")
    return Candidate(min(found.start, named.start()), max(found.end, named.end()), moment)


def checked(year: int | None, month: int, day: int | None) -> Moment:
    try:
        date(year if year and year > 0 else 2000, month, 1 if day is None else day)
    except ValueError:
        return Moment(year, month, day, flaw="is not in the calendar")
    return Moment(year, month, day)


def _is_verb(text: str, found: re.Match[str]) -> bool:
    """As in "all 4 may apply"."""
    return found.lastgroup == "dayfirst" and text[found.end() : found.end() + 2].lstrip(" ").isalpha()


def _numeric(first: int, second: int, year: str, order: Order) -> Moment:
    day_first, month_first = checked(_year(year), second, first), checked(_year(year), first, second)
    if order is not None:
        stated, other = (day_first, month_first) if order == "dmy" else (month_first, day_first)
        return replace(other, against_order=True) if stated.flaw and not other.flaw else stated
    if len(year) == 2 or not (day_first.flaw or month_first.flaw or first == second):
        return replace(day_first, flaw=AMBIGUOUS)
    return month_first if day_first.flaw else day_first


def _year(written: str | None) -> int | None:
    if not written:
        return None
    number = int("".join(filter(str.isdecimal, written)))
    if len(written.lstrip("'’")) == 2:
        return number + (1900 if number >= _PIVOT else 2000)
    return -number if "b" in written.lower() else number


def _month(written: str) -> int:
    if written.isdecimal():
        return int(written)
    # Matching without case also admits such letters as ſ and İ, which name no month.
    return ENGLISH_MONTHS.get(written.lower()) or OTHER_MONTHS.get(written.lower(), 0)


def _day(written: str | None) -> int | None:
    if not written:
        return None
    digits = "".join(filter(str.isdecimal, written))
    return int(digits) if digits else DAY_WORDS.get(written.lower().replace(" ", "-"), 0)
