"""What `contains` looks for: an expected answer, and the same without its optional parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cujspec.graders.formats.date.names import WEEKDAYS
from cujspec.graders.formats.text.lexicon import (
    ARTICLES,
    COMMON,
    LEAD_INS,
    NAME_PARTICLES,
    NAME_SUFFIXES,
    NEGATORS,
    NOT_IN_NAMES,
    TITLES,
)
from cujspec.graders.formats.text.phrase import Phrase, phrase

# Not the brackets of f(x) or O(n).
_BRACKETED = re.compile(r"(?<!\S)(?:\([^()]+\)|\[[^\[\]]+\])(?![^\s,.])|(?<=[a-z]{3})\(e?s\)")
QUALIFIER = re.compile(r" \([a-z]+\)")
_ARITHMETIC = re.compile(r"[+*^=<>]")
WEEKDAY_KEYS = frozenset(name.lower() for name in WEEKDAYS)
_WITHIN_NAME = re.compile(r"[\"”’)]?\.?[^\S\n]{1,2}[\"“‘(]?|[-.]")


@dataclass(frozen=True, slots=True)
class Target:
    words: Phrase
    rules: tuple[str, ...]  # What was left out of the expected answer.
    is_name: bool
    is_common: bool  # It has only such words as "us" and "the who".
    qualifier: str  # The " (planet)" of "Mercury (planet)", which a reply may omit but not change.


def targets(whole: Phrase) -> list[Target]:
    """The answer as written first, and its barest form last. None if it is only "the" or "?"."""
    if len(whole.tokens) == 1 and whole.keys[0] in ARTICLES and whole.written(0) != "A":
        return []
    forms: list[tuple[Phrase, tuple[str, ...]]] = [(whole, ())]
    for shorter, rule in _shortenings(whole):
        forms.append((shorter, (*forms[-1][1], rule)))
    qualifier = next(iter(QUALIFIER.findall(whole.text)), "")
    return [
        Target(words, rules, _is_name(words), COMMON.issuperset(words.keys), qualifier)
        for words, rules in forms
        if words.tokens
    ]


def is_name_part(words: Phrase, index: int) -> bool:
    """Whether this token could go on with a person's name."""
    token = words.tokens[index]
    if token.kind not in ("word", "article") or not _WITHIN_NAME.fullmatch(words.gap_before(index)):
        return False
    if "." in words.gap_before(index) and not is_initials(words, index - 1):
        return False
    if is_initials(words, index) or token.key in NAME_PARTICLES:
        return True
    return words.text[token.start].isupper() and token.key.isalpha() and token.key not in NOT_IN_NAMES


def is_initials(words: Phrase, index: int) -> bool:
    written = words.written(index)
    return written.isupper() and (len(written) == 1 or "." in written)


def _shortenings(words: Phrase) -> Iterator[tuple[Phrase, str]]:
    """Each is shorter than the one before."""
    bracketed = phrase(" ".join(_BRACKETED.findall(words.text)))
    if bracketed.tokens and NEGATORS.isdisjoint(bracketed.keys) and not _ARITHMETIC.search(words.text):
        rest = phrase(_BRACKETED.sub("", words.text))
        if not COMMON.issuperset(rest.keys):
            words = rest
            yield words, "the part in brackets left out"
    if len(words.tokens) > 1 and words.keys[0] in LEAD_INS and _is_lead_in(words):
        words = Phrase(words.text, words.tokens[1:])
        yield words, "the preposition left out"
    if len(words.tokens) > 2 and words.keys[0] in WEEKDAY_KEYS and words.tokens[1].kind == "date":
        words = Phrase(words.text, words.tokens[1:])
        yield words, "the weekday left out"
    if len(words.tokens) > 2:
        first = int(words.keys[0] in TITLES - {"mr", "mrs"})  # These two tell people apart.
        end = len(words.tokens) - (words.keys[-1] in NAME_SUFFIXES)
        name = Phrase(words.text, words.tokens[first:end])
        if len(name.tokens) < len(words.tokens) and _is_name(name):
            yield name, "the title left out"


def _is_lead_in(words: Phrase) -> bool:
    """As in "in Paris" and "In 1908", and not in "on time" or the title "In Bruges"."""
    head = next((token for token in words.tokens[1:] if token.kind != "article"), words.tokens[1])
    is_lower = words.written(0).islower()
    return head.kind in ("number", "date") or (is_lower and words.text[head.start].isupper())


def _is_name(words: Phrase) -> bool:
    count = len(words.tokens)
    if not 2 <= count <= 5 or words.tokens[0].kind != "word" or not words.written(0)[0].isupper():
        return False
    if words.keys[0] in NOT_IN_NAMES - {"will", "may", "max"} or len(words.keys[-1]) < 2:
        return False
    return words.written(-1)[0].isupper() and all(is_name_part(words, index) for index in range(1, count))
