"""What changed between two graders as written, and between the graders inside them."""

from collections.abc import Iterator
from itertools import zip_longest

from cujspec.data import Data
from cujspec.graders.base import Grader
from cujspec.graders.registry import TypeUnavailable, grader_class
from cujspec.options.changes import (
    CHANGES,
    Change,
    Effect,
    Pair,
    apply,
    difference,
    flipped,
    listed,
    loosest_is,
    members,
    moved,
    opposite,
    same,
    weakens_if,
)


def grader_changes(pair: Pair) -> Iterator[Change]:
    old, new = pair.old, pair.new
    if not isinstance(old, dict) or not isinstance(new, dict):
        yield from loosest_is(None)(pair)
    elif old.get("type") != new.get("type"):
        yield Change(_wrapping(old, new), f"{pair.key}.type", f"{old.get('type')} → {new.get('type')}")
    else:
        yield from members(pair, _class_of(old))


def item_changes(pair: Pair) -> Iterator[Change]:
    """For a grader that has a default, so that its absence says nothing."""
    if pair.old and pair.new:
        yield from grader_changes(pair)


def field_changes(pair: Pair) -> Iterator[Change]:
    """A path with no grader must be equal, so a grader that allows some slack there lets more pass."""
    for each in map(pair.at, pair.names()):
        if each.old and each.new:
            yield from apply(grader_changes, each)
            continue
        given = each.old or each.new
        tolerance = given.get("tolerance")
        if _class_of(given).searches(given) or (isinstance(tolerance, dict) and any(tolerance.values())):
            yield moved(each, weakens_if(each.new))
        else:
            yield moved(each, CHANGES)


def part_changes(pair: Pair) -> list[Change]:
    """For the parts of a combined grader. Under one that negates, to accept more is to accept less."""
    rule = flipped(_parts) if pair.owner.negates else _parts
    return list(rule(pair))


def negates_anywhere(written: Data) -> bool:
    if not isinstance(written, dict):
        return False
    return _class_of(written).negates or any(map(negates_anywhere, listed(written.get("of"))))


def _class_of(written: Data) -> type[Grader]:
    """An old lock may name a type that is no longer installed, and a sealed entry's may be a template."""
    try:
        return grader_class(str(written.get("type")))
    except TypeUnavailable:
        return Grader


def _parts(pair: Pair) -> Iterator[Change]:
    added = weakens_if(pair.owner.decided_by != "incorrect")
    gone, come = difference(listed(pair.old), listed(pair.new))
    for type_name in dict.fromkeys(part.get("type") for part in gone + come):
        key = f"{pair.key}[{type_name}]"
        alike = ([part for part in side if part.get("type") == type_name] for side in (gone, come))
        for old, new in zip_longest(*alike):
            if old and new:
                yield from apply(grader_changes, Pair(key, old, new))
            elif new:
                yield Change(added, key, "added")
            else:
                yield Change(opposite(added), key, "removed")


def _wrapping(old: Data, new: Data) -> Effect:
    """The effect of putting a grader inside `any` or `all`, or of taking it out."""
    for outer, inner in ((new, old), (old, new)):
        parts, decided_by = listed(outer.get("of")), _class_of(outer).decided_by
        if not decided_by or len(parts) < 2:
            continue
        same_parts = _class_of(inner).decided_by and not any(difference(parts, listed(inner.get("of"))))
        if same_parts or any(same(part, inner) for part in parts):
            effect = weakens_if(decided_by == "correct")
            return effect if outer is new else opposite(effect)
    return CHANGES
