"""The points at which two expressions are compared."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import TypeAlias

from cujspec.graders.formats.math.exact import Arithmetic, Rules
from cujspec.graders.formats.math.tree import (
    Node,
    add,
    decimal_of,
    is_constant,
    negated,
    number,
    renamed,
    variables,
    walk,
)

Point: TypeAlias = dict[str, Fraction]

_COUNTING = ("factorial", "fac2", "binomial", "gcd", "lcm", "mod")
_STEPPED = ("floor", "ceil", "mod", "gcd", "lcm", "max", "min", "abs", "sign")
_WHOLE_LETTERS = frozenset("nmkNMK")
_FARTHEST = 10**30
_FAR_PRIME = 1_000_003
_NUDGE = Fraction(1, 10**9)
_LONGEST_SUM = 300
_MOST_PARTS = 200
_MOST_STEPS = 8
_MOST_LETTERS = 4


def points(got: Node, want: Node) -> Iterator[Point]:
    """The same points every time: small and large, of either sign, and whole where a letter counts things."""
    names = sorted(variables(got) | variables(want))
    parts = [*walk(got), *walk(want)]
    whole = _counters(parts)
    # Beyond every number written, so that min(x, 1000) is not taken for x.
    written = _written(parts)
    far = 2 * min(int(max(written, default=0)), _FARTHEST) + 20
    is_smooth = all(_is_smooth(each) for each in parts)
    random = Random(0)
    for turn in range(6 if is_smooth else 48):
        reach = (3, 1, 10, far)[turn % 4]
        point = {}
        for name in names:
            if name not in whole:
                point[name] = Fraction(_sign(turn, random) * reach * random.randint(200, 10006), 10007)
            elif turn % 2 and len(whole) == 1:
                point[name] = Fraction(turn // 2 + 1)
            elif turn % 8:
                point[name] = Fraction(random.randint(1, 12))
            else:
                point[name] = Fraction(random.randint(1, min(far, 300)))
        yield point
    if not is_smooth:
        yield from _telling_points(parts, {name: abs(value) for name, value in point.items()}, whole, written)


def _telling_points(
    parts: list[Node], base: Point, whole: set[str], written: list[Fraction]
) -> Iterator[Point]:
    """Points at and around each step or corner, which chance would miss: ⌊n/2023⌋ is ⌊n/2024⌋ up to 2022."""
    steps = [each for each in parts if each.op == "call" and each.tag in _STEPPED][:_MOST_STEPS]
    # A sum takes as long as its bound is large.
    largest = _LONGEST_SUM if any(each.op == "series" for each in parts) else _FARTHEST**2
    for name in list(base)[:_MOST_LETTERS] if steps else ():
        edges = sorted({edge for step in steps for edge in _edges(step, name, base)})
        marks = [*edges, *written[-_MOST_STEPS:], *(each * each for each in written[-2:])]
        if name in whole:
            values = [Fraction(math.floor(mark) + step) for mark in marks for step in (-1, 0, 1)]
            values = [each for each in values if each >= 1]
        else:
            values = [*marks, *((low + high) / 2 for low, high in pairwise(edges))]
            values += [edge + step * _NUDGE for edge in edges for step in (-1, 1)]
        # Far out, the least difference in a slope has added up to a whole step.
        values += [Fraction(_FAR_PRIME * math.ceil(mark)) + 1 for mark in (Fraction(1), *written[-1:])]
        yield from (base | {name: value} for value in dict.fromkeys(values) if abs(value) <= largest)


def _edges(step: Node, name: str, base: Point) -> Iterator[Fraction]:
    """Where a function jumps or turns as one letter moves. This is exact if its argument is linear."""
    inside, levels = step.args[0], (0, 1, 2) if step.tag in ("floor", "ceil") else (0,)
    if step.tag in ("max", "min", "mod"):
        inside = add(inside, negated(step.args[-1]))
    at_one, at_two = (
        _exactly(renamed(inside, {letter: number(value) for letter, value in (base | {name: at}).items()}))
        for at in (Fraction(1), Fraction(2))
    )
    if at_one is not None and at_two is not None and at_one != at_two:
        yield from (1 + (level - at_one) / (at_two - at_one) for level in levels)


def _written(parts: list[Node]) -> list[Fraction]:
    """The sizes of the constants in an answer, such as 10^6, the largest last."""
    values = (_exactly(each) for each in parts[:_MOST_PARTS] if is_constant(each))
    literals = (decimal_of(each)[0] for each in parts if each.op in ("number", "decimal"))
    return sorted({min(abs(each), Fraction(_FARTHEST)) for each in (*values, *literals) if each})


def _exactly(node: Node) -> Fraction | None:
    return Arithmetic(Rules()).fraction(node)


def _sign(turn: int, random: Random) -> int:
    if turn % 3 == 2:
        return random.choice((1, -1))
    return -1 if turn % 9 == 4 else 1


def _is_smooth(node: Node) -> bool:
    """Whether it has no branches or steps, so that a few points tell all."""
    if node.op == "pow":
        exponent = _exactly(node.args[1])
        return exponent is not None and exponent.denominator == 1
    return node.op not in ("call", "series") or node.tag in ("sin", "cos", "tan", "exp")


def _counters(parts: list[Node]) -> set[str]:
    """The letters that stand for whole numbers, by what is done with them."""
    whole: set[str] = set()
    for part in parts:
        if part.op == "series":
            whole |= variables(part.args[1]) | variables(part.args[2])
        elif part.op == "call" and part.tag in _COUNTING:
            whole |= variables(part)
        elif part.op == "call" and part.tag in ("floor", "ceil"):
            whole |= variables(part) & _WHOLE_LETTERS
        elif part.op == "pow" and (_exactly(part.args[0]) or 0) < 0:
            whole |= variables(part.args[1])
    return whole
