"""The words that take an answer back, put another in its place, or stop to think again."""

import re
from typing import NamedTuple

from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.question import question_of
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.graders.prose.sentences import bare, sentence_end

REACH = 2000  # How far after an answer, and how far from the reply's end, a change of mind is looked for.
_AT_ONCE = 160
_MOST_AMENDMENTS = 10
_PAUSE = r"[\s,.:!…*—–、。！-]*+"
_HESITATION = r"(?:{hesitates}" + _PAUSE + ")"
# Straight after an answer: "5 apples. No, that is wrong".
_THAT_IS_WRONG = Cue(r"[^\n.!?,;。]{0,30}+[\s.!?,;…*_—–。！-]++" + _HESITATION + "{0,4}{that_is_wrong}")
# Anywhere after an answer: "scratch that", "I made a mistake".
_WITHDRAWN = Cue("{withdraws}")
_SUPPOSED = Cue(r"{if}(?: \w+){0,2} \Z")
# Up to where a new answer would stand: "Actually, it is".
_AMENDED = Cue(
    "(?:(?P<replaces>{replaces})|{corrects})"
    + _PAUSE
    + "(?:(?!{no})"
    + _HESITATION
    + "){0,3}(?P<verb>{it_is})?{m}(?:{option}{m})?"
)
_RESUMED = Cue(_PAUSE + _HESITATION + "{0,3}(?P<verb>{it_is})?:?{m}")
# A clause that opens with "wait" or the like, which may lead to a new answer or only to a check.
_DOUBT = Cue(r"{doubts}")
_OPENS_CLAUSE = Cue(r"{clause}|(?<=\bbut )|(?<=\*\*)")
_IT_IS_NOT = Cue("{it_is_not}{m}")
_REMARK = Cue(r"{comments}|.*{also}")
_RATES = Cue("{rates}(?= to | enough|{m}(?:[,.!]|\\Z))")
_MOST_WORDS = 6  # In free text that replaces an answer. More would be a remark on it.


class Amendment(NamedTuple):
    place: int  # Where the new answer would stand.
    is_announced: bool  # "It is" or "Correction:" leads up to it, and not only "actually".


class SecondThoughts(NamedTuple):
    """What the rest of a reply does with an answer. After a withdrawal, nothing else is looked for."""

    resumed: int | None  # Where it goes on, having withdrawn the answer.
    denials: tuple[int, ...] = ()
    amendments: tuple[Amendment, ...] = ()
    doubt: int | None = None


@by_wording
def second_thoughts(reply: Reply, end: int) -> SecondThoughts | None:
    """None if the reply has none about the answer that ends at `end`."""
    if (resumed := withdrawal(reply, end)) is not None:
        return SecondThoughts(resumed)
    found = _later_denials(reply, end), _amendments(reply, end, end + REACH), doubt(reply, end, end + REACH)
    return SecondThoughts(None, *found) if any(found) else None


def withdrawal(reply: Reply, end: int) -> int | None:
    """Where the reply goes on, if it takes back the answer that ends at `end`."""
    cues = list(_WITHDRAWN.finditer(reply, end, end + REACH + 80))
    if len(reply) > end + REACH:
        cues += _WITHDRAWN.finditer(reply, max(end + REACH, len(reply) - REACH))
    for cue in reversed(cues):
        if not _SUPPOSED.search(reply, cue.start() - 24, cue.start()):
            return cue.end()
    at_once = _THAT_IS_WRONG.match(reply, end, end + _AT_ONCE)
    return at_once.end() if at_once else None


def _amendments(reply: Reply, start: int, end: int) -> tuple[Amendment, ...]:
    """The last few, the last first."""
    cues = list(_AMENDED.finditer(reply, start, end))[-_MOST_AMENDMENTS:]
    return tuple([Amendment(cue.end(), bool(cue["verb"] or cue["replaces"])) for cue in reversed(cues)])


def doubt(reply: Reply, start: int, end: int) -> int | None:
    """Where the reply goes on, if it stops to think again."""
    for cue in _DOUBT.finditer(reply, start, end):
        if _OPENS_CLAUSE.match(reply, cue.start()):
            return cue.end()
    return None


def _later_denials(reply: Reply, start: int) -> tuple[int, ...]:
    """Where a candidate would stand after "it is not"."""
    return tuple(map(re.Match.end, _IT_IS_NOT.finditer(reply, start, start + _AT_ONCE)))


def replacement(reply: Reply, start: int, end: int) -> int | None:
    """Where the text stands that replaces a span of free text: `len(reply)` if it is only taken back."""
    said = bare(reply.folded[start:end])
    resumed = withdrawal(reply, end)
    for place, is_announced in _amendments(reply, resumed or end, end + REACH):
        stop = sentence_end(reply, place)
        text = bare(reply.folded[place:stop])
        is_long = text.count(" ") >= _MOST_WORDS + said.count(" ")
        is_remark = is_long or bool(_REMARK.match(reply, place, stop))
        if _RATES.match(reply, place, stop) and not _RATES.fullmatch(reply, start, start + len(said)):
            is_remark = is_remark or not question_of(reply.prompt).mentions(text)
        if is_announced and text and not is_remark and (resumed or text != said):
            return place
    if resumed is not None:
        goes_on = _RESUMED.match(reply, resumed)
        return goes_on.end() if goes_on and goes_on["verb"] else len(reply)
    is_denied = said and any(reply.folded.startswith(said, at) for at in _later_denials(reply, end))
    return len(reply) if is_denied else None
