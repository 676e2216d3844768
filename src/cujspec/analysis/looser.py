"""Would a failure pass under a looser reading? Only built-in formats are tried, never the spec's code."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Final, NamedTuple, cast

from cujspec.data import Data, as_text, from_json
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.format import Format
from cujspec.graders.probe import Check
from cujspec.graders.registry import grader_class
from cujspec.spec.model import Suite, Task
from cujspec.verdict import LIMIT_EXCEEDED, NO_RESPONSE

if TYPE_CHECKING:
    from cujspec.graders.combined.base import Combined
    from cujspec.graders.formats.number import NumberFormat

AUTO: Final = "auto"
ROUNDED: Final = "rounded"

# Grading a reply again costs as much as grading it, so only the epochs that fit this many cells are.
_REGRADED_CELLS = 20_000
_LONGEST_NUMBER = 60
_EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class _Readings(NamedTuple):
    regraders: tuple[tuple[str, Check], ...] = ()  # Each looser grader, with its reading's name.
    number: "NumberFormat | None" = None  # What reads the answer, if the expected one is a number.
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


def _same_when_rounded(first: Decimal, second: Decimal) -> bool:
    """Whether rounding the one with more decimals gives the other. Nothing is a rounding to zero."""
    exponents = [int(each.as_tuple().exponent) for each in (first, second) if each.is_finite()]
    if len(exponents) < 2 or max(map(abs, exponents)) > _LONGEST_NUMBER or not first or not second:
        return False
    step = Decimal(1).scaleb(min(0, max(exponents)))
    return first != second and _EXACT.quantize(first, step) == _EXACT.quantize(second, step)


def _readings_of(task: Task) -> _Readings:
    grader = task.grader
    if grader is None or any(part.runs_code or part.starts_program for part in grader.walk()):
        return _Readings()
    candidates = list(_looser_graders(grader, task))
    regraders = tuple((name, _lazily_bound(looser, task)) for name, looser in candidates)
    for each in (grader, *(looser for _, looser in candidates)):
        if _type_of(each) == "number":
            number = cast("NumberFormat", each)
            with suppress(Unusable):
                values = [value for value, _ in number.right_answers(number.own_case(task))]
                wanted = tuple(value for value in values if isinstance(value, Decimal))
                whole = all(want == want.to_integral_value() for want in wanted)
                return _Readings(regraders, number, wanted, whole)
    return _Readings(regraders)


def _looser_graders(grader: Grader, case: Case) -> Iterator[tuple[str, Grader]]:
    """Each with its reading's name, the loosest last."""
    kind, case = _type_of(grader), grader.own_case(case)
    if kind in ("all", "any"):
        loosest = [[("", part), *_looser_graders(part, case)][-1] for part in grader.parts()]
        if names := [each for name, _ in loosest if name for each in name.split("+")]:
            parts = tuple(part for _, part in loosest)
            yield "+".join(dict.fromkeys(names)), replace(cast("Combined", grader), of=parts)
    if not isinstance(grader, Format):
        return
    if grader.extract != "auto":
        yield AUTO, replace(grader, extract="auto", frame=None)
    if kind in ("exact", "text") and getattr(grader, "match", "equals") == "equals":
        name = _format_like(case)
        for extract in dict.fromkeys((grader.extract, "auto")) if name != kind else ():
            options: dict[str, Data] = {"source": grader.source, "extract": extract}
            # `whole` is the default of `exact`, so it goes when the type does.
            reading = name if grader.extract in (extract, "whole") else f"{name}+{AUTO}"
            yield reading, grader_class(name)(expected=grader.expected, **options)


def _lazily_bound(grader: Grader, task: Task) -> Check:
    """An alias that the looser format cannot read makes the check an error, which passes nothing."""
    bound = lru_cache(maxsize=1)(lambda: grader.bind(task))
    return lambda output: bound()(output)


def _type_of(grader: Grader) -> str:
    return str(getattr(grader, "type", ""))


def _format_like(case: Case) -> str:
    """The format that an expected answer looks like."""
    from cujspec.graders.numerals.scan import read_number

    typed = as_text(case.expected).strip()
    if case.choices:
        return "choice"
    if typed.casefold() in ("yes", "no", "true", "false"):
        return "boolean"
    if _ISO_DATE.fullmatch(typed):
        return "date"
    if typed[:1] in ("{", "["):
        try:
            from_json(typed)
        except ValueError:
            return "text"
        return "json"
    is_code = typed[:1] == "0" and typed[1:2].isdigit()  # 007 is not 7.
    return "number" if not is_code and read_number(typed) is not None else "text"
