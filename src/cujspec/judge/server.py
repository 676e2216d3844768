"""An OpenAI-compatible server. The SDK makes the retries, and honours Retry-After."""

import re
import threading
import time
from concurrent.futures import Future, wait

import openai

from cujspec.data import Data, as_plain, from_json
from cujspec.graders.output.transcript.endings import UNFINISHED, ending_of, unfinished
from cujspec.judge.replies import Ending, Reply, Unanswered, fault_without_secret, without_secret
from cujspec.processes.program import Interrupted
from cujspec.spec.judges import Model
from cujspec.wording import shorten

_LONGEST_PAUSE = 120  # Seconds: the most that the SDK waits between tries.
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


class _Call(threading.Thread):
    """One question, in a thread that can be left behind: nothing interrupts the SDK."""

    turned_away: int | None = None  # The status with which the server last failed a try.

    def too_late(self, seconds: float) -> Unanswered:
        """A model that was kept waiting did not have its time."""
        if status := self.turned_away:
            return _server_fault(status, f"HTTP {status}, and no reply in {seconds:g} s")
        return Unanswered("timeout", "model timed out", f"no reply in {seconds:g} s")


def _note_status(response: Data) -> None:
    if response.status_code >= 400:
        _this_call().turned_away = response.status_code


def _this_call() -> _Call:
    call = threading.current_thread()
    assert isinstance(call, _Call)
    return call


def _server_fault(status: int, details: str) -> Unanswered:
    return Unanswered("machine", _BY_STATUS.get(status, "server error"), details)


class Server:
    def __init__(self, model: Model, address: str, key: str | None) -> None:
        self._model, self._key = model, key
        self._closed = threading.Event()
        self._turns = threading.BoundedSemaphore(model.concurrency)
        http = openai.DefaultHttpxClient(event_hooks={"response": [_note_status]})
        # Left unset, each would be taken from OPENAI_ variables, and sent to a server that they are not for.
        sdk = openai.OpenAI(
            base_url=address, api_key=key or "none", max_retries=model.retries, http_client=http
        )
        sdk.organization = sdk.project = None
        sdk._custom_headers = {}  # No argument keeps OPENAI_CUSTOM_HEADERS out.
        self._completions = sdk.chat.completions.with_raw_response

    def ask(self, prompt: str, seconds: float | None = None) -> Reply:
        each_try = seconds or float(self._model.timeout)
        in_all = seconds or each_try + (each_try + _LONGEST_PAUSE) * self._model.retries
        with self._turns:
            if self._closed.is_set():
                raise Interrupted
            # The SDK's own timeout is for each read.
            call: Future[Reply] = Future()
            thread = _Call(target=self._settle, args=(call, prompt, each_try), daemon=True)
            thread.start()
            deadline = time.monotonic() + in_all
            while not wait([call], _WAKE_SECONDS).done:
                if self._closed.is_set():
                    raise Interrupted
                if time.monotonic() > deadline:
                    raise thread.too_late(in_all)
            return call.result()

    def close(self) -> None:
        self._closed.set()

    def _settle(self, call: Future[Reply], prompt: str, seconds: float) -> None:
        try:
            call.set_result(self._reply(self._request(prompt, seconds)))
        except Exception as error:  # It is raised again in the thread that waits.
            call.set_exception(error)

    def _request(self, prompt: str, seconds: float) -> str:
        model = self._model
        said = (("system", model.system), ("user", prompt))
        messages: Data = [
            {"role": role, "content": text.encode("utf-8", "replace").decode()}
            for role, text in said
            if text is not None
        ]
        sampling = {"temperature": model.temperature, "max_tokens": model.max_tokens}
        body = {name: value for name, value in sampling.items() if value is not None} | dict(model.params)
        try:
            return self._completions.create(
                model=model.name, messages=messages, extra_body=as_plain(body), timeout=seconds
            ).text
        except openai.APITimeoutError:
            raise _this_call().too_late(seconds) from None
        except openai.APIConnectionError as error:
            raise Unanswered("machine", "no connection", self._shown(str(error.__cause__ or error))) from None
        except openai.APIStatusError as error:
            status = error.status_code
            details = f"HTTP {status}: {self._shown(error.response.text)}"
            if status not in _OF_THE_REQUEST:
                raise _server_fault(status, details) from None
            if _OF_THE_SET_UP.search(details):
                raise Unanswered("machine", "account or settings refused", details) from None
            raise Unanswered("crash", "request refused", details) from None

    def _reply(self, response: str) -> Reply:
        """The SDK does not check a response's shape, and compatible servers differ."""
        try:
            body = from_json(response)
        except ValueError:
            body = None
        choices = _member(body, "choices")
        if not isinstance(choices, list) or _member(body, "error"):
            raise Unanswered("machine", "not a chat completion", self._shown(response))
        counts = (_member(_member(body, "usage"), name) for name in ("prompt_tokens", "completion_tokens"))
        read, written = (each if type(each) is int else 0 for each in counts)
        message, finish = (_member(next(iter(choices), None), name) for name in ("message", "finish_reason"))
        text, refusal = _text(_member(message, "content")), _text(_member(message, "refusal"))
        calls = _member(message, "tool_calls")
        meant = ending_of(finish, text)
        if meant == "broken":
            raise Unanswered("machine", UNFINISHED, self._shown(unfinished(finish)))
        ending: Ending = meant
        if refusal:
            ending = "refused"
        elif ending == "finished" and not isinstance(message, dict):
            ending = "nothing"
        return Reply(without_secret(refusal or text, self._key), ending, read, written, calls)

    def _shown(self, text: str) -> str:
        return shorten(fault_without_secret(text, self._key).strip(), 500)


def _member(value: Data, name: str) -> Data:
    return value.get(name) if isinstance(value, dict) else None


def _text(content: Data) -> str:
    if isinstance(content, list):
        return "".join(_text(_member(part, "text")) for part in content if _member(part, "type") == "text")
    return content if isinstance(content, str) else ""
