"""Which candidate a reply commits to: not one that it only denies, nor one of two alternatives."""

import re
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from cujspec.graders.reading.statements import statements

V = TypeVar("V")


class Found(NamedTuple, Generic[V]):
    text: str  # As the reply wrote it.
    value: V


class Candidate(NamedTuple, Generic[V]):
    start: int
    end: int
    value: V


_DENIED_BEFORE = re.compile(
    r"(?:\bnot|n['’]t|\bnever|≠|\\neq?)(?: be)?[\s*_$(\"']*(?:\\boxed\{)?$", re.IGNORECASE
)
_DENIED_AFTER = re.compile(
    r"[\s*_$)}\"']*(?:is|was) (?:wrong|incorrect|not (?:right|correct|the))", re.IGNORECASE
)
_ALTERNATIVE = re.compile(
    r"[\s*_$,)}]*\bor\b(?: maybe| perhaps| possibly)?[\s*_$(]*(?:\\boxed\{)?", re.IGNORECASE
)


def is_denied(reply: str, start: int, end: int) -> bool:
    """Whether the words right beside `reply[start:end]` deny it."""
    return bool(_DENIED_BEFORE.search(reply, max(0, start - 40), start) or _DENIED_AFTER.match(reply, end))


def are_alternatives(reply: str, first_end: int, second_start: int) -> bool:
    """Whether the text between two candidates offers them as alternatives."""
    return bool(_ALTERNATIVE.fullmatch(reply, first_end, second_start))


def committed(reply: str, scan: Callable[[str, int, int], Sequence[Candidate[V]]]) -> Found[V] | None:
    """The answer that the reply commits to. `scan(reply, start, end)` lists a span's candidates."""
    every = scan(reply, 0, len(reply))
    standing = [each for each in every if not is_denied(reply, each.start, each.end)]
    chosen = standing[-1] if standing else None
    for statement in statements(reply):
        if stated := [each for each in standing if statement.start <= each.start < statement.end]:
            chosen = stated[0]
            break
    if chosen is None:
        return None
    for other in standing:
        first, second = sorted((chosen, other), key=lambda each: each.start)
        if other.value != chosen.value and are_alternatives(reply, first.end, second.start):
            return None
    return Found(reply[chosen.start : chosen.end], chosen.value)
