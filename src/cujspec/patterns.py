"""Users' regular expressions, which always run under a time limit."""

from functools import lru_cache
from typing import TYPE_CHECKING

from cujspec import limits

if TYPE_CHECKING:
    import regex


class LimitExceeded(Exception):
    """A reply cost more time or space than grading may spend on it."""


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)


def pattern_fault(pattern: str) -> str | None:
    """Why the pattern does not compile, if it does not."""
    import regex

    try:
        compiled(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        return str(error)
    return None


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    try:
        return compiled(pattern).search(text, timeout=limits.PATTERN_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None


def last_match(pattern: str, text: str) -> "regex.Match[str] | None":
    """The last match that is not empty."""
    last = None
    try:
        for found in compiled(pattern).finditer(text, timeout=limits.PATTERN_SECONDS):
            last = found if found[0] else last
    except TimeoutError:
        raise _too_slow(pattern) from None
    return last


def substitute(pattern: str, replacement: str, text: str) -> str:
    try:
        return compiled(pattern).sub(replacement, text, timeout=limits.PATTERN_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None


def _too_slow(pattern: str) -> LimitExceeded:
    return LimitExceeded(f"the pattern {pattern} ran for over {limits.PATTERN_SECONDS:g} s on this reply")
