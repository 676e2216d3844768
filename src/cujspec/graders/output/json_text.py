"""The JSON value that a text commits to."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, NoReturn

from cujspec import limits
from cujspec.data import Data, Numeral, integer
from cujspec.graders.prose import asides
from cujspec.graders.prose.alternatives import are_alternatives
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.sentences import sentence_start
from cujspec.graders.prose.statements import statements
from cujspec.patterns import LimitExceeded

_SCALAR = r"(?:-?[0-9][0-9.eE+-]*+|true|false|null)\s*+"
# What opens JSON, or an attempt at it, as against "[0, 1)", "[sic]" or "\frac{1}{2}".
_OPENER = re.compile(
    rf"""\{{\s*+(?:["'}}]|//|\w++\s*+:)                    # {{"a, {{'a, {{}}, {{// note, {{a:
    | \[\s*+(?:[\]\[{{"]                                   # [], [[, [{{, ["a
        | {_SCALAR}(?:,\s*+{_SCALAR})*+(?:\]|,\s*+[\]\[{{"]|,?\s*+\Z))  # [1, 2], [1, "a, or cut off""",
    re.VERBOSE,
)
# A string (which may be cut off), an opening bracket, a closing one, or a fence.
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|([\[{])|([\]}])|(```)')
_FENCE_MARK = re.compile(r"```\w*")
_FENCED = re.compile(r"```(?:\w*+[ \t\r]*+\n)?([^`]*+)```")
_OPENS_FENCE = re.compile(r"```\w*\s*\Z")
_STARTS_LINE = re.compile(r"(?:\A|\n)[ \t]*\Z")
_ENDS_LINE = re.compile(r"[ \t\r]*(?:\n|\Z)")
# Between two values: nothing but separators, "or", "alternatively".
_OFFERS_ANOTHER = re.compile(
    r"[\s,;/|]*\Z|\W*(?:or|otherwise|maybe|perhaps|possibly)\b"
    r"|.*\b(?:alternatively|alternative|option \w\b|(?:could|might|may) (?:also )?be)",
    re.IGNORECASE | re.DOTALL,
)
_CORRECTS = re.compile(r"\b(?:rather|actually|correct\w*|wait|final)\b", re.IGNORECASE)
# Words that bring in a value as an illustration, or as the answer to another question.
_ILLUSTRATES = re.compile(
    r"""\b(?:for[ ](?:example|instance)|e\.g)\b
    | \b(?:examples?|sample|schema|template|original|input[ ]was)\b[^,]*\Z   # The schema is
    | \A\W*if\b.*(?:\b(?:would|were|meant|want|prefer|need)|['’]d)\b         # If you meant the other one""",
    re.IGNORECASE | re.VERBOSE,
)
_GIVES = re.compile(r"\b(?:here|answer|result|output|fixed|updated|otherwise)\b", re.IGNORECASE)
_HAS_NO_ANSWER = re.compile(
    r"(?:\b(?:can|could|do)(?: ?not|n?['’]t)|\bunable to) (?:find|determine|know|tell|access|have|extract)\b",
    re.IGNORECASE,
)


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


def find_json(text: str) -> Found[Data] | None:
    """The value that a reply commits to, or None. Reasoning blocks must be gone already."""
    if found := whole_json(text):
        return found
    text = Reply(text)
    every = list(islice(spans(text), limits.REPLY_ITEMS + 1))
    if len(every) > limits.REPLY_ITEMS:
        raise LimitExceeded(f"the reply holds over {limits.REPLY_ITEMS:,} JSON values")
    if not every:
        return _lone_scalar(text)
    standing = _claimed(text, [span for span in every if not is_denied(text, span.start, span.end)])
    if not standing:
        return None
    at = _stated(text, standing)
    if at is None:
        at = _most_prominent(text, standing)
    # The same value may be given twice running: its rivals stand on either side of that run.
    for step in (-1, 1):
        here = at
        while 0 <= here + step < len(standing):
            first, second = sorted((standing[here], standing[here + step]), key=lambda span: span.start)
            if first.found and second.found and first.found.value == second.found.value:
                here += step
            elif _are_rivals(text, first, second):
                return None
            else:
                break
    return standing[at].found


def _claimed(text: Reply, standing: list[Span]) -> list[Span]:
    """Without the examples that follow a value, or that stand in for an answer which the reply lacks."""
    claimed: list[Span] = []
    has_value, start = False, 0
    for span in standing:
        gap = Reply(_FENCE_MARK.sub("", text[max(start, span.start - 400) : span.start]).rstrip())
        lead, start = gap[sentence_start(gap, len(gap)) :], span.end
        is_aside = (has_value or _HAS_NO_ANSWER.search(gap)) and _ILLUSTRATES.search(lead)
        if not is_aside or _CORRECTS.search(gap) or asides.concludes(gap, len(gap)) or _GIVES.search(lead):
            claimed.append(span)
            has_value = has_value or not (_is_short(span) or _ILLUSTRATES.search(lead))
    return claimed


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
                    corrected = _CORRECTS.search(text, span.end, max(span.end, standing[revised].start))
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


def _are_rivals(text: Reply, first: Span, second: Span) -> bool:
    if second.start - first.end > 200:
        return False
    gap = _FENCE_MARK.sub("", text[first.end : second.start])
    if _CORRECTS.search(gap) or (gap in ("", " ") and _is_short(second) and not _is_short(first)):
        return False
    return are_alternatives(text, first.end, second.start) or bool(_OFFERS_ANOTHER.match(gap))


def _lone_scalar(text: Reply) -> Found[Data] | None:
    """A number, string, boolean or null that is stated, or stands alone in the only fence."""
    for statement in islice(statements(text), 1):
        if found := whole_json(text[statement.start : statement.end].strip(" *`").removesuffix(".")):
            return found
    blocks = list(islice(_FENCED.finditer(text), 2))
    return whole_json(blocks[0][1]) if len(blocks) == 1 else None


def why_not_json(text: str) -> str:
    """Why `find_json` found nothing, for a verdict's explanation."""
    for span in islice(spans(text), limits.REPLY_ITEMS):
        if span.found is None:
            try:
                parse(text[span.start : span.end])
            except ValueError as error:
                return f"the reply's JSON is not valid: {error}"
    return "the reply commits to no single JSON value"
