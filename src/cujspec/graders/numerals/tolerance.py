"""The `tolerance` option, which `number` and `math` share."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from cujspec.graders.numerals.notation import Rational
from cujspec.graders.numerals.scan import as_fraction
from cujspec.options import Fault, Options, option
from cujspec.patterns import lazy

PRECISION_MEND = (
    "add `tolerance: {abs: 0.005}`, `normalize: [{round: 2}]` or a `pinned` instruction;"
    " `tolerance: {abs: 0}` says exact"
)
_YEAR = lazy(r"1[5-9]\d\d|20\d\d")
_ASKS_FOR_YEAR = lazy(
    r"""\b (?:what|which) [ ] (?:\w+[ ] | (?:is|was)[ ]the[ ])? year \b      # in which fiscal year
    | (?: ^ | [.:?][ ] ) when [ ] (?:did|was|were|will|is|does) \b          # When did it open?""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ASKS_FOR_AMOUNT = lazy(r"\bhow (?:many|much|long|far|high)\b", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Tolerance(Options):
    """How far a right answer may be from the expected one. With both keys, either suffices."""

    abs: Decimal | None = option(
        "The largest difference allowed. 0 says exact.", None, minimum=0, looser="higher", unset=0
    )
    rel: Decimal | None = option(
        "The largest difference allowed, as a share of the expected answer: 0.01 is 1%.",
        None,
        minimum=0,
        looser="higher",
        unset=0,
    )

    def faults(self) -> Iterator[Fault]:
        if self.abs is None and self.rel is None:
            yield Fault(None, "`tolerance` states no bound", "write {abs: 0.01} or {rel: 0.001}")
        if self.rel is not None and self.rel >= 1:
            mend = "`rel` is a share, not a percentage: write 0.05 for 5%"
            yield Fault("rel", f"a relative tolerance of {self.rel} accepts 0 for any answer", mend)
        for key, bound in (("abs", self.abs), ("rel", self.rel)):
            if bound is not None and as_fraction(Decimal(bound)) is None:
                yield Fault(key, f"`{key}` has too many digits", "write a bound such as 0.001")

    def around(self, want: Rational) -> Fraction:
        return max(Fraction(self.abs or 0), Fraction(self.rel or 0) * max(want, -want))

    def advice(self, typed: str, prompt: str) -> Iterator[Fault]:
        """A share of a year means nothing: 1% of 2014 is twenty years."""
        if not (self.rel and _YEAR.fullmatch(typed.strip())):
            return
        year = int(typed)
        reach = math.floor(self.rel * year)
        if reach <= (self.abs or 0) or _ASKS_FOR_AMOUNT.search(prompt):
            return
        is_year = bool(_ASKS_FOR_YEAR.search(prompt))
        if is_year or year >= 1900:
            yield Fault(
                None,
                f"`rel: {self.rel}` lets {year - reach} pass for {year}, which {'is' if is_year else 'may be'} a year",
                "grade years with no `rel`, in an entry of their own; if this is meant, waive: {data: REASON}",
                "loose-tolerance",
                warning=not is_year,
            )
