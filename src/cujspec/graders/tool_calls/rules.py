"""Which calls count, and in what order."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from cujspec.graders import changes
from cujspec.graders.formats.json.rules import JsonRules
from cujspec.graders.output.normalize import Step
from cujspec.options import Answer, Pattern, option
from cujspec.options.changes import (
    TIGHTENS,
    WEAKENS,
    Change,
    Pair,
    entries,
    higher_is_looser,
    items,
    moved,
    strictest_is,
    weakens_if,
)


def _only_changes(pair: Pair) -> Iterator[Change]:
    """With no tool named, all are compared."""
    if pair.old and pair.new:
        yield from items(TIGHTENS)(pair)
    else:
        yield moved(pair, weakens_if(pair.new))


@dataclass(frozen=True, kw_only=True)
class CallRules(JsonRules):
    order: Literal["exact", "any", "subsequence"] = option(
        "`exact`: these calls in this order. `any`: in any order. "
        "`subsequence`: in this order, with other calls allowed around them.",
        "exact",
        looser=strictest_is("exact"),
    )
    only: tuple[str, ...] = option(
        "The tools that count. Calls to any other are left out.", (), lone=True, looser=_only_changes
    )
    ignore_results: Pattern | None = option(
        "A call whose result matches this pattern, or is flagged as an error, has failed and is left out.",
        None,
    )
    require: tuple[Answer, ...] = option(
        "Calls that must have worked, in any order and among any others: names, or {name, arguments}.",
        (),
        lone=True,
        looser="fewer",
    )
    at_most: Mapping[str, int] = option(
        "How many times each of these tools may be called.",
        {},
        looser=entries(TIGHTENS, WEAKENS, higher_is_looser()),
    )
    normalize: tuple[Step, ...] = option(
        "Steps that clean the values of arguments on both sides, in order.",
        (),
        lone=True,
        looser=changes.normalize,
    )
