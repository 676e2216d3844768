"""Users' regular expressions, which always run under a time limit, and two helpers for our own."""

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, cast

from cujspec import limits

if TYPE_CHECKING:
    import regex

# A count, an escape, a class, or any other character.
_TOKEN = re.compile(r"\{(?P<times>\d{1,12})(?:,\d*+)?\}|\\.|\[(?>[^\]\\\[]|\\.)*+\]|.", re.DOTALL)


class LimitExceeded(Exception):
    """A reply cost more time or space than grading may spend on it."""


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)


def pattern_fault(pattern: str) -> str | None:
    """Why the pattern does not compile, if it does not."""
    import regex

    if _unrolled_length(pattern) > limits.PATTERN_UNROLLED:
        return f"its repeats, written out, come to over {limits.PATTERN_UNROLLED:,} items"
    try:
        compiled(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        return str(error)
    return None


def _unrolled_length(pattern: str) -> int:
    """Compiling writes out `x{3}` as `xxx`, so nested counts multiply, and could take all the memory."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token["times"]:
            groups[-1] += last * max(0, int(token["times"]) - 1)
        elif token[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
        if groups[-1] > limits.PATTERN_UNROLLED:
            break
    return sum(groups)


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    try:
        return compiled(pattern).search(text, timeout=limits.PATTERN_SECONDS)
    except TimeoutError:
        raise too_slow(pattern) from None


def last_match(pattern: str, text: str) -> "regex.Match[str] | None":
    """The last match that is not empty."""
    last = None
    try:
        for found in compiled(pattern).finditer(text, timeout=limits.PATTERN_SECONDS):
            if found[0]:
                last = found
    except TimeoutError:
        raise too_slow(pattern) from None
    return last


def count_matches(pattern: str, text: str) -> int:
    """How many matches are not empty."""
    try:
        return sum(
            1 for found in compiled(pattern).finditer(text, timeout=limits.PATTERN_SECONDS) if found[0]
        )
    except TimeoutError:
        raise too_slow(pattern) from None


def substitute(pattern: str, replacement: str, text: str) -> str:
    try:
        return compiled(pattern).sub(replacement, text, timeout=limits.PATTERN_SECONDS)
    except TimeoutError:
        raise too_slow(pattern) from None


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but on first use. Our long patterns take milliseconds each, and most runs need few."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        return vars(self).setdefault(name, getattr(self._compiled, name))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)


def match_end(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    """Where the text goes on after what one of our own patterns matches at `start`, if anything."""
    found = pattern.match(text, start)
    return found.end() if found else start


def too_slow(pattern: str) -> LimitExceeded:
    return LimitExceeded(f"the pattern {pattern} ran for over {limits.PATTERN_SECONDS:g} s on this reply")
