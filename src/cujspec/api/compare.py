"""`compare`: two runs, paired by task."""

from os import PathLike
from pathlib import Path

from cujspec.analysis.comparison import Comparison, Side, compare_sides, shared_tasks
from cujspec.analysis.facts import RunFacts
from cujspec.analysis.summary import edited_text
from cujspec.analysis.tally import Tally
from cujspec.api.report import open_with_facts
from cujspec.errors import CujspecError, InputError
from cujspec.runs.options import Notify, silent
from cujspec.runs.store.folder import Run
from cujspec.spec.load import resolve_suite


def compare(
    first: str | PathLike[str],
    second: str | PathLike[str],
    *,
    epochs: tuple[int, int] | None = None,
    key_file: str | PathLike[str] | None = None,
    show_holdout: bool = False,
    judge: str | None = None,
    spec: str | PathLike[str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    notify: Notify = silent,
) -> Comparison:
    """The second run minus the first. `epochs` takes one epoch of each, and the runs may then be the same.

    `judge` names a pairwise judge, of `spec` or else of the second run.
    """
    if spec is not None and judge is None:
        raise InputError("--spec only says where the judge is: add --judge NAME")
    opened = [open_with_facts(path, key_file, show_holdout) for path in (first, second)]
    old, new = (side_of(*each, epoch) for each, epoch in zip(opened, epochs or (None, None), strict=True))
    if judge is None:
        return compare_sides(old, new)
    from cujspec.runs.judging.pairing import judge_pairs

    runs = opened[0][0], opened[1][0]
    suite = runs[1].suite if spec is None else resolve_suite(Path(spec), runs[1].key)
    tasks, _ = shared_tasks(old, new)
    preference = judge_pairs(runs, tasks, suite, judge, epochs=epochs, seed=seed, jobs=jobs, notify=notify)
    return compare_sides(old, new, preference)


def side_of(run: Run, facts: RunFacts, epoch: int | None = None) -> Side:
    if edited := run.edited():
        raise CujspecError(f"in {facts.path}, {edited_text(edited)}")
    if epoch is None:
        return Side(str(facts.path), facts, run.tally())
    tally = Tally(run.suite)
    for record in run.records():
        if record["epoch"] == epoch:
            tally.add(record)
    if not tally.tasks:
        raise InputError(f"{facts.path} has no results for epoch {epoch}: `cujspec report` shows its epochs")
    return Side(f"{facts.path} (epoch {epoch})", facts, tally)
