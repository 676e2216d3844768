"""How to declare options, and how to write them back as data.

A field's annotation is one of: str, bool, int, Decimal, Data, Answer, Pattern, a Literal,
`tuple[X, ...]`, `Mapping[str, X]`, an Options class, or a union of these that differ in shape.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, cast, get_args, get_type_hints

from cujspec.data import Data

# Any data. A lone number or boolean becomes the text that was typed.
Answer: TypeAlias = Annotated[Data, "answer"]
# Text that must compile as a regular expression.
Pattern: TypeAlias = Annotated[str, "pattern"]
Direction: TypeAlias = Literal["higher", "lower", "higher or 0", "more", "fewer"]
Looser: TypeAlias = Direction | tuple[Data, ...] | Callable[[Any], Iterable[Any]] | None


@dataclass(frozen=True)
class Fault:
    """Something wrong with options that are each of the right type."""

    key: str | None  # The key to point at; None for the whole mapping.
    message: str
    mend: str
    code: str = "invalid-value"
    warning: bool = False


@dataclass(frozen=True, kw_only=True)
class Options:
    """A mapping in a spec. The docstring's first paragraph describes it to users."""

    # The field that a bare value stands for, as in `workspace: repo` for `workspace: {path: repo}`.
    shorthand: ClassVar[str | None] = None
    # The `type` that selects this class among its family.
    type: ClassVar[str] = ""

    def faults(self) -> Iterator[Fault]:
        """Checks across keys, which the types alone cannot make."""
        return iter(())


@dataclass(frozen=True)
class Key:
    """One declared option."""

    name: str  # As written in a spec.
    attribute: str
    annotation: Any
    default: Any  # MISSING if the key is required.
    description: str
    hashed: bool
    lone: bool
    minimum: int | None
    maximum: int | None
    exclusive: bool
    looser: Looser
    unset: Decimal | int | None

    @property
    def required(self) -> bool:
        return self.default is MISSING


def option(
    description: str,
    default: Any = MISSING,
    *,
    key: str | None = None,
    hashed: bool = True,
    lone: bool = False,
    minimum: int | None = None,
    maximum: int | None = None,
    exclusive: bool = False,
    looser: Looser = None,
    unset: Decimal | int | None = None,
) -> Any:
    """Declare a field as a spec key. With no default it is required.

    `key` is its name where that is no Python name. `hashed=False` is for what decides no result.
    `lone` lets one item stand for a list of one. `exclusive` leaves out the bounds themselves.

    `looser` tells `diff` which way lets more pass: a "higher" or "lower" number (`unset` is what its
    absence amounts to), a limit that is "higher or 0" for none, "more" or "fewer" items, the values
    from strictest to loosest, or a rule from options/changes.py. A key declared again inherits it.
    """
    if isinstance(looser, str) and looser not in get_args(Direction):
        raise ValueError(f"`looser` cannot be {looser!r}: use one of {get_args(Direction)}")
    metadata = {
        "description": description,
        "key": key,
        "hashed": hashed,
        "lone": lone,
        "minimum": minimum,
        "maximum": maximum,
        "exclusive": exclusive,
        "looser": looser,
        "unset": unset,
    }
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@cache
def _declared_keys(cls: Any) -> Mapping[str, Key]:
    annotations = get_type_hints(cls, include_extras=True)
    keys = {}
    for each in fields(cls):
        if "description" in each.metadata:
            settings = dict(each.metadata)
            name = settings.pop("key") or each.name
            for base in filter(is_options, cls.__bases__):
                if settings["looser"] is None and (inherited := keys_of(base).get(name)):
                    settings.update(looser=inherited.looser, unset=inherited.unset)
            default = each.default if each.default_factory is MISSING else each.default_factory()
            keys[name] = Key(name, each.name, annotations[each.name], default, **settings)
    return keys


def keys_of(cls: type[Options]) -> Mapping[str, Key]:
    """The class's declared options, by their names in a spec."""
    return _declared_keys(cast(Hashable, cls))


def is_options(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Options)


def is_template(value: Data) -> bool:
    """In a dataset's entry, a template may stand for any value."""
    return isinstance(value, str) and ("{{" in value or "{%" in value)


@cache
def _dumped_keys(cls: Any, hashed_only: bool, without: tuple[str, ...]) -> list[tuple[str, str, Any]]:
    keys = (
        key for key in keys_of(cls).values() if (key.hashed or not hashed_only) and key.name not in without
    )
    return [(key.name, key.attribute, key.default) for key in keys]


def dump(value: Any, *, hashed_only: bool = False, without: tuple[str, ...] = ()) -> Data:
    """Options as data that reads back equal, with everything at its default left out."""
    if isinstance(value, str):
        return value
    if isinstance(value, Options):
        written = {"type": value.type} if value.type else {}
        for name, attribute, default in _dumped_keys(cast(Hashable, value.__class__), hashed_only, without):
            held = getattr(value, attribute)
            if held is not default and held != default:
                written[name] = dump(held, hashed_only=hashed_only)
        return written
    if isinstance(value, dict):
        return {name: dump(item, hashed_only=hashed_only) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [dump(item, hashed_only=hashed_only) for item in value]
    return value
