"""A reply as the engine reads it: its text, the same text folded for matching, and its languages."""

import re
import tomllib
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar, cast

from cujspec.patterns import lazy

Rule = TypeVar("Rule", bound=Callable[..., Any])

LANGUAGES = ("en", "zh", "ja", "ko", "de", "fr", "es", "pt", "ru")
_ENGLISH = ("en",)
_ENGLISH_SIGNS = frozenset((b"the", b"is", b"of", b"and", b"we"))
_SAMPLE = 2000  # A long reply's languages are told from this much at each end.
_FOLDS = {
    "İ": "i",
    "’": "'",
    "\u00a0": " ",
    "\u3000": " ",
    "：": ":",
    "，": ",",
    "；": ";",
    "（": "(",
    "）": ")",
}
# A class of all Chinese or Korean letters takes milliseconds to compile, so this is searched for first.
FAR_EASTERN = lazy("[^\0-\u2fff]")
_WORDS_ONLY = bytes.maketrans(b'.,:;!?*_()"', b" " * 11)
_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_LONGEST_WORDING = 100  # Longer texts seldom recur.
_WORDINGS_KEPT = 512


class Language(NamedTuple):
    cues: dict[str, list[str]]
    letters: str  # A character class, without its brackets.
    signs: frozenset[bytes]
    spaced: bool  # It puts spaces between words, so a cue must be whole words.


class Reply(str):
    """A text that cues can be matched in. Make it once for each reply, since that takes a pass over it."""

    __slots__ = ("folded", "languages", "prompt", "wording")
    folded: str
    languages: tuple[str, ...]
    prompt: str
    wording: "Reply | None"  # Of a short reply: the same with 1 for every digit, and with no prompt.

    def __new__(cls, text: str, prompt: str = "") -> Self:
        reply = str.__new__(cls, text)
        reply.folded, reply.prompt = text.lower() if text.isascii() else folded(text), prompt
        if len(text) > _LONGEST_WORDING:
            reply.wording, reply.languages = None, _languages_of(reply.folded)
        else:
            reply.wording = wording = _wording(text.encode("utf-8", "surrogatepass").translate(_ONES))
            reply.languages = wording.languages
        return reply


@lru_cache(maxsize=_WORDINGS_KEPT)
def _wording(text: bytes) -> Reply:
    """Its `prompt` is left unset, so that a rule which needs one fails, and is never silently wrong."""
    wording = str.__new__(Reply, text, "utf-8", "surrogatepass")
    wording.wording, wording.folded = None, folded(wording)
    wording.languages = _languages_of(wording.folded)
    return wording


def by_wording(rule: Rule) -> Rule:
    """For a rule that needs neither the prompt nor to tell one digit from another, and returns no text.

    Short replies often differ only in their digits, and such a rule is then applied once for them all.
    """
    remembered = lru_cache(maxsize=_WORDINGS_KEPT)(rule)

    @wraps(rule)
    def applied(reply: Reply, *places: object) -> object:
        wording = reply.wording
        return rule(reply, *places) if wording is None else remembered(wording, *places)

    return cast(Rule, applied)


def folded(text: str) -> str:
    """Lower case and plain punctuation, with every character at its old index."""
    if not text.isascii():
        for character, plain in _FOLDS.items():
            text = text.replace(character, plain)
    return text.lower()


@cache
def language(code: str) -> Language:
    cues = tomllib.loads((Path(__file__).parent / "languages" / f"{code}.toml").read_text(encoding="utf-8"))
    letters, signs, spaced = cues.pop("letters", ""), cues.pop("signs", ""), cues.pop("spaced", True)
    return Language(cues, letters, frozenset(signs.encode().split()), spaced)


def _languages_of(text: str) -> tuple[str, ...]:
    """English, and each language that the text shows any sign of. Leaving out the rest only saves time."""
    if len(text) > 2 * _SAMPLE:
        text = f"{text[:_SAMPLE]} {text[-_SAMPLE:]}"
    return _languages_in(text)


@lru_cache(maxsize=128)  # One text is often read more than once: for a run-on, an answer and a refusal.
def _languages_in(text: str) -> tuple[str, ...]:
    said = text.encode(errors="replace").translate(_WORDS_ONLY).split()
    signs = _every_sign().intersection(said)
    if not signs and text.isascii():
        return _ENGLISH
    # In English, one "y" or "café" is no sign.
    fewest = 1 if _ENGLISH_SIGNS.isdisjoint(said) else 2
    return ("en", *(code for code in LANGUAGES[1:] if _is_shown(code, text, signs, fewest)))


def _is_shown(code: str, text: str, signs: frozenset[bytes], fewest: int) -> bool:
    known = language(code)
    may_have = not text.isascii() and (FAR_EASTERN.search(text) or not FAR_EASTERN.match(known.letters))
    has_letter = bool(may_have and _letter(code).search(text))
    if not known.signs:
        return has_letter
    return len(signs & known.signs) + has_letter >= fewest or any(
        word in text for word in known.cues["answer"]
    )


@cache
def _every_sign() -> frozenset[bytes]:
    return frozenset().union(*(language(code).signs for code in LANGUAGES))


@cache
def _letter(code: str) -> re.Pattern[str]:
    return re.compile(f"[{language(code).letters}]")
