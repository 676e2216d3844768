"""Calling someone else's grading function: what each parameter takes, and what the result means.

This runs in the worker.
"""

import inspect
import math
import reprlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from cujspec.processes.user_code import UserFunction
from cujspec.verdict import SCORING_FAILED, Verdict, machinery_error

# Where a result that is a mapping or an object keeps its verdict, the plainest first.
_MEMBERS = ("pass", "passed", "correct", "is_correct", "acc", "score", "reward", "value")
_NAMES = {
    "output": "output outputs prediction pred predicted response completion reply solution_str model_output "
    "model_answer model_response given_answer generation generated candidate hypothesis actual submission",
    "expected": "expected expected_output expected_answer reference ref gold gold_answer target ground_truth "
    "truth gt label correct_answer",
    "answers": "references refs golds gold_answers targets ground_truths answers",
    "prompt": "prompt question query input problem",
    "task": "task",
    "row": "row doc sample example item extra_info",
    "id": "id task_id",
    "choices": "choices options",
    "blank": "data_source data_sources completion_ids completions_ids",
}
# A function that takes one of these is handed a batch: every value in a list of one.
_BATCH_NAMES = {"completions": "output", "predictions": "output", "solution_strs": "output"}
_IN_A_BATCH = {
    "prompts": "prompt",
    "extra_infos": "row",
    "references": "expected",
    "ground_truths": "expected",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()} | _BATCH_NAMES
ROLES = tuple(role for role in _NAMES if role != "blank")


@dataclass(frozen=True)
class Slot:
    """A value that each call fills in: one of the roles, or a column of the task file."""

    name: str
    is_column: bool = False

    def __repr__(self) -> str:
        if self.is_column:
            return f"row[{self.name!r}]"
        return "''" if self.name == "blank" else self.name


@dataclass(frozen=True)
class Wiring:
    """A call's arguments. Each is a Slot, or a value as it is."""

    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    batch: bool

    def __str__(self) -> str:
        def shown(each: Any) -> str:
            return repr([each] if self.batch and isinstance(each, Slot) else each)

        return ", ".join(
            [*map(shown, self.args), *(f"{name}={shown(each)}" for name, each in self.kwargs.items())]
        )


def wire(
    function: UserFunction, args: tuple[Any, ...], kwargs: Mapping[str, Any], columns: Collection[str]
) -> Wiring:
    """`args` and `kwargs` are what the user wrote, and stand. Raises TypeError."""
    signature = inspect.signature(function.load())
    kinds = {each.kind for each in signature.parameters.values()}
    named = {
        name: each
        for name, each in signature.parameters.items()
        if each.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    }
    if Parameter.VAR_POSITIONAL in kinds and not (named or args or kwargs):  # A wrapper hides the names.
        args = (Slot("output"), Slot("expected"))
    written = signature.bind_partial(*args, **kwargs).arguments
    batch = not named.keys().isdisjoint(_BATCH_NAMES)
    taken = [each for each in (*args, *kwargs.values()) if isinstance(each, Slot)]
    found = _slots([each for name, each in named.items() if name not in written], taken, columns, batch)
    if batch and Parameter.VAR_KEYWORD in kinds:  # TRL passes every column.
        found |= {
            name: Slot(name, is_column=True) for name in columns if name not in (*named, *kwargs, "prompt")
        }
    if all(each.name in ("output", "blank") and not each.is_column for each in (*taken, *found.values())):
        raise TypeError("none of its parameters takes the expected answer")
    only_by_place = [
        found.pop(name) for name in named if name in found and named[name].kind is Parameter.POSITIONAL_ONLY
    ]
    return Wiring((*args, *only_by_place), found | dict(kwargs), batch)


def _slots(
    parameters: list[Parameter], taken: list[Slot], columns: Collection[str], batch: bool
) -> dict[str, Slot]:
    role_of = dict(_ROLE_OF)
    if batch:
        role_of |= _IN_A_BATCH
    found: dict[str, Slot] = {}
    for each in parameters:
        name, role = each.name, role_of.get(each.name)
        is_free = role == "blank" or Slot(role or "") not in (*taken, *found.values())
        if role and is_free and (name not in columns or role in ("output", "expected")):
            found[name] = Slot(role)
        elif name in columns and (role or each.default is Parameter.empty):
            found[name] = Slot(name, is_column=True)
    slots = [*taken, *found.values()]
    lacking = [] if Slot("output") in slots else ["output"]
    if not any(each.is_column or each.name in ("expected", "answers") for each in slots):
        lacking.append("expected")
    # Names that say nothing, such as `answer` or `a`, take what is left: the reply first.
    for each in parameters:
        if each.name not in found and each.default is Parameter.empty:
            if not lacking:
                raise TypeError(f"nothing is known to pass as `{each.name}`")
            found[each.name] = Slot(lacking.pop(0))
    if "output" in lacking:
        if "answer" not in found:
            raise TypeError("none of its parameters takes the reply")
        found["answer"] = Slot("output")  # As in f(answer, gold), on a file that has a column `answer`.
    return {each.name: found[each.name] for each in parameters if each.name in found}


def call(function: UserFunction, wiring: Wiring, threshold: float, values: Mapping[str, Any]) -> Verdict:
    def filled(argument: Any) -> Any:
        if not isinstance(argument, Slot):
            return argument
        value = values["row"].get(argument.name) if argument.is_column else values[argument.name]
        return [value] if wiring.batch else value

    kwargs = {parameter: filled(each) for parameter, each in wiring.kwargs.items()}
    try:
        return _verdict(function(*map(filled, wiring.args), **kwargs), threshold)
    except (Exception, SystemExit) as error:
        said = f"it raised {function.describe(error, 300)}"
        return machinery_error(f"grader raised {type(error).__name__}", said)


def _verdict(result: Any, threshold: float) -> Verdict:
    said = f"it returned {reprlib.repr(result)}"
    if isinstance(result, Verdict):
        return Verdict(result.status, explanation=said)
    value = _deciding_value(result)
    if value is not None and not hasattr(value, "__float__"):
        return machinery_error("grader returned no score", f"{said}, which is no bool and no number")
    if value is None or math.isnan(value):
        return Verdict("unscored", SCORING_FAILED, explanation=said)
    if type(value).__name__ not in ("bool", "bool_"):  # NumPy's too.
        value = value >= threshold
    return Verdict("correct" if value else "incorrect", explanation=said)


def _deciding_value(result: Any) -> Any:
    if isinstance(result, list | tuple) and result:
        result = result[0]
    if not isinstance(result, Mapping):
        return next((getattr(result, name) for name in _MEMBERS if hasattr(result, name)), result)
    if len(result) == 1:
        return next(iter(result.values()))
    return next((result[name] for name in _MEMBERS if name in result), result)
