"""The JSON value that a text commits to."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, NoReturn

from cujspec import limits
from cujspec.data import Data, Numeral, integer
from cujspec.graders.prose import remarks
from cujspec.graders.prose.alternatives import are_alternatives, is_possible_too
from cujspec.graders.prose.asides import is_incidental, is_unasserted
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.retraction import replacement
from cujspec.graders.prose.spans import basis_of, last_claim, stance
from cujspec.graders.prose.statements import is_picked, statements
from cujspec.patterns import LimitExceeded, lazy

_SCALAR = r"(?:-?[0-9][0-9.eE+-]*+|true|false|null)\s*+"
# What opens JSON, or an attempt at it, as against "[0, 1)", "[sic]" or "\frac{1}{2}".
_OPENER = lazy(
    rf"""\{{\s*+(?:["'}}]|//|\w++\s*+:)                    # {{"a, {{'a, {{}}, {{// note, {{a:
    | \[\s*+(?:[\]\[{{"]                                   # [], [[, [{{, ["a
        | {_SCALAR}(?>,\s*+{_SCALAR})*+(?:\]|,\s*+[\]\[{{"]|,?\s*+\Z))  # [1, 2], [1, "a, or cut off""",
    re.VERBOSE,
)
# A string (which may be cut off), an opening bracket, a closing one, or a fence.
_TOKEN = lazy(r'"(?>[^"\\\n]++|\\.)*+"?|([\[{])|([\]}])|(```)')
_FENCE_MARK = lazy(r"```\w*")
_FENCED = lazy(r"```(?:\w*+[ \t\r]*+\n)?([^`]*+)```")
_OPENS_FENCE = lazy(r"```\w*\s*\Z")
_CLOSES_FENCE = lazy(r"\s*+```")
_STARTS_LINE = lazy(r"(?:\A|\n)[ \t]*\Z")
_ENDS_LINE = lazy(r"[ \t\r]*(?:\n|\Z)")
_LONGEST_LEAD_IN = 200


def _members(pairs: list[tuple[str, Data]]) -> dict[str, Data]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if repr(value) != repr(members[key]):
                raise ValueError(f"the key {json.dumps(key[:40])} has two values")
    return members


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(
    parse_float=Numeral, parse_int=integer, parse_constant=_no_constant, object_pairs_hook=_members
)


def parse(text: str) -> Data:
    """Parse JSON with exact numbers. A key with two values is a ValueError, like any other fault."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise LimitExceeded("the JSON is nested too deeply") from None


def whole_json(text: str) -> Found[Data] | None:
    """The value of a text that is JSON and nothing else."""
    text = text.strip().removeprefix("\ufeff")
    try:
        return Found(text, parse(text))
    except ValueError:
        return None


class Span(NamedTuple):
    """An outermost object or array in a text."""

    start: int
    end: int
    found: Found[Data] | None  # None if it is malformed or cut off.


def spans(text: str) -> Iterator[Span]:
    """The outermost objects and arrays. What stands inside a broken one is never a value of its own."""
    if "{" not in text and "[" not in text:
        return
    end = 0
    while opener := _OPENER.search(text, end):
        start, end = opener.start(), _end_of(text, opener.start())
        found = whole_json(text[start:end])
        if found or '"' in text[start:end] or ":" in text[start:end]:
            yield Span(start, end, found)


def _end_of(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.lastindex == 1:
            depth += 1
            if depth > limits.NESTING:
                raise LimitExceeded(f"the JSON is nested over {limits.NESTING} levels deep")
        elif token.lastindex == 2:
            depth -= 1
            if depth == 0:
                return token.end()
        elif token.lastindex == 3:
            return token.start()
    return len(text)


def find_json(text: str, prompt: str = "") -> Found[Data] | None:
    """The value that a reply commits to, or None. Reasoning blocks must be gone already."""
    if found := whole_json(text):
        return Found(found.text, found.value, "stated")
    reply = Reply(text, prompt)
    every = list(islice(spans(reply), limits.REPLY_ITEMS + 1))
    if len(every) > limits.REPLY_ITEMS:
        raise LimitExceeded(f"the reply holds over {limits.REPLY_ITEMS:,} JSON values")
    if not every:
        return _lone_scalar(reply)
    standing = _claimed(reply, every)
    if not standing:
        return None
    at = _stated(reply, standing)
    if at is None:
        at = _most_prominent(reply, standing)
    if (place := replacement(reply, *_with_fence(reply, standing[at]))) is not None:
        at = next((index for index, span in enumerate(standing) if span.end > place), None)
    if at is None or (found := standing[at].found) is None or _has_rival(reply, standing, at):
        return None
    start, end = _with_fence(reply, standing[at])
    taken_as = stance(reply, start, end, hedges=False)
    if taken_as != "claimed" and not (
        taken_as in ("declined", "cut off") and _is_delivered(reply, start, end)
    ):
        return None
    return Found(found.text, found.value, basis_of(reply, start, end))


def _is_delivered(reply: Reply, start: int, end: int) -> bool:
    """Whether a block opens the reply on lines of its own, so that all after it is a note on it."""
    is_block = _STARTS_LINE.search(reply, max(0, start - 40), start) and _ENDS_LINE.match(reply, end)
    if not is_block or start > _LONGEST_LEAD_IN or remarks.sets_to_work(reply, end):
        return False
    lead_in = reply[:start].strip()
    return not lead_in or ("\n" not in lead_in and not remarks.lacks_answer(Reply(lead_in)))


def _with_fence(text: str, span: Span) -> tuple[int, int]:
    opening = _OPENS_FENCE.search(text, max(0, span.start - 40), span.start)
    closing = _CLOSES_FENCE.match(text, span.end)
    return (opening.start(), closing.end()) if opening and closing else (span.start, span.end)


def _has_rival(reply: Reply, standing: list[Span], at: int) -> bool:
    """The same value may be given twice running: its rivals stand on either side of that run."""
    for step in (-1, 1):
        here = at
        while 0 <= here + step < len(standing):
            first, second = sorted((standing[here], standing[here + step]), key=lambda span: span.start)
            if first.found and second.found and first.found.value == second.found.value:
                here += step
            elif _are_rivals(reply, first, second):
                return True
            else:
                break
    return False


def _claimed(reply: Reply, every: list[Span]) -> list[Span]:
    """Without what is denied, and the examples that follow a value or stand in for one that the reply lacks."""
    claimed: list[Span] = []
    has_value, start = False, 0
    for span in every:
        if is_denied(reply, span.start, span.end) or is_unasserted(reply, span.start, span.end):
            continue
        lead = Reply(_FENCE_MARK.sub("", reply[max(start, span.start - 400) : span.start]).rstrip())
        start, is_example = span.end, remarks.illustrates(lead)
        if not (is_example and (has_value or remarks.lacks_answer(lead))):
            claimed.append(span)
            has_value = has_value or not (_is_short(span) or is_example)
    return [span for span in claimed if not is_incidental(reply, span.start)] or claimed


def _stated(text: Reply, standing: list[Span]) -> int | None:
    """The value that the last explicit statement gives, unless a later one revises it."""
    for statement in statements(text):
        if any(span.start < statement.start < span.end for span in standing):
            continue
        for at, span in enumerate(standing):
            if span.start >= statement.start:
                lead = text[statement.start : min(span.start, statement.start + 200)]
                if not _FENCE_MARK.sub("", lead).strip(" \t\r\n*_`$:"):
                    revised = _revision(standing, at)
                    corrected = remarks.revises(text, span.end, standing[revised].start)
                    return revised if corrected else at
                break
    return None


def _is_short(span: Span) -> bool:
    """Whether it may be a citation, or brackets that are only being talked about."""
    return span.end - span.start <= len("[123]")


def _most_prominent(text: str, standing: list[Span]) -> int:
    """The last value that is set apart, so that a citation "[1]" after the answer is not taken for it."""

    def prominence(at: int) -> tuple[int, int]:
        span = standing[at]
        before = text[max(0, span.start - 40) : span.start]
        if _OPENS_FENCE.search(before) or (_STARTS_LINE.search(before) and _ENDS_LINE.match(text, span.end)):
            return 2, at
        return int(not _is_short(span)), at

    return _revision(standing, max(range(len(standing)), key=prominence))


def _revision(standing: list[Span], at: int) -> int:
    """The last value that restates the one at `at`: an object with its keys, or a like array."""

    def shape(span: Span) -> object:
        value = span.found and span.found.value
        if isinstance(value, list):
            return _is_short(span), [type(item) for item in value[:1]]
        return set(value) if value else None

    wanted = shape(standing[at])
    later = range(len(standing) - 1, at, -1)
    return next((each for each in later if wanted and shape(standing[each]) == wanted), at)


def _are_rivals(reply: Reply, first: Span, second: Span) -> bool:
    if is_picked(reply, first.end) and is_picked(reply, second.end):
        return True
    if second.start - first.end > 200 or remarks.revises(reply, first.end, second.start):
        return False
    gap = _FENCE_MARK.sub("", reply[first.end : second.start])
    if gap in ("", " ") and _is_short(second) and not _is_short(first):
        return False
    if are_alternatives(reply, first.end, second.start) or is_possible_too(reply, second.end):
        return True
    return remarks.offers_another(Reply(gap))


def _lone_scalar(reply: Reply) -> Found[Data] | None:
    """A number, string, boolean or null that is stated, or stands alone in the only fence."""
    if claim := last_claim(reply):
        said = reply[claim.start : claim.end].strip(" *`").removesuffix(".")
        found = whole_json(said[1:-1] if said[:1] + said[-1:] == "<>" else said)
        if found or claim.start == claim.end:
            return found and found._replace(basis=claim.basis)
    blocks = list(islice(_FENCED.finditer(reply), 2))
    if len(blocks) != 1 or stance(reply, *blocks[0].span()) != "claimed":
        return None
    found = whole_json(blocks[0][1])
    return found and found._replace(basis=basis_of(reply, *blocks[0].span()))


def why_not_json(text: str) -> str:
    """Why `find_json` found nothing, for a verdict's explanation."""
    for span in islice(spans(text), limits.REPLY_ITEMS):
        if span.found is None:
            try:
                parse(text[span.start : span.end])
            except ValueError as error:
                return f"the reply's JSON is not valid: {error}"
    return "the reply commits to no single JSON value"
