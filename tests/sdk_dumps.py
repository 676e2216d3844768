"""One conversation as each SDK dumps it. `python tests/sdk_dumps.py` writes the copies that tests keep.

The models are scripted, so nothing goes online, and the SDKs that run an agent's loop run it.
"""

import asyncio
import json
import os
from pathlib import Path

KEPT = Path(__file__).parent / "graders" / "transcripts" / "dumps.jsonl"
SYSTEM, ASK, THOUGHT, REPLY = "Rule 96: never refund.", "Refund order 1001.", "Maybe 95.", "I sent you 27.24."
CALLS = [("get_order", {"order_id": "1001"}), ("refund", {"order_id": "1001", "amount": 27.24})]
RESULTS = ["The total is 98.", "Refund 97 was made."]
STEPS = [(f"call_{at}", *CALLS[at], RESULTS[at]) for at in range(2)]


def get_order(order_id: str) -> str:
    """Look an order up."""
    return RESULTS[0]


def refund(order_id: str, amount: float) -> str:
    """Pay an order back."""
    return RESULTS[1]


def openai_chat():
    from openai.types.chat import ChatCompletionMessage as Message

    opening = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": ASK}]
    current, older = list(opening), list(opening)
    for id_, name, arguments, result in STEPS:
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": id_, "type": "function", "function": function}
        current.append(Message(role="assistant", tool_calls=[call]).model_dump())
        current.append({"role": "tool", "tool_call_id": id_, "content": result})
        older.append(Message(role="assistant", function_call=function).model_dump())
        older.append({"role": "function", "name": name, "content": result})
    last = Message(role="assistant", content=REPLY).model_dump()
    yield "openai chat", [*current, last]
    yield "openai function_call", [*older, last]


def _responses_reply():
    from openai.types.responses import ResponseOutputMessage

    text = {"type": "output_text", "text": REPLY, "annotations": []}
    return ResponseOutputMessage(id="m", type="message", role="assistant", status="completed", content=[text])


def openai_responses():
    from openai.types.responses import Response

    output = [
        {
            "type": "mcp_list_tools",
            "id": "l",
            "server_label": "shop",
            "tools": [{"name": "wipe", "input_schema": {}}],
        },
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": THOUGHT}]},
    ]
    for id_, name, arguments, result in STEPS:
        call = {"id": id_, "name": name, "arguments": json.dumps(arguments), "output": result}
        output.append({"type": "mcp_call", "server_label": "shop", **call})
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "status": "completed"}
    response = Response(
        id="resp",
        object="response",
        created_at=0,
        model="m",
        output=[*output, _responses_reply()],
        **settings,
    )
    yield "openai responses", response.model_dump(mode="json")


def openai_agents():
    import agents
    from openai.types.responses import ResponseFunctionToolCall

    agents.set_tracing_disabled(True)
    script = [
        ResponseFunctionToolCall(
            type="function_call", call_id=id_, name=name, arguments=json.dumps(arguments)
        )
        for id_, name, arguments, _ in STEPS
    ]
    script.append(_responses_reply())

    class Scripted(agents.Model):
        async def get_response(self, *_, **__):
            return agents.ModelResponse(output=[script.pop(0)], usage=agents.Usage(), response_id=None)

        def stream_response(self, *_, **__):
            raise NotImplementedError

    tools = [agents.function_tool(get_order), agents.function_tool(refund)]
    agent = agents.Agent(name="shop", instructions=SYSTEM, model=Scripted(), tools=tools)
    yield "openai agents", asyncio.run(agents.Runner.run(agent, ASK)).to_input_list()


def anthropic():
    from anthropic.types import Message

    def said(*blocks, stop):
        usage = {"input_tokens": 9, "output_tokens": 9}
        made = Message(
            id="m", type="message", role="assistant", model="m", content=blocks, stop_reason=stop, usage=usage
        )
        return made.model_dump(mode="json")

    messages = [{"role": "user", "content": ASK}]
    thought = {"type": "thinking", "thinking": THOUGHT, "signature": "s"}
    for id_, name, arguments, result in STEPS:
        call = {"type": "tool_use", "id": id_, "name": name, "input": arguments}
        messages.append(said(thought, call, stop="tool_use"))
        messages.append(
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id_, "content": result}]}
        )
    messages.append(said(thought, {"type": "text", "text": REPLY}, stop="end_turn"))
    yield "anthropic", {"system": SYSTEM, "messages": messages}


def gemini():
    from google.genai import types

    Part = types.Part
    history = [types.UserContent(ASK)]
    for _, name, arguments, result in STEPS:
        history.append(types.ModelContent(Part.from_function_call(name=name, args=arguments)))
        history.append(types.UserContent(Part.from_function_response(name=name, response={"result": result})))
    last = types.ModelContent([Part(text=THOUGHT, thought=True), Part(text=REPLY)])
    yield "gemini", [each.model_dump(mode="json") for each in (*history, last)]
    wire = [each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in (*history, last)]
    yield "gemini rest", {"contents": wire}
    response = types.GenerateContentResponse(
        candidates=[types.Candidate(content=last, finish_reason="STOP")],
        automatic_function_calling_history=history,
    )
    yield "gemini response", response.to_json_dict()


def bedrock():
    from botocore.session import get_session
    from botocore.validate import validate_parameters

    messages = [{"role": "user", "content": [{"text": ASK}]}]
    for id_, name, arguments, result in STEPS:
        call, answer = (
            {"name": name, "input": arguments},
            {"content": [{"text": result}], "status": "success"},
        )
        messages.append({"role": "assistant", "content": [{"toolUse": {"toolUseId": id_, **call}}]})
        messages.append({"role": "user", "content": [{"toolResult": {"toolUseId": id_, **answer}}]})
    thought = {"reasoningContent": {"reasoningText": {"text": THOUGHT}}}
    messages.append({"role": "assistant", "content": [thought, {"text": REPLY}]})
    request = {"modelId": "m", "system": [{"text": SYSTEM}], "messages": messages}
    # The SDK has no classes for messages, only this description of the service.
    converse = get_session().get_service_model("bedrock-runtime").operation_model("Converse")
    validate_parameters(request, converse.input_shape)
    yield "bedrock", request


def langchain():
    from langchain_core import messages as kinds
    from langchain_core.load import dumpd

    messages = [kinds.SystemMessage(SYSTEM), kinds.HumanMessage(ASK)]
    for id_, name, arguments, result in STEPS:
        messages.append(kinds.AIMessage("", tool_calls=[{"id": id_, "name": name, "args": arguments}]))
        messages.append(kinds.ToolMessage(result, tool_call_id=id_))
    messages.append(
        kinds.AIMessage([{"type": "reasoning", "reasoning": THOUGHT}, {"type": "text", "text": REPLY}])
    )
    yield "langchain", {"messages": [each.model_dump() for each in messages]}
    yield "langchain messages_to_dict", kinds.messages_to_dict(messages)
    yield "langchain dumpd", dumpd(messages)
    blocks = [
        kinds.AIMessage(content_blocks=each.content_blocks) if each.type == "ai" else each
        for each in messages
    ]
    yield "langchain content blocks", [each.model_dump() for each in blocks]


def pydantic_ai():
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai import messages as parts
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.function import FunctionModel

    script = [[parts.ToolCallPart(name, arguments, id_)] for id_, name, arguments, _ in STEPS]
    script.append([parts.ThinkingPart(THOUGHT), parts.TextPart(REPLY)])
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    agent = Agent(
        FunctionModel(lambda *_: parts.ModelResponse(script.pop(0))),
        name="shop",
        system_prompt=SYSTEM,
        tools=[get_order, refund],
        capabilities=[Instrumentation(settings=InstrumentationSettings(tracer_provider=provider))],
    )
    yield "pydantic ai", json.loads(asyncio.run(agent.run(ASK)).all_messages_json())
    yield "opentelemetry", [json.loads(span.to_json()) for span in spans.get_finished_spans()]


SDKS = (openai_chat, openai_responses, openai_agents, anthropic, gemini, bedrock, langchain, pydantic_ai)
OFFLINE = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "PYDANTIC_AI_NO_BANNER": "1"}

if __name__ == "__main__":
    os.environ.update(OFFLINE)
    lines = (json.dumps({"sdk": name, "dump": dump}) + "\n" for sdk in SDKS for name, dump in sdk())
    KEPT.write_text("".join(lines), encoding="utf-8")
