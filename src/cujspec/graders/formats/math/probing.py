"""Other spellings of an expected answer, and answers near it. Each is right or wrong by construction."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.exact import Arithmetic, Rules
from cujspec.graders.formats.math.regions import FLIPPED, looks_like_region
from cujspec.graders.formats.math.tree import (
    INFINITY,
    MINUS_ONE,
    ONE,
    Node,
    add,
    is_constant,
    is_scalar,
    is_variable,
    label_of,
    negated,
    number,
    symbol,
    variables,
    walk,
)
from cujspec.graders.numerals.notation import fixed, rounded

_END_SIGNS = {"(": "<", ")": "<", "[": "≤", "]": "≤"}
_WRAPPERS = ("unit", "percent", "degrees", "option", "given")
_SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "∉": r"\notin", "≡": r"\equiv"}
_SET_SIGNS = {"union": r" \cup ", "intersection": r" \cap ", "without": r" \setminus "}
_CALLS = {
    "factorial": "({})!",
    "fac2": "({})!!",
    "binomial": r"\binom{{{}}}{{{}}}",
    "gamma": r"\Gamma({})",
    "mod": r"{} \pmod{{{}}}",
}


def variants(want: Node) -> Iterator[tuple[str, str]]:
    if any(each.op in ("given", "option") for each in walk(want)):
        return
    if want.op == "text" and all(len(word) > 1 and word.isalpha() for word in want.tag):
        yield rf"\text{{{' '.join(want.tag).capitalize()}}}", "as LaTeX text"
    yield from _written(_variants(want))


def near_misses(want: Node, rules: Rules) -> Iterator[tuple[str, str]]:
    if want.op == "base":
        yield f"1{want.tag[0]}_{{{want.tag[1]}}}", "a digit added"
    elif want.op == "text" and len(letter := "".join(want.tag)) == 1:
        yield "(C)" if letter in "bB" else "(B)", "another letter"
    written = list(_written(_near_misses(want, rules)))
    yield from written
    is_far = all(each.tag != 987654321 for each in walk(want)) and (rules.exact or not is_constant(want))
    if not written and want.op != "base" and is_far:
        yield "987654321", "an unrelated number"


def _written(nodes: Iterator[tuple[Node, str]]) -> Iterator[tuple[str, str]]:
    for node, what in nodes:
        with suppress(Unwritable):
            yield latex(node), what


def _variants(want: Node) -> Iterator[tuple[Node, str]]:
    yield want, "in other LaTeX"
    backwards = want._replace(args=want.args[::-1])
    if is_constant(want) and INFINITY not in walk(want):
        yield Node("relation", (symbol("x"), want), ("=",)), "after `x =`"
        value = Arithmetic(Rules()).fraction(want)
        ends_soon = value is not None and 10**12 % value.denominator == 0 and abs(value) < 1e30
        if value is not None and ends_soon and want.op != "percent":
            places = next(places for places in range(1, 13) if 10**places % value.denominator == 0)
            yield Node("decimal", (), (value, places)), "as a decimal"
    if want.op in ("add", "set", "union") or (want.op == "list" and not any(map(label_of, want.args))):
        yield backwards, "in another order"
    if want.op == "degrees" and symbol("pi") not in walk(want):
        yield want.args[0], "without the degree sign"
    if want.op == "relation" and len(want.args) == 2:
        if label_of(want):
            yield want.args[1], "without its name"
        elif want.tag[0] in FLIPPED and all(map(is_scalar, want.args)) and variables(want):
            yield backwards._replace(tag=(FLIPPED[want.tag[0]],)), "with its sides swapped"
    if want.op == "tuple" and want.tag in ("(]", "[)") and all(map(_is_finite, want.args)):
        signs = tuple(_END_SIGNS[bracket] for bracket in want.tag)
        low, high = map(Arithmetic(Rules()).fraction, want.args)
        if low is not None and high is not None and low < high:
            yield Node("relation", (want.args[0], symbol("x"), want.args[1]), signs), "as an inequality"


def _is_finite(node: Node) -> bool:
    return is_scalar(node) and INFINITY not in walk(node)


def _near_misses(want: Node, rules: Rules) -> Iterator[tuple[Node, str]]:
    if (moved := _moved(want, rules)) is not None:
        yield moved, "a value changed" if rules.exact else "a value past the tolerance"
    value = Arithmetic(rules).fraction(want) if want.op != "percent" else None
    if value is not None and not rules.close(-value, value):
        yield negated(want), "the sign flipped"
    if not rules.exact:
        return
    if value is not None and abs(value) < 1e30 and 10**40 % value.denominator:
        rough = rounded(value, 3)
        yield Node("decimal", (), (rough, 3)), "rounded, with no tolerance stated"
    values = [Arithmetic(rules).fraction(item) for item in want.args]
    distinct = None not in values and len(set(values)) == len(values) > 1
    if want.op in ("list", "set") and distinct:
        yield want._replace(args=want.args[:-1]), "an item dropped"
        beyond = number(max(abs(each) for each in values if each is not None) + 1)
        yield want._replace(args=(*want.args, beyond)), "an item added"
    if want.op in ("tuple", "matrix") and distinct and all(item.op != "percent" for item in want.args):
        yield want._replace(args=want.args[::-1]), "its items in reverse order"
    is_interval = want.op == "tuple" and len(want.args) == 2 and (looks_like_region(want) or want.tag != "()")
    if is_interval and _is_finite(want.args[0]):
        opening = {"[": "("}.get(want.tag[0], "[")
        yield want._replace(tag=opening + want.tag[1]), "an end opened or closed"
    other = {"<": "≤", "≤": "<", ">": "≥", "≥": ">"}.get(want.tag[0]) if want.op == "relation" else None
    if other and any(map(is_variable, want.args[:2])) and all(map(_is_finite, want.args)):
        yield want._replace(tag=(other, *want.tag[1:])), "an end opened or closed"


def _moved(node: Node, rules: Rules) -> Node | None:
    """The answer with one of its values moved out of reach, if one can be."""
    if node.op in _WRAPPERS:
        inside = _moved(node.args[0], rules)
        return inside and node._replace(args=(inside,))
    if node.op == "approx":
        return add(node.args[0], symbol("w")) if is_constant(node.args[0]) else None
    if is_scalar(node):
        return _moved_scalar(node, rules)
    if node.op in ("intersection", "without") or (node.op in ("list", "set", "union") and not rules.exact):
        return None  # The change might be hidden by another part.
    places = list(range(len(node.args)))
    if node.op in ("relation", "builder"):
        places = [at for at in reversed(places) if at or not is_variable(node.args[at])]
        places.sort(key=lambda at: is_variable(node.args[at]))
    for at in places:
        if node.op == "set" and node.args.count(node.args[at]) > 1:
            continue
        if (inside := _moved(node.args[at], rules)) is not None:
            return node._replace(args=(*node.args[:at], inside, *node.args[at + 1 :]))
    return None


def _moved_scalar(node: Node, rules: Rules) -> Node | None:
    if not _is_finite(node) or any(each.op in ("percent", "degrees") for each in walk(node)):
        return None
    if node.op == "call" and node.tag == "mod":
        return node._replace(args=(node.args[0], add(node.args[1], ONE)))
    value = Arithmetic(rules).fraction(node)
    if value is None:
        if rules.exact or not is_constant(node):
            return add(node, ONE)
        return add(node, symbol("w") if rules.relative else number(2 * rules.absolute + 2))
    if rules.exact and node.op == "decimal":
        return Node("decimal", (), (value + Fraction(1, 10 ** node.tag[1]), node.tag[1]))
    centre = rounded(value, rules.decimals)
    reach = rules.reach(centre)
    if rules.decimals is not None:
        return number(centre + reach + Fraction(1, 10**rules.decimals))
    return number(centre + reach + (reach / 10 or 1))


class Unwritable(Exception):
    """The tree has a part whose spelling it does not keep."""


def latex(node: Node) -> str:
    if node.op in ("unit", "given", "approx", "option"):  # Only the value is written.
        return latex(node.args[0])
    parts = [latex(arg) for arg in node.args]
    match node.op:
        case "number":
            return _fraction(node.tag)
        case "decimal":
            return fixed(*node.tag)
        case "symbol":
            return _letter(node.tag)
        case "add":
            wrapped = (
                f"({part})" if arg.op == "add" else part for arg, part in zip(node.args, parts, strict=True)
            )
            return " + ".join(wrapped).replace("+ -", "- ")
        case "mul":
            factors = [_factor(arg, part) for arg, part in zip(node.args, parts, strict=True)]
            if node.args[0] == MINUS_ONE:
                return "-" + r" \cdot ".join(factors[1:])
            if len(parts) == 2 and node.args[1].op == "pow" and node.args[1].args[1] == MINUS_ONE:
                return rf"\frac{{{parts[0]}}}{{{latex(node.args[1].args[0])}}}"
            return r" \cdot ".join(factors)
        case "pow" | "percent" | "degrees":
            base = parts[0] if parts[0].replace(".", "").isalnum() else f"({parts[0]})"
            return base + {"percent": r"\%", "degrees": r"^\circ"}.get(node.op, f"^{{{parts[-1]}}}")
        case "call" if node.tag in _CALLS:
            return _CALLS[node.tag].format(*parts)
        case "call":
            return rf"\operatorname{{{node.tag}}}({', '.join(parts)})"
        case "apply":
            return f"{_letter(node.tag)}({', '.join(parts)})"
        case "ratio" if not node.tag:
            return " : ".join(f"({part})" for part in parts)
        case "relation":
            signs = [f" {_SIGNS.get(sign, sign)} " for sign in node.tag]
            return "".join(part + sign for part, sign in zip(parts, [*signs, ""], strict=True))
        case "tuple":
            return f"{node.tag[0]}{', '.join(parts)}{node.tag[1]}"
        case "set":
            return rf"\{{{', '.join(parts)}\}}"
        case "list":
            return (", " if node.tag == "," else rf" \text{{ {node.tag} }} ").join(parts)
        case "matrix":
            rows = (" & ".join(parts[at : at + node.tag]) for at in range(0, len(parts), node.tag))
            return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"
        case "union" | "intersection" | "without" if all(arg.op not in _SET_SIGNS for arg in node.args):
            return _SET_SIGNS[node.op].join(parts)
        case "builder":
            return rf"\{{{parts[0]} \mid {parts[1]}\}}"
        case "numbers":
            return rf"\mathbb{{{node.tag[0]}}}" + "^+" * (len(node.tag) - 1)
    raise Unwritable


def _fraction(value: Fraction) -> str:
    if max(abs(value.numerator), value.denominator).bit_length() > 10_000:
        raise Unwritable
    if value.denominator == 1:
        return str(value)
    return "-" * (value < 0) + rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def _factor(node: Node, text: str) -> str:
    return f"({text})" if node.op in ("add", "relation") or text.startswith("-") else text


def _letter(name: str) -> str:
    letter, _, index = name.partition("_")
    if letter == "inf":
        return r"\infty"
    if not (len(letter) == 1 or letter in known.LETTERS) or (index and not index.strip("{}").isalnum()):
        raise Unwritable
    if len(letter) > 1:
        return "\\" + name
    return name
