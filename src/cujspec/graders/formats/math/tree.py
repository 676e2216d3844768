r"""The plain tree that an answer is read into. Building one computes nothing.

| op | args | tag |
|---|---|---|
| number | | a Fraction |
| decimal | | (a Fraction, the decimals written) |
| symbol | | its name; `pi`, `e`, `i` and `inf` are constants |
| add, mul | the terms, the factors | |
| pow | base, exponent | |
| call, apply | the arguments | a known function's name; a letter used as a function |
| series | index, first, last, term | `add` or `mul` |
| signed | a term | `±` or `∓`; spelt out into a list before it is compared |
| percent, degrees | the value | |
| unit | the value | a `Unit` |
| ratio | the terms | whether it looks like a time of day |
| base | | (digits, base) |
| relation | the sides | the signs between them |
| approx | exact value, approximation | |
| tuple | the items | its two brackets |
| set, list | the items | for a list, what joins them: `,`, `and` or `or` |
| matrix | the cells, by row | the number of columns |
| union, intersection, without | sets | |
| builder | variable, condition | |
| numbers | | `R`, `Z`, `N`, `Q` or `C` |
| name | | the words of a label, as in "maximum = 2" |
| option | the value after a letter | the letter, as in "(C) 12" |
| given | the value | (what the condition says, the letters that it declares) |
| text | | its words and signs |
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias


class Node(NamedTuple):
    op: str
    args: tuple["Node", ...] = ()
    tag: Any = None


class Answer(NamedTuple):
    tree: Node
    wording: tuple[str, ...]  # The words and signs around it too: a worded answer compares by these.
    other: Node | None = None  # The rarer reading of an ambiguous text.
    why_text: str | None = None  # For text, why it is not maths.


Same: TypeAlias = Callable[[Node, Node], bool]  # Of the reply's node, then the expected one.


class Unreadable(Exception):
    """The text is not maths that the parser knows."""


_CONSTANTS = frozenset({"pi", "e", "i", "inf"})
_SCALAR_OPS = frozenset(
    {"number", "decimal", "symbol", "add", "mul", "pow", "call", "apply", "series", "percent", "degrees"}
)


def number(value: int | Fraction) -> Node:
    return Node("number", (), Fraction(value))


def symbol(name: str) -> Node:
    return Node("symbol", (), name)


ONE, MINUS_ONE, INFINITY = number(1), number(-1), symbol("inf")


def add(*terms: Node) -> Node:
    return terms[0] if len(terms) == 1 else Node("add", terms)


def mul(*factors: Node) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", factors)


def negated(node: Node) -> Node:
    return mul(MINUS_ONE, node)


def power(base: Node, exponent: Node) -> Node:
    return Node("pow", (base, exponent))


def over(top: Node, bottom: Node) -> Node:
    return mul(top, power(bottom, MINUS_ONE))


def call(name: str, *args: Node) -> Node:
    return Node("call", args, name)


MINUS_INFINITY = negated(INFINITY)


def decimal_of(literal: Node) -> tuple[Fraction, int]:
    """The value of a `number` or a `decimal`, and how many decimals were written."""
    return literal.tag if literal.op == "decimal" else (literal.tag, 0)


def as_quotient(node: Node) -> Node:
    """`a : b` as `a / b`, and anything else as it is."""
    return over(*node.args) if node.op == "ratio" and len(node.args) == 2 else node


def inside(node: Node, *wrappers: str) -> Node:
    return node.args[0] if node.op in wrappers else node


def with_first(op: str, one: Node, other: Node) -> tuple[Node, Node]:
    """The two nodes, starting with the one that has this op."""
    return (one, other) if one.op == op else (other, one)


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (each := pending.pop())
        pending.extend(reversed(each.args))


def is_variable(node: Node) -> bool:
    return node.op == "symbol" and node.tag not in _CONSTANTS


def variables(node: Node) -> set[str]:
    if node.op == "series":
        return set().union(*map(variables, node.args[1:])) - {node.args[0].tag}
    return {node.tag} if is_variable(node) else set().union(*map(variables, node.args))


def is_scalar(node: Node) -> bool:
    """Whether it stands for one number, perhaps depending on variables."""
    return all(each.op in _SCALAR_OPS for each in walk(node))


def is_constant(node: Node) -> bool:
    return is_scalar(node) and not variables(node) and all(each.op != "apply" for each in walk(node))


def is_equation(node: Node) -> bool:
    return node.op == "relation" and set(node.tag) == {"="}


def is_label(node: Node) -> bool:
    """Whether it can name a value, as the left side of `x = 2`, `f(x) = 2x` or `(x, y) = (1, 2)` does."""
    if node.op == "tuple":
        return all(map(is_label, node.args))
    return node.op in ("name", "apply") or (node.op == "symbol" and node.tag not in ("pi", "inf"))


def label_of(node: Node) -> Node | None:
    """The `x` of `x = 2`. In `x = 2 - x` it names nothing."""
    if not is_equation(node) or not is_label(name := node.args[0]):
        return None
    return None if name.op == "symbol" and name.tag in variables(node.args[-1]) else name


def unlabelled(node: Node) -> Node:
    return node.args[-1] if label_of(node) else node


def renamed(node: Node, names: Mapping[str, Node]) -> Node:
    if node.op == "symbol":
        return names.get(node.tag, node)
    return node._replace(args=tuple(renamed(arg, names) for arg in node.args))
