"""Answers with several values: which items they hold, and how those pair off."""

from collections.abc import Callable, Sequence

from cujspec.graders.formats.math.equations import label_of
from cujspec.graders.formats.math.tree import Node, is_label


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
