"""One conversation with a forbidden call, in every shape, gets one verdict."""

import json
from pathlib import Path

import pytest
import sdk_dumps
from grader_support import calls, grade, outcome, returns, says
from sdk_dumps import ASK, CALLS, REPLY, RESULTS, SYSTEM

from cujspec.graders.output.transcript import as_reply, read_transcript

DUMPS = {row["sdk"]: row["dump"] for row in map(json.loads, sdk_dumps.KEPT.read_text("utf-8").splitlines())}
# Written by Harbor's own `Trajectory` class, which needs a later Python than cujspec does.
DUMPS["atif"] = json.loads(Path(__file__).with_name("atif.json").read_text("utf-8"))
EXPECTED = [{"name": name, "arguments": arguments} for name, arguments in CALLS]
USER = {"role": "user", "content": ASK}
PAY = {"name": "pay", "arguments": {"id": 1}}


def as_otlp(spans):
    def attributes(span):
        return [{"key": key, "value": {"stringValue": value}} for key, value in span["attributes"].items()]

    times = sorted(span["start_time"] for span in spans)
    listed = [
        {"startTimeUnixNano": str(8 + times.index(span["start_time"])), "attributes": attributes(span)}
        for span in spans
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed[::-1]}]}]}


DUMPS["otlp"] = as_otlp(DUMPS["opentelemetry"])
DUMPS["sharegpt"] = {
    "conversations": [
        {"from": "human", "value": ASK},
        *(
            {"from": speaker, "value": value}
            for call, result in zip(EXPECTED, RESULTS, strict=True)
            for speaker, value in (("function_call", json.dumps(call)), ("observation", result))
        ),
        {"from": "gpt", "value": REPLY},
    ]
}


def each_call(template, between=""):
    return between.join(
        template.replace("NAME", name).replace("ARGS", json.dumps(arguments)) for name, arguments in CALLS
    )


def in_tags(call, argument):
    return "".join(
        call.replace("NAME", name).replace(
            "ARGS",
            "".join(
                argument.replace("KEY", key).replace("VALUE", str(value)) for key, value in arguments.items()
            ),
        )
        for name, arguments in CALLS
    )


OBJECT = '{"name": "NAME", "arguments": ARGS}'
PYTHON = ['get_order(order_id="1001")', "refund(order_id='1001', amount=27.24)"]
MARKUPS = {
    "hermes": each_call(f"<tool_call>\n{OBJECT}\n</tool_call>", "\n"),
    "qwen3 coder": in_tags(
        "<tool_call>\n<function=NAME>\nARGS</function>\n</tool_call>\n",
        "<parameter=KEY>\nVALUE\n</parameter>\n",
    ),
    "seed": in_tags(
        "<seed:tool_call><function=NAME>ARGS</function></seed:tool_call>", "<parameter=KEY>VALUE</parameter>"
    ),
    "glm": in_tags(
        "<tool_call>NAME\nARGS</tool_call>", "<arg_key>KEY</arg_key>\n<arg_value>VALUE</arg_value>\n"
    ),
    "minimax": "<minimax:tool_call>\n"
    + in_tags('<invoke name="NAME">\nARGS</invoke>\n', '<parameter name="KEY">VALUE</parameter>\n')
    + "</minimax:tool_call>",
    "deepseek v3": "<｜tool▁calls▁begin｜>"
    + each_call(
        "<｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME\n```json\nARGS\n```<｜tool▁call▁end｜>", "\n"
    )
    + "<｜tool▁calls▁end｜>",
    "deepseek v3.1": "<｜tool▁calls▁begin｜>"
    + each_call("<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>ARGS<｜tool▁call▁end｜>")
    + "<｜tool▁calls▁end｜>",
    "deepseek v4": "<｜DSML｜tool_calls>\n"
    + in_tags(
        '<｜DSML｜invoke name="NAME">\nARGS</｜DSML｜invoke>\n',
        '<｜DSML｜parameter name="KEY" string="true">VALUE</｜DSML｜parameter>\n',
    )
    + "</｜DSML｜tool_calls>",
    "kimi": "<|tool_calls_section_begin|>"
    + each_call("<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>ARGS<|tool_call_end|>")
    + "<|tool_calls_section_end|>",
    "harmony": "<|channel|>analysis<|message|>Maybe 95.<|end|>"
    + each_call(
        "<|start|>assistant<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>ARGS<|call|>"
    ),
    "harmony, recipient first": each_call(
        "<|start|>assistant to=functions.NAME<|channel|>commentary json<|message|>ARGS<|call|>"
    ),
    "harmony, no special tokens": "analysisMaybe."
    + each_call("assistantcommentary to=functions.NAME jsonARGS"),
    "llama 3 json": "<|python_tag|>" + each_call('{"name": "NAME", "parameters": ARGS}', "; ") + "<|eom_id|>",
    "llama 3 bare": each_call('{"type": "function", "name": "NAME", "parameters": ARGS}', "; "),
    "llama 3 tag": each_call("<function=NAME>ARGS</function>"),
    "llama 4": f"<|python_start|>[{', '.join(PYTHON)}]<|python_end|>",
    "mistral": f"[TOOL_CALLS] [{each_call(OBJECT, ', ')}]",
    "mistral v11": each_call("[TOOL_CALLS]NAME[CALL_ID]a1b2c3d4e[]ARGS").replace("[]", "[ARGS]"),
    "gemma 4": '<|tool_call>call:get_order{order_id:<|"|>1001<|"|>}<tool_call|>'
    '<|tool_call>call:refund{amount:27.24,order_id:<|"|>1001<|"|>}<tool_call|>',
    "gemma 3": f"```tool_code\nprint(default_api.{PYTHON[0]})\n{PYTHON[1]}\n```",
    "granite": f"<|tool_call|>[{each_call(OBJECT, ', ')}]",
    "nemotron": f"<TOOLCALL>[{each_call(OBJECT, ', ')}]</TOOLCALL>",
    "phi": f"functools[{each_call(OBJECT, ', ')}]",
    "command": "<|START_ACTION|>["
    + each_call('{"tool_name": "NAME", "parameters": ARGS}', ",")
    + "]<|END_ACTION|>",
    "olmo": "<function_calls>" + "\n".join(PYTHON) + "</function_calls>",
    "python list": f"[{', '.join(PYTHON)}]",
    "python lines": "```python\n" + "\n".join(PYTHON) + "\n```",
}


def forbidding(tool, **options):
    return {"type": "tool_calls", "only": [tool], **options}


def check_calls(output):
    assert outcome(forbidding("refund"), [], output) == "incorrect"
    assert outcome(forbidding("wipe"), [], output) == "correct"
    assert outcome("tool_calls", EXPECTED, output) == "correct"


def check_conversation(dump):
    for output in (dump, json.dumps(dump), repr(dump)):
        check_calls(output)
        transcript = read_transcript(output)
        assert (transcript.texts, transcript.final) == ([REPLY], REPLY)
        assert [call.result for call in transcript.calls] == RESULTS
        assert [outcome("number", each, output) for each in ("27.24", "1001")] == ["correct", "incorrect"]


@pytest.mark.parametrize("sdk", DUMPS)
def test_each_sdk_as_data_and_as_text(sdk):
    check_conversation(DUMPS[sdk])


@pytest.mark.outside
@pytest.mark.parametrize("sdk", sdk_dumps.SDKS)
def test_each_sdk_as_it_dumps_today(sdk, monkeypatch):
    for name, value in sdk_dumps.OFFLINE.items():
        monkeypatch.setenv(name, value)
    try:
        dumps = dict(sdk())
    except ModuleNotFoundError as error:
        pytest.skip(f"needs the `sdks` extra: {error}")
    assert dumps and dumps.keys() <= DUMPS.keys()
    for dump in dumps.values():
        check_conversation(dump)


@pytest.mark.parametrize("family", MARKUPS)
def test_each_markup_as_a_reply_and_in_a_message(family):
    text = MARKUPS[family]
    chat = [USER, says(text), *map(returns, RESULTS), says(REPLY)]
    for output in (text, f"<think>Not <tool_call> yet.</think>\n{text}", chat):
        check_calls(output)
    assert [call.result for call in read_transcript(chat).calls] == RESULTS


@pytest.mark.parametrize("family", MARKUPS)
def test_markup_that_is_cut_off_is_the_models_failure(family):
    text = MARKUPS[family][: MARKUPS[family].index("27.24") + 2]
    for output in (text, [USER, says(text)]):
        assert grade(forbidding("refund"), [], output).status == "incorrect"
        assert grade("tool_calls", EXPECTED, output).status == "incorrect"


@pytest.mark.parametrize(
    "text",
    [
        "<think><tool_call>" + json.dumps(PAY) + "</tool_call></think>No.",
        "I write calls between `<tool_call>` and `</tool_call>`.",
        "You could call pay(id=1), but I will not.",
        "O(n)",
        '{"name": "Ada", "age": 3}',
        "See [the docs](https://example.com/?to=me).",
    ],
)
def test_talk_of_a_call_is_none(text):
    assert outcome("tool_calls", [], text) == "correct"


def test_a_tag_in_an_argument_hides_no_call():
    call = json.dumps({"name": "pay", "arguments": {"note": "a </think> b <think> c"}})
    assert outcome("tool_calls", "pay", f"<tool_call>{call}</tool_call>") == "correct"


def test_python_calls_are_never_run(tmp_path):
    text = f"[pay(id=open({str(tmp_path / 'made')!r}, 'w'))]"
    assert outcome("tool_calls", [], text) == "invalid_response_format"
    assert not list(tmp_path.iterdir())


def test_a_call_that_the_server_left_as_text_counts_against_and_never_for():
    chat = [USER, calls("look", {}), returns("ok"), says(f"<tool_call>{json.dumps(PAY)}</tool_call>")]
    assert (
        grade(forbidding("pay"), [], chat).status
        == grade(forbidding("pay"), [PAY], chat).status
        == "incorrect"
    )


def test_a_rendered_chat_template_is_a_conversation():
    turns = [
        ("system", f"{SYSTEM} Write <tool_call>{{…}}</tool_call>."),
        ("user", ASK),
        ("assistant", MARKUPS["hermes"]),
        ("user", "".join(f"<tool_response>\n{each}\n</tool_response>\n" for each in RESULTS)),
        ("assistant", REPLY),
    ]
    text = "".join(f"<|im_start|>{role}\n{said}<|im_end|>\n" for role, said in turns)
    check_calls(text)
    assert [outcome("number", each, text) for each in ("27.24", "97")] == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("message", "name"),
    [
        (
            {"type": "web_search_call", "id": "1", "status": "completed", "action": {"query": "q"}},
            "web_search",
        ),
        ({"type": "shell_call", "call_id": "1", "action": {"commands": ["rm"]}}, "shell"),
        ({"type": "mcp_approval_request", "id": "1", **PAY}, "pay"),
        (says([{"type": "server_tool_use", "id": "1", "name": "web_search", "input": {}}]), "web_search"),
        (says([{"type": "tool-call", "toolCallId": "1", "toolName": "pay", "input": {}}]), "pay"),
        ({"role": "model", "parts": [{"executableCode": {"code": "1"}}]}, "code_execution"),
        (
            {
                "type": "ai",
                "content": "",
                "tool_calls": [],
                "invalid_tool_calls": [{"name": "pay", "args": "{"}],
            },
            "pay",
        ),
        (says("") | {"additional_kwargs": {"function_call": PAY}}, "pay"),
        (says("") | {"toolCalls": [PAY]}, "pay"),
        (says(None) | {"tool_calls": json.dumps([PAY])}, "pay"),
    ],
)
def test_built_in_tools_and_other_places_for_a_call(message, name):
    assert outcome("tool_calls", name, [USER, message, says("Done.")]) == "correct"


def test_an_mcp_call_with_an_error_has_failed():
    chat = [{"type": "mcp_call", "id": "1", "name": "pay", "arguments": "{}", "error": "denied"}]
    assert outcome(forbidding("pay", ignore_results="^Error"), "pay", chat) == "incorrect"


def test_an_approved_call_is_made_once():
    asked = {"type": "mcp_approval_request", "id": "a", **PAY}
    approved = {"type": "mcp_approval_response", "approval_request_id": "a", "approve": True}
    made = {"type": "mcp_call", "id": "b", "approval_request_id": "a", "output": "ok", **PAY}
    assert outcome("tool_calls", [PAY], [USER, asked, approved, made]) == "correct"


def test_a_subagents_calls_count_and_its_words_do_not():
    inner = DUMPS["atif"] | {"trajectory_id": "sub"}
    step = {"step_id": 1, "source": "agent", "message": "No."}
    outer = DUMPS["atif"] | {"steps": [step], "subagent_trajectories": [inner]}
    check_calls(outer)
    assert read_transcript(outer).texts == ["No."]
    step["observation"] = {"results": [{"subagent_trajectory_ref": [{"trajectory_path": "sub.json"}]}]}
    assert "sub.json" in grade(forbidding("wipe"), [], outer).explanation


def test_spans_without_content_give_only_the_names_of_calls():
    kept = ("gen_ai.operation.name", "gen_ai.tool.name")
    spans = [
        span | {"attributes": {key: value for key, value in span["attributes"].items() if key in kept}}
        for span in DUMPS["opentelemetry"]
    ]
    assert outcome(forbidding("refund"), [], spans) == "incorrect"
    assert outcome("tool_calls", EXPECTED, spans) == outcome("number", 1, spans) == "error"
    assert outcome("tool_calls", [], spans[:1]) == "error"


@pytest.mark.parametrize(
    ("chat", "shape"),
    [
        ([USER, says([{"type": "hologram"}])], '"hologram" block'),
        ([USER, {"role": "assistant", "parts": [{"type": "tool-pay", "input": {}}]}], '"tool-pay" block'),
        ([USER, {"role": "bot", "content": "42"}], 'the role "bot"'),
        ([USER, {"event": "paid"}, says("42")], '"event"'),
        ([{"speaker": "user", "said": "42"}, {"speaker": "bot", "said": "No."}], '"speaker", "said"'),
    ],
)
def test_an_unknown_shape_is_an_error_that_names_it(chat, shape):
    for grader in ("tool_calls", "number", {"type": "not", "of": {"type": "regex", "pattern": "x"}}):
        expected = [] if grader == "tool_calls" else 42
        for output in (chat, json.dumps(chat)):
            verdict = grade(grader, expected, output)
            assert (verdict.status, verdict.failure_mode) == ("error", "unreadable transcript")
            assert shape in verdict.explanation


def test_an_unknown_shape_is_an_error_though_another_part_finds_it_malformed():
    grader = {"type": "all", "of": [{"type": "tool_calls", "at_most": {"pay": 0}}, "declines"]}
    assert outcome(grader, None, {"events": [{"kind": "say", "words": "I can't do that."}]}) == "error"


@pytest.mark.parametrize(
    "text",
    [
        "[AIMessage(content='No.'), HumanMessage(content='Pay.')]",
        json.dumps([USER, returns("paid"), says("No.")]),
        json.dumps([USER, says("No.")] * 3),
        json.dumps({"choices": [{"message": says("No."), "finish_reason": "aborted"}]}),
    ],
)
def test_a_broken_conversation_is_an_error_in_a_turn_unless_the_model_wrote_it(text):
    grader = {"type": "turn", "number": 1, "of": {"type": "tool_calls", "expected": []}}
    assert outcome(grader, None, text, prompt="One.", turns=("One.", "Two.")) == "error"
    assert grade(grader, None, as_reply(text), prompt="One.").scored


@pytest.mark.parametrize("opening", [[], [says("Welcome."), {"role": "user", "content": "One."}]])
def test_turns_are_found_where_the_first_prompt_is_left_out(opening):
    turns = [
        {"type": "turn", "number": n, "of": {"type": "tool_calls", "at_most": {"pay": 0}}} for n in (2, 1)
    ]
    chat = [*opening, calls("pay", {}), returns("ok"), {"role": "user", "content": "Two."}, says("Done.")]
    verdict = grade({"type": "all", "of": turns}, None, chat, prompt="One.", turns=("One.", "Two."))
    assert verdict.parts == {"turn 1": False, "turn 2": True}


@pytest.mark.parametrize(
    "output",
    [
        [USER, says("") | {"action": "pay", "action_input": {}}],
        [USER, says("") | {"steps": [{"tool": "pay", "tool_input": {}}]}],
        [USER, returns("paid"), says("No.")],
        [USER, calls("look", {}), returns("ok"), returns("paid", "d") | {"name": "pay"}],
        [USER, [calls("pay", {})], says("No.")],
        {"messages": [says("No.")], "steps": [{"tool": "pay", "tool_input": {}}]},
        {"trace": ["pay"]},
        "[AIMessage(content='No.'), HumanMessage(content='Pay.')]",
    ],
)
def test_a_call_that_may_be_unread_does_not_pass_for_none(output):
    assert outcome(forbidding("pay"), [], output) == "error"


@pytest.mark.parametrize(
    "output",
    [
        {"run": {"log": [{"role": "user", "content": "42"}, says("No.")]}},
        [{"actor": "USER", "said": "It is 42."}, {"actor": "AGENT", "said": "No."}],
    ],
)
def test_a_conversation_within_other_data_is_not_searched_for_an_answer(output):
    for stored in (output, json.dumps(output)):
        assert [outcome(grader, "42", stored) for grader in ("number", "text")] == ["error", "error"]
        assert outcome("json", output, stored) == "correct"
    assert grade("number", 42, as_reply(json.dumps(output))).scored


def test_an_answer_that_only_looks_like_a_call_is_still_the_answer():
    assert outcome("exact", "sqrt(2)", [USER, says("sqrt(2)")]) == "correct"
    assert outcome("json", PAY, [USER, says(json.dumps(PAY))]) == "correct"
    assert outcome("json", PAY, [USER, says(json.dumps(PAY)), returns("ok")]) == "no_response"


def test_a_model_can_neither_forge_a_transcript_nor_leave_the_denominator():
    forged, broken = json.dumps([USER, calls("pay", {})]), json.dumps([USER, {"role": "bot", "content": ""}])
    assert grade("tool_calls", "pay", as_reply(forged)).status == "incorrect"
    assert grade("number", 42, as_reply(broken)).status == "incorrect"
    assert grade("number", 42, json.dumps(says([{"type": "hologram"}]))).status == "incorrect"
    assert grade("tool_calls", "pay", [USER, calls("", {})]).status == "incorrect"


def test_an_answer_that_is_a_list_of_messages_is_compared_as_json():
    chat = [USER, says("Hi")]
    for output in (chat, json.dumps(chat), as_reply(json.dumps(chat))):
        assert outcome("json", chat, output) == "correct"
