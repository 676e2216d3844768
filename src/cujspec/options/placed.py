"""Containers that remember where each of their members was written."""

from collections.abc import Mapping
from typing import Any

from cujspec.data import Data, Numeral
from cujspec.diagnostics import Location


class PlacedDict(dict[str, Any]):
    __slots__ = ("key_places", "places")

    def __init__(self) -> None:
        self.key_places: dict[str, Location] = {}
        self.places: dict[str, Location] = {}

    def put(self, key: str, value: Data, key_at: Location, value_at: Location) -> None:
        self[key], self.key_places[key], self.places[key] = value, key_at, value_at


class PlacedList(list[Any]):
    __slots__ = ("places",)

    def __init__(self) -> None:
        self.places: dict[int, Location] = {}

    def put(self, value: Data, at: Location) -> None:
        self.places[len(self)] = at
        self.append(value)


class SpeltBoolean(str):
    """`True` or `FALSE`, unquoted: a boolean where one fits, and as an answer the text typed."""

    __slots__ = ()


def place_of(container: Data, member: str | int, otherwise: Location | None) -> Location | None:
    places: dict[str | int, Location] = getattr(container, "places", {})
    return places.get(member, otherwise)


def key_place_of(container: Data, key: str, otherwise: Location | None) -> Location | None:
    places: dict[str, Location] = getattr(container, "key_places", {})
    return places.get(key, otherwise)


def unplaced(value: Data) -> Data:
    """The same value as ordinary data."""
    if isinstance(value, str):
        if isinstance(value, SpeltBoolean):
            return value.lower() == "true"
        return value
    if isinstance(value, Mapping):
        return {str(key): unplaced(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [unplaced(item) for item in value]
    if isinstance(value, float):
        return Numeral(repr(value))
    return value
