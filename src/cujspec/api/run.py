"""Driving an agent through a suite."""

from collections.abc import Sequence
from pathlib import Path

from cujspec import limits
from cujspec.analysis.summary import Summary, summarize
from cujspec.api.judging import judges_ready
from cujspec.api.score import StrPath, as_names, as_paths, check_jobs, proven
from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
from cujspec.runs.agents.chat import ModelAgent
from cujspec.runs.agents.choose import producer_of
from cujspec.runs.agents.command import AgentCommand
from cujspec.runs.drive import drive, left_to_do
from cujspec.runs.executors.choose import open_place
from cujspec.runs.selection import Selection
from cujspec.runs.stops import Notify, resumable, silent
from cujspec.runs.store.config import agent_digests, begin, outline_of
from cujspec.runs.store.creation import check_free, claimed, drop_replaced
from cujspec.wording import count


def run(
    spec: StrPath,
    folder: StrPath,
    *,
    agent: str | None = None,
    model: str | None = None,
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
    judge: bool = True,
    notify: Notify = silent,
) -> Summary:
    """Start the command `agent` once for each task and epoch, and grade what it does, into a new run folder.

    With `model`, a role's name, each prompt goes to that model instead.
    """
    folder = Path(folder)
    check_jobs(jobs)
    if epochs is not None and not 1 <= epochs <= limits.EPOCHS:
        raise InputError(f"--epochs must be from 1 to {limits.EPOCHS:,}")
    if (agent is None) == (model is None):
        raise InputError("give either --agent CMD or --model ROLE")
    if model is not None and agent_output != "text":
        raise InputError("--agent-output is for an agent: leave it out with --model")
    check_free(folder, overwrite=overwrite)
    suite = proven(spec, key_file, jobs, notify)
    who: dict[str, Data]
    if agent is not None:
        asked, who = (
            ["--agent", agent],
            {"agent": {"command": agent, "output": agent_output, "folder": str(Path.cwd())}},
        )
    else:
        role = model or ""
        asked, who = (
            ["--model", role],
            {"model": {"role": role, "name": ModelAgent.of(suite, role).model.name}},
        )
    producer, at_once = producer_of(suite, who, Path, notify)
    outline = outline_of(
        suite,
        Selection(split=split, lanes=as_names(lanes), ids=as_names(ids), limit=limit),
        exploratory=exploratory,
        against=None if against is None else Path(against),
        subject=as_paths(subject),
        notify=notify,
    )
    if isinstance(producer, AgentCommand):
        who["agent"]["files"] = agent_digests(producer.file_digests(), suite, outline.task_ids)
    if epochs not in (None, outline.planned_epochs) and not outline.exploratory:
        raise CujspecError(
            f"the locked plan has {count(outline.planned_epochs, 'epoch')}: "
            "leave out --epochs, amend `plan.epochs`, or pass --exploratory"
        )
    if outline.holdout_left_out:
        notify("an exploratory run leaves the holdout out")
    judge_outputs = judges_ready(
        suite, outline.task_ids, wanted=judge, binding=not outline.exploratory, jobs=jobs, notify=notify
    )
    baseline = outline.against.tally() if outline.against else None
    members = {
        "kind": "run",
        "command": ["cujspec", "run", str(spec), *asked, "-o", str(folder)],
        **who,
        "epochs": epochs or outline.planned_epochs,
        "max_attempts": suite.agent.max_attempts,
        "jobs": jobs,
        "judge": judge,
        "cluster": scheduler is not None,
    }
    with (
        open_place(folder, suite, outline.task_ids, producer, scheduler, notify, jobs) as place,
        resumable(folder, scheduler, notify),
        claimed(folder, overwrite=overwrite),
    ):
        started = begin(folder, outline, baseline, members)
        drop_replaced(folder)
        drive(started, left_to_do(started), place, jobs or at_once, scheduler, notify)
        judge_outputs(started)
        return summarize(suite, started.facts(), started.tally())
