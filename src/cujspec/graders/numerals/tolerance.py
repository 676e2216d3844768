"""The `tolerance` option, which `number` and `math` share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from cujspec.graders.numerals.scan import as_fraction
from cujspec.options import Fault, Options, option

PRECISION_MEND = (
    "add `tolerance: {abs: 0.005}`, `normalize: [{round: 2}]` or a `pinned` instruction;"
    " `tolerance: {abs: 0}` says exact"
)


def rounded(value: Fraction, decimals: int | None) -> Fraction:
    """Halves round away from zero. With no decimals stated, the value stays as it is."""
    if decimals is None:
        return value
    size = Fraction(math.floor(abs(value) * 10**decimals + Fraction(1, 2)), 10**decimals)
    return size if value >= 0 else -size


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

    def around(self, want: Fraction) -> Fraction:
        return max(Fraction(self.abs or 0), Fraction(self.rel or 0) * abs(want))
