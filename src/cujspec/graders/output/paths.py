"""JSONPath (RFC 9535), and the places in a document that a path names."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, TypeAlias

from cujspec import limits
from cujspec.data import Data, to_json
from cujspec.patterns import LimitExceeded

# The keys and indexes that lead from the top of a document to one value.
Place: TypeAlias = tuple[str | int, ...]

_PLAIN = re.compile(r"\$(?:\.[A-Za-z_][A-Za-z0-9_]*)*")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@cache
def _environment() -> Any:
    from jsonpath import JSONPathEnvironment

    class Exact(JSONPathEnvironment):
        def compare(self, left: object, operator: str, right: object) -> bool:
            # A filter's 0.1 is a float, and a document's is exact.
            left, right = (Decimal(repr(side)) if type(side) is float else side for side in (left, right))
            return super().compare(left, operator, right)

    return Exact(strict=True)


@lru_cache(maxsize=1024)
def _compiled(path: str) -> Any:
    return _environment().compile(path)


def path_fault(path: str) -> str | None:
    """Why the path is not valid, if it is not."""
    if _PLAIN.fullmatch(path):
        return None
    from jsonpath import JSONPathError

    try:
        _compiled(path)
    except (JSONPathError, RecursionError, ValueError, OverflowError) as error:
        return str(getattr(error, "message", error)).partition("\n")[0]
    return None


@lru_cache(maxsize=1024)
def single_place(path: str) -> Place | None:
    """The place that a path names, if it can only ever name one."""
    if _PLAIN.fullmatch(path):
        return tuple(path.split(".")[1:])
    query = _compiled(path)
    if not query.singular_query():
        return None
    selectors = (segment.selectors[0] for segment in query.segments)
    return tuple(each.name if hasattr(each, "name") else each.index for each in selectors)


def matches(path: str, document: Data) -> list[tuple[Place, Data]]:
    """Each value that the path selects, with its place."""
    if (place := single_place(path)) is not None:
        return _at(place, document)
    if not isinstance(document, Mapping | list | tuple):  # The library would parse text as JSON.
        return []
    from jsonpath.exceptions import JSONPathRecursionError

    try:
        return [(tuple(found.parts), found.obj) for found in _compiled(path).finditer(document)]
    except JSONPathRecursionError:
        raise LimitExceeded("the JSON is nested too deeply") from None


def _at(place: Place, value: Data) -> list[tuple[Place, Data]]:
    steps: list[str | int] = []
    for step in place:
        if isinstance(step, str):
            if not isinstance(value, Mapping) or step not in value:
                return []
        elif isinstance(value, list | tuple) and -len(value) <= step < len(value):
            step %= len(value)
        else:
            return []
        steps.append(step)
        value = value[step]
    return [(tuple(steps), value)]


def document_with(path: str, value: Data) -> Data:
    """The least document with `value` at the path, or None if the path names no single place."""
    place = single_place(path)
    if place is None or any(isinstance(step, int) and abs(step) > limits.REPLY_ITEMS for step in place):
        return None
    if not place:
        return to_json(value)
    for step in reversed(place):
        if isinstance(step, str):
            value = {step: value}
        else:
            value = [*[None] * step, value] if step >= 0 else [value, *[None] * (-step - 1)]
    return value


def spelt(place: Place) -> str:
    """A place as a JSONPath."""
    return "$" + "".join(
        f".{step}" if isinstance(step, str) and _NAME.fullmatch(step) else f"[{to_json(step)}]"
        for step in place
    )
