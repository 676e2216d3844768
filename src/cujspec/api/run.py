"""Driving an agent through a suite."""

from collections.abc import Sequence
from pathlib import Path

from cujspec import limits
from cujspec.analysis.summary import Summary, summarize
from cujspec.api.score import StrPath, as_names, as_paths, check_jobs, proven
from cujspec.errors import CujspecError, InputError
from cujspec.runs.agent import AgentCommand
from cujspec.runs.config import begin, outline_of
from cujspec.runs.creation import check_free, claimed, drop_replaced
from cujspec.runs.driving import drive
from cujspec.runs.places import open_place
from cujspec.runs.selection import Selection
from cujspec.runs.stops import Notify, resumable, silent
from cujspec.wording import count


def run(
    spec: StrPath,
    folder: StrPath,
    *,
    agent: str,
    agent_output: str = "text",
    epochs: int | None = None,
    exploratory: bool = False,
    split: str | None = None,
    lanes: Sequence[str] = (),
    ids: Sequence[str] = (),
    limit: int | None = None,
    against: StrPath | None = None,
    subject: Sequence[StrPath] = (),
    key_file: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    notify: Notify = silent,
) -> Summary:
    """Start the command `agent` once for each task and epoch, and grade what it does, into a new run folder."""
    folder = Path(folder)
    check_jobs(jobs)
    if epochs is not None and not 1 <= epochs <= limits.EPOCHS:
        raise InputError(f"--epochs must be from 1 to {limits.EPOCHS:,}")
    producer = AgentCommand.parse(agent, agent_output, Path.cwd())
    check_free(folder, overwrite=overwrite)
    suite = proven(spec, key_file, notify)
    outline = outline_of(
        suite,
        Selection(split=split, lanes=as_names(lanes), ids=as_names(ids), limit=limit),
        exploratory=exploratory,
        against=None if against is None else Path(against),
        subject=as_paths(subject),
        notify=notify,
    )
    if epochs not in (None, outline.planned_epochs) and not outline.exploratory:
        raise CujspecError(
            f"the locked plan has {count(outline.planned_epochs, 'epoch')}: "
            "leave out --epochs, amend `plan.epochs`, or pass --exploratory"
        )
    if outline.holdout_left_out:
        notify("an exploratory run leaves the holdout out")
    baseline = outline.against.tally() if outline.against else None
    members = {
        "kind": "run",
        "command": ["cujspec", "run", str(spec), "--agent", agent, "-o", str(folder)],
        "agent": {"command": agent, "output": agent_output, "folder": str(Path.cwd())},
        "epochs": epochs or outline.planned_epochs,
        "max_attempts": suite.agent.max_attempts,
        "jobs": jobs,
        "cluster": scheduler is not None,
    }
    with (
        open_place(folder, suite, outline.task_ids, producer, scheduler) as place,
        resumable(folder, notify),
        claimed(folder, overwrite=overwrite),
    ):
        started = begin(folder, outline, baseline, members)
        drop_replaced(folder)
        drive(started, place, jobs, notify)
        return summarize(suite, started.facts(), started.tally())
