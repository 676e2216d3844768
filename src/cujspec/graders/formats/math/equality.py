"""Whether two answers are the same: by their structure here, and by an Arithmetic for their numbers.

Lists and equations have modules of their own, which are handed `same` for their items and sides.
"""

from cujspec.graders.formats.math.equations import same_relation
from cujspec.graders.formats.math.exact import Arithmetic
from cujspec.graders.formats.math.lists import in_order, paired_off, same_collection, unpacked
from cujspec.graders.formats.math.regions import looks_like_region, same_region
from cujspec.graders.formats.math.tree import (
    Answer,
    Node,
    as_quotient,
    inside,
    is_scalar,
    mul,
    number,
    over,
    renamed,
    symbol,
    unlabelled,
    variables,
    walk,
    with_first,
)

_DOMAINS = frozenset("RZNQC+")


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
            return same_collection(got, want, self.same, self.arithmetic)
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
            return is_vector and in_order(got.args, want.args, self.same)
        if got.op != want.op:
            return False
        if got.op in ("union", "intersection", "add"):
            return paired_off(got.args, want.args, self.same)
        # Of two items, square brackets make an interval; of more, they are a way to write a vector.
        same_shape = got.tag == want.tag or (got.op == "tuple" and len(got.args) > 2)
        return same_shape and in_order(got.args, want.args, self.same)

    def _scalars(self, got: Node, want: Node) -> bool:
        equal, percent = self.arithmetic.equal, self.arithmetic.rules.percent
        got, want = _sign_inside(got), _sign_inside(want)
        if got.op == want.op and got.op in ("percent", "degrees"):
            return equal(got.args[0], want.args[0])
        ops = {got.op, want.op}
        if ops >= {"percent", "degrees"} or not ops & {"percent", "degrees"}:
            return not ops & {"percent"} and equal(got, want)
        bare = [inside(each, "percent", "degrees") for each in (got, want)]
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
        values = [inside(each, "unit") for each in (got, want)]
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
        if in_order(got.args, want.args, self.same):
            return True
        if got.tag and want.tag:  # 4:30 is not 2:15.
            return False
        mine, theirs = ([over(term, each.args[-1]) for term in each.args[:-1]] for each in (got, want))
        return in_order(mine, theirs, self.same)

    def _option(self, got: Node, want: Node) -> bool:
        if got.op == want.op:
            return got.tag == want.tag and self.same(got.args[0], want.args[0])
        option, other = with_first("option", got, want)
        for letter in "ABCDE":
            if _same_text(Node("text", (), (letter.lower(),)), other):
                return bool(letter == option.tag)
        return self.same(inside(got, "option"), inside(want, "option"))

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
        got, want = inside(got, "given"), inside(want, "given")
        if self.same(got, want):
            return True
        # A parameter that the answer itself declares may have any name.
        mine, theirs = _unshared_letters(got, want)
        if len(mine) == len(theirs) == 1 and (mine <= got_letters or theirs <= want_letters):
            return self.same(renamed(got, {mine.pop(): symbol(theirs.pop())}), want)
        return False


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
