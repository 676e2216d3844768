"""How far a run is, and whether anything is working on it. It needs no key."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from cujspec.analysis.judge_figures import judges_of
from cujspec.data import Data
from cujspec.runs.model import Entry
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.runs.store.owner import Owner, owner_of, timestamp
from cujspec.verdict import STATUSES
from cujspec.wording import shorten

State: TypeAlias = Literal["running", "dead", "stopped", "finished"]


class ErrorGroup(NamedTuple):
    mode: str
    errors: int
    example: Entry | None  # Its `id`, `epoch` and `explanation`. None if all are of sealed tasks.


@dataclass(frozen=True, kw_only=True)
class Standing:
    path: str
    name: str
    kind: str
    state: State
    owner: Owner | None
    total: int
    counts: dict[str, int]  # By status, and `missing`.
    retriable: int  # Errors that `resume` would try again.
    no_attempt_left: int
    damaged_lines: int  # Of status.jsonl.
    cluster: bool  # It began on one.
    unjudged: int  # Judgements that `resume` would ask for.
    attempts: int | None
    last_progress: str
    failure_modes: tuple[ErrorGroup, ...]

    @property
    def done(self) -> int:
        return self.total - self.counts["missing"]

    def as_data(self) -> Data:
        return vars(self) | {
            "live": self.state == "running",
            "done": self.done,
            "owner": self.owner and self.owner._asdict(),
            "failure_modes": [
                {"mode": mode, "count": errors, "example": example}
                for mode, errors, example in self.failure_modes
            ],
        }


def standing_of(run: Run) -> Standing:
    owner, config, attempts = owner_of(run.path), run.config, run.attempts()
    counts = dict.fromkeys(map(str, STATUSES), 0)
    modes: Counter[str] = Counter()
    examples: dict[str, Entry] = {}
    epochs, retriable, damaged = config.epochs, 0, count()
    for record in run.records(damaged.__next__):
        counts[record["status"]] += 1
        epochs = max(epochs, record["epoch"])
        if record["status"] == "error":
            mode = record.get("failure_mode") or "unknown"
            modes[mode] += 1
            tries_left = attempts[record["id"], record["epoch"]] < (config.max_attempts or 0)
            retriable += tries_left or "fault" not in record
            if "sealed" not in record and mode not in examples:
                why = shorten(record.get("explanation") or "", 400)
                examples[mode] = {"id": record["id"], "epoch": record["epoch"], "explanation": why}
    total = len(config.task_ids) * epochs
    files = (run.path / name for name in (layout.CONFIG, layout.ATTEMPTS, layout.OUTPUTS, layout.STATUS))
    return Standing(
        path=str(run.path),
        name=config.name,
        kind=config.kind,
        state=_state(run, owner),
        owner=owner,
        total=total,
        counts=counts | {"missing": total - sum(counts.values())},
        retriable=retriable,
        no_attempt_left=run.spent(attempts),
        damaged_lines=next(damaged),
        cluster=config.cluster,
        unjudged=_unjudged(run),
        attempts=attempts.total() if config.kind == "run" else None,
        last_progress=timestamp(max(file.stat().st_mtime for file in files if file.exists())),
        failure_modes=tuple(
            ErrorGroup(mode, errors, examples.get(mode)) for mode, errors in modes.most_common()
        ),
    )


def _state(run: Run, owner: Owner | None) -> State:
    if owner is None:
        return "finished" if run.notes("finish") else "stopped"
    return "running" if owner.live else "dead"


def _unjudged(run: Run) -> int:
    if not (run.config.has_judges and run.is_furnished):
        return 0
    judges = judges_of(run.tally(), run.facts(), [run.suite.tasks[each] for each in run.config.task_ids])
    return sum(each.counts.error + each.counts.missing for each in judges.values() if not each.tally.rejected)
