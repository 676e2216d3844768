"""Text that is valid as it stands, and was most likely meant otherwise."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cujspec.data import Data, as_text
from cujspec.diagnostics import Diagnostic, Location
from cujspec.options.declare import is_template
from cujspec.options.placed import PlacedDict
from cujspec.spec.templates import LONE_NAME

# What \frac, \boxed, \times and their kind become when a backslash is taken for an escape.
_EATEN_COMMAND = re.compile(
    r"""
    [\a\b\f\v][a-z]{2}                # \alpha, \boxed, \frac, \vec
    | \t(?:imes|heta)\b | \text\{     # \times, \theta, \text{
    | \right\b | \neq\b
    """,
    re.VERBOSE,
)
_ESCAPE_LETTERS = dict(zip("\a\b\f\v\t\r\n", "abfvtrn", strict=True))
_NO_VALUE = re.compile(r"nan|NaN|<NA>|#N/A|#(?:REF|VALUE|NUM|DIV/0)!|#NAME\?")
_ROUNDED = re.compile(r"-?\d\.\d{4,5}E\+1[1-9]")
_SINGLE_BRACES = re.compile(r"(?<![\w{}^])\$?\{(\w+)\}")


def unfilled_templates(entry: PlacedDict) -> Iterator[Diagnostic]:
    """Of a task that is written out."""
    variables = entry["vars"] if isinstance(entry.get("vars"), dict) else {}
    for key in ("prompt", "expected"):
        text = entry[key] if is_template(entry.get(key)) else ""
        if LONE_NAME.fullmatch(text) or any(name in variables for name in LONE_NAME.findall(text)):
            message = f"`{key}` looks like a template, and outside a `from` entry it is only text"
            mend = "write the text out, or add `from` with a dataset's path"
            yield Diagnostic("not-a-template", message, mend, entry.places[key], "warning")


def columns_as_text(entry: PlacedDict, columns: Collection[str]) -> Iterator[Diagnostic]:
    """Of a `from` entry: a column's name where its cells were meant."""
    for key in ("prompt", "expected", "lane"):
        text = entry.get(key)
        if not isinstance(text, str) or is_template(text):
            continue
        name = next((name for name in (text, *_SINGLE_BRACES.findall(text)) if name in columns), None)
        if name is not None:
            cell = name if name.isidentifier() else f"row[{name!r}]"
            is_whole = key != "lane" and text.strip("${}") == name
            yield Diagnostic(
                "not-a-template",
                f"`{key}` names the column `{name}`, but is the same text for every row",
                f'write "{{{{ {cell} }}}}" for the cell, or "{{{{ {name!r} }}}}" for the word itself',
                entry.places[key],
                "error" if is_whole else "warning",
            )


def doubtful_cells(
    entry: PlacedDict, cells: Mapping[str, Data], values: dict[str, Any]
) -> Iterator[Diagnostic]:
    """Of one row, whose task has these values."""

    def warning(code: str, message: str, mend: str, key: str) -> Diagnostic:
        return Diagnostic(code, message, mend, entry.places.get(key, entry.places["from"]), "warning")

    if isinstance(expected := values.get("expected"), str) and _NO_VALUE.fullmatch(expected):
        message = f"the expected answer {expected} is how tables mark a missing value"
        yield warning("ambiguous-expected", message, "fill in the cell, or `exclude` the task", "expected")
    elif isinstance(expected, str) and _ROUNDED.fullmatch(expected):
        message = f"the expected answer {expected} is how a spreadsheet rounds a long number"
        yield warning(
            "ambiguous-expected", message, "format the column as text, and save it again", "expected"
        )
    aliases = cells.get("aliases")
    if (
        isinstance(aliases, str)
        and values.get("aliases") == (aliases,)
        and (mark := re.search("[|;]", aliases))
    ):
        mend = (
            f"write the cell as a JSON list, or split it: aliases: \"{{{{ aliases.split('{mark[0]}') }}}}\""
        )
        yield warning(
            "ambiguous-expected", f"the cell holds `{mark[0]}`, and is read as one alias", mend, "aliases"
        )
    for key, telling in (("split", "holdout"), ("should_decline", "true")):
        if key in cells and key not in values and as_text(cells[key]).strip().lower() == telling:
            message = f"the column `{key}` says {telling}, and the entry does not use it"
            yield warning("unused-column", message, f'add {key}: "{{{{ {key} }}}}"', key)


def eaten_backslashes(values: dict[str, Any], entry: PlacedDict, at: Location | None) -> Iterator[Diagnostic]:
    for key in ("prompt", "expected"):
        text = values.get(key)
        if isinstance(text, str) and not text.isprintable() and (eaten := _EATEN_COMMAND.search(text)):
            message = (
                f"`\\{_ESCAPE_LETTERS[eaten[0][0]]}` in `{key}` was read as a control character, not as LaTeX"
            )
            mend = "use single quotes in YAML, or double the backslash in JSON"
            yield Diagnostic("lost-text", message, mend, entry.places.get(key, at), "warning")
