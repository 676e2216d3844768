"""JSON Schema validation with exact numbers, patterns under the time limit, and no network."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import jsonschema
from jsonschema import ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from cujspec import limits, patterns
from cujspec.data import Data, as_plain, from_json
from cujspec.graders.ecma import respelt
from cujspec.graders.formats.json.rules import identity
from cujspec.graders.output.paths import spelt
from cujspec.options import Fault
from cujspec.wording import closest, quote, shorten

_ANNOTATIONS = (
    "$schema $id id $anchor $dynamicAnchor $recursiveAnchor $defs definitions $comment $vocabulary title "
    "description default examples example deprecated readOnly writeOnly then else minContains maxContains "
    "contentEncoding contentMediaType contentSchema exclusiveMinimum exclusiveMaximum"
)
_REFERENCES = ("$ref", "$dynamicRef")


def _matches(pattern: str, text: str) -> bool:
    try:
        return patterns.search(respelt(pattern), text) is not None
    except patterns.LimitExceeded:
        raise patterns.too_slow(pattern) from None  # As it was written.


def _pattern(validator: Any, pattern: str, value: Data, schema: Data) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError(f"{quote(value)} does not match {pattern}")


def _pattern_properties(validator: Any, rules: Data, value: Data, schema: Data) -> Iterator[ValidationError]:
    if not isinstance(value, dict):
        return
    for pattern, rule in rules.items():
        for key, item in value.items():
            if _matches(pattern, key):
                yield from validator.descend(item, rule, path=key, schema_path=pattern)


def _additional_properties(
    validator: Any, rule: Data, value: Data, schema: Data
) -> Iterator[ValidationError]:
    named, by_pattern = schema.get("properties", {}), schema.get("patternProperties", {})
    if not isinstance(value, dict):
        return
    for key in value:
        if key not in named and not any(_matches(pattern, key) for pattern in by_pattern):
            if rule is False:
                yield ValidationError(f"the key {quote(key, 60)} is not allowed")
            else:
                yield from validator.descend(value[key], rule, path=key)


def _multiple_of(validator: Any, step: Data, value: Data, schema: Data) -> Iterator[ValidationError]:
    if validator.is_type(value, "number"):
        _, digits, exponent = Decimal(value).as_tuple()
        if max(len(digits), abs(int(exponent))) > limits.NUMBER_DIGITS:
            raise patterns.LimitExceeded(f"a number has over {limits.NUMBER_DIGITS:,} digits")
        if Fraction(value) % Fraction(step):
            yield ValidationError(f"{value} is not a multiple of {step}")


def _unique_items(validator: Any, wanted: bool, value: Data, schema: Data) -> Iterator[ValidationError]:
    """The library compares every pair of objects."""
    if wanted and isinstance(value, list) and len(set(map(identity, value))) < len(value):
        yield ValidationError("its items are not unique")


def _is_integer(checker: Any, value: Data) -> bool:
    if isinstance(value, Decimal):
        return value == value.to_integral_value()
    return isinstance(value, int) and not isinstance(value, bool)


@cache
def _guarded(draft: Any) -> Any:
    keywords = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "multipleOf": _multiple_of,
        "uniqueItems": _unique_items,
    }
    types = draft.TYPE_CHECKER.redefine("integer", _is_integer)
    return validators.extend(draft, keywords, type_checker=types)  # type: ignore[no-untyped-call]


def _draft_of(schema: Data) -> Any:
    """The validator class for the schema's `$schema`, or None if that is unknown."""
    if not (isinstance(schema, dict) and "$schema" in schema):
        return jsonschema.Draft202012Validator
    if not isinstance(schema["$schema"], str):
        return None
    unknown: Any = None
    draft = validators.validator_for(schema, default=unknown)
    return None if draft is jsonschema.Draft3Validator else draft


def _subschemas(schema: Data, draft: Any) -> list[tuple[dict[str, Data], Any]]:
    """The schema and each one inside it or referred to by it, with the resolver of its references."""
    specification = specification_with(draft.ID_OF(draft.META_SCHEMA))
    root = specification.create_resource(schema)
    found: dict[int, tuple[dict[str, Data], Any]] = {}
    waiting = [(root, Registry().resolver_with_root(root))]
    while waiting:
        resource, resolver = waiting.pop()
        node = resource.contents
        if not isinstance(node, dict) or id(node) in found:
            continue
        found[id(node)] = node, resolver
        waiting += [(each, resolver.in_subresource(each)) for each in resource.subresources()]
        for key in _REFERENCES:
            if key in node and (target := _resolved(resolver, node[key])):
                waiting.append((specification.create_resource(target.contents), target.resolver))
    return list(found.values())


def _resolved(resolver: Any, reference: Data) -> Any:
    try:
        target = resolver.lookup(str(reference))
    except (Unresolvable, ValueError, TypeError):
        return None
    return target if isinstance(target.contents, dict | bool) else None


def _invalid(message: str, mend: str) -> Fault:
    return Fault("schema", message, mend, "invalid-schema")


@lru_cache(maxsize=256)
def schema_faults(text: str) -> tuple[Fault, ...]:
    """What is wrong with a schema, given as JSON, and what in it would be silently ignored."""
    schema = from_json(text)
    draft = _draft_of(schema)
    if draft is None:
        mend = "use draft 4, 6, 7, 2019-09 or 2020-12, or remove `$schema`"
        return (_invalid(f"the schema's draft {quote(schema['$schema'])} is unknown", mend),)
    try:
        draft.check_schema(as_plain(schema), format_checker=None)
    except jsonschema.SchemaError as error:
        message = f"the schema is not valid at {spelt(tuple(error.path))}: {shorten(error.message, 200)}"
        return (_invalid(message, "correct it; the type null is written in quotes"),)
    nodes = _subschemas(schema, draft)
    faults = [fault for node, resolver in nodes for fault in _node_faults(node, resolver, draft)]
    if {"unevaluatedProperties", "patternProperties"} <= {key for node, _ in nodes for key in node}:
        message = "`patternProperties` cannot be held to the time limit beside `unevaluatedProperties`"
        faults.append(_invalid(message, "use `additionalProperties`"))
    return tuple(dict.fromkeys(faults))


def _node_faults(node: dict[str, Data], resolver: Any, draft: Any) -> Iterator[Fault]:
    for key in _REFERENCES:
        if key in node and _resolved(resolver, node[key]) is None:
            mend = "nothing is ever fetched: put the schema under `$defs`, and refer to #/$defs/NAME"
            yield _invalid(f"the reference {quote(node[key])} leads to nothing inside the schema", mend)
    used = list(node.get("patternProperties", ()))
    if "pattern" in node:
        used.append(node["pattern"])
    for pattern in used:
        if fault := patterns.pattern_fault(respelt(str(pattern))):
            message = f"the schema's pattern {quote(pattern)} does not compile: {fault}"
            yield Fault("schema", message, "correct it", "invalid-regex")
    known = [*draft.VALIDATORS, *_ANNOTATIONS.split()]
    for key in node:
        if key == "format":
            message, mend = "`format` is only a note, and checks nothing", "add a `pattern` to check it"
        elif key not in known and not key.startswith("x-"):
            guess = closest(key, known)
            message = f"`{key}` is no keyword of this draft of JSON Schema, and checks nothing"
            mend = f"did you mean `{guess}`?" if guess else "put an object's keys under `properties`"
        else:
            continue
        yield Fault("schema", message, mend, "ignored-keyword", warning=True)


@lru_cache(maxsize=256)
def validator_for(text: str) -> Any:
    """The validator of a schema that has no faults."""
    schema = from_json(text)
    draft = _draft_of(schema)
    # Where the library meets `$schema` again, as through `$ref: "#"`, it goes back to its own keywords.
    for node, _ in _subschemas(schema, draft):
        node.pop("$schema", None)
    return _guarded(draft)(schema, registry=Registry())


def first_violation(validator: Any, value: Data) -> str | None:
    for error in validator.iter_errors(value):
        best = jsonschema.exceptions.best_match([error])
        return f"at {shorten(spelt(tuple(best.absolute_path)))}: {shorten(best.message, 200)}"
    return None
