"""One attempt at a task: the user's turns put to an agent, one after another, in one workspace."""

import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cujspec import limits
from cujspec.data import Data, as_text
from cujspec.errors import CujspecError
from cujspec.graders.output.transcript import Unreadable, read_transcript
from cujspec.graders.output.transcript.messages import speaker_of, unwrapped
from cujspec.graders.output.transcript.model import Entry
from cujspec.graders.output.transcript.turns import can_be_cut, says, standing_alone, user_texts
from cujspec.judge.models import connect
from cujspec.judge.replies import Client
from cujspec.patterns import LimitExceeded
from cujspec.processes.program import CannotStart
from cujspec.runs.agents.answers import TOO_LONG, Agent, Answer, Ask, spent, timed_out
from cujspec.runs.agents.isolation import Place
from cujspec.runs.agents.user import UserFailed, next_message
from cujspec.runs.model import Failure, Output, failure_of_ending
from cujspec.spec.judges import Model
from cujspec.spec.model import Task
from cujspec.wording import quote
from cujspec.workspaces.changes import BadChange


@dataclass(frozen=True)
class Conversations:
    """The Producer for any agent. An attempt that is cut short leaves nothing, and the next starts afresh."""

    agent: Agent
    users: Mapping[str, Model]  # The models that play users, by role.
    keys: frozenset[str]
    clients: Mapping[str, Client] = field(default_factory=dict, repr=False)

    @property
    def starts_program(self) -> bool:
        return self.agent.starts_program

    def portable(self) -> Self:
        return replace(self, agent=self.agent.portable())

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> Self:
        roles = {task.user.role for task in tasks if task.user}
        clients = {role: connect(self.users[role], tasks[0].root, self.keys) for role in roles}
        return replace(self, agent=self.agent.prepare(tasks, scratch), clients=clients)

    def produce(self, task: Task, epoch: int, timeout: float) -> Output:
        with ExitStack() as stack:
            try:
                ask, place = stack.enter_context(self.agent.attempt(task))
                attempt = _Attempt(task, epoch, ask, place, timeout)
                attempt.hold(self.clients[task.user.role] if task.user else None)
            except (CannotStart, CujspecError, OSError) as fault:
                what = (
                    "agent could not be started" if isinstance(fault, CannotStart) else "workspace not ready"
                )
                return Output(task.id, epoch, failure=Failure("machine", what, f"{what}: {fault}"))
            return attempt.output()

    def cancel(self) -> None:
        self.agent.cancel()
        for client in self.clients.values():
            client.close()


@dataclass
class _Attempt:
    task: Task
    epoch: int
    ask: Ask
    place: Place | None
    timeout: float  # For all of the agent's turns. The simulated user's time is not the agent's.

    # An agent that keeps its own state must not take a second attempt for more of the first.
    session: str = field(default_factory=lambda: uuid.uuid4().hex)
    entries: list[Entry] = field(default_factory=list)
    openings: set[int] = field(default_factory=set)  # The entries that are the user's own.
    answers: list[Answer] = field(default_factory=list)
    seconds: float = 0
    characters: int = 0
    failure: Failure | None = None

    def hold(self, user: Client | None) -> None:
        task = self.task
        for text in task.script if task.prompt.strip() or not task.user else ():
            if not self._turn(text):
                return
        goes_on = True
        while user and task.user and goes_on and len(self.answers) < task.user.max_turns:
            try:
                text, goes_on = next_message(user, task.user.goal, [*task.preamble, *self._recorded()])
            except UserFailed as failed:
                self.failure = failed.failure
                return
            if not (text and self._turn(text)):
                return

    def _turn(self, text: str) -> bool:
        """Whether the conversation can go on."""
        task = self.task
        self.openings.add(len(self.entries))
        self.entries.append({"role": "user", "content": text})
        messages = [*task.preamble, *self.entries]
        told = {
            "id": task.id,
            "epoch": self.epoch,
            "prompt": text,
            "vars": dict(task.vars),
            "messages": messages,
            "turn": len(self.answers) + 1,
            "session": self.session,
            "workspace": str(self.place.copy) if self.place and task.workspace else None,
        }
        began = time.monotonic()
        try:
            answer = self.ask(told, max(self.timeout - self.seconds, 0.001))
        except (CannotStart, OSError) as fault:
            if not self.answers:
                raise
            # It started before, so it has spoilt its own workspace.
            answer = Answer(failure=Failure("crash", "agent could not be started again", str(fault)))
        self.seconds += time.monotonic() - began
        self.answers.append(answer)
        self.failure = answer.failure
        if self.failure is None and task.is_conversation:
            self.failure = self._take_in(answer.value, text, len(user_texts(messages)))
        elif self.failure and self.failure.mode == timed_out(0).mode:
            self.failure = timed_out(self.timeout)
        if self.failure and task.is_conversation:
            self.failure = self.failure._replace(text=f"in turn {len(self.answers)}: {self.failure.text}")
        return self.failure is None

    def _take_in(self, value: Data, asked: str, turns_sent: int) -> Failure | None:
        """Add an answer's messages as they came, so that the agent gets them back in its own SDK's shape."""
        self.characters += len(as_text(value))
        if self.characters > limits.OUTPUT_CHARACTERS:
            return TOO_LONG
        transcript = None if value == [] else read_transcript(value)
        if transcript is not None and isinstance(value, str):
            try:
                transcript.require("text")
                transcript.require("calls")
            except (Unreadable, LimitExceeded):  # Stored as data, a fault in its text would be the harness's.
                transcript = None
        if transcript is not None and can_be_cut(transcript):
            self.entries += standing_alone(_new_entries(transcript.entries, asked, turns_sent))
            return failure_of_ending(transcript.finish_reason, transcript.final)
        if transcript is not None and not transcript.by_model:
            why = transcript.unread_text or transcript.unread_calls
            return Failure("machine", "unreadable transcript", f"the agent's messages cannot be read: {why}")
        if value and isinstance(value, Mapping | list):  # As text, any call in it would pass for none.
            why = f"the agent returned {quote(value, 200)}: return text, a list of messages, or {{output, usage}}"
            return Failure("machine", "reply of unknown shape", why)
        self.entries.append({"role": "assistant", "content": "" if value == [] else as_text(value)})
        return None

    def _recorded(self) -> list[Entry]:
        """What an agent tells itself in the user's name must not end its turn, and hide later calls from it."""
        added = user_texts(self.entries).keys() - self.openings
        return [
            {**unwrapped(each), "role": "system"} if at in added else each
            for at, each in enumerate(self.entries)
        ]

    def output(self) -> Output:
        value: Data = self._recorded() if self.task.is_conversation else self.answers[-1].value
        failure = self.failure
        if failure is None and self.place and self.task.workspace is not None:
            try:
                value = self.place.changes() | {"output": value}
            except BadChange as bad:
                failure = Failure("limit", "change too large", str(bad))
        extra = dict(self.answers[-1].notes) if self.answers else {}
        if self.task.is_conversation:
            extra["turns"] = len(self.answers)
        extra |= {"seconds": round(self.seconds, 3), **spent([each.usage for each in self.answers])}
        return Output(self.task.id, self.epoch, value, failure, extra)


def _new_entries(entries: Sequence[Entry], asked: str, turns_sent: int) -> Sequence[Entry]:
    """Many frameworks return the whole conversation, whose earlier calls must not count again."""
    spoken = user_texts(entries)
    places = list(spoken)
    echoes = [at for at in (*places[turns_sent - 1 : turns_sent], *places[:1]) if says(spoken[at], asked)]
    echoes += [at for at in reversed(places) if spoken[at].split() == asked.split()]
    if echoes:
        return entries[echoes[0] + 1 :]
    if len(places) == turns_sent > 1:  # In its own words.
        return entries[places[-1] + 1 :]
    start = 0
    while start < len(entries) and (start in spoken or speaker_of(unwrapped(entries[start])) == "system"):
        start += 1
    return entries[start:]
