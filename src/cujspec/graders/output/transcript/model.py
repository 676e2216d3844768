"""A conversation, whichever SDK or markup it was stored in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple, TypeAlias

from cujspec.data import Data, as_text
from cujspec.graders.output.transcript.endings import CUT_OFF, ending_of, unfinished
from cujspec.patterns import LimitExceeded

Entry: TypeAlias = Mapping[str, Data]  # A message, or a part of one, as it was stored.
Role: TypeAlias = Literal["system", "user", "assistant"]

# The arguments of a call that a trace names and no more.
NOT_RECORDED: Final = "(not recorded)"


class Unreadable(Exception):
    """What was said or done cannot be told. `by_model` is whether the model may have written it so."""

    def __init__(self, shape: str, *, by_model: bool = False) -> None:
        super().__init__(shape)
        self.by_model = by_model


class Call(NamedTuple):
    name: str  # Blank for markup that cannot be parsed, which may be a call to any tool.
    arguments: Data  # As the transcript has them: data, or JSON text.
    result: str | None = None
    is_error: bool = False
    fault: str = ""  # Why it is only an attempt at a call.


class Message(NamedTuple):
    role: Role
    text: str  # Without thinking blocks, images, calls and results.
    calls: Sequence[Call] = ()


@dataclass(frozen=True)
class Transcript:
    """Tools' results are no messages: each is with its call. Only the assistant has calls."""

    messages: Sequence[Message] = ()
    entries: Sequence[Entry] = ()  # The messages as they were stored, out of any envelope.
    finish_reason: str = ""  # Of the last reply, if one was stored.
    # Each of these names the shape that keeps the text, or the calls, from being known.
    unread_text: str = ""
    unread_calls: str = ""
    by_model: bool = False  # It is text that a model may have written as its reply.

    @property
    def calls(self) -> list[Call]:
        return [call for message in self.messages for call in message.calls]

    @property
    def texts(self) -> list[str]:
        """What the assistant said, message by message."""
        return _said(self.messages)

    @property
    def turns(self) -> list[list[Message]]:
        """The assistant's messages, parted where the user spoke."""
        turns: list[list[Message]] = [[]]
        for message in self.messages:
            if message.role == "assistant":
                turns[-1].append(message)
            elif message.role == "user":
                turns.append([])
        return [turn for turn in turns if turn]

    @property
    def final(self) -> str:
        """The last text of the last turn. What was said before the user spoke again answers something else."""
        return "".join(_said(self.turns[-1])[-1:]) if self.turns else ""

    def require(self, what: Literal["text", "calls"]) -> None:
        """Raises Unreadable or LimitExceeded, unless a verdict can rest on that part of it."""
        if shape := self.unread_text if what == "text" else self.unread_calls:
            raise Unreadable(shape, by_model=self.by_model)
        ending = ending_of(self.finish_reason, self.final)
        if ending == "cut_off":
            raise LimitExceeded(CUT_OFF)
        if ending == "broken":
            raise Unreadable(unfinished(self.finish_reason), by_model=self.by_model)

    def as_chat(self) -> list[dict[str, Data]]:
        """As messages of OpenAI's Chat API."""
        chat: list[dict[str, Data]] = []
        for at, message in enumerate(self.messages):
            calls = {f"call_{at}_{index}": call for index, call in enumerate(message.calls)}
            chat.append({"role": message.role, "content": message.text})
            if calls:
                chat[-1]["tool_calls"] = [_chat_call(id_, call) for id_, call in calls.items()]
            for id_, call in calls.items():
                if call.result is not None:
                    flag = {"is_error": True} if call.is_error else {}
                    chat.append({"role": "tool", "tool_call_id": id_, "content": call.result, **flag})
        return chat


def _said(messages: Sequence[Message]) -> list[str]:
    return [each.text for each in messages if each.role == "assistant" and each.text.strip()]


def _chat_call(id_: str, call: Call) -> Entry:
    function = {"name": call.name, "arguments": as_text(call.arguments) or "{}"}
    return {"id": id_, "type": "function", "function": function}


def mappings(value: Data) -> list[Entry]:
    """The mappings in a list, or the one that stands in its place."""
    items = value if isinstance(value, list | tuple) else [value]
    return [each for each in items if isinstance(each, Mapping)]


def first(entry: Data, *keys: str) -> Data:
    """The value of the first key that has one. SDKs dump the keys that they do not use as null."""
    if isinstance(entry, Mapping):
        for key in keys:
            if (value := entry.get(key)) is not None:
                return value
    return None
