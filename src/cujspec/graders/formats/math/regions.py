"""Sets of real numbers, however they are written: intervals, inequalities, unions and set-builders."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from cujspec.graders.formats.math.exact import Arithmetic
from cujspec.graders.formats.math.tree import (
    INFINITY,
    MINUS_INFINITY,
    Node,
    is_constant,
    is_label,
    is_scalar,
    number,
    variables,
    walk,
)

FLIPPED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "=": "=", "≠": "≠"}
_OPENING = {"<": "(", ">": "(", "≤": "[", "≥": "["}
_CLOSING = {"<": ")", "≤": "]"}
_LINE = Node("tuple", (MINUS_INFINITY, INFINITY), "()")


class _NotARegion(Exception):
    pass


class Region(NamedTuple):
    shape: Node  # Intervals (a point is a closed one) under union, intersection, without and list.
    variable: Node | None


def looks_like_region(node: Node) -> bool:
    """Whether it can only be a set of numbers. `(1, 2)` alone may be a point."""
    if node.op == "list":
        return any(map(looks_like_region, node.args))
    if node.op == "relation":
        return set(node.tag) != {"="}
    if node.op == "tuple":
        return len(node.args) == 2 and bool({INFINITY, MINUS_INFINITY} & set(node.args))
    return node.op in ("union", "intersection", "without", "builder", "numbers")


def same_region(got: Node, want: Node, arithmetic: Arithmetic) -> bool | None:
    """None unless both are sets of real numbers that can be compared as such."""
    if not (looks_like_region(got) or looks_like_region(want)):
        return None
    try:
        first, second = _region(got), _region(want)
        if first.variable and second.variable and first.variable != second.variable:
            return None
        ends = [end for each in (first, second) for span in _spans(each.shape) for end in span.args]
        if not all(map(is_constant, ends)):
            return _same_spans(first.shape, second.shape, arithmetic)
        ranks = _ranks([MINUS_INFINITY, INFINITY, *ends], arithmetic)
        return _cells(first.shape, ranks) == _cells(second.shape, ranks)
    except _NotARegion:
        return None


def _region(node: Node) -> Region:
    match node.op:
        case "tuple" if len(node.args) == 2:
            return Region(_span(*node.args, node.tag), None)
        case "numbers" if node.tag == "R+":
            return Region(_span(number(0), INFINITY, "()"), None)
        case "numbers" | "symbol" if node.tag == "R":
            return Region(_LINE, None)
        case "set":
            return Region(Node("union", tuple(_span(item, item, "[]") for item in node.args)), None)
        case "builder":
            condition = _region(node.args[1])
            if condition.variable not in (None, node.args[0]):
                raise _NotARegion
            return Region(condition.shape, None)
        case "relation":
            return _solutions(node)
        case "union" | "intersection" | "without" | "list":
            parts = [_region(part) for part in node.args]
            named = {part.variable for part in parts} - {None}
            if len(named) > 1:
                raise _NotARegion
            # "x > 0, x ≠ 1" narrows; "(0, 1), (2, 3)" only ever adds.
            narrows = node.tag != "or" and all(part.op == "relation" for part in node.args)
            shape = Node(node.op, tuple(part.shape for part in parts), narrows)
            return Region(shape, next(iter(named), None))
    return Region(_span(node, node, "[]"), None)


def _span(low: Node, high: Node, brackets: str) -> Node:
    ends = tuple(_bare(end) for end in (low, high))
    if not all(map(is_scalar, ends)):
        raise _NotARegion
    return Node("tuple", ends, brackets)


def _bare(node: Node) -> Node:
    return _bare(node.args[0]) if node.op in ("unit", "approx") else node


def _solutions(relation: Node) -> Region:
    sides, signs = relation.args, relation.tag
    if signs == ("∈",) and is_label(sides[0]):
        return Region(_region(sides[1]).shape, sides[0])
    if signs == ("∉",) and is_label(sides[0]):
        return Region(Node("without", (_LINE, _region(sides[1]).shape)), sides[0])
    if signs == ("=",) and is_label(sides[0]):
        shape = _region(sides[1]).shape
        return Region(shape, sides[0] if is_scalar(sides[1]) else None)
    if not set(signs) <= set(FLIPPED):
        raise _NotARegion
    if len(sides) == 3 and _is_unknown(sides[1]):
        if set(signs) <= {">", "≥"}:
            sides, signs = sides[::-1], tuple(FLIPPED[sign] for sign in reversed(signs))
        if set(signs) <= {"<", "≤"}:
            brackets = _OPENING[signs[0]] + _CLOSING[signs[1]]
            return Region(_span(sides[0], sides[2], brackets), sides[1])
    if len(sides) != 2:
        raise _NotARegion
    (unknown, bound), sign = sides, signs[0]
    if not _is_unknown(unknown):
        unknown, bound, sign = bound, unknown, FLIPPED[sign]
    if not _is_unknown(unknown) or variables(unknown) & variables(bound):
        raise _NotARegion
    if sign == "=":
        return Region(_span(bound, bound, "[]"), unknown)
    if sign == "≠":
        return Region(Node("without", (_LINE, _span(bound, bound, "[]"))), unknown)
    if sign in ("<", "≤"):
        return Region(_span(MINUS_INFINITY, bound, "(" + _CLOSING[sign]), unknown)
    return Region(_span(bound, INFINITY, _OPENING[sign] + ")"), unknown)


def _is_unknown(node: Node) -> bool:
    return is_label(node) and node.op != "tuple"


def _spans(shape: Node) -> Iterator[Node]:
    return (part for part in walk(shape) if part.op == "tuple")


def _ranks(ends: list[Node], arithmetic: Arithmetic) -> dict[Node, int]:
    """Each end's place in rising order. Equal ends share one."""
    groups: list[list[Node]] = []
    for end in dict.fromkeys(ends):
        low, high = 0, len(groups)
        while low < high:
            middle = (low + high) // 2
            if arithmetic.equal(groups[middle][0], end):
                groups[middle].append(end)
                break
            is_less = arithmetic.less(end, groups[middle][0])
            if is_less is None:
                raise _NotARegion
            low, high = (low, middle) if is_less else (middle + 1, high)
        else:
            groups.insert(low, [end])
    return {end: rank for rank, group in enumerate(groups) for end in group}


def _cells(shape: Node, ranks: dict[Node, int]) -> int:
    """The set as bits: an even one for each end, and an odd one for each gap between two."""
    if shape.op == "tuple":
        low, high = shape.args
        first = 2 * ranks[low] + (shape.tag[0] == "(" or ranks[low] == 0)
        last = 2 * ranks[high] - (shape.tag[1] == ")" or ranks[high] == ranks[INFINITY])
        if first > last:
            raise _NotARegion
        return (1 << last + 1) - (1 << first)
    parts = [_cells(part, ranks) for part in shape.args]
    if shape.op == "without":
        return parts[0] & ~parts[1]
    shared, joined = reduce(int.__and__, parts, -1), reduce(int.__or__, parts, 0)
    if shape.op == "intersection" or (shape.op == "list" and shape.tag and shared):
        return shared
    if shape.op == "list" and sum(parts) != joined:
        raise _NotARegion  # Parts that overlap are rival answers, not pieces of one.
    return joined


def _same_spans(got: Node, want: Node, arithmetic: Arithmetic) -> bool | None:
    """With letters in their ends, intervals cannot be ordered, only paired off."""
    if any(part.op in ("without", "intersection") for shape in (got, want) for part in walk(shape)):
        return None
    left = list(_spans(got))
    for span in _spans(want):
        matches = (each for each in left if each.tag == span.tag)
        match = next((each for each in matches if all(map(arithmetic.equal, each.args, span.args))), None)
        if match is None:
            return None
        left.remove(match)
    return None if left else True
