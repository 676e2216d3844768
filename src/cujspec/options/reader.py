"""Reads data into declared options, collecting every fault on the way."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Final, Literal, Union, get_args, get_origin

from cujspec import limits
from cujspec.data import Data, Numeral, as_text, to_json
from cujspec.diagnostics import Diagnostic, Location
from cujspec.options.declare import Answer, Fault, Key, Options, Pattern, is_options, keys_of
from cujspec.options.placed import SpeltBoolean, key_place_of, place_of, unplaced
from cujspec.wording import closest, quote, suggest

# Stands for a value whose fault is already reported.
INVALID: Final[Any] = object()

_SCALARS = (str, int, float, Decimal)


@dataclass(frozen=True)
class Reader:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # Classes whose values are read by a function of their own, such as a grader by its `type`.
    custom: Mapping[Any, Callable[["Reader", Data, Location | None], Any]] = field(default_factory=dict)
    # Cells of a CSV file are all text, so there "0.5" is a number and "true" a boolean.
    from_cells: bool = False

    def fail(self, code: str, message: str, mend: str, at: Location | None) -> Any:
        self.diagnostics.append(Diagnostic(code, message, mend, at))
        return INVALID

    def report(self, fault: Fault, written: Data, at: Location | None) -> None:
        where = place_of(written, fault.key or "", at)
        severity: Final = "warning" if fault.warning else "error"
        self.diagnostics.append(Diagnostic(fault.code, fault.message, fault.mend, where, severity))

    def read(self, kind: Any, value: Data, at: Location | None, name: str) -> Any:
        """`value` as the annotation `kind`, or INVALID. `name` is what messages call it."""
        if kind is str and value.__class__ is str:
            return value
        if kind is Any:
            return unplaced(value)
        if kind is Answer:
            if isinstance(value, _SCALARS):
                return _text(value)
            return unplaced(value)
        origin = get_origin(kind)
        if origin in (Union, UnionType):
            return self._union(get_args(kind), value, at, name)
        if not _fits(kind, value, self.custom):
            return self._wrong_type(kind, value, at, name)
        if kind in self.custom:
            return self.custom[kind](self, value, at)
        if origin is tuple:
            item_kind = get_args(kind)[0]
            items = [self._item(item_kind, value, index, at, name) for index in range(len(value))]
            if any(item is INVALID for item in items):
                return INVALID
            return tuple(items)
        if origin is Mapping:
            return self._mapping(*get_args(kind), value=value, at=at, name=name)
        if origin is Literal:
            return self._literal(get_args(kind), value, at, name)
        if is_options(kind):
            return self.options(kind, value, at, f"`{name}`")
        return self._scalar(kind, value, at, name)

    def options(self, cls: type[Options], value: Data, at: Location | None, title: str) -> Any:
        """A mapping as an instance of `cls`, or INVALID."""
        if not isinstance(value, Mapping):
            if cls.shorthand is None:
                return self.fail("wrong-type", f"{title} cannot be {_shape(value)}", "write a mapping", at)
            value = {cls.shorthand: value}
        values, sound = self.members(cls, value, at, title)
        if not sound:
            return INVALID
        return self.checked(cls(**values), value, at)

    def checked(self, built: Options, value: Data, at: Location | None) -> Any:
        faults = list(built.faults())
        for fault in faults:
            self.report(fault, value, at)
        if all(fault.warning for fault in faults):
            return built
        return INVALID

    def members(
        self, cls: type[Options], value: Data, at: Location | None, title: str
    ) -> tuple[dict[str, Any], bool]:
        """The members that could be read, by attribute, and whether that is all of them."""
        keys, values, sound, meant = keys_of(cls), {}, True, set()
        for name, member in value.items():
            if key := keys.get(name):
                read = self.member(key, member, place_of(value, name, at))
                if read is INVALID:
                    sound = False
                else:
                    values[key.attribute] = read
            elif not (name == "type" and cls.type):
                sound = False
                meant.add(closest(str(name), keys))
                mend = suggest(str(name), keys, "keys")
                self.fail("unknown-key", f"{title} has no key `{name}`", mend, key_place_of(value, name, at))
        for key in keys.values():
            if key.required and key.name not in value:
                sound = False
                if key.name not in meant:
                    self.fail("missing-key", f"{title} needs `{key.name}`", f"add it: {key.description}", at)
        return values, sound

    def member(self, key: Key, value: Data, at: Location | None) -> Any:
        if key.lone and value is not None and not isinstance(value, list | tuple):
            value = [value]
        read = self.read(key.annotation, value, at, key.name)
        if isinstance(read, int | Decimal) and not _within(read, key):
            return self.fail("invalid-value", f"`{key.name}` cannot be {value}", f"use {bounds(key)}", at)
        return read

    def _item(self, kind: Any, items: Data, index: int, at: Location | None, name: str) -> Any:
        at, kinds = place_of(items, index, at), (kind, *get_args(kind))
        if items[index] is not None or Answer in kinds or Any in kinds:
            return self.read(kind, items[index], at, name)
        mend = f"write {describe(kind)}"
        if str in kinds:
            mend = 'unquoted, `null`, `~` or nothing is no value: put the text in quotes, as in "null"'
        message = f"item {index + 1} of `{name}` has no value"
        return self.fail("wrong-type", message, f"{mend}, or remove the item", at)

    def _union(self, kinds: tuple[Any, ...], value: Data, at: Location | None, name: str) -> Any:
        if value is None:
            # A key with nothing after it is nearly always a slip of indentation.
            if Answer in kinds or Any in kinds:
                return None
            return self._wrong_type(kinds[0], value, at, name)
        kinds = tuple(kind for kind in kinds if kind is not NoneType)
        fitting = [kind for kind in kinds if _fits(kind, value, self.custom)]
        if not fitting:
            return self.fail(
                "wrong-type", f"`{name}` cannot be {_shape(value)}", f"write {_either(kinds)}", at
            )
        if len(kinds) == 1:
            return self.read(kinds[0], value, at, name)
        if isinstance(value, Mapping) and all(map(is_options, fitting)) and len(fitting) > 1:
            owners = {key: kind for kind in fitting for key in keys_of(kind)}
            # The first of those that have most of its keys.
            owner = max(fitting, key=lambda kind: len(keys_of(kind).keys() & value.keys()))
            if owners.keys().isdisjoint(value):
                first = str(next(iter(value), ""))
                where = key_place_of(value, first, at)
                return self.fail(
                    "unknown-key", f"`{name}` has no key `{first}`", suggest(first, owners, "keys"), where
                )
            return self.read(owner, value, at, name)
        if get_origin(fitting[0]) is Literal and value not in get_args(fitting[0]):
            if len(fitting) > 1:
                return self.read(fitting[1], value, at, name)
            guess = closest(_text(value), get_args(fitting[0]))
            mend = f"did you mean `{guess}`?" if guess else f"write {_either(kinds)}"
            return self.fail("invalid-value", f"`{name}` cannot be {quote(value)}", mend, at)
        return self.read(fitting[0], value, at, name)

    def _mapping(self, key_kind: Any, kind: Any, *, value: Data, at: Location | None, name: str) -> Any:
        pairs = [
            (
                self.read(key_kind, key, key_place_of(value, key, at), name),
                self.read(kind, item, place_of(value, key, at), f"{name}.{key}"),
            )
            for key, item in value.items()
        ]
        if any(part is INVALID for pair in pairs for part in pair):
            return INVALID
        return dict(pairs)

    def _literal(self, allowed: tuple[Any, ...], value: Data, at: Location | None, name: str) -> Any:
        by_text = {as_text(each): each for each in allowed}
        if _text(value) in by_text:
            return by_text[_text(value)]
        return self.fail(
            "invalid-value", f"`{name}` cannot be {quote(value)}", suggest(_text(value), by_text), at
        )

    def _scalar(self, kind: Any, value: Data, at: Location | None, name: str) -> Any:
        if kind is str:
            return _text(value)
        if kind is Pattern:
            from cujspec.patterns import pattern_fault

            if fault := pattern_fault(_text(value)):
                mend = "put a backslash before a character that is meant literally, in single quotes"
                return self.fail("invalid-regex", f"`{name}` does not compile: {fault}", mend, at)
            return _text(value)
        if kind is bool:
            spelt = isinstance(value, bool | SpeltBoolean) or self.from_cells
            if spelt and _text(value).lower() in ("true", "false"):
                return _text(value).lower() == "true"
        elif not isinstance(value, bool) and (self.from_cells or not isinstance(value, str)):
            with suppress(ValueError):
                number = Numeral(_text(value).strip())
                if number.is_finite() and abs(number.adjusted()) <= limits.NUMBER_DIGITS // 40:
                    # One spelling for one value, so that 0.70 and 0.7 hash alike.
                    whole, _, fraction = f"{number:f}".partition(".")
                    fraction = fraction.rstrip("0")
                    if kind is Decimal:
                        return Numeral(f"{whole}.{fraction}".removesuffix("."))
                    if not fraction:
                        return int(whole)
        return self._wrong_type(kind, value, at, name)

    def _wrong_type(self, kind: Any, value: Data, at: Location | None, name: str) -> Any:
        mend = f"write {describe(kind)}"
        if value is None:
            mend += ", indented under the key, or remove the key"
        elif isinstance(value, Mapping) and kind in (str, Pattern):
            mend = "put the text in quotes: unquoted, `{` or `: ` starts a mapping"
        elif isinstance(value, str) and get_origin(kind) is tuple and len(value) < 100:
            mend += f", as in {to_json(value.split(), ascii_only=False)}"
        elif isinstance(value, list) and value and get_origin(kind) is Mapping:
            mend += f", as in {{{quote(value[0], 40)}: …}}"
        return self.fail("wrong-type", f"`{name}` cannot be {_shape(value)}", mend, at)


def describe(kind: Any) -> str:
    """An annotation in users' words."""
    origin = get_origin(kind)
    if origin in (Union, UnionType):
        return _either(tuple(each for each in get_args(kind) if each is not NoneType))
    if origin is Literal:
        return ", ".join(f"`{each}`" for each in get_args(kind))
    if origin in (tuple, Mapping):
        if origin is tuple:
            return "a list"
        return "a mapping"
    if is_options(kind):
        names = list(keys_of(kind))
        if len(names) > 3:
            return "a mapping"
        return "`{" + ", ".join(f"{name}: …" for name in names) + "}`"
    words = {str: "text", bool: "`true` or `false`", int: "a whole number", Decimal: "a number"}
    if kind is Pattern:
        return "a regular expression"
    return words.get(kind, "any value")


def bounds(key: Key) -> str:
    low, high = "at least", "at most"
    if key.exclusive:
        low, high = "more than", "less than"
    limits_ = [f"{word} {at}" for word, at in ((low, key.minimum), (high, key.maximum)) if at is not None]
    return " and ".join(limits_)


def _within(number: int | Decimal, key: Key) -> bool:
    if key.exclusive and number in (key.minimum, key.maximum):
        return False
    return (key.minimum is None or number >= key.minimum) and (key.maximum is None or number <= key.maximum)


def _either(kinds: tuple[Any, ...]) -> str:
    return " or ".join(dict.fromkeys(map(describe, kinds)))


def keeps_text(key: Key) -> bool:
    """Whether any text is read as itself, so that a dataset's cell needs no reader."""
    kinds = (
        get_args(key.annotation) if get_origin(key.annotation) in (Union, UnionType) else (key.annotation,)
    )
    return kinds[0] in (str, Answer) and not key.lone


def _fits(kind: Any, value: Data, custom: Mapping[Any, object]) -> bool:
    """Whether the value has the shape of the annotation: a scalar, a list or a mapping."""
    origin = get_origin(kind)
    if kind is Any or kind is Answer:
        return True
    if origin is tuple:
        return isinstance(value, list | tuple)
    if origin is Mapping:
        return isinstance(value, Mapping)
    if is_options(kind):
        return isinstance(value, Mapping) or (
            isinstance(value, str) and (kind in custom or bool(kind.shorthand))
        )
    return isinstance(value, _SCALARS) and origin in (None, Literal, Annotated)


def _text(value: Data) -> str:
    return str(as_text(value))


def _shape(value: Data) -> str:
    if value is None:
        return "empty"
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    return quote(value, 40)
