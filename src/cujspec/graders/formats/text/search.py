"""Looking for answers anywhere in a reply: as whole words, and not where they are denied."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cujspec.graders.formats.text.lexicon import ARTICLES, CURRENCIES, LEAD_INS, POSSESSIVES, TITLES, UNITS
from cujspec.graders.formats.text.matching import forms, match_at, reply_forms
from cujspec.graders.formats.text.phrase import Phrase
from cujspec.graders.formats.text.targets import QUALIFIER, WEEKDAY_KEYS, Target
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply

_MARKUP = r"(?:[ *_`\"'“‘($]|\\(?:boxed|text)\{){0,5}"
_FILLER = r"(?:be|been|being|get|got|yet|ever|really|actually|currently|officially|called|named|to|into|onto)"
# "Will not go to", "is not located in". With these words the phrase affirms, or denies something else.
_VERB_AND_PLACE = (
    r"(?!(?:only|just|even|limited|restricted|confined|unique|exclusive|until|far|long|next|close|\w+ly)\b)"
    r"[a-z]+(?: back)? (?:to|into|onto|in|on|at|by)"
)
# "The city of Canberra" is Canberra, as "the capital of Australia" is not Australia.
_CLASS_NOUN = r"(?:city|town|village|state|province|country|island|kingdom|month|year|sum|amount)"
# Wider than the shared denials, since a match may stand anywhere in a sentence: "did not go to Paris".
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|never|neither|nor|cannot|rather than|instead of|other than|anything but|no longer)|n['’]t)"
    rf"(?:(?: {_FILLER}){{1,3}}|(?: {_FILLER}){{0,2}} {_VERB_AND_PLACE}| (?:in |at )?the {_CLASS_NOUN} of"
    r"|, (?:in fact|however),"
    r"| (?:think|believe)(?: that)? (?:it|the answer)(?: is| was|['’]s)|(?<= is not):)?"
    rf"\s{_MARKUP}$|\byet to be {_MARKUP}$"
    rf"|(?:\bnot|n['’]t) (?-i:[A-Z\d][\w-]*,? ){{1,3}}or {_MARKUP}$"
    r"|\b(?:no|non) [*_\"“]{0,3}$|\bnon[-‐‑]$|~~$|(?:不是|并非|並非|不在|而非|\bне|\bnicht|\bpas) ?[「“]?$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"[*_`\"'”’」]{0,4}(?: (?:is|was|would be) (?:wrong|incorrect)\b(?! (?:about|in|to|when)\b)"
    r"| (?:is not|isn['’]t|was not|wasn['’]t) (?:right|correct|it|the(?! only| same))\b|-free\b"
    r"|\? No(?:pe)?[,.!]|では(?:ない|ありません|なく)|じゃ(?:ない|ありません)|[이가]? 아[니닙])",
    re.IGNORECASE,
)
_NO_DENIAL = re.compile(r"\b(?:none|no one|nobody) other than \W*$|\bwhy not \W*$", re.IGNORECASE)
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
# What makes a unit another one: "km per hour", "m²".
_PER = re.compile(r"(?: ?/ ?| per )(?P<unit>[A-Za-z]+)|\^|[²³]| (?:squared|cubed)\b")
# "8 hours per week" and "$5 per kg" still say 8 hours and $5.
_KEEPS_ITS_SENSE = {*CURRENCIES.values(), "percent", "hour", "minute", "second", "am", "pm", "bc", "ad"}
_GENERATIONS = {"jr": "sr", "sr": "jr"}


class Hit(NamedTuple):
    start: int
    end: int
    rules: tuple[str, ...]  # Those that it needed besides whole words.
    denied: bool


def hits(reply: Phrase, wanted: Sequence[Target]) -> Iterator[tuple[int, Hit]]:
    """Each place where a target stands, in order, with that target's index.

    What lies inside a denied match is denied too: "not Tulsa, Oklahoma" does not say Oklahoma.
    """
    openings = [_openings(target) for target in wanted]
    # A word keeps its first letter in its other forms, but for "l'eau", "byName" and Roman numerals.
    initials = {key[0] for keys in openings for key in keys if key}
    text, denied_until = reply.text, -1
    for at, (key, start, end, kind) in enumerate(reply.tokens):
        if kind == "mark" or (key[:1] not in initials and _is_plain(text[start:end])):
            continue
        keys = {key, *dict(reply_forms(reply, at))}
        found = [
            (index, hit)
            for index, target in enumerate(wanted)
            if (_may_open(key, keys, openings[index]) or (target.is_name and text[start].isupper()))
            and (hit := _hit(reply, at, target))
        ]
        for _, hit in found:
            if hit.denied:
                denied_until = max(denied_until, hit.end)
        for index, hit in found:
            yield index, hit._replace(denied=hit.start < denied_until)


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
    rules = tuple(dict.fromkeys(filter(None, (*target.rules, *found[1]))))
    return Hit(start, end, rules, _denied(reply, at, end))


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
    if first.kind == "number" and reply.text.endswith("^", 0, first.start):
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
    return per["unit"] is None or per["unit"].lower() in UNITS or per["unit"] == "s"


def _denied(reply: Phrase, at: int, end: int) -> bool:
    text = reply.text
    if _DENIED_AFTER.match(text, end):
        return True
    # Look behind "in the" and "Sir", as in "not in the Alps".
    for index in range(at, max(-1, at - 4), -1):
        start = reply.tokens[index].start
        if index < at and reply.tokens[index].key not in _BEFORE_ANSWER:
            break
        near = max(0, start - 64)
        if _DENIED_BEFORE.search(text, near, start):
            return not _NO_DENIAL.search(text, near, start)
    # The shared rules also know notation, as "≠ 4" and "not \boxed{4}".
    return reply.tokens[at].kind == "number" and is_denied(Reply(text), reply.tokens[at].start, end)
