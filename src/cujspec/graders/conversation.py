"""What a task says besides its prompt: a system message, earlier messages, and a simulated user."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from cujspec import limits
from cujspec.data import Data, is_blank
from cujspec.options import Answer, Fault, Options, option


@dataclass(frozen=True, kw_only=True)
class SystemFile(Options):
    """A file that holds the system message."""

    file: str = option("Its path, relative to this file. Its content is hashed.")


@dataclass(frozen=True, kw_only=True)
class ChatMessage(Options):
    """One message of a conversation, as OpenAI's Chat API has it."""

    role: Literal["system", "developer", "user", "assistant", "tool"] = option("Who speaks.")
    content: Answer = option("What is said: text, or a list of parts.", None)
    name: str | None = option("The name of the speaker, or of the tool.", None)
    tool_calls: tuple[Mapping[str, Data], ...] = option("The calls that the assistant made.", ())
    tool_call_id: str | None = option("The call that a tool's message answers.", None)

    def faults(self) -> Iterator[Fault]:
        if self.content is None and not self.tool_calls:
            yield Fault(None, "a message needs `content`", "add what is said", "missing-key")


@dataclass(frozen=True, kw_only=True)
class SimulatedUser(Options):
    """A model that plays the user, once the task's own messages have been sent."""

    role: str = option("The role whose model plays the user.")
    goal: str = option("Who the user is, what they know and what they want. The agent never sees it.")
    max_turns: int = option(
        "The most turns in the conversation, the task's own among them.",
        8,
        minimum=1,
        maximum=limits.TURNS,
        looser="higher",
    )

    def faults(self) -> Iterator[Fault]:
        if is_blank(self.goal):
            yield Fault("goal", "the user's `goal` is blank", "say what the user wants")
