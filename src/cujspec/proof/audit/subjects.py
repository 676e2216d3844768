"""The grader under audit, from the one line that names it: a function, an Inspect scorer, or a command."""

import ast
import re
import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

from cujspec.data import Data, as_plain
from cujspec.errors import InputError, SpecError
from cujspec.graders.case import Case
from cujspec.graders.probe import Check
from cujspec.graders.programs.foreign import ForeignGrader, task_data
from cujspec.graders.registry import build_grader
from cujspec.processes.command_line import split_command
from cujspec.processes.environment import caller_environment
from cujspec.processes.user_code import UserFunction
from cujspec.processes.worker import Host, WorkerError, WorkerRaised
from cujspec.proof.audit.calling import ROLES, Slot, call, wire
from cujspec.proof.audit.samples import Sample
from cujspec.verdict import Verdict, machinery_error
from cujspec.wording import suggest

_CALL = r"(?P<call>\(.*\))?"  # (strict=True), or nothing
_SCORER = re.compile(
    rf"""(?: inspect: | (?=\S+\.py@) )   # inspect:match, or scorers.py@mine
    (?P<name> [^(]+ ) {_CALL}""",
    re.DOTALL | re.VERBOSE,
)
_FUNCTION = re.compile(
    rf"""(?P<where> [^(]+\.py | [\w.]+ )   # rewards/math.py, or rewards.math
    : (?P<name> [\w.]+ ) {_CALL}           # :Checker.score""",
    re.DOTALL | re.VERBOSE,
)
_FORMS = "write FILE.py:NAME, MODULE:NAME, inspect:NAME, or a command that holds {expected} or {task_file}"


@dataclass(frozen=True)
class Way:
    """One way of calling the grader."""

    called_as: str
    grader_for: Callable[[Sample], ForeignGrader]


def is_scorer(line: str) -> bool:
    return bool(_SCORER.fullmatch(line))


def ways_to_call(line: str, columns: Collection[str], timeout: float, threshold: float) -> list[Way]:
    """The ways that may suit the grader, the likeliest first."""
    if found := _SCORER.fullmatch(line):
        args, kwargs = _arguments(found["call"])
        if args or any(isinstance(value, Slot) for value in kwargs.values()):
            raise InputError("give a scorer's arguments by name, as in inspect:match(location='any')")
        options = {"type": "inspect", "scorer": found["name"], "args": kwargs}
    elif found := _FUNCTION.fullmatch(line):
        return _function_ways(found, columns, timeout, threshold)
    elif "{expected}" in line or "{task_file}" in line:
        options = {"type": "command", "run": list(split_command(line, "the command")), "extract": "whole"}
    else:
        raise InputError(f"`{line}` names no grader: {_FORMS}")
    # With no format of its own the grader tries no known-good input, so each verdict is the subject's alone.
    options |= {"answer_format": "none", "timeout": Decimal(str(timeout)), "env": list(caller_environment())}
    try:
        grader = build_grader(options)
    except SpecError as error:
        raise InputError("; ".join(f"{each.message}: {each.mend}" for each in error.diagnostics)) from None
    assert isinstance(grader, ForeignGrader)
    return [Way(line, lambda sample: grader)]


def _arguments(call: str | None) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """What stands in the brackets: literals, and the names of roles. Nothing in them is run."""

    def value(node: ast.expr) -> Any:
        if not isinstance(node, ast.Name):
            return ast.literal_eval(node)
        if node.id not in ROLES:
            raise InputError(f"`{node.id}` stands for nothing: {suggest(node.id, ROLES, 'names')}")
        return Slot(node.id)

    try:
        parsed: Any = ast.parse(f"f{call or '()'}", mode="eval").body
        return tuple(map(value, parsed.args)), {each.arg: value(each.value) for each in parsed.keywords}
    except (SyntaxError, ValueError, TypeError, AttributeError):
        raise InputError(
            f"cannot read the arguments {call}: write Python literals, as in (strict=True)"
        ) from None


@dataclass(frozen=True, kw_only=True)
class _Function(ForeignGrader):
    type: ClassVar[str] = "python"

    call: Callable[[dict[str, Any]], Verdict]
    reference: Data
    chat: bool

    def bind(self, case: Case) -> Check:
        task, reference = task_data(case), as_plain(self.reference)
        answers = reference if isinstance(reference, list) else [reference, *task["aliases"]]
        values = {
            "expected": reference,
            "answers": answers,
            "prompt": self._turn("user", case.prompt),
            "task": SimpleNamespace(**task),
            "row": task["vars"],
            "id": case.id,
            "choices": task["choices"],
            "blank": "",
        }

        def check(output: Data) -> Verdict:
            try:
                return self.call(values | {"output": self._turn("assistant", output)})
            except WorkerError as error:
                return machinery_error("grader crashed", str(error))

        return check

    def _turn(self, role: str, text: Data) -> Data:
        return [{"role": role, "content": text}] if self.chat else text


def _function_ways(
    found: re.Match[str], columns: Collection[str], timeout: float, threshold: float
) -> list[Way]:
    where, name = found["where"], found["name"]
    if where.endswith(".py") and not Path(where).is_file():
        raise InputError(f"there is no file `{where}`: {_FORMS}")
    host = Host(
        UserFunction(where, name, str(Path.cwd()), in_project=True),
        f"audit {uuid.uuid4()}",  # The code may have changed since this process last audited it.
        timeout,
        caller_environment(),
        memory_bytes=None,  # Rewards import frameworks that reserve far more than they use.
    )
    try:
        wiring = host.call(wire, *_arguments(found["call"]), list(columns))
    except WorkerRaised as error:
        raise InputError(
            f"cannot tell how to call `{name}`: {error.message}. Spell the call out, "
            f"as in '{where}:{name}(output, expected, strict=True)'; the names are: {', '.join(ROLES)}"
        ) from None
    except WorkerError as error:
        raise InputError(f"`{where}:{name}` cannot be loaded: {error}") from None

    grade = partial(host.call, call, wiring, threshold)

    def way(called_as: str, *, chat: bool) -> Way:
        return Way(called_as, lambda sample: _Function(call=grade, reference=sample.reference, chat=chat))

    return [way(f"{name}({wiring})", chat=False), way(f"{name}({wiring}), with chat messages", chat=True)]
