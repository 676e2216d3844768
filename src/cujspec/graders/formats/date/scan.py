"""The candidates in a reply: dates joined with their times, and marked where they are a range."""

import re
from dataclasses import replace

from cujspec.graders.formats.date.clocks import times
from cujspec.graders.formats.date.days import AMBIGUOUS, ERA, Order, checked, dates, with_weekday
from cujspec.graders.formats.date.moment import Moment, agrees
from cujspec.graders.formats.date.names import ENGLISH_MONTHS
from cujspec.graders.prose.candidates import Candidate

_SEVERAL = "gives more than one day"
# Between a date and its time, in either order.
_TO_TIME = re.compile(r"T|[*,]{0,3}\s{0,2}(?:(?:at|@|[-–—]|à|um|a las)\s)?\*{0,2}", re.IGNORECASE)
_TO_DATE = re.compile(r"[*,]{0,3}\s{1,2}(?:on\s)?(?:the\s)?\*{0,2}", re.IGNORECASE)
# These find the other end of "4 or 5 March", "March 4-5" and "March or April 2024".
_LINK = r"(?:\s?[-–/]\s?|,?\s(?:or|to|and|through|until)\s(?:(?:maybe|perhaps|possibly)\s)?(?:the\s)?)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAY_BEFORE = re.compile(rf"(?<![\w:/.-]){_DAY}{_LINK}$", re.IGNORECASE)
_DAY_AFTER = re.compile(rf"{_LINK}{_DAY}(?![\w:]|\s?[ap]\.?m\b)", re.IGNORECASE)
_OR_DAY_AFTER = re.compile(rf",?\s\(?or\s(?:the\s)?{_DAY}(?![\w:/-]|\s[a-z])", re.IGNORECASE)
_MONTH_BEFORE = re.compile(rf"\b(?:{'|'.join(ENGLISH_MONTHS)}){_LINK}$", re.IGNORECASE)
_YEAR_AFTER = re.compile(r"(?:,?\s\(?or\s|[–/])\d{4}(?![-/.]?\d)", re.IGNORECASE)
# Between two whole dates that are a range or a list, unless one was changed to the other.
_RANGE = re.compile(
    r"\s?[-–/]\s?|\s(?:and|to|through|until)\s(?:the\s)?|,?\r?\n(?:[-*•] |\d[.)] )?", re.IGNORECASE
)
_CHANGED = re.compile(
    r"\b(?:moved|changed|rescheduled|postponed|pushed|shifted|delayed|extended)\b", re.IGNORECASE
)
# A date that another is counted from, or is only bounded by.
_UNIT = r"(?:second|sec|minute|min|hour|hr|(?:week|work)?day|night|week|fortnight|month|year|decade)s?"
_THE = r"\**\s\**(?:the\s)?\**$"
_COUNTED_FROM = re.compile(
    rf"""\b(?:before|after|prior[ ]to|subsequent[ ]to|ahead[ ]of|eve[ ]of|(?<!the[ ])(?:following|preceding)
    | (?<!no[ ])(?<!not[ ])(?:later|earlier|sooner)[ ]than                  # later than 4 March
    | (?:half|quarter|five|ten|twenty|\d\d?)[ ]past                         # ten past 14:00
    | {_UNIT}\**[ ](?:(?:on[ ]|back[ ]|away[ ])?from|past|beyond|since)     # two days from 4 March
    | add(?:s|ed|ing)?[ ](?:\S+[ ]){{1,3}}{_UNIT}[ ]to                      # add two days to 4 March
    ){_THE}""",
    re.IGNORECASE | re.VERBOSE,
)
# "Ten minutes to 14:30", unless something was moved by that much.
_SHORT_OF = re.compile(rf"\b(?:minutes?|mins?|quarter|five|ten|twenty) (?:to|till?){_THE}", re.IGNORECASE)
_MOVED_BY = re.compile(rf"\b(?:by|forward|back) (?:\S+ ){{1,3}}to{_THE}", re.IGNORECASE)
# In "4 March - 30 days after the order", the dash is no minus.
_OFFSET = re.compile(
    rf"\**,? ?(?:[+−]|plus |minus |less |(?P<dash>[-–]))\s?(?:\d+ ?|(?:[\w-]+ ){{1,3}}){_UNIT}\b"
    r"(?(dash)(?! [a-z]))",
    re.IGNORECASE,
)
_RESTATED = re.compile(r"\**\s?(?:\(|,?\s(?:i\.e\.|that is),?\s)")
# A year, with a month and day (20240304) or an era, that is no part of a price, a code or a range.
_BARE = re.compile(
    rf"(?<![\w$€£#.,/:-])([12]\d{{3}})(?:([01]\d)([0-3]\d)|[*]{{0,2}}\s?({ERA}))?(?![\w%]|[-.,/:]\d|–\d\d\b)"
)
# Typesetting that may stand inside a date or a time, and what it reads as.
_TYPESET = (
    (re.compile(r"\\(?:text|textrm|mathrm)\{([^{}\n]{1,40})\}"), r"\1"),
    (re.compile(r"(?<=\d)(?:<sup>|\$?\^\{?|\\textsuperscript\{)(st|nd|rd|th)(?:</sup>|\}\$?)?"), r"\1"),
    (re.compile(r"\{([:,])\}"), r"\1"),
    (re.compile(r" ?(?:\\[,; ]|&nbsp;) *| {2}(?=[apAP]\.?[mM]\b)"), " "),
)


def without_typesetting(text: str) -> str:
    """The text with 2{:}30\\text{ pm} as 2:30 pm, and 20<sup>th</sup> as 20th."""
    if any(mark in text for mark in "\\<^{&"):
        for pattern, plain in _TYPESET:
            text = pattern.sub(plain, text)
    return text


def scan(text: str, start: int, end: int, order: Order) -> list[Candidate[Moment]]:
    """The dates and times in a span, in order. A time beside a date is part of it."""
    days = [_alone(text, start, end, each) for each in dates(text, start, end, order)]
    every = sorted([*days, *times(text, start, end)], key=lambda each: each.start)
    joined: list[Candidate[Moment]] = []
    for each in every:
        if not joined:
            joined.append(each)
            continue
        last = joined[-1]
        if each.start < last.end:
            continue
        if whole := _date_with_time(text, last, each):
            joined[-1] = whole
        elif clear := _clearer(text, last, each):
            joined[-1] = clear
        elif _is_range(text, last, each):
            joined[-1] = _range(last, each)
        elif each.value.has_date and not each.value.flaw and agrees(last.value, each.value):
            joined.append(each._replace(value=last.value))  # The same date again, in short.
        else:
            joined.append(each)
    return _unbounded(text, joined)


def bare_numbers(text: str, start: int, end: int) -> list[Candidate[Moment]]:
    """Years, and dates as 20240304. They count only in a reply that has no other date."""
    if any(dates(text, start, end, None)):
        return []
    years: list[Candidate[Moment]] = []
    for found in _BARE.finditer(text, start, end):
        year = -int(found[1]) if (found[4] or "").startswith("B") else int(found[1])
        moment = checked(year, int(found[2]), int(found[3])) if found[2] else Moment(year)
        each = Candidate(*found.span(), moment)
        if years and _is_range(text, years[-1], each):
            each = _range(years.pop(), each)
        years.append(each)
    return _unbounded(text, years)


def _range(first: Candidate[Moment], second: Candidate[Moment]) -> Candidate[Moment]:
    return Candidate(first.start, second.end, replace(second.value, flaw="is a range or a list"))


def _unbounded(text: str, found: list[Candidate[Moment]]) -> list[Candidate[Moment]]:
    return [each for each in found if not _is_counted_from(text, each)]


def _is_counted_from(text: str, found: Candidate[Moment]) -> bool:
    lead = max(0, found.start - 48), found.start
    if _COUNTED_FROM.search(text, *lead) or _OFFSET.match(text, found.end):
        return True
    is_short_of = not found.value.has_date and _SHORT_OF.search(text, *lead)
    return bool(is_short_of and not (_CHANGED.search(text, *lead) or _MOVED_BY.search(text, *lead)))


def _alone(text: str, start: int, end: int, found: Candidate[Moment]) -> Candidate[Moment]:
    """The date with its weekday, flawed if it is one end of "4 or 5 March" or the like."""
    near = max(start, found.start - 28)
    if (
        (text[found.start].isdecimal() and _DAY_BEFORE.search(text, near, found.start))
        or (found.value.day is None and _MONTH_BEFORE.search(text, near, found.start))
        or (found.value.year is None and _DAY_AFTER.match(text, found.end, end))
        or _OR_DAY_AFTER.match(text, found.end, end)
        or _YEAR_AFTER.match(text, found.end, end)
    ) and not _CHANGED.search(text, max(start, found.start - 60), found.start):
        return found._replace(value=replace(found.value, flaw=_SEVERAL))
    return with_weekday(text, start, end, found)


def _date_with_time(
    text: str, first: Candidate[Moment], second: Candidate[Moment]
) -> Candidate[Moment] | None:
    for day, time, link in ((first.value, second.value, _TO_TIME), (second.value, first.value, _TO_DATE)):
        if day.day and not day.clock and not time.has_date and link.fullmatch(text, first.end, second.start):
            return Candidate(first.start, second.end, replace(day, clock=None if time.flaw else time.clock))
    return None


def _clearer(text: str, first: Candidate[Moment], second: Candidate[Moment]) -> Candidate[Moment] | None:
    """Of one date written twice, as "March 4, 2024 (03/04/2024)", the spelling that is not ambiguous."""
    for vague, clear in ((first.value, second), (second.value, first)):
        parts = {(vague.year, vague.month, vague.day), (vague.year, vague.day, vague.month)}
        is_same = (clear.value.year, clear.value.month, clear.value.day) in parts
        if vague.flaw == AMBIGUOUS and is_same and _RESTATED.fullmatch(text, first.end, second.start):
            return clear
    return None


def _is_range(text: str, first: Candidate[Moment], second: Candidate[Moment]) -> bool:
    return bool(
        first.value.has_date == second.value.has_date
        and _RANGE.fullmatch(text, first.end, second.start)
        and not agrees(first.value, second.value)
        and not _CHANGED.search(text, max(0, first.start - 60), first.start)
    )
