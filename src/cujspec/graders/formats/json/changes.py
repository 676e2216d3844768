"""An expected JSON value, changed in ways that certainly matter and in ways that certainly do not."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import reduce
from itertools import islice
from operator import getitem
from typing import TypeVar

from cujspec import limits
from cujspec.data import Data
from cujspec.graders.formats.json.rules import EXACT, NUMBER_IN_TEXT, Template, cleaned, identity, members
from cujspec.graders.nested import unwaived_probes
from cujspec.graders.output.paths import Place, spelt
from cujspec.graders.output.python_literals import Set, like
from cujspec.graders.probe import Probe

T = TypeVar("T")


Change = tuple[Data, str]  # A changed value, and how it was changed.


def _nodes(template: Template, value: Data, place: Place = ()) -> Iterator[tuple[Place, Data]]:
    """Every value that the template itself compares: those with a grader or a matcher are left out."""
    if place not in template.graded and place not in template.matched:
        yield place, value
        for step, item in members(value):
            yield from _nodes(template, item, (*place, step))


def replaced(value: Data, place: Place, new: Data) -> Data:
    if not place:
        return new
    copy = value.copy()
    copy[place[0]] = replaced(value[place[0]], place[1:], new)
    return copy


def ends(items: list[T]) -> list[T]:
    """The first and the last, which keeps the number of probes small however large the value is."""
    return items[:1] + items[1:][-1:]


def _among_loose_items(template: Template, place: Place) -> bool:
    """Whether it is in an unordered array with loose values, where a changed item may fit another."""
    return any(
        template.is_unordered(place[:depth]) and isinstance(place[depth], int)
        for depth in range(len(place))
        if any(other[:depth] == place[:depth] for other in template.loose)
    )


def wrong_values(template: Template) -> Iterator[Change]:
    """Values that certainly differ from the expected one."""
    whole = template.value
    nodes = [node for node in _nodes(template, whole) if not _among_loose_items(template, node[0])]

    def of_kind(test: Callable[[Data], bool]) -> list[tuple[Place, Data]]:
        return ends([node for node in nodes if test(node[1])])

    changes = [
        (place, new, how)
        for test in (_is_number, lambda value: isinstance(value, str | bool | None))
        for place, value in of_kind(test)
        for new, how in _wrong_scalars(value, template.rules.strict_types)
    ]
    for place, mapping in of_kind(lambda value: isinstance(value, dict)):
        for last in [key for key in mapping if not template.is_optional((*place, key))][-1:]:
            changes.append((place, _without(mapping, last), "with a key dropped"))
        if not template.rules.extra_keys:
            changes.append((place, mapping | {_unused_key(mapping): True}, "with a key added"))
    for place, items in of_kind(lambda value: isinstance(value, list)):
        changes.append((place, like(items, [*items, {"unexpected": len(items)}]), "with an item added"))
        if items:
            changes.append((place, like(items, items[:-1]), "with an item dropped"))
        if _order_shows(template, place, items):
            changes.append(
                (place, like(items, [items[-1], *items[1:-1], items[0]]), "with two items swapped")
            )
    for place, new, how in changes:
        value = replaced(whole, place, new)
        if not template.steps or identity(cleaned(value, template.steps)) != identity(whole):
            yield value, f"{spelt(place)} {how}"


def _without(mapping: dict[str, Data], key: Data) -> dict[str, Data]:
    return {name: item for name, item in mapping.items() if name != key}


def _is_number(value: Data) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite() and abs(value.adjusted()) < limits.NUMBER_DIGITS // 2
    return isinstance(value, int) and not isinstance(value, bool)


def _unused_key(mapping: dict[str, Data]) -> str:
    key = "unexpected"
    while key in mapping:
        key += "_"
    return key


def _wrong_scalars(value: Data, strict_types: bool) -> Iterator[tuple[Data, str]]:
    if isinstance(value, bool):
        yield not value, "flipped"
        yield int(value), "as a number"
    elif value is None:
        yield 0, "as 0"
    elif isinstance(value, str):
        yield f"{value}x", "with a letter added"
        if value.isascii() and value.isdigit() and value != "0" and value[0] == "0" and len(value) < 100:
            yield int(value), "without its leading zeros"
    else:
        last_digit = Decimal(1).scaleb(min(0, int(Decimal(value).as_tuple().exponent)))
        yield EXACT.add(value, last_digit), "off by one in its last digit"
        if value:
            yield Decimal(value).copy_negate(), "with its sign flipped"
        if strict_types:
            yield str(value), "as text"


def _order_shows(template: Template, place: Place, items: list[Data]) -> bool:
    if len(items) < 2 or isinstance(items, Set) or _among_loose_items(template, (*place, 0)):
        return False
    if any(template.is_unordered(place[:depth]) for depth in range(len(place) + 1)):
        return False
    loose = (*template.loose, *template.unordered)
    if any(other[: len(place)] == place for other in loose):
        return False
    return identity(_as_numbers(items[0])) != identity(_as_numbers(items[-1]))


def _as_numbers(value: Data) -> Data:
    if isinstance(value, dict):
        return {key: _as_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_numbers(item) for item in value]
    return Decimal(value) if isinstance(value, str) and NUMBER_IN_TEXT.fullmatch(value) else value


def right_values(template: Template) -> Iterator[Change]:
    """The expected value, written otherwise."""
    whole = cleaned(template.written)
    yield _keys_reversed(whole), "with its keys in another order"
    if template.steps:  # Places are those of the normalized value, which may have lost items.
        return
    nodes = list(_nodes(template, whole))
    for place, number in islice((node for node in nodes if type(node[1]) is int), 1):
        yield replaced(whole, place, Decimal(f"{number}.0")), f"with {spelt(place)} as a decimal"
        if not template.rules.strict_types:
            yield replaced(whole, place, str(number)), f"with {spelt(place)} as text"
    for place, items in ends([node for node in nodes if node[0] in template.unordered]):
        if isinstance(items, list) and len(items) > 1:
            yield replaced(whole, place, like(items, items[::-1])), f"with {spelt(place)} in another order"
    if template.rules.extra_keys and isinstance(whole, dict) and () not in template.loose:
        yield whole | {_unused_key(whole): True}, "with a further key"


def _keys_reversed(value: Data) -> Data:
    if isinstance(value, dict):
        return {key: _keys_reversed(value[key]) for key in reversed(value)}
    return like(value, map(_keys_reversed, value)) if isinstance(value, list) else value


def inner_probes(template: Template) -> Iterator[Probe]:
    """The probes of the matchers and of the fields' graders, each as the whole value."""
    yield from _matcher_probes(template, cleaned(template.written), is_certain=True)
    yield from _field_probes(template)


def _matcher_probes(template: Template, whole: Data, *, is_certain: bool) -> Iterator[Probe]:
    """Each alternative is tried once, beside the first of every other matcher, so their number is linear."""
    refusable = []
    for place, matched in template.matched.items():
        at = spelt(place)
        for number, alternative in enumerate(matched.alternatives, 1):
            value = replaced(whole, place, cleaned(alternative.written))
            if number > 1:
                yield Probe("gold", value, True, f"alternative {number} at {at}")
            # What is wrong for one alternative may be right for another.
            yield from _matcher_probes(alternative, value, is_certain=False)
        if matched.matcher.is_optional:
            holder = _without(reduce(getitem, place[:-1], whole), place[-1])
            yield Probe(
                "gold", replaced(whole, place[:-1], holder), True, f"an answer without the optional {at}"
            )
        if is_certain and not _among_loose_items(template, place):
            refusable.append((place, matched))
    for place, matched in refusable:
        example = reduce(getitem, place, whole)
        misses = [({"unexpected": True}, "as another value")]
        if _is_number(example) or isinstance(example, str | bool | None):
            misses[:0] = _wrong_scalars(example, template.rules.strict_types)
        for new, how in misses:
            if not matched.fits(cleaned(new, template.steps), template.rules.strict_types):
                yield Probe(
                    "near_miss", replaced(whole, place, new), False, f"a wrong answer ({spelt(place)} {how})"
                )
                break


def _field_probes(template: Template) -> Iterator[Probe]:
    """The probes of the fields' own graders, each put in its place in the expected value."""
    if template.steps:  # They would change a field's text before its grader saw it.
        return
    places_by_grader: dict[int, list[Place]] = {}
    for place, graded in template.graded.items():
        if not any(place[:depth] in template.graded for depth in range(len(place))):
            places_by_grader.setdefault(id(graded.grader), []).append(place)
    for places in places_by_grader.values():
        for place in ends(places):
            graded = template.graded[place]
            for probe in unwaived_probes(graded.grader, graded.case):
                certain = probe.should_pass or not _among_loose_items(template, place)
                if certain and isinstance(probe.output, str) and not probe.part and not probe.tentative:
                    value = replaced(template.value, place, probe.output)
                    # A reasoning tag inside a string is no reasoning block of the reply.
                    if "<think>" not in probe.output:
                        kind = "variant" if probe.should_pass else probe.kind
                        yield probe._replace(kind=kind, output=value, what=f"{probe.what} at {spelt(place)}")
