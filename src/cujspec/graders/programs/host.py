"""The part of the `python` grader that runs inside the worker, beside the user's code."""

import os
import reprlib
import sys
from collections.abc import Coroutine
from functools import reduce
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from cujspec.verdict import SCORING_FAILED, Verdict, machinery_error

_module = ModuleType("cujspec_grader")


def load(file: str, folder: str) -> None:
    os.chdir(folder)
    sys.path.insert(0, str(Path(file).parent))
    sys.dont_write_bytecode = True  # The folder is the user's.
    _module.__file__ = file
    sys.modules[_module.__name__] = _module
    exec(compile(Path(file).read_bytes(), file, "exec", dont_inherit=True), vars(_module))


def grade(name: str, output: Any, task: dict[str, Any]) -> Verdict:
    try:
        function: Any = reduce(getattr, name.split("."), _module)
        result = function(output, SimpleNamespace(**task))
        if isinstance(result, Coroutine):
            import asyncio

            result = asyncio.run(result)
    except (Exception, SystemExit) as error:
        kind = type(error).__name__
        return machinery_error(
            f"grader raised {kind}", f"`{name}` raised {kind}{_line(error)}: {error!s:.2000}"
        )
    return _verdict(name, result)


def _line(error: BaseException) -> str:
    """The last line of the user's file that the exception passed through."""
    place, step = "", error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == _module.__file__:
            place = f" at {Path(_module.__file__).name}:{step.tb_lineno}"
        step = step.tb_next
    return place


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
    return Verdict(
        result.status,
        _text(result.reason),
        _text(result.answer),
        _text(result.explanation) or "",
        None if result.score is None else float(result.score),
        None if result.parts is None else {str(part): bool(right) for part, right in result.parts.items()},
        bool(result.strict) and result.status == "correct",
        _text(result.failure_mode) or ("grader returned an error" if result.status == "error" else None),
    )


def _text(value: object) -> str | None:
    return None if value is None else "".join(str(value))
