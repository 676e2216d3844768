"""When two JSON values are the same: the options, and an expected value bound to them."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from cujspec import limits, patterns
from cujspec.data import Data, Numeral
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.differences import field_changes
from cujspec.graders.ecma import respelt
from cujspec.graders.formats.json.matchers import Matcher, as_key, split
from cujspec.graders.matching import best_matching
from cujspec.graders.nested import as_reply, item_case, item_verdict
from cujspec.graders.output.normalize import Step, normalized, rounding, without_rounding
from cujspec.graders.output.paths import Place, matches, path_fault, spelt
from cujspec.graders.output.python_literals import Set, Spelt, Tuple, like, written
from cujspec.graders.output.source import PATH_MEND
from cujspec.graders.probe import Check
from cujspec.options import Fault, Options, option
from cujspec.wording import listing, quote, shorten

# No leading zero and no exponent: "007" and "12e3" are more likely ids than numbers.
NUMBER_IN_TEXT = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
EXACT = Context(prec=2 * limits.NUMBER_DIGITS, rounding=ROUND_HALF_UP)


@dataclass(frozen=True, kw_only=True)
class JsonRules(Options):
    """The options of graders that compare JSON."""

    extra_keys: bool = option(
        "Let objects have keys that the expected answer lacks.", False, looser=(False, True)
    )
    strict_types: bool = option('Tell the text "4" from the number 4.', False, looser=(True, False))
    unordered: tuple[str, ...] = option(
        "JSONPaths of arrays whose order does not matter.", (), lone=True, looser="more"
    )
    fields: Mapping[str, Grader] = option(
        "A grader for the value at each JSONPath, such as $.total.", {}, looser=field_changes
    )
    matchers: bool = option(
        "Read `$any`, `$optional` and `$regex` in the expected answer. Without it they are ordinary keys.",
        False,
        looser=(False, True),
    )

    def paths(self) -> list[tuple[str, str]]:
        """Each path that the options name, with its option."""
        return [
            *(("unordered", path) for path in self.unordered),
            *(("fields", path) for path in self.fields),
        ]

    def path_faults(self) -> Iterator[Fault]:
        for key, path in self.paths():
            if fault := path_fault(_rooted(path)):
                yield Fault(key, f"{quote(path)} is not a JSONPath: {fault}", PATH_MEND, "invalid-path")

    def template(
        self, expected: Data, case: Case, steps: tuple[Step, ...] = (), root: Place = ()
    ) -> "Template":
        """Raises Unusable. With `root`, it is of one alternative for the value at that place."""
        found: dict[Place, Matcher] = {}
        if self.matchers:
            expected = split(expected, root, found)
        if found and "as_set" in steps:
            raise Unusable("`as_set` cannot be used with matchers", "use `unordered`", "invalid-matcher")
        value = cleaned(expected, steps)
        graded = {}
        for path, grader in self.fields.items():
            for place, wanted in _within(path, value, root):
                if any(place[:depth] in found for depth in range(len(place) + 1)):
                    continue  # Each alternative gets a grader of its own.
                if any(other[: len(place)] == place for other in found):
                    message = (
                        f"the grader in `fields` for {spelt(place)} would not see the matchers inside it"
                    )
                    raise Unusable(message, "give `fields` a path further in", "invalid-matcher")
                if wanted is not None:
                    graded[place] = _bound(grader, item_case(case, wanted), place)
        unordered = {place for path in self.unordered for place, _ in _within(path, value, root)}
        matched = {}
        for place, matcher in found.items():
            alternatives = [self.template(each, case, steps, place) for each in matcher.alternatives]
            known = frozenset(identity(each.value) for each in alternatives if not self.fields)
            matched[place] = Matched(matcher, alternatives, known)
        return Template(expected, value, self, steps, frozenset(unordered), graded, matched, root)

    def template_advice(self, templates: list["Template"]) -> Iterator[Fault]:
        for key, path in self.paths():
            found = [value for each in templates for _, value in matches(_rooted(path), each.value)]
            if not any(key == "fields" or isinstance(value, list) for value in found):
                kind = "value" if key == "fields" else "array"
                message = f"the path {quote(path)} names no {kind} in the expected answer, so it does nothing"
                yield Fault(key, message, "correct the path, or remove it", "unused-path", warning=True)
        for each in templates:
            for graded in each.graded.values():
                yield from graded.grader.advice(graded.case)


def _rooted(path: str) -> str:
    """A bare key stands for that key at the top."""
    return path if path.startswith("$") else f"$.{path}"


def _within(path: str, value: Data, root: Place) -> list[tuple[Place, Data]]:
    """What a path names in a value that stands at `root`."""
    for step in reversed(root):
        value = {step: value} if isinstance(step, str) else [None] * step + [value]
    return [(place, each) for place, each in matches(_rooted(path), value) if place[: len(root)] == root]


class Matched(NamedTuple):
    """A matcher, with its alternatives bound."""

    matcher: Matcher
    alternatives: list["Template"]
    known: frozenset[Hashable]  # Values that are sure to fit, so that trying each one takes linear time.

    def fits(self, got: Data, strict_types: bool) -> bool:
        pattern = self.matcher.pattern
        if pattern is None and not self.alternatives:
            return True
        if identity(got) in self.known or any(each.fits_normalized(got) for each in self.alternatives):
            return True
        is_number = isinstance(got, int | Decimal) and not isinstance(got, bool)
        if pattern is None or not (isinstance(got, str) or (is_number and not strict_types)):
            return False
        return bool(patterns.search(respelt(pattern), str(got)))

    def described(self) -> str:
        listed = [f"one of {quote([each.written for each in self.alternatives[:20]], 80)}"]
        matching = [] if self.matcher.pattern is None else [f"a match for {quote(self.matcher.pattern, 60)}"]
        return " or ".join(listed + matching if self.alternatives else matching)


class Graded(NamedTuple):
    """A field's own grader."""

    grader: Grader
    case: Case
    check: Check


def _bound(grader: Grader, case: Case, place: Place) -> Graded:
    try:
        return Graded(grader, case, grader.bind(case))
    except Unusable as unusable:
        raise Unusable(f"at {spelt(place)}, {unusable.message}", unusable.mend, unusable.code) from None


@dataclass
class Tally:
    """How a comparison went, value by value."""

    parts: dict[str, bool] = field(default_factory=dict)
    extras: int = 0
    faults: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(self.parts.values()) / (len(self.parts) + self.extras)

    def wrong(self, place: Place, want: Data, fault: str) -> None:
        self.faults.append(f"{spelt(place)} {fault}")
        self.parts.update((spelt(each), False) for each, _ in leaves(want, place))

    def right(self, place: Place, want: Data) -> None:
        self.parts.update((spelt(each), True) for each, _ in leaves(want, place))

    def extra(self, fault: str, count: int) -> None:
        self.faults.append(fault)
        self.extras += count


@dataclass(frozen=True)
class Template:
    """An expected value, with the rules resolved to places in it. Comparing may raise Undecided."""

    written: Data  # With an example in the place of each matcher.
    value: Data  # After the normalizers.
    rules: JsonRules
    steps: tuple[Step, ...]
    unordered: frozenset[Place]
    graded: Mapping[Place, Graded]
    matched: Mapping[Place, Matched]
    root: Place = ()

    @property
    def loose(self) -> tuple[Place, ...]:
        """The places where more than one value may fit."""
        return (*self.graded, *self.matched)

    def is_optional(self, place: Place) -> bool:
        return place in self.matched and self.matched[place].matcher.is_optional

    def is_unordered(self, place: Place) -> bool:
        return place in self.unordered or "as_set" in self.steps

    def fits(self, got: Data) -> bool:
        return self.fits_normalized(self._normalized(got))

    def fits_normalized(self, got: Data) -> bool:
        return self._fits(self.root, self.value, got)

    def tally(self, got: Data) -> Tally:
        tally = Tally()
        self._tally((), self.value, self._normalized(got), tally)
        return tally

    def _normalized(self, got: Data) -> Data:
        return cleaned(got, self.steps) if self.steps else got

    def _fits(self, place: Place, want: Data, got: Data) -> bool:
        if self.matched and (matched := self.matched.get(place)):
            return matched.fits(got, self.rules.strict_types)
        if self.graded and (graded := self.graded.get(place)):
            # A list of guesses is not one of them.
            if isinstance(got, dict | list) and not isinstance(want, dict | list):
                return False
            return got is not None and item_verdict(graded.check, as_reply(got)).status == "correct"
        if isinstance(want, dict):
            if not isinstance(got, dict) or not (self.rules.extra_keys or got.keys() <= want.keys()):
                return False
            return all(
                self._fits((*place, key), item, got[key]) if key in got else self.is_optional((*place, key))
                for key, item in want.items()
            )
        if isinstance(want, list):
            if not _same_kind(want, got) or len(got) != len(want):
                return False
            if self.is_unordered(place) or isinstance(want, Set):
                return len(self._pairs(place, want, got)) == len(want)
            return all(self._fits((*place, at), item, got[at]) for at, item in enumerate(want))
        return self._same_scalar(want, got)

    def _same_scalar(self, want: Data, got: Data) -> bool:
        if isinstance(want, bool) or isinstance(got, bool):
            return want is got
        if isinstance(want, str) != isinstance(got, str) and not self.rules.strict_types:
            text, other = (want, got) if isinstance(want, str) else (got, want)
            if NUMBER_IN_TEXT.fullmatch(text):
                return bool(cleaned(Decimal(text), self.steps) == other)
        return bool(want == got)

    def _pairs(self, place: Place, want: list[Data], got: list[Data]) -> dict[int, int]:
        return best_matching(len(want), len(got), lambda i, j: self._fits((*place, i), want[i], got[j]))

    def _tally(self, place: Place, want: Data, got: Data, tally: Tally) -> None:
        opens = place not in self.graded and place not in self.matched and bool(want)
        if opens and isinstance(want, dict) and isinstance(got, dict):
            for key, item in want.items():
                if key in got:
                    self._tally((*place, key), item, got[key], tally)
                elif self.is_optional((*place, key)):
                    tally.right((*place, key), item)
                else:
                    tally.wrong((*place, key), item, "is missing")
            if not self.rules.extra_keys and (extras := [key for key in got if key not in want]):
                named = listing((spelt((*place, key[:60])) for key in extras), 5)
                tally.extra(f"{named} {'is' if len(extras) == 1 else 'are'} not expected", len(extras))
        elif opens and isinstance(want, list) and _same_kind(want, got):
            self._tally_items(place, want, got, tally)
        elif self._fits(place, want, got):
            tally.right(place, want)
        elif place in self.matched:
            tally.wrong(place, want, f"is {quote(got, 60)}, not {self.matched[place].described()}")
        elif isinstance(want, Tuple | Set | Spelt) or isinstance(got, Tuple | Set | Spelt):
            tally.wrong(place, want, f"is {shorten(written(got), 60)}, not {shorten(written(want), 60)}")
        else:
            tally.wrong(place, want, f"is {quote(got, 60)}, not {quote(want, 60)}")

    def _tally_items(self, place: Place, want: list[Data], got: list[Data], tally: Tally) -> None:
        pairs = self._pairs(place, want, got) if self.is_unordered(place) or isinstance(want, Set) else {}
        taken = set(pairs.values())
        # What is left over is compared in order, which shows what differs inside an item.
        spare = (item for at, item in enumerate(got) if at not in taken)
        for at, item in enumerate(want):
            if at in pairs:
                tally.right((*place, at), item)
                continue
            for other in spare:
                self._tally((*place, at), item, other, tally)
                break
            else:
                tally.wrong((*place, at), item, f"is missing: expected {quote(item, 60)}")
        if len(got) > len(want):
            fault = f"{spelt(place)} has an item too many: {quote(next(spare), 60)}"
            tally.extra(fault, len(got) - len(want))


def members(value: Data) -> Iterable[tuple[str | int, Data]]:
    """An object's values by key, or an array's by index. A scalar has none."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


def _same_kind(want: list[Data], got: Data) -> bool:
    """A tuple is no list, and neither is a set."""
    return isinstance(got, list) and type(like(want, ())) is type(like(got, ()))


def leaves(value: Data, place: Place = ()) -> Iterator[tuple[Place, Data]]:
    """The scalars and empty containers in a value, with their places."""
    if isinstance(value, dict | list) and value:
        for step, item in members(value):
            yield from leaves(item, (*place, step))
    else:
        yield place, value


def cleaned(value: Data, steps: tuple[Step, ...] = ()) -> Data:
    """Plain containers and exact numbers. Normalizers apply to values, and never to keys."""
    if isinstance(value, Spelt):
        return value
    if isinstance(value, str):
        return normalized(value, tuple(each for each in without_rounding(steps) if each not in _STRUCTURAL))
    if isinstance(value, Mapping):
        return {as_key(key): cleaned(item, steps) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [cleaned(item, steps) for item in value]
        return like(value, {identity(item): item for item in items}.values() if "as_set" in steps else items)
    if isinstance(value, float):
        value = Numeral(repr(value))
    if isinstance(value, Decimal) and (decimals := rounding(steps)) is not None and _is_modest(value):
        return value.quantize(Decimal(1).scaleb(-decimals), context=EXACT)
    return value


_STRUCTURAL = ("sort_keys", "as_set")


def _is_modest(number: Decimal) -> bool:
    """Whether arithmetic on it is cheap. Comparing 1e999999999 is; adding 1 to it is not."""
    return number.is_finite() and number.adjusted() < limits.NUMBER_DIGITS


def identity(value: Data) -> Hashable:
    """Equal for equal JSON values, and only for them: Python alone takes true for 1."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, Set):
        return Set, frozenset(map(identity, value))
    if isinstance(value, list):
        return type(like(value, ())), *map(identity, value)
    return (bool, value) if isinstance(value, bool) else value
