"""Driving an agent through a suite."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cujspec import limits
from cujspec.analysis.summary import Summary
from cujspec.api.proving import proven
from cujspec.errors import CujspecError, InputError
from cujspec.runs.agents import producer_of
from cujspec.runs.agents.chat import ModelAgent
from cujspec.runs.agents.local import LocalAgent
from cujspec.runs.drive import drive, left_to_do
from cujspec.runs.history import concluded, count_run
from cujspec.runs.model import AgentConfig
from cujspec.runs.options import RunOptions, StrPath, as_paths, takes_run_options
from cujspec.runs.picking import why_barred
from cujspec.runs.readers.earlier_run import EarlierRun, open_earlier_run
from cujspec.runs.selection import has_holdout
from cujspec.runs.start import Outline, agent_digests, outline_of, started
from cujspec.runs.store.creation import drop_replaced
from cujspec.wording import count


@takes_run_options
def run(
    spec: StrPath,
    folder: StrPath,
    *,
    agent: str | None = None,
    model: str | None = None,
    agent_output: str = "text",
    epochs: int | None = None,
    fill: StrPath | Sequence[StrPath] = (),
    **keywords: Any,
) -> Summary:
    """Put each task to `agent` once an epoch, and grade what it does, into a new run folder.

    `agent` is a command, an http(s) address, or `file.py:function`.
    With `model`, a role's name, each prompt goes to that model instead. `fill` names earlier gated runs:
    only the tasks that an amendment has left without an output in them are asked.
    """
    options, folder = RunOptions(**keywords), Path(folder)
    if epochs is not None and not 1 <= epochs <= limits.EPOCHS:
        raise InputError(f"--epochs must be from 1 to {limits.EPOCHS:,}")
    if (agent is None) == (model is None):
        raise InputError("give either --agent CMD or --model ROLE")
    if model is not None and agent_output != "text":
        raise InputError("--agent-output is for an agent: leave it out with --model")
    suite = proven(spec, folder, options)
    agent_config = model_config = None
    if agent is not None:
        asked = ["--agent", agent]
        agent_config = AgentConfig(command=agent, output=agent_output, folder=str(Path.cwd()))
    elif model is not None:
        asked = ["--model", model]
        model_config = {"role": model, "name": ModelAgent.of(suite, model).model.name}
    producer, at_once = producer_of(suite, agent_config, model, Path, options.notify)
    outline = outline_of(suite, options)
    if filled := as_paths(fill):
        outline = _only_the_emptied(outline, filled)
    if agent_config and isinstance(producer.agent, LocalAgent):
        agent_config["files"] = agent_digests(producer.agent.file_digests(), suite, outline.task_ids)
    if epochs not in (None, outline.planned_epochs) and not outline.exploratory:
        raise CujspecError(
            f"the locked plan has {count(outline.planned_epochs, 'epoch')}: "
            "leave out --epochs, amend `plan.epochs`, or pass --exploratory"
        )
    if outline.exploratory and has_holdout(suite):
        options.notify("an exploratory run leaves the holdout out")
    with started(
        folder,
        outline,
        producer,
        kind="run",
        outputs=secrets.token_hex(32),
        command=["cujspec", "run", str(spec), *asked, "-o", str(folder)],
        agent=agent_config,
        model=model_config,
        epochs=epochs or outline.planned_epochs,
        max_attempts=suite.agent.max_attempts,
    ) as (new, executor, judge_outputs):
        count_run(new, "unfinished", options.notify)  # Before any result exists, so that no kill can hide it.
        drop_replaced(folder)
        drive(new, left_to_do(new), executor, options.jobs or at_once, options.scheduler, options.notify)
        judge_outputs(new)
        if filled:
            whole = " ".join(map(str, ("cujspec score", spec, *filled, folder, "-o WHOLE")))
            options.notify(f"to decide the gates on all the tasks, run `{whole}`")
        return concluded(new, new.tally(), options.notify)


def _only_the_emptied(outline: Outline, folders: Sequence[Path]) -> Outline:
    answered: set[str] = set()
    for folder in folders:
        earlier = open_earlier_run(folder, {}, outline.suite)
        if not isinstance(earlier, EarlierRun):
            raise InputError(
                f"--fill {folder} is not a run: name a folder that `score` or `run` made with -o"
            )
        if why := why_barred(earlier.run, outline.registration.head):
            raise CujspecError(f"{folder} {why}, so its outputs decide no gate: leave out --fill")
        answered |= earlier.answered
    if emptied := [task_id for task_id in outline.task_ids if task_id not in answered]:
        return replace(outline, task_ids=emptied)
    raise CujspecError(
        "no task has changed or been added, so there is nothing to fill: `score` the earlier run"
    )
