"""Comparing numbers with exact fractions, which settles most answers without leaving the process."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from cujspec import limits
from cujspec.graders.formats.math.tree import INFINITY, MINUS_INFINITY, Node, decimal_of
from cujspec.graders.numerals.notation import rounded

COUNTS: dict[str, Callable[..., int]] = {"factorial": math.factorial, "binomial": math.comb}


class Undecided(Exception):
    """Exact fractions cannot settle it."""


class Rules(NamedTuple):
    """What the spec says of equality."""

    absolute: Fraction = Fraction(0)
    relative: Fraction = Fraction(0)
    decimals: int | None = None
    percent: str = "either"

    @property
    def exact(self) -> bool:
        return not self.absolute and not self.relative and self.decimals is None

    def reach(self, want: Fraction) -> Fraction:
        return max(self.absolute, self.relative * abs(want))

    def close(self, got: Fraction, want: Fraction) -> bool:
        want = rounded(want, self.decimals)
        return abs(rounded(got, self.decimals) - want) <= self.reach(want)


class Arithmetic:
    """The questions that comparing two answers asks about their numbers. Each may raise Undecided."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._known: dict[Node, Fraction | None] = {}
        self._bits_left = limits.MATH_EXACT_BITS

    def equal(self, got: Node, want: Node) -> bool:
        if got == want:
            return True
        if {got, want} & {INFINITY, MINUS_INFINITY} and {got.op, want.op} & {"number", "decimal"}:
            return False
        first, second = self.fraction(got), self.fraction(want)
        if first is not None and second is not None:
            return self.rules.close(first, second)
        if _sorted(got) == _sorted(want):
            return True
        raise Undecided

    def less(self, first: Node, second: Node) -> bool | None:
        """For constants that are not equal. None if either is not a real number."""
        if first == MINUS_INFINITY or second == INFINITY:
            return True
        if first == INFINITY or second == MINUS_INFINITY:
            return False
        low, high = self.fraction(first), self.fraction(second)
        if low is None or high is None:
            raise Undecided
        return low < high

    def proportion(self, got: Node, want: Node) -> int:
        """1 or -1 if one is a constant multiple of the other, by its sign; otherwise 0."""
        raise Undecided

    def fraction(self, node: Node) -> Fraction | None:
        """The value, if it is a fraction that can be had cheaply."""
        if node not in self._known:
            try:
                self._known[node] = self._value(node)
            except (Undecided, ZeroDivisionError):
                self._known[node] = None
        return self._known[node]

    def _spend(self, bits: int) -> None:
        if bits > 256:
            if bits > self._bits_left:
                raise Undecided
            self._bits_left -= bits

    def _value(self, node: Node) -> Fraction:
        if node.op in ("number", "decimal"):
            return decimal_of(node)[0]
        if node.op not in ("add", "mul", "pow", "percent", "call"):
            raise Undecided
        values = [self._value(arg) for arg in node.args]
        if node.op in ("add", "mul"):
            self._spend(sum(map(size, values)))
            return Fraction(sum(values) if node.op == "add" else math.prod(values))
        if node.op == "percent":
            return values[0] / 100
        if node.op == "pow" and values[1].denominator == 1:
            self._spend((size(values[0]) - 1) * abs(values[1].numerator))
            return values[0] ** values[1].numerator
        if node.tag in COUNTS and all(value.denominator == 1 and value >= 0 for value in values):
            whole = [value.numerator for value in values]
            self._spend(min(whole) * whole[0].bit_length())
            return Fraction(COUNTS[node.tag](*whole))
        raise Undecided


def size(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _sorted(node: Node) -> Node:
    """The tree with its terms and factors in one fixed order."""
    args = [_sorted(arg) for arg in node.args]
    if node.op in ("add", "mul"):
        args = [part for arg in args for part in (arg.args if arg.op == node.op else [arg])]
        args.sort(key=hash)
    return node._replace(args=tuple(args))
