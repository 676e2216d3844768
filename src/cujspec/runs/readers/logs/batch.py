"""The output and error files of OpenAI's Batch API and of those that follow it, and Anthropic's batch results."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from cujspec.data import Data, as_text
from cujspec.errors import InputError
from cujspec.graders.output.transcript import as_reply, read_transcript, transcript_of_reply
from cujspec.runs.model import Failure, failure_of_ending
from cujspec.runs.readers.logs.files import Opening
from cujspec.runs.readers.logs.model import Contents, Sample
from cujspec.runs.usage import first_figure
from cujspec.tables import read_rows

_NEVER_SENT = ("batch_expired", "batch_cancelled", "expired", "canceled")
_RESULT_TYPES = ("succeeded", "errored", "canceled", "expired")


def contents(path: Path, opening: Opening) -> Contents | None:
    row = opening.row
    if "custom_id" not in row or "output" in row:
        return None
    if row.keys() >= {"url", "body"} or "params" in row:
        raise InputError(f"{path} has a batch's requests, and no outputs: name the batch's output file")
    if isinstance(row.get("result"), dict) and row["result"].get("type") in _RESULT_TYPES:
        return Contents(tool="Anthropic Batch", samples=partial(_anthropic_samples, path), by_line=True)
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
            replies = [_choice(each) for each in body["choices"]]
        elif "output" in body:
            replies = [_reply({**body, "object": "response"})]
        else:
            raise InputError(
                f"{path}:{at.line}: the response has no reply to grade: name the output of a batch "
                "for /v1/chat/completions, /v1/responses or /v1/completions"
            )
        variant = {"model": as_text(body["model"])} if body.get("model") else {}
        usage = _usage(body) if len(replies) == 1 else {}  # With `n`, it is that of all replies together.
        for output, failure in replies or [(None, None)]:
            yield sample(output=output, error=failure, variant=variant, usage=usage)


def _anthropic_samples(path: Path) -> Iterator[Sample]:
    for at, row in read_rows(path):
        sample, result = partial(Sample, at=at.line, raw=row, id=row["custom_id"]), row["result"]
        if result["type"] == "succeeded":
            output, failure = _reply(result["message"])
            variant = {"model": as_text(result["message"]["model"])}
            yield sample(output=output, error=failure, variant=variant, usage=_usage(result["message"]))
        else:
            error = result.get("error") or {"type": result["type"]}
            yield sample(error=_error(error.get("error") or error, 200))


def _usage(response: Data) -> dict[str, Data]:
    return {"tokens": response.get("usage"), "cost": first_figure(response.get("usage"), ("cost",))}


def _choice(choice: Data) -> tuple[Data, Failure | None]:
    if "message" in choice:
        return _reply({"choices": [choice]})
    return as_reply(choice["text"]), failure_of_ending(choice.get("finish_reason"), as_text(choice["text"]))


def _reply(response: Data) -> tuple[Data, Failure | None]:
    """Text, unless there is more to keep; and the failure, if it did not finish."""
    transcript = read_transcript(response)
    if transcript is None:
        return "", None
    failure = failure_of_ending(transcript.finish_reason, transcript.final)
    if transcript.unread_calls or transcript.calls != transcript_of_reply(transcript.final).calls:
        return list(transcript.entries), failure
    return as_reply(transcript.final), failure


def _error(error: Data, status: int) -> Data:
    details: Mapping[str, Data] = error if isinstance(error, dict) else {"message": error}
    code = details.get("code") or details.get("type")
    parts = (code, details.get("message"), None if status == 200 else f"status {status}")
    text = ": ".join(as_text(part) for part in parts if part) or as_text(error)
    if code in _NEVER_SENT:
        return Failure("machine", as_text(code).replace("_", " "), text)
    return f"Error: {text}"
