"""Patterns over a reply whose words come from the files in `languages/`."""

import re
import sys
from collections.abc import Iterator
from functools import cache

from cujspec.graders.prose.reply import Reply, language

# Markup, brackets and quotes, which may stand between a cue and its candidate.
MARKUP = (
    r"(?-i:[ \t\u00a0*_`$\"'“”‘’「」«»()（）\[\]{}]|</?\w{1,12}>"
    r"|\\(?:boxed|fbox|text(?:bf)?|math(?:bf|rm)|displaystyle|q?quad|[()\[\],;! $]))"
)
_LETTER = "[a-zß-öø-ÿœа-яё]"  # Of the scripts that put spaces between words.
_LATIN_LETTER = "[a-zß-öø-ÿ]"  # It is enough for English alone, and compiles in a tenth of the time.
# What any pattern may name, besides the cues.
_SHARED = {
    "markup": MARKUP,
    "m": rf"(?>{MARKUP})*+",
    "letter": _LETTER,
    # Where a clause begins, and where a sentence ends.
    "clause": r"(?:(?<![^\n(—–…。！？、])|(?<=[.!?…,;:—–] )|(?<=[^\x00-\x7f][,;:]))",
    "stop": r"[.!?。！？\n](?:(?<![.!?])|(?<!\bapprox\.)(?<!\bincl\.)(?<!\b(?:e\.g|i\.e)\.)(?<!\b(?:sq|cu)\.)"
    r"[*_\"”)]*+\s)",
}
_NAME = re.compile(r"(?<!\\)\{([a-z_]+)\}")
_END = sys.maxsize
_MARGIN = 32  # No cue looks further behind itself.


class Cue(dict[tuple[str, ...], re.Pattern[str]]):
    """A pattern in which `{name}` is a cue, in any of a reply's languages. It is matched in lower case.

    It is compiled when first needed, once for each set of languages.
    """

    __slots__ = ("template",)

    def __init__(self, template: str) -> None:
        self.template = template

    def __missing__(self, languages: tuple[str, ...]) -> re.Pattern[str]:
        pattern = _NAME.sub(lambda name: _in_any(name[1], languages), self.template)
        if len(languages) == 1:
            pattern = pattern.replace(_LETTER, _LATIN_LETTER)
        return self.setdefault(languages, re.compile(pattern))

    def match(self, reply: Reply, start: int = 0, end: int = _END) -> re.Match[str] | None:
        return self[reply.languages].match(reply.folded, start, end)

    def fullmatch(self, reply: Reply, start: int = 0, end: int = _END) -> re.Match[str] | None:
        return self[reply.languages].fullmatch(reply.folded, start, end)

    def search(self, reply: Reply, start: int = 0, end: int = _END) -> re.Match[str] | None:
        return self[reply.languages].search(reply.folded, start, end)

    def finditer(self, reply: Reply, start: int = 0, end: int = _END) -> Iterator[re.Match[str]]:
        return self[reply.languages].finditer(reply.folded, start, end)

    def last(self, reply: Reply, start: int = 0, end: int = _END) -> re.Match[str] | None:
        return max(self.finditer(reply, start, end), key=re.Match.end, default=None)


def excerpt(reply: Reply, start: int, end: int) -> tuple[str, int, tuple[str, ...]]:
    """All that a search in a span depends on, to cache it by: a text, the span's start in it, and languages."""
    margin = start if start < _MARGIN else _MARGIN
    return reply.folded[start - margin : end], margin, reply.languages


@cache
def words(name: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    """The entries of a cue, as they are written."""
    return tuple(dict.fromkeys(word for code in languages for word in language(code).cues.get(name, ())))


def _in_any(name: str, languages: tuple[str, ...]) -> str:
    if name in _SHARED:
        return _SHARED[name]
    if name not in language("en").cues:
        raise KeyError(f"there is no cue {name}")
    spaced = "|".join(filter(None, (_phrases(name, code) for code in languages if language(code).spaced)))
    choices = [_phrases(name, code) for code in languages if not language(code).spaced]
    if spaced:
        choices.insert(
            0, f"{_first_letters(name, languages)}(?<!{_LETTER})(?:{spaced})(?!(?<={_LETTER}){_LETTER})"
        )
    return f"(?:{'|'.join(filter(None, choices)) or '(?!)'})"


def _first_letters(name: str, languages: tuple[str, ...]) -> str:
    """A lookahead for a cue's first letters, where they are plain to see. It lets a search skip ahead."""
    phrases = words(name, tuple(code for code in languages if language(code).spaced))
    if all(phrase[0].isalpha() and phrase[1:2] not in ("?", "*") for phrase in phrases):
        return f"(?=[{''.join(sorted({phrase[0] for phrase in phrases}))}])"
    return ""


@cache
def _phrases(name: str, code: str) -> str:
    def within(inner: re.Match[str]) -> str:
        return _SHARED.get(inner[1]) or f"(?:{_phrases(inner[1], code)})"

    return _NAME.sub(within, "|".join(language(code).cues.get(name, ())))
