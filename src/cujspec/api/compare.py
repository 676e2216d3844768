"""`compare`: two runs, paired by task."""

from os import PathLike

from cujspec.analysis.comparison import Comparison, Side, compare_sides
from cujspec.analysis.facts import RunFacts
from cujspec.analysis.tally import Tally
from cujspec.api.report import open_with_facts
from cujspec.errors import InputError
from cujspec.runs.folder import Run


def compare(
    first: str | PathLike[str],
    second: str | PathLike[str],
    *,
    epochs: tuple[int, int] | None = None,
    key_file: str | PathLike[str] | None = None,
    show_holdout: bool = False,
) -> Comparison:
    """The second run minus the first. `epochs` takes one epoch of each, and the runs may then be the same."""
    old, new = (
        side_of(*open_with_facts(path, key_file, show_holdout), epoch)
        for path, epoch in zip((first, second), epochs or (None, None), strict=True)
    )
    return compare_sides(old, new)


def side_of(run: Run, facts: RunFacts, epoch: int | None = None) -> Side:
    if epoch is None:
        return Side(str(facts.path), facts, run.tally())
    tally = Tally(run.suite)
    for record in run.records():
        if record["epoch"] == epoch:
            tally.add(record)
    if not tally.tasks:
        raise InputError(f"{facts.path} has no results for epoch {epoch}: `cujspec report` shows its epochs")
    return Side(f"{facts.path} (epoch {epoch})", facts, tally)
