"""What to pass to each parameter of someone else's grading function, going by its name."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any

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
        return f"row[{self.name!r}]" if self.is_column else "''" if self.name == "blank" else self.name


@dataclass(frozen=True)
class Wiring:
    arguments: Mapping[str, Any]  # By parameter: a Slot, or a value as it is.
    positional: tuple[str, ...]  # The parameters that cannot be passed by name.
    batch: bool


def wire(
    signature: Signature, args: tuple[Any, ...], kwargs: Mapping[str, Any], columns: Collection[str]
) -> Wiring:
    """`args` and `kwargs` are what the user wrote, and stand. Raises TypeError."""
    named = {
        name: each
        for name, each in signature.parameters.items()
        if each.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    }
    signature.bind_partial(*args, **kwargs)
    given = dict(zip(named, args, strict=False)) | dict(kwargs)
    batch = not named.keys().isdisjoint(_BATCH_NAMES)
    role_of = _ROLE_OF | (_IN_A_BATCH if batch else {})
    for name in (name for name in named if name not in given):
        role, needed = role_of.get(name), named[name].default is Parameter.empty
        if (
            role
            and Slot(role) not in given.values()
            and (name not in columns or role in ("output", "expected"))
        ):
            given[name] = Slot(role)
        elif name in columns and (needed or role):
            given[name] = Slot(name, is_column=True)
    slots = [each for each in given.values() if isinstance(each, Slot)]
    lacking = [] if Slot("output") in slots else ["output"]
    if not any(each.is_column or each.name in ("expected", "answers") for each in slots):
        lacking.append("expected")
    # Names that say nothing, such as `answer` or `a`, take what is left: the reply first.
    for name in (name for name in named if name not in given and named[name].default is Parameter.empty):
        if not lacking:
            raise TypeError(f"nothing is known to pass as `{name}`")
        given[name] = Slot(lacking.pop(0))
    if "output" in lacking:
        if given.get("answer") != Slot("answer", is_column=True):
            raise TypeError("none of its parameters takes the reply")
        given["answer"] = Slot("output")  # As in f(answer, gold), on a file that has a column `answer`.
    if len(named) < len(signature.parameters) and batch:  # TRL passes every column, to `**kwargs`.
        given |= {name: Slot(name, is_column=True) for name in columns if name not in (*given, "prompt")}
    positional = tuple(
        name for name in named if name in given and named[name].kind is Parameter.POSITIONAL_ONLY
    )
    return Wiring({name: given[name] for name in (*named, *given) if name in given}, positional, batch)
