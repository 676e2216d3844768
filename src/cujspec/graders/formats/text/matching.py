"""Whether a target stands at one place in a reply, and by which rules."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from cujspec.graders.formats.date.names import ordinal
from cujspec.graders.formats.text.folding import other_forms
from cujspec.graders.formats.text.lexicon import COMMON, NEGATORS, unit_key
from cujspec.graders.formats.text.phrase import PASSABLE, Phrase
from cujspec.graders.formats.text.targets import Target, is_initials, is_name_part
from cujspec.graders.formats.text.tokens import Token

# The index just after the match, and the rules that it needed.
Match: TypeAlias = tuple[int, list[str]]

_LONGEST_WORD = 60
_ROMAN = {
    tens + ones: 10 * count + value
    for count, tens in enumerate(("", "x", "xx", "xxx"))
    for value, ones in enumerate(("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"))
}
_FOOTNOTED = re.compile(r"([^\W\d_]{2,}[a-zà-ÿ])[1-9]{1,3}")
# Text stripped of its markup loses spaces. Not "is" or "on", which start names such as isValid.
_RUN_ON = re.compile(r"(by|was|were|are|the|of|in|at|from|and)[A-Z][a-z]{2,30}")
_CLAUSE_END = re.compile(r"[.,;:](?:\s|$)")
_URL = re.compile(r"(?:[a-z]+://)?(?:www\.)?(([^/?#]*)([^?#]*)(.*))", re.DOTALL)
_LINKS = ("of", "in")
_RANGE_WORDS = ("to", "through", "until")
_DASHES = ("-", "–", "—")
_MOST_PASSED = 8
_MOST_MIDDLE_NAMES = 3


def forms(words: Phrase, index: int) -> Iterator[tuple[str, str]]:
    """The keys that a token may stand for besides its own, each with its rule."""
    key, start, end, kind = words.tokens[index]
    if kind == "word" and end - start <= _LONGEST_WORD:
        written = words.text[start:end]
        yield from other_forms(written)
        if key in _ROMAN and written.isupper() and _is_numbered(words, index):
            yield str(_ROMAN[key]), "a Roman numeral"
            yield ordinal(_ROMAN[key]), "a Roman numeral"
        elif key.startswith("v") and key[1:2].isdecimal() and "." in key:
            yield key[1:], "a version's v"
    elif kind == "unit":
        yield from other_forms(words.text[start:end][:_LONGEST_WORD])
    elif kind == "date" and len(key) <= 2:
        yield ordinal(int(key)), "the same date"
    elif kind == "number":
        before_unit = index + 1 < len(words.tokens) and words.tokens[index + 1].kind == "unit"
        if key.endswith("0") and key.count(".") == 1 and before_unit:
            yield key.rstrip("0"), "the same number"
        if year := _short_year(words, index):
            yield year, "the same number"


def reply_forms(reply: Phrase, index: int) -> Iterator[tuple[str, str]]:
    """The same, and what only a reply may add to a word: a footnote mark, or the rest of a URL."""
    yield from forms(reply, index)
    key, start, end, kind = reply.tokens[index]
    if kind == "word" and (run_on := _RUN_ON.fullmatch(reply.text, start, end)):
        yield key[len(run_on[1]) :], "a missing space"
    elif kind == "word" and key[-1:].isdecimal() and end - start <= _LONGEST_WORD:
        marked = _FOOTNOTED.fullmatch(reply.text, start, end)
        # "Paris1" and "the nucleus1." have footnotes; "user1" is a name of its own.
        if marked and (marked[1][0].isupper() or _CLAUSE_END.match(reply.text, end)):
            word = key.rstrip("123456789")
            yield from ((form, "a footnote mark") for form in (word, *dict(other_forms(marked[1]))))
    elif kind in ("address", "aside") and "@" not in key and (url := _URL.fullmatch(key)):
        rest, host, path, query = url.groups()
        for part in (rest, host + path.rstrip("/"), host, path.rstrip("/"), path + query):
            if part:
                yield part, "part of a URL"
        if host.endswith((".com", ".org", ".net")):
            yield host[:-4], "part of a URL"


def match_at(reply: Phrase, at: int, target: Target) -> Match | None:
    found = _in_order(reply, at, target)
    if found is None and target.is_name:
        return _as_name(reply, at, target.words)
    return found


def _in_order(reply: Phrase, at: int, target: Target) -> Match | None:
    want, first, index, passed = target.words, at, 0, 0
    rules: list[str] = []
    while index < len(want.tokens):
        token = want.tokens[index]
        if at < len(reply.tokens) and (rule := _alike(reply, at, want, index)) is not None:
            rules.append(rule)
            at, index = at + 1, index + 1
        elif (token.kind == "article" and not target.is_common) or _is_range_word(want, index, reply, at):
            index += 1
        elif at == len(reply.tokens):
            return None
        elif at > first and passed < _MOST_PASSED and _is_passable(reply, at, want, index):
            at, passed = at + 1, passed + 1
        elif _is_compound(reply, at, want.tokens[index]):
            rules.append("other spacing")
            at, index = at + 2, index + 1
        elif _is_compound(want, index, reply.tokens[at]):
            rules.append("other spacing")
            at, index = at + 1, index + 2
        elif 0 < index < len(want.tokens) - 1 and token.key in _LINKS and reply.tokens[at].key in _LINKS:
            rules.append('"in" for "of"')
            at, index = at + 1, index + 1
        else:
            return None
    return at, rules


def _alike(reply: Phrase, at: int, want: Phrase, index: int) -> str | None:
    """The rule by which two tokens are one word: empty if they are the same, None if there is none."""
    got, token = reply.tokens[at], want.tokens[index]
    if got.key == token.key:
        if got.kind == token.kind == "date" and reply.written(at) != want.written(index):
            return "the same date"
        is_number = token.kind == "number" and got.kind != "date"
        return "the same number" if is_number and _digits(reply, at) != _digits(want, index) else ""
    if got.kind == "unit" and got.key == unit_key(want.written(index)):
        return ""
    ours = dict(reply_forms(reply, at))
    if token.key in ours:
        return ours[token.key]
    for form, rule in forms(want, index):
        if form == got.key or form in ours:
            return rule
    if index and token.kind == "date" and len(token.key) == 4 and _has_footnote(reply, got, token.key):
        return "a footnote mark"
    return None


def _digits(words: Phrase, index: int) -> str:
    return "".join(filter(str.isdecimal, words.written(index)))


def _has_footnote(reply: Phrase, got: Token, year: str) -> bool:
    """As in "May 29, 20181.", where five digits can be no year."""
    marked = re.fullmatch(rf"{year}[1-9]{{1,2}}", got.key)
    return bool(
        marked and reply.text[got.start : got.end] == got.key and _CLAUSE_END.match(reply.text, got.end)
    )


def _is_numbered(words: Phrase, index: int) -> bool:
    """As in "Henry V" and "World War I.", and not in "So I think"."""
    key, _, end, _ = words.tokens[index]
    is_pronoun = key == "i" and words.text[end : end + 2].lstrip().isalpha()
    return index > 0 and words.text[words.tokens[index - 1].start].isupper() and not is_pronoun


def _short_year(words: Phrase, index: int) -> str | None:
    """1653, for the end of "1632–53"."""
    key, before = words.tokens[index].key, words.tokens[index - 1].key
    if not index or len(key) != 2 or len(before) != 4 or not (before + key).isdecimal() or key <= before[2:]:
        return None
    return before[:2] + key if before[0] in "12" and words.gap_before(index) in _DASHES else None


def _is_passable(reply: Phrase, at: int, want: Phrase, index: int) -> bool:
    token = reply.tokens[at]
    if token.kind in PASSABLE or _is_range_word(reply, at, want, index):
        return True
    # "Tulsa in Oklahoma" for "Tulsa, Oklahoma".
    return (
        token.key in _LINKS and index > 0 and want.gap_before(index) == ", " and want.written(index).istitle()
    )


def _is_range_word(words: Phrase, index: int, other: Phrase, at: int) -> bool:
    """Whether this is the "to" of a range that the other side writes with a dash."""
    return (
        words.tokens[index].key in _RANGE_WORDS
        and 0 < at < len(other.tokens)
        and other.tokens[at].kind == other.tokens[at - 1].kind == "number"
        and other.gap_before(at).strip() in _DASHES
    )


def _is_compound(words: Phrase, index: int, whole: Token) -> bool:
    """Whether two tokens are the halves of one: "eye glasses" and "F-16", but not "to go" for Togo."""
    if index + 1 >= len(words.tokens) or words.tokens[index].kind != "word":
        return False
    head, tail = words.tokens[index].key, words.tokens[index + 1].key
    if head + tail != whole.key:
        return False
    if words.hyphened(index + 1):
        return True
    plain = min(len(head), len(tail)) > 2 and not {head, tail} & (COMMON | NEGATORS)
    return plain and words.gap_before(index + 1) == " "


def _as_name(reply: Phrase, at: int, want: Phrase) -> Match | None:
    """The same first and last name, with middle names that do not contradict each other."""
    last = len(want.tokens) - 1
    if not reply.written(at)[:1].isupper() and not reply.text.islower():
        return None
    for end in range(at + 1, min(len(reply.tokens), at + _MOST_MIDDLE_NAMES + 2)):
        if not is_name_part(reply, end) and not (end == at + 1 and reply.gap_before(end) == " "):
            return None
        if _alike(reply, end, want, last) not in (None, "a plural"):
            if reply.hyphened(end) != want.hyphened(last):
                return None
            same = _same_given_names(_given_names(reply, at, end), _given_names(want, 0, last))
            return (end + 1, ["a middle name or initial"]) if same else None
        if not is_name_part(reply, end):
            return None
    return None


def _given_names(words: Phrase, first: int, end: int) -> list[str]:
    names: list[str] = []
    for index in range(first, end):
        key = words.tokens[index].key
        if index > first and words.hyphened(index):
            names[-1] += key
        else:
            names += key if is_initials(words, index) else [key]
    return names


def _same_given_names(ours: list[str], theirs: list[str]) -> bool:
    if len(ours) == 1 or len(theirs) == 1:
        return ours[0] == theirs[0] and len(ours[0]) > 1
    return len(ours) == len(theirs) and all(
        one == other or one == other[0] or other == one[0] for one, other in zip(ours, theirs, strict=True)
    )
