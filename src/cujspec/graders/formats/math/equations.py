"""Whether an equation or an inequality is the same as another, or as a bare value."""

from itertools import pairwise

from cujspec.graders.formats.math.exact import Arithmetic
from cujspec.graders.formats.math.regions import FLIPPED
from cujspec.graders.formats.math.tree import (
    MINUS_ONE,
    ONE,
    Node,
    Same,
    add,
    is_constant,
    is_equation,
    is_label,
    is_scalar,
    is_variable,
    label_of,
    mul,
    negated,
    number,
    renamed,
    symbol,
    variables,
    with_first,
)

_GENERIC_WORDS = frozenset({"the", "value", "of", "answer", "final", "is", "result", "solution"})


def same_relation(got: Node, want: Node, same: Same, arithmetic: Arithmetic) -> bool:
    """At least one of the two is a relation."""
    if got.op != "relation":
        return _value_against_equation(got, want, same, arithmetic)
    if is_equation(got) and not _is_consistent(got, same):
        return False
    if want.op != "relation":
        return is_equation(got) and _equation_gives(got, want, same)
    got, want = _name_first(got), _name_first(want)
    mine, theirs = label_of(got), label_of(want)
    if mine and theirs and _names_agree(mine, theirs):
        value = got.args[-1]
        if mine.op == theirs.op == "apply" and all(map(is_variable, mine.args + theirs.args)):
            if (variables(theirs) - variables(mine)) & variables(value):
                return False  # In `f(y) = x`, x is not the argument.
            value = renamed(value, {a.tag: b for a, b in zip(mine.args, theirs.args, strict=True)})
        return any(same(value, side) for side in want.args[1:] if side is want.args[-1] or is_constant(side))
    if theirs and not variables(want.args[-1]):
        return False  # `2x = 10` has not yet found that `x = 5`.
    for turned in (got, _turned(got)):
        if turned is not None and turned.tag == want.tag and all(map(same, turned.args, want.args)):
            return True
    if len(got.args) != 2 or len(want.args) != 2 or not all(map(is_scalar, got.args + want.args)):
        return False
    if got.tag[0] not in FLIPPED or want.tag[0] not in (got.tag[0], FLIPPED[got.tag[0]]):
        return False
    if got.tag[0] in ("=", "≠"):
        return _same_curve(got, want, arithmetic)
    if any(map(is_label, want.args)) and any(map(is_constant, want.args)):
        # `2x < 2` has yet to be solved, but `-x > -1` is only `x < 1` turned round.
        sides = got.args if got.tag != want.tag else got.args[::-1]
        return all(same(negated(side), wanted) for side, wanted in zip(sides, want.args, strict=True))
    wanted_sign = 1 if got.tag == want.tag else -1
    return arithmetic.proportion(_gap(got), _gap(want)) == wanted_sign


def _value_against_equation(got: Node, want: Node, same: Same, arithmetic: Arithmetic) -> bool:
    if not is_equation(want):
        return False
    want = _name_first(want)
    if label_of(want):
        return any(same(got, side) for side in want.args[1:])
    if not variables(want) or (_is_segment(want.args[0]) and is_constant(got)):  # It ends in its result.
        return same(got, want.args[-1])
    is_curve = len(want.args) == 2 and all(map(is_scalar, (got, *want.args)))
    if is_curve and variables(got) and variables(want) - variables(got) == {"y"}:
        return _same_curve(Node("relation", (symbol("y"), got), ("=",)), want, arithmetic)
    return False


def _is_segment(node: Node) -> bool:
    """Whether it is a length such as `AB` or `|AB|`."""
    ends = node.args[0] if (node.op, node.tag) == ("call", "abs") else node
    return ends.op == "mul" and all(end.op == "symbol" and end.tag.isupper() for end in ends.args)


def _equation_gives(got: Node, want: Node, same: Same) -> bool:
    """Whether an equation ends in the value wanted, as `x = 5` and `a + b = 5` do."""
    got = _name_first(got)
    if label_of(got):
        return same(got.args[-1], want)
    if got.args[-1] == number(0) and variables(got):
        return False  # `x^2 - 1 = 0` is an equation to solve, and not a way to say 0.
    if variables(got.args[-1]) and not same(got.args[-2], got.args[-1]):
        return not variables(got.args[0]) & variables(got.args[-1]) and same(got.args[-1], want)
    return same(got.args[-1], want)


def _is_consistent(equation: Node, same: Same) -> bool:
    """`4 = 5` offers two answers."""
    known = [side for side in equation.args if is_constant(side) and not is_label(side)]
    return all(same(second, first) for first, second in pairwise(known))


def _name_first(relation: Node) -> Node:
    if is_equation(relation) and is_variable(relation.args[-1]) and is_constant(relation.args[0]):
        return relation._replace(args=relation.args[::-1])
    return relation


def _turned(relation: Node) -> Node | None:
    if not set(relation.tag) <= set(FLIPPED):
        return None
    return Node("relation", relation.args[::-1], tuple(FLIPPED[sign] for sign in reversed(relation.tag)))


def _names_agree(mine: Node, theirs: Node) -> bool:
    """Whether two labels can name the same thing. `x` and `y` cannot; `f(x)` and `y` can."""
    if mine.op != theirs.op:
        function, other = with_first("apply", mine, theirs)
        return function.op != "apply" or other not in function.args
    if mine.op == "name":
        first, second = (
            {word[:3] for word in each.tag if word not in _GENERIC_WORDS} for each in (mine, theirs)
        )
        return first <= second or second <= first
    if mine.op == "symbol":
        (first_letter, _, first_index), (second_letter, _, second_index) = (
            each.tag.partition("_") for each in (mine, theirs)
        )
        same_index = first_index == second_index or not (first_index and second_index)
        return first_letter.lower() == second_letter.lower() and same_index
    if mine.op == "apply" and mine.tag == theirs.tag and len(mine.args) == len(theirs.args):
        return mine.args == theirs.args or all(map(is_variable, mine.args + theirs.args))
    return mine == theirs


def _gap(relation: Node) -> Node:
    return add(relation.args[0], negated(relation.args[1]))


def _same_curve(got: Node, want: Node, arithmetic: Arithmetic) -> bool:
    if not variables(got) or not variables(want):
        return False
    if arithmetic.proportion(_gap(got), _gap(want)):
        return True
    return bool(arithmetic.proportion(_cleared(got), _cleared(want)))


def _cleared(equation: Node) -> Node:
    """The gap between the sides after cross-multiplying, so that `y = 1/x` meets `xy = 1`."""
    (left, under_left), (right, under_right) = map(_split, equation.args)
    return add(mul(left, under_right), negated(mul(right, under_left)))


def _split(side: Node) -> tuple[Node, Node]:
    """A side as its numerator and denominator."""
    if side.op == "pow" and side.args[1] == MINUS_ONE:
        return ONE, side.args[0]
    if side.op != "mul":
        return side, ONE
    tops, bottoms = zip(*map(_split, side.args), strict=True)
    return mul(*tops), mul(*bottoms)
