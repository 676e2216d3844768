"""Chat transcripts, in OpenAI's and Anthropic's styles: what the assistant said, and the calls it made.

A transcript is a model's work as much as a reply is, so nothing in here raises on a malformed one.
"""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from cujspec.data import Data, as_text, from_json
from cujspec.graders.output.python_repr import repr_as_json

Message: TypeAlias = Mapping[str, Data]

# Tuples, not sets: what is looked up in them may be unhashable.
_ROLES = ("assistant", "user", "tool", "system", "developer", "function")
_BODIES = ("content", "tool_calls", "function_call", "refusal")
CALL_TYPES = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call", "mcp_call")
RESULT_TYPES = ("tool_result", "mcp_tool_result", "function_call_output", "custom_tool_call_output")
TEXT_TYPES = ("text", "output_text", "input_text", "refusal", None)
ARGUMENT_KEYS = ("arguments", "input", "args", "kwargs", "parameters")
_MESSAGE_KEY = re.compile(r"""["'](?:role|type)["']""")
# How a list of messages opens, as data or as a library's objects.
_OPENS_TRANSCRIPT = re.compile(
    r"""\s*+(?:\{\s*+["']messages["']:\s*+)?\[\s*+(?:\w{0,40}Message\w{0,40}+\(\w++=|\{"""
    rf"""(?=.*?["']role["']:\s*+["'](?:{"|".join(_ROLES)})["'])(?=.*?["']content["']:))""",
    re.DOTALL,
)


class Call(NamedTuple):
    name: str
    arguments: Data  # As the transcript has them: data, or JSON text.
    result: str | None = None
    is_error: bool = False


def messages_in(output: Data) -> Sequence[Message] | None:
    """The messages of an output that is a transcript, or None for any other output.

    One that is cut off or cannot be read has no messages: as prose, it would pass on the user's words.
    """
    if isinstance(output, str):
        if not output.lstrip().startswith(("[", "{")):
            return None
        text, output = output, transcript_data(output)
        if output is None:
            return [] if _OPENS_TRANSCRIPT.match(text) else None
    if isinstance(output, Mapping):
        output = _unwrapped(output)
    if isinstance(output, list | tuple) and any(map(_is_message, output)):
        return [each for each in output if isinstance(each, Mapping)]
    return None


def transcript_data(text: str) -> Data:
    """What a text that may hold messages spells, as JSON or as Python prints it. Otherwise None."""
    if _MESSAGE_KEY.search(text):
        with suppress(ValueError):
            return from_json(text)
        with suppress(ValueError):
            return from_json(repr_as_json(text))
    return None


def _unwrapped(output: Message) -> Data:
    if _is_message(output):
        return [output]
    if output.get("object") == "response":
        return output.get("output")
    if choices := _mappings(output.get("choices")):
        return [choices[0].get("message")]
    return output.get("messages")


def _is_message(item: Data) -> bool:
    if not isinstance(item, Mapping):
        return False
    if item.get("role") in _ROLES:
        return any(key in item for key in _BODIES)
    kind = item.get("type")
    return (
        (kind in CALL_TYPES and "name" in item)
        or (kind in RESULT_TYPES and "call_id" in item)
        or (kind == "reasoning" and "summary" in item)
    )


def _mappings(value: Data) -> list[Message]:
    items = value if isinstance(value, list | tuple) else [value]
    return [each for each in items if isinstance(each, Mapping)]


def _text_of(content: Data) -> str:
    """The text of a message's content. Thinking blocks, images and calls are not text."""
    if not isinstance(content, list | tuple | Mapping):
        return as_text(content)
    texts = []
    for block in [content] if isinstance(content, Mapping) else content:
        if isinstance(block, Mapping) and block.get("type") in TEXT_TYPES:
            block = block.get("text", block.get("refusal"))
        if isinstance(block, str):
            texts.append(block)
    # Citations cut one sentence into several blocks; other blocks are paragraphs.
    cited = any(block.get("citations") for block in _mappings(content))
    return ("" if cited else "\n").join(texts)


def assistant_texts(messages: Sequence[Message]) -> list[str]:
    """The text of each assistant message that has any."""
    texts = (
        _text_of(message.get("content")) or _text_of(message.get("refusal"))
        for message in messages
        if message.get("role") == "assistant" and message.get("channel") != "analysis"
    )
    return [text for text in texts if text.strip()]


def read_call(entry: Message) -> Call:
    """A call in any style: OpenAI's nests it under `function`, and Inspect's names it there."""
    nested = entry.get("function", entry.get("custom"))
    body = nested if isinstance(nested, Mapping) else entry
    name = nested if isinstance(nested, str) else body.get("name")
    return Call(as_text(name), next((body[key] for key in ARGUMENT_KEYS if key in body), None))


def events(messages: Sequence[Message]) -> Iterator[tuple[bool, Message]]:
    """Each call (True) and each result (False), in order."""
    for message in messages:
        role, kind = message.get("role"), message.get("type")
        if role in ("tool", "function") or kind in RESULT_TYPES:
            yield False, message
        elif kind in CALL_TYPES and role in ("assistant", None):
            yield True, message
        else:
            listed = []
            if role == "assistant":
                listed = _mappings(message.get("tool_calls")) or _mappings(message.get("function_call"))
            for block in _mappings(message.get("content")):
                if block.get("type") in RESULT_TYPES:
                    yield False, block
                # Some libraries keep a message's calls in both places.
                elif block.get("type") in CALL_TYPES and role == "assistant" and not listed:
                    yield True, block
            for entry in listed:
                yield True, entry


def calls_in(messages: Sequence[Message]) -> list[Call]:
    """The assistant's calls, each with its result. Ids are reused, so a call takes the next one."""
    calls: list[Call] = []
    waiting: dict[str, deque[int]] = {}  # By id. Under "", every call, for results that have no id.
    batch_start, after_result = 0, False
    for is_call, entry in events(messages):
        if is_call:
            if after_result:
                batch_start, after_result = len(calls), False
            for key in {as_text(entry.get("call_id", entry.get("id"))), ""}:
                queue = waiting.setdefault(key, deque())
                if queue and queue[-1] < batch_start:  # Never answered, and the id has moved on.
                    queue.clear()
                queue.append(len(calls))
            calls.append(read_call(entry))
            continue
        after_result = True
        ids = (entry[key] for key in ("tool_call_id", "tool_use_id", "call_id") if key in entry)
        queue = waiting.get(as_text(next(ids, None))) or deque()
        while queue and calls[queue[0]].result is not None:
            queue.popleft()
        if queue:
            index, body = queue.popleft(), entry.get("content", entry.get("output"))
            result = _text_of(body) or (as_text(body) if body else "")
            failed = bool(entry.get("is_error") or entry.get("error"))
            calls[index] = calls[index]._replace(result=result, is_error=failed)
    return calls
