"""The JSON Schema of a spec file, and the reference page of its keys. Both come from the declared options."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from cujspec.data import Data, as_text
from cujspec.graders.base import Grader, TextGrader
from cujspec.graders.registry import grader_class, type_names
from cujspec.options import Options, dump
from cujspec.options.declare import Key, is_options, keys_of
from cujspec.options.reader import bounds, describe
from cujspec.options.schema import TEMPLATE, SchemaWriter, summary_of
from cujspec.spec.document import SpecFile, TaskEntry


def schema_text() -> str:
    return json.dumps(spec_schema(), indent=1, ensure_ascii=False) + "\n"


def spec_schema() -> Data:
    definitions: dict[str, Data] = {}
    any_grader = {Grader: {"$ref": "#/$defs/grader"}}
    in_entries = SchemaWriter(definitions, any_grader, templates=True)
    in_entries.of(TaskEntry)
    classes = {name: grader_class(name) for name in type_names()}
    types = [{"const": name, "description": summary_of(cls)} for name, cls in classes.items()]
    definitions["grader"] = {
        "description": "A grader's name, a type's name, or a grader written in place.",
        "type": ["object", "string"],
        "required": ["type"],
        "properties": {
            "type": {
                "description": "What kind of grader this is.",
                "anyOf": [*types, {"type": "string", "pattern": TEMPLATE}],
            }
        },
        # One `if` a type gives exact errors and completions, which `oneOf` does not.
        "allOf": [
            {
                "if": {"type": "object", "required": ["type"], "properties": {"type": {"const": name}}},
                "then": in_entries.mapping(cls),
            }
            for name, cls in classes.items()
        ],
    }
    top = SchemaWriter(definitions, any_grader).mapping(SpecFile)
    anchors = {"^x-": {"description": "A place to define YAML anchors. It is ignored."}}
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "cujspec"}
    return header | top | {"patternProperties": anchors, "$defs": definitions}


def reference_text() -> str:
    """Every key, as Markdown."""
    return "\n".join(_reference_lines()) + "\n"


def _reference_lines() -> Iterator[str]:
    yield "# Keys\n"
    yield "Every key of a spec. This page is made by `cujspec schema --format markdown`."
    seen: set[type[Options]] = {Grader}
    yield from _section("The spec", SpecFile, list(keys_of(SpecFile).values()), seen)
    common, of_text = keys_of(Grader), keys_of(TextGrader)
    yield from _section("Every grader", Grader, list(common.values()), seen)
    reading = [key for name, key in of_text.items() if name not in common]
    yield from _section("Graders that read text", TextGrader, reading, seen)
    for name in type_names():
        cls = grader_class(name)
        own = [key for key in keys_of(cls).values() if key != of_text.get(key.name)]
        yield from _section(f"`type: {name}`", cls, own, seen)


def _section(title: str, cls: type[Options], keys: list[Key], seen: set[type[Options]]) -> Iterator[str]:
    yield f"\n## {title}\n\n{summary_of(cls)}"
    if keys:
        yield "\n| key | value | default | meaning |\n|---|---|---|---|"
    for key in keys:
        value, shown = describe(key.annotation), ""
        if key.required:
            shown = "required"
        elif (default := dump(key.default)) not in (None, "", [], {}):
            shown = f"`{as_text(default)}`"
        if Grader in (key.annotation, *get_args(key.annotation)[:1]):
            value = "a grader"
        cells = (f"`{key.name}`", ", ".join(filter(None, (value, bounds(key)))), shown, key.description)
        yield "| " + " | ".join(cell.replace("|", "\\|").replace("<", "&lt;") for cell in cells) + " |"
    for key in keys:
        for inner in _classes_in(key.annotation):
            if inner not in seen:
                seen.add(inner)
                members = list(keys_of(inner).values())
                name = f"`{key.name}`"
                if len(members) == 1:
                    name += f": `{members[0].name}`"
                if cls is not SpecFile:
                    name += f", in {title[0].lower()}{title[1:]}"
                yield from _section(name, inner, members, seen)


def _classes_in(annotation: Any) -> Iterator[type[Options]]:
    if is_options(annotation):
        yield annotation
    for inner in get_args(annotation):
        yield from _classes_in(inner)
