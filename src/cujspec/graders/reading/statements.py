"""Explicit statements of an answer: `\\boxed{}`, `####`, "Answer:" and "the answer is"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARKER = re.compile(
    r"(?P<box>\\(?:boxed|fbox)\s*\{)|####|\banswer\b[*_ ]*(?::|=|(?:is|would be|should be)\b[*_ ]*:?)[*_]*",
    re.IGNORECASE,
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_REST_OF_LINE = re.compile(r"\s*([^\n]*)")
_MOST = 50


class Statement(NamedTuple):
    """Where the stated answer stands in the reply: a box's content, or the rest of a line."""

    start: int
    end: int
    boxed: bool


def statements(reply: str) -> Iterator[Statement]:
    """The reply's explicit statements, the last first."""
    for marker in reversed(list(_MARKER.finditer(reply))[-_MOST:]):
        if marker["box"]:
            if (end := closing_brace(reply, marker.end())) is not None:
                yield Statement(marker.end(), end, True)
        elif (rest := _REST_OF_LINE.match(reply, marker.end())) and rest[1]:
            yield Statement(*rest.span(1), False)


def closing_brace(text: str, start: int) -> int | None:
    """The index of the brace that closes the one just before `start`."""
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.start()
    return None
