"""Whether two answers are the same: by their structure here, and by an Arithmetic for their numbers."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

from cujspec.graders.formats.math.exact import Arithmetic, Rules
from cujspec.graders.formats.math.reading import Answer
from cujspec.graders.formats.math.regions import FLIPPED, looks_like_region, same_region
from cujspec.graders.formats.math.tree import (
    MINUS_ONE,
    ONE,
    Node,
    add,
    as_quotient,
    is_constant,
    is_equation,
    is_label,
    is_scalar,
    is_variable,
    mul,
    negated,
    number,
    over,
    renamed,
    symbol,
    variables,
    walk,
    with_first,
)

_DOMAINS = frozenset("RZNQC+")
Same = Callable[[Node, Node], bool]
_GENERIC_WORDS = frozenset({"the", "value", "of", "answer", "final", "is", "result", "solution"})


def same_answer(got: Answer, want: Answer, arithmetic: Arithmetic) -> bool:
    if want.tree.op == "text" and got.wording == want.wording:
        return True
    same = Comparison(arithmetic).same
    if same(got.tree, want.tree):
        return True
    if (names := _free_constant(got.tree, want.tree)) and same(renamed(got.tree, names), want.tree):
        return True
    # The rarer reading of one side counts only against the plain reading of the other.
    if got.other is None and want.other is None:
        return False
    if (
        got.other is not None
        and any(each.op == "unit" for each in walk(got.other))
        and same(got.other, want.tree)
    ):
        return True
    if got.other is None or want.other is None:
        return same(got.other or got.tree, want.other or want.tree)
    return got.other.op == want.other.op == "list" and same(got.other, want.other)


def _free_constant(got: Node, want: Node) -> dict[str, Node]:
    """The reply's name for a constant that is the writer's to name, as in `+ C` and `kπ`, and the expected name."""
    mine, theirs = _unshared_letters(got, want)
    if len(mine) != len(theirs) or unlabelled(want).op == "symbol":
        return {}
    if all(name.partition("_")[0] in ("c", "C") and name.swapcase() in theirs for name in mine):
        return {name: symbol(name.swapcase()) for name in mine}
    counts_turns = len(mine) == 1 and mine | theirs <= {"k", "m", "n"} and symbol("pi") in walk(want)
    return {mine.pop(): symbol(theirs.pop())} if counts_turns else {}


class Comparison:
    def __init__(self, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic

    def same(self, got: Node, want: Node) -> bool:
        if got == want:
            return True
        ops = (got.op, want.op)
        if "given" in ops:
            return self._conditional(got, want)
        if want.op == "approx":
            return any(self.same(got, each) for each in want.args)
        if got.op == "approx":
            return self.same(got.args[0], want)
        if "option" in ops:
            return self._option(got, want)
        if (verdict := same_region(got, want, self.arithmetic)) is not None:
            return verdict
        got, want = unpacked(got, want), unpacked(want, got)
        if {"list", "set"} & {got.op, want.op}:
            return self._collections(got, want)
        if "relation" in (got.op, want.op):
            return same_relation(got, want, self.same, self.arithmetic)
        if "unit" in ops:
            return self._quantities(got, want)
        if "text" in ops or "base" in ops:
            return _same_text(got, want)
        if "ratio" in ops:
            return self._ratios(got, want)
        if is_scalar(got) and is_scalar(want):
            return self._scalars(got, want)
        if set(ops) == {"matrix", "tuple"}:
            matrix, row = with_first("matrix", got, want)
            is_vector = matrix.tag in (1, len(matrix.args)) and row.tag in ("()", "[]")
            return is_vector and self._in_order(got.args, want.args)
        if got.op != want.op:
            return False
        if got.op in ("union", "intersection", "add"):
            return paired_off(got.args, want.args, self.same)
        # Of two items, square brackets make an interval; of more, they are a way to write a vector.
        same_shape = got.tag == want.tag or (got.op == "tuple" and len(got.args) > 2)
        return same_shape and self._in_order(got.args, want.args)

    def _in_order(self, got: Sequence[Node], want: Sequence[Node]) -> bool:
        return len(got) == len(want) and all(map(self.same, got, want))

    def _scalars(self, got: Node, want: Node) -> bool:
        equal, percent = self.arithmetic.equal, self.arithmetic.rules.percent
        got, want = _sign_inside(got), _sign_inside(want)
        if got.op == want.op and got.op in ("percent", "degrees"):
            return equal(got.args[0], want.args[0])
        ops = {got.op, want.op}
        if ops >= {"percent", "degrees"} or not ops & {"percent", "degrees"}:
            return not ops & {"percent"} and equal(got, want)
        bare = [_inside(each, "percent", "degrees") for each in (got, want)]
        if "degrees" in ops:
            if symbol("pi") in walk(with_first("degrees", got, want)[1]):
                return equal(got, want)
            return equal(*bare) or (self.arithmetic.rules.exact and equal(got, want))
        if percent != "ratio" and equal(*bare):
            return True
        # A tolerance is in the expected answer's own terms, so it is the reply that is converted.
        converted = mul(got, number(100)) if want.op == "percent" else got
        return percent != "ignore" and equal(converted, bare[1])

    def _quantities(self, got: Node, want: Node) -> bool:
        values = [_inside(each, "unit") for each in (got, want)]
        if got.op == want.op:
            return got.tag.agrees_with(want.tag) and self.same(*values)
        quantity, other = with_first("unit", got, want)
        measures = {name for name, _ in quantity.tag.measures}
        if measures and other.op in ("degrees", "percent") and other.op != quantity.args[0].op:
            if measures == {"radian"} and other.op == "degrees":
                return all(map(is_scalar, values)) and self.arithmetic.equal(*values)
            if not (measures <= {"degree_Celsius", "degree_Fahrenheit"} and other.op == "degrees"):
                return False
        return self.same(*values)

    def _ratios(self, got: Node, want: Node) -> bool:
        if got.op != want.op:
            values = [as_quotient(got), as_quotient(want)]
            return all(map(is_scalar, values)) and self._scalars(*values)
        if len(got.args) != len(want.args):
            return False
        if self._in_order(got.args, want.args):
            return True
        if got.tag and want.tag:  # 4:30 is not 2:15.
            return False
        return self._in_order(
            *([over(term, each.args[-1]) for term in each.args[:-1]] for each in (got, want))
        )

    def _option(self, got: Node, want: Node) -> bool:
        if got.op == want.op:
            return got.tag == want.tag and self.same(got.args[0], want.args[0])
        option, other = with_first("option", got, want)
        for letter in "ABCDE":
            if _same_text(Node("text", (), (letter.lower(),)), other):
                return bool(letter == option.tag)
        return self.same(_inside(got, "option"), _inside(want, "option"))

    def _conditional(self, got: Node, want: Node) -> bool:
        (got_says, got_letters), (want_says, want_letters) = _condition(got), _condition(want)
        if got_says and want_says:
            if sorted(got_says) != sorted(want_says) or _limits(got_says) != _limits(want_says):
                return False
        elif (
            _limits(want_says)
            or any(word.isalpha() for word in _limits(got_says))
            or _narrows(got, want)
            or _narrows(want, got)
        ):
            return False
        got, want = _inside(got, "given"), _inside(want, "given")
        if self.same(got, want):
            return True
        # A parameter that the answer itself declares may have any name.
        mine, theirs = _unshared_letters(got, want)
        if len(mine) == len(theirs) == 1 and (mine <= got_letters or theirs <= want_letters):
            return self.same(renamed(got, {mine.pop(): symbol(theirs.pop())}), want)
        return False

    def _collections(self, got: Node, want: Node) -> bool:
        if want.op == "set" and is_equation(got) and got.args[-1].op == "set":
            return self.same(unlabelled(got), want)
        if got.op == "set" and is_equation(want) and want.args[-1].op == "set":
            return self.same(got, unlabelled(want))
        if "tuple" in (got.op, want.op) and "list" in (got.op, want.op):
            listed, row = with_first("list", got, want)
            if row.tag == "()" and (ordered := as_coordinates(listed)):
                if listed is got and self._in_order(ordered, row.args):
                    return True
                if listed is want and self._in_order(row.args, ordered):
                    return True
        mine, theirs = items_of(got), items_of(want)
        if want.op not in ("list", "set"):  # One value, perhaps written several ways.
            if got.op == "set":
                return len(mine) == 1 and self.same(mine[0], want)
            right = [item for item in mine if self.same(item, want)]
            return bool(right) and all(item in right or self._rounds(item, right[0]) for item in mine)
        if want.op == "set" and got.op == "list" and all(a.op == "set" and self.same(a, want) for a in mine):
            return True
        if want.op == "list" and are_distinct_names(theirs):
            if (got.tag == "or") != (want.tag == "or"):
                return False
            if not any(map(label_of, mine)):
                return got.op == "list" and self._in_order(mine, theirs)
        if paired_off(mine, theirs, self.same):
            return True
        if got.op == want.op == "set":
            return all(any(self.same(a, b) for b in theirs) for a in mine) and all(
                any(self.same(a, b) for a in mine) for b in theirs
            )
        return False

    def _rounds(self, rough: Node, exact: Node) -> bool:
        """Whether `rough` is only `exact` in decimals, as in "1/3, or 0.33"."""
        rough, exact = (_inside(unlabelled(each), "unit") for each in (rough, exact))
        places = [each.tag[1] for each in walk(rough) if each.op == "decimal"]
        if len(places) != 1 or not (is_constant(rough) and is_constant(exact)):
            return False
        if any(each.op == "decimal" for each in walk(exact)):
            return False
        half = Fraction(1, 2 * 10 ** (places[0] + 2 * (rough.op == "percent")))
        return type(self.arithmetic)(Rules(absolute=half)).equal(rough, exact)


def _inside(node: Node, *wrappers: str) -> Node:
    return node.args[0] if node.op in wrappers else node


def _unshared_letters(got: Node, want: Node) -> tuple[set[str], set[str]]:
    return variables(unlabelled(got)) - variables(want), variables(unlabelled(want)) - variables(got)


def _condition(node: Node) -> tuple[tuple[str, ...], frozenset[str]]:
    return node.tag if node.op == "given" else ((), frozenset())


def _limits(says: tuple[str, ...]) -> list[str]:
    """What a condition says besides naming a kind of number."""
    return [word for word in says if word not in _DOMAINS]


def _narrows(given: Node, other: Node) -> bool:
    """Whether a condition keeps only a part of an inequality's solutions, as in `x < 5 for x > 0`."""
    if given.op != "given" or not looks_like_region(given.args[0]):
        return False
    says, letters = given.tag
    if letters and not letters & variables(given.args[0]):
        return False
    if _limits(says):
        return True
    if set(says) & set("ZNQ"):
        # An inequality may leave that to the question, but an interval holds every real.
        return other.op in ("tuple", "union") and not letters <= variables(other)
    return "+" in says


def _sign_inside(node: Node) -> Node:
    """-(30°) as (-30)°, and likewise for a percentage."""
    if node.op == "mul" and node.args[-1].op in ("percent", "degrees"):
        return Node(node.args[-1].op, (mul(*node.args[:-1], node.args[-1].args[0]),))
    return node


def _same_text(got: Node, want: Node) -> bool:
    if got.op == want.op:
        return bool(got.tag == want.tag)
    spelt, other = (got, want) if got.op in ("text", "base") else (want, got)
    if spelt.op == "base":  # The base may go unsaid: the question has usually named it.
        return other.op == "number" and other.tag < 10**100 and str(other.tag) == spelt.tag[0]
    letters = other.args if other.op == "mul" else (other,)
    if not all(letter.op == "symbol" for letter in letters):
        return False
    return bool(spelt.tag == ("".join(letter.tag for letter in letters).lower(),))


def unpacked(node: Node, other: Node) -> Node:
    """`(x, y) = (1, 2)` as `x = 1, y = 2`, `x ∈ {1, 2}` as its set, and `P(1, 2)` beside a point as one."""
    if node.op == "apply" and node.tag[0].isupper() and (other.op, other.tag) == ("tuple", "()"):
        return Node("tuple", node.args, "()")
    if node.op != "relation" or len(node.args) != 2 or not is_label(node.args[0]):
        return node
    names, values = node.args
    if node.tag == ("∈",) and values.op == "set":
        return values
    if node.tag == ("=",) and names.op == values.op == "tuple" and len(names.args) == len(values.args):
        pairs = zip(names.args, values.args, strict=True)
        return Node("list", tuple(Node("relation", pair, ("=",)) for pair in pairs), ",")
    return node


def items_of(node: Node) -> list[Node]:
    if node.op not in ("list", "set"):
        return [node]
    items = list(node.args)
    # "x = 1, y = 2 or x = 3, y = 4" is two points.
    names = [label_of(item) for item in items]
    width = len(set(names))
    if None not in names and 1 < width < len(items) and names == names[:width] * (len(items) // width):
        rows = (
            as_coordinates(Node("list", tuple(items[at : at + width]))) for at in range(0, len(items), width)
        )
        return [Node("tuple", row or (), "()") for row in rows]
    return items


def are_distinct_names(items: Sequence[Node]) -> bool:
    """Whether the items are the values of different things, and not several roots such as x_1 and x_2."""
    names = [label_of(item) for item in items]
    return None not in names and len({str(name.tag).partition("_")[0] for name in names if name}) > 1


def as_coordinates(listed: Node) -> tuple[Node, ...] | None:
    """A list's items in the order of a tuple's: as written, or by name for names such as x, y, z."""
    names = [label_of(item) for item in listed.args]
    # Values with no names, or with one name, are roots: neither a point nor the interval between them.
    if listed.tag == "or" or None in names or len(set(names)) < len(names):
        return None
    spelt = [str(name.tag) for name in names if name]
    run = "".join(sorted(spelt))
    has_order = run in "abcdefghijklmnopqrstuv xyz" or len({name.partition("_")[0] for name in spelt}) == 1
    if has_order and all(name and name.op != "name" for name in names):
        return tuple(item for _, item in sorted(zip(spelt, listed.args, strict=True), key=lambda x: x[0]))
    return listed.args


def paired_off(got: Sequence[Node], want: Sequence[Node], same: Callable[[Node, Node], bool]) -> bool:
    """Whether the items match one to one. With a tolerance the first match found may not be the one to keep."""
    if len(got) != len(want):
        return False
    partner: dict[int, int] = {}

    def place(mine: int, tried: set[int]) -> bool:
        for theirs in sorted(range(len(want)), key=lambda at: (at in partner, want[at] != got[mine])):
            if theirs not in tried and same(got[mine], want[theirs]):
                tried.add(theirs)
                if theirs not in partner or place(partner[theirs], tried):
                    partner[theirs] = mine
                    return True
        return False

    return all(place(mine, set()) for mine in range(len(got)))


def label_of(node: Node) -> Node | None:
    """The `x` of `x = 2`. In `x = 2 - x` it names nothing."""
    if not is_equation(node) or not is_label(name := node.args[0]):
        return None
    return None if name.op == "symbol" and name.tag in variables(node.args[-1]) else name


def unlabelled(node: Node) -> Node:
    return node.args[-1] if label_of(node) else node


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
