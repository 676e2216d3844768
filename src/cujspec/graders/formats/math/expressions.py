"""A recursive-descent parser of expressions. It never backtracks, so its work is linear."""

from fractions import Fraction

from cujspec import limits
from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.lexer import END, Token
from cujspec.graders.formats.math.tree import (
    MINUS_ONE,
    ONE,
    Node,
    Unreadable,
    add,
    call,
    decimal_of,
    is_variable,
    mul,
    negated,
    number,
    over,
    power,
    symbol,
)
from cujspec.patterns import LimitExceeded

_ROOTS = {"sqrt": 2, "cbrt": 3}
_ARGUMENTS = {"binomial": 2}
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
_SUFFIX_STARTS = frozenset(("^", "!", "%", *(mark[0] for mark in _DEGREE_MARKS)))


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at = list(tokens), 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> Token:
        try:
            return self.tokens[self.at + ahead]
        except IndexError:
            return END

    def take(self) -> Token:
        token = self.peek()
        if token is END:
            raise Unreadable("it stops short")
        self.at += 1
        return token

    def sees(self, *texts: str) -> bool:
        if self.peek().text != texts[0]:  # Most tries end at the first token.
            return False
        return len(texts) == 1 or all(self.peek(ahead).text == text for ahead, text in enumerate(texts))

    def skip(self, *texts: str) -> bool:
        if self.peek().text != texts[0] or not self.sees(*texts):
            return False
        self.at += len(texts)
        return True

    def expect(self, text: str) -> None:
        if not self.skip(text):
            raise Unreadable(f"`{text}` is missing")

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > limits.MATH_NESTING:
            raise LimitExceeded(f"the answer is nested over {limits.MATH_NESTING} deep")

    def spelling(self) -> str:
        """A group or a token as it is spelt, for a subscript."""
        if not self.skip("{"):
            return self.take().text
        parts, depth = [], 1
        while depth := depth + {"{": 1, "}": -1}.get(text := self.take().text, 0):
            parts.append(text)
        return "".join(parts)

    def literal(self, text: str) -> Node:
        digits, _, exponent = text.partition("e")
        if len(text) > limits.NUMBER_DIGITS:
            raise LimitExceeded(f"the answer has a number of over {limits.NUMBER_DIGITS:,} digits")
        value, decimals = (
            Fraction(int(digits) if digits.isdecimal() else digits),
            len(digits.partition(".")[2]),
        )
        node = Node("decimal", (), (value, decimals)) if decimals else number(value)
        return mul(node, power(number(10), number(int(exponent)))) if exponent else node

    def numeral(self, text: str) -> Node:
        node = self.literal(text)
        if text.isdigit() and (part := self.proper_fraction()):
            return number(node.tag + part)
        whole_then_point = text.isdigit() and self.peek(1).text in ("\\overline", "\\dot") and self.skip(".")
        if (whole_then_point or node.op == "decimal") and (period := self.period()):
            start, decimals = decimal_of(node)
            return number(start + self.literal(period).tag / ((10 ** len(period) - 1) * 10**decimals))
        return node

    def proper_fraction(self) -> Fraction | None:
        """The fraction of a mixed number, if one comes next."""
        ahead = self.tokens[self.at : self.at + 8]
        shape = "".join("9" if each.text.isdecimal() and len(each.text) < 20 else each.text for each in ahead)
        digits = [each.text for each in ahead if each.text.isdecimal()]
        if shape.startswith("\\frac9") and len(digits[0]) == 2:
            length, digits = 2, list(digits[0])
        else:
            forms = {"\\frac{9}{9}": 7, "\\frac9{9}": 5, "\\frac{9}9": 5, "\\frac99": 3, "9/9": 3}
            length = next((size for form, size in forms.items() if shape.startswith(form)), 0)
        if not length or len(digits) < 2 or not 0 < int(digits[0]) < int(digits[1]):
            return None
        self.at += length
        return Fraction(int(digits[0]), int(digits[1]))

    def period(self) -> str:
        """The digits that repeat, under a bar or between dots."""
        digits = ""
        if self.skip("\\overline"):
            digits = self.spelling()
        while self.skip("\\dot"):
            digits += self.spelling()
            if self.peek().kind == "number":
                digits += self.take().text
        if digits and not (digits.isascii() and digits.isdigit()):
            raise Unreadable("only digits can repeat")
        return digits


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
            if sign == "-":
                scale.append(MINUS_ONE)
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
        if self.skip("-"):
            node = negated(self.factor())
        elif self.skip("+"):
            node = self.factor()
        else:
            node = self.atom()
            while (longer := self.suffixed(node)) is not None:
                node = longer
                self.deeper()
        self.depth = depth
        return node

    def suffixed(self, node: Node) -> Node | None:
        if self.peek().text not in _SUFFIX_STARTS:
            return None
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
        return self.inner_atom()

    def inner_atom(self) -> Node:
        self.deeper()
        node = self.atom()
        self.depth -= 1
        return node

    def sum_up_to(self, closing: str) -> Node:
        inside = self.sum()
        self.expect(closing)
        return inside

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
                    index = self.sum_up_to("]")
                radicand = self.factor() if self.sees("-") else self.argument(whole_number=True)
                return power(radicand, over(ONE, index))
            case "|" | "‖":
                outer, self.in_bars = self.in_bars, True
                inside = self.sum_up_to(token.text)
                self.in_bars = outer
                return call("abs", inside)
            case "⌊" | "⌈":
                closing, name = _ROUNDERS[token.text]
                return call(name, self.sum_up_to(closing))
            case "∑":
                return self.series("add")
            case "∏":
                return self.series("mul")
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
            named or self.peek(1).kind == "letter" or self.peek(3).text in ("=", "≈")
        )

    def arguments(self) -> tuple[Node, ...]:
        inside = self.inner_atom()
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
        if len(args) != _ARGUMENTS.get(name, 1) and name not in ("max", "min", "gcd", "lcm"):
            raise Unreadable(f"`{name}` has the wrong number of arguments")
        if name in _ROOTS:
            node = power(args[0], over(ONE, number(_ROOTS[name])))
        elif base is not None or name == "lg" or (name == "log" and self.other_way):
            node = over(call("ln", *args), call("ln", base or number(10)))
        elif name == "log":
            node = call("ln", *args)
        else:
            node = call(name, *args)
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
        first = self.sum_up_to("}")
        self.expect("^")
        if not is_variable(index) and index.tag != "i":
            raise Unreadable("a constant cannot be an index")
        return Node("series", (index, first, self.argument(whole_number=True), self.product()), op)
