"""The `math` format: the same value, expression, equation, set, tuple or interval."""

from cujspec.graders.formats.math.format import MathFormat

__all__ = ["MathFormat"]
