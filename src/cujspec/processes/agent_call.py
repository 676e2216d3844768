"""Calling an agent that is a Python function. This runs only in a worker."""

import dataclasses
import inspect
import json
import os
import traceback
from functools import cache
from typing import Any

from cujspec.processes.user_code import UserFunction

_TRACEBACK_CHARACTERS = 4000


def check_agent(function: UserFunction) -> str:
    """Load it, and say why it cannot serve, if it cannot."""
    try:
        loaded = function.load()
    except (Exception, SystemExit) as error:
        return function.describe(error)
    try:
        inspect.signature(loaded).bind({})
    except TypeError:
        return "it must be a function that takes one argument, the task"
    except ValueError:  # It has no signature to read.
        pass
    return ""


def call_agent(function: UserFunction, told: str, workspace: str) -> tuple[str, str]:
    """("returned", JSON), ("raised", a traceback) or ("unusable", why)."""
    try:
        os.chdir(workspace)
        result = function.load()(json.loads(told))
        if inspect.isawaitable(result):
            result = _loop().run_until_complete(result)
    except (Exception, SystemExit) as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        return "raised", "".join(traceback.format_exception(type(error), error, frames))[
            -_TRACEBACK_CHARACTERS:
        ]
    try:
        return "returned", json.dumps(result, default=_as_data, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        return "unusable", str(error)


@cache
def _loop() -> Any:
    """One for all turns, since an async client stays bound to the loop that it first ran in."""
    import asyncio

    return asyncio.new_event_loop()


def _as_data(value: Any) -> Any:
    """An SDK's own message, as it dumps itself."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "as_integer_ratio"):  # A cost, as a Decimal.
        return float(value)
    raise TypeError(f"the agent returned a {type(value).__name__}, which is not data")
