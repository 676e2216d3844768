"""An agent behind an address: each turn is one POST of the task file's content."""

import ipaddress
import os
import re
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from threading import Event
from typing import Self
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from cujspec import limits
from cujspec.data import Data, from_json, to_json
from cujspec.errors import InputError
from cujspec.judge.replies import Errand, fault_of_status, fault_without_secret, without_secret
from cujspec.runs.agents.answers import TOO_LONG, Answer, Ask, answer_in, timed_out
from cujspec.runs.agents.isolation import Place, place_for
from cujspec.runs.model import Failure
from cujspec.spec.judges import ADDRESS
from cujspec.spec.model import Task
from cujspec.version import __version__
from cujspec.wording import shorten

TOKEN_VARIABLE, HEADERS_VARIABLE = "CUJSPEC_AGENT_TOKEN", "CUJSPEC_AGENT_HEADERS"
_HEADER = re.compile(r"([\w-]+):\s*([ -~]+)", re.ASCII)
_GRACE_SECONDS = 0.5  # For the socket's own timeout to tell a slow agent from a server that is not there.


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the secrets elsewhere, and turn the POST into a GET."""

    def redirect_request(self, *args: Data) -> None:
        return None


@dataclass(frozen=True)
class UrlAgent:
    address: str
    # Both are made where it works, so no secret travels to a cluster.
    secret_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    closed: Event | None = field(default=None, repr=False)

    starts_program = False

    @classmethod
    def parse(cls, address: str) -> Self:
        try:
            is_plain = address.isascii() and ADDRESS.fullmatch(address) and urlsplit(address).port != 0
        except ValueError:
            is_plain = False
        if not is_plain:
            raise InputError(
                "--agent is not a plain address, and it would be stored with the run: write http(s)://HOST/PATH, "
                f"with no password or query; a secret goes in {TOKEN_VARIABLE} or {HEADERS_VARIABLE}"
            )
        return cls(address)

    @property
    def is_here(self) -> bool:
        host = urlsplit(self.address).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def portable(self) -> Self:
        return self

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> Self:
        return replace(self, secret_headers=_secret_headers(), closed=Event())

    @contextmanager
    def attempt(self, task: Task) -> Iterator[tuple[Ask, Place | None]]:
        if task.workspace is None:
            yield self._ask, None
            return
        with place_for(task, {}, ()) as place:
            yield self._ask, place

    def cancel(self) -> None:
        if self.closed is not None:
            self.closed.set()

    def _ask(self, told: Mapping[str, Data], seconds: float) -> Answer:
        assert self.closed is not None
        errand = Errand(lambda: self._post(to_json(told), seconds))
        answer: Answer | None = errand.result(seconds + _GRACE_SECONDS, self.closed)
        return answer or Answer(failure=timed_out(seconds))

    def _post(self, body: str, seconds: float) -> Answer:
        """It is never tried again: the agent may have acted on it."""
        headers = {"Content-Type": "application/json", "User-Agent": f"cujspec/{__version__}"}
        request = urllib.request.Request(self.address, body.encode(), headers | dict(self.secret_headers))
        proxies = urllib.request.ProxyHandler({} if self.is_here else None)
        try:
            try:
                response = urllib.request.build_opener(proxies, _NoRedirects).open(request, timeout=seconds)
            except HTTPError as refusal:
                response = refusal
            with response:
                content = response.read(limits.OUTPUT_CHARACTERS + 1)
                missing = getattr(response, "length", None)
        except TimeoutError:  # One while connecting comes as a URLError.
            return Answer(failure=timed_out(seconds))
        except (URLError, ValueError) as error:  # The turn was not sent.
            return self._fault("no connection", str(error.reason if isinstance(error, URLError) else error))
        except (OSError, HTTPException) as error:
            return self._crash("agent hung up", str(error))
        try:
            text = content.decode(response.headers.get_content_charset("utf-8"), "replace").removeprefix(
                "\ufeff"
            )
        except LookupError:
            return self._fault("unknown charset", response.headers["Content-Type"])
        if response.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            return self._crash("server error", f"HTTP 500: {text}")
        if response.status >= 300:
            fault = fault_of_status(response.status, f"HTTP {response.status}: {self._shown(text)}")
            return Answer(failure=Failure(fault.fault, fault.mode, str(fault)))
        if len(content) > limits.OUTPUT_CHARACTERS:
            return Answer(failure=TOO_LONG)
        if missing:
            return self._crash("agent hung up", "the response broke off")
        return self._answer(text, response.headers)

    def _answer(self, text: str, headers: Message) -> Answer:
        content_type = headers.get_content_type()
        for secret in self._secrets():
            text = without_secret(text, secret)
        if content_type in ("text/event-stream", "application/x-ndjson"):
            return self._fault("streamed reply", "return the whole reply in one response")
        is_unlabelled_json = "Content-Type" not in headers and text.startswith(('{"', "[{"))
        if not (content_type.endswith("json") or is_unlabelled_json):
            return Answer(text)
        try:
            value = from_json(text)
        except ValueError as error:
            return self._crash("response is not JSON", f"{error}: {text}")
        if isinstance(value, dict) and value.keys() == {"error"}:
            return self._crash("server error", text)
        return answer_in(value)

    def _fault(self, mode: str, details: str) -> Answer:
        return Answer(failure=Failure("machine", mode, f"{mode}: {self._shown(details)}"))

    def _crash(self, mode: str, details: str) -> Answer:
        """The agent had the turn, and may have caused this. A retry that cost nothing could go on until it passed."""
        return Answer(failure=Failure("crash", mode, f"{mode}: {self._shown(details)}"))

    def _shown(self, text: str) -> str:
        for secret in self._secrets():
            text = fault_without_secret(text, secret)
        return shorten(text.strip(), 500)

    def _secrets(self) -> list[str]:
        """Each value, and what follows a scheme such as `Bearer` in it."""
        return [each for value in self.secret_headers.values() for each in (value, value.split()[-1])]


def _secret_headers() -> dict[str, str]:
    lines = [(HEADERS_VARIABLE, line) for line in os.environ.get(HEADERS_VARIABLE, "").splitlines()]
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        lines.append((TOKEN_VARIABLE, f"Authorization: Bearer {token}"))
    headers = {}
    for variable, line in lines:
        if found := _HEADER.fullmatch(line.strip()):
            headers[found[1]] = found[2]
        elif line.strip():
            mend = "copy it again" if variable == TOKEN_VARIABLE else "write `Name: value`, one a line"
            raise InputError(f"{variable} does not make a header: {mend}")
    return headers
