"""The parser of whole answers: relations, lists, brackets, and the words around a value."""

import re
from collections import Counter
from itertools import product
from typing import NamedTuple

from cujspec import limits
from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.expressions import Cursor, ExpressionParser
from cujspec.graders.formats.math.lexer import END, Token
from cujspec.graders.formats.math.tree import (
    Node,
    Unreadable,
    as_quotient,
    call,
    is_label,
    mul,
    negated,
    number,
    over,
    power,
    walk,
)
from cujspec.graders.numerals.unit_names import POWER_WORDS
from cujspec.patterns import LimitExceeded

_RELATIONS = frozenset("=<>≤≥≠∈∉≡")
_SET_OPERATIONS = {"∪": "union", "∩": "intersection", "∖": "without"}
_SETS = frozenset({"set", "builder", "numbers", "tuple", *_SET_OPERATIONS.values()})
_SYSTEMS = ("cases", "aligned", "align", "gathered")
_ENDS_UNIT = known.CONDITION_OPENERS | {"is", "are", "equals", "mod"}
_MOST_WORDS = 5


class AnswerParser(ExpressionParser):
    def answer(self) -> Node:
        self.condition_last()
        node = _listed(*self.items())
        if self.starts_condition():
            node = Node("given", (node,), self.condition())
        if self.peek() is not END:
            raise Unreadable(f"`{self.peek().text}` is out of place")
        return node

    def condition_last(self) -> None:
        """Reword "all integers n > 3" as "n > 3 for all integers n"."""
        if self.peek().text.lower() != "all":
            return
        end = 1
        while self.peek(end).text in known.CONDITION_WORDS or self.peek(end).text == "numbers":
            end += 1
        if self.peek(end).kind == "letter" and self.peek(end + 1).text in _RELATIONS:
            self.tokens = [*self.tokens[end:], Token("word", "for"), *self.tokens[: end + 1]]

    def items(self, *, in_tuple: bool = False) -> tuple[tuple[Node, ...], str]:
        """Items and the weakest thing that joins them. Outside a tuple, each `±` makes two."""
        items: list[Node] = []
        joiners = set()
        while True:
            item = self.item()
            items += [item] if in_tuple else _spelt_out(item)
            if self.sees("for", "all") and self.peek(2).kind == "letter" and self.peek(3).kind == "joiner":
                self.at += 3
            if self.starts_condition():
                break
            parted = self.skip(",") or self.skip(";")
            if self.peek().kind == "joiner":
                joiners.add(self.take().text)
            elif not parted:
                break
        return tuple(items), max(joiners, default=",")

    def item(self) -> Node:
        while self.peek().kind == "word" and self.peek().text.lower() in known.LEAD_INS:
            self.take()
        self.skip("≈")
        label = self.label()
        sides, signs = [self.side()], []
        if sides[0].op == "symbol" and self.peek().text in ("is", "equals"):
            self.tokens[self.at] = self.peek()._replace(kind="sign", text="=")
        if self.sees("≈") and is_label(sides[0]):
            self.tokens[self.at] = self.peek()._replace(text="=")
        while self.peek().text in _RELATIONS:
            signs.append(self.take().text)
            sides.append(self.side())
        if (rough := self.approximation()) is not None:
            sides[-1] = Node("approx", (sides[-1], rough))
        if (modulus := self.modulus()) is not None:
            sides[-1] = call("mod", sides[-1], modulus)
            signs = [sign.replace("≡", "=") for sign in signs]
        if label is not None and not signs:
            sides, signs = [label, *sides], ["="]
        return Node("relation", tuple(sides), tuple(signs)) if signs else sides[0]

    def label(self) -> Node | None:
        """Words that name the value after them, as in "maximum = 2" and "Ann: 18"."""
        words: list[str] = []
        while len(words) < 8:
            token = self.peek(len(words))
            if words and token.text in ("=", ":", "is", "are", "equals"):
                self.at += len(words) + 1
                return Node("name", (), tuple(words))
            is_name = token.kind == "word" or token.text in ("max", "min")
            if not (is_name or (words and token.kind in ("number", "letter"))):
                break
            if token.text.lower() in known.LOADED:
                break
            words.append(token.text.lower())
        return None

    def approximation(self) -> Node | None:
        if self.skip("≈"):
            return self.side()
        if self.sees("(") and self.peek(1).text in ("≈", "about", "approximately", "approx"):
            self.at += 2
            rough = self.side()
            self.expect(")")
            return rough
        return None

    def modulus(self) -> Node | None:
        if self.skip("\\pmod") or self.skip("\\mod") or self.skip("mod"):
            return self.sum()
        if self.skip("(", "\\mod") or self.skip("(", "mod"):
            return self.sum_up_to(")")
        return None

    def side(self) -> Node:
        node, depth = self.quantity(), self.depth
        while op := _SET_OPERATIONS.get(self.peek().text):
            self.take()
            if op == node.op == "union":
                node = Node(op, (*node.args, self.quantity()))
            else:
                self.deeper()
                node = Node(op, (node, self.quantity()))
        self.depth = depth
        return node

    def quantity(self) -> Node:
        first = self.peek()
        node = negated(self.factor()) if self.skip("negative") else self.sum()
        if self.skip("\\over"):
            node = over(node, self.sum())
        elif self.skip("\\choose"):
            node = call("binomial", node, self.sum())
        elif self.sees(":"):
            after, terms = self.peek(1), [node]
            while self.skip(":"):
                terms.append(self.sum())
            is_time = all(each.op == "number" for each in terms) and len(after.text) == 2
            is_time = is_time and len(first.text) < 3 and terms[0].tag <= 24 and terms[1].tag < 60
            node = Node("ratio", tuple(terms), is_time)
        if node.op == "add" and node.args[0].op in _SETS and len(node.args) == 2:
            removed = node.args[1].args[-1] if node.args[1].args else node
            if node.args[1] == negated(removed) and removed.op in ("set", "builder"):
                node = Node("without", (node.args[0], removed))
        return with_unit(self, node)

    def starts_condition(self) -> bool:
        ahead = int(self.peek().text in (",", ";", "("))
        token = self.peek(ahead)
        if token.text == "∀" or (token.kind == "word" and token.text.lower() in known.CONDITION_OPENERS):
            return True
        if not ahead or token.kind != "letter":
            return False
        if self.sees("(") and self.peek(2).text in _RELATIONS:
            return True
        while self.peek(ahead + 1).text == "," and self.peek(ahead + 2).kind == "letter" and ahead < 8:
            ahead += 2
        return self.sees(",") and self.peek(ahead + 1).text == "∈" and self.peek(ahead + 2).text in "ℝℤℕℚℂRZN"

    def condition(self) -> tuple[tuple[str, ...], frozenset[str]]:
        """The rest, as what it says besides "for any" and the like, and the letters that it speaks of."""
        says: list[str] = []
        letters = set()
        while self.peek() is not END:
            before, token = self.tokens[self.at - 1], self.take()
            word = token.text.lower()
            if token.text in known.NUMBER_SETS or (before.text == "∈" and token.text in "RZNQC"):
                says.append(known.NUMBER_SETS.get(token.text, token.text))
            elif token.kind == "letter":
                letters.add(token.text)
            elif word in known.CONDITION_WORDS:
                says.append(known.CONDITION_WORDS[word])
            elif token.kind in ("word", "joiner"):
                if word not in known.CONDITION_FILLERS and word != "and":
                    raise Unreadable(f"`{word}` is no part of a condition")
            elif token.text not in ",;(){}^∈∀":
                says.append(token.text)
        if "=" in says and "…" not in says:
            raise Unreadable("the answer holds only in one case")
        return tuple(says), frozenset(letters)

    def structure(self, opening: str) -> Node:
        outer, self.in_bars = self.in_bars, False
        depth = self.depth
        if opening in ("(", "[", "⟨"):
            node = self.bracketed(opening)
        elif opening in ("{", "\\{"):
            node = self.braced(opening)
        elif opening.startswith("\\begin:"):
            node = self.environment(opening.partition(":")[2])
        elif opening == "∅":
            node = Node("set")
        elif opening in known.NUMBER_SETS:
            positive = self.skip("^", "+") or self.skip("^", "{", "+", "}") or self.skip("_", "+")
            node = Node("numbers", (), known.NUMBER_SETS[opening] + "+" * positive)
        else:
            raise Unreadable(f"`{opening}` is out of place")
        self.in_bars, self.depth = outer, depth
        return node

    def bracketed(self, opening: str) -> Node:
        items, joiner = self.items(in_tuple=True)
        brackets = opening + self.take().text
        if brackets not in ("()", "[]", "⟨⟩") and not (brackets in ("(]", "[)") and len(items) == 2):
            raise Unreadable(f"`{opening}` is not closed")
        if len(items) == 1:
            return as_quotient(items[0])
        if joiner != ",":
            return Node("list", items, joiner)
        rows = {(item.op, item.tag, len(item.args)) for item in items}
        if brackets == "[]" and rows == {("tuple", "[]", len(items[0].args))}:
            return Node("matrix", tuple(cell for row in items for cell in row.args), len(items[0].args))
        node = Node("tuple", items, brackets.replace("⟨⟩", "()"))
        transposed = self.skip("^", "T") or self.skip("^", "{", "T", "}") or self.skip("^", "\\top")
        return Node("matrix", items, 1) if transposed else node

    def braced(self, opening: str) -> Node:
        closing = "}" if opening == "{" else "\\}"
        if self.skip(closing):
            return Node("set")
        in_reals = self.peek(1).text == "∈" and self.peek(2).text in ("ℝ", "R")
        head = 3 if in_reals else 1
        has_bar = self.peek().kind == "letter" and self.peek(head).text in ("|", ":")
        # In `\frac{a|b|}{2}` the bar opens an absolute value.
        if has_bar and (
            opening != "{" or self.peek(1).text == ":" or self.peek(3).text in _RELATIONS or in_reals
        ):
            variable = self.argument()
            self.at += head
            condition = _listed(*self.items())
            self.expect(closing)
            return Node("builder", (variable, condition))
        items, joiner = self.items(in_tuple=opening == "{")
        if opening == "{" and len(items) == 1:
            node = items[0]
        else:
            items = tuple(each for item in items for each in _spelt_out(item))
            # Braces that TeX does not show, as a box's, hold a list unless commas alone part it.
            node = Node("list", items, joiner) if opening == "{" else Node("set", items)
        self.expect(closing)
        return node

    def environment(self, name: str) -> Node:
        if name in _SYSTEMS:
            self.tokens[self.at :] = [token for token in self.tokens[self.at :] if token.text != "&"]
        elif name not in known.MATRICES:
            raise Unreadable(f"`{name}` is not a matrix")
        rows = []
        while not self.skip(f"\\end:{name}"):
            rows.append([self.item()])
            while self.skip("&"):
                rows[-1].append(self.item())
            self.skip(",")
            if not self.sees(f"\\end:{name}"):
                self.expect("\\\\")
        if len({len(row) for row in rows}) != 1:
            raise Unreadable("the rows differ in length")
        cells = tuple(cell for row in rows for cell in row)
        if all(cell.op == "relation" for cell in cells):
            return _listed(cells, "and")
        return Node("matrix", cells, len(rows[0]))


def _listed(items: tuple[Node, ...], joiner: str) -> Node:
    return items[0] if len(items) == 1 else Node("list", items, joiner)


def _spelt_out(item: Node) -> list[Node]:
    """Every value that `±` stands for. The signs are independent, unless a `∓` ties them together."""
    marks = [each.tag for each in walk(item) if each.op == "signed"]
    if not marks:
        return [item]
    if len(marks) > limits.MATH_PLUS_MINUS:
        raise LimitExceeded(f"the answer has over {limits.MATH_PLUS_MINUS} ± signs in one value")
    if "∓" in marks:
        choices = [tuple((mark == "±") == upper for mark in marks) for upper in (True, False)]
    else:
        choices = list(product((True, False), repeat=len(marks)))
    return [_with_signs(item, list(reversed(choice))) for choice in choices]


def _with_signs(node: Node, plus: list[bool]) -> Node:
    if node.op != "signed":
        return node._replace(args=tuple(_with_signs(arg, plus) for arg in node.args))
    is_plus = plus.pop()
    term = _with_signs(node.args[0], plus)
    return term if is_plus else negated(term)


class Unit(NamedTuple):
    measures: frozenset[tuple[str, int]]  # Known ones with their exponents, so that m/s is m s^-1.
    words: frozenset[str]

    def agrees_with(self, other: "Unit") -> bool:
        """Whether neither contradicts the other. One may say less."""
        if self.measures and other.measures and self.measures != other.measures:
            return False
        return self.words <= other.words or other.words <= self.words


def with_unit(cursor: Cursor, node: Node) -> Node:
    """The value with the words that come next, if any do."""
    bracketed = cursor.sees("(") and cursor.peek(1).kind == "word" and cursor.peek(2).text in (")", "^")
    cursor.at += bracketed
    measures: list[tuple[str, int]] = []
    others: list[str] = []
    sign = dimension = 1
    while cursor.peek().kind == "word" and cursor.peek().text.lower() not in _ENDS_UNIT:
        typed = cursor.take().text
        word = typed.lower()
        if word in known.LOADED or re.fullmatch(known.FRACTION_WORD, word) or len(others) >= _MOST_WORDS:
            raise Unreadable(f"`{word}` is no unit")
        singular = word.removesuffix("s")
        if singular in known.SCALES and typed != "K":
            node = mul(node, number(known.SCALES[singular]))
        elif word in known.POWERS and measures:
            measures[-1] = measures[-1][0], measures[-1][1] * known.POWERS[word]
        elif word in known.POWERS:
            if not others:
                node = power(node, number(known.POWERS[word]))
        elif word in known.DEGREES:
            node = Node("degrees", (node,))
        elif word == "percent":
            node = Node("percent", (node,))
        elif word in POWER_WORDS:
            dimension = POWER_WORDS[word]
        elif word == "per":
            sign = -1 if measures else 1
        else:
            exponent = sign * (_exponent(cursor) if cursor.skip("^") else dimension)
            if parts := known.measure(typed):
                measures += [(name, times * exponent) for name, times in parts.items()]
            elif singular not in ("of", "the"):
                others.append(singular)
            dimension = 1
        if cursor.peek().text in ("/", "*", "-") and known.measure(cursor.peek(1).text):
            if cursor.take().text == "/":
                sign = -1
            cursor.tokens[cursor.at] = cursor.peek()._replace(kind="word")
        cursor.deeper()
    if bracketed:
        cursor.expect(")")
    words = frozenset(others) - {"unit"}
    if words and node.op == "symbol" and node.tag != "pi":  # "I refuse" is no quantity.
        raise Unreadable("it is a sentence")
    totals: Counter[str] = Counter()
    for name, exponent in measures:
        totals[name] += exponent
    return Node("unit", (node,), Unit(frozenset(totals.items()), words)) if totals or words else node


def _exponent(cursor: Cursor) -> int:
    text = "-" * cursor.skip("-") + cursor.spelling()
    if not re.fullmatch("-?[0-9]", text):
        raise Unreadable(f"`{text}` is no power of a unit")
    return int(text)
