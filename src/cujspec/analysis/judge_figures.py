"""The figures of each judge of a run. They read the floor's counts, and nothing of the floor reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from cujspec.analysis.facts import RunFacts
from cujspec.analysis.figures import as_float, confidence_of, mean
from cujspec.analysis.intervals import wilson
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
            "pass_rate": as_float(self.pass_rate),
            "interval": self.interval and list(self.interval),
            **self.counts._asdict(),
            "reached": sum(self.counts),
            "hash": self.tally.hash,
            "calibration": dict(self.tally.calibration) if self.begun else None,
            "fixtures_wrong": list(self.tally.rejected),
            "tokens": dict(self.tally.tokens),
        }


def judge_counts(tally: Tally, name: str, tasks: Sequence[Task]) -> list[JudgeCounts]:
    results, every = tally.judges.get(name, JudgeTally()).by_task(), []
    for task in tasks:
        floor = tally.counts(task.id)
        passed, failed, unscored, error = (results[task.id, each] for each in JudgeCounts._fields[:4])
        # With no grader, an agent's failure has no floor to count against, and must not go free.
        reached, unshown = (floor.unscored, floor.incorrect) if task.grader is None else (floor.correct, 0)
        missing = max(0, reached - passed - failed - unscored - error)
        every.append(JudgeCounts(passed, failed + unshown, unscored, error, missing))
    return every


def judges_of(tally: Tally, facts: RunFacts, tasks: Sequence[Task]) -> dict[str, JudgeFigures]:
    suite, judges = tally.suite, {}
    for name in pointwise_judges(suite, (task.id for task in tasks)):
        own = tally.judges.get(name, JudgeTally())
        counts = judge_counts(tally, name, [task for task in tasks if name in task.judges])
        rate, scored = mean((each.rate, 1) for each in counts), sum(each.scored > 0 for each in counts)
        judges[name] = JudgeFigures(
            rate,
            None if rate is None else wilson(rate, scored, confidence_of(suite)),
            JudgeCounts(*map(sum, zip(*counts, strict=True))),
            own,
            {
                cell: own.results[cell]
                for cell in sorted(own.results)
                if facts.show_holdout or not suite.tasks[cell[0]].sealed
            },
        )
    return judges
