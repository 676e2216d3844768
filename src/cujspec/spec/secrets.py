"""Telling a suite's tasks what to hide, and where their files are."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cujspec.spec.model import Suite, Task
from cujspec.workspaces.secrets import Secrets, remember

_Suite = TypeVar("_Suite", bound=Suite)


def secrets_of(suite: Suite, answers: Iterable[Path], named: Iterable[Path]) -> Secrets:
    """Of a suite that was just read from its spec."""
    assert suite.path is not None
    workspaces = {task.workspace.path for task in suite.tasks.values() if task.workspace}
    key_file = suite.key.file if suite.key else None
    return Secrets(
        suite.root,
        answers=tuple(answers),
        named=tuple(named),
        workspaces=tuple(suite.root / each for each in sorted(workspaces)),
        hashed=tuple(suite.root / name for name in suite.files),
        records=(suite.root / suite.path.name, *filter(None, [key_file])),
    )


def remember_copy(suite: Suite, folder: Path) -> None:
    """So that a run or a build is hidden wherever it lies, and so that it hides the files it was made from."""
    if secrets := suite.secrets:
        remember(secrets.home, [folder])
        remember(suite.hash, [*secrets.answers, *secrets.named])


def with_secrets(suite: _Suite, secrets: Secrets, *, for_agent: bool = False) -> _Suite:
    """Only tasks that start a program are told, since there may be a million others."""
    reads = tuple(secrets.home / each for each in suite.agent.reads)
    secrets = replace(secrets, agent_reads=reads, agent_isolated=suite.agent.isolate)
    runs_code: dict[int, bool] = {}

    def told(task: Task) -> Task:
        if id(task.grader) not in runs_code:
            runs_code[id(task.grader)] = bool(
                task.grader and any(each.runs_code for each in task.grader.walk())
            )
        return replace(task, secrets=secrets) if for_agent or runs_code[id(task.grader)] else task

    return replace(suite, secrets=secrets, tasks={name: told(task) for name, task in suite.tasks.items()})
