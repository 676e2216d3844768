"""A run's data: its outputs, its records and its configuration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple, NotRequired, Self, TypeAlias, TypedDict

from cujspec import limits
from cujspec.analysis.facts import EarlierFacts
from cujspec.data import Data
from cujspec.graders.output.transcript.endings import CUT_OFF, UNFINISHED, ending_of, unfinished
from cujspec.spec.hashing import digest
from cujspec.spec.plan import AgentPolicy
from cujspec.verdict import LIMIT_EXCEEDED, NO_RESPONSE, Basis, Status, Verdict, machinery_error

Entry: TypeAlias = dict[str, Data]  # A line of any of a run's JSONL files.

# `crash` and `timeout` count as the agent policy says. `limit` is always the reply's own failure,
# and `machine` never is: the agent was not even started.
FailureKind: TypeAlias = Literal["crash", "timeout", "limit", "machine"]


class Failure(NamedTuple):
    kind: FailureKind
    mode: str  # Worded alike for one cause, and free of any sealed text.
    text: str

    def is_error(self, policy: AgentPolicy) -> bool:
        return self.kind == "machine" or (self.kind != "limit" and policy.on_failure == "error")

    def verdict(self, policy: AgentPolicy) -> Verdict:
        if self.is_error(policy):
            return machinery_error(self.mode, self.text)
        reason = NO_RESPONSE if self.kind == "crash" else LIMIT_EXCEEDED
        return Verdict("incorrect", reason, explanation=self.text)


class Output(NamedTuple):
    """What came of one task in one epoch."""

    id: str
    epoch: int
    value: Data = None
    failure: Failure | None = None
    extra: Mapping[str, Data] | None = None  # Further members for its line.


class Record(TypedDict):
    """A line of status.jsonl. It stays a dict, since millions are made and each is written as JSON."""

    id: str
    epoch: int
    lane: str | None
    status: Status
    reason: str | None
    answer: str | None
    explanation: str | None
    score: float | None
    parts: dict[str, bool] | None
    strict: bool | None
    basis: NotRequired[Basis | None]  # The first release did not write it.
    output: Data
    failure_mode: str | None
    error: NotRequired[str]  # This and `fault` are there if a Failure took the output's place.
    fault: NotRequired[FailureKind]


class AgentConfig(TypedDict):
    command: str
    output: str  # text or json.
    folder: str  # Where the command was typed.
    files: NotRequired[dict[str, str]]  # The digest of each file that it names.


class PinnedFile(TypedDict):
    """A file or folder that `resume` requires to be unchanged."""

    name: NotRequired[str]  # As it was typed.
    path: str
    digest: str
    # For outputs that were read with --columns or --rows.
    columns: NotRequired[Sequence[str]]
    rows: NotRequired[str]


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    """run_config.json. A new member needs the default None, which stands for its absence from the file."""

    name: str
    hash: str
    started_at: str
    epochs: int
    kind: Literal["score", "run"]
    command: Sequence[str]
    # Of `run`.
    agent: AgentConfig | None = None
    model: Mapping[str, str] | None = None  # Its `role` and `name`.
    max_attempts: int | None = None
    agent_elsewhere: bool | None = None  # The agent is no program that cujspec starts.
    # Of `score`.
    inputs: Sequence[PinnedFile] | None = None
    origins: Sequence[Entry] | None = None  # Each is an EarlierFacts.
    columns: Mapping[str, str] | None = None
    pick: Mapping[str, str] | None = None
    logs: Sequence[Entry] | None = None  # Each is a LogFacts.
    # Of both.
    isolation: Sequence[str] | None = None  # How the machines that began it isolate programs.
    chained: bool | None = None  # Its files are in a hash chain.
    counted_at: str | None = None  # `started_at`, precise enough to put runs in order.
    outputs: str | None = None  # Alike for two runs that grade the same outputs.
    baseline: Entry | None = None  # What `picking.baseline_of` said of the run given with --against.
    jobs: int | None
    judge: bool
    cluster: bool
    has_judges: bool
    registration: Entry  # `Registration.as_data()`.
    commit: str | None
    engine: dict[str, str]
    folder: str
    spec: str
    subject: Sequence[PinnedFile]
    against: str | None
    holdout_count: int | None
    selection: Entry
    task_ids: Sequence[str]

    @property
    def exploratory(self) -> bool:
        return bool(self.registration["kind"] == "exploratory")

    @property
    def picked(self) -> bool:
        """Whether some of its outputs came from a run that decides no gate."""
        return any(EarlierFacts(**each).why_barred for each in self.origins or ())

    @property
    def outputs_id(self) -> str:
        return self.outputs or digest([self.started_at, self.folder])

    @classmethod
    def from_data(cls, data: Entry) -> Self:
        """Raises KeyError for a member that is lacking."""
        present = [each.name for each in fields(cls) if each.name in data or each.default is not None]
        return cls(**{name: data[name] for name in present})

    def as_data(self) -> Entry:
        optional = {each.name for each in fields(self) if each.default is None}
        return {
            name: value for name, value in vars(self).items() if value is not None or name not in optional
        }


TOO_DEEP = Failure("limit", "output too deep", f"the output is nested over {limits.NESTING} levels deep")


# Whatever number it had reached when it was stopped, the model did not commit to it.
REPLY_CUT_OFF = Failure("limit", "reply cut off", CUT_OFF)


def failure_of_ending(finish_reason: Data, text: str) -> Failure | None:
    """What takes the place of a logged reply that did not finish."""
    ending = ending_of(finish_reason, text)
    if ending == "broken":
        return Failure("machine", UNFINISHED, unfinished(finish_reason))
    return REPLY_CUT_OFF if ending == "cut_off" else None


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
