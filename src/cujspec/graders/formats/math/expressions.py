"""A recursive-descent parser of expressions. It never backtracks, so its work is linear."""

from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.cursor import Cursor
from cujspec.graders.formats.math.lexer import Token
from cujspec.graders.formats.math.tree import (
    MINUS_ONE,
    ONE,
    Node,
    Unreadable,
    add,
    call,
    is_variable,
    mul,
    negated,
    number,
    over,
    power,
    symbol,
)

_ROUNDERS = {"⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_DECORATIONS = ("\\vec", "\\hat", "\\tilde", "\\overline", "\\dot", "\\mathcal", "\\widehat")
_OPENERS = frozenset({"(", "[", "{", "\\frac", "\\binom", "√", "∛", "∜", "∑", "∏", *_ROUNDERS, *_DECORATIONS})
_DEGREE_MARKS = (
    ("°",),
    ("^", "°"),
    ("^", "{", "°", "}"),
    ("{", "}", "^", "°"),
    ("{", "}", "^", "{", "°", "}"),
)


class ExpressionParser(Cursor):
    """Sums, products, powers and functions. What brackets may hold is left to a subclass."""

    def __init__(self, tokens: list[Token], other_way: bool = False) -> None:
        super().__init__(tokens)
        self.other_way = other_way  # A bare `log` is to base 10, not e.
        self.in_bars = False

    def structure(self, opening: str) -> Node:
        """What begins with the sign just taken, where that is no part of an expression's own grammar."""
        raise NotImplementedError

    def sum(self) -> Node:
        terms = [self.product()]
        while self.peek().text in ("+", "-", "±", "∓"):
            terms.append(self.product())
        return add(*terms)

    def product(self) -> Node:
        sign = self.take().text if self.peek().text in ("+", "-", "±", "∓") else "+"
        factors = [self.factor()]
        while True:
            if self.skip("*"):
                factors.append(self.factor())
            elif self.skip("/"):
                factors.append(power(self.factor(), MINUS_ONE))
            elif self.starts_factor():
                factors.append(self.factor())
            else:
                break
        if sign in "±∓":
            return Node("signed", (mul(*factors),), sign)
        *scale, last = factors
        if last.op == "matrix":  # What stands before a matrix multiplies each cell.
            scale += [MINUS_ONE] * (sign == "-")
            return last._replace(args=tuple(mul(*scale, cell) for cell in last.args))
        return mul(*factors) if sign == "+" else negated(mul(*factors))

    def starts_factor(self) -> bool:
        """Whether a factor follows with no sign before it, as in `2x`."""
        token, before = self.peek(), self.tokens[self.at - 1]
        if token.kind == "number":
            return before.text in (")", "}", "!", "pi") and token.text[0] != "."
        if token.text == "(" and self.opens_aside():
            return False
        if token.text in ("|", "‖"):
            return not self.in_bars
        if token.text.startswith("\\begin:"):
            return True
        return token.kind in ("letter", "function") or (token.kind == "sign" and token.text in _OPENERS)

    def opens_aside(self) -> bool:
        """Whether the bracket ahead holds a remark, as in "5 (meters)" or "kπ (k ∈ Z)"."""
        inside = self.peek(1)
        return (
            inside.kind in ("word", "joiner")
            or inside.text in ("≈", "\\mod", "∀")
            or self.peek(2).text in ("∈", "≠", "≥", "≤", ">", "<")
        )

    def factor(self) -> Node:
        depth = self.depth
        self.deeper()
        if self.peek().text in ("-", "+"):
            node = negated(self.factor()) if self.take().text == "-" else self.factor()
        else:
            node = self.atom()
            while (longer := self.suffixed(node)) is not None:
                node = longer
                self.deeper()
        self.depth = depth
        return node

    def suffixed(self, node: Node) -> Node | None:
        if any(self.skip(*mark) for mark in _DEGREE_MARKS):
            return Node("degrees", (add(node, *self.minutes_of_arc()),))
        if self.skip("^"):
            return power(node, self.exponent())
        if self.skip("!", "!"):
            return call("fac2", node)
        if self.skip("!"):
            return call("factorial", node)
        if self.skip("%"):
            return Node("percent", (node,))
        return None

    def minutes_of_arc(self) -> list[Node]:
        parts = []
        for marks, share in ((("'",), 60), (("'", "'"), 3600)):
            if self.peek().kind == "number" and self.peek(1).text == "'":
                parts.append(over(self.literal(self.take().text), number(share)))
                self.skip(*marks)
        return parts

    def exponent(self) -> Node:
        self.deeper()
        if self.skip("-"):
            return negated(self.exponent())
        node = self.argument(whole_number=True)
        return power(node, self.exponent()) if self.skip("^") else node

    def argument(self, *, whole_number: bool = False) -> Node:
        """A command's argument: a group, or one token. To TeX, `\\frac12` has two."""
        token = self.peek()
        if token.kind == "number":
            if whole_number or len(token.text) == 1 or not token.text.isdigit():
                return self.literal(self.take().text)
            self.tokens[self.at] = Token("number", token.text[1:])
            return number(int(token.text[0]))
        if token.kind == "letter":
            return symbol(self.take().text)
        self.deeper()
        node = self.atom()
        self.depth -= 1
        return node

    def atom(self) -> Node:
        token = self.take()
        if token.kind == "number":
            return self.numeral(token.text)
        if token.kind == "letter":
            return self.letter(token.text)
        if token.kind == "function":
            return self.function(token.text)
        match token.text:
            case "\\frac":
                return over(self.argument(), self.argument())
            case "\\binom":
                return call("binomial", self.argument(), self.argument())
            case "√" | "∛" | "∜":
                index = number("√∛∜".index(token.text) + 2)
                if self.skip("["):
                    index = self.sum()
                    self.expect("]")
                radicand = self.factor() if self.sees("-") else self.argument(whole_number=True)
                return power(radicand, over(ONE, index))
            case "|" | "‖":
                outer, self.in_bars = self.in_bars, True
                inside = self.sum()
                self.expect(token.text)
                self.in_bars = outer
                return call("abs", inside)
            case "⌊" | "⌈":
                closing, name = _ROUNDERS[token.text]
                inside = self.sum()
                self.expect(closing)
                return call(name, inside)
            case "∑" | "∏":
                return self.series("add" if token.text == "∑" else "mul")
            case "∠" | "△":
                letters = ""
                while self.peek().kind in ("letter", "number"):
                    letters += self.take().text
                return symbol(token.text + letters)
            case decoration if decoration in _DECORATIONS:
                return self.letter(f"{decoration}{{{self.spelling()}}}")
        if token.kind != "sign":
            raise Unreadable(f"`{token.text}` is out of place")
        return self.structure(token.text)

    def letter(self, name: str) -> Node:
        if self.skip("_"):
            lower = self.spelling()
            if name == "C" and lower.isalnum() and self.sees("^") and (lower.isdigit() or lower in "nm"):
                self.take()
                top = self.literal(lower) if lower.isascii() and lower.isdigit() else symbol(lower)
                return call("binomial", top, self.argument(whole_number=True))
            name += f"_{{{lower}}}"
        while self.skip("'") or self.skip("^", "{", "'", "}") or self.skip("^", "'"):
            name += "'"
        if name == "f" and self.sees("^", "{", "-", "1", "}", "("):
            self.at += 5
            name = "f^{-1}"
        if not self.sees("(") or name in ("pi", "e", "i") or not self.is_applied(name):
            return symbol(name)
        args = self.arguments()
        if name == "C" and len(args) == 2:
            return call("binomial", *args)
        return call("gamma", *args) if name == "Gamma" and len(args) == 1 else Node("apply", args, name)

    def is_applied(self, name: str) -> bool:
        """Whether `name(…)` is a function's value: `f(x+1)` and `P(x)` are, and `a(x+1)` is a product."""
        if name == "P" and self.peek(2).text in ("=", "<", ">", "≤", "≥"):
            return True  # The probability of an event.
        if self.opens_aside():
            return False
        if name in ("f", "Gamma") or name.startswith(("f'", "f^", "f_")) or self.peek(2).text == ",":
            return True
        named = name in ("g", "h", "phi") or name[0].isupper()
        return self.peek(2).text == ")" and (
            named or self.peek(1).kind == "letter" or self.peek(3).text == "="
        )

    def arguments(self) -> tuple[Node, ...]:
        self.deeper()
        inside = self.atom()
        self.depth -= 1
        return inside.args if inside.op in ("tuple", "set") else (inside,)

    def function(self, name: str) -> Node:
        base = None
        if name == "log" and self.skip("_"):  # `\log_10 x` has base 10, and `\log_23` base 2.
            after = self.peek(1)
            base = self.argument(whole_number=after.kind in ("number", "letter") or after.text in _OPENERS)
        exponent = self.exponent() if self.skip("^") else None
        if exponent == negated(ONE) and name in known.INVERSES:
            name, exponent = known.INVERSES[name], None
        if self.peek().text in ("(", "[", "{", "\\{"):
            args = self.arguments()
        else:
            factors = [self.factor()]
            while self.continues_argument():
                factors.append(self.factor())
            args = (mul(*factors),)
        if name == "log" and len(args) == 2 and base is None:
            args, base = args[:1], args[-1]
        if len(args) != (2 if name == "binomial" else 1) and name not in ("max", "min", "gcd", "lcm"):
            raise Unreadable(f"`{name}` has the wrong number of arguments")
        if name in ("sqrt", "cbrt"):
            node = power(args[0], over(ONE, number(2 if name == "sqrt" else 3)))
        elif base is not None or name == "lg" or (name == "log" and self.other_way):
            node = over(call("ln", *args), call("ln", base or number(10)))
        else:
            node = call("ln" if name == "log" else name, *args)
        return node if exponent is None else power(node, exponent)

    def continues_argument(self) -> bool:
        """With no brackets, `\\sin 2x` takes both factors, and `\\sin x \\cos x` and `\\sin x e^x` one."""
        starts_anew = self.peek().kind == "function" or self.sees("(") or self.sees("e", "^")
        return self.starts_factor() and not starts_anew

    def series(self, op: str) -> Node:
        self.expect("_")
        self.expect("{")
        index = symbol(self.take().text)
        self.expect("=")
        first = self.sum()
        self.expect("}")
        self.expect("^")
        if not is_variable(index) and index.tag != "i":
            raise Unreadable("a constant cannot be an index")
        return Node("series", (index, first, self.argument(whole_number=True), self.product()), op)
