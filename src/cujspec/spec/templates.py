"""The strings of a `from` entry, as templates over a row."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic, Location
from cujspec.options.declare import is_template
from cujspec.options.placed import PlacedDict, PlacedList, place_of
from cujspec.wording import shorten, suggest

Render = Callable[[Mapping[str, Data]], Data]

WHOLE_ROW = "row"
# The commonest template by far, which needs no Jinja.
LONE_NAME = re.compile(r"\{\{\s*(?!(?:true|false|none|True|False|None|row)\b)([A-Za-z_]\w*)\s*\}\}")
_SUBSCRIPT = re.compile(r"""\brow\[\s*(?:'([^']*)'|"([^"]*)")\s*\]""")


class TemplateError(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


def holds_template(value: Data) -> bool:
    return is_template(value) or any(holds_template(value[member]) for member in _members(value))


def _members(value: Data) -> Iterator[Any]:
    if isinstance(value, dict):
        # A grader's `frame` has braces of its own, as in "\\boxed{{answer}}".
        yield from (key for key in value if not (key == "frame" and "type" in value))
    elif isinstance(value, list):
        yield from range(len(value))


@dataclass
class Templates:
    """Compiles the templates of one entry, and gathers the columns that they use."""

    diagnostics: list[Diagnostic]
    columns: set[str] = field(default_factory=set)

    def compile(self, value: Data, at: Location | None) -> Render:
        """A function from a row to the value with its templates filled. It raises TemplateError."""
        if is_template(value):
            return self._string(value, at)
        filled = {
            member: self.compile(value[member], place_of(value, member, at))
            for member in _members(value)
            if holds_template(value[member])
        }

        def render(row: Mapping[str, Data]) -> Data:
            copy = _placed_copy(value)
            for member, render_member in filled.items():
                copy[member] = render_member(row)
            return copy

        return render

    def _string(self, source: str, at: Location | None) -> Render:
        if lone := LONE_NAME.fullmatch(source):
            self.columns.add(name := lone[1])

            def cell(row: Mapping[str, Data]) -> Data:
                if name not in row:
                    raise _undefined(name, row, at)
                return row[name]

            return cell
        return self._jinja(source, at)

    def _jinja(self, source: str, at: Location | None) -> Render:
        import jinja2

        from cujspec.spec.sandbox import Sandbox

        try:
            fill, names = Sandbox().prepare(source)
        except (jinja2.TemplateError, RecursionError, SyntaxError, ValueError) as error:
            mend = "mend it; to keep braces as text, put them between {% raw %} and {% endraw %}"
            self.diagnostics.append(
                Diagnostic("template-error", f"the template is invalid: {error}", mend, at)
            )
            return lambda row: None
        names = (names - {WHOLE_ROW}) | {single or double for single, double in _SUBSCRIPT.findall(source)}
        self.columns |= names

        def render(row: Mapping[str, Data]) -> Data:
            try:
                return fill({WHOLE_ROW: row, **row})
            except Exception as error:  # An expression may raise whatever Python can.
                if isinstance(error, jinja2.UndefinedError) and (absent := sorted(names - set(row))):
                    raise _undefined(absent[0], row, at) from None
                message = f"the template fails on this row: {shorten(str(error) or type(error).__name__)}"
                raise TemplateError(
                    Diagnostic("template-error", message, "mend the template or the row", at)
                ) from None

        return render


def _undefined(name: str, row: Mapping[str, Data], at: Location | None) -> TemplateError:
    mend = suggest(name, row, "columns")
    return TemplateError(Diagnostic("undefined-name", f"the row has no column `{name}`", mend, at))


def _placed_copy(value: PlacedDict | PlacedList) -> Any:
    if isinstance(value, PlacedDict):
        mapping = PlacedDict()
        mapping.update(value)
        mapping.places, mapping.key_places = value.places, value.key_places
        return mapping
    items = PlacedList()
    items.extend(value)
    items.places = value.places
    return items
