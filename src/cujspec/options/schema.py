"""JSON Schema from declared options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from inspect import getdoc
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from cujspec.data import Data, as_plain
from cujspec.options.declare import Key, Options, Pattern, dump, is_options, keys_of

# `pattern` binds only strings, so beside another `type` it lets a template stand for that value.
TEMPLATE = r"\{[{%]"
_TEXT = ["string", "number", "boolean"]


def summary_of(cls: type[Options]) -> str:
    """The first paragraph of the class's docstring."""
    return " ".join((getdoc(cls) or "").partition("\n\n")[0].split())


@dataclass
class SchemaWriter:
    definitions: dict[str, Data] = field(default_factory=dict)
    # Classes that stand for a schema of their own, such as any grader.
    custom: Mapping[Any, Data] = field(default_factory=dict)
    templates: bool = False

    def mapping(self, cls: type[Options]) -> Data:
        keys = keys_of(cls).values()
        own_type = {}
        if cls.type:
            own_type["type"] = {"description": summary_of(cls)}
        schema = {
            "type": "object",
            "description": summary_of(cls),
            "properties": own_type | {key.name: self.member(key) for key in keys},
            "additionalProperties": False,
        }
        required = [key.name for key in keys if key.required]
        if required:
            schema["required"] = required
        return schema

    def member(self, key: Key) -> Data:
        schema = self.of(key.annotation)
        if key.lone:
            item = schema["items"]
            schema = {"anyOf": [{"type": "array", "items": item}, item]} if item else {}
        for bound, name in ((key.minimum, "minimum"), (key.maximum, "maximum")):
            if bound is not None:
                if key.exclusive:
                    name = f"exclusive{name.title()}"
                schema[name] = bound
        if not key.required and dump(key.default) not in (None, "", [], {}):
            schema["default"] = as_plain(dump(key.default))
        return {"description": key.description} | schema

    def of(self, kind: Any) -> Data:
        origin, inner = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            each = [self.of(one) for one in inner if one is not NoneType]
            if len(each) == 1:
                return each[0]
            return {"anyOf": each}
        if origin is Literal:
            listed = {"enum": list(inner)}
            if self.templates:
                return {"anyOf": [listed, {"type": "string", "pattern": TEMPLATE}]}
            return listed
        if origin is tuple:
            return self._typed("array") | {"items": self.of(inner[0])}
        if origin is Mapping:
            names = {}
            if get_origin(inner[0]) is Literal:
                names["propertyNames"] = {"enum": list(get_args(inner[0]))}
            return self._typed("object") | names | {"additionalProperties": self.of(inner[1])}
        if kind in self.custom:
            return dict(self.custom[kind])
        if is_options(kind):
            return self._reference(kind)
        if kind is str or kind is Pattern:
            return {"type": _TEXT}
        simple = {bool: "boolean", int: "integer", Decimal: "number"}
        if kind in simple:
            return self._typed(simple[kind])
        return {}

    def _typed(self, name: str) -> Data:
        if self.templates:
            return {"type": [name, "string"], "pattern": TEMPLATE}
        return {"type": name}

    def _reference(self, cls: type[Options]) -> Data:
        # Another package's class may share its name with one of ours.
        name = cls.__name__
        if not cls.__module__.startswith("cujspec."):
            name = f"{cls.__module__}.{name}"
        if name not in self.definitions:
            self.definitions[name] = {}
            shape = {"type": ["object", "string"]} if cls.shorthand else self._typed("object")
            self.definitions[name] = self.mapping(cls) | shape
        return {"$ref": f"#/$defs/{name}"}
