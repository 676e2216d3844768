"""Graders that read a reply more loosely than a given one, to tell a format failure from a wrong answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Final, cast

from cujspec.data import Data, as_text, from_json
from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.registry import grader_class

if TYPE_CHECKING:
    from cujspec.graders.combined.base import Combined

AUTO: Final = "auto"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def as_number_format(grader: Grader) -> Format[Any] | None:
    if isinstance(grader, Format) and grader.type == "number":
        return grader
    return None


def looser_graders(grader: Grader, case: Case) -> Iterator[tuple[str, Grader]]:
    """Each with its reading's name, the loosest last."""
    kind, case = grader.type, grader.own_case(case)
    if grader.decided_by:
        loosest = [[("", part), *looser_graders(part, case)][-1] for part in grader.parts()]
        if names := [each for name, _ in loosest if name for each in name.split("+")]:
            parts = tuple(part for _, part in loosest)
            yield "+".join(dict.fromkeys(names)), replace(cast("Combined", grader), of=parts)
    if not isinstance(grader, Format):
        return
    if grader.extract != "auto":
        yield AUTO, replace(grader, extract="auto", frame=None)
    if kind in ("exact", "text") and getattr(grader, "match", "equals") == "equals":
        name = _format_like(case)
        if name == kind:
            return
        for extract in dict.fromkeys((grader.extract, "auto")):
            options: dict[str, Data] = {"source": grader.source, "extract": extract}
            # `whole` is the default of `exact`, so it goes when the type does.
            reading = name if grader.extract in (extract, "whole") else f"{name}+{AUTO}"
            yield reading, grader_class(name)(expected=grader.expected, **options)


def _format_like(case: Case) -> str:
    """The format that an expected answer looks like."""
    from cujspec.graders.numerals.scan import read_number

    typed = as_text(case.expected).strip()
    if case.choices:
        return "choice"
    if typed.casefold() in ("yes", "no", "true", "false"):
        return "boolean"
    if _ISO_DATE.fullmatch(typed):
        return "date"
    if typed[:1] in ("{", "["):
        try:
            from_json(typed)
        except ValueError:
            return "text"
        return "json"
    is_code = typed[:1] == "0" and typed[1:2].isdigit()  # 007 is not 7.
    return "number" if not is_code and read_number(typed) is not None else "text"
