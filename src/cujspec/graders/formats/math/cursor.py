"""A place in a list of tokens, and the numerals that can be read there."""

from fractions import Fraction

from cujspec import limits
from cujspec.graders.formats.math.lexer import END, Token
from cujspec.graders.formats.math.tree import Node, Unreadable, mul, number, power
from cujspec.patterns import LimitExceeded


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at = list(tokens), 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def take(self) -> Token:
        token = self.peek()
        if token is END:
            raise Unreadable("it stops short")
        self.at += 1
        return token

    def sees(self, *texts: str) -> bool:
        return all(self.peek(ahead).text == text for ahead, text in enumerate(texts))

    def skip(self, *texts: str) -> bool:
        if seen := self.sees(*texts):
            self.at += len(texts)
        return seen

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
        value, decimals = Fraction(digits), len(digits.partition(".")[2])
        node = Node("decimal", (), (value, decimals)) if decimals else number(value)
        return mul(node, power(number(10), number(int(exponent)))) if exponent else node

    def numeral(self, text: str) -> Node:
        node = self.literal(text)
        if text.isdigit() and (part := self.proper_fraction()):
            return number(node.tag + part)
        whole_then_point = text.isdigit() and self.peek(1).text in ("\\overline", "\\dot") and self.skip(".")
        if (whole_then_point or node.op == "decimal") and (period := self.period()):
            start, decimals = node.tag if node.op == "decimal" else (node.tag, 0)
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
