"""Reading calls: those that a task expects, and those that an output made."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.formats.json.rules import Template, cleaned
from cujspec.graders.output.json_text import parse, whole_json
from cujspec.graders.output.transcript import Call, Transcript, read_transcript, transcript_of_reply
from cujspec.graders.output.transcript.blocks import ARGUMENT_KEYS, read_call
from cujspec.graders.output.transcript.messages import from_entries
from cujspec.graders.output.transcript.model import NOT_RECORDED, first, mappings
from cujspec.patterns import LimitExceeded
from cujspec.wording import listing, quote, suggest

_KEYS = ("name", *ARGUMENT_KEYS, "function", "id", "call_id", "type")
_SHAPE = "write a list of {name: TOOL, arguments: {…}}, or [] for no calls"


class Wanted(NamedTuple):
    name: str
    arguments: Template | None  # None if any will do.

    def fits(self, call: "Made") -> bool:
        if self.name != call.name or call.is_attempt:
            return False
        return self.arguments is None or self.arguments.fits(call.arguments)


class Made(NamedTuple):
    name: str
    arguments: Data
    fault: str = ""  # Why the arguments could not be read.
    is_attempt: bool = False  # It counts against the agent, and never for it.
    has_failed: bool = False


def names_calls(expected: Data) -> bool:
    """Whether an answer is meant as calls, and is not for another part of a combined grader."""
    if isinstance(expected, str) and not expected.lstrip().startswith(("[", "{")):
        return bool(re.fullmatch(r"[^\W\d][\w.:/-]*", expected))
    if isinstance(expected, str):
        return (found := whole_json(expected)) is None or names_calls(found.value)
    if isinstance(expected, Mapping):
        return not expected.keys().isdisjoint(("name", "function", "arguments"))
    return isinstance(expected, list | tuple) and (not expected or any(map(names_calls, expected)))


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


def transcript_of(output: Data) -> Transcript:
    """Any output as a transcript: a reply may spell calls, and data may be a bare list of them."""
    if transcript := read_transcript(output):
        return transcript
    if not isinstance(output, Mapping | list | tuple):
        return transcript_of_reply(as_text(output))
    listed = first(output, "tool_calls", "messages")
    entries = output if listed is None else listed
    calls = mappings(entries) if entries else []
    is_whole = isinstance(entries, Mapping) or (
        isinstance(entries, list | tuple) and len(calls) == len(entries)
    )
    if is_whole and all(read_call(each).name for each in calls):
        return from_entries([{"role": "assistant", "tool_calls": calls}])
    keys = listing((quote(key, 30) for each in calls[:1] for key in each), 6)
    shape = f"it has the keys {keys}" if keys else f"it is {quote(output, 60)}"
    return Transcript(unread_calls=f"{shape}, and is neither a known SDK's messages nor a list of calls")


def made(call: Call) -> Made:
    """The call with its arguments as data."""
    return _with_data(call)._replace(has_failed=call.is_error)


def _with_data(call: Call) -> Made:
    arguments = {} if call.arguments is None or call.arguments is NOT_RECORDED else call.arguments
    if call.fault:
        return Made(call.name, arguments, call.fault, is_attempt=True)
    if not isinstance(arguments, str):
        return Made(call.name, cleaned(arguments))
    try:
        return Made(call.name, parse(arguments.strip() or "{}"))
    except ValueError as error:
        return Made(call.name, arguments, f"its arguments are not valid JSON: {error}")
