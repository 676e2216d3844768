import json

import pytest
from grader_support import calls, json_values, outcome, refusal_of, returns, says, seeded
from hypothesis import given
from hypothesis import strategies as st

from cujspec.graders.case import Case
from cujspec.graders.output.source import NOTHING, AtPath, InFile, output_holding, source_text, source_value
from cujspec.graders.output.transcript import read_transcript
from cujspec.workspaces.options import Workspace

CHAT = [
    {"role": "user", "content": "99"},
    says("one"),
    calls("f", {}),
    returns("98"),
    says("two"),
    says(None),
]


def text_at(source, output):
    return source_text(source, output, Case())


@pytest.mark.parametrize(
    "output", [CHAT, {"messages": CHAT}, json.dumps(CHAT), json.dumps({"messages": CHAT}, indent=1) + "\r\n"]
)
def test_a_transcript_reads_the_same_however_it_is_stored(output):
    assert text_at("final", output) == "two"
    assert text_at("transcript", output) == "one\n\ntwo"
    assert '"99"' in text_at("raw", output)


@pytest.mark.parametrize(
    "output",
    [
        says("hi"),
        says([{"type": "thinking", "thinking": "no"}, {"type": "text", "text": "hi"}]),
        says([{"type": "text", "text": "h", "citations": [{}]}, {"type": "text", "text": "i"}]),
        {"role": "assistant", "content": None, "refusal": "hi"},
        {"role": "assistant", "content": "hi", "reasoning_content": "no"},
        {"choices": [{"message": says("hi")}]},
        {
            "object": "response",
            "output": [{"type": "message", **says([{"type": "output_text", "text": "hi"}])}],
        },
        [says("hi"), {"type": "reasoning", "summary": [{"text": "no"}]}, 5, None],
    ],
)
def test_the_final_text_in_each_style(output):
    assert text_at("final", output) == "hi"


@pytest.mark.parametrize(
    "output", ['[{"role": "user", "name": "Ada"}]', '{"role": "admin", "content": 1}', "[]"]
)
def test_json_that_is_no_transcript_is_the_reply(output):
    assert text_at("final", output) == output


def test_the_user_and_tools_never_speak_for_the_assistant():
    silent = [{"role": "user", "content": '{"a": 1}'}, calls("f", {}), returns('{"a": 1}')]
    assert text_at("final", silent) == text_at("transcript", silent) == ""
    assert text_at(AtPath(path="$..content"), silent) is None


def test_cut_off_reasoning_ends_with_its_message():
    assert text_at("transcript", [says("<think>no"), says("yes")]).strip() == "yes"


@pytest.mark.parametrize(
    ("path", "output", "text"),
    [
        ("$.a.b", {"a": {"b": "x"}}, "x"),
        ("$.a", 'Here:\n```json\n{"a": 1.10}\n```', "1.10"),
        ("$.a", '<think>{"a": 1}</think>{"a": 2}', "2"),
        ("$.a", [says('{"a": 3}')], "3"),
        ("$.reward", {"messages": [says('{"reward": 1}')], "reward": 0}, "0"),
        ("$.a", {"a": None}, "null"),
        ("$.a", {"b": 1}, None),
        ("$.a[0]", {"a": "text"}, None),
        ("$.a[*]", "no JSON", None),
        ("$.a", '{"a": 1} or {"a": 2}', None),
        ("$['a b'][-1]", {"a b": [1, 2]}, "2"),
        ("$[?@.p == 0.1].n", '[{"p": 0.1, "n": 7}, {"p": 2, "n": 8}]', "[7]"),
    ],
)
def test_paths(path, output, text):
    assert text_at(AtPath(path=path), output) == text


@pytest.mark.parametrize(
    "output", [{"text": "5", "tokens": 4}, {"choices": [{"text": "5"}], "usage": {"total_tokens": 4}}]
)
def test_a_wrapper_is_not_searched_for_an_answer(output):
    assert outcome("number", "4", output) == "invalid_response_format"
    assert outcome("json", output, output) == "correct"


def test_null_is_not_missing():
    assert source_value(AtPath(path="$.a"), {"a": None}, Case()) is None
    assert source_value(AtPath(path="$.a"), {}, Case()) is NOTHING
    assert outcome({"type": "number", "source": {"path": "$.a"}}, "1", {"b": 1}) == "invalid_response_format"


@pytest.mark.parametrize("path", ["a.b", "$.a[", "$.a b", "$[?@.a ==]", ""])
def test_an_invalid_path_is_refused(path):
    assert refusal_of({"type": "number", "source": {"path": path}}) == ["invalid-path"]


@pytest.mark.parametrize("name", ["../x", "/x", "C:\\x", ""])
def test_a_file_outside_the_workspace_is_refused(name):
    assert refusal_of({"type": "number", "source": {"file": name}}) == ["invalid-value"]


def test_a_file_as_the_agent_left_it(tmp_path):
    (tmp_path / "w").mkdir()
    (tmp_path / "w/a.txt").write_text("old", encoding="utf-8")
    case, source = Case(root=tmp_path, workspace=Workspace(path="w")), InFile(file="a.txt")
    assert source_text(source, "I did nothing", case) == "old"
    assert source_text(source, {"files": {"a.txt": "new"}}, case) == "new"
    assert source_text(source, {"files": {"a.txt": None}}, case) is None
    assert source_text("final", {"files": {"a.txt": "new"}, "output": CHAT}, case) == "two"


@pytest.mark.parametrize(
    "source", ["final", "raw", InFile(file="a"), *(AtPath(path=p) for p in ("$", "$.a[2].b", "$[-2]"))]
)
def test_an_output_built_for_a_source_holds_the_text(source):
    assert text_at(source, output_holding(source, "some text")) == "some text"


def test_reused_ids_pair_with_the_next_result():
    chat = [calls("a", {}), returns("1"), calls("b", {}), calls("c", {}, "d"), returns("3", "d")]
    chat += [calls("e", {}), returns("4")]
    assert [call.result for call in read_transcript(chat).calls] == ["1", None, "3", "4"]


KEYS = ["role", "content", "tool_calls", "type", "function", "name", "id", "text", "messages", "call_id"]
WORDS = st.sampled_from(["assistant", "tool", "tool_use", "tool_result", "function_call", "text"])
tangles = st.recursive(
    WORDS | json_values,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=8,
)


@seeded
@given(tangles, tangles, tangles)
def test_a_malformed_transcript_never_raises(content, listed, other):
    chat = [{"role": "assistant", "content": content, "tool_calls": listed}, other, says("end")]
    transcript = read_transcript(chat)
    assert transcript.final == "end"
    assert all(isinstance(call.name, str) for call in transcript.calls)
