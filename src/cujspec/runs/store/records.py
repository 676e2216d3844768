"""The lines of status.jsonl and outputs.jsonl, and the sealing of their texts."""

import re
from collections.abc import Mapping
from json.encoder import encode_basestring_ascii as _quoted
from typing import TYPE_CHECKING, cast

from cujspec.analysis.disagreements import LOG_MEMBERS, LOG_STATUS
from cujspec.analysis.usage import CUT_SHORT
from cujspec.data import Data, from_json, to_json
from cujspec.runs.failure_modes import failure_mode
from cujspec.runs.model import Entry, Failure, Output, Record
from cujspec.runs.usage import usage_in
from cujspec.spec.model import Suite, Task
from cujspec.verdict import BASES, REASONS, Verdict

if TYPE_CHECKING:
    from cujspec.sealing import Key

RUN_MARK = "cujspec_run"  # In each line of outputs.jsonl, so that it is known again in another file.

# Of a sealed task, every other member is encrypted.
_PUBLIC = frozenset(
    {"id", "epoch", "lane", "status", "reason", "score", "strict", "basis", "failure_mode"}
    | {"fault", "attempt", "seconds", CUT_SHORT, LOG_STATUS}
)
# The members that `line_of` spells out. A record with any others goes to the encoder.
_SPELT_OUT = (
    *("id", "epoch", "lane", "status", "reason", "answer", "explanation"),
    *("score", "parts", "strict", "basis", "output", "failure_mode"),
)
_BASIS_JSON = {basis: to_json(basis) for basis in (*BASES, None)}


def status_record(task: Task, output: Output, verdict: Verdict) -> Record:
    _, epoch, value, failure, extra = output
    record: Record = {
        "id": task.id,
        "epoch": epoch,
        "lane": task.lane,
        "status": verdict.status,
        "reason": verdict.reason,
        "answer": verdict.answer,
        "explanation": verdict.explanation,
        "score": verdict.score,
        "parts": None if verdict.parts is None else dict(verdict.parts),
        "strict": verdict.strict,
        "basis": verdict.basis,
        "output": value,
        "failure_mode": verdict.failure_mode,
    }
    if failure is not None:
        record["error"], record["fault"] = failure.text, failure.kind
    elif verdict.status == "error":
        record["failure_mode"] = _grader_mode(task, verdict)
    if extra:
        cast(Entry, record).update(extra)
    return record


def _grader_mode(task: Task, verdict: Verdict) -> str:
    """A grader of the user's own may give no failure mode, or one that holds a sealed answer."""
    mode = verdict.failure_mode
    if mode and (not task.sealed or re.fullmatch(r"grader raised \w+", mode)):
        return mode
    return failure_mode("grader failed", mode or verdict.explanation, task.id, sealed=task.sealed)


def saved_record(output: Output) -> Entry:
    """An output as a line of outputs.jsonl."""
    task_id, epoch, value, failure, extra = output
    record = {"id": task_id, "epoch": epoch, "output": value}
    if failure is not None:
        record |= {"error": failure.text, "fault": failure.kind, "failure_mode": failure.mode}
    return record | dict(extra or {})


def saved_output(record: Mapping[str, Data]) -> Output:
    """The output that a line of either file holds."""
    failure = None
    if fault := record.get("fault"):
        text = record.get("error") or ""
        mode = record.get("failure_mode") or failure_mode(
            "no output", text, record["id"], sealed="sealed" in record
        )
        failure = Failure(fault, mode, text)
    logged = {name: record.get(name) for name in LOG_MEMBERS} if LOG_STATUS in record else {}
    extra = logged | usage_in(record)
    return Output(record["id"], record["epoch"], record.get("output"), failure, extra or None)


def sealed(record: Mapping[str, Data], suite: Suite) -> Entry:
    from cujspec.sealing import encrypt_text

    assert suite.key is not None
    # The cell is encrypted with the texts, so that equal outputs do not look alike.
    hidden = {name: value for name, value in record.items() if name in ("id", "epoch") or name not in _PUBLIC}
    shown = {name: value if name in _PUBLIC else None for name, value in record.items()}
    # The names of a grader's parts are in the spec. Other names, such as paths into JSON, may be the answer's.
    if (parts := record.get("parts")) is not None and (named := suite.tasks[record["id"]].parts):
        shown["parts"] = {name: right for name, right in parts.items() if name in named}
    # A reason in a grader's own words could hold the answer. One that a gate names is in the spec anyway.
    reason = record.get("reason")
    if reason and reason not in REASONS and all(gate.measure.reason != reason for gate in suite.gates):
        hidden["reason"], shown["reason"] = reason, "(sealed)"
    return shown | {"sealed": encrypt_text(suite.key, to_json(hidden))}


def unsealed(record: Entry, key: "Key | None") -> Entry:
    """The record with its texts, if it is sealed and there is a key. `sealed` is then only a flag."""
    if "sealed" not in record:
        return record
    from cujspec.sealing import decrypt_text

    texts = {} if key is None else from_json(decrypt_text(key, record["sealed"]))
    return {**record, **texts, "sealed": True}


def line_of(record: Mapping[str, Data]) -> str:
    """The record's JSON. The usual status record is spelt out here, at a third of the encoder's cost."""
    output, answer = record["output"], record.get("answer")
    if not (
        tuple(record) == _SPELT_OUT
        and type(output) is str
        and type(answer) is str
        and type(record["score"]) is float
        and type(record["explanation"]) is str
        and record["parts"] is record["reason"] is record["failure_mode"] is None
    ):
        return to_json(record) + "\n"
    lane = record["lane"]
    return (
        f'{{"id": {_quoted(record["id"])}, "epoch": {record["epoch"]}, '
        f'"lane": {"null" if lane is None else _quoted(lane)}, "status": "{record["status"]}", '
        f'"reason": null, "answer": {_quoted(answer)}, "explanation": {_quoted(record["explanation"])}, '
        f'"score": {record["score"]!r}, "parts": null, "strict": {"true" if record["strict"] else "false"}, '
        f'"basis": {_BASIS_JSON[record["basis"]]}, "output": {_quoted(output)}, "failure_mode": null}}\n'
    )
