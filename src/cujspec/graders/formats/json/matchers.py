"""`$any`, `$optional` and `$regex` in an expected value, and an example that each accepts."""

import re
import string
from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

from cujspec import limits, patterns
from cujspec.data import Data
from cujspec.graders.base import Unusable
from cujspec.graders.ecma import respelt
from cujspec.graders.output.paths import Place, spelt
from cujspec.graders.output.python_literals import like
from cujspec.wording import quote, suggest

_KEYS = ("$any", "$optional", "$regex")
_CHARACTERS = "a1A _-" + string.printable


class Matcher(NamedTuple):
    """A value fits if it is one of `alternatives` or matches `pattern`. With neither, any value does."""

    alternatives: list[Data]
    pattern: str | None
    is_optional: bool


def split(expected: Data, place: Place, found: dict[Place, Matcher]) -> Data:
    """The value with an example in each matcher's place. The outermost matchers go in `found`. Raises Unusable."""
    if isinstance(expected, list | tuple):
        return like(expected, (split(item, (*place, at), found) for at, item in enumerate(expected)))
    if not isinstance(expected, Mapping):
        return expected
    if not any(str(key).startswith("$") for key in expected):
        return {key: split(item, (*place, as_key(key)), found) for key, item in expected.items()}
    matcher = found[place] = _read(expected, place)
    if matcher.alternatives:
        return split(matcher.alternatives[0], place, {})
    return None if matcher.pattern is None else _example(matcher.pattern, place)


def as_key(key: Data) -> str:
    return key if isinstance(key, str) else str(key)


def _read(written: Mapping[str, Data], place: Place) -> Matcher:
    def refuse(message: str, mend: str) -> Unusable:
        return Unusable(f"at {spelt(place)}, {message}", mend, "invalid-matcher")

    for key in written:
        if key not in _KEYS:
            raise refuse(f"a matcher has no key {quote(key, 40)}", suggest(str(key), _KEYS, "keys"))
    alternatives, pattern = written.get("$any", []), written.get("$regex")
    is_optional = written.get("$optional", False)
    if not isinstance(alternatives, list | tuple) or ("$any" in written and not alternatives):
        raise refuse("`$any` is no list of values", "write it as {$any: [cm, centimetre]}")
    why = patterns.pattern_fault(respelt(pattern)) if isinstance(pattern, str) else "it is not text"
    if "$regex" in written and why:
        raise refuse(f"`$regex` is no pattern: {why}", "correct it, and put it in single quotes")
    if not isinstance(is_optional, bool) or not (is_optional or alternatives or pattern is not None):
        raise refuse("`$optional` is not true", "write `$optional: true`, or give `$any` or `$regex`")
    if is_optional and not (place and isinstance(place[-1], str)):
        raise refuse("only the value of a key can be `$optional`", "list the arrays that are right in `$any`")
    return Matcher(list(alternatives), pattern, is_optional)


def _example(pattern: str, place: Place) -> str:
    """A text that matches, for the probes. Each guess is checked, so the guessing need not know all syntax."""
    try:
        # No public module parses a pattern into a tree.
        tree = import_module("re._parser").parse(pattern)
        for at_least in (1, 0):
            if patterns.search(respelt(pattern), guess := _spelling(tree, at_least)):
                return guess
    except (re.error, ValueError, RecursionError, patterns.LimitExceeded):
        pass
    raise Unusable(
        f"at {spelt(place)}, no example could be made of the pattern {quote(pattern, 60)}",
        "give one beside it, as in {$regex: …, $any: [EXAMPLE]}",
        "invalid-matcher",
    )


def _spelling(tree: Data, at_least: int) -> str:
    text = ""
    for operation, argument in tree:
        match operation.name:
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += "b" if argument == ord("a") else "a"
            case "IN":
                text += _member(argument)
            case "BRANCH":
                text += _spelling(argument[1][0], at_least)
            case "SUBPATTERN":
                text += _spelling(argument[-1], at_least)
            case "ATOMIC_GROUP":
                text += _spelling(argument, at_least)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                fewest, most, repeated = argument
                once, times = _spelling(repeated, at_least), min(most, max(fewest, at_least))
                if len(once) * times > limits.STATEMENT_CHARACTERS:
                    raise ValueError("the example is too long")
                text += once * times
    return text


def _member(items: Data) -> str:
    """A character of a class."""
    if items[0][0].name == "LITERAL":
        return chr(items[0][1])
    if items[0][0].name == "RANGE":
        return chr(items[0][1][0])
    compiler, parser = import_module("re._compiler"), import_module("re._parser")
    one = compiler.compile(parser.SubPattern(parser.State(), [(parser.IN, items)]))
    return next((each for each in _CHARACTERS if one.match(each)), "")
