"""Shares in words."""

from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

Share: TypeAlias = Fraction | Decimal | float


def percent(share: Share | None, *, beside: Share | None = None) -> str:
    """One decimal, or as many as tell it from 0%, 100% and the figure `beside` it."""
    if share is None:
        return "n/a"
    others = [other for other in (0, 1, beside) if other is not None and Fraction(other) != Fraction(share)]
    for decimals in range(1, 8):
        text = f"{float(share):.{decimals}%}"
        if all(text != f"{float(other):.{decimals}%}" for other in others):
            break
    return text


def typed_percent(share: Share) -> str:
    """A threshold, with all its digits and no more."""
    return f"{float(share) * 100:.10g}%"


def span(bounds: tuple[Share, Share] | None) -> str:
    return "n/a" if bounds is None else f"{percent(bounds[0])} to {percent(bounds[1])}"


def points(difference: Share, *, signed: bool = False) -> str:
    """A difference of shares, in percentage points."""
    value = float(difference) * 100
    decimals = 2 if 0 < abs(value) < 0.1 else 1
    return f"{value:+.{decimals}f} points" if signed else f"{value:.{decimals}f} points"
