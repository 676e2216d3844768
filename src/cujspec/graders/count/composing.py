"""Making up texts that have given counts, for probes."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from cujspec import patterns
from cujspec.graders.count.units import COUNTERS, Unit

# Between them, they avoid any one letter, word or case that a rule may forbid.
_FILLERS = ("Word", "it", "SUM", "7")
_CHARACTERS = 'aA1 ,.-*"\néЖ中😀'
_CATEGORIES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " ", "CATEGORY_NOT_WORD": " "}
_LONGEST = 20_000_000


class Rule(NamedTuple):
    """Bounds on how many a text has of a unit, or of a pattern's matches."""

    unit: Unit | None
    pattern: str | None
    least: int
    most: int | None

    def count(self, text: str) -> int:
        if self.unit is None:
            return patterns.count_matches(str(self.pattern), text)
        return COUNTERS[self.unit](text)

    def allows(self, number: int) -> bool:
        return self.least <= number and (self.most is None or number <= self.most)

    def exactly(self, number: int) -> "Rule":
        return self._replace(least=number, most=number)


def composed(rules: Sequence[Rule], ending: str = "") -> str | None:
    """A text that keeps all the rules and holds `ending`, if one is found."""
    with suppress(patterns.LimitExceeded):
        for filler, gap, lead in product(_FILLERS, ("\n", " "), (False, True)):
            text = _draft(rules, ending, filler, gap, lead)
            if text and all(rule.allows(rule.count(text)) for rule in rules):
                return text
    return None


def _draft(rules: Sequence[Rule], ending: str, filler: str, gap: str, lead: bool) -> str:
    """The matches that are needed, and then as much filler as is still lacking, from the largest unit down."""
    head: list[str] = []
    tail = [ending] if ending else []
    body = [filler] if lead or not (ending or any(rule.pattern and rule.least for rule in rules)) else []
    for rule in rules:
        if rule.pattern is not None and (example := _example(rule.pattern)):
            lacking = rule.least - rule.count(gap.join([*head, *body, *tail]))
            if len(example) * lacking > _LONGEST:
                return ""
            # The filler goes inside a match that must reach both ends, as in \A".*"\Z.
            at_start, at_end = _anchors(rule.pattern)
            if at_start and at_end and lacking > 0 and len(example) > 1:
                head.insert(0, example[:-1])
                tail.append(example[-1])
            elif at_start:
                head[:0] = [example] * lacking
            else:
                (tail if at_end else head).extend([example] * lacking)
    middle = "".join(body)

    def whole() -> str:
        return gap.join(filter(None, [*head, middle, *tail])).strip()

    additions: dict[Unit, str] = {
        "paragraphs": f"\n\n{filler}",
        "lines": f"\n{filler}",
        "sentences": f". {filler}",
        "words": f" {filler}",
        "characters": filler[-1],
    }
    for unit, addition in additions.items():
        least = max((rule.least for rule in rules if rule.unit == unit), default=0)
        if not middle and least > COUNTERS[unit](whole()):
            middle = filler
        middle += addition * (least - COUNTERS[unit](whole()))
    return whole()


def _anchors(pattern: str) -> tuple[bool, bool]:
    by_line = bool(patterns.compiled(pattern).flags & re.MULTILINE)
    plain = re.sub(r"\A\(\?[a-z]+\)", "", pattern)
    at_start = plain.startswith(r"\A") or (plain.startswith("^") and not by_line)
    at_end = plain.endswith(r"\Z") or (plain.endswith("$") and not plain.endswith(r"\$") and not by_line)
    return at_start, at_end


@lru_cache(maxsize=1024)
def _example(pattern: str) -> str | None:
    """A short text that the pattern matches."""
    from re import _parser  # type: ignore[attr-defined]

    spelt: list[str] = []
    # Python's own parser lacks some of the syntax, such as \p{Lu}. One character often does for those.
    with suppress(re.error, RecursionError, OverflowError), warnings.catch_warnings(action="ignore"):
        parsed = _parser.parse(pattern)
        if parsed.getwidth()[0] < _LONGEST:
            spelt = ["".join(_spelt(parsed, least)) for least in (0, 1)]
    candidates = (*spelt, *(f"{each}x" for each in spelt), *_CHARACTERS)
    # A match that is only blanks, or ends in one, would be stripped from the end of a reply.
    matching = [each for each in candidates if patterns.count_matches(pattern, each)]
    return next((each for each in matching if each == each.strip()), matching[0] if matching else None)


def _spelt(nodes: Iterable[tuple[Any, Any]], least: int) -> Iterator[str]:
    """The first way through a parsed pattern, with each repeat taken `least` times if it may be."""
    for operation, value in nodes:
        match operation.name:
            case "LITERAL":
                yield chr(value)
            case "ANY" | "NOT_LITERAL":
                yield "7" if value == ord("x") else "x"
            case "IN" if value[0][0].name == "NEGATE":
                yield "x"
            case "IN":
                yield from _spelt(value[:1], least)
            case "RANGE":
                yield chr(value[0])
            case "CATEGORY":
                yield _CATEGORIES.get(value.name, "x")
            case "BRANCH":
                yield from _spelt(value[1][0], least)
            case "SUBPATTERN":
                yield from _spelt(value[3], least)
            case "ATOMIC_GROUP":
                yield from _spelt(value, least)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                yield "".join(_spelt(value[2], least)) * max(value[0], min(least, value[1]))
