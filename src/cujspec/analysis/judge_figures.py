"""The figures of each judge of a run. They read the floor's counts, and nothing of the floor reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from cujspec.analysis.facts import RunFacts
from cujspec.analysis.figures import confidence_of, figures_of, members
from cujspec.analysis.judged import JudgeCounts, Judgement, JudgeTally, pointwise_judges
from cujspec.analysis.tally import Tally
from cujspec.data import Data
from cujspec.spec.model import Task


@dataclass(frozen=True)
class JudgeFigures:
    pass_rate: Fraction | None  # The mean over tasks, as accuracy is.
    interval: tuple[float, float] | None
    counts: JudgeCounts
    tally: JudgeTally
    listed: Mapping[tuple[str, int], Judgement]  # The results that may be shown one by one.

    @property
    def begun(self) -> bool:
        return self.tally.hash is not None

    def as_data(self) -> dict[str, Data]:
        return {
            **members(self, "pass_rate interval"),
            **self.counts._asdict(),
            "reached": sum(self.counts),
            "hash": self.tally.hash,
            "calibration": dict(self.tally.calibration) if self.begun else None,
            "fixtures_wrong": list(self.tally.rejected),
            "tokens": dict(self.tally.tokens),
        }


def judge_counts(tally: Tally, name: str, tasks: Sequence[Task]) -> list[JudgeCounts]:
    results, every = tally.judge(name).by_task(), []
    for task in tasks:
        graded = tally.counts(task.id)
        passed, failed, unscored, error = (results[task.id, each] for each in JudgeCounts._fields[:4])
        # With no grader, an agent's failure has no floor to count against, and must not go free.
        reached, unshown = (graded.correct, 0) if task.grader else (graded.unscored, graded.incorrect)
        missing = max(0, reached - passed - failed - unscored - error)
        every.append(JudgeCounts(passed, failed + unshown, unscored, error, missing))
    return every


def judges_of(tally: Tally, facts: RunFacts, tasks: Sequence[Task]) -> dict[str, JudgeFigures]:
    suite, judges = tally.suite, {}
    for name in pointwise_judges(suite, (task.id for task in tasks)):
        own = tally.judge(name)
        counts = judge_counts(tally, name, [task for task in tasks if name in task.judges])
        figures = figures_of((each.counts for each in counts), 1, confidence_of(suite))
        totals = JudgeCounts(*map(sum, zip(*counts, strict=True)))
        listed = {
            cell: own.results[cell] for cell in sorted(own.results) if facts.may_show(suite.tasks[cell[0]])
        }
        judges[name] = JudgeFigures(figures.accuracy, figures.interval, totals, own, listed)
    return judges
