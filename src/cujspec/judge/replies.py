"""What comes of asking a model."""

import re
from typing import Literal, NamedTuple, Protocol, TypeAlias

from cujspec.data import Data

# `nothing` is a response that holds no reply at all, as against an empty reply.
Ending: TypeAlias = Literal["finished", "cut_off", "refused", "nothing"]

_SHORTEST_KEY = 12


class Reply(NamedTuple):
    text: str
    ending: Ending = "finished"
    input_tokens: int = 0
    output_tokens: int = 0
    tool_calls: Data = None  # As the server gave them.


class Unanswered(Exception):
    """No reply came. A `machine` fault is not the prompt's doing; a `crash` or a `timeout` may be."""

    def __init__(self, fault: Literal["machine", "crash", "timeout"], mode: str, details: str = "") -> None:
        super().__init__(f"{mode}: {details}" if details else mode)
        self.fault = fault
        self.mode = mode  # A stock phrase, which shows nothing of the prompt.


class Client(Protocol):
    """It is called from many threads."""

    def ask(self, prompt: str, seconds: float | None = None) -> Reply:
        """`seconds` bounds the whole call, in place of the model's `timeout` for each try. Raises Unanswered."""

    def close(self) -> None:
        """Make the calls in progress end soon."""


def fault_without_secret(text: str, key: str | None) -> str:
    """Nothing in an error is graded, so a short key goes too, where it stands as a word."""
    if key:
        text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    return without_secret(text, key)


def without_secret(text: str, key: str | None) -> str:
    """Servers repeat a key that they refuse. A short one is a placeholder, and may be a word of the reply."""
    return text.replace(key, "[key]") if key and len(key) >= _SHORTEST_KEY else text
