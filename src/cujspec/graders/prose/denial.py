"""The words right beside a span that deny it."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from cujspec.graders.prose.cues import Cue, excerpt
from cujspec.graders.prose.question import question_of
from cujspec.graders.prose.reply import Reply, by_wording

_Denied: TypeAlias = Literal["value", "action"] | None  # A value itself, or an action on it.

_REACH = 80
_TO_VALUE = r"{m}(?:(?:{option}|{about}){m})?[+~]?\Z"
# "not 5", "nothing was cancelled", "unable to refund $5"
_BEFORE = Cue(
    r"(?![\d ])(?:{denies_next}|(?P<clause>{denies_clause})|≠|!=|\\neq?|\\[bx]?cancel|<(?:s|del|strike)>)"
    + _TO_VALUE
)
_OPENS_CLAUSE = Cue(r"{clause}|(?<=but )|(?<=and )")
# No word leads up to a term of a sum, and this is far quicker to tell.
_IN_SUM = re.compile(r"(?:[\d)] ?[-+*/×] ?|[^!]= ?|<<|>>)\$?\Z")
_ACTION_BEFORE = Cue(r"(?![\d ]){fails_to}" + _TO_VALUE)
# "5 is wrong", "B can be ruled out", "5? No.", "$5 could not be refunded"
_AFTER = Cue(
    r"{m}(?:{denies_last}|[?？] *(?:{no}|{not})[.,!。]|[-–—:] *+[*_]*+{wrong}|(?<=\(){wrong}\)|[❌✗✘](?! *\w)"
    r"|(?P<action>(?:[a-z]{3,12} )?{failed}))"
)
_STRUCK = re.compile(r"(?<!~)~~[^\s~][^~\n]*+~~")
_NOR = Cue(r"{m},?{m}{nor}{m}{option}?{m}")


def is_denied(reply: Reply, start: int, end: int) -> bool:
    """Whether the words right beside `reply[start:end]` deny it."""
    denied = _denied_around(reply, start, end)
    return denied is not None and _denies_value(denied, reply)


def is_denied_before(reply: Reply, start: int) -> bool:
    return _denies_value(_denied_before(reply, start), reply)


def _denies_value(denied: _Denied, reply: Reply) -> bool:
    return denied == "value" or (denied == "action" and not question_of(reply.prompt).is_negative)


@by_wording
def _denied_around(reply: Reply, start: int, end: int) -> _Denied:
    before = _denied_before(reply, start)
    return before if before == "value" or end >= len(reply) else _denied_after(reply, start, end) or before


def _denied_before(reply: Reply, start: int) -> _Denied:
    if _IN_SUM.search(reply, start - 5, start):
        return None
    reach = start - _REACH if start > _REACH else 0
    reach = reply.rfind("\n", reach, start) + 1 or reach
    return _denied_by(*excerpt(reply, reach, start))


@lru_cache(maxsize=1024)  # Many replies lead up to their value in the same words.
def _denied_by(words: str, start: int, languages: tuple[str, ...]) -> _Denied:
    """What the words from `start` on deny of the value that follows them."""
    at = start
    while cue := _BEFORE[languages].search(words, at):
        if cue["clause"] is None or _OPENS_CLAUSE[languages].match(words, cue.start()):
            return "value"
        at = cue.start() + 1
    return "action" if _ACTION_BEFORE[languages].search(words, start) else None


def shares_denial(reply: Reply, first_end: int, second_start: int) -> bool:
    """Whether a denial of the first runs on to the second, as in "not 41 or 42"."""
    return bool(_NOR.fullmatch(reply, first_end, second_start))


def _denied_after(reply: Reply, start: int, end: int) -> _Denied:
    if after := _AFTER.match(reply, end, end + _REACH):
        return "action" if after["action"] else "value"
    is_struck = reply.find("~~", end, end + _REACH) >= 0 and any(
        each.start() < start < each.end()
        for each in _STRUCK.finditer(reply, max(0, start - _REACH), end + _REACH)
    )
    return "value" if is_struck else None
