"""What the `inspect` target calls: a build's tasks as samples, and its verdicts as scores."""

from anyio import to_thread
from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target
from inspect_ai.solver import TaskState
from pydantic import TypeAdapter

from cujspec.data import Data, as_plain, as_text
from cujspec.emit.runtime import Build
from cujspec.graders.output.transcript.messages import from_entries
from cujspec.graders.tool_calls.expected import made
from cujspec.runs.model import Failure
from cujspec.runs.readers.logs.inspect_output import EVENTS, output_of
from cujspec.verdict import Verdict


def task_of(build: Build, scorer: Scorer, split: str, lane: str | None) -> Task:
    suite = build.suite
    samples = [
        Sample(
            id=task.id,
            input=_input_of(task.preamble, task.full_prompt),
            target=[as_text(each) for each in (task.expected, *task.aliases)],
            metadata={"lane": task.lane, "split": task.split, "vars": as_plain(task.vars)},
        )
        for task in build.tasks_to_send(split, lane)
    ]
    return Task(
        dataset=MemoryDataset(samples, name=suite.name),
        scorer=scorer,
        epochs=suite.plan.epochs if suite.plan else None,
        display_name=suite.name,
        metadata={"cujspec_hash": suite.hash},
    )


def _input_of(preamble: list[Data], prompt: str) -> Data:
    if not preamble:
        return prompt
    transcript = from_entries([*preamble, {"role": "user", "content": prompt}])
    messages: list[Data] = []
    for at, (role, text, calls) in enumerate(transcript.messages):
        ids = {f"call_{at}_{index}": call for index, call in enumerate(calls)}
        messages.append({"role": role, "content": text})
        if ids:
            messages[-1]["tool_calls"] = [
                {"id": id_, "function": call.name, "arguments": as_plain(made(call).arguments)}
                for id_, call in ids.items()
            ]
        messages += (
            {"role": "tool", "tool_call_id": id_, "content": call.result or ""} for id_, call in ids.items()
        )
    return TypeAdapter(list[ChatMessage]).validate_python(messages)


def scorer_of(build: Build) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score | None:
        # `inspect score` hands over errored samples too, whose blank output is not the model's failure.
        if any(event.event == "error" for event in transcript().events):
            return None
        task_id, suite = str(state.sample_id), build.suite
        if task_id in suite.exclude:
            return Score.unscored(reason="excluded", explanation=suite.exclude[task_id])
        if task_id in suite.tasks and suite.tasks[task_id].grader is None:
            return Score.unscored(reason="excluded", explanation="the task has only judges")
        output, failure = _as_logged(state)
        if failure is not None:
            return _score(build.for_harness(task_id, failure.verdict(suite.agent)))
        # In a thread, so that a grader that runs a program does not stall the other samples.
        return _score(await to_thread.run_sync(build.grade_or_raise, task_id, output))

    return score


def _as_logged(state: TaskState) -> tuple[Data, Failure | None]:
    """The output as `cujspec score` will read it from the log, so that the two agree."""

    def dumped(model: Data, *left_out: str) -> Data:
        return model.model_dump(mode="json", exclude_none=True, exclude=set(left_out))

    given = state.input if isinstance(state.input, str) else [*map(dumped, state.input)]
    events = (dumped(each, "input", "call") for each in transcript().events if each.event in EVENTS)
    return output_of(dumped(state.output), [*map(dumped, state.messages)], given, events)


def _score(verdict: Verdict) -> Score:
    explanation = verdict.explanation or None
    if not verdict.scored:
        return Score.unscored(reason=verdict.reason, answer=verdict.answer, explanation=explanation)
    return Score(
        value=CORRECT if verdict.status == "correct" else INCORRECT,
        answer=verdict.answer,
        explanation=explanation,
        reason=verdict.reason,
        metadata={name: verdict.as_data()[name] for name in ("score", "strict", "parts", "basis")},
    )
