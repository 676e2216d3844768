"""An agent that is a Python function. Each attempt has a process of its own, which lasts for all its turns."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from cujspec import limits
from cujspec.data import Data, from_json, to_json
from cujspec.errors import InputError
from cujspec.graders.programs.scripts import with_local_imports
from cujspec.processes.agent_call import call_agent, check_agent
from cujspec.processes.program import CannotStart
from cujspec.processes.user_code import UserFunction
from cujspec.processes.worker import Host, WorkerError, WorkerTimeout
from cujspec.runs.agents.answers import TOO_LONG, Answer, Ask, answer_in, timed_out
from cujspec.runs.agents.isolation import Place, advice_on
from cujspec.runs.agents.local import LocalAgent
from cujspec.runs.failure_modes import failure_mode
from cujspec.runs.model import TOO_DEEP, Failure
from cujspec.spec.document import near_file
from cujspec.spec.model import Task

_REFERENCE = re.compile(
    r"""
    (?P<where> .+\.py | [^\W\d][\w.]* )     # agents/support.py, shop.agent
    : (?P<name> [^\W\d][\w.]* )             # reply, graph.ainvoke
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, kw_only=True)
class FunctionAgent(LocalAgent):
    where: str
    name: str

    @classmethod
    def parse(cls, line: str, folder: Path) -> Self | None:
        """None if the line names no function. Raises InputError."""
        found = _REFERENCE.fullmatch(line.strip())
        if found is None:
            return None
        where, paths = found["where"], {}
        if where.endswith(".py"):
            file = folder / where
            if not file.is_file():
                if " " in where:  # A command, whose last word looks like one.
                    return None
                raise InputError(f"--agent names no file {file}: {near_file(file)}")
            beside = (each for each in with_local_imports(file)[1:] if each.parent == file.parent)
            paths = {where: file} | {Path(where).with_name(each.name).as_posix(): each for each in beside}
        return cls(where=where, name=found["name"], folder=folder, paths=paths)

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> Self:
        ready = self.unpacked(scratch)
        try:
            with ready.attempt(Task(root=tasks[0].root, secrets=tasks[0].secrets)):
                return ready
        except CannotStart as fault:
            raise InputError(f"the agent cannot be started: {fault}") from None

    @contextmanager
    def attempt(self, task: Task) -> Iterator[tuple[Ask, Place]]:
        with self.place_for(task) as place:
            folder = self.folder if self.folder.is_dir() else place.copy  # A cluster's worker may lack it.
            function = UserFunction(str(self.paths.get(self.where, self.where)), self.name, str(folder), True)
            host = Host(function, "", 0, place.env, None, place.isolation)
            try:
                with host.alone() as call:
                    if fault := call(check_agent, timeout=limits.WORKER_START_SECONDS):
                        raise CannotStart(
                            f"{self.where}:{self.name}: {fault}\n{advice_on(task, fault)}".strip()
                        )
                    yield partial(_ask, call, place), place
            except WorkerError as fault:
                raise CannotStart(f"{self.where}:{self.name}: {fault}") from None


def _ask(call: Callable[..., Data], place: Place, told: Mapping[str, Data], seconds: float) -> Answer:
    try:
        outcome, text = call(call_agent, to_json(told), str(place.copy), timeout=seconds)
    except WorkerTimeout:
        return Answer(failure=timed_out(seconds))
    except WorkerError as error:
        return Answer(failure=Failure("crash", "agent's process ended", str(error)))
    task = place.task
    if outcome == "raised":
        mode = failure_mode("agent raised", text, task.id, sealed=task.sealed)
        return Answer(failure=Failure("crash", mode, f"{text}\n{advice_on(task, text)}".strip()))
    if outcome == "unusable":
        why = f"{text}: return text, a list of messages, or {{output, usage}}"
        return Answer(failure=Failure("machine", "reply of unknown shape", why))
    if len(text) > limits.OUTPUT_CHARACTERS:
        return Answer(failure=TOO_LONG)
    try:
        return answer_in(from_json(text))
    except ValueError:
        return Answer(failure=TOO_DEEP)
