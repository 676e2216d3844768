"""Which earlier runs a gate may rest on. One that was never counted could be the luckiest of many."""

from collections.abc import Sequence

from cujspec.analysis.facts import EXPLORATORY_OUTPUTS
from cujspec.analysis.tally import Tally
from cujspec.lock.file import Head
from cujspec.runs.model import Entry
from cujspec.runs.store.folder import Run
from cujspec.spec.hashing import same_task
from cujspec.spec.model import Suite
from cujspec.wording import listing


def why_barred(run: Run, head: Head | None) -> str | None:
    """Why the run's outputs decide no gate under the lock with this head, in words that follow its name."""
    if run.config.exploratory:
        return EXPLORATORY_OUTPUTS
    if not run.suite.gates:
        return "had no gates, so it was not counted"
    if head and run.config.hash not in (head.first_hash, *(each.to_hash for each in head.amendments)):
        return "was made under another lock"
    return _why_edited(run)


def baseline_tally(against: Run, suite: Suite) -> Tally:
    """The counts of the run given with --against. A task that differs only in fixtures takes today's hash."""
    tally, earlier = against.tally(), against.suite
    shared = earlier.tasks.keys() & suite.tasks.keys()
    alike = {task_id: suite.task_hashes[task_id] for task_id in shared if same_task(earlier, suite, task_id)}
    tally.task_hashes = {**tally.task_hashes, **alike}
    return tally


def baseline_of(run: Run) -> Entry:
    """What a report says of the run given with --against, and why it admits no pass, if so."""
    config, history = run.config, run.history()
    barred = _why_edited(run) or (config.picked and "holds outputs that decide no gate") or None
    # A file of outputs is taken on trust whichever way it is scored. An agent's uncounted runs are not.
    if config.kind == "run" and (config.exploratory or not run.suite.gates):
        barred = "is a run of an agent that was not counted"
    return {
        "run": run.path.resolve().name,
        "started_at": config.started_at,
        "registration": config.registration["kind"],
        "history": history and str(history),
        "barred": barred,
    }


def _why_edited(run: Run) -> str | None:
    edited: Sequence[str] = run.edited()
    return f"does not match its hash chain ({listing(edited)})" if edited else None
