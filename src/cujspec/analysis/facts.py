"""What a run knows beside its records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cujspec.analysis.origins import EarlierFacts
from cujspec.analysis.tally import Tally
from cujspec.data import Data


@dataclass(frozen=True, kw_only=True)
class RunFacts:
    kind: str = "score"  # "score" graded stored outputs; "run" drove an agent.
    # `Registration.as_data()`: kind, commit, locked_at and amendments.
    registration: Mapping[str, Data] = field(default_factory=lambda: {"kind": "exploratory"})
    engine: Mapping[str, str] = field(default_factory=dict)
    task_ids: Sequence[str] | None = None  # The selected tasks. None is all of them.
    epochs: int | None = None  # Left out, the plan's, or the last one recorded if that is later.
    holdout_count: int | None = None  # Which scoring of the holdout this was.
    attempts: int | None = None  # Calls of the agent, in all.
    retried: int = 0  # How many pairs of task and epoch took more than one call.
    spent: int = 0  # Errors that have no attempt left.
    reviews: Sequence[Mapping[str, Data]] = ()  # Each has `note`, `at` and `findings` (`Finding.key`s).
    reworks: Sequence[Mapping[str, Data]] = ()  # Each has `note` and `at`.
    agent_edits: Sequence[Mapping[str, Data]] = ()  # Each has `at`, `changed` (files) and `scored`.
    origins: Sequence[EarlierFacts] = ()  # The runs that the outputs came through, the first first.
    subject: Data = None  # The digest of each file under test, by name.
    logs: Sequence[Mapping[str, Data]] = ()  # Other tools' logs that were scored, as `LogFacts`.
    model: Mapping[str, str] | None = None  # The `role` and `name` of the one that `run --model` asked.
    tokens: Mapping[str, int] | None = None  # Its `input` and `output`.
    judges_deferred: bool = True  # The run was begun with no wish to ask its judges.
    against: Tally | None = None  # The run that `max_drop` is measured from.
    show_holdout: bool = False  # Whether sealed tasks' ids and texts may be shown.
    path: str | None = None  # The run folder, for the commands that a report suggests.

    @property
    def exploratory(self) -> bool:
        return bool(self.registration.get("kind", "exploratory") == "exploratory")
