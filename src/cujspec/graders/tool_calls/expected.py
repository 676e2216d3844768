"""Reading calls: those that a task expects, and those that an output made."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.formats.json.rules import Template, cleaned
from cujspec.graders.output.json_text import parse, whole_json
from cujspec.graders.output.transcript import (
    ARGUMENT_KEYS,
    Call,
    calls_in,
    messages_in,
    read_call,
    transcript_data,
)
from cujspec.graders.tool_calls.unread import call_markup, call_names, unread_call
from cujspec.patterns import LimitExceeded
from cujspec.wording import quote, suggest

_KEYS = ("name", *ARGUMENT_KEYS, "function", "id", "call_id", "type")
_SHAPE = "write a list of {name: TOOL, arguments: {…}}, or [] for no calls"
# JSON that was cut off, or Python's way of printing it.
_STARTS_AS_TRANSCRIPT = re.compile(
    r"""\s*+(?:\{\s*+["']messages["']\s*+:\s*+)?\[\s*+\{\s*+["'](?:role|content|tool_calls)["']\s*+:"""
    r"|\s*+[\[{].{0,2000}?'(?:role|tool_calls|arguments)':"
)
_NAMES_A_TOOL = re.compile(r'"(?:name|tool\w{0,5}|function|action)"')
_NO_TRANSCRIPT = "the output is no OpenAI- or Anthropic-style transcript, nor a list of calls"
_UNREAD = (
    "{}, so a call may be in a shape that is not read; store the transcript in OpenAI's or Anthropic's style"
)
_ONLY_TEXT = (
    "the output is text that spells out calls; if they were made, store them as data (in JSONL), "
    'or write the text as {"role": "assistant", "tool_calls": […]}'
)


class Wanted(NamedTuple):
    name: str
    arguments: Template | None  # None if any will do.


class Made(NamedTuple):
    name: str
    arguments: Data
    fault: str = ""  # Why the arguments could not be read.


def expected_calls(expected: Data) -> list[Call]:
    """Raises Unusable."""
    if isinstance(expected, str) and expected.lstrip().startswith(("[", "{")):
        expected = _parsed(expected, "the expected answer")
    return [
        _expected_call(entry) for entry in (expected if isinstance(expected, list | tuple) else [expected])
    ]


def _expected_call(entry: Data) -> Call:
    if isinstance(entry, str) and re.fullmatch(r"[\w.:/-]+", entry):
        return Call(entry, None)
    if not isinstance(entry, Mapping):
        raise Unusable(f"{quote(entry)} is not a tool call", _SHAPE)
    nested = entry.get("function")
    for key in (*entry, *(nested if isinstance(nested, Mapping) else ())):
        if key not in _KEYS:
            raise Unusable(f"an expected call has no key `{key}`", suggest(key, _KEYS[:2], "keys"))
    call = read_call(entry)
    if not call.name.strip():
        raise Unusable(f"the expected call {quote(entry)} has no name", _SHAPE)
    arguments = call.arguments
    if arguments is None and any(key in entry for key in ARGUMENT_KEYS):
        mend = "write `arguments: {}` for none, or leave the key out to accept any"
        raise Unusable(f"the `arguments` of the expected call to `{call.name}` are blank", mend)
    if isinstance(arguments, str):
        arguments = _parsed(arguments.strip() or "{}", f"the arguments of `{call.name}`")
    if not isinstance(arguments, Mapping | None):
        raise Unusable(f"the arguments of `{call.name}` are not a mapping", _SHAPE)
    return call._replace(arguments=arguments)


def _parsed(text: str, what: str) -> Data:
    try:
        return parse(text)
    except (ValueError, LimitExceeded) as error:
        raise Unusable(f"cannot read {what} as JSON: {error}", _SHAPE) from None


def calls_of(output: Data) -> list[Call] | None:
    """The calls of a transcript or of a bare list of calls. None if it might hide some."""
    calls = calls_or_fault(output)
    return None if isinstance(calls, str) else calls


def calls_or_fault(output: Data) -> list[Call] | str:
    """The calls that an output made, or why they cannot be told, with the mend."""
    if not isinstance(output, Mapping | list | tuple):
        return _in_text(as_text(output))
    if (messages := messages_in(output)) is not None:
        sign = unread_call(output, messages)
        return _UNREAD.format(sign) if sign else calls_in(messages)
    entries = (
        output.get("tool_calls", output.get("messages", [output])) if isinstance(output, Mapping) else output
    )
    if isinstance(entries, list | tuple) and all(isinstance(entry, Mapping) for entry in entries):
        calls = [read_call(entry) for entry in entries]
        if all(call.name for call in calls):
            return calls
    return _NO_TRANSCRIPT


def _in_text(text: str) -> list[Call] | str:
    if messages_in(text) is not None:
        data = transcript_data(text)
        return _NO_TRANSCRIPT if data is None else calls_or_fault(data)
    if _STARTS_AS_TRANSCRIPT.match(text):
        return _NO_TRANSCRIPT
    if _NAMES_A_TOOL.search(text) and (found := whole_json(text)) and any(call_names(found.value)):
        return _ONLY_TEXT
    sign = call_markup(text)
    return _UNREAD.format(sign) if sign else []


def made(call: Call) -> Made:
    """The call with its arguments as data."""
    arguments = {} if call.arguments is None else call.arguments
    if not isinstance(arguments, str):
        return Made(call.name, cleaned(arguments))
    try:
        return Made(call.name, parse(arguments.strip() or "{}"))
    except ValueError as error:
        return Made(call.name, arguments, str(error))
