"""Looking for answers anywhere in a reply, as whole words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cujspec.graders.formats.text.lexicon import ARTICLES, CURRENCIES, LEAD_INS, POSSESSIVES, TITLES, unit_key
from cujspec.graders.formats.text.matching import forms, match_at, reply_forms
from cujspec.graders.formats.text.notation import keeps_meaning
from cujspec.graders.formats.text.phrase import Phrase
from cujspec.graders.formats.text.targets import QUALIFIER, WEEKDAY_KEYS, Target

# What follows these words where they are no answer: "I think", "no idea".
_IDIOMS: dict[tuple[str, ...], re.Pattern[str]] = {
    ("i",): re.compile(r"['’]| (?!is\b|and\b|or\b)[a-z]"),
    ("no",): re.compile(r" (?:idea|clue|way|one|longer|information|access|means|matter|problem)\b"),
}
_BEFORE_ANSWER = ARTICLES | LEAD_INS | TITLES | POSSESSIVES
# The 2 of a heading "Step 2:" is no answer.
_HEADING_WORD = re.compile(r"(?:\A|\n)[#*_ ]*(?:step|part|stage|case|question|section|method) \Z", re.I)
_HEADS_TEXT = re.compile(r"[*_]*+(?:[:.)]|[ \r]*+\n| [-–—])[\s*_]*+\S")
# "It is 7 [5]." cites a source, and "It is [5]." does not.
_BEFORE_CITATION = re.compile(r"[\w.,%)\]*\"”](?<!\bis)(?<!\bwas)(?<!\bare)(?<!\bbe) ?\[(?:\d{1,3}, ?)*\Z")
_AFTER_CITATION = re.compile(r"(?:, ?\d{1,3})*\]")
# What makes a number a part of another value.
_FORMULA_BEFORE = re.compile(
    r"""(?: \^[{(]? | √\(? | \bsqrt\(                                 # 2^3, √3
    | \\(?:sqrt(?:\[\d\])?|[dt]?frac|binom)(?:\{[^{}]*+\})?\{[^{}]*   # \sqrt{3}, \frac{1}{3}
    )\Z""",
    re.VERBOSE,
)
_FORMULA_AFTER = re.compile(r"\^[{(\d]| ?(?:[π√]|\\(?:pi|sqrt|[dt]?frac)\b)|[百千万萬亿億만억]")
# What makes a unit another one: "km per hour", "m²".
_PER = re.compile(r"(?: ?/ ?| per )(?P<unit>[A-Za-z]+)|\^|[²³]| (?:squared|cubed)\b")
# "8 hours per week" and "$5 per kg" still say 8 hours and $5.
_PERIODS = ("day", "week", "month", "year")
_KEEPS_ITS_SENSE = {
    *CURRENCIES.values(),
    "percent",
    "hour",
    "minute",
    "second",
    "am",
    "pm",
    "bc",
    "ad",
    *_PERIODS,
}
_GENERATIONS = {"jr": "sr", "sr": "jr"}


class Hit(NamedTuple):
    start: int
    end: int
    rules: tuple[str, ...]  # Those that it needed besides whole words.
    lead: int  # Where the words begin that belong to it, as "in the" and "Sir" do.


def hits(reply: Phrase, wanted: Sequence[Target]) -> Iterator[tuple[int, Hit]]:
    """Each place where a target stands, in order, with that target's index."""
    openings = [_openings(target) for target in wanted]
    # A word keeps its first letter in its other forms, but for "l'eau", "byName" and Roman numerals.
    initials = {key[0] for keys in openings for key in keys if key}
    text = reply.text
    for at, (key, start, end, kind) in enumerate(reply.tokens):
        if kind == "mark" or (key[:1] not in initials and _is_plain(text[start:end])):
            continue
        keys = {key, *dict(reply_forms(reply, at))}
        for index, target in enumerate(wanted):
            may_open = _may_open(key, keys, openings[index]) or (target.is_name and text[start].isupper())
            if may_open and (hit := _hit(reply, at, target)):
                yield index, hit


def _is_plain(word: str) -> bool:
    return word.isalpha() and word[1:].islower()


def _openings(target: Target) -> set[str]:
    """The keys that a match can start with."""
    keys: set[str] = set()
    for index, token in enumerate(target.words.tokens):
        keys |= {token.key, *dict(forms(target.words, index))}
        if token.kind != "article":
            break
    return keys


def _may_open(key: str, keys: set[str], openings: set[str]) -> bool:
    return not keys.isdisjoint(openings) or any(
        key.startswith(each) or each.startswith(key) for each in openings
    )


def _hit(reply: Phrase, at: int, target: Target) -> Hit | None:
    found = match_at(reply, at, target)
    if found is None or found[0] == at or not _stands_alone(reply, at, found[0], target):
        return None
    start, end = reply.tokens[at].start, reply.tokens[found[0] - 1].end
    if not keeps_meaning(reply.text[start:end], target.words.text):
        return None
    rules = tuple(dict.fromkeys(filter(None, (*target.rules, *found[1]))))
    return Hit(start, end, rules, _lead(reply, at))


def _lead(reply: Phrase, at: int) -> int:
    first = at
    while first > max(0, at - 3) and reply.tokens[first - 1].key in _BEFORE_ANSWER:
        first -= 1
    return reply.tokens[first].start


def _stands_alone(reply: Phrase, at: int, end: int, target: Target) -> bool:
    """Whether the matched words mean the answer here, and are not part of something else."""
    first, want = reply.tokens[at], target.words
    if end == at + 1 and first.kind in ("pronoun", "article"):
        return False
    if target.is_common:
        said = reply.text[first.start : reply.tokens[end - 1].end].removeprefix("the ")
        if said.islower() and not want.text.islower() and not reply.text.islower():
            return False
    if (idiom := _IDIOMS.get(want.keys)) and idiom.match(reply.text, first.end):
        return False
    if first.kind == "number" and _is_in_formula(reply.text, first.start, reply.tokens[end - 1].end):
        return False
    if _only_numbers(reply, at, end) or _is_other_unit(reply, end - 1):
        return False
    if target.rules and target.qualifier and (own := QUALIFIER.match(reply.text, reply.tokens[end - 1].end)):
        return own[0] == target.qualifier
    if first.kind == "number" and reply.hyphened(at) and reply.written(at - 1).isupper():
        return False  # The 16 of F-16.
    if at and first.kind == "date" and (weekday := reply.tokens[at - 1].key) in WEEKDAY_KEYS:
        named = [name for name in WEEKDAY_KEYS if name in want.text.lower()]
        return not named or weekday in named
    if end < len(reply.tokens) and target.rules and (other := _GENERATIONS.get(reply.tokens[end].key)):
        return not want.text.lower().rstrip(". ").endswith(other)
    return True


def _is_in_formula(text: str, start: int, end: int) -> bool:
    return bool(_FORMULA_BEFORE.search(text, max(0, start - 40), start) or _FORMULA_AFTER.match(text, end))


def _only_numbers(reply: Phrase, at: int, end: int) -> bool:
    """Whether the match is the number of a heading or of a citation."""
    text, (key, start, stop, kind) = reply.text, reply.tokens[at]
    if end > at + 1 or kind != "number" or len(key) > 3:
        return False
    near = max(0, start - 24)
    return bool(
        (_HEADS_TEXT.match(text, stop) and _HEADING_WORD.search(text, near, start))
        or (_AFTER_CITATION.match(text, stop) and _BEFORE_CITATION.search(text, near, start))
    )


def _is_other_unit(reply: Phrase, last: int) -> bool:
    """Whether the match ends in a unit that only begins a longer one, as km does km/h."""
    key, _, end, kind = reply.tokens[last]
    if kind != "unit" or key in _KEEPS_ITS_SENSE or not (per := _PER.match(reply.text, end)):
        return False
    return per["unit"] is None or per["unit"] == "s" or unit_key(per["unit"]) not in (None, *_PERIODS)
