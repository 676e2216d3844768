"""The grader types, built in or installed, each imported when first used, and how a grader is read."""

from collections.abc import Mapping
from dataclasses import Field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from cujspec.data import Data, as_text
from cujspec.diagnostics import Location
from cujspec.errors import InputError, SpecError
from cujspec.graders.base import Grader
from cujspec.options.declare import keys_of
from cujspec.options.placed import key_place_of, place_of
from cujspec.options.reader import INVALID, Reader
from cujspec.wording import closest, quote, suggest

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "cujspec.graders"
TYPES = {
    "number": "formats.number:NumberFormat",
    "text": "formats.text:TextFormat",
    "exact": "formats.exact:ExactFormat",
    "choice": "formats.choice:ChoiceFormat",
    "boolean": "formats.boolean:BooleanFormat",
    "list": "formats.list:ListFormat",
    "json": "formats.json:JsonFormat",
    "date": "formats.date:DateFormat",
    "math": "formats.math.format:MathFormat",
    "tool_calls": "tool_calls:ToolCallsGrader",
    "declines": "declines:DeclinesGrader",
    "regex": "regex:RegexGrader",
    "count": "count:CountGrader",
    "schema": "schema:SchemaGrader",
    "sql": "sql:SqlGrader",
    "ast": "programs.ast:AstGrader",
    "command": "programs.command:CommandGrader",
    "tests": "programs.tests:TestsGrader",
    "python": "programs.python:PythonGrader",
    "inspect": "programs.inspect_scorer:InspectGrader",
    "all": "combined:AllGrader",
    "any": "combined:AnyGrader",
    "not": "combined:NotGrader",
    "turn": "combined:TurnGrader",
}


class TypeUnavailable(InputError):
    """A grader type is not installed, is claimed twice, or does not load."""

    def __init__(self, code: str, message: str, mend: str) -> None:
        super().__init__(f"{message}: {mend}")
        self.code, self.message, self.mend = code, message, mend


@cache
def plugins() -> Mapping[str, list["EntryPoint"]]:
    """What other packages offer, by type name. Nothing of theirs is imported."""
    from importlib.metadata import entry_points

    offers: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        offers.setdefault(entry.name, []).append(entry)
    return offers


def type_names() -> list[str]:
    return list(dict.fromkeys([*TYPES, *sorted(plugins())]))


def package_of(entry: "EntryPoint") -> str:
    return entry.dist.name if entry.dist else entry.module


def plugin_releases(grader: Grader) -> list[str]:
    """The package and version behind each part of a grader that another package adds."""
    entries = (entry for part in grader.walk() for entry in plugins().get(part.type, ()))
    return [f"{entry.dist.name} {entry.dist.version}" for entry in entries if entry.dist]


@cache
def grader_class(name: str) -> type[Grader]:
    """Raises TypeUnavailable."""
    offers = plugins().get(name, [])
    packages = " and ".join(sorted(f"`{package_of(entry)}`" for entry in offers))
    if offers and name in TYPES:
        message = f"the grader type `{name}` is built in, and is also added by {packages}"
        raise TypeUnavailable("type-clash", message, "uninstall that package, or rename its entry point")
    if len(offers) > 1:
        message = f"the grader type `{name}` is added by each of {packages}"
        raise TypeUnavailable("type-clash", message, "keep one of these packages installed")
    if offers:
        try:
            return _plugin_class(offers[0])
        except (Exception, SystemExit) as error:
            message = f"the grader type `{name}` of {packages} does not load: {type(error).__name__}: {error}"
            raise TypeUnavailable(
                "broken-plugin", message, "mend, upgrade or uninstall that package"
            ) from error
    if name not in TYPES:
        mend = suggest(name, type_names(), "types")
        if not closest(name, type_names()):
            mend += "; if another package adds it, install that package"
        raise TypeUnavailable("unknown-type", f"there is no grader type {quote(name)}", mend)
    module, _, class_name = TYPES[name].partition(":")
    found: type[Grader] = getattr(import_module(f"cujspec.graders.{module}"), class_name)
    return found


def _plugin_class(entry: "EntryPoint") -> type[Grader]:
    cls = entry.load()
    if not (isinstance(cls, type) and issubclass(cls, Grader)):
        raise TypeError(f"{entry.value} is not a subclass of cujspec.CustomFormat")
    if cls.type != entry.name:
        raise TypeError(f'{entry.value} needs the line: type = "{entry.name}"')
    if any(isinstance(getattr(cls, name), Field) for name in dir(cls)):
        raise TypeError(f"{entry.value} has options, so it needs @dataclass(frozen=True, kw_only=True)")
    if missing := sorted(getattr(cls, "__abstractmethods__", ())):
        raise TypeError(f"{entry.value} must define {' and '.join(missing)}")
    keys_of(cls)  # An annotation that cannot be resolved fails here, and not in the middle of a spec.
    return cls


def read_grader(reader: Reader, value: Data, at: Location | None) -> Any:
    """A mapping with a `type`, or a type's bare name, as a Grader. INVALID if it has faults."""
    if not isinstance(value, Mapping):
        value = {"type": value}
    if "type" not in value:
        if slip := closest("type", map(str, value)):
            where = key_place_of(value, slip, at)
            return reader.fail("unknown-key", f"a grader has no key `{slip}`", "did you mean `type`?", where)
        mend = f"add one of: {', '.join(type_names())}"
        return reader.fail("missing-key", "a grader needs `type`", mend, at)
    try:
        cls = grader_class(as_text(value["type"]))
    except TypeUnavailable as error:
        return reader.fail(error.code, error.message, error.mend, place_of(value, "type", at))
    return reader.options(cls, value, at, f"the `{cls.type}` grader")


def build_grader(value: Data) -> Grader:
    """A grader from plain data, with no spec around it. Raises SpecError."""
    reader = Reader(custom={Grader: read_grader})
    grader: Grader = reader.read(Grader, value, None, "grader")
    if grader is INVALID:
        raise SpecError(reader.diagnostics)
    return grader
