"""Which calls count, and in what order."""

from dataclasses import dataclass
from typing import Literal

from cujspec.graders.formats.json.rules import JsonRules
from cujspec.options import Pattern, option


@dataclass(frozen=True, kw_only=True)
class CallRules(JsonRules):
    order: Literal["exact", "any", "subsequence"] = option(
        "`exact`: these calls in this order. `any`: in any order. "
        "`subsequence`: in this order, with other calls allowed around them.",
        "exact",
    )
    only: tuple[str, ...] = option("The tools that count. Calls to any other are left out.", (), lone=True)
    ignore_results: Pattern | None = option(
        "A call whose result matches this pattern, or is flagged as an error, has failed and is left out.",
        None,
    )
