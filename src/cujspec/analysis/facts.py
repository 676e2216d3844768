"""What a run knows beside its records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cujspec.analysis.history import History
from cujspec.analysis.labelled import Labels
from cujspec.analysis.tally import Tally
from cujspec.data import Data
from cujspec.lock.engine import engine_changes
from cujspec.spec.model import Suite, Task

EXPLORATORY_OUTPUTS = "was exploratory"


@dataclass(frozen=True, kw_only=True)
class Making:
    """How a run's outputs were made, which must not be lost with a change of grader."""

    attempts: int | None = None  # Calls of the agent, in all.
    retried: int = 0  # How many pairs of task and epoch took more than one call.
    stopped: int = 0  # Further calls that were cut short by stopping the run.
    reworks: Sequence[Mapping[str, Data]] = ()  # Each has `note` and `at`.
    agent_edits: Sequence[Mapping[str, Data]] = ()  # Each has `at`, `changed` (files) and `scored`.
    subject: Data = None  # The digest of each file under test, by name.
    model: Mapping[str, str] | None = None  # The `role` and `name` of the one that `run --model` asked.


@dataclass(frozen=True, kw_only=True)
class EarlierFacts(Making):
    """An earlier run whose outputs were graded again."""

    run: str
    started_at: str
    registration: str
    changed: int  # Tasks that now ask something else, and whose outputs were therefore left out.
    changed_ids: Sequence[str]  # Those of them that are not sealed.
    hash: str | None = None  # The first release recorded neither this nor `barred`.
    barred: str | None = None

    @property
    def why_barred(self) -> str | None:
        """Why its outputs decide no gate, in words that follow its name."""
        return EXPLORATORY_OUTPUTS if self.registration == "exploratory" else self.barred


@dataclass(frozen=True, kw_only=True)
class RunFacts(Making):
    kind: str = "score"  # "score" graded stored outputs; "run" drove an agent.
    started_at: str | None = None
    # `Registration.as_data()`: kind, commit, locked_at and amendments.
    registration: Mapping[str, Data] = field(default_factory=lambda: {"kind": "exploratory"})
    engine: Mapping[str, str] = field(default_factory=dict)
    task_ids: Sequence[str] | None = None  # The selected tasks. None is all of them.
    epochs: int | None = None  # Left out, the plan's, or the last one recorded if that is later.
    holdout_count: int | None = None  # Which scoring of the holdout this was.
    # What hid the suite from the `agent`, and from submitted `code`. None where there is no such program.
    isolation: Mapping[str, str | None] = field(default_factory=lambda: {"agent": "unknown", "code": None})
    spent: int = 0  # Errors that have no attempt left.
    reviews: Sequence[Mapping[str, Data]] = ()  # Each has `note`, `at` and `findings` (`Finding.key`s).
    origins: Sequence[EarlierFacts] = ()  # The runs that the outputs came through, the first first.
    logs: Sequence[Mapping[str, Data]] = ()  # Other tools' logs that were scored, as `LogFacts`.
    tokens: Mapping[str, int] | None = None  # Its `input` and `output`.
    judges_deferred: bool = True  # The run was begun with no wish to ask its judges.
    against: Tally | None = None  # The run that `max_drop` is measured from.
    baseline: Mapping[str, Data] | None = None  # Its `run`, `registration`, `history` and `barred`.
    history: History | None = None  # None if it decides no gate, or is older than the count.
    outputs: str | None = None  # Alike for two runs that graded the same outputs.
    repairs: Sequence[Mapping[str, Data]] = ()  # Each has `note` and `at`.
    regradings: Sequence[Mapping[str, Data]] = ()  # Each change of engine, with `note` and `at`.
    chained: bool = True  # Its files are in a hash chain.
    labels: Labels | None = None  # What `label` has gathered.
    show_holdout: bool = False  # Whether sealed tasks' ids and texts may be shown.
    path: str | None = None  # The run folder, for the commands that a report suggests.

    @property
    def exploratory(self) -> bool:
        return bool(self.registration.get("kind", "exploratory") == "exploratory")

    @property
    def engine_since_lock(self) -> list[str]:
        """What graded this run in another version than the lock recorded."""
        return engine_changes(self.registration.get("engine") or {}, self.engine)

    @property
    def outputs_older_than(self) -> str | None:
        """What some of the outputs are known to be older than: the lock, or only its last amendment."""
        began = min((each.started_at for each in self.origins), default=None)
        locked_at = self.registration.get("locked_at")
        if began is None or not locked_at or began >= locked_at:
            return None
        first = self.registration.get("first_locked_at") or locked_at
        return "the lock" if began < first else "the lock's last amendment"

    def graded_before_under_other_rules(self, suite: Suite) -> bool:
        """Whether these outputs had gated results before the lock was last amended."""
        if self.exploratory:
            return False
        if any(each.hash not in (None, suite.hash) and not each.why_barred for each in self.origins):
            return True
        earlier = self.history.before if self.history else ()
        return any(each.outputs == self.outputs and each.hash != suite.hash for each in earlier)

    def selected(self, suite: Suite) -> Mapping[str, Task]:
        if self.task_ids is None:
            return suite.tasks
        return {task_id: suite.tasks[task_id] for task_id in self.task_ids}

    def may_show(self, task: Task) -> bool:
        return self.show_holdout or not task.sealed
