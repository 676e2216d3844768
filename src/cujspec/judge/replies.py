"""What comes of asking a model."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Literal, NamedTuple, Protocol, TypeAlias

from cujspec.data import Data
from cujspec.processes.program import Interrupted

# `nothing` is a response that holds no reply at all, as against an empty reply.
Ending: TypeAlias = Literal["finished", "cut_off", "refused", "nothing"]

# One message of the user's, or the messages of a conversation.
Prompt: TypeAlias = str | Sequence[Data]

_SHORTEST_KEY = 12
_WAKE_SECONDS = 0.2
_BY_STATUS = {
    401: "not authorized",
    402: "payment required",
    403: "not authorized",
    404: "not found",
    429: "rate limit",
}
# Only these can be the task's doing, as when its prompt is too long for the model...
_OF_THE_REQUEST = (400, 413, 422)
# ...and some servers use them for the account or the settings too.
_OF_THE_SET_UP = re.compile(
    r"""
      credit | billing | quota | api[ _]key                         # credit balance is too low
    | (?:unsupported|unknown|unrecognized)[ _](?:param|value|request)   # Unsupported parameter: 'max_tokens'
    | invalid[ _]model | model[ _]not[ _]found
    """,
    re.VERBOSE | re.IGNORECASE,
)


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

    def ask(self, prompt: Prompt, seconds: float | None = None) -> Reply:
        """`seconds` bounds the whole call, in place of the model's `timeout` for each try. Raises Unanswered."""

    def close(self) -> None:
        """Make the calls in progress end soon."""


def messages_of(prompt: Prompt) -> list[Data]:
    return [{"role": "user", "content": prompt}] if isinstance(prompt, str) else list(prompt)


def server_fault(status: int, details: str) -> Unanswered:
    return Unanswered("machine", _BY_STATUS.get(status, "server error"), details)


def fault_of_status(status: int, details: str) -> Unanswered:
    """Whose fault a response is. A server's is never the model's, nor the agent's behind it."""
    if status not in _OF_THE_REQUEST:
        return server_fault(status, details)
    if _OF_THE_SET_UP.search(details):
        return Unanswered("machine", "account or settings refused", details)
    return Unanswered("crash", "request refused", details)


class Errand(threading.Thread):
    """A request, in a thread that can be left behind: nothing interrupts a socket."""

    def __init__(self, request: Callable[[], Data]) -> None:
        super().__init__(daemon=True)
        self._request, self._outcome = request, Future[Data]()

    def run(self) -> None:
        try:
            self._outcome.set_result(self._request())
        except Exception as error:  # It is raised again in the thread that waits.
            self._outcome.set_exception(error)

    def result(self, seconds: float, closed: threading.Event) -> Data:
        """Make the request. None if it takes longer. Raises what it raises, or Interrupted once `closed` is set."""
        deadline = time.monotonic() + seconds
        if not closed.is_set():
            self.start()
        while not closed.is_set():
            if wait([self._outcome], _WAKE_SECONDS).done:
                return self._outcome.result()
            if time.monotonic() > deadline:
                return None
        raise Interrupted


def fault_without_secret(text: str, key: str | None) -> str:
    """Nothing in an error is graded, so a short key goes too, where it stands as a word."""
    if key:
        text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    return without_secret(text, key)


def without_secret(text: str, key: str | None) -> str:
    """Servers repeat a key that they refuse. A short one is a placeholder, and may be a word of the reply."""
    return text.replace(key, "[key]") if key and len(key) >= _SHORTEST_KEY else text
