"""Inspect AI's logs: `.eval`, a zip with a member for each sample, and `.json`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from cujspec import limits
from cujspec.analysis.usage import CUT_SHORT
from cujspec.data import Data, Numeral, as_text
from cujspec.errors import InputError
from cujspec.runs.model import Failure
from cujspec.runs.readers.logs.files import Opening, all_but, items_at
from cujspec.runs.readers.logs.inspect_output import EVENTS, output_of
from cujspec.runs.readers.logs.model import (
    Contents,
    OwnScore,
    Question,
    Sample,
    limited,
    prompt_of,
    status_of,
)
from cujspec.runs.usage import first_figure

_SAMPLES = ("samples",)
_LETTERS = {"C": "correct", "I": "incorrect", "N": "incorrect", "P": "partial"}
_WORDS = {"yes": "correct", "true": "correct", "no": "incorrect", "false": "incorrect"}
_ENDINGS = {"started": "has not finished", "cancelled": "was cancelled", "error": "stopped on an error"}
_ATTACHMENT = "attachment://"
_CANCELLED = Failure("machine", "cancelled", "the run was stopped before this sample ended")
_INVALIDATED = Failure("machine", "invalidated", "the sample is marked as invalid in the log")


def contents(path: Path, opening: Opening) -> Contents | None:
    if path.suffix.lower() == ".eval":
        return _zipped(path)
    if opening.key in ("version", "status", "eval"):
        header = all_but(path, _SAMPLES)
        if isinstance(header.get("eval"), dict) and header["eval"].keys() >= {"task", "model"}:
            return _described(header, partial(items_at, path, _SAMPLES))
    return None


def _zipped(path: Path) -> Contents:
    from cujspec.runs.readers.logs.archive import open_archive, read_member

    def samples() -> Iterator[Data]:
        with open_archive(path) as archive:
            # A sample that was run again is written again under its name, and the last one counts.
            for name in dict.fromkeys(archive.namelist()):
                if name.startswith("samples/") and name.endswith(".json"):
                    yield read_member(archive, name)

    with open_archive(path) as archive:
        names = archive.namelist()
        if any(name.endswith("/skeleton.json") for name in names):
            mend = "name the log that it was converted from"
            raise InputError(f"{path} has its samples split into chunks, which are not read: {mend}")
        # The header is written last, so a run that was killed has only its journal.
        header = read_member(archive, "header.json" if "header.json" in names else "_journal/start.json")
    return _described(header, samples)


def _described(header: Data, read: Callable[[], Iterator[Data]]) -> Contents:
    run = header["eval"]
    config, dataset = run.get("config") or {}, run.get("dataset") or {}
    epochs = min(int(config.get("epochs") or 1), limits.EPOCHS)
    total = (header.get("results") or {}).get("total_samples") or 0
    planned = max(total, len(dataset.get("sample_ids") or ()) * epochs)
    if not planned and not config.get("limit") and not config.get("sample_id"):
        planned = (dataset.get("samples") or 0) * epochs
    ending = _ENDINGS.get(header.get("status", "started"))
    notes = [f"Its run {ending}."] if ending else []
    notes += limited(planned // epochs or None, dataset.get("samples"))
    if any((step.get("params") or {}).get("shuffle") for step in (header.get("plan") or {}).get("steps", ())):
        notes.append(
            "Its solver shuffled the choices: a reply that Inspect could not read has other letters."
        )
    why_empty = "had --no-log-samples" if config.get("log_samples") is False else ending
    variant = {"model": as_text(run["model"])}
    return Contents(
        tool="Inspect AI",
        samples=lambda: (_sample(at, raw, variant) for at, raw in enumerate(read(), 1)),
        by_line=False,
        task=as_text(run["task"]),
        planned=planned,
        epochs=epochs,
        notes=notes,
        why_empty=f" (its run {why_empty})" if why_empty else "",
    )


def _sample(at: int, raw: Data, variant: Mapping[str, str]) -> Sample:
    attached = partial(_attached, raw.get("attachments") or {})
    target = raw.get("target")
    targets = [as_text(each) for each in (target if isinstance(target, list) else [target])]
    output, failure = None, None
    if "output" in raw:
        # A model event's input repeats the whole conversation, and is not needed.
        events = (
            attached({**each, "input": None, "call": None})
            for each in raw.get("events") or ()
            if each["event"] in EVENTS
        )
        output, failure = output_of(
            attached(raw["output"]), attached(raw.get("messages") or []), attached(raw.get("input")), events
        )
    return Sample(
        at=at,
        raw=raw,
        id=raw["id"],
        epoch=raw.get("epoch", 1),
        output=output,
        error=_error(raw) or failure,
        variant=variant,
        scores=dict(_scores(raw.get("scores") or {})),
        usage=_usage(raw),
        question=Question(prompt_of(attached(raw.get("input"))), targets, raw.get("choices") or ()),
    )


def _usage(raw: Data) -> dict[str, Data]:
    """`working_time` leaves out the waits for rate limits and for other samples, which `total_time` has."""
    by_model = (raw.get("model_usage") or {}).values()
    usage = {
        "seconds": first_figure(raw, ("working_time", "total_time")),
        CUT_SHORT: (raw.get("limit") or {}).get("type") in ("time", "working"),
    }
    for name, key in (("tokens", "total_tokens"), ("cost", "total_cost")):
        figures = [first_figure(each, (key,)) for each in by_model]
        if figures and None not in figures:
            usage[name] = sum(figures)
    return usage


def _attached(attachments: Mapping[str, str], value: Data) -> Data:
    """The value with the long texts put back that the log keeps apart."""
    if not attachments:
        return value
    if isinstance(value, dict):
        return {key: _attached(attachments, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_attached(attachments, each) for each in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    return value


def _error(raw: Data) -> Data:
    if raw.get("invalidation"):
        return _INVALIDATED
    if not (error := raw.get("error")):
        return None
    message = as_text(error.get("message"))
    return _CANCELLED if message.startswith("CancelledError(") else f"Error: {message}"


def _scores(scores: Mapping[str, Data]) -> Iterator[tuple[str, OwnScore]]:
    for scorer, score in scores.items():
        reason, value = score.get("reason"), score.get("value")
        if reason is None:
            reason = (score.get("metadata") or {}).get("unscored_reason")
        reason, answer = (None if each is None else as_text(each) for each in (reason, score.get("answer")))
        named = {scorer: value}
        if value and isinstance(value, dict):
            named = {f"{scorer}.{key}": each for key, each in value.items()}
        for name, each in named.items():
            if status := _status(each):
                yield name, OwnScore(status, reason, answer)


def _status(value: Data) -> str | None:
    if not isinstance(value, str):
        return "unscored" if value is None else status_of(value)
    with suppress(ValueError, ArithmeticError):
        return _LETTERS.get(value) or _WORDS.get(value.lower()) or status_of(Numeral(value))
    return None
