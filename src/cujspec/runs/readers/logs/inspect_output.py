"""What the model or agent of an Inspect sample said and did, from a log or from a running task."""

from collections.abc import Iterable, Iterator, Sequence

from cujspec.data import Data, to_json
from cujspec.graders.output.transcript import as_reply
from cujspec.graders.output.transcript.blocks import read_call, text_of
from cujspec.graders.output.transcript.model import mappings
from cujspec.runs.model import Failure, failure_of_ending

EVENTS = ("model", "tool", "span_begin", "step")  # The kinds that are read.
_NOT_THE_AGENT = ("user", "grader")  # Model roles.
_SUBMIT = "submit"  # Inspect's agents end with this call, and take it out of their messages.


def output_of(
    output: Data, messages: list[Data], given: Data, events: Iterable[Data]
) -> tuple[Data, Failure | None]:
    """The completion, which is what Inspect's scorers read; for an agent, the transcript that ends in it."""
    choice = (output.get("choices") or [{}])[0]
    completion = output.get("completion") or text_of(choice.get("message", {}).get("content"))
    failure = failure_of_ending(choice.get("stop_reason"), completion)
    own = _with_lost_calls(messages[_first_own(messages, given) :], list(_solver_events(events)))
    turns = [each for each in own if each["role"] == "assistant"]
    if len(turns) < 2 and not any(map(_calls, turns)):
        return as_reply(completion), failure
    transcript = [_message(each) for each in own]
    said = [text for each in turns if (text := text_of(each.get("content"))).strip()]
    if completion.strip() and said[-1:] != [completion]:
        transcript.append({"role": "assistant", "content": completion})
    return transcript, failure


def _first_own(messages: Sequence[Data], given: Data) -> int:
    """Worked examples in the input are not the model's words. An earlier agent's are, though marked as input."""
    examples = {_identity(each) for each in mappings(given)}
    start = max((at for at, each in enumerate(messages, 1) if each.get("source") == "input"), default=0)
    generated = (
        at
        for at, each in enumerate(messages[:start])
        if each.get("model") and _identity(each) not in examples
    )
    return next(generated, start)


def _identity(message: Data) -> str:
    return to_json([text_of(message.get("content")), [*map(_call_identity, _calls(message))]])


def _call_identity(call: Data) -> str:
    return to_json([call.get("id"), read_call(call).name])


def _server_calls(message: Data) -> list[Data]:
    return [each for each in mappings(message.get("content")) if each.get("type") == "tool_use"]


def _calls(message: Data) -> list[Data]:
    return [*_server_calls(message), *(message.get("tool_calls") or ())]


def _solver_events(events: Iterable[Data]) -> Iterator[Data]:
    for event in events:
        if event["event"] in ("span_begin", "step") and event.get("type") in ("scorers", "scorer"):
            return
        yield event


def _with_lost_calls(messages: list[Data], events: list[Data]) -> list[Data]:
    """The calls of an agent whose messages were not kept, such as a subagent, are only in the events."""
    by_id = {each["id"]: at for at, each in enumerate(messages) if each.get("id")}
    by_call = {_call_identity(call): at for at, each in enumerate(messages) for call in _calls(each)}
    results = {event["id"]: event for event in events if event["event"] == "tool"}
    before: dict[int, list[Data]] = {}  # The lost messages, by the place of the kept one that follows them.
    lost: list[Data] = []
    for event in events:
        if event["event"] != "model" or event.get("role") in _NOT_THE_AGENT:
            continue
        for choice in ((event.get("output") or {}).get("choices") or ())[:1]:
            message = choice["message"]
            places = (
                by_id.get(message.get("id")),
                *(by_call.get(_call_identity(each)) for each in _calls(message)),
            )
            if (at := next((each for each in places if each is not None), None)) is None:
                lost += _only_calls(message, results)
            elif lost:
                before.setdefault(at, []).extend(lost)
                lost = []
    return [each for at, message in enumerate(messages) for each in (*before.get(at, ()), message)] + lost


def _only_calls(message: Data, results: dict[str, Data]) -> Iterator[Data]:
    listed = [each for each in message.get("tool_calls") or () if each.get("function") != _SUBMIT]
    if listed or _server_calls(message):
        yield {"role": "assistant", "content": _server_calls(message), "tool_calls": listed}
    for event in (results[each["id"]] for each in listed if each["id"] in results):
        yield {
            "role": "tool",
            "tool_call_id": event["id"],
            "content": event.get("result"),
            "error": event.get("error"),
        }


def _message(message: Data) -> Data:
    kept = {key: message[key] for key in ("tool_calls", "tool_call_id", "error") if message.get(key)}
    content: Data = text_of(message.get("content"))
    if server_calls := _server_calls(message):
        content = [*server_calls, {"type": "text", "text": content}]
    return {"role": message["role"], "content": content, **kept}
