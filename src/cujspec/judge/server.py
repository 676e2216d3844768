"""An OpenAI-compatible server. The SDK makes the retries, and honours Retry-After."""

import json
import threading

import openai

from cujspec.data import Data, as_plain, from_json, to_json
from cujspec.graders.output.transcript.endings import UNFINISHED, ending_of, unfinished
from cujspec.judge.replies import (
    Ending,
    Errand,
    Prompt,
    Reply,
    Unanswered,
    fault_of_status,
    fault_without_secret,
    messages_of,
    server_fault,
    without_secret,
)
from cujspec.spec.judges import Model
from cujspec.wording import shorten

_LONGEST_PAUSE = 120  # Seconds: the most that the SDK waits between tries.


class _Call(Errand):
    turned_away: int | None = None  # The status with which the server last failed a try.

    def too_late(self, seconds: float) -> Unanswered:
        """A model that was kept waiting did not have its time."""
        if status := self.turned_away:
            return server_fault(status, f"HTTP {status}, and no reply in {seconds:g} s")
        return Unanswered("timeout", "model timed out", f"no reply in {seconds:g} s")


def _note_status(response: Data) -> None:
    if response.status_code >= 400:
        _this_call().turned_away = response.status_code


def _this_call() -> _Call:
    call = threading.current_thread()
    assert isinstance(call, _Call)
    return call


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

    def ask(self, prompt: Prompt, seconds: float | None = None) -> Reply:
        each_try = seconds or float(self._model.timeout)
        in_all = seconds or each_try + (each_try + _LONGEST_PAUSE) * self._model.retries
        with self._turns:
            # The SDK's own timeout is for each read.
            thread = _Call(lambda: self._reply(self._request(prompt, each_try)))
            reply: Reply | None = thread.result(in_all, self._closed)
            if reply is None:
                raise thread.too_late(in_all)
            return reply

    def close(self) -> None:
        self._closed.set()

    def _request(self, prompt: Prompt, seconds: float) -> str:
        model = self._model
        messages = messages_of(prompt)
        if model.system is not None:
            # Many chat templates take only one system message.
            own = messages[0].get("content") if messages[0]["role"] == "system" else None
            if isinstance(own, str):
                messages = [{"role": "system", "content": f"{model.system}\n\n{own}"}, *messages[1:]]
            else:
                messages = [{"role": "system", "content": model.system}, *messages]
        # A lone surrogate cannot be sent.
        messages = json.loads(to_json(messages, ascii_only=False).encode("utf-8", "replace"))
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
            raise fault_of_status(status, f"HTTP {status}: {self._shown(error.response.text)}") from None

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
