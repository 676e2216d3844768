"""The JSON Schema keywords whose direction in `diff` does not depend on the rest of the schema."""

from collections.abc import Iterator, Mapping

from cujspec.options.changes import (
    CHANGES,
    TIGHTENS,
    UNBOUNDED,
    WEAKENS,
    Change,
    Pair,
    Rule,
    entries,
    flipped,
    higher_is_looser,
    items,
    listed,
    loosest_is,
    members,
    strictest_is,
)


def schema_changes(pair: Pair) -> Iterator[Change]:
    if all(each is None or isinstance(each, dict) for each in (pair.old, pair.new)):
        yield from members(pair, None, _KEYWORDS)


def _allowed(pair: Pair) -> Iterator[Change]:
    """A keyword that lists what is allowed, and allows all if it is absent."""
    if pair.old is None or pair.new is None:
        yield from loosest_is(None)(pair)
    elif not {"integer", "number"} <= {*map(str, listed(pair.old) + listed(pair.new))}:
        yield from items(WEAKENS)(pair)


_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_KEYWORDS: Mapping[str, Rule] = {
    "required": items(TIGHTENS),
    "enum": _allowed,
    "type": _allowed,
    "properties": entries(CHANGES, CHANGES, schema_changes),
    "items": schema_changes,
    "additionalProperties": strictest_is(False),
    **dict.fromkeys(("pattern", "const", "multipleOf"), loosest_is(None)),
    **dict.fromkeys(_LOWER_BOUNDS, flipped(higher_is_looser(-UNBOUNDED))),
    **dict.fromkeys(_UPPER_BOUNDS, higher_is_looser(UNBOUNDED)),
}
