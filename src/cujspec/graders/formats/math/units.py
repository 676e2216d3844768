"""The words after a value: scales, which change it, and units, which only label it."""

import re
from collections import Counter
from typing import NamedTuple

from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.expressions import Cursor
from cujspec.graders.formats.math.tree import Node, Unreadable, mul, number, power

_ENDS_UNIT = known.CONDITION_OPENERS | {"is", "are", "equals", "mod"}
_MOST_WORDS = 5


class Unit(NamedTuple):
    measures: frozenset[tuple[str, int]]  # Known ones with their exponents, so that m/s is m s^-1.
    words: frozenset[str]

    def agrees_with(self, other: "Unit") -> bool:
        """Whether neither contradicts the other. One may say less."""
        if self.measures and other.measures and self.measures != other.measures:
            return False
        return self.words <= other.words or other.words <= self.words


def with_unit(cursor: Cursor, node: Node) -> Node:
    """The value with the words that come next, if any do."""
    bracketed = cursor.sees("(") and cursor.peek(1).kind == "word" and cursor.peek(2).text in (")", "^")
    cursor.at += bracketed
    measures: list[tuple[str, int]] = []
    others: list[str] = []
    sign = dimension = 1
    while cursor.peek().kind == "word" and cursor.peek().text.lower() not in _ENDS_UNIT:
        typed = cursor.take().text
        word = typed.lower()
        if word in known.LOADED or re.fullmatch(known.FRACTION_WORD, word) or len(others) >= _MOST_WORDS:
            raise Unreadable(f"`{word}` is no unit")
        singular = word if word in known.MEASURES else word.removesuffix("s")
        if singular in known.SCALES and typed != "K":
            node = mul(node, number(known.SCALES[singular]))
        elif word in known.POWERS and measures:
            measures[-1] = measures[-1][0], measures[-1][1] * known.POWERS[word]
        elif word in known.POWERS:
            if not others:
                node = power(node, number(known.POWERS[word]))
        elif word in known.DEGREES:
            node = Node("degrees", (node,))
        elif word == "percent":
            node = Node("percent", (node,))
        elif word in known.DIMENSIONS:
            dimension = known.DIMENSIONS[word]
        elif word == "per":
            sign = -1 if measures else 1
        else:
            exponent = sign * (_exponent(cursor) if cursor.skip("^") else dimension)
            if measure := known.MEASURES.get(singular):
                parts = known.RATES.get(measure, {measure: 1})
                measures += [(name, times * exponent) for name, times in parts.items()]
            elif singular not in ("of", "the"):
                others.append(singular)
            dimension = 1
        if cursor.peek().text in ("/", "*", "-") and cursor.peek(1).text.lower() in known.MEASURES:
            if cursor.take().text == "/":
                sign = -1
            cursor.tokens[cursor.at] = cursor.peek()._replace(kind="word")
        cursor.deeper()
    if bracketed:
        cursor.expect(")")
    words = frozenset(others) - {"unit"}
    if words and node.op == "symbol" and node.tag != "pi":  # "I refuse" is no quantity.
        raise Unreadable("it is a sentence")
    totals: Counter[str] = Counter()
    for name, exponent in measures:
        totals[name] += exponent
    return Node("unit", (node,), Unit(frozenset(totals.items()), words)) if totals or words else node


def _exponent(cursor: Cursor) -> int:
    text = "-" * cursor.skip("-") + cursor.spelling()
    if not re.fullmatch("-?[0-9]", text):
        raise Unreadable(f"`{text}` is no power of a unit")
    return int(text)
