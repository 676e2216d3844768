"""The parts of a message, as each SDK spells them: text, a call, a result, or nothing that is graded."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from cujspec.data import Data, as_text
from cujspec.graders.output.transcript.model import Call, Entry, first
from cujspec.patterns import lazy

Kind: TypeAlias = Literal["text", "call", "result", "other", "unknown"]

ARGUMENT_KEYS = ("arguments", "input", "args", "kwargs", "parameters")
_NAME_KEYS = ("name", "tool_name", "toolName", "function_name")
_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId", "source_call_id")
_RESULT_KEYS = ("content", "output", "result", "response")
_BOOKKEEPING = ("type", "id", "call_id", "status", "container_id", "result", "results", "outputs", "error")
_FAILED = ("error", "failed", "denied", "interrupted", "retried", "skipped", "OUTCOME_FAILED")
_NAMED_CALLS = ("function_call", "tool_call", "custom_tool_call", "mcp_call")
_CODE_RUNNERS = {"executablecode": "code_execution", "program": "program"}

# Types are matched in lower case and without separators, so that `tool_use` is also `toolUse`.
_TYPES: dict[Kind, re.Pattern[str]] = {
    "text": re.compile(r"(?:output|input|incomplete)?text|refusal|(?:user|system)prompt|citationscontent"),
    "call": re.compile(r"\w*(?:call|tooluse)|mcpapprovalrequest|executablecode|program"),
    "result": re.compile(
        r"\w*(?:tool|function|call|program|execution|approval)(?:result|output|response|return)|retryprompt"
    ),
    "other": re.compile(
        r"\w*(?:thinking|reasoning|image|audio|video|speech|document|file|citation|source|compaction)\w*"
        r"|inlinedata|cachepoint|guardcontent|searchresult|containerupload|fallback|step\w*|blob|uri|data"
        r"|mcplisttools|mcptoollisting|additionaltools|tool(?:addition|removal|reference)|thought(?:signature)?"
    ),
}
_CALL_WORD = lazy(r"tool|function|call|invo[ck]", re.IGNORECASE)


class Block(NamedTuple):
    kind: Kind
    type: str  # As it was stored.
    body: Entry


class Result(NamedTuple):
    id: str
    name: str
    text: str
    is_error: bool = False


def _plain(type_name: str) -> str:
    return type_name.lower().replace("_", "").replace("-", "")


@lru_cache(maxsize=256)
def _kind_of(type_name: str) -> Kind:
    plain = _plain(type_name)
    return next((kind for kind, pattern in _TYPES.items() if pattern.fullmatch(plain)), "unknown")


def read_block(entry: Entry) -> Block:
    if (stated := first(entry, "part_kind", "type")) is not None:
        type_name = as_text(stated)[:80]
        return Block(_kind_of(type_name), type_name, entry)
    if entry.get("thought") is True:
        return Block("other", "thought", entry)
    # Gemini and Bedrock have no `type`: the part stands under a key that names its kind.
    keys = [str(key)[:80] for key, value in entry.items() if value is not None]
    for kind in ("call", "result", "text", "other"):
        for key in keys:
            if _kind_of(key) == kind:
                return Block(kind, key, entry[key] if isinstance(entry[key], Mapping) else entry)
    return Block("unknown", keys[0], entry) if keys else Block("other", "", entry)


def blocks_of(content: Data) -> list[Block]:
    items = content if isinstance(content, list | tuple) else [content]
    return [
        read_block(each) if isinstance(each, Mapping) else Block("text", "text", {"text": as_text(each)})
        for each in items
        if each is not None
    ]


def text_in(blocks: list[Block]) -> str:
    texts = [
        text_of(first(each.body, "text", "refusal", "content")) for each in blocks if each.kind == "text"
    ]
    # Citations cut one sentence into several blocks; other blocks are paragraphs.
    cited = any(each.body.get("citations") for each in blocks)
    return ("" if cited else "\n").join(texts)


def text_of(content: Data) -> str:
    """The text of a message's content. Thinking blocks, images and calls are not text."""
    return content if isinstance(content, str) else text_in(blocks_of(content))


def id_of(entry: Entry) -> str:
    return as_text(first(entry, *_ID_KEYS, "approval_request_id", "id"))


def read_call(entry: Entry) -> Call:
    """A call in any style: OpenAI's nests it under `function`, and Inspect's names it there."""
    nested = first(entry, "function", "custom")
    body = nested if isinstance(nested, Mapping) else entry
    name = nested if isinstance(nested, str) else first(body, *_NAME_KEYS)
    return Call(
        as_text(name), first(body, *ARGUMENT_KEYS), fault="the call names no tool" if name == "" else ""
    )


def block_call(block: Block) -> Call:
    """A tool that the provider runs has its type for a name, and its result in the same block."""
    body, call = block.body, read_call(block.body)
    if not call.name and not call.fault:
        builtin = as_text(first(body, "tool_type", "toolType")) or _CODE_RUNNERS.get(_plain(block.type))
        if not builtin and block.type.endswith("_call") and block.type not in _NAMED_CALLS:
            builtin = block.type.removesuffix("_call")
        stated = {key: value for key, value in body.items() if key not in _BOOKKEEPING and value is not None}
        arguments = first(body, *ARGUMENT_KEYS, "action", "operation")
        call = Call(builtin or "", stated if arguments is None else arguments)
    result = first(body, "error", "output", "result")
    if result is None and not _has_failed(body):
        return call
    return call._replace(
        result=as_text(body.get("error") or first(body, "output", "result")), is_error=_has_failed(body)
    )


def read_result(entry: Entry) -> Result:
    content = first(entry, *_RESULT_KEYS, "value")
    failed = _has_failed(entry)
    if isinstance(content, Mapping):
        failed = failed or bool(content.get("error")) or as_text(content.get("type")).endswith("_error")
        if len(content) == 1:  # Gemini wraps what a function returns.
            content = first(content, "result", "output", "error") or content
    text = text_of(content) or (as_text(content) if content else "")
    return Result(id_of(entry), as_text(first(entry, *_NAME_KEYS)), text, failed)


def _has_failed(entry: Entry) -> bool:
    return (
        any(entry.get(key) for key in ("is_error", "isError", "error"))
        or first(entry, "status", "outcome") in _FAILED
        or entry.get("approve") is False
        or entry.get("part_kind") == "retry-prompt"
    )


def looks_like_call(value: Data, under: str = "") -> Iterator[str]:
    """The names of what may be calls, at any depth: a name, with arguments or called a call."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from looks_like_call(item, under)
    elif isinstance(value, Mapping):
        names = (value.get(key) for key in (*_NAME_KEYS, "tool", "function", "action"))
        name = next((each for each in names if isinstance(each, str)), None)
        is_called = _CALL_WORD.search(f"{under} {as_text(value.get('type'))}")
        has_arguments = any(key in value for key in (*ARGUMENT_KEYS, "params", "tool_input", "action_input"))
        if name and (is_called or has_arguments):
            yield name
        elif is_called and has_arguments:
            yield as_text(value.get("type"))
        else:
            for key, item in value.items():
                yield from looks_like_call(item, str(key))
