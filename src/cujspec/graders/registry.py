"""The grader types, each imported when it is first used, and how a grader is read from data."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from cujspec.data import Data
from cujspec.diagnostics import Location
from cujspec.errors import SpecError
from cujspec.graders.base import Grader
from cujspec.options.placed import key_place_of, place_of
from cujspec.options.reader import INVALID, Reader
from cujspec.wording import closest, quote, suggest

TYPES = {
    "number": "formats.number:NumberFormat",
    "text": "formats.text:TextFormat",
    "exact": "formats.exact:ExactFormat",
    "choice": "formats.choice:ChoiceFormat",
    "boolean": "formats.boolean:BooleanFormat",
    "list": "formats.list:ListFormat",
    "json": "formats.json:JsonFormat",
    "date": "formats.date:DateFormat",
    "math": "formats.math:MathFormat",
    "tool_calls": "tool_calls:ToolCallsGrader",
    "regex": "regex:RegexGrader",
    "schema": "schema:SchemaGrader",
    "ast": "programs.ast:AstGrader",
    "command": "programs.command:CommandGrader",
    "tests": "programs.tests:TestsGrader",
    "python": "programs.python:PythonGrader",
    "inspect": "programs.inspect_scorer:InspectGrader",
    "all": "combined:AllGrader",
    "any": "combined:AnyGrader",
    "not": "combined:NotGrader",
}


def grader_class(type_name: str) -> type[Grader]:
    module, _, name = TYPES[type_name].partition(":")
    found: type[Grader] = getattr(import_module(f"cujspec.graders.{module}"), name)
    return found


def read_grader(reader: Reader, value: Data, at: Location | None) -> Any:
    """A mapping with a `type`, or a type's bare name, as a Grader. INVALID if it has faults."""
    if not isinstance(value, Mapping):
        value = {"type": value}
    if "type" not in value:
        if slip := closest("type", map(str, value)):
            where = key_place_of(value, slip, at)
            return reader.fail("unknown-key", f"a grader has no key `{slip}`", "did you mean `type`?", where)
        return reader.fail("missing-key", "a grader needs `type`", f"add one of: {', '.join(TYPES)}", at)
    name = value["type"]
    if not isinstance(name, str) or name not in TYPES:
        mend = suggest(str(name), TYPES, "types")
        return reader.fail(
            "unknown-type", f"there is no grader type {quote(name)}", mend, place_of(value, "type", at)
        )
    return reader.options(grader_class(name), value, at, f"the `{name}` grader")


def build_grader(value: Data) -> Grader:
    """A grader from plain data, with no spec around it. Raises SpecError."""
    reader = Reader(custom={Grader: read_grader})
    grader: Grader = reader.read(Grader, value, None, "grader")
    if grader is INVALID:
        raise SpecError(reader.diagnostics)
    return grader
