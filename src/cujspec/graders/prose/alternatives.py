"""The words that offer one answer beside another."""

import re
from functools import lru_cache

from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import LANGUAGES, Reply, by_wording

_REACH = 80
_BLANKS = r"(?>{markup}|[\r\n])*+"
# All that stands between two candidates, in "5, or maybe 6" and "5, but it could be 6".
_ALTERNATIVE = Cue(
    r"[^\n.!?。]{0,40}?[.?!。？！]{0,3}+[\s*_$)\]}]*+{offers}"
    r"(?>" + _BLANKS + r"(?:[,、:~≈]|{offer_filler}|{about}|{option}|[a-z] ?=)){0,8}+" + _BLANKS
)
# The same for "5 if it rains, and 6 otherwise".
_BY_CASE = Cue(r"[^\n.!?,;]{0,20}?{if}[^\n.!?]{1,80}?(?:[,;]| {and}| {but})(?P<else> {otherwise},?)?{m}")
_IN_OTHER_CASE = Cue(r"(?:\S+ ){1,3}(?:{otherwise}|{if})")
_RANGE = Cue("{m}{range_to}{m}")
_POSSIBLE_TOO = Cue(r"{m}{is_possible_too}")
# The start of a line that goes on from the one before: "- or maybe".
_CONTINUATION = Cue(r"(?: *[-•] )?{m}(?:\Z|{offers}|{but})")
_OR_BEFORE = Cue(r"{or}\Z")
# "5? 6?"
_GUESSES = re.compile(r"\? [^\s?]++\?")
# All that stands between two items: "5, 6", "A and option B".
_LISTED = Cue(r"{m}{closing}?(?:(?:[,;/&|、]|\r?\n *[-*•] ){m})?(?:{and}{m})?{option}?{m}")
# Around free text: "… or Lyon", "…. It could also be Lyon", "Lyon or …".
_OFFER_AFTER = Cue(
    r"{m}{closing}?(?:,?{m}(?={or}|{perhaps})|[.,;?!。？！]{0,3}+\s*+{m}(?!{perhaps}))"
    r"(?:{but},? )?{offers}(?!,? {no_offer})[, ]*+\S"
    r"|[^\n]{0,60}?{is_possible_too}"
)
_OFFER_BEFORE = Cue(r"\S[\s,(]*+(?:{or}|(?!{perhaps}){offers})(?>{m}(?:,|{offer_filler})){0,4}+{m}\Z")


@by_wording
def are_alternatives(reply: Reply, first_end: int, second_start: int) -> bool:
    """Whether the text between two candidates offers them as alternatives."""
    if second_start - first_end == 2 and _GUESSES.match(reply, first_end, second_start + _REACH):
        return True
    if second_start - first_end >= 2 * _REACH:
        return False
    if _ALTERNATIVE.fullmatch(reply, first_end, second_start) or _RANGE.fullmatch(
        reply, first_end, second_start
    ):
        return True
    by_case = _BY_CASE.fullmatch(reply, first_end, second_start)
    return bool(by_case and (by_case["else"] or _IN_OTHER_CASE.match(reply, second_start)))


def are_listed(reply: Reply, first_end: int, second_start: int) -> bool:
    """Whether only a comma, a slash, a space or "and" stands between two candidates."""
    return bool(_LISTED.fullmatch(reply, first_end, second_start))


def is_possible_too(reply: Reply, end: int) -> bool:
    """Whether "is also possible" follows a candidate."""
    return bool(_POSSIBLE_TOO.match(reply, end, end + _REACH))


def has_alternative(reply: Reply, start: int, end: int) -> bool:
    """Whether anything at all is offered beside a span of free text."""
    return bool(
        _OFFER_AFTER.match(reply, end, end + 2 * _REACH) or _OFFER_BEFORE.search(reply, start - _REACH, start)
    )


def continues(reply: Reply, line_break: int, start: int) -> bool:
    """Whether a candidate's line may carry on an "or" from the lines before it."""
    return follows_or(reply, line_break) or bool(_CONTINUATION.match(reply, line_break + 1, start))


def follows_or(text: str, start: int) -> bool:
    """Whether "or" stands right before a place, in any language."""
    return _ends_in_or(text[start - 12 if start > 12 else 0 : start].rstrip().rpartition(" ")[2])


@lru_cache(maxsize=4096)
def _ends_in_or(word: str) -> bool:
    return word[-1:].isalpha() and bool(_OR_BEFORE[LANGUAGES].search(word.lower()))
