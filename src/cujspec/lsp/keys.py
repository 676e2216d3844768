"""Completion and hover, from the declared options."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from cujspec.data import as_text
from cujspec.graders.base import Grader
from cujspec.graders.registry import TypeUnavailable, grader_class, type_names
from cujspec.lsp.cursor import Cursor, Step
from cujspec.metrics import METRICS
from cujspec.options import dump
from cujspec.options.declare import Key, is_options, keys_of
from cujspec.options.placed import PlacedDict, unplaced
from cujspec.options.reader import bounds, describe
from cujspec.options.schema import summary_of
from cujspec.spec.document import SpecFile
from cujspec.spec.plan import Gate
from cujspec.wording import shorten

# The keys whose text names something in a section of the spec.
_NAMES_IN = {"judges": "judges", "judge": "judges", "role": "roles"}


class Offer(NamedTuple):
    word: str
    kind: Literal["key", "type", "name", "value"]
    meaning: str = ""


def offers(cursor: Cursor, document: PlacedDict) -> list[Offer]:
    """What may be typed at the cursor."""
    if not cursor.on_key:
        return list(_values(cursor, document))
    written = cursor.steps[-1].container
    found = [each for each in _keys(cursor.steps) if each.word not in written]
    if len(written) == 1 and len(cursor.steps) > 1 and isinstance(cursor.steps[-2].key, int):
        # A word after a dash may be the whole item.
        found += _values(Cursor(cursor.steps[:-1], False, cursor.word), document)
    return found


def meaning(cursor: Cursor, document: PlacedDict) -> str:
    """Of the word under the cursor. Empty if it is only the user's text."""
    known = _keys(cursor.steps) if cursor.on_key else _values(cursor, document)
    return next((each.meaning for each in known if each.word == cursor.word), "")


def section_named(cursor: Cursor) -> str | None:
    """The section whose names may stand at the cursor."""
    if cursor.on_key:
        return None
    if Grader in _kinds(cursor.steps):
        return "graders"
    key = next((key for key in reversed(cursor.keys) if isinstance(key, str)), "")
    return _NAMES_IN.get(key) if str in _kinds(cursor.steps) else None


def _keys(steps: Sequence[Step]) -> Iterator[Offer]:
    for kind in _kinds(steps[:-1]):
        if kind is Grader:
            yield Offer("type", "key", f"What kind of grader this is: {', '.join(type_names())}.")
        if is_options(kind):
            for key in keys_of(_class_of(kind, steps[-1].container)).values():
                yield Offer(key.name, "key", _key_text(key))
        elif get_origin(kind) is Mapping and get_origin(names := get_args(kind)[0]) is Literal:
            yield from (Offer(name, "key") for name in get_args(names))


def _values(cursor: Cursor, document: PlacedDict) -> Iterator[Offer]:
    section = section_named(cursor)
    for name, written in document.get(section or "", {}).items():
        yield Offer(name, "name", _named_text(name, written, section == "graders"))
    if section == "graders" or (cursor.keys[-1] == "type" and Grader in _kinds(cursor.steps[:-1])):
        yield from (Offer(name, "type", _type_text(name)) for name in type_names())
    if cursor.keys[-1] == "metric" and Gate in _kinds(cursor.steps[:-1]):
        yield from (Offer(each.name, "value") for each in METRICS)
    for kind in _kinds(cursor.steps):
        if kind is bool:
            yield from (Offer(word, "value") for word in ("true", "false"))
        elif get_origin(kind) is Literal:
            yield from (Offer(as_text(each), "value") for each in get_args(kind))


def _kinds(steps: Sequence[Step]) -> list[Any]:
    """The annotations that the value at the end of these steps may have."""
    kinds: list[Any] = [SpecFile]
    for step in steps:
        kinds = [each for kind in kinds for inner in _within(kind, step) for each in _alternatives(inner)]
    return kinds


def _within(kind: Any, step: Step) -> Iterator[Any]:
    if isinstance(step.key, int):
        if get_origin(kind) is tuple:
            yield get_args(kind)[0]
    elif get_origin(kind) is Mapping:
        yield get_args(kind)[1]
    elif is_options(kind) and (key := keys_of(_class_of(kind, step.container)).get(step.key)):
        yield key.annotation
        if key.lone:
            yield from (
                get_args(each)[0] for each in _alternatives(key.annotation) if get_origin(each) is tuple
            )


def _alternatives(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _class_of(kind: Any, written: Mapping[str, Any]) -> Any:
    if kind is Grader and isinstance(written.get("type"), str):
        with suppress(TypeUnavailable):
            return grader_class(written["type"])
    return kind


def _key_text(key: Key) -> str:
    shape = "a grader" if Grader in _alternatives(key.annotation) else describe(key.annotation)
    facts = [shape, bounds(key)]
    if key.required:
        facts.append("required")
    elif (default := dump(key.default)) not in (None, "", [], {}):
        facts.append(f"by default {as_text(default)}")
    return f"{key.name}: {'; '.join(filter(None, facts))}\n\n{key.description}"


def _type_text(name: str) -> str:
    try:
        cls = grader_class(name)
    except TypeUnavailable as error:
        return str(error)
    own = [key for key in keys_of(cls) if key not in keys_of(Grader)]
    return f"type: {name}\n\n{summary_of(cls)}" + f"\n\nIts keys: {', '.join(own)}" * bool(own)


def _named_text(name: str, written: Any, is_grader: bool) -> str:
    text = f"{name}: {shorten(as_text(unplaced(written)), 600)}"
    kind = written.get("type") if isinstance(written, dict) else written
    if is_grader and kind in type_names():
        with suppress(TypeUnavailable):
            text += f"\n\n{summary_of(grader_class(kind))}"
    return text
