"""Where cujspec's verdicts differ from the scores that came in another tool's log."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from string import ascii_uppercase
from typing import Final, NamedTuple

from cujspec.data import Data, as_text
from cujspec.spec.model import Task
from cujspec.verdict import REASONS
from cujspec.wording import count, shorten

# What a record keeps of the log's own score. Of a sealed task, only the status is in the clear.
LOG_STATUS: Final = "log_status"
LOG_MEMBERS: Final = (LOG_STATUS, "log_reason", "log_answer", "log_targets")
_EXAMPLES = 5
_GROUPING = re.compile(
    r"(?<=\d) (?: , | \{,\} | ,\\! ) (?=\d{3}(?!\d))", re.VERBOSE
)  # 1,000  1{,}000  1,\!000
_WORD = re.compile(
    r"""
    (?:(?<!\w)-)? \d+ (?:\.\d+)?  # 42, -0.5; the hyphen of a-1 is no sign
    | [^\W\d_]+                   # Paris
    """,
    re.VERBOSE,
)


class Kind(NamedTuple):
    """One way to disagree."""

    status: str
    reason: str | None
    log_status: str  # correct, incorrect, partial or unscored.
    log_reason: str | None  # It may be empty, which is not the same as none.


class Instance(NamedTuple):
    epoch: int
    id: str
    answer: str
    log_answer: str | None
    expected: str


class OtherTarget(NamedTuple):
    id: str
    expected: str
    target: str


class LogTally:
    """Counts the records that have a log's score. Their order does not matter, nor does having the key."""

    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()  # The log's.
        self.kinds: Counter[Kind] = Counter()
        self.examples: dict[Kind, list[Instance]] = {}
        self.other_targets: dict[str, OtherTarget] = {}  # By task.

    def add(self, task: Task, record: Mapping[str, Data]) -> None:
        if task.grader is None:
            return
        status, theirs, reason = record["status"], record[LOG_STATUS], record.get("reason")
        if not task.sealed and (targets := record.get("log_targets")):
            self._check_target(task, task.reference, targets)
        if theirs is None:
            return
        self.statuses[theirs] += 1
        # Partial credit is not a pass on either side.
        if status == theirs or (status, theirs) == ("incorrect", "partial"):
            return
        if task.sealed:
            self._count(Kind(status, reason if reason in REASONS else None, theirs, None), 1, ())
            return
        read, expected = record.get("log_answer"), task.reference
        example = Instance(
            record["epoch"], task.id, _cut(record.get("answer")), read and _cut(read), _cut(expected)
        )
        self._count(Kind(status, reason, theirs, record.get("log_reason")), 1, (example,))

    def _check_target(self, task: Task, expected: Data, targets: Sequence[str]) -> None:
        """Ids that are off by one would grade every reply against another task's answer."""
        ours = [expected, *task.aliases]
        if isinstance(expected, list | tuple):
            ours += expected
        ours += (
            text for letter, text in zip(ascii_uppercase, task.choices, strict=False) if letter == expected
        )
        mine, theirs = (list(filter(None, map(_words, each))) for each in (ours, targets))
        if mine and theirs and not any(_alike(one, other) for one in mine for other in theirs):
            self._note_target(OtherTarget(task.id, _cut(expected), targets[0]))

    def _note_target(self, found: OtherTarget) -> None:
        self.other_targets[found.id] = min(found, self.other_targets.get(found.id, found))

    def _count(self, kind: Kind, times: int, examples: Sequence[Instance]) -> None:
        self.kinds[kind] += times
        every = (*self.examples.get(kind, ()), *examples)
        self.examples[kind] = sorted(every, key=lambda each: (each.epoch, each.id))[:_EXAMPLES]

    def as_data(self) -> dict[str, Data]:
        kinds = [[kind, times, self.examples[kind]] for kind, times in self.kinds.items()]
        return {"statuses": dict(self.statuses), "kinds": kinds, "targets": list(self.other_targets.values())}

    def merge(self, data: Mapping[str, Data] | None) -> None:
        if data:
            self.statuses.update(data["statuses"])
            for kind, times, examples in data["kinds"]:
                self._count(Kind(*kind), times, [Instance(*each) for each in examples])
            for each in data["targets"]:
                self._note_target(OtherTarget(*each))


@dataclass(frozen=True)
class Disagreement:
    kind: Kind
    count: int
    examples: tuple[Instance, ...]


@dataclass(frozen=True)
class LogFacts:
    """What a log says of itself."""

    name: str
    tool: str
    picked: Mapping[str, str]  # Which model, prompt, filter or scorer was read.
    gap: str | None = None  # How it falls short of the run that wrote it.
    notes: Sequence[str] = ()
    epochs: int = 1  # How many that run was to have.
    lacking: int = 0  # How many results the gap is.


@dataclass(frozen=True)
class LogComparison:
    logs: tuple[LogFacts, ...]
    statuses: Mapping[str, int]  # The log's own, of the results that were compared.
    disagreements: tuple[Disagreement, ...]
    other_targets: tuple[OtherTarget, ...]  # Tasks whose expected answer is unlike the log's target.

    @property
    def compared(self) -> int:
        return sum(self.statuses.values())

    @property
    def disagreed(self) -> int:
        return sum(each.count for each in self.disagreements)

    @property
    def lacking(self) -> int:
        """Results that the logs' runs were to have, and that they do not hold."""
        return sum(log.lacking for log in self.logs)

    @property
    def caveats(self) -> Iterator[str]:
        """What to add to the reason for a verdict, so that part of a run never reads as the whole."""
        gaps = [log.gap for log in self.logs if log.gap]
        if len(gaps) > 1:
            yield f"{len(gaps):,} logs are incomplete"
        elif gaps:
            yield f"the log is incomplete: {gaps[0]}"
        if self.other_targets:
            yield f"the log has another target for {count(len(self.other_targets), 'task')}"

    def as_data(self) -> dict[str, Data] | None:
        if not self.logs and not self.compared:
            return None
        return {
            "files": [asdict(log) for log in self.logs],
            "complete": not self.lacking,
            "statuses": dict(self.statuses),
            "compared": self.compared,
            "disagreed": self.disagreed,
            "other_targets": [each._asdict() for each in self.other_targets],
            "disagreements": [
                each.kind._asdict()
                | {"count": each.count, "examples": [example._asdict() for example in each.examples]}
                for each in self.disagreements
            ],
        }


def compared_with(logs: Sequence[Mapping[str, Data]], tally: LogTally) -> LogComparison:
    kinds = sorted(tally.kinds.items(), key=lambda each: (-each[1], repr(each[0])))
    return LogComparison(
        tuple(LogFacts(**each) for each in logs),
        dict(sorted(tally.statuses.items())),
        tuple(Disagreement(kind, times, tuple(tally.examples[kind])) for kind, times in kinds),
        tuple(sorted(tally.other_targets.values())),
    )


def _words(value: Data) -> list[str]:
    """Its words and numbers, whatever the case, punctuation, grouping or trailing zeros."""
    text = _GROUPING.sub("", as_text(value).casefold().replace("\N{MINUS SIGN}", "-"))
    return [word.rstrip("0").rstrip(".") if "." in word else word for word in _WORD.findall(text)]


def _alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one holds the other in whole words: 4 is not in 42, nor the letter B in "blue"."""
    first, second = (f" {' '.join(each)} " for each in (one, other))
    return first in second or second in first or "".join(one) == "".join(other)


def _cut(value: Data) -> str:
    return shorten(as_text(value), 200)
