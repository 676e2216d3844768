"""A tree as LaTeX, for probes."""

from fractions import Fraction

from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.tree import MINUS_ONE, Node

_SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "∉": r"\notin", "≡": r"\equiv"}
_SET_SIGNS = {"union": r" \cup ", "intersection": r" \cap ", "without": r" \setminus "}
_CALLS = {
    "factorial": "({})!",
    "fac2": "({})!!",
    "binomial": r"\binom{{{}}}{{{}}}",
    "gamma": r"\Gamma({})",
    "mod": r"{} \pmod{{{}}}",
}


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
            return decimal(*node.tag)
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


def decimal(value: Fraction, places: int) -> str:
    digits = str(abs(value.numerator) * 10**places // value.denominator).rjust(places + 1, "0")
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _fraction(value: Fraction) -> str:
    if max(abs(value.numerator), value.denominator).bit_length() > 10_000:
        raise Unwritable
    if value.denominator == 1:
        return str(value)
    return "-" * (value < 0) + rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def _factor(node: Node, text: str) -> str:
    return f"({text})" if node.op in ("add", "relation") or text.startswith("-") else text


def _letter(name: str) -> str:
    letter, lowered, index = name.partition("_")
    if letter == "inf":
        return r"\infty"
    if not (len(letter) == 1 or letter in known.LETTERS) or not index.strip("{}").isalnum() == bool(index):
        raise Unwritable
    return ("\\" if len(letter) > 1 else "") + letter + lowered + index
