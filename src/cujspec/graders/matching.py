"""Pairing expected items with given ones, when their order does not matter."""

from collections import deque
from collections.abc import Callable
from functools import cache
from itertools import chain

from cujspec import limits
from cujspec.patterns import LimitExceeded


def best_matching(wanted: int, given: int, fits: Callable[[int, int], bool]) -> dict[int, int]:
    """As many pairs as there can be, as {wanted index: given index}.

    Taking the first fit is not enough: under a tolerance, it may be the only fit of another item.
    """
    _refuse_too_many(wanted, given)
    fits = cache(fits)
    pairs: dict[int, int] = {}
    owners: dict[int, int] = {}
    for want in range(wanted):
        # Most replies keep the expected order, so look there first.
        nearest = chain(range(want, given), range(min(want, given)))
        got = next((each for each in nearest if each not in owners and fits(want, each)), None)
        if got is not None:
            pairs[want], owners[got] = got, want
    for want in range(wanted):
        if want not in pairs and len(owners) < given:
            _make_room(want, given, fits, pairs, owners)
    return pairs


def _refuse_too_many(wanted: int, given: int) -> None:
    if given > wanted + limits.REPLY_ITEMS:
        raise LimitExceeded(f"the reply has over {limits.REPLY_ITEMS:,} items too many")


def _make_room(
    start: int, given: int, fits: Callable[[int, int], bool], pairs: dict[int, int], owners: dict[int, int]
) -> None:
    """Pair `start` by moving others along a chain that ends at a free item, if there is one."""
    reached_from: dict[int, int] = {}
    queue = deque([start])
    while queue:
        want = queue.popleft()
        for got in range(given):
            if got in reached_from or not fits(want, got):
                continue
            reached_from[got] = want
            if got in owners:
                queue.append(owners[got])
                continue
            free: int | None = got
            while free is not None:
                taker = reached_from[free]
                vacated = pairs.get(taker)
                pairs[taker], owners[free] = free, taker
                free = vacated
            return


def best_ordered_matching(wanted: int, given: int, fits: Callable[[int, int], bool]) -> dict[int, int]:
    """The most pairs that keep both orders: a longest common subsequence."""
    _refuse_too_many(wanted, given)
    fits = cache(fits)
    same = next((at for at in range(min(wanted, given)) if not fits(at, at)), min(wanted, given))
    longest: dict[tuple[int, int], int] = {}
    for want in reversed(range(same, wanted)):
        for got in reversed(range(same, given)):
            skipping = max(longest.get((want + 1, got), 0), longest.get((want, got + 1), 0))
            longest[want, got] = longest.get((want + 1, got + 1), 0) + 1 if fits(want, got) else skipping
    pairs = {at: at for at in range(same)}
    want = got = same
    while want < wanted and got < given:
        if fits(want, got):
            pairs[want] = got
            want, got = want + 1, got + 1
        elif longest.get((want + 1, got), 0) > longest.get((want, got + 1), 0):
            want += 1
        else:
            got += 1
    return pairs
