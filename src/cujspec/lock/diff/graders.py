"""What a change to a grader means. It weakens if more replies pass, or if less is proven."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from cujspec.data import Data
from cujspec.graders.registry import TYPES, grader_class
from cujspec.lock.diff.change import CHANGES, TIGHTENS, WEAKENS, Change, Effect, opposite
from cujspec.lock.diff.rules import (
    UNBOUNDED,
    Pair,
    Rule,
    apply,
    by_rank,
    difference,
    entries,
    flipped,
    higher_is_looser,
    items,
    listed,
    looser_in_order,
    lower_is_looser,
    members,
    moved,
    same,
    shown,
    undirected,
    unsure,
)
from cujspec.lock.lines import one_line

waivers = entries(WEAKENS, TIGHTENS)


def grader(pair: Pair, negated: bool = False) -> Iterator[Change]:
    """Under an odd number of `not`s, a grader that accepts more makes the whole accept less."""
    old, new = pair.old, pair.new
    if not isinstance(old, dict) or not isinstance(new, dict):
        if old is None or new is None:
            yield moved(pair, _turned(WEAKENS if new is None else TIGHTENS, negated))
    elif old.get("type") != new.get("type"):
        what = f"{old.get('type')} → {new.get('type')}"
        yield Change(_turned(_wrapping(old, new), negated), f"{pair.key}.type", what)
    else:
        kind = old.get("type")
        rules = {name: flipped(rule) if negated else rule for name, rule in _VERDICT.items()} | _PROOF
        rules["of"] = lambda inner: _parts(inner, negated)
        rules["fields"] = lambda inner: _fields(inner, negated)
        yield from members(pair, grader_class(kind) if kind in TYPES else None, rules)


def fixtures(pair: Pair) -> Iterator[Change]:
    """A task's fixtures, or a grader's list of them. Each is a proof obligation."""
    old, new = _replies(pair.old), _replies(pair.new)
    for side in ("bad", "good"):
        key, before, after = f"{pair.key}.{side}", old[side], new[side]
        yield from (
            Change(WEAKENS, key, f"lost {shown(before[each])}") for each in before if each not in after
        )
        yield from (
            Change(TIGHTENS, key, f"gained {shown(after[each])}") for each in after if each not in before
        )


def aliases_rule(graded_by: Data) -> Rule:
    """A further right answer lets more pass, unless a `not` turns it round."""
    return undirected(items(WEAKENS)) if _negates(graded_by) else items(WEAKENS)


def _negates(form: Data) -> bool:
    return isinstance(form, dict) and (
        form.get("type") == "not" or any(map(_negates, listed(form.get("of"))))
    )


def _turned(effect: Effect, negated: bool) -> Effect:
    return opposite(effect) if negated else effect


def _replies(value: Data) -> dict[str, dict[str, Data]]:
    """The good and the bad replies, each known by itself and by what it is graded against."""
    found: dict[str, dict[str, Data]] = {"good": {}, "bad": {}}
    for group in (each for each in listed(value) if isinstance(each, dict)):
        against = one_line({key: each for key, each in group.items() if key not in found})
        for side, replies in found.items():
            replies.update({against + one_line(reply): reply for reply in listed(group.get(side))})
    return found


def _wrapping(old: Data, new: Data) -> Effect:
    """The effect of putting a grader inside `any` or `all`, or of taking it out."""
    for outer, inner, unwrapped in ((new, old, False), (old, new, True)):
        parts = listed(outer.get("of"))
        if outer.get("type") in ("any", "all") and len(parts) > 1:
            if any(same(part, inner) for part in parts):
                return _turned(WEAKENS if outer["type"] == "any" else TIGHTENS, unwrapped)
            if inner.get("type") in ("any", "all") and not any(difference(parts, listed(inner.get("of")))):
                return WEAKENS if new["type"] == "any" else TIGHTENS
    return CHANGES


def _parts(pair: Pair, negated: bool) -> Iterator[Change]:
    kind = pair.after["type"]
    if kind not in ("all", "any", "not"):
        yield from grader(pair, negated) if pair.old and pair.new else ()
        return
    negated ^= kind == "not"
    added = _turned(TIGHTENS if kind == "all" else WEAKENS, negated)
    gone, come = difference(listed(pair.old), listed(pair.new))
    for type_name in dict.fromkeys(part.get("type") for part in gone + come):
        key = f"{pair.key}[{type_name}]"
        alike = ([part for part in side if part.get("type") == type_name] for side in (gone, come))
        for old, new in zip_longest(*alike):
            if old and new:
                yield from apply(lambda inner: grader(inner, negated), Pair(key, old, new))
            else:
                yield Change(added if new else opposite(added), key, "added" if new else "removed")


def _searches(options: Mapping[str, Data]) -> bool:
    """Whether the grader looks for something in its text, and does not compare the whole."""
    return options["type"] == "regex" or str(options.get("match")).startswith("contains")


def _normalize(pair: Pair) -> Iterator[Change]:
    """A step cleans both sides alike, so it can only make more answers equal."""
    gone, come = difference(listed(pair.old), listed(pair.new))
    found: list[Change] = []
    for name, rule in (
        ("round", lower_is_looser()),
        ("map", entries(WEAKENS, TIGHTENS)),
        ("replace", unsure),
    ):
        old, new = (
            [step for step in side if isinstance(step, dict) and name in step] for side in (gone, come)
        )
        if len(old) == len(new) == 1:
            found += apply(rule, Pair(pair.key, old[0], new[0]).at(name))
            gone.remove(old[0])
            come.remove(new[0])
    found += items(WEAKENS)(Pair(pair.key, gone, come))
    one_sided = pair.after["type"] in ("regex", "schema", "ast", "command", "tests", "python")
    yield from (replace(each, effect=CHANGES) if one_sided else each for each in found)


def _extract(pair: Pair) -> Iterator[Change]:
    if _searches(pair.before) and _searches(pair.after):
        if "whole" in (pair.old, pair.new):
            yield moved(pair, WEAKENS if pair.new == "whole" else TIGHTENS)
    elif "auto" in (pair.old, pair.new) and (
        pair.old in ("whole", "boxed") or pair.new in ("whole", "boxed")
    ):
        yield moved(pair, WEAKENS if pair.new == "auto" else TIGHTENS)


def _source(pair: Pair) -> Iterator[Change]:
    if _searches(pair.before) and _searches(pair.after):
        yield from looser_in_order("final", "transcript")(pair)


def _order(pair: Pair) -> Iterator[Change]:
    """Of tool calls. `any` and `subsequence` each pass something that the other fails."""
    if "exact" in (pair.old, pair.new):
        yield moved(pair, WEAKENS if pair.old == "exact" else TIGHTENS)


def _only(pair: Pair) -> Iterator[Change]:
    """The tools that are compared. With none named, all are."""
    if pair.old and pair.new:
        yield from items(TIGHTENS)(pair)
    else:
        yield moved(pair, WEAKENS if pair.new else TIGHTENS)


def _fields(pair: Pair, negated: bool) -> Iterator[Change]:
    """A path with no grader must be equal, so a grader that allows some slack there lets more pass."""
    for each in map(pair.at, pair.names()):
        if each.old and each.new:
            yield from apply(lambda inner: grader(inner, negated), each)
            continue
        given = each.old or each.new
        tolerance = given.get("tolerance")
        slack = _searches(given) or (isinstance(tolerance, dict) and any(tolerance.values()))
        yield moved(each, _turned(WEAKENS, negated == bool(each.new)) if slack else CHANGES)


def _answer_format(pair: Pair) -> Iterator[Change]:
    """It picks the probes, and `none` picks the fewest."""
    if "none" in (pair.old, pair.new):
        yield moved(pair, WEAKENS if pair.new == "none" else TIGHTENS)


def _schema(pair: Pair) -> Iterator[Change]:
    """The JSON Schema keywords whose direction does not depend on the rest of the schema."""
    if all(each is None or isinstance(each, dict) for each in (pair.old, pair.new)):
        yield from members(pair, None, _KEYWORDS)


def _allowed(pair: Pair) -> Iterator[Change]:
    """A keyword that lists what is allowed, and allows all if it is absent."""
    if pair.old is None or pair.new is None:
        yield moved(pair, WEAKENS if pair.new is None else TIGHTENS)
    elif not {"integer", "number"} <= {*map(str, listed(pair.old) + listed(pair.new))}:
        yield from items(WEAKENS)(pair)


def _constraint(pair: Pair) -> Iterator[Change]:
    if pair.old is None or pair.new is None:
        yield moved(pair, WEAKENS if pair.new is None else TIGHTENS)


def _closed(pair: Pair) -> Iterator[Change]:
    if pair.old is False or pair.new is False:
        yield moved(pair, WEAKENS if pair.old is False else TIGHTENS)


_KEYWORDS: Mapping[str, Rule] = {
    "required": items(TIGHTENS),
    "enum": _allowed,
    "type": _allowed,
    "properties": entries(CHANGES, CHANGES, _schema),
    "items": _schema,
    "additionalProperties": _closed,
    **dict.fromkeys(("pattern", "const", "multipleOf"), _constraint),
    **dict.fromkeys(
        ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), lower_is_looser(-UNBOUNDED)
    ),
    **dict.fromkeys(
        ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), higher_is_looser(UNBOUNDED)
    ),
}
_TOLERANCE: Mapping[str, Rule] = {"abs": higher_is_looser(0), "rel": higher_is_looser(0)}

# Options that decide which replies pass, by their names in any grader type.
_VERDICT: Mapping[str, Rule] = {
    "tolerance": lambda pair: members(pair, None, _TOLERANCE),
    "normalize": _normalize,
    "extract": _extract,
    "source": _source,
    "match": looser_in_order("equals", "contains_all", "contains"),
    "ordered": looser_in_order(True, False),
    "order": _order,
    "only": _only,
    "extra_keys": looser_in_order(False, True),
    "strict_types": looser_in_order(True, False),
    "unordered": items(WEAKENS),
    "schema": _schema,
    "require": items(TIGHTENS),
    "forbid": items(TIGHTENS),
    "protect": items(TIGHTENS),
    "files": entries(CHANGES, WEAKENS),
    "timeout": higher_is_looser(),
    "memory": by_rank(lambda size: size or UNBOUNDED),
}
# Options that decide how much is proven or hashed, which `not` does not turn round.
_PROOF: dict[str, Rule] = {
    "waive": waivers,
    "fixtures": fixtures,
    "depends": items(TIGHTENS),
    "answer_format": _answer_format,
}
