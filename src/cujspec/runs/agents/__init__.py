"""Who answers a run's tasks, as its config records it."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cujspec.judge.models import key_variables
from cujspec.runs.agents.chat import ModelAgent
from cujspec.runs.agents.command import AgentCommand
from cujspec.runs.executors.local import Producer
from cujspec.runs.model import AgentConfig
from cujspec.runs.stops import Notify
from cujspec.spec.model import Suite
from cujspec.wording import listing


def producer_of(
    suite: Suite, agent: AgentConfig | None, role: str | None, locate: Callable[[str], Path], notify: Notify
) -> tuple[Producer, int | None]:
    """The agent or the model, and how many calls at once suit it."""
    if agent is None:
        asked = ModelAgent.of(suite, role or "")
        return asked, asked.model.concurrency
    keys = key_variables(suite)
    command = AgentCommand.parse(agent["command"], agent["output"], locate(agent["folder"]))
    if held := sorted(name for name in keys if name in os.environ):
        notify(
            f"the agent is not given the roles' keys ({listing(held)}): if it needs one, use another variable"
        )
    hidden: frozenset[str] = frozenset()
    if suite.secrets and suite.agent.isolate:
        hidden = frozenset(name for name, path in command.named_paths().items() if suite.secrets.hides(path))
    if hidden:
        notify(
            f"the agent's command names files of the suite ({listing(sorted(hidden))}), which it cannot read: "
            "to let one through, add `agent: {reads: [PATH]}`"
        )
    return replace(command, withheld=keys, hidden=hidden), None
