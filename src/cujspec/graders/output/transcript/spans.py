"""OpenTelemetry's GenAI spans, as the SDK prints them or as OTLP's JSON."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from cujspec.data import Data, as_text, from_json
from cujspec.graders.output.transcript.blocks import blocks_of, id_of, read_call
from cujspec.graders.output.transcript.messages import from_entries
from cujspec.graders.output.transcript.model import NOT_RECORDED, Entry, Transcript, first, mappings

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_OPERATION = "gen_ai.operation.name"
_NO_MESSAGES = f"its OpenTelemetry spans have no `{_OUTPUT}`; turn on the capture of message content"


def spans_in(output: Data) -> list[Entry]:
    if resources := first(output, "resourceSpans", "resource_spans"):
        scopes = (
            each for one in mappings(resources) for each in mappings(first(one, "scopeSpans", "scope_spans"))
        )
        return [span for scope in scopes for span in mappings(scope.get("spans"))]
    listed = mappings(first(output, "spans") or output)
    return listed if any(map(_is_span, listed)) else []


def _is_span(entry: Entry) -> bool:
    if "attributes" not in entry:
        return False
    return any(str(key).startswith(("gen_ai.", "openinference.", "llm.")) for key in _attributes(entry))


def from_spans(spans: list[Entry]) -> Transcript:
    every = [(span, _attributes(span)) for span in sorted(spans, key=_start)]
    speaking = [attributes for _, attributes in every if _OUTPUT in attributes]
    # An agent's span repeats the messages of the requests inside it.
    has_requests = any(each.get(_OPERATION) != "invoke_agent" for each in speaking)
    entries: list[Entry] = []
    asked: Counter[str] = (
        Counter()
    )  # Calls that a model asked for and that no span has run, by id and by name.
    for span, attributes in every:
        if _OUTPUT in attributes and not (has_requests and attributes.get(_OPERATION) == "invoke_agent"):
            new = _new_messages(attributes, is_first=not entries)
            if new is None:
                shape = (
                    f"a span's `{_OUTPUT}` or `{_INPUT}` is no list of messages; it may have been cut short"
                )
                return Transcript(entries=spans, unread_text=shape, unread_calls=shape)
            entries += new
            for block in (each for message in new for each in blocks_of(message.get("parts"))):
                if block.kind == "call":
                    asked.update((f"id {id_of(block.body)}", f"name {read_call(block.body).name}"))
        elif "gen_ai.tool.name" in attributes or attributes.get(_OPERATION) == "execute_tool":
            entries += _tool_run(span, attributes, asked)
    transcript = from_entries(entries)
    if speaking:
        return transcript
    return replace(
        transcript,
        unread_text=_NO_MESSAGES,
        unread_calls=transcript.unread_calls if entries else _NO_MESSAGES,
    )


def _new_messages(attributes: Entry, *, is_first: bool) -> list[Entry] | None:
    """Each request repeats the conversation so far. What follows the last reply in it is new."""
    given, replies = _decoded(attributes.get(_INPUT, [])), _decoded(attributes[_OUTPUT])
    if not isinstance(given, list) or not isinstance(replies, list):
        return None
    given = mappings(given)
    known = [] if is_first else [at for at, each in enumerate(given, 1) if each.get("role") == "assistant"]
    if attributes.get(_OPERATION) != "invoke_agent":  # Several outputs of one request are its choices.
        replies = replies[:1]
    reasons = _decoded(attributes.get("gen_ai.response.finish_reasons"))
    ending = {"finish_reason": reasons[0]} if isinstance(reasons, list) and reasons else {}
    return [*given[max(known, default=0) :], *({**ending, **each} for each in mappings(replies))]


def _tool_run(span: Entry, attributes: Entry, asked: Counter[str]) -> list[Entry]:
    name = as_text(attributes.get("gen_ai.tool.name"))
    id_ = as_text(attributes.get("gen_ai.tool.call.id"))
    status = as_text(first(span.get("status"), "status_code", "code"))
    result = {
        "role": "tool",
        "tool_call_id": id_,
        "name": name,
        "content": as_text(attributes.get("gen_ai.tool.call.result")),
        "is_error": "error.type" in attributes or status == "2" or status.endswith("ERROR"),
    }
    if asked[f"name {name}"] > 0 and (not id_ or asked[f"id {id_}"] or asked["id "]):
        asked[f"name {name}"] -= 1
        return [result]
    call = {"id": id_, "name": name, "arguments": attributes.get("gen_ai.tool.call.arguments", NOT_RECORDED)}
    return [{"role": "assistant", "tool_calls": [call]}, result]


def _start(span: Entry) -> tuple[int, str]:
    """Dates and counts of nanoseconds both sort as text of one length."""
    time = as_text(first(span, "start_time", "startTimeUnixNano", "start_time_unix_nano", "startTime"))
    return len(time) if time.isdigit() else 0, time


def _attributes(span: Entry) -> Entry:
    attributes = span.get("attributes")
    return attributes if isinstance(attributes, Mapping) else _otlp_members(attributes)


def _otlp_members(pairs: Data) -> Entry:
    return {as_text(each.get("key")): _otlp_value(each.get("value")) for each in mappings(pairs)}


def _otlp_value(value: Data) -> Data:
    if not isinstance(value, Mapping):
        return value
    if (array := first(value, "arrayValue", "array_value")) is not None:
        return list(map(_otlp_value, mappings(first(array, "values"))))
    if (members := first(value, "kvlistValue", "kvlist_value")) is not None:
        return _otlp_members(first(members, "values"))
    return next(iter(value.values()), None)


def _decoded(value: Data) -> Data:
    if isinstance(value, str):
        with suppress(ValueError):
            return from_json(value)
    return value
