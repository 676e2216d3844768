"""Whether lists and sets are the same: roots in any order, and named values as a point."""

from collections.abc import Sequence
from fractions import Fraction

from cujspec.graders.formats.math.exact import Arithmetic, Rules
from cujspec.graders.formats.math.tree import (
    Node,
    Same,
    inside,
    is_constant,
    is_equation,
    is_label,
    label_of,
    unlabelled,
    walk,
    with_first,
)


def same_collection(got: Node, want: Node, same: Same, arithmetic: Arithmetic) -> bool:
    """At least one of the two is a list or a set."""
    if want.op == "set" and is_equation(got) and got.args[-1].op == "set":
        return same(unlabelled(got), want)
    if got.op == "set" and is_equation(want) and want.args[-1].op == "set":
        return same(got, unlabelled(want))
    if "tuple" in (got.op, want.op) and "list" in (got.op, want.op):
        listed, row = with_first("list", got, want)
        if row.tag == "()" and (ordered := _as_coordinates(listed)):
            if listed is got and in_order(ordered, row.args, same):
                return True
            if listed is want and in_order(row.args, ordered, same):
                return True
    mine, theirs = _items_of(got), _items_of(want)
    if want.op not in ("list", "set"):  # One value, perhaps written several ways.
        if got.op == "set":
            return len(mine) == 1 and same(mine[0], want)
        right = [item for item in mine if same(item, want)]
        return bool(right) and all(item in right or _rounds(item, right[0], arithmetic) for item in mine)
    if want.op == "set" and got.op == "list" and all(a.op == "set" and same(a, want) for a in mine):
        return True
    if want.op == "list" and _are_distinct_names(theirs):
        if (got.tag == "or") != (want.tag == "or"):
            return False
        if not any(map(label_of, mine)):
            return got.op == "list" and in_order(mine, theirs, same)
    if paired_off(mine, theirs, same):
        return True
    if got.op == want.op == "set":
        return all(any(same(a, b) for b in theirs) for a in mine) and all(
            any(same(a, b) for a in mine) for b in theirs
        )
    return False


def _rounds(rough: Node, exact: Node, arithmetic: Arithmetic) -> bool:
    """Whether `rough` is only `exact` in decimals, as in "1/3, or 0.33"."""
    rough, exact = (inside(unlabelled(each), "unit") for each in (rough, exact))
    places = [each.tag[1] for each in walk(rough) if each.op == "decimal"]
    if len(places) != 1 or not (is_constant(rough) and is_constant(exact)):
        return False
    if any(each.op == "decimal" for each in walk(exact)):
        return False
    half = Fraction(1, 2 * 10 ** (places[0] + 2 * (rough.op == "percent")))
    return type(arithmetic)(Rules(absolute=half)).equal(rough, exact)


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


def _items_of(node: Node) -> list[Node]:
    if node.op not in ("list", "set"):
        return [node]
    items = list(node.args)
    # "x = 1, y = 2 or x = 3, y = 4" is two points.
    names = [label_of(item) for item in items]
    width = len(set(names))
    if None not in names and 1 < width < len(items) and names == names[:width] * (len(items) // width):
        rows = (
            _as_coordinates(Node("list", tuple(items[at : at + width]))) for at in range(0, len(items), width)
        )
        return [Node("tuple", row or (), "()") for row in rows]
    return items


def _are_distinct_names(items: Sequence[Node]) -> bool:
    """Whether the items are the values of different things, and not several roots such as x_1 and x_2."""
    names = [label_of(item) for item in items]
    return None not in names and len({str(name.tag).partition("_")[0] for name in names if name}) > 1


def _as_coordinates(listed: Node) -> tuple[Node, ...] | None:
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


def in_order(got: Sequence[Node], want: Sequence[Node], same: Same) -> bool:
    return len(got) == len(want) and all(map(same, got, want))


def paired_off(got: Sequence[Node], want: Sequence[Node], same: Same) -> bool:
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
