"""The `number` format: the same exact value, however it is written."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import ClassVar, Literal, TypeAlias

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import EXPECTED_MEND, Format
from cujspec.graders.formats.number.finding import find_number
from cujspec.graders.formats.number.prose import by_the_piece
from cujspec.graders.numerals.notation import Notation, Rational, fixed, notation_of, rounded
from cujspec.graders.numerals.quantities import Quantity, in_unit, measured, mixed, other_units
from cujspec.graders.numerals.scan import (
    Number,
    as_fraction,
    as_rational,
    read_number,
    scan_numbers,
)
from cujspec.graders.numerals.tolerance import PRECISION_MEND, Tolerance
from cujspec.graders.numerals.units import Unit, conversion, read_unit
from cujspec.graders.numerals.words import in_words
from cujspec.graders.output.normalize import Step, rounding, without_rounding
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.options import Fault, option
from cujspec.wording import quote

Amount: TypeAlias = Number | Quantity

_MOST_UNSTATED_DECIMALS = 4
_MOST_PROBED_DECIMALS = 12
# What may stand before a lone number (markup, "x =", a currency code), and after it (a unit, as m^2).
_BEFORE_NUMBER = re.compile(
    r"""(?>[\s*_`"'“‘(\[{$+~≈约約]|\\[(\[]|\\[a-z]+\{|\\(?:approx|sim)\b
    |[A-Za-z]\w{0,20}[ ]?[=≈]|[A-Z]{3}[ ]|(?i:about|around|roughly|approx(?:imately|\.)?)[ ])*+""",
    re.VERBOSE,
)
_UNIT = re.compile(r"(?:[^\d\n=<>+?]|(?<=[\^{-])\d){0,60}\s*")


@dataclass(frozen=True, kw_only=True)
class NumberFormat(Format[Amount]):
    """The same exact value, whatever its grouping or spelling. Units are converted if the expected answer has one."""

    type: ClassVar[str] = "number"
    noun: ClassVar[str] = "number"
    libraries: ClassVar[tuple[str, ...]] = ("pint",)

    tolerance: Tolerance | None = option("How far a right answer may be from the expected one.", None)
    locale: str | None = option(
        "Whose decimal mark and grouping both sides use, such as de or pt-BR. Left out, 1,234.5.", None
    )
    percent: Literal["ignore", "ratio"] = option(
        "What a percent sign does: with `ignore` 25% is 25, and with `ratio` it is 0.25.", "ignore"
    )
    unit: str | None = option(
        "The unit of the expected answer and of a bare number, such as kg or $. Others are converted to it.",
        None,
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        try:
            notation_of(self.locale)
        except ValueError:
            yield Fault(
                "locale", f"there is no locale {quote(self.locale)}", "write one such as de, fr or pt-BR"
            )
        if self.unit is not None and self._unit is None:
            mend = "write one such as kg, km/h, °C, $ or EUR; a count of things needs no `unit`"
            yield Fault("unit", f"{quote(self.unit)} is no unit or currency that cujspec knows", mend)

    @cached_property
    def _unit(self) -> Unit | None:
        return None if self.unit is None else read_unit(self.unit)

    @cached_property
    def _wants_money(self) -> bool:
        return self._unit is not None and self._unit.is_money

    @cached_property
    def _notation(self) -> Notation:
        return notation_of(self.locale, self.percent == "ratio")

    @cached_property
    def _decimals(self) -> int | None:
        return rounding(self.normalize)

    @cached_property
    def _is_exact(self) -> bool:
        return self.tolerance is None and self._decimals is None

    def text_steps(self) -> tuple[Step, ...]:
        return self.normalize and without_rounding(self.normalize)

    def find(self, reply: str, case: Case) -> Found[Amount] | None:
        found = find_number(reply, self._notation, case.prompt, self._wants_money)
        if self.normalize and found and isinstance(found.value, Quantity) and self.text_steps():
            return found._replace(text=found.value.written)  # It will be read again, once normalized.
        return found

    def read(self, text: str, case: Case) -> Found[Amount] | None:
        if text.isascii() and text.isdecimal():  # As most expected answers are.
            return Found(text, Decimal(text))
        if "?" in text or not (numbers := scan_numbers(text, notation=self._notation)):
            return None
        reply = Reply(text, case.prompt)
        numbers[0] = by_the_piece(numbers[0], reply)
        start, end, value = numbers[0].start, numbers[-1].end, numbers[0].value
        if value is None or not (_BEFORE_NUMBER.fullmatch(text, 0, start) and _UNIT.fullmatch(text, end)):
            return None
        amount = measured(text, start, end, value) if len(numbers) == 1 else mixed(text, numbers)
        return None if amount is None or is_denied(reply, start, end) else Found(text[start:end], amount)

    def read_expected(self, expected: Data, case: Case) -> Amount:
        amount = self._expected_amount(expected, case)
        if self._unit is None:
            return amount
        number = in_unit(amount, self._unit) if isinstance(amount, Quantity) else amount
        if number is None:
            message = f"the expected answer {quote(expected)} cannot be converted to {quote(self.unit)}"
            raise Unusable(message, "correct it, or the grader's `unit`")
        return Quantity(number, self._unit)

    def _expected_amount(self, expected: Data, case: Case) -> Amount:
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

    def same(self, got: Amount, want: Amount) -> bool:
        if type(got) is Decimal is type(want) and self._is_exact:  # By far the commonest case.
            return got == want
        if isinstance(want, Quantity):
            number = in_unit(got, want.unit) if isinstance(got, Quantity) else got
            return number is not None and self.same(number, want.number)
        if isinstance(got, Quantity):
            if got.is_mixed:
                return False
            got = got.number
        if got == want:
            return True
        if self._is_exact:
            return False
        first, second = as_fraction(got), as_fraction(want)
        if first is None or second is None:
            return False
        first, second = rounded(first, self._decimals), rounded(second, self._decimals)
        return abs(first - second) <= self._reach(second)

    def is_hedge(self, got: Amount, want: Amount) -> bool:
        return isinstance(got, Quantity) and got.is_mixed and not isinstance(want, Quantity)

    def shown(self, found: Found[Amount], want: Amount) -> str:
        if isinstance(want, Quantity) and isinstance(found.value, Quantity):
            return found.value.written  # "5" would not show why it is not 5 kg.
        return found.text

    def _reach(self, want: Rational) -> Rational:
        return self.tolerance.around(want) if self.tolerance else 0

    def advice(self, case: Case) -> Iterator[Fault]:
        if self.tolerance is not None:
            yield from self.tolerance.advice(as_text(self.own_case(case).expected), case.prompt)
        if self.tolerance is not None or self._decimals is not None or self.pinned is not None:
            return
        for amount, typed in self.right_answers(self.own_case(case)):
            want = _number_of(amount)
            value = as_rational(want)
            if value is None or value.denominator == 1:
                continue
            # A fraction such as 1/3 is exact as it stands; a long decimal is most likely a rounded one.
            places = _decimal_places(value) if isinstance(want, Decimal) else None
            is_money = amount.unit.is_money if isinstance(amount, Quantity) else self._wants_money
            if is_money and places is not None and places <= 2:  # Money is counted to the cent.
                continue
            yield Fault(
                None,
                f"the expected answer {quote(typed)} is fractional, and no precision is stated",
                PRECISION_MEND,
                "precision-unstated",
                warning=places is None or places <= _MOST_UNSTATED_DECIMALS,
            )
            return

    def spell(self, want: Amount, typed: str, case: Case) -> str:
        if self.locale is None:
            return typed
        found, value = self.read(typed, case), as_fraction(_number_of(want))
        if value is None or (found and (isinstance(found.value, Quantity) or found.value == value)):
            return typed
        return self._written(value)

    def variants(self, want: Amount, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        value = as_rational(_number_of(want))
        if value is None or self.text_steps():  # A step such as `replace` may change what a spelling means.
            return
        plain, places = self._written(value), _decimal_places(value)
        if plain != typed:
            yield plain, "as a bare number"
        if isinstance(want, Quantity):
            yield from islice(self._in_other_units(want), 1)
        if value < 0:
            yield plain.replace("-", "−"), "with a Unicode minus"
        if places is None:
            return
        yield self._notation.written(fixed(value, places + 2)), "with trailing zeros"
        if not -1000 < value < 1000:
            yield self._notation.written(fixed(value, places, ",")), "with grouped digits"
        if not isinstance(want, Quantity):
            yield f"-${plain[1:]}" if value < 0 else f"${plain}", "with a currency sign"
        if self.locale is None and places == 0 and 0 <= value < 100:
            yield in_words(int(value)), "in words"

    def _in_other_units(self, want: Quantity) -> Iterator[tuple[str, str]]:
        for spelling, unit in other_units(want.unit):
            value = as_fraction(in_unit(want, unit) or Fraction(0))
            places = _decimal_places(value) if value else None
            if (
                value
                and places is not None
                and places <= _MOST_PROBED_DECIMALS
                and self.same(Quantity(value, unit), want)
            ):
                yield f"{self._written(value)} {spelling}", "in another unit"

    def near_misses(self, want: Amount, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        yield from self._other_values(_number_of(want), typed)
        if (
            isinstance(want, Quantity)
            and not self.text_steps()
            and (value := as_fraction(want.number)) is not None
        ):
            yield from self._same_digits(value, want.unit)

    def _same_digits(self, value: Fraction, unit: Unit) -> Iterator[tuple[str, str]]:
        """The right digits in a unit of the same kind that makes them wrong, and in one of another kind."""
        centre = rounded(value, self._decimals)
        wrong: dict[str, str] = {}
        for spelling, other in other_units(unit):
            convert = conversion(other, unit)
            if convert is None:
                wrong.setdefault("the same digits in a unit of another kind", spelling)
            elif abs(rounded(convert(value), self._decimals) - centre) > self._reach(centre):
                wrong.setdefault("the same digits in another unit", spelling)
        for what, spelling in wrong.items():
            yield f"{self._written(value)} {spelling}", what

    def _other_values(self, want: Number, typed: str) -> Iterator[tuple[str, str]]:
        value = as_rational(want)
        if value is None:
            yield f"1{typed.lstrip('-')}", "a digit added"
            return
        # Beyond `reach` of the rounded value, rounding a miss cannot bring it back within the tolerance.
        places = _decimal_places(value)
        centre = rounded(value, self._decimals)
        reach = self._reach(centre)
        step: Rational = 1
        if self._decimals is not None:
            step = Fraction(1, 10**self._decimals)
            reach = reach // step * step
        elif reach:
            step = Fraction(1, 10 ** (len(str(reach.denominator // reach.numerator)) + 1))
        elif places is None:
            step = Fraction(1, 100)
        elif places:
            step = Fraction(1, 10**places)
        just_past = "just past the tolerance" if reach else "off by one in the last place"
        beyond = reach + step
        yield self._written(centre + beyond), just_past
        yield self._written(centre - beyond), just_past
        others = [(-value, "the sign flipped"), (value * 10, "ten times too large")]
        if places is not None and value >= 0:
            others.append((value + 10 ** len(str(int(value))), "a digit added in front"))
        for other, what in others:
            if not -beyond < other - centre < beyond:
                yield self._written(other), what

    def _written(self, value: Rational) -> str:
        if type(value) is int:
            return str(value)
        places = _decimal_places(value)
        return str(value) if places is None else self._notation.written(fixed(value, places))


def _number_of(amount: Amount) -> Number:
    return amount.number if isinstance(amount, Quantity) else amount


def _decimal_places(value: Rational) -> int | None:
    """How many decimals write the value in full, or None if they never end."""
    rest, places = value.denominator, 0
    while (factor := math.gcd(rest, 10)) > 1:
        rest, places = rest // factor, places + 1
    return places if rest == 1 else None
