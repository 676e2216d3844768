"""What a change to an option means: whether it makes a pass easier to get."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from os.path import commonprefix
from typing import Any, Final, Literal, NamedTuple, TypeAlias, get_args

from cujspec.data import Data, as_plain
from cujspec.lines import one_line
from cujspec.options.declare import Key, Options, dump, is_options, is_template, keys_of
from cujspec.wording import count, listing, quote

_WIDTH = 60
_MOST_DETAILS = 5
UNBOUNDED = Decimal("Infinity")

Effect: TypeAlias = Literal["weakens", "tightens", "changes"]

WEAKENS: Final = "weakens"
TIGHTENS: Final = "tightens"
CHANGES: Final = "changes"
EFFECTS: Final[tuple[Effect, ...]] = (WEAKENS, TIGHTENS, CHANGES)


@dataclass(frozen=True)
class Change:
    effect: Effect
    key: str  # The option, as in grader.tolerance.abs. Empty for the whole subject.
    what: str
    subject: str = ""  # Such as "gate ship" or "plan". Empty if it is about tasks.
    tasks: tuple[str, ...] = ()
    # It is about how much is proven or hashed, which a grader that negates does not turn round.
    of_proof: bool = False

    def __str__(self) -> str:
        subject = self.subject or tasks_text(self.tasks)
        if self.key:
            return f"{subject}: {self.key} {self.what}"
        return f"{subject}: {self.what}"

    def as_data(self) -> Data:
        return {
            "effect": self.effect,
            "subject": self.subject or "tasks",
            "tasks": list(self.tasks),
            "key": self.key,
            "what": self.what,
            "text": str(self),
        }


def opposite(effect: Effect) -> Effect:
    if effect == CHANGES:
        return CHANGES
    return weakens_if(effect == TIGHTENS)


def weakens_if(is_looser: object) -> Effect:
    return WEAKENS if is_looser else TIGHTENS


def tasks_text(ids: tuple[str, ...]) -> str:
    if len(ids) == 1:
        return f"task {ids[0]}"
    return f"{count(len(ids), 'task')} ({listing(ids, 5)})"


class Pair(NamedTuple):
    """One option before and after, and the options beside it, with defaults filled in."""

    key: str
    old: Data
    new: Data
    before: Mapping[str, Data] = {}
    after: Mapping[str, Data] = {}
    owner: Any = None  # The class that declares it.

    def at(self, name: str) -> "Pair":
        """The member `name` of a mapping."""
        old, new = self.old or {}, self.new or {}
        key = f"{self.key}.{name}" if self.key else name
        return Pair(key, old.get(name), new.get(name), old, new, self.owner)

    def names(self) -> list[str]:
        return sorted({*(self.old or {}), *(self.new or {})})


Rule: TypeAlias = Callable[[Pair], Iterable[Change]]


def same(old: Data, new: Data) -> bool:
    """Equal as the hash sees them: true is not 1, and 1.10 is not 1.1."""
    return old is new or one_line(old) == one_line(new)


def apply(rule: Rule, pair: Pair) -> list[Change]:
    """What the rule says of the pair. A difference that it has no word for still shows."""
    if same(pair.old, pair.new):
        return []
    if is_template(pair.old) or is_template(pair.new):  # In a sealed entry, it stands for any value.
        return list(unsure(pair))
    return list(rule(pair)) or list(unsure(pair))


def members(pair: Pair, cls: type[Options] | None, rules: Mapping[str, Rule] = {}) -> Iterator[Change]:
    """Compare two mappings key by key, as `cls` declares. `rules` are for what it cannot know."""
    declared = keys_of(cls) if cls else {}
    defaults = {name: dump(key.default) for name, key in declared.items() if not key.required}
    filled = Pair(pair.key, defaults | (pair.old or {}), defaults | (pair.new or {}), owner=cls)
    for name in pair.names():
        yield from apply(rules.get(name) or _declared_rule(declared.get(name)), filled.at(name))


def _declared_rule(key: Key | None) -> Rule:
    if key is None:
        return unsure
    if callable(key.looser):
        return key.looser
    if isinstance(key.looser, tuple):
        return looser_in_order(*key.looser)
    if key.looser is not None:
        return {
            "higher": higher_is_looser(key.unset),
            "lower": flipped(higher_is_looser(key.unset)),
            "higher or 0": by_rank(lambda limit: limit or UNBOUNDED),
            "more": items(WEAKENS),
            "fewer": items(TIGHTENS),
        }[key.looser]
    kinds = [kind for kind in get_args(key.annotation) or [key.annotation] if kind is not type(None)]
    if len(kinds) == 1 and is_options(kinds[0]):
        return lambda pair: _inner_options(pair, kinds[0])
    return unsure


def _inner_options(pair: Pair, cls: type[Options]) -> Iterator[Change]:
    """A mapping that is left out is at its defaults, if every key has one."""
    if (pair.old and pair.new) or not any(key.required for key in keys_of(cls).values()):
        yield from members(pair, cls)


def unsure(pair: Pair) -> Iterator[Change]:
    """The rule for whatever has no direction."""
    if isinstance(pair.old, dict | list) and isinstance(pair.new, dict | list) and pair.old and pair.new:
        yield from _inner_changes(pair)
    else:
        yield moved(pair, CHANGES)


def moved(pair: Pair, effect: Effect) -> Change:
    old, new = pair.old, pair.new
    if old is None:
        return Change(effect, pair.key, f"set to {shown(new)}")
    if new is None:
        return Change(effect, pair.key, f"removed (was {shown(old)})")
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _WIDTH:
        start = max(0, len(commonprefix([old, new])) - _WIDTH // 3)  # noqa: RUF071
        old, new = (_excerpt(text, start) for text in (old, new))
    return Change(effect, pair.key, f"{shown(old)} → {shown(new)}")


def shown(value: Data) -> str:
    return quote(value, _WIDTH + 2)


def by_rank(rank: Callable[[Data], Any]) -> Rule:
    """A higher rank is looser. None is no rank."""

    def rule(pair: Pair) -> Iterator[Change]:
        old, new = rank(pair.old), rank(pair.new)
        if old is not None and new is not None and old != new:
            yield moved(pair, weakens_if(new > old))

    return rule


def higher_is_looser(unset: Decimal | int | None = None) -> Rule:
    """For a number. `unset` is what its absence amounts to."""

    def rank(value: Data) -> Decimal | int | None:
        if value is None:
            return unset
        if isinstance(value, int | Decimal):
            return value
        return None

    return by_rank(rank)


def looser_in_order(*values: Data) -> Rule:
    """For a choice among `values`, the strictest first."""
    return by_rank(lambda value: values.index(value) if value in values else None)


def loosest_is(value: Data) -> Rule:
    """For a choice in which one value is looser than any other, and the others have no order."""
    return by_rank(lambda each: same(each, value))


def strictest_is(value: Data) -> Rule:
    return flipped(loosest_is(value))


def items(added: Effect, removed: Effect | None = None) -> Rule:
    """For a list whose items each have that effect."""

    def rule(pair: Pair) -> Iterator[Change]:
        gone, come = difference(listed(pair.old), listed(pair.new))
        if gone:
            yield Change(removed or opposite(added), pair.key, f"lost {listing(map(shown, gone), 4)}")
        if come:
            yield Change(added, pair.key, f"gained {listing(map(shown, come), 4)}")

    return rule


def entries(added: Effect, removed: Effect, changed: Rule = unsure) -> Rule:
    """For a mapping whose keys are the user's own."""

    def rule(pair: Pair) -> Iterator[Change]:
        for each in map(pair.at, pair.names()):
            if each.old is None and each.new is not None:
                yield Change(added, each.key, f"added: {shown(each.new)}")
            elif each.new is None and each.old is not None:
                yield moved(each, removed)
            else:
                yield from apply(changed, each)

    return rule


def flipped(rule: Rule) -> Rule:
    def turned(pair: Pair) -> Iterator[Change]:
        for each in rule(pair):
            if not each.of_proof:
                each = replace(each, effect=opposite(each.effect))
            yield each

    return turned


def of_proof(rule: Rule) -> Rule:
    return lambda pair: [replace(each, of_proof=True) for each in rule(pair)]


def undirected(rule: Rule) -> Rule:
    return lambda pair: [replace(each, effect=CHANGES) for each in rule(pair)]


def files(pair: Pair) -> Iterator[Change]:
    """For files by their digests, which say nothing of the direction."""
    old, new = pair.old or {}, pair.new or {}
    groups = {
        "edited": [name for name in new if old.get(name, new[name]) != new[name]],
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
    }
    for verb, names in groups.items():
        if names:
            yield Change(CHANGES, pair.key, f"{verb}: {listing(sorted(names), 8)}")


def listed(value: Data) -> list[Data]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def difference(old: list[Data], new: list[Data]) -> tuple[list[Data], list[Data]]:
    """The items only in `old`, and those only in `new`."""
    before, after = ({one_line(item): item for item in side} for side in (old, new))
    gone = [before[key] for key in before if key not in after]
    return gone, [after[key] for key in after if key not in before]


def _excerpt(text: str, start: int) -> str:
    excerpt = text[start : start + _WIDTH]
    if len(text) > start + _WIDTH:
        excerpt += "…"
    return f"…{excerpt}" if start else excerpt


def _inner_changes(pair: Pair) -> Iterator[Change]:
    """The places at which two structures differ, or else both of them whole."""
    from deepdiff import DeepDiff

    tree = DeepDiff(
        as_plain(pair.old),
        as_plain(pair.new),
        view="tree",
        zip_ordered_iterables=True,
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
    )
    paths = [level.path(output_format="list") for levels in tree.values() for level in levels]
    for path in sorted(paths, key=str)[:_MOST_DETAILS] or [[]]:
        key = pair.key + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
        yield moved(Pair(key, _reached(pair.old, path), _reached(pair.new, path)), CHANGES)
    if len(paths) > _MOST_DETAILS:
        yield Change(CHANGES, pair.key, f"differs at {len(paths) - _MOST_DETAILS:,} more places")


def _reached(value: Data, path: list[Data]) -> Data:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
