"""A number with its unit, and the same amount in other units."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cujspec.graders.numerals.scan import Number, as_fraction, scan_numbers
from cujspec.graders.numerals.units import SAME, Unit, conversion, read_unit, sizes, unit_of
from cujspec.graders.prose.candidates import Candidate


class Quantity(NamedTuple):
    number: Number
    unit: Unit
    written: str = ""  # With its unit.
    is_mixed: bool = (
        False  # As "2 hours 30 minutes", whose number is in the last unit and is written nowhere.
    )


_NEXT_PART = re.compile(r" ?[^\W\d]{1,12}\.?,? ?(?:and |und |et |y |e )?|′ ?")
# For probes: units that another spelling of an answer, or a wrong one, can be given in.
_NEIGHBOURS = (
    *("m", "km", "cm", "g", "kg", "s", "min", "mL", "L", "m^2", "cm^2", "m/s", "km/h", "m/s^2", "cm/s^2"),
    *(
        "°C",
        "°F",
        "K",
        "W",
        "kW",
        "J",
        "kJ",
        "N",
        "kN",
        "Pa",
        "kPa",
        "V",
        "mV",
        "mA",
        "Hz",
        "kHz",
        "kB",
        "MB",
    ),
)
_CURRENCIES = ("EUR", "GBP", "cents")


def measured(text: str, start: int, end: int, number: Number) -> Number | Quantity:
    """The number in a span, with its unit if it has one."""
    found = unit_of(text, start, end)
    return number if found is None else Quantity(number, found[0], text[start : found[1]])


def in_unit(quantity: Quantity, unit: Unit) -> Number | None:
    """Its number in another unit, or None if that measures something else."""
    convert = conversion(quantity.unit, unit)
    if convert is SAME:
        return quantity.number
    value = as_fraction(quantity.number)
    return None if convert is None or value is None else convert(value)


def currencies_differ(reply: str, expected: str) -> bool:
    """Whether two texts are each one amount of money, in different currencies."""
    want = _currency_of(expected)
    got = want and _currency_of(reply)
    return bool(want and got and conversion(got, want) is not SAME)


@lru_cache(maxsize=1024)
def _currency_of(text: str) -> Unit | None:
    numbers = scan_numbers(text)
    found = unit_of(text, numbers[0].start, numbers[0].end) if len(numbers) == 1 else None
    return Unit(found[0].factors[:1]) if found and found[0].is_money else None


def common_measure(
    text: str, first: Candidate[Number | None], second: Candidate[Number | None]
) -> tuple[int, int] | None:
    """The sizes of two numbers' units, if they are everyday units of one kind."""
    one = unit_of(text, first.start, first.end)
    other = one and unit_of(text, second.start, second.end)
    return sizes(one[0], other[0]) if one and other else None


def continues(text: str, first: Candidate[Number | None], second: Candidate[Number | None]) -> bool:
    """Whether the second number is the rest of the first, as in "2 hours and 30 minutes"."""
    if first.value is None or second.value is None or not _NEXT_PART.fullmatch(text, first.end, second.start):
        return False
    size = common_measure(text, first, second)
    if size is None or size[0] == size[1] or size[0] % size[1]:
        return False
    one, other = as_fraction(first.value), as_fraction(second.value)
    if not one or other is None:
        return False
    return one * size[0] != other * size[1]


def restates(text: str, first: Candidate[Number | None], second: Candidate[Number | None]) -> bool:
    """Whether two numbers are one amount in everyday units: 2 hours or 120 minutes, 1.4 km or 0.87 miles."""
    one, other = (None if each.value is None else as_fraction(each.value) for each in (first, second))
    if one is None or other is None:
        return False
    if size := common_measure(text, first, second):
        converted = one * size[0] / size[1]
        if max(size) % min(size) == 0:
            return converted == other
    else:
        units = (unit_of(text, each.start, each.end) for each in (first, second))
        names = tuple(unit and unit[0].name for unit in units)
        if names == ("degree_Celsius", "degree_Fahrenheit"):
            converted = one * 9 / 5 + 32
        elif names == ("degree_Fahrenheit", "degree_Celsius"):
            converted = (one - 32) * 5 / 9
        else:
            return False
    last_place = second.value.as_tuple().exponent if isinstance(second.value, Decimal) else 0
    return abs(converted - other) * 2 <= Fraction(10) ** int(last_place)  # Between systems, it is rounded.


def mixed(text: str, parts: Sequence[Candidate[Number | None]]) -> Quantity | None:
    """The sum of "2 hours 30 minutes", in its last unit."""
    if len(parts) < 2 or not all(continues(text, *pair) for pair in pairwise(parts)):
        return None
    total, last = Fraction(0), parts[-1]
    for part in parts:
        size, value = common_measure(text, part, last), part.value and as_fraction(part.value)
        if size is None or value is None:
            return None
        total += abs(Fraction(value)) * size[0] / size[1]
    unit = unit_of(text, last.start, last.end)
    sign = -1 if (parts[0].value or 0) < 0 else 1
    return unit and Quantity(sign * total, unit[0], text[parts[0].start : unit[1]], is_mixed=True)


def other_units(unit: Unit) -> Iterator[tuple[str, Unit]]:
    """Common units, to probe an answer in this one with."""
    spellings: tuple[str, ...] = _NEIGHBOURS
    if unit.is_money or unit.name == "percent":  # These need no pint.
        spellings = (*_CURRENCIES, "kg")
    for spelling in spellings:
        if (other := read_unit(spelling)) and conversion(other, unit) is not SAME:
            yield spelling, other
