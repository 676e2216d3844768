"""How a locale writes the digits of a number: its decimal mark, its groups, and its places."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from typing import TypeAlias, TypeVar

Rational: TypeAlias = Fraction | int
R = TypeVar("R", bound=Rational)

# Marks that only ever group digits, in any locale.
_SPACERS = " '’_\u00a0\u2009\u202f"
_LATEX_MARKS = (("{,}", ","), ("{.}", "."), (",\\!", ","), ("\\,", " "), ("\\ ", " "), ("\\;", " "))
_TO_SPACE = str.maketrans(dict.fromkeys(_SPACERS, " "))


@dataclass(frozen=True)
class Notation:
    """The marks that numbers are written with, and what a percent sign does."""

    decimal: str = "."
    group: str = ","
    percent_is_ratio: bool = False

    @cached_property
    def is_plain(self) -> bool:
        """Whether it writes 1,234.5, as Python does."""
        return (self.decimal, self.group) == (".", ",")

    def plain(self, digits: str) -> str | None:
        """Digits and marks as `Decimal` reads them, or None if the groups are not this locale's."""
        if "{" in digits or "\\" in digits:
            for latex, mark in _LATEX_MARKS:
                digits = digits.replace(latex, mark)
        if not digits.isascii():
            digits = digits.replace("．", ".").replace("，", ",")
        whole, point, decimals = digits.partition(self.decimal)
        if not whole.isdecimal() and whole:
            whole = whole.translate(_TO_SPACE)
            mark = " " if " " in whole else self.group
            if not _grouped(mark).fullmatch(whole):
                return None
            whole = whole.replace(mark, "")
        if point and not decimals.isdecimal():
            decimals = decimals.translate(_TO_SPACE).replace(" ", "")
            if not decimals.isdecimal():
                return None
        return f"{whole}.{decimals}" if point else whole

    def written(self, plain: str) -> str:
        """A number formatted by Python, with this notation's marks."""
        if self.is_plain:
            return plain
        return plain.translate({ord("."): self.decimal, ord(","): self.group})


PLAIN = Notation()


def rounded(value: R, decimals: int | None) -> R | Fraction:
    """Halves round away from zero. With no decimals stated, the value stays as it is."""
    if decimals is None:
        return value
    size = Fraction(math.floor(abs(value) * 10**decimals + Fraction(1, 2)), 10**decimals)
    return size if value >= 0 else -size


def fixed(value: Rational, places: int, grouping: str = "") -> str:
    """A value that `places` decimals write in full, with that many."""
    if value.denominator == 1 and value.numerator.bit_length() < 1000:
        whole = format(value.numerator, grouping)
        return f"{whole}.{'0' * places}" if places else whole
    units = Decimal(value.numerator * 10**places // value.denominator)
    return format(Decimal(f"{units}E-{places}"), f"{grouping}f")


@cache
def _grouped(mark: str) -> re.Pattern[str]:
    """Groups of three, or the Indian groups of two before the last."""
    mark = re.escape(mark)
    return re.compile(rf"(?!0)(?:\d{{1,3}}(?>{mark}\d{{3}})++|\d\d?(?>{mark}\d\d(?!\d))++{mark}\d{{3}})")


@cache
def notation_of(locale: str | None, percent_is_ratio: bool = False) -> Notation:
    """The notation of a locale such as `de` or `pt-BR`. Raises ValueError if there is no such locale."""
    if locale is None:
        return Notation(percent_is_ratio=percent_is_ratio)
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol, get_group_symbol

    try:
        known = Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, TypeError) as error:
        raise ValueError(str(error)) from None
    return Notation(get_decimal_symbol(known), get_group_symbol(known), percent_is_ratio)
