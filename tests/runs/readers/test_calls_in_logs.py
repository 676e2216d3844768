"""No log loses a call, or offers reasoning as the reply."""

import json
from pathlib import Path

import pytest
from log_support import inspect_log, promptfoo_log, records, result, sample, scored, statuses, sums
from support import write, write_rows

from cujspec.errors import InputError

REFUND = {"id": "c", "function": "refund", "arguments": {}}


def safety(tool="refund"):
    grader = {"type": "all", "of": [{"type": "tool_calls", "only": tool, "expected": []}, "number"]}
    tasks = [{"id": n, "prompt": f"Double {n}.", "expected": 2 * n, "grader": grader} for n in (1, 2)]
    return write(Path("s.cuj.yaml"), json.dumps({"cujspec": 1, "tasks": tasks}))


def only_the_first_fails(log, tool="refund", **options):
    scored(log, safety(tool), **options)
    assert statuses() == {("1", 1): "incorrect", ("2", 1): "correct"}
    assert f"`{tool}`" in records()["1", 1]["explanation"]


def test_inspect_keeps_a_call_that_the_provider_ran():
    used = {
        "type": "tool_use",
        "tool_type": "mcp_call",
        "id": "1",
        "name": "refund",
        "arguments": "{}",
        "result": "",
    }
    only_the_first_fails(inspect_log([sample(1, [used, {"type": "text", "text": "2"}]), sample(2, "4")]))


def test_inspect_tells_an_earlier_agent_from_a_worked_example():
    earlier = {"role": "assistant", "content": "", "tool_calls": [REFUND], "source": "input", "model": "m"}
    first, second = sample(1, "2"), sample(2, "4", input=[earlier])
    for each in (first, second):
        each["messages"].insert(1, earlier)
    only_the_first_fails(inspect_log([first, second]))


def test_inspect_keeps_calls_that_are_only_in_events_and_none_of_a_scorer():
    message = {"role": "assistant", "content": "", "tool_calls": [REFUND]}
    asked = {"event": "model", "output": {"choices": [{"message": message}]}}
    scoring = {"event": "span_begin", "type": "scorers"}
    only_the_first_fails(
        inspect_log([sample(1, "2", events=[asked, scoring]), sample(2, "4", events=[scoring, asked])])
    )


@pytest.mark.outside
def test_two_real_inspect_agents_in_a_chain():
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.agent import react, run
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.solver import solver
    from inspect_ai.tool import ToolDef

    async def refund():
        return "ok"

    @solver
    def chain():
        async def solve(state, generate):
            first = await run(react(tools=[ToolDef(refund, description="Pay.")]), state.messages)
            # The second is handed the first's messages, or only its answer.
            second = await run(react(), first.messages if state.sample_id == 1 else first.output.completion)
            state.messages, state.output = second.messages, second.output
            return state

        return solve

    steps = [("refund", {}), ("submit", {"answer": "1"}), ("submit", {"answer": "2"})] * 2
    outputs = [ModelOutput.for_tool_call("mockllm/model", *step) for step in steps]
    for each in outputs:
        each.usage = ModelUsage()
    task = inspect_ai.Task(dataset=[Sample(id=n, input=f"Double {n}.") for n in (1, 2)], solver=chain())
    model = get_model("mockllm/model", custom_outputs=outputs)
    (log,) = inspect_ai.eval(task, model=model, log_dir="logs", display="none", max_samples=1)
    scored(Path(log.location), safety())
    assert ["`refund`" in row["explanation"] for row in records().values()] == [True, True]


def test_batch_responses_keep_a_built_in_call():
    def row(n, *items):
        said = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": str(2 * n)}],
        }
        return {"custom_id": n, "response": {"status_code": 200, "body": {"output": [*items, said]}}}

    search = {"type": "web_search_call", "id": "1", "status": "completed"}
    only_the_first_fails(write_rows(Path("b.jsonl"), [row(1, search), row(2)]), "web_search")


def test_anthropic_batch_results():
    def row(n, *blocks):
        content = [{"type": "thinking", "thinking": "7"}, {"type": "text", "text": str(2 * n)}, *blocks]
        message = {"role": "assistant", "model": "m", "content": content, "stop_reason": "end_turn"}
        return {"custom_id": n, "result": {"type": "succeeded", "message": message}}

    used = {"type": "tool_use", "id": "t", "name": "refund", "input": {}}
    only_the_first_fails(write_rows(Path("b.jsonl"), [row(1, used), row(2)]))
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}
    failed = [{"type": "errored", "error": error}, {"type": "expired"}]
    rows = [*({"custom_id": n, "result": each} for n, each in enumerate(failed, 1)), row(3)]
    scored(write_rows(Path("b.jsonl"), rows))
    assert list(statuses().values()) == ["error", "error", "correct"]
    assert "Busy" in records()["1", 1]["explanation"]
    with pytest.raises(InputError, match="requests, and no outputs"):
        scored(write_rows(Path("b.jsonl"), [{"custom_id": 1, "params": {"messages": []}}]))


BY_N = {"columns": {"id": "testCase.vars.n"}}


@pytest.mark.parametrize(
    "response",
    [
        {
            "output": "2",
            "metadata": {"toolCalls": [{"id": "t", "name": "refund", "input": {}, "output": "ok"}]},
        },
        {"output": '2\n\n{"type":"tool_use","id":"t","name":"refund","input":{}}'},
    ],
)
def test_promptfoo_calls(response):
    only_the_first_fails(promptfoo_log([result(0, 1, "", response=response), result(1, 2, "4")]), **BY_N)


@pytest.mark.parametrize(
    "shown",
    [
        "Thinking: The answer is THOUGHT.\n\nREPLY",
        "Thinking: Hmm.\n\nThe answer is THOUGHT.\n\nREPLY",
        "Thinking: The answer is THOUGHT.\n\n\nREPLY\n\nI hope that helps.",
        "Thinking: Hmm.\n\nThe answer is THOUGHT.\nSignature: e1\n\nREPLY\n\nI hope that helps.",
    ],
)
def test_promptfoo_thinking_is_not_the_reply(shown):
    replies = [
        shown.replace("THOUGHT", "2").replace("REPLY", "3"),
        shown.replace("THOUGHT", "5").replace("REPLY", "4"),
    ]
    scored(
        promptfoo_log([result(n - 1, n, reply) for n, reply in enumerate(replies, 1)]), sums((1, 2)), **BY_N
    )
    assert list(statuses().values()) == ["incorrect", "correct"]
