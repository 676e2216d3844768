"""Who answers a run's tasks, as its config records it."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cujspec.judge.models import key_variables
from cujspec.runs.agents.answers import Agent
from cujspec.runs.agents.chat import ModelAgent
from cujspec.runs.agents.command import AgentCommand
from cujspec.runs.agents.conversation import Conversations
from cujspec.runs.agents.function import FunctionAgent
from cujspec.runs.model import AgentConfig
from cujspec.runs.options import Notify
from cujspec.spec.model import Suite
from cujspec.wording import listing


def producer_of(
    suite: Suite, agent: AgentConfig | None, role: str | None, locate: Callable[[str], Path], notify: Notify
) -> tuple[Conversations, int | None]:
    """The agent or the model, and how many calls at once suit it."""
    users = {task.user.role: suite.roles[task.user.role][0] for task in suite.tasks.values() if task.user}
    keys = key_variables(suite)
    if agent is None:
        asked = ModelAgent.of(suite, role or "")
        return Conversations(asked, users, keys), asked.model.concurrency
    line, folder = agent["command"], locate(agent["folder"])
    if line.lower().startswith(("http://", "https://")):
        return Conversations(_at_address(line, suite, notify), users, keys), None
    local = FunctionAgent.parse(line, folder) or AgentCommand.parse(line, agent["output"], folder)
    return Conversations(_kept_apart(local, suite, keys, notify), users, keys), None


def _at_address(address: str, suite: Suite, notify: Notify) -> Agent:
    from cujspec.runs.agents.url import UrlAgent

    agent = UrlAgent.parse(address)
    if not agent.is_here and any(task.workspace for task in suite.tasks.values()):
        notify("each attempt's workspace is a folder on this machine: the agent must be able to open it")
    return agent


def _kept_apart(
    command: FunctionAgent | AgentCommand, suite: Suite, keys: frozenset[str], notify: Notify
) -> Agent:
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
    return replace(command, withheld=keys, hidden=hidden)
