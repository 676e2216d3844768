"""A place for one attempt by an agent: its copy of the workspace, and what is hidden from it there."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cujspec.data import Data
from cujspec.processes.isolation import Isolation
from cujspec.processes.program import isolation_method
from cujspec.spec.model import Task
from cujspec.workspaces.changes import changes_in
from cujspec.workspaces.copies import fresh_copy
from cujspec.workspaces.setup import shared_folders

_ON_A_FILE = re.compile("Permission denied|No such file|Read-only file|No module named|EACCES|ENOENT|EROFS")
_ON_A_WRITE = re.compile(r"(?:Read-only file system|Permission denied).*-packages")


@dataclass(frozen=True)
class Place:
    task: Task
    copy: Path  # Its parent is the attempt's too.
    env: Mapping[str, str]
    isolation: Isolation | None  # For `run_program`, or a `Host`.

    def changes(self) -> Data:
        """What was done to the workspace. Raises BadChange."""
        task = self.task
        change = changes_in(task.root, task.workspace, self.copy, sealed=task.sealed)
        withheld = set(_answers(task))
        return change | {
            "files": {name: text for name, text in change["files"].items() if name not in withheld}
        }


@contextmanager
def place_for(task: Task, env: Mapping[str, str], own: Iterable[Path]) -> Iterator[Place]:
    """`own` are the files that the agent's command names. Raises as `fresh_copy` does."""
    with fresh_copy(task.root, task.workspace, sealed=task.sealed, without=_answers(task)) as copy:
        isolation, env = None, {**env, "PWD": str(copy)}
        if task.secrets and task.secrets.agent_isolated and (method := isolation_method()):
            shared = shared_folders(task.root, task.workspace, sealed=task.sealed)
            isolation = task.secrets.for_agent(method, env, own, copy, shared)
            (temporary := copy.parent / "tmp").mkdir()
            env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
        yield Place(task, copy, env, isolation)


def advice_on(task: Task, complaint: str) -> str:
    """For an agent that crashed on a file, which isolation may be the cause of."""
    if not (
        task.secrets and task.secrets.agent_isolated and _ON_A_FILE.search(complaint) and isolation_method()
    ):
        return ""
    advice = "the suite's files are hidden from the agent: if it needs one, add `agent: {reads: [PATH]}`"
    if _ON_A_WRITE.search(complaint):
        advice = (
            "the Python that grades is read-only to the agent: install what it needs first, or into a venv"
        )
    if isolation_method() == "landlock":
        advice += "; under Landlock it can also make no new file directly in a folder that holds them"
    return advice


def _answers(task: Task) -> list[str]:
    if task.secrets is None or not task.secrets.agent_isolated:
        return []
    folder = task.secrets.home / task.workspace.path if task.workspace else Path()
    return [name for name in task.secrets.answers_in(task.workspace) if task.secrets.hides(folder / name)]
