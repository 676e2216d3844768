"""The `number` format: the same exact value, however it is written."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Literal

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import EXPECTED_MEND, Format
from cujspec.graders.formats.number.prose import find_number
from cujspec.graders.numerals.notation import Notation, fixed, notation_of
from cujspec.graders.numerals.scan import Number, as_fraction, read_number, scan_numbers
from cujspec.graders.numerals.tolerance import PRECISION_MEND, Tolerance, rounded
from cujspec.graders.numerals.words import in_words
from cujspec.graders.output.normalize import Step, rounding, without_rounding
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.options import Fault, option
from cujspec.wording import quote

_MOST_UNSTATED_DECIMALS = 4
# What may stand before a lone number (markup, "x =", a currency code), and after it (a unit, as m^2).
_BEFORE_NUMBER = re.compile(r"(?:[\s*_`\"'“‘(\[{$+~≈]|\\[(\[]|\\[a-z]+\{|[A-Za-z]\w{0,20} ?=|[A-Z]{3} )*+")
_UNIT = re.compile(r"(?:[^\d\n=<>+?]|(?<=[\^{-])\d){0,60}\s*")


@dataclass(frozen=True, kw_only=True)
class NumberFormat(Format[Number]):
    """The same exact value, whatever its grouping, currency, unit or spelling."""

    type: ClassVar[str] = "number"
    noun: ClassVar[str] = "number"

    tolerance: Tolerance | None = option("How far a right answer may be from the expected one.", None)
    locale: str | None = option(
        "Whose decimal mark and grouping both sides use, such as de or pt-BR. Left out, 1,234.5.", None
    )
    percent: Literal["ignore", "ratio"] = option(
        "What a percent sign does: with `ignore` 25% is 25, and with `ratio` it is 0.25.", "ignore"
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        try:
            notation_of(self.locale)
        except ValueError:
            yield Fault(
                "locale", f"there is no locale {quote(self.locale)}", "write one such as de, fr or pt-BR"
            )

    @cached_property
    def _notation(self) -> Notation:
        return notation_of(self.locale, self.percent == "ratio")

    @cached_property
    def _decimals(self) -> int | None:
        return rounding(self.normalize)

    def text_steps(self) -> tuple[Step, ...]:
        return self.normalize and without_rounding(self.normalize)

    def find(self, reply: str, case: Case) -> Found[Number] | None:
        found = find_number(reply, self._notation, case.prompt)
        return None if found is None or found.value is None else found  # type: ignore[return-value]

    def read(self, text: str, case: Case) -> Found[Number] | None:
        numbers = scan_numbers(text, notation=self._notation)
        if len(numbers) != 1:
            return None
        start, end, value = numbers[0]
        if value is None or not (_BEFORE_NUMBER.fullmatch(text, 0, start) and _UNIT.fullmatch(text, end)):
            return None
        return None if is_denied(Reply(text), start, end) else Found(text[start:end], value)

    def read_expected(self, expected: Data, case: Case) -> Number:
        if isinstance(expected, str) and (found := self.read(expected, case)):
            return found.value
        is_data = isinstance(expected, int | float | Decimal)  # It is not written in any locale.
        if is_data and (value := read_number(as_text(expected))) is not None:
            return value
        mend = EXPECTED_MEND
        if self.locale is not None and read_number(as_text(expected)) is not None:
            mend = f"write it as locale {self.locale} does, such as {self._notation.written('1234.5')}"
        elif read_number(as_text(expected), Notation(",", ".")) is not None:
            mend = "if the comma is a decimal mark, give the grader a `locale`, such as de"
        raise Unusable(f"the expected answer {quote(expected)} is not a number", mend)

    def same(self, got: Number, want: Number) -> bool:
        if got == want:
            return True
        if self.tolerance is None and self._decimals is None:
            return False
        first, second = as_fraction(got), as_fraction(want)
        if first is None or second is None:
            return False
        first, second = rounded(first, self._decimals), rounded(second, self._decimals)
        return abs(first - second) <= self._reach(second)

    def _reach(self, want: Fraction) -> Fraction:
        return self.tolerance.around(want) if self.tolerance else Fraction(0)

    def advice(self, case: Case) -> Iterator[Fault]:
        if self.tolerance is not None or self._decimals is not None or self.pinned is not None:
            return
        for want, typed in self.right_answers(self.own_case(case)):
            value = as_fraction(want)
            if value is None or value.denominator == 1:
                continue
            # A fraction such as 1/3 is exact as it stands; a long decimal is most likely a rounded one.
            places = _decimal_places(value) if isinstance(want, Decimal) else None
            yield Fault(
                None,
                f"the expected answer {quote(typed)} is fractional, and no precision is stated",
                PRECISION_MEND,
                "precision-unstated",
                warning=places is None or places <= _MOST_UNSTATED_DECIMALS,
            )
            return

    def spell(self, want: Number, typed: str, case: Case) -> str:
        if self.locale is None:
            return typed
        found, value = self.read(typed, case), as_fraction(want)
        return typed if value is None or (found and found.value == want) else self._written(value)

    def variants(self, want: Number, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        value = as_fraction(want)
        if value is None or self.text_steps():  # A step such as `replace` may change what a spelling means.
            return
        plain, places = self._written(value), _decimal_places(value)
        if plain != typed:
            yield plain, "as a bare number"
        if value < 0:
            yield plain.replace("-", "−"), "with a Unicode minus"
        if places is None:
            return
        yield self._notation.written(fixed(value, places + 2)), "with trailing zeros"
        if abs(value) >= 1000:
            yield self._notation.written(fixed(value, places, ",")), "with grouped digits"
        if "%" not in typed:
            yield f"-${plain[1:]}" if value < 0 else f"${plain}", "with a currency sign"
        if self.locale is None and places == 0 and 0 <= value < 100:
            yield in_words(int(value)), "in words"

    def near_misses(self, want: Number, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        value = as_fraction(want)
        if value is None:
            yield f"1{typed.lstrip('-')}", "a digit added"
            return
        # Beyond `reach` of the rounded value, rounding a miss cannot bring it back within the tolerance.
        places = _decimal_places(value)
        centre = rounded(value, self._decimals)
        reach = self._reach(centre)
        if self._decimals is not None:
            step = Fraction(1, 10**self._decimals)
            reach = reach // step * step
        elif reach:
            step = Fraction(1, 10 ** (len(str(reach.denominator // reach.numerator)) + 1))
        elif places is None:
            step = Fraction(1, 100)
        else:
            step = Fraction(1, 10**places)
        just_past = "just past the tolerance" if reach else "off by one in the last place"
        yield self._written(centre + reach + step), just_past
        yield self._written(centre - reach - step), just_past
        others = [(-value, "the sign flipped"), (value * 10, "ten times too large")]
        if places is not None and value >= 0:
            others.append((value + 10 ** len(str(int(value))), "a digit added in front"))
        for other, what in others:
            if abs(other - centre) >= reach + step:
                yield self._written(other), what

    def _written(self, value: Fraction) -> str:
        places = _decimal_places(value)
        return str(value) if places is None else self._notation.written(fixed(value, places))


def _decimal_places(value: Fraction) -> int | None:
    """How many decimals write the value in full, or None if they never end."""
    rest, places = value.denominator, 0
    while (factor := math.gcd(rest, 10)) > 1:
        rest, places = rest // factor, places + 1
    return places if rest == 1 else None
