"""A plain model as the agent: it is sent the messages, and has no tools to run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.graders.output.transcript import as_reply
from cujspec.graders.output.transcript.model import mappings
from cujspec.judge.models import connect, key_variables
from cujspec.judge.replies import Client, Unanswered
from cujspec.runs.agents.answers import Answer, Ask
from cujspec.runs.model import REPLY_CUT_OFF, Failure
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

    def attempt(self, task: Task) -> AbstractContextManager[tuple[Ask, None]]:
        return nullcontext((self._ask, None))

    def _ask(self, told: Mapping[str, Data], timeout: float) -> Answer:
        assert self.client is not None
        try:
            reply = self.client.ask(list(_with_results(told["messages"])), timeout)
        except Unanswered as fault:
            return Answer(failure=Failure(fault.fault, fault.mode, str(fault)))
        usage = {"input": reply.input_tokens, "output": reply.output_tokens}
        message = {"role": "assistant", "content": reply.text, "tool_calls": reply.tool_calls}
        value = [message] if reply.tool_calls else as_reply(reply.text)
        return Answer(
            value,
            _FAILURES.get(reply.ending),
            usage if any(usage.values()) else None,
            {"ending": reply.ending},
        )

    def cancel(self) -> None:
        if self.client is not None:
            self.client.close()


def _with_results(messages: Sequence[Data]) -> Iterator[Data]:
    """A server refuses a conversation in which a call has no result."""
    for at, message in enumerate(messages, 1):
        yield message
        if not any(each.get("role") == "tool" for each in messages[at : at + 1]):
            for call in mappings(message.get("tool_calls")):
                yield {"role": "tool", "tool_call_id": call.get("id"), "content": "The tool was not run."}
