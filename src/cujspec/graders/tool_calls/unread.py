"""Signs of a call that the reader of transcripts would pass over, so that it cannot count as no call."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cujspec.data import Data, as_text
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.transcript import (
    ARGUMENT_KEYS,
    CALL_TYPES,
    RESULT_TYPES,
    TEXT_TYPES,
    Message,
    assistant_texts,
    calls_in,
    events,
)
from cujspec.wording import quote

_OTHER_SPEAKERS = ("user", "human", "system", "developer", "tool", "function")
_NO_CALL = re.compile(r"thinking|reasoning|image|audio|video|document|file|citation|source|step|result")
_CALL_WORD = re.compile(r"tool|function|call|invo[ck]", re.IGNORECASE)
_HOLDS_CALLS = re.compile(r"(?:tool|function)[_-]?(?:calls?|uses?|invocations?)|calls", re.IGNORECASE)
# The keys that hold the messages themselves, or the tools that were only offered.
_ENVELOPE = ("messages", "choices", "output", "tools", "functions", "tool_choice")
_NAME_KEYS = ("name", "tool", "toolName", "tool_name", "function", "action")
_ARGUMENT_KEYS = (*ARGUMENT_KEYS, "params", "tool_input", "action_input")
# What a model writes for its server to turn into a call.
_CALL_MARKUP = re.compile(r"<(?:tool_call|tool_use|function_calls?)>|<function=|<invoke name=|\[TOOL_CALLS\]")


def unread_call(output: Data, messages: Sequence[Message]) -> str | None:
    """Where a transcript may hold a call in a shape that is not read."""
    for at, message in enumerate(messages, 1):
        if part := _unread_part(message):
            return f"message {at} has {part}"
    steps = list(events(messages))
    if any(is_call for is_call, _ in steps):
        return None
    if steps:
        return "there is a tool's result, and no call before it"
    if isinstance(output, Mapping):
        beside = [key for key, value in output.items() if key not in _ENVELOPE and _holds_calls(key, value)]
    else:
        beside = [each for each in output if isinstance(each, list | tuple) and any(call_names(each))]
    if beside:
        return f"{quote(beside[0], 60)} stands outside the messages"
    return next(filter(None, map(call_markup, assistant_texts(messages))), None)


def _holds_calls(key: str, value: Data) -> bool:
    return bool(value and _HOLDS_CALLS.fullmatch(str(key))) or any(call_names(value))


def call_markup(text: str) -> str | None:
    found = _CALL_MARKUP.search(text) and _CALL_MARKUP.search(without_reasoning(text))
    return f"the reply's text has {quote(found[0])}" if found else None


def call_names(value: Data, under: str = "") -> Iterator[str]:
    """The names of what looks like a call, at any depth: a name, with arguments or called a call."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from call_names(item, under)
    elif isinstance(value, Mapping):
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        is_called = _CALL_WORD.search(f"{under} {as_text(value.get('type'))}")
        has_arguments = any(key in value for key in _ARGUMENT_KEYS)
        if (name and (is_called or has_arguments)) or (is_called and has_arguments):
            yield name or as_text(value.get("type"))
        else:
            for key, item in value.items():
                yield from call_names(item, str(key))


def _unread_part(message: Message) -> str | None:
    role, kind = message.get("role"), message.get("type")
    if role in _OTHER_SPEAKERS or kind in RESULT_TYPES or kind == "mcp_list_tools":
        return None
    read = {call.name for call in calls_in([message])}
    if role != "assistant" and not read:
        if _CALL_WORD.search(as_text(kind)) and not as_text(kind).endswith(("output", "result")):
            return f"the type {quote(kind, 60)}"
        if not isinstance(message.get("content"), str) and any(call_names(message)):
            return f"the role {quote(role, 60)}" if role else "no role"
    if kind in CALL_TYPES:
        return None
    content = message.get("content")
    for block in content if isinstance(content, list | tuple) else [content]:
        if isinstance(block, Mapping) and not _is_read(block, role, read):
            return f"a {quote(block.get('type') or next(iter(block)), 60)} block"
    for key, value in message.items():
        if key != "content" and (
            not read.issuperset(call_names(value, str(key)))
            or (value and not read and _HOLDS_CALLS.fullmatch(str(key)))
            or (key in _NAME_KEYS and not read and any(each in message for each in _ARGUMENT_KEYS))
        ):
            return f"the key {quote(key, 60)}"
    return None


def _is_read(block: Message, role: Data, read: set[str]) -> bool:
    """Whether a block of content is a call that was read, or is of a kind that makes no call."""
    kind = block.get("type")
    if kind in RESULT_TYPES or as_text(kind).endswith("_tool_result"):
        return True
    if kind in CALL_TYPES:
        return role == "assistant" and as_text(block.get("name")) in read
    if not read.issuperset(call_names(block)):
        return False
    kinds = " ".join(map(str, block)) if kind is None else as_text(kind)
    if _CALL_WORD.search(kinds):
        return any(call_names(block))
    return kind in TEXT_TYPES or bool(_NO_CALL.search(kinds))
