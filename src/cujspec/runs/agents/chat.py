"""A plain model as the agent: each task's prompt is one message, and the reply is the output."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cujspec.errors import InputError
from cujspec.graders.output.transcript import as_reply
from cujspec.judge.models import connect, key_variables
from cujspec.judge.replies import Client, Unanswered
from cujspec.runs.model import REPLY_CUT_OFF, Failure, Output
from cujspec.spec.judges import Model
from cujspec.spec.model import Suite, Task
from cujspec.wording import suggest

_FAILURES = {
    "cut_off": REPLY_CUT_OFF,
    "nothing": Failure("machine", "no reply", "the server's response held no reply"),
}


@dataclass(frozen=True)
class ModelAgent:
    model: Model
    keys: frozenset[str]
    client: Client | None = field(default=None, repr=False)  # Made where it works, from the variables there.

    starts_program = False

    @classmethod
    def of(cls, suite: Suite, role: str) -> Self:
        if role not in suite.roles:
            raise InputError(f"there is no role `{role}`: {suggest(role, suite.roles, 'roles')}")
        if len(suite.roles[role]) > 1:
            raise InputError(
                f"the role `{role}` is a panel, and --model takes one model: give it a role of its own"
            )
        return cls(suite.roles[role][0], key_variables(suite))

    def portable(self) -> Self:
        return self

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> Self:
        return replace(self, client=connect(self.model, tasks[0].root, self.keys))

    def produce(self, task: Task, epoch: int, timeout: float) -> Output:
        assert self.client is not None
        began = time.monotonic()
        try:
            reply = self.client.ask(task.full_prompt, timeout)
        except Unanswered as fault:
            return Output(task.id, epoch, failure=Failure(fault.fault, fault.mode, str(fault)))
        more = {
            "seconds": round(time.monotonic() - began, 3),
            "ending": reply.ending,
            "tokens": {"input": reply.input_tokens, "output": reply.output_tokens},
        }
        message = {"role": "assistant", "content": reply.text, "tool_calls": reply.tool_calls}
        value = [message] if reply.tool_calls else as_reply(reply.text)
        return Output(task.id, epoch, value, _FAILURES.get(reply.ending), more)

    def cancel(self) -> None:
        if self.client is not None:
            self.client.close()
