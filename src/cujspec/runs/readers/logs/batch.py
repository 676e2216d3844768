"""The output and error files of OpenAI's Batch API, and of those that follow it."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from cujspec.data import Data, as_text
from cujspec.errors import InputError
from cujspec.graders.output.transcript import assistant_texts, calls_in
from cujspec.runs.model import Failure
from cujspec.runs.readers.logs.files import Opening
from cujspec.runs.readers.logs.model import Contents, Sample
from cujspec.tables import read_rows

_NEVER_SENT = ("batch_expired", "batch_cancelled")


def contents(path: Path, opening: Opening) -> Contents | None:
    row = opening.row
    if "custom_id" not in row or "output" in row:
        return None
    if row.keys() >= {"url", "body"}:
        raise InputError(f"{path} has a batch's requests, and no outputs: name the batch's output file")
    response = row.get("response")
    answered = isinstance(response, dict) and not response.keys().isdisjoint(("status_code", "body"))
    if not answered and not (response is None and isinstance(row.get("error"), dict)):
        return None
    return Contents(tool="OpenAI Batch", samples=partial(_samples, path), by_line=True)


def _samples(path: Path) -> Iterator[Sample]:
    for at, row in read_rows(path):
        sample = partial(Sample, at=at.line, raw=row, id=row["custom_id"])
        response = row.get("response") or {}
        body, status = response.get("body") or {}, response.get("status_code") or 200
        error = row.get("error") or (body.get("error") if isinstance(body, dict) else body)
        if error or not 200 <= status < 300:
            yield sample(error=_error(error, status))
            continue
        if "choices" in body:
            replies = [[each["message"]] if "message" in each else each["text"] for each in body["choices"]]
        elif "output" in body:
            replies = [body["output"]]
        else:
            raise InputError(
                f"{path}:{at.line}: the response has no reply to grade: name the output of a batch "
                "for /v1/chat/completions, /v1/responses or /v1/completions"
            )
        variant = {"model": as_text(body["model"])} if body.get("model") else {}
        for reply in replies or [None]:
            yield sample(output=_output(reply), variant=variant)


def _output(reply: Data) -> Data:
    """Text, unless there are calls to keep."""
    if not isinstance(reply, list):
        return reply
    messages = [each if "type" in each else {"role": "assistant", **each} for each in reply]
    return messages if calls_in(messages) else "".join(assistant_texts(messages)[-1:])


def _error(error: Data, status: int) -> Data:
    details: Mapping[str, Data] = error if isinstance(error, dict) else {"message": error}
    code = details.get("code") or details.get("type")
    parts = (code, details.get("message"), None if status == 200 else f"status {status}")
    text = ": ".join(as_text(part) for part in parts if part) or as_text(error)
    if code in _NEVER_SENT:
        return Failure("machine", as_text(code).replace("_", " "), text)
    return f"Error: {text}"
