"""All that a summary needs of a run's records, gathered in one pass."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Final, NamedTuple, Self

from cujspec.analysis.disagreements import LOG_STATUS, LogTally
from cujspec.analysis.figures import plan_of
from cujspec.analysis.judged import JudgeTally
from cujspec.analysis.looser import LooserReadings
from cujspec.analysis.usage import UsageTally
from cujspec.data import Data, as_text
from cujspec.graders.base import Place
from cujspec.graders.parts import part_status
from cujspec.metrics import CREDIT_UNITS, Counts
from cujspec.spec.model import Suite, Task
from cujspec.verdict import BASES, REASONS
from cujspec.wording import shorten

MIXED: Final = ""  # The signature of failures that have none in common.

_CORRECT, _INCORRECT, _UNSCORED, _ERROR, _STRICT, _CREDIT = range(6)
_QUOTING: Final = ("signatures", "modes", "mode_examples", "deflated_examples")  # They hold replies' text.
_COLUMNS: Final = {"correct": _CORRECT, "incorrect": _INCORRECT, "error": _ERROR}


class Example(NamedTuple):
    """A record that illustrates something. The least is kept, whatever order they come in."""

    sealed: bool
    epoch: int
    id: str
    text: str


class Tally:
    """Counts records, each (id, epoch) at most once. It grows with tasks plus epochs, not their product."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.task_hashes: Mapping[str, str] = suite.task_hashes
        self.planned_epochs = plan_of(suite).epochs
        self.tasks: dict[str, list[int]] = {}  # As `Counts`.
        self.parts: dict[tuple[str, str, Place], list[int]] = {}  # As `epochs`, by task, name and place.
        self.usage = UsageTally()
        self.epochs: dict[int, list[int]] = {}  # Correct, incorrect, unscored and error, of graded tasks.
        self.reasons: Counter[tuple[str, str]] = Counter()  # By task and reason.
        self.bases = {basis: [0] * 4 for basis in BASES}  # As `epochs`, by where the answer was read.
        self.signatures: dict[str, str] = {}  # What each task's failures have in common.
        self.modes: Counter[str] = Counter()
        self.mode_examples: dict[str, Example] = {}
        self.deflated: Counter[tuple[str, str]] = Counter()  # By task and looser reading.
        self.deflated_examples: dict[str, Example] = {}  # By task.
        self.not_reread = 0  # Failures that a looser reading applies to, and that were not tried with it.
        self.damaged_lines = 0  # Of the file that the records were read from.
        self.edited: list[str] = []  # The run's files that do not match its hash chain.
        self.log = LogTally()
        self.judges: dict[str, JudgeTally] = {}  # Only the judges' own figures and gates read these.
        self._looser = LooserReadings(suite)

    def add(self, record: Mapping[str, Data]) -> None:
        """Count one line of status.jsonl."""
        task = self.suite.tasks[record["id"]]
        column = _COLUMNS.get(record["status"], _UNSCORED)
        counts = self.tasks.get(task.id) or self.tasks.setdefault(task.id, [0] * 6)
        counts[column] += 1
        if task.grader is not None:
            epoch = record["epoch"]
            (self.epochs.get(epoch) or self.epochs.setdefault(epoch, [0] * 4))[column] += 1
            if reason := record.get("reason"):
                self.reasons[task.id, reason] += 1
            if basis := record.get("basis"):
                self.bases[basis][column] += 1
            if task.parts:
                self._add_parts(task, record)
        if "seconds" in record or "tokens" in record or "cost" in record:
            self.usage.add(task.id, record)
        if LOG_STATUS in record:
            self.log.add(task, record)
        if column == _CORRECT:
            if record.get("strict", True):
                counts[_STRICT] += 1
            if (score := record.get("score")) != 1 and score is not None:
                counts[_CREDIT] += _units(float(score)) - CREDIT_UNITS
        elif column == _INCORRECT:
            if score := record.get("score"):
                counts[_CREDIT] += _units(float(score))
            self._add_failure(task, record)
        elif column == _ERROR:
            mode = record.get("failure_mode") or "unknown"
            self.modes[mode] += 1
            _keep_least(self.mode_examples, mode, _example(task, record, "explanation"))

    def _add_parts(self, task: Task, record: Mapping[str, Data]) -> None:
        for name, place in task.parts.items():
            status = part_status(name, place, record["status"], record.get("parts"))
            self.parts.setdefault((task.id, name, place), [0] * 4)[_COLUMNS.get(status, _UNSCORED)] += 1

    def _add_failure(self, task: Task, record: Mapping[str, Data]) -> None:
        if self.signatures.get(task.id) != MIXED:
            self._sign(task.id, _signature(task, record))
        reading = self._looser.that_passes(task, record)
        if reading is None:
            self.not_reread += 1
        elif reading:
            self.deflated[task.id, reading] += 1
            known = self.deflated_examples.get(task.id)
            if known is None or record["epoch"] < known.epoch:
                shown = "answer" if record.get("answer") else "output"
                self.deflated_examples[task.id] = _example(task, record, shown)

    def _sign(self, task_id: str, signature: str) -> None:
        if self.signatures.setdefault(task_id, signature) != signature:
            self.signatures[task_id] = MIXED

    def counts(self, task_id: str, part: str | None = None) -> Counts:
        """Of the task, or of one of its parts. An earlier run's part must have had the same place."""
        if part is None:
            return Counts(*self.tasks.get(task_id, ()))
        return Counts(*self.parts.get((task_id, part, self.suite.tasks[task_id].parts.get(part, "")), ()))

    def judge(self, name: str) -> JudgeTally:
        return self.judges.get(name) or JudgeTally()

    @property
    def most_epochs(self) -> int:
        return max([self.planned_epochs, *self.epochs])

    def merge(self, other: "Tally | Mapping[str, Data]") -> None:
        """Add the records of another tally of this suite, or of its `as_data()`."""
        data = other.as_data() if isinstance(other, Tally) else other
        for task_id, counts in data["tasks"].items():
            _add_into(self.tasks.setdefault(task_id, [0] * 6), counts)
        for task_id, name, place, *counts in data.get("parts", ()):
            _add_into(self.parts.setdefault((task_id, name, place), [0] * 4), counts)
        if isinstance(other, Tally):
            self.usage.merge(other.usage.pieces())
        for epoch, *counts in data["epochs"]:
            _add_into(self.epochs.setdefault(epoch, [0] * 4), counts)
        for basis, counts in data.get("bases", {}).items():
            _add_into(self.bases[basis], counts)
        for task_id, reason, times in data["reasons"]:
            self.reasons[task_id, reason] += times
        for task_id, reading, times in data["deflated"]:
            self.deflated[task_id, reading] += times
        for task_id, signature in data["signatures"].items():
            self._sign(task_id, signature)
        self.modes.update(data["modes"])
        for name in ("mode_examples", "deflated_examples"):
            for key, example in data[name].items():
                _keep_least(getattr(self, name), key, Example(*example))
        self.not_reread += data["not_reread"]
        self.log.merge(data.get("log"))

    def as_data(self, *, texts: bool = True) -> dict[str, Data]:
        """Plain data without the suite or `usage`, for JSON or pickle.

        With `texts=False` it holds counts only, which is all that `--against` needs, and may be stored.
        """
        quoted = self if texts else Tally(self.suite)
        named = {gate.measure.reason for gate in self.suite.gates}
        return {
            "tasks": {task_id: list(counts) for task_id, counts in self.tasks.items()},
            "task_hashes": {task_id: self.task_hashes.get(task_id) for task_id in self.tasks},
            "parts": [[*key, *counts] for key, counts in self.parts.items()],
            "epochs": [[epoch, *counts] for epoch, counts in self.epochs.items()],
            "reasons": [
                [task_id, reason, times]
                for (task_id, reason), times in self.reasons.items()
                if texts or reason in named or self.may_show_reason(task_id, reason)
            ],
            "bases": {basis: list(counts) for basis, counts in self.bases.items()},
            "deflated": [[*key, times] for key, times in self.deflated.items()],
            **{name: dict(getattr(quoted, name)) for name in _QUOTING},
            "not_reread": self.not_reread,
            "log": self.log.as_data() if texts else None,
            "planned_epochs": self.planned_epochs,
            "judges": {name: each.as_data() for name, each in self.judges.items()},
        }

    @classmethod
    def from_data(cls, suite: Suite, data: Mapping[str, Data]) -> Self:
        """The tally that `as_data` described. It keeps its own hashes, so `suite` may be a later one."""
        tally = cls(suite)
        tally.merge(data)
        tally.task_hashes, tally.planned_epochs = data["task_hashes"], data["planned_epochs"]
        tally.judges = {name: JudgeTally.from_data(each) for name, each in data.get("judges", {}).items()}
        return tally

    def may_show_reason(self, task_id: str, reason: str) -> bool:
        """A reason of a grader's own wording could give a sealed task's answer away."""
        task = self.suite.tasks.get(task_id)
        return reason in REASONS or (task is not None and not task.sealed)


@lru_cache(maxsize=4096)
def _units(score: float) -> int:
    """The float nearest to 1/3 or 0.7 counts as just that."""
    return round(Fraction(score).limit_denominator(10**7) * CREDIT_UNITS)


def _signature(task: Task, record: Mapping[str, Data]) -> str:
    """How a reply failed, in words. A sealed task's does not depend on having the key."""
    reason = record.get("reason")
    if task.sealed and reason not in REASONS:
        return MIXED
    if reason:
        return f"reason {reason}"
    parts = record.get("parts")
    if parts and any(parts.values()) and not all(parts.values()):
        return "part " + shorten(", ".join(sorted(name for name, right in parts.items() if not right)))
    answer = record.get("answer")
    return f"answer {answer}" if answer and len(answer) <= 200 else MIXED


def _example(task: Task, record: Mapping[str, Data], shown: str) -> Example:
    return Example(task.sealed, record["epoch"], task.id, shorten(as_text(record.get(shown)), 400))


def _keep_least(examples: dict[str, Example], key: str, example: Example) -> None:
    examples[key] = min(example, examples.get(key, example))


def _add_into(totals: list[int], counts: list[int]) -> None:
    for column, number in enumerate(counts):
        totals[column] += number
