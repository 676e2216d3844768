"""Would a failure pass under a looser reading? Only built-in formats are tried, never the spec's code."""

from collections.abc import Mapping
from contextlib import suppress
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any, Final, NamedTuple

from cujspec.data import Data
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.format import Format
from cujspec.graders.looser import AUTO as AUTO
from cujspec.graders.looser import as_number_format, looser_graders
from cujspec.graders.probe import Check
from cujspec.spec.model import Suite, Task
from cujspec.verdict import LIMIT_EXCEEDED, NO_RESPONSE

ROUNDED: Final = "rounded"

# Grading a reply again costs as much as grading it, so only the epochs that fit this many cells are.
_REGRADED_CELLS = 20_000
_LONGEST_NUMBER = 60
_CLOSE = Decimal("0.001")
_EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)


class _Readings(NamedTuple):
    regraders: tuple[tuple[str, Check], ...] = ()  # Each looser grader, with its reading's name.
    number: Format[Any] | None = None  # What reads the answer, if the expected one is a number.
    wanted: tuple[Decimal, ...] = ()
    all_whole: bool = False


class LooserReadings:
    """The looser readings of each task, made when it first fails."""

    def __init__(self, suite: Suite) -> None:
        self._has_key = suite.key is not None
        self._last_epoch = max(1, _REGRADED_CELLS // max(1, len(suite.tasks)))
        self._readings: dict[str, _Readings] = {}
        self._rounds_to = lru_cache(maxsize=1 << 15)(self._is_rounding)

    def that_passes(self, task: Task, record: Mapping[str, Data]) -> str | None:
        """The reading that passes a failure: `auto`, a format's name, both joined by +, or `rounded`.

        It is "" if none does, and None if that was not looked into.
        """
        if task.sealed and not self._has_key:
            return None
        readings = self._readings.get(task.id) or self._readings.setdefault(task.id, _readings_of(task))
        regraders, number, _, all_whole = readings
        reason = record.get("reason")
        in_sample = record["epoch"] <= self._last_epoch
        if regraders and in_sample and reason not in (NO_RESPONSE, LIMIT_EXCEEDED):
            for name, check in regraders:
                if (
                    record.get("output") is not None
                    and run_check(check, record["output"]).status == "correct"
                ):
                    return name
        answer = record.get("answer")
        if (
            number
            and answer
            and not reason
            and not (all_whole and answer.isdigit())
            and len(answer) <= _LONGEST_NUMBER
            and self._rounds_to(task.id, answer)
        ):
            return ROUNDED
        return "" if in_sample or not regraders else None

    def _is_rounding(self, task_id: str, answer: str) -> bool:
        _, number, wanted, _ = self._readings[task_id]
        found = number and number.read(answer, Case())
        if not found or not isinstance(found.value, Decimal):
            return False
        return any(_same_when_rounded(found.value, want) for want in wanted)


def _same_when_rounded(got: Decimal, want: Decimal) -> bool:
    """Whether rounding the one with more decimals gives the other, and leaves enough to know it by."""
    exponents = [int(each.as_tuple().exponent) for each in (got, want) if each.is_finite()]
    if len(exponents) < 2 or max(map(abs, exponents)) > _LONGEST_NUMBER or not got or not want:
        return False
    step = Decimal(1).scaleb(min(0, max(exponents)))
    rounded = _EXACT.quantize(got, step)
    if got == want or rounded != _EXACT.quantize(want, step):
        return False
    if abs(got - want) <= _CLOSE * abs(want):
        return True
    # A whole expected answer is most likely exact, so 8.75 is no way to write 9. Nor is one digit 0.3 for 0.25.
    return want != want.to_integral_value() and len(rounded.as_tuple().digits) > 1


def _readings_of(task: Task) -> _Readings:
    grader = task.grader
    if grader is None or any(part.runs_code or part.starts_program for part in grader.walk()):
        return _Readings()
    candidates = list(looser_graders(grader, task))
    regraders = tuple((name, _lazily_bound(looser, task)) for name, looser in candidates)
    for each in (grader, *(looser for _, looser in candidates)):
        if number := as_number_format(each):
            with suppress(Unusable):
                values = [value for value, _ in number.right_answers(number.own_case(task))]
                wanted = tuple(value for value in values if isinstance(value, Decimal))
                whole = all(want == want.to_integral_value() for want in wanted)
                return _Readings(regraders, number, wanted, whole)
    return _Readings(regraders)


def _lazily_bound(grader: Grader, task: Task) -> Check:
    """An alias that the looser format cannot read makes the check an error, which passes nothing."""
    bound = lru_cache(maxsize=1)(lambda: grader.bind(task))
    return lambda output: bound()(output)
