"""Finding the messages in what was stored: a list, an API's request or response, a trajectory or a trace."""

from collections.abc import Mapping
from dataclasses import replace

from cujspec.data import Data, as_text
from cujspec.graders.output.paths import Place
from cujspec.graders.output.transcript.blocks import looks_like_call
from cujspec.graders.output.transcript.messages import finish_reason_of, from_entries, holds_calls, is_message
from cujspec.graders.output.transcript.model import Entry, Transcript, first, mappings
from cujspec.graders.output.transcript.spans import from_spans, spans_in
from cujspec.wording import quote

_LISTS = ("messages", "contents", "conversations", "conversation", "history", "chat_history")
_HISTORY = ("automatic_function_calling_history", "automaticFunctionCallingHistory")
# The keys that hold the messages themselves, or the tools that were only offered.
_NO_CALLS = (*_LISTS, *_HISTORY, "choices", "candidates", "output", "message", "config")
_OFFERS = ("tools", "functions", "tool_choice", "toolConfig", "tool_config", "parallel_tool_calls")
_USERS = {"user", "human"}
_ASSISTANTS = {"assistant", "ai", "bot", "model", "agent", "chatbot", "gpt"}
_SPEAKER_KEYS = ("role", "speaker", "sender", "author", "from")


def from_data(output: Data) -> Transcript | None:
    if not isinstance(output, Mapping | list | tuple):
        return None
    if isinstance(output, Mapping) and as_text(output.get("schema_version")).startswith("ATIF"):
        return _from_trajectory(output)
    if spans := spans_in(output):
        return from_spans(spans)
    if not isinstance(output, Mapping):
        return _from_list(output)
    if is_message(output):
        return from_entries([output])
    listed, finish_reason = _opened(output)
    transcript = _from_list(listed)
    if transcript is None:
        if not finish_reason:
            return None
        transcript = from_entries(mappings(listed))  # A response that was stopped before it said anything.
    beside = (
        key for key, value in output.items() if key not in _NO_CALLS + _OFFERS and holds_calls(key, value)
    )
    if not transcript.calls and not transcript.unread_calls and (key := next(beside, None)):
        transcript = replace(
            transcript, unread_calls=f"{quote(key, 60)} may hold calls, outside the messages"
        )
    return replace(transcript, finish_reason=finish_reason or transcript.finish_reason)


def _opened(output: Entry) -> tuple[Data, str]:
    """The messages of an envelope, and its finish reason."""
    if output.get("object") == "response":
        reason = first(output.get("incomplete_details"), "reason") or output.get("status")
        return output.get("output"), as_text(reason)
    for choice in mappings(output.get("choices"))[:1]:
        if "message" in choice:
            return [{"role": "assistant", **each} for each in mappings(choice["message"])], finish_reason_of(
                choice
            )
    for candidate in mappings(output.get("candidates"))[:1]:
        said = [each for each in mappings(candidate.get("content")) if "parts" in each]
        reply = [{**each, "role": "model"} for each in said]
        return [*mappings(first(output, *_HISTORY)), *reply], finish_reason_of(candidate)
    # Bedrock's response, and Ollama's.
    message = first(output.get("output"), "message") or output.get("message")
    if isinstance(message, Mapping) and is_message(message) and "messages" not in output:
        return [message], finish_reason_of(output)
    if output.keys() <= {"output", "usage"}:  # An agent's answer, printed without `--agent-output json`.
        return output.get("output"), ""
    return first(output, *_LISTS), ""


def _from_list(listed: Data) -> Transcript | None:
    if not isinstance(listed, list | tuple):
        return None
    entries = mappings(listed)
    if not any(map(is_message, entries)):
        return _of_unknown_shape(entries)
    transcript = from_entries(entries)
    if not transcript.unread_calls and any(
        any(looks_like_call(each)) for each in listed if isinstance(each, list | tuple)
    ):
        return replace(transcript, unread_calls="a list within its list of messages may hold calls")
    return transcript


def _of_unknown_shape(entries: list[Entry]) -> Transcript | None:
    """Data in which a user and an assistant take turns is a transcript, though not one that can be read."""
    if any(_take_turns(entries, key) for key in _SPEAKER_KEYS):
        keys = ", ".join(quote(each, 30) for each in list(entries[0])[:6])
        shape = f"its messages have the keys {keys}, as those of no known SDK do"
        return Transcript(entries=entries, unread_text=shape, unread_calls=shape)
    return None


def _take_turns(entries: list[Entry], key: str) -> bool:
    speakers = {value.lower() for each in entries if isinstance(value := each.get(key), str)}
    return bool(speakers & _USERS and speakers & _ASSISTANTS)


def conversation_within(value: Data, place: Place = ()) -> Place | None:
    """Where data that is no transcript holds what looks like one."""
    if isinstance(value, Mapping):
        inner = (conversation_within(item, (*place, str(key))) for key, item in value.items())
        return next((each for each in inner if each is not None), None)
    entries = mappings(value)
    keys = [key for each in entries[:2] for key in list(each)[:20]]
    return place if any(_take_turns(entries, key) for key in keys) else None


def _from_trajectory(trajectory: Entry) -> Transcript:
    """Harbor's ATIF."""
    elsewhere: list[str] = []
    transcript = from_entries(_steps(trajectory, elsewhere))
    if elsewhere and not transcript.unread_calls:
        shape = f"part of the trajectory is in another file, {quote(elsewhere[0], 60)}"
        transcript = replace(transcript, unread_calls=shape)
    if trajectory.get("continued_trajectory_ref"):
        return replace(transcript, unread_text=transcript.unread_calls)
    return transcript


def _steps(trajectory: Entry, elsewhere: list[str]) -> list[Entry]:
    """Its steps, and the calls of its subagents. What those say is not said to the user."""
    subagents = {
        as_text(each.get("trajectory_id")): each for each in mappings(trajectory.get("subagent_trajectories"))
    }

    def calls_of(subagent: Entry) -> list[Entry]:
        return [{**each, "message": ""} for each in _steps(subagent, elsewhere) if each.get("tool_calls")]

    steps: list[Entry] = []
    for step in mappings(trajectory.get("steps")):
        steps.append({"step_id": None, **step})
        for result in mappings(first(step.get("observation"), "results")):
            for reference in mappings(result.get("subagent_trajectory_ref")):
                if subagent := subagents.get(key := as_text(reference.get("trajectory_id"))):
                    steps += calls_of(subagent)
                    subagents[key] = {"steps": []}
                else:
                    elsewhere.append(as_text(first(reference, "trajectory_path", "session_id")))
    if continued := trajectory.get("continued_trajectory_ref"):
        elsewhere.append(as_text(continued))
    return steps + [step for subagent in subagents.values() for step in calls_of(subagent)]
