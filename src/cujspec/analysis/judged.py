"""A judge's results, which have their own figures and their own denominator."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from cujspec.data import Data
from cujspec.metrics import Counts
from cujspec.spec.model import Suite, Task
from cujspec.wording import shorten


class Judgement(NamedTuple):
    status: str  # passed, failed, unscored or error.
    explanation: str = ""


class JudgeCounts(NamedTuple):
    """Of the outputs that reached a judge."""

    passed: int = 0
    failed: int = 0
    unscored: int = 0
    error: int = 0
    missing: int = 0

    @property
    def counts(self) -> Counts:
        """As a metric reads them."""
        return Counts(self.passed, self.failed)


@dataclass
class JudgeTally:
    """One judge's lines of judge.jsonl. The last of each kind counts."""

    results: dict[tuple[str, int], Judgement] = field(default_factory=dict)
    hash: str | None = None  # None until its judging has begun.
    calibration: Mapping[str, Data] = field(
        default_factory=lambda: {"passed": False, "why": "has not been asked", "kappa": None}
    )
    rejected: Sequence[str] = ()  # The fixtures that it got wrong.
    tokens: Mapping[str, int] = field(default_factory=lambda: {"input": 0, "output": 0})

    def add(self, line: Mapping[str, Data]) -> None:
        if line["kind"] == "result":
            why = shorten(line.get("explanation") or "", 400)
            self.results[line["id"], line["epoch"]] = Judgement(line["status"], why)
        else:
            self.hash, self.calibration = line["hash"], line["calibration"]
            self.rejected, self.tokens = line["rejected"], line["tokens"]

    def by_task(self) -> Counter[tuple[str, str]]:
        """How many results each task has of each status."""
        return Counter((task_id, each.status) for (task_id, _), each in self.results.items())

    def as_data(self) -> Data:
        """All that `--against` needs, and no text."""
        return {"hash": self.hash, "results": [[*cell, each.status] for cell, each in self.results.items()]}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls({(id_, epoch): Judgement(status) for id_, epoch, status in data["results"]}, data["hash"])


def pointwise_judges(suite: Suite, task_ids: Iterable[str]) -> list[str]:
    if not suite.judges:
        return []
    used = {name for task_id in task_ids for name in suite.tasks[task_id].judges}
    return [name for name, judge in suite.judges.items() if name in used and not judge.is_pairwise]


def reaches_judge(task: Task, record: Mapping[str, Data]) -> bool:
    """A task with no grader has no floor to pass, and its outputs are recorded as unscored."""
    wanted = "unscored" if task.grader is None else "correct"
    return bool(record["status"] == wanted)
