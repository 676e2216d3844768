"""Comparing numbers that are not plain fractions, by their values. This runs only in the worker."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from random import Random
from typing import NamedTuple

from mpmath import mp

from cujspec.graders.formats.math.equality import same_answer
from cujspec.graders.formats.math.evaluation import Evaluation, TooLarge, Undefined, Value
from cujspec.graders.formats.math.exact import Arithmetic, Rules, Undecided
from cujspec.graders.formats.math.reading import Answer
from cujspec.graders.formats.math.tree import Node, call, is_constant, mul, variables, walk

_TRUSTED_BITS = 200  # 60 digits, and more as the numbers in an answer grow.
_GUARD_BITS = 100
_USUAL_SPREAD = 48
_LEAST_POINTS = 3
_COUNTING = ("factorial", "fac2", "binomial", "gcd", "lcm", "mod")
_WHOLE_LETTERS = frozenset("nmkNMK")


def decide(got: Answer, want: Answer, rules: Rules) -> bool | None:
    """Whether the answers are the same, or None if one is too large to tell."""
    try:
        return same_answer(got, want, Numerics(rules))
    except (TooLarge, RecursionError):
        return None


class _Values(NamedTuple):
    first: Value
    second: Value
    noise: Value
    precision: int
    real: bool

    def agree(self) -> bool:
        if not (mp.isfinite(self.first) and mp.isfinite(self.second)):
            return bool(self.first == self.second)
        with mp.workprec(self.precision):
            return bool(abs(self.first - self.second) <= self.noise * max(abs(self.first), abs(self.second)))


class Numerics(Arithmetic):
    def equal(self, got: Node, want: Node) -> bool:
        try:
            return super().equal(got, want)
        except Undecided:
            pass
        try:
            if is_constant(got) and is_constant(want):
                return self._close(_values(got, want, {}))
            return _agree_everywhere(got, want)
        except Undefined:
            return False
        except TooLarge:
            if got.op == want.op == "pow":  # Powers too large to work out may still have equal logarithms.
                logs = (mul(each.args[1], call("ln", each.args[0])) for each in (got, want))
                return Numerics(Rules()).equal(*logs)
            _values(got, got, next(_points(got, got)))  # It is a limit only if the reply passed it.
            return False

    def _close(self, values: _Values) -> bool:
        if values.agree():
            return True
        if self.rules.exact or not (mp.isfinite(values.first) and mp.isfinite(values.second)):
            return False
        return all(
            self.rules.close(*(_fraction(part(each), values) for each in (values.first, values.second)))
            for part in (mp.re, mp.im)
        )

    def less(self, first: Node, second: Node) -> bool | None:
        try:
            return super().less(first, second)
        except Undecided:
            pass
        try:
            return bool((values := _values(first, second, {})).first < values.second)
        except (Undefined, TypeError):
            return None

    def proportion(self, got: Node, want: Node) -> int:
        ratios = []
        for values in _samples(got, want):
            if bool(values.first) != bool(values.second):
                return 0
            if values.first:
                with mp.workprec(values.precision):
                    ratios.append(values._replace(first=values.first / values.second))
                noise = max(ratios[0].noise, values.noise)
                if not ratios[-1]._replace(second=ratios[0].first, noise=noise).agree():
                    return 0
        if len(ratios) < _LEAST_POINTS:
            return 0
        return 1 if mp.re(ratios[0].first) > 0 else -1


def _fraction(value: Value, values: _Values) -> Fraction:
    """The value as a fraction, in decimals few enough to drop its error of rounding."""
    scale = 10 ** (-mp.mag(values.noise) // 4)
    with mp.workprec(values.precision):
        return Fraction(int(mp.nint(value * scale)), scale)


def _values(first: Node, second: Node, point: Mapping[str, Fraction]) -> _Values:
    """Both values, at a precision at which the smallest part of either still shows beside the largest."""
    spread = _USUAL_SPREAD
    while True:
        trusted = _TRUSTED_BITS + 3 * spread
        with mp.workprec(trusted + 2 * spread + _GUARD_BITS):
            evaluation = Evaluation(point, trusted)
            try:
                wanted = evaluation.value(second)
                second_is_real = not evaluation.left_the_reals
                values = evaluation.value(first), wanted
            except Undefined:
                if evaluation.spread <= spread:
                    raise
            else:
                if evaluation.spread <= spread:
                    # Bars that only the expected answer has are there for its domain: ln|x| is not ln x.
                    needs_bars = _has_bars(second) and not _has_bars(first)
                    real = second_is_real if needs_bars else not evaluation.left_the_reals
                    return _Values(*values, evaluation.noise, mp.prec, real)
        spread = evaluation.spread + 8


def _has_bars(node: Node) -> bool:
    return any((each.op, each.tag) == ("call", "abs") for each in walk(node))


def _agree_everywhere(got: Node, want: Node) -> bool:
    agreed = 0
    for values in _samples(got, want):
        if not values.agree():
            return False
        agreed += 1
    return agreed >= _LEAST_POINTS


def _samples(got: Node, want: Node) -> Iterator[_Values]:
    """Both values at each point where both are real, or at every point if there are too few of those."""
    unreal, real, too_large = [], 0, False
    for point in _points(got, want):
        try:
            values = _values(got, want, point)
        except Undefined:
            continue
        except TooLarge:
            too_large = True
            continue
        if values.real:
            real += 1
            yield values
        else:
            unreal.append(values)
    if real < _LEAST_POINTS:
        if too_large and not unreal:
            raise TooLarge
        yield from unreal


def _points(got: Node, want: Node) -> Iterator[dict[str, Fraction]]:
    """The same points every time: small and large, of either sign, and whole where a letter counts things."""
    names = sorted(variables(got) | variables(want))
    parts = [*walk(got), *walk(want)]
    whole = _counters(parts)
    # Beyond every number written, so that min(x, 1000) is not taken for x.
    written = (each.tag if each.op == "number" else each.tag[0] for each in parts if _is_literal(each))
    far = 2 * min(int(max(written, default=0)), 10**12) + 20
    is_smooth = all(_is_smooth(each) for each in parts)
    random = Random(0)
    for turn in range(6 if is_smooth else 48):
        reach = (3, 1, 10, far)[turn % 4]
        point = {}
        for name in names:
            if name in whole:
                point[name] = Fraction(turn // 2 + 1 if turn % 2 and len(whole) == 1 else 0) or Fraction(
                    random.randint(1, 12 if turn % 8 else min(far, 300))
                )
            else:
                sign = random.choice((1, -1)) if turn % 3 == 2 else -1 if turn % 9 == 4 else 1
                point[name] = Fraction(sign * reach * random.randint(200, 10006), 10007)
        yield point


def _is_literal(node: Node) -> bool:
    return node.op in ("number", "decimal")


def _is_smooth(node: Node) -> bool:
    """Whether it has no branches or steps, so that a few points tell all."""
    if node.op == "pow":
        exponent = Arithmetic(Rules()).fraction(node.args[1])
        return exponent is not None and exponent.denominator == 1
    return node.op not in ("call", "series") or node.tag in ("sin", "cos", "tan", "exp")


def _counters(parts: list[Node]) -> set[str]:
    """The letters that stand for whole numbers, by what is done with them."""
    whole: set[str] = set()
    for part in parts:
        if part.op == "series":
            whole |= variables(part.args[1]) | variables(part.args[2])
        elif part.op == "call" and part.tag in _COUNTING:
            whole |= variables(part)
        elif part.op == "call" and part.tag in ("floor", "ceil"):
            whole |= variables(part) & _WHOLE_LETTERS
        elif part.op == "pow" and (Arithmetic(Rules()).fraction(part.args[0]) or 0) < 0:
            whole |= variables(part.args[1])
    return whole
