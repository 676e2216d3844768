"""Which calls count, and in what order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cujspec.graders.formats.json.rules import JsonRules
from cujspec.options import Pattern, option
from cujspec.options.changes import TIGHTENS, Change, Pair, items, moved, strictest_is, weakens_if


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
