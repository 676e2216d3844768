"""Driving an agent through a suite."""

from pathlib import Path
from typing import Any

from cujspec import limits
from cujspec.analysis.summary import Summary, summarize
from cujspec.api.score import proven
from cujspec.errors import CujspecError, InputError
from cujspec.runs.agents import producer_of
from cujspec.runs.agents.chat import ModelAgent
from cujspec.runs.agents.command import AgentCommand
from cujspec.runs.drive import drive, left_to_do
from cujspec.runs.model import AgentConfig
from cujspec.runs.selection import has_holdout
from cujspec.runs.start import RunOptions, StrPath, agent_digests, outline_of, started, takes_run_options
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
    **keywords: Any,
) -> Summary:
    """Start the command `agent` once for each task and epoch, and grade what it does, into a new run folder.

    With `model`, a role's name, each prompt goes to that model instead.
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
    if agent_config and isinstance(producer, AgentCommand):
        agent_config["files"] = agent_digests(producer.file_digests(), suite, outline.task_ids)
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
        command=["cujspec", "run", str(spec), *asked, "-o", str(folder)],
        agent=agent_config,
        model=model_config,
        epochs=epochs or outline.planned_epochs,
        max_attempts=suite.agent.max_attempts,
    ) as (new, executor):
        drop_replaced(folder)
        drive(new, left_to_do(new), executor, options.jobs or at_once, options.scheduler, options.notify)
    return summarize(suite, new.facts(), new.tally())
