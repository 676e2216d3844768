"""One call of a `python` grader's function, and its result as a verdict. This runs in the worker."""

import reprlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from cujspec.processes.user_code import UserFunction
from cujspec.verdict import SCORING_FAILED, Verdict, machinery_error


def grade(function: UserFunction, output: Any, task: dict[str, Any]) -> Verdict:
    try:
        result = function(output, SimpleNamespace(**task))
    except (Exception, SystemExit) as error:
        said = f"`{function.name}` raised {function.describe(error)}"
        return machinery_error(f"grader raised {type(error).__name__}", said)
    return _verdict(function.name, result)


def _verdict(name: str, result: Any) -> Verdict:
    kind = type(result)
    if result is None:
        return Verdict("unscored", SCORING_FAILED, explanation=f"`{name}` returned None")
    if kind is bool or (kind.__module__ == "numpy" and kind.__name__ in ("bool", "bool_")):
        return Verdict("correct" if result else "incorrect")
    if not isinstance(result, Verdict):
        return machinery_error(
            f"grader returned {kind.__name__}",
            f"`{name}` returned {reprlib.repr(result)}; return True, False, a cujspec.Verdict or None",
        )
    # Made anew from plain values, since the parent cannot import the user's classes.
    failure_mode = _plain(result.failure_mode) or None
    if result.status == "error" and not failure_mode:
        failure_mode = "grader returned an error"
    return Verdict(
        result.status,
        _plain(result.reason),
        _plain(result.answer),
        _plain(result.explanation) or "",
        _plain(result.score, float),
        _plain(result.parts, lambda parts: {str(part): bool(right) for part, right in parts.items()}),
        bool(result.strict) and result.status == "correct",
        failure_mode,
    )


def _plain(value: Any, convert: Callable[[Any], Any] = lambda value: "".join(str(value))) -> Any:
    return None if value is None else convert(value)
