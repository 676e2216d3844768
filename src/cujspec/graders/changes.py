"""What a change means to the options that graders share. It weakens if more passes, or less is proven."""

from collections.abc import Iterator

from cujspec.data import Data
from cujspec.lines import one_line
from cujspec.options.changes import (
    TIGHTENS,
    WEAKENS,
    Change,
    Pair,
    apply,
    difference,
    entries,
    flipped,
    higher_is_looser,
    items,
    listed,
    looser_in_order,
    loosest_is,
    of_proof,
    shown,
    undirected,
    unsure,
)

waivers = of_proof(entries(WEAKENS, TIGHTENS))
depends = of_proof(items(TIGHTENS))
_STEPS = {"round": flipped(higher_is_looser()), "map": entries(WEAKENS, TIGHTENS), "replace": unsure}


@of_proof
def fixtures(pair: Pair) -> Iterator[Change]:
    """A task's fixtures, or a grader's list of them. Each is a proof obligation."""
    for side in ("bad", "good"):
        old, new = _replies(pair.old, side), _replies(pair.new, side)
        key = f"{pair.key}.{side}"
        yield from (Change(WEAKENS, key, f"lost {shown(old[each])}") for each in old if each not in new)
        yield from (Change(TIGHTENS, key, f"gained {shown(new[each])}") for each in new if each not in old)


def _replies(value: Data, side: str) -> dict[str, Data]:
    """The good or the bad replies, each known by itself and by what it is graded against."""
    replies = {}
    for group in (each for each in listed(value) if isinstance(each, dict)):
        against = one_line({key: each for key, each in group.items() if key not in ("good", "bad")})
        replies.update({against + one_line(reply): reply for reply in listed(group.get(side))})
    return replies


def normalize(pair: Pair) -> list[Change]:
    """A step that cleans both sides alike can only make more answers equal."""
    rule = _steps if pair.owner.normalizes_expected else undirected(_steps)
    return list(rule(pair))


def _steps(pair: Pair) -> Iterator[Change]:
    gone, come = difference(listed(pair.old), listed(pair.new))
    for name, rule in _STEPS.items():
        old, new = (
            [step for step in side if isinstance(step, dict) and name in step] for side in (gone, come)
        )
        if len(old) == len(new) == 1:
            yield from apply(rule, Pair(pair.key, old[0], new[0]).at(name))
            gone.remove(old[0])
            come.remove(new[0])
    yield from items(WEAKENS)(Pair(pair.key, gone, come))


_STRICTER_THAN_AUTO = ("stated", "whole", "boxed")


def extract(pair: Pair) -> Iterator[Change]:
    if _searches(pair):
        yield from loosest_is("whole")(pair)
    elif pair.old in _STRICTER_THAN_AUTO and pair.new in _STRICTER_THAN_AUTO:
        yield from loosest_is("stated")(pair)
    elif pair.old in _STRICTER_THAN_AUTO or pair.new in _STRICTER_THAN_AUTO:
        yield from loosest_is("auto")(pair)


def source(pair: Pair) -> Iterator[Change]:
    if _searches(pair):
        yield from looser_in_order("final", "transcript")(pair)


def _searches(pair: Pair) -> bool:
    return all(map(pair.owner.searches, (pair.before, pair.after)))
