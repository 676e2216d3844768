"""Times of day in text, with their zones."""

import re
from collections.abc import Iterator
from decimal import Decimal

from cujspec.graders.formats.date.moment import DAY, Clock, Moment
from cujspec.graders.prose.candidates import Candidate

_ZONES = {
    "UTC": (0,), "GMT": (0,), "Z": (0,), "WET": (0,), "BST": (60,), "CET": (60,), "CEST": (120,),
    "EET": (120,), "EEST": (180,), "MSK": (180,), "SGT": (480,), "HKT": (480,), "JST": (540,),
    "KST": (540,), "AEST": (600,), "AEDT": (660,), "NZST": (720,), "NZDT": (780,), "HST": (-600,),
    "EST": (-300,), "EDT": (-240,), "CDT": (-300,), "MST": (-420,), "MDT": (-360,), "PST": (-480,),
    "PDT": (-420,), "AKST": (-540,), "AKDT": (-480,), "CST": (-360, 480), "IST": (330, 60, 120),
    "ET": (-300, -240), "CT": (-360, -300), "MT": (-420, -360), "PT": (-480, -420),
    "EASTERN": (-300, -240), "CENTRAL": (-360, -300), "MOUNTAIN": (-420, -360), "PACIFIC": (-480, -420),
}  # fmt: skip
_HALF = r"[ap](?:\.\s?m\b\.?|m\b)|in\sthe\s(?:morning|afternoon|evening)\b"
_GAP = r"[*_$]{0,2}\s?[*_]{0,2}"
# A named time or a clock time, and then its zone: an offset, a known name or an unknown one.
_TIME = re.compile(
    rf"""(?=[\dnm])(?:(?<![0-9a-z_:.])|(?<=[0-9]T))
    (?:(?P<named>(?:12(?::00)?\s)?(?:noon|midday|midnight))\b
      |(?P<hour>\d\d?)
       (?:(?::|h|\.(?=\d\d\s?[ap]\.?m\b))(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d{{1,9}})?))?(?!:?\d)
         |\so['’]clock|(?={_GAP}(?:{_HALF})))
       (?:{_GAP}(?P<half>{_HALF}))?)
    (?:(?:\s?(?:UTC|GMT)\s?|(?(second)\s?|(?:\s(?=\+)|(?=\+)|(?<=T\d\d:\d\d))))
       (?P<sign>[-+−])(?P<east>[01]?\d)(?::?(?P<east_minutes>[0-5]\d))?(?!:?\d)
      |\s?(?P<open>\()?(?P<zone>utc|gmt|[ecmp][sd]t|(?-i:{"|".join(_ZONES)}|Eastern|Central|Mountain|Pacific))\b
       (?:\s(?P<season>standard|daylight))?(?:\stime\b)?(?(open)\)?)
      |\s(?P<unknown>(?-i:[A-Z]{{2,4}}T|[A-Z][a-z]{{3,9}}/[A-Z]\w{{2,20}}))\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
# The "3 or" of "3 or 4 pm".
_HOUR_BEFORE = re.compile(r"(?<![\d:/-])\d\d?(?:\s?[-–]\s?|\s(?:or|to)\s)$")


def times(text: str, start: int, end: int) -> Iterator[Candidate[Moment]]:
    """The times of day in a span."""
    for found in _TIME.finditer(text, start, end):
        seconds = _seconds(found)
        if seconds is None:
            continue
        moment = Moment(clock=Clock(seconds, _offsets(found), found["unknown"] or ""))
        if found["half"] and _HOUR_BEFORE.search(text, max(start, found.start() - 8), found.start()):
            moment = Moment(clock=moment.clock, flaw="gives more than one time")
        yield Candidate(found.start(), found.end(), moment)


def _seconds(found: re.Match[str]) -> Decimal | None:
    if found["named"]:
        return Decimal(0 if found["named"].lower().endswith("t") else DAY // 2)
    hour, minute, second = int(found["hour"]), int(found["minute"] or 0), Decimal(found["second"] or 0)
    if half := (found["half"] or "").lower():
        after_noon = half.startswith("p") or half.endswith(("afternoon", "evening"))
        if hour > 12 and not after_noon:
            return None
        if hour <= 12:
            hour = hour % 12 + 12 * after_noon
    return hour * 3600 + minute * 60 + second if hour < 24 and minute < 60 and second < 60 else None


def _offsets(found: re.Match[str]) -> tuple[int, ...]:
    if found["sign"]:
        minutes = int(found["east"]) * 60 + int(found["east_minutes"] or 0)
        return (minutes,) if found["sign"] == "+" else (-minutes,)
    offsets = _ZONES.get((found["zone"] or "").upper(), ())
    if found["season"] and len(offsets) == 2:
        return (offsets[found["season"].lower() == "daylight"],)
    return offsets
