"""Grading rows in memory, for loops."""

from collections.abc import Iterable, Mapping

from cujspec.analysis.facts import RunFacts
from cujspec.analysis.summary import Summary, summarize
from cujspec.analysis.tally import Tally
from cujspec.data import Data
from cujspec.lock.engine import engine_versions
from cujspec.runs.executors.batch import batched, graded
from cujspec.runs.readers.intake import Intake
from cujspec.runs.readers.table import InMemory
from cujspec.runs.selection import Selection, select
from cujspec.spec.checks import Checks
from cujspec.spec.model import Suite


def score_rows(suite: Suite, rows: Iterable[Mapping[str, Data]]) -> Summary:
    """The report on rows of `id`, `output` and optionally `epoch` and `error`. Nothing is written.

    It is always exploratory: the gates are only shown, and the holdout is left out. No judge is asked.
    """
    task_ids = [task.id for task in select(suite, Selection(), exploratory=True)]
    checks, tally = Checks(suite), Tally(suite)
    for batch in batched(Intake(suite, [InMemory(rows)], task_ids, None).outputs(), frozenset()):
        for record in graded(checks, batch):
            tally.add(record)
    return summarize(suite, RunFacts(engine=engine_versions(suite), task_ids=task_ids), tally)
