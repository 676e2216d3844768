"""What every kind of agent has in common: it is asked once a turn, and gives an answer."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from cujspec import limits
from cujspec.data import Data
from cujspec.graders.output.transcript import as_reply
from cujspec.runs.agents.isolation import Place
from cujspec.runs.model import TOO_DEEP, Failure, is_too_deep
from cujspec.runs.usage import first_figure, tokens_in
from cujspec.spec.model import Task

TOO_LONG = Failure(
    "limit", "output too long", f"the agent printed over {limits.OUTPUT_CHARACTERS // limits.MIB} MiB"
)
_COST = ("cost", "total_cost", "cost_usd", "total_cost_usd")


class Answer(NamedTuple):
    value: Data = None
    failure: Failure | None = None
    usage: Data = None  # As the agent reported it.
    notes: Mapping[str, Data] = {}  # Further members for the output's line. The last turn's are kept.


# Given the content of the task file and the seconds that are left.
Ask: TypeAlias = Callable[[Mapping[str, Data], float], Answer]


class Agent(Protocol):
    """`portable`, `prepare`, `cancel` and `starts_program` are as a Producer's."""

    @property
    def starts_program(self) -> bool: ...

    def portable(self) -> "Agent": ...

    def prepare(self, tasks: Sequence[Task], scratch: Path | None) -> "Agent": ...

    def attempt(self, task: Task) -> AbstractContextManager[tuple[Ask, Place | None]]:
        """How to ask it, and where it works, for the whole of one conversation."""

    def cancel(self) -> None: ...


def timed_out(seconds: float) -> Failure:
    return Failure("timeout", "agent timed out", f"the agent ran for over {seconds:g} s")


def answer_in(value: Data, *, usage_required: bool = False) -> Answer:
    """Of data that an agent returned. With `usage_required`, `{output: …}` alone is the reply itself.

    Text within data is the model's own, and cannot pose as a transcript.
    """
    if is_too_deep([value]):
        return Answer(failure=TOO_DEEP)
    if not isinstance(value, Mapping):
        return Answer(as_reply(value))
    if value.keys() == {"output", "usage"} or (value.keys() == {"output"} and not usage_required):
        return Answer(as_reply(value["output"]), usage=value.get("usage"))
    return Answer(value, usage=value.get("usage"))


def spent(usages: Sequence[Data]) -> dict[str, Data]:
    """`tokens` and `cost` over all turns, each only if every turn told it: a part would pass for the whole."""
    found: dict[str, Data] = {}
    tokens, costs = [tokens_in(each) for each in usages], [first_figure(each, _COST) for each in usages]
    if usages and all(isinstance(each, dict) for each in tokens):
        found["tokens"] = {side: sum(each[side] for each in tokens) for side in ("input", "output")}
    elif usages and None not in tokens:
        found["tokens"] = sum(sum(each.values()) if isinstance(each, dict) else each for each in tokens)
    if usages and None not in costs:
        found["cost"] = sum(costs)
    return found
