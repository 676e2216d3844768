"""The value of a tree at a point, at mpmath's working precision. This runs only in the worker."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any
from zlib import crc32

from mpmath import mp

from cujspec import limits
from cujspec.graders.formats.math.exact import size
from cujspec.graders.formats.math.tree import Node

Value = Any  # A real or complex number of mpmath's.

_ROUNDING = {"floor": mp.floor, "ceil": mp.ceil}
_GROWING = ("exp", "sinh", "cosh", "tanh", "coth")
_PERIODIC = ("sin", "cos", "cis")
_QUOTIENTS = {"tan": ("sin", "cos"), "cot": ("cos", "sin"), "sec": (None, "cos"), "csc": (None, "sin")}


class Undefined(Exception):
    """The expression has no value at this point."""


class TooLarge(Exception):
    """A part of the expression is too large or too small to be worked out in full."""


class Evaluation:
    """Works out values, and notes how far their parts stray from 1, since that decides the precision needed."""

    def __init__(self, point: Mapping[str, Fraction], trusted_bits: int) -> None:
        self.point = dict(point)
        self.noise = mp.ldexp(1, -trusted_bits)  # A share this small is an error of rounding.
        self.spread = 0
        self.left_the_reals = False  # As by taking the root or logarithm of a negative number.
        self._terms_left = limits.MATH_SERIES_TERMS

    def value(self, node: Node) -> Value:
        try:
            value = self._value(node)
        except (ArithmeticError, ValueError, TypeError):
            raise Undefined from None
        if mp.isnan(value):
            raise Undefined
        if isinstance(value, mp.mpc):
            real, imaginary = (self._cleaned(part, abs(value)) for part in (value.real, value.imag))
            value = mp.mpc(real, imaginary) if imaginary else real
        if value and mp.isfinite(value):
            self._note(abs(mp.mag(value)))
        return value

    def _note(self, bits: Value) -> None:
        if bits > limits.MATH_MAGNITUDE_BITS:
            raise TooLarge
        self.spread = max(self.spread, int(bits))

    def _cleaned(self, value: Value, scale: Value) -> Value:
        """Zero, if the value is only what rounding left of numbers as large as `scale`."""
        return mp.zero if mp.isfinite(scale) and abs(value) <= scale * self.noise else value

    def _snapped(self, value: Value) -> Value:
        """The whole number that the value is but for rounding, or else the value."""
        if not isinstance(value, mp.mpf) or not mp.isfinite(value):
            return value
        nearest = mp.nint(value)
        return value if self._cleaned(value - nearest, abs(value)) else nearest

    def _whole(self, value: Value) -> int:
        if not mp.isint(value := self._snapped(value)):
            raise Undefined
        return int(value)

    def _fraction(self, value: Fraction) -> Value:
        self._note(size(value))
        return mp.mpf(value.numerator) / value.denominator

    def _value(self, node: Node) -> Value:
        match node.op:
            case "number":
                return self._fraction(node.tag)
            case "decimal":
                return self._fraction(node.tag[0])
            case "symbol" if node.tag in self.point:
                return self._fraction(self.point[node.tag])
            case "symbol":
                return {"pi": mp.pi, "e": mp.e, "i": mp.j, "inf": mp.inf}[node.tag] * 1
            case "series":
                return self._series(node)
        values = [self.value(arg) for arg in node.args]
        match node.op:
            case "add":
                return self._cleaned(mp.fsum(values), max(map(abs, values)))
            case "mul":
                return mp.fprod(values)
            case "pow":
                return self._power(*values)
            case "percent":
                return values[0] / 100
            case "degrees":
                return values[0] * mp.pi / 180
            case "apply":  # An unknown function stands in as an arbitrary one, fixed by its name.
                seed = mp.mpf(crc32(node.tag.encode("utf-8", "replace"))) / 2**32
                mixed = mp.fsum(value * mp.sqrt(place + 2 + seed) for place, value in enumerate(values))
                return 3 * mp.sin(mixed + seed) + seed
        result = self._call(node.tag, values)
        self._note_domain(result, values)
        return result

    def _note_domain(self, result: Value, values: list[Value]) -> None:
        if mp.im(result) and not any(map(mp.im, values)):
            self.left_the_reals = True

    def _power(self, base: Value, exponent: Value) -> Value:
        exponent = self._snapped(exponent)
        if (mp.isinf(base) and not exponent) or (abs(base) == 1 and mp.isinf(exponent)):
            raise Undefined  # Releases of mpmath disagree on these indeterminate forms.
        if base and mp.isfinite(base) and mp.isfinite(exponent):
            with mp.workprec(64 + self.spread):
                self._note(abs(mp.re(exponent * mp.log(base, 2))))
        if isinstance(base, mp.mpf) and base < 0 and isinstance(exponent, mp.mpf) and not mp.isint(exponent):
            for odd in range(3, 100, 2):  # An odd root of a negative number is the real one.
                if mp.isint(top := self._snapped(exponent * odd)):
                    return mp.power(-base, exponent) * (-1 if int(top) % 2 else 1)
        result = mp.power(base, exponent)
        self._note_domain(result, [base, exponent])
        return result

    def _call(self, name: str, values: list[Value]) -> Value:
        value = self._snapped(values[0])
        if name in _QUOTIENTS:
            top, bottom = _QUOTIENTS[name]
            return (self._call(top, values) if top else 1) / self._call(bottom, values)
        if name in _PERIODIC:
            self._note(abs(mp.im(value)) * 2)
            return self._cleaned(getattr(mp, "expj" if name == "cis" else name)(value), abs(value))
        if name in _GROWING:
            self._note(abs(mp.re(value)) * 3)
        if name in ("factorial", "fac2", "gamma", "binomial"):
            return self._counting(name, [self._snapped(each) for each in values])
        match name:
            case "floor" | "ceil":
                return _ROUNDING[name](value)
            case "abs":
                return abs(value)
            case "max" | "min":
                return max(values) if name == "max" else min(values)
            case "gcd" | "lcm":
                return mp.mpf(getattr(math, name)(*map(self._whole, values)))
            case "mod":  # Marked by its modulus, so that 1 mod 3 is neither 1 nor 1 mod 4.
                whole = mp.floor(self._snapped(value / values[1]))
                return mp.mpc(self._cleaned(value - whole * values[1], abs(value)), values[1] * mp.euler)
            case "acot":
                return mp.pi / 2 - mp.atan(value)
            case "ln" if not value:
                raise Undefined
        return getattr(mp, name)(value)

    def _counting(self, name: str, values: list[Value]) -> Value:
        largest = abs(values[0]) + 2
        self._note(min(map(abs, values)) * mp.log(largest, 2))
        if all(mp.isint(each) and each >= 0 for each in values) and name in ("factorial", "binomial"):
            whole = [int(each) for each in values]
            return mp.mpf(math.factorial(*whole) if name == "factorial" else math.comb(*whole))
        if mp.prec > 8000:  # The gamma function would take minutes.
            raise TooLarge
        return getattr(mp, name)(*values)

    def _series(self, node: Node) -> Value:
        index, first, last, term = node.args
        start, stop = self._whole(self.value(first)), self._whole(self.value(last))
        self._terms_left -= max(0, stop - start + 1)
        if self._terms_left < 0:
            raise TooLarge
        outer, terms = self.point, []
        try:
            for count in range(start, stop + 1):
                self.point = outer | {index.tag: Fraction(count)}
                terms.append(self.value(term))
        finally:
            self.point = outer
        if node.tag == "mul":
            return mp.fprod(terms)
        return self._cleaned(mp.fsum(terms), max(map(abs, terms), default=mp.zero))
