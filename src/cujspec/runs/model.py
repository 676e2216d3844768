"""One output of one task, or the failure that took its place."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from cujspec import limits
from cujspec.data import Data
from cujspec.spec.plan import AgentPolicy
from cujspec.verdict import LIMIT_EXCEEDED, NO_RESPONSE, Verdict, machinery_error

# `crash` and `timeout` count as the agent policy says. `limit` is always the reply's own failure,
# and `machine` never is: the agent was not even started.
Fault: TypeAlias = Literal["crash", "timeout", "limit", "machine"]


class Failure(NamedTuple):
    fault: Fault
    mode: str  # Worded alike for one cause, and free of any sealed text.
    text: str

    def is_error(self, policy: AgentPolicy) -> bool:
        return self.fault == "machine" or (self.fault != "limit" and policy.on_failure == "error")

    def verdict(self, policy: AgentPolicy) -> Verdict:
        if self.is_error(policy):
            return machinery_error(self.mode, self.text)
        reason = NO_RESPONSE if self.fault == "crash" else LIMIT_EXCEEDED
        return Verdict("incorrect", reason, explanation=self.text)


# Id, epoch, output, failure, and further members for its record. A plain tuple, since millions
# are made and sent between processes.
Output: TypeAlias = tuple[str, int, Data, Failure | None, Mapping[str, Data] | None]

TOO_DEEP = Failure("limit", "output too deep", f"the output is nested over {limits.NESTING} levels deep")


def is_too_deep(output: Data) -> bool:
    """Whether writing the output again could overflow the stack."""
    level = [output]
    for _ in range(limits.NESTING):
        level = [
            item
            for each in level
            if isinstance(each, dict | list)
            for item in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return False
    return True
