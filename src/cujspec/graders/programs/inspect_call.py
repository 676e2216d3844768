"""The part of the `inspect` grader that runs inside the worker: a reply as a sample, and a Score as a verdict."""

import json
import math
import reprlib
from collections.abc import Mapping
from functools import cache
from typing import Any

import inspect_ai.scorer
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelName, ModelOutput, messages_from_openai
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState, multiple_choice
from inspect_ai.util import registry_create

from cujspec.data import as_text
from cujspec.graders.output.transcript import read_transcript
from cujspec.processes.user_code import UserFunction
from cujspec.verdict import SCORING_FAILED, Verdict, machinery_error

_MODEL = "mockllm/model"  # Only a label: the reply is already there.
# As Inspect's accuracy reads them. It takes any other text for 0, which here is an error.
_CREDIT = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


async def grade(output: Any, task: Any) -> Verdict:
    """`task.vars` holds the grader's `scorer`, `args` and `key`, and the task's own as `metadata`."""
    name = task.vars["scorer"]
    try:
        scorer = _scorer(name, json.dumps(task.vars["args"]))
    except Exception as error:
        return machinery_error("grader cannot be loaded", f"`{name}` cannot be made: {error!s:.2000}")
    try:
        state = await _state(output, task, marks_choices=name.removeprefix("inspect_ai/") == "choice")
        score = await scorer(state, state.target)
    except Exception as error:
        kind = type(error).__name__
        return machinery_error(f"grader raised {kind}", f"`{name}` raised {kind}: {error!s:.2000}")
    return _verdict(name, score, task.vars["key"])


@cache
def _scorer(name: str, arguments: str) -> Scorer:
    file, _, function = name.rpartition("@")
    if file:
        made: Scorer = UserFunction(file, function).load()(**json.loads(arguments))
    elif "/" in name:
        made = registry_create("scorer", name, **json.loads(arguments))
    elif hasattr(inspect_ai.scorer, name):
        made = getattr(inspect_ai.scorer, name)(**json.loads(arguments))
    else:
        raise LookupError("Inspect has no such scorer; name one of your own as file.py@name")
    return made


async def _state(output: Any, task: Any, *, marks_choices: bool) -> TaskState:
    transcript = None if isinstance(output, str) else read_transcript(output)
    said = as_text(output) if transcript is None else transcript.final
    reply = ModelOutput.from_content(_MODEL, said)
    messages: list[ChatMessage] = [reply.message]
    if transcript:
        chat: Any = transcript.as_chat()
        messages = await messages_from_openai(chat)
    if all(message.role != "user" for message in messages):
        messages.insert(0, ChatMessageUser(content=task.prompt))
    expected = task.expected if isinstance(task.expected, list) else [task.expected]
    state = TaskState(
        ModelName(_MODEL),
        task.id,
        1,
        task.prompt,
        messages,
        Target([as_text(each) for each in (*expected, *task.aliases)]),
        task.choices,
        reply,
        metadata=task.vars["metadata"],
    )

    async def already_answered(state: TaskState, *_: Any, **__: Any) -> TaskState:
        return state

    if marks_choices:  # `choice` reads no text: it trusts the marks that this solver leaves.
        await multiple_choice(multiple_correct=len(expected) > 1)(state, already_answered)
    return state


def _verdict(name: str, score: object, key: str | None) -> Verdict:
    if score is None:
        return Verdict("unscored", SCORING_FAILED, explanation=f"`{name}` returned None")
    if not isinstance(score, Score):
        return machinery_error(
            "grader returned no score", f"`{name}` returned {reprlib.repr(score)}, not a Score"
        )
    value: object = score.value
    if isinstance(value, Mapping) and key in value:
        value = value[key]
    credit, explanation = _credit(value), score.explanation or ""
    if credit is not None and math.isnan(credit):
        return Verdict("unscored", score.reason or SCORING_FAILED, score.answer, explanation)
    if credit is None or not 0 <= credit <= 1:
        mend = "name its member with `key`" if isinstance(value, Mapping) else "give C, I, P, N, or 0 to 1"
        return machinery_error("grader returned no score", f"`{name}` gave {reprlib.repr(value)}; {mend}")
    return Verdict("correct" if credit == 1 else "incorrect", score.reason, score.answer, explanation, credit)


def _credit(value: Any) -> float | None:
    if isinstance(value, str):
        value = _CREDIT.get(value, _WORDS.get(value.lower(), value))
    try:
        return float(value)
    except (TypeError, ValueError):
        return None
