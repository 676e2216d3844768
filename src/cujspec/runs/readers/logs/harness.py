"""The samples that lm-evaluation-harness writes with --log_samples."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from cujspec.data import Data, as_text, from_json
from cujspec.errors import InputError
from cujspec.graders.output.transcript import as_reply
from cujspec.runs.readers.logs.files import Opening, all_but
from cujspec.runs.readers.logs.model import (
    Contents,
    OwnScore,
    Question,
    Sample,
    limited,
    prompt_of,
    status_of,
    understood,
)
from cujspec.tables import read_rows

_TOOL = "lm-evaluation-harness"
_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
_NO_MATCH = "[invalid]"  # What a filter gives when it finds no answer.


def contents(path: Path, opening: Opening) -> Contents | None:
    if opening.key == "results" and all_but(path, ("results", "results")).keys() >= {"configs", "versions"}:
        raise InputError(
            f"{path} has the totals of an {_TOOL} run, and no outputs: name a samples_*.jsonl file, "
            "which --log_samples writes beside it"
        )
    if not opening.row.keys() >= {"doc_id", "resps", "filtered_resps"} or "output" in opening.row:
        return None
    named = _NAME.fullmatch(path.stem)
    task = named[1] if named else None
    totals = _totals(path.with_name(f"results_{named[2]}.json")) if named else {}
    counts = (totals.get("n-samples") or {}).get(task) or {}
    repeats = len(_replies(path, 1, opening.row))
    notes = limited(counts.get("effective"), counts.get("original"))
    if not counts:
        notes.append("No results_*.json of its run is beside it, so it may hold only some of the samples.")
    if repeats > 1:
        notes.append(f"Its scores are of {repeats:,} replies taken together, so they are not compared.")
    return Contents(
        tool=_TOOL,
        samples=partial(_samples, path, totals.get("model_name")),
        by_line=True,
        task=task,
        planned=counts.get("effective", 0) * repeats,
        epochs=repeats,
        notes=notes,
    )


def _totals(path: Path) -> Mapping[str, Data]:
    with understood(path):
        return all_but(path, ("samples",)) if path.is_file() else {}


def _samples(path: Path, model: str | None) -> Iterator[Sample]:
    unnamed: Counter[str] = Counter()
    for at, row in read_rows(path):
        replies = _replies(path, at.line, row)
        if "filter" not in row:  # Older releases wrote each sample once for each filter, and named none.
            unnamed[as_text(row["doc_id"])] += 1
        variant = {"filter": as_text(row.get("filter", unnamed[as_text(row["doc_id"])]))}
        scores, question = dict(_scores(row)) if len(replies) == 1 else {}, _question(row)
        for epoch, reply in enumerate(replies, 1):
            yield Sample(
                at=at.line,
                raw=row,
                id=row["doc_id"],
                epoch=epoch,
                output=as_reply(reply),
                variant={"model": as_text(model), **variant} if model else variant,
                scores=scores,
                question=question,
            )


def _request(row: Mapping[str, Data]) -> list[Data]:
    """The context, and the settings for generating or the text whose likelihood was asked."""
    arguments = row["arguments"]
    return list(arguments["gen_args_0"].values() if isinstance(arguments, dict) else arguments[0])


def _replies(path: Path, line: int, row: Mapping[str, Data]) -> list[Data]:
    """As the model wrote them, before any filter: one for each repeat."""
    if not any(isinstance(each, dict) for each in _request(row)[1:2]):
        raise InputError(
            f"{path}:{line}: the sample has log-likelihoods, and no reply to grade: "
            "run a task whose output_type is generate_until"
        )
    if len(row["resps"]) != 1 or not isinstance(row["resps"][0], list):
        raise ValueError(f"`resps` on line {line} is not one list of replies")
    return row["resps"][0] or [None]


def _scores(row: Mapping[str, Data]) -> Iterator[tuple[str, OwnScore]]:
    answer = row["filtered_resps"]
    while isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    for metric in row.get("metrics") or [key for key in row if key not in ("doc_id", "target")]:
        if status := status_of(row.get(metric)):
            yield metric, OwnScore(status, _NO_MATCH if answer == _NO_MATCH else None, as_text(answer))


def _question(row: Mapping[str, Data]) -> Question:
    context, target, doc = _request(row)[0], row.get("target"), row.get("doc") or {}
    if isinstance(context, list) and len(context) == 1 and isinstance(context[0], str):
        with suppress(ValueError):  # Chat messages for an API are kept as JSON text.
            context = from_json(context[0])
    # A list of right answers is written as Python prints it. The document still has the list.
    lists = (each for each in (target, *doc.values()) if isinstance(each, list))
    targets = next((each for each in lists if target in (each, str(each))), [target])
    choices = doc.get("options") or doc.get("choices")
    if isinstance(choices, dict):
        choices = choices.get("text")
    if not isinstance(choices, list) or not re.fullmatch(r"\(?[A-Z]\)?", as_text(target).strip()):
        choices = []
    return Question(prompt_of(context), list(map(as_text, targets)), choices, shows_choices=True)
