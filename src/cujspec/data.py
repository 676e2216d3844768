"""JSON-shaped values whose numbers are exact and remember how they were typed."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any, Self, TypeAlias

from cujspec import limits

# None, bool, int, Decimal, str, or lists and string-keyed dicts of these. Callers of the Python
# API may also hand in floats.
Data: TypeAlias = Any

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


class Numeral(Decimal):
    """An exact number that prints as it was typed, so that `1.10` and `1e3` survive."""

    __slots__ = ("typed",)
    typed: str

    def __new__(cls, typed: str) -> Self:
        try:
            self = super().__new__(cls, typed)
        except InvalidOperation:
            raise ValueError(f"the number {typed[:40]} is out of range") from None
        self.typed = typed
        return self

    def __str__(self) -> str:
        return self.typed

    def __repr__(self) -> str:
        return self.typed

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.typed,)


def integer(typed: str) -> int | Numeral:
    """Read an integer literal, staying clear of Python's limit on digits."""
    return int(typed) if len(typed) <= limits.NUMBER_DIGITS else Numeral(typed)


JSON_DECODER = json.JSONDecoder(parse_float=Numeral, parse_int=integer)


def from_json(text: str) -> Data:
    """Parse JSON with exact numbers. Every failure is a ValueError."""
    try:
        return JSON_DECODER.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def to_json(value: Data, *, sort_keys: bool = False, ascii_only: bool = True) -> str:
    """Write one line of JSON with exact numbers. ASCII output keeps lone surrogates writable."""
    try:
        return json.dumps(value, sort_keys=sort_keys, ensure_ascii=ascii_only)
    except TypeError:  # The standard encoder cannot write a Decimal as a number.
        if isinstance(value, Decimal):
            return str(value) if _JSON_NUMBER.fullmatch(str(value)) else str(Decimal(value))
        if isinstance(value, Mapping):
            keys = sorted(value) if sort_keys else value
            members = (
                f"{to_json(str(key), ascii_only=ascii_only)}: "
                f"{to_json(value[key], sort_keys=sort_keys, ascii_only=ascii_only)}"
                for key in keys
            )
            return "{" + ", ".join(members) + "}"
        if isinstance(value, list | tuple):
            items = (to_json(item, sort_keys=sort_keys, ascii_only=ascii_only) for item in value)
            return "[" + ", ".join(items) + "]"
        raise


def as_text(value: Data) -> str:
    """Text as it is, a number as typed, nothing for null, and anything else as JSON."""
    if isinstance(value, str):
        return value
    if type(value) is int or isinstance(value, Decimal):
        return str(value)
    return "" if value is None else to_json(value, ascii_only=False)


def as_plain(value: Data) -> Data:
    """The value as `json.loads` would give it, for users' code and other libraries."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    return value


def as_list(value: Data) -> list[Data]:
    """A list's items, or else the value as the only item."""
    return list(value) if isinstance(value, list | tuple) else [value]


def is_blank(value: Data) -> bool:
    """Null or only white space. An empty list is a value."""
    return value is None or (isinstance(value, str) and not value.strip())
