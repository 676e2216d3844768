"""One model of a transcript, for every SDK's shape. Reading one never raises: it says what it could not read."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from cujspec.data import Data, from_json
from cujspec.graders.output.python_repr import repr_as_json
from cujspec.graders.output.transcript.envelopes import from_data
from cujspec.graders.output.transcript.messages import from_entries, is_message
from cujspec.graders.output.transcript.model import Call, Message, Transcript, Unreadable, mappings
from cujspec.graders.output.transcript.rollouts import rollout_entries, templated_entries
from cujspec.patterns import lazy

__all__ = [
    "Call",
    "Message",
    "Transcript",
    "Unreadable",
    "as_reply",
    "as_rollout",
    "names_a_user",
    "own_words",
    "read_transcript",
    "transcript_of_reply",
]

_MESSAGE_KEY = lazy(
    r"""["'](?:role|type|from|part_kind|step_id|attributes|speaker|sender|author|candidates)["']"""
)
_ENVELOPE = r"""\s*+(?:\{\s*+["']\w{1,20}["']:\s*+)?"""
# How a list of a library's objects is printed: `[HumanMessage(content=`, `[ModelRequest(parts=`.
_OBJECTS = lazy(
    rf"{_ENVELOPE}\[\s*+(\w{{0,40}}(?:Message|ModelRe(?:quest|sponse)|Content)\w{{0,40}}+)\(\s*+\w++="
)
# How a stored transcript opens, for one that is not whole.
_OPENING = lazy(
    rf"""{_ENVELOPE}\[\s*+\{{(?:
      (?=.*?["']role["']:\s*+["'](?:assistant|user|tool|system|developer|function|model)["'])
      (?=.*?["'](?:content|parts|tool_calls)["']:)
    | (?=.*?["'](?:type|from)["']:\s*+["']human["']) | (?=.*?["'](?:part_kind["']|gen_ai\.))
    ) | \s*+\{{(?=.{{0,200}}?["']ATIF-v)""",
    re.DOTALL | re.VERBOSE,
)
_NAMES_A_USER = lazy(r':\s?"(?i:user|human)"')
_VERBATIM = "verbatim"


def read_transcript(output: Data) -> Transcript | None:
    """The transcript that an output is, as data or as text. None for any other output."""
    if not isinstance(output, str):
        transcript = from_data(output)
        return (
            transcript if own_words(output) is output else transcript and replace(transcript, by_model=True)
        )
    opening = output.lstrip()[:1]
    if opening == "<" and (entries := templated_entries(output)):
        return replace(from_entries(entries), by_model=True)
    if opening not in ("[", "{"):
        return None
    if (data := _spelt(output)) is not None:
        transcript = from_data(data)
        is_reply = all(is_message(each) and each.get("role") == "assistant" for each in mappings(data))
        return transcript and replace(transcript, by_model=is_reply)
    # As prose, either of these would pass on the user's words.
    if objects := _OBJECTS.match(output):
        shape = f"it holds `{objects[1]}(…)` as Python prints it; store each message's JSON"
        return Transcript(unread_text=shape, unread_calls=shape)
    if _OPENING.match(output):
        shape = "it opens as a list of messages does, and is cut off or is not plain data"
        return Transcript(unread_text=shape, unread_calls=shape, by_model=True)
    return None


def _spelt(text: str) -> Data:
    """What a text that may hold messages spells: as JSON, as JSON lines, or as Python prints it."""
    if ('"' in text or "'" in text) and _MESSAGE_KEY.search(text):
        with suppress(ValueError):
            return from_json(text)
        with suppress(ValueError):
            return from_json(repr_as_json(text))
        with suppress(ValueError):
            return [from_json(line) for line in text.split("\n") if line.strip()]
    return None


def names_a_user(text: str) -> bool:
    """Whether it may be JSON with a conversation somewhere in it."""
    return text.startswith(("[", "{")) and '"' in text and bool(_NAMES_A_USER.search(text))


def as_reply(text: Data) -> Data:
    """The output to store for text that a model is known to have written, so that it cannot pose as a transcript."""
    if isinstance(text, str) and (read_transcript(text) is not None or names_a_user(text)):
        return {"messages": [{"role": "assistant", "content": text}], _VERBATIM: text}
    return text


def as_rollout(text: str) -> Data:
    """The output for a trainer's text that has tools' results within it. None if they cannot be found."""
    entries = rollout_entries(text)
    return entries and {"messages": entries, _VERBATIM: text}


def own_words(output: Data) -> Data:
    """The text that `as_reply` or `as_rollout` was given, or any other output as it is."""
    if isinstance(output, Mapping) and output.keys() == {"messages", _VERBATIM}:
        return output[_VERBATIM]
    return output


def transcript_of_reply(text: str) -> Transcript:
    return replace(from_entries([{"role": "assistant", "content": text}]), by_model=True)
