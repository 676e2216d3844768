"""The earlier runs whose outputs a run graded again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cujspec.data import Data


@dataclass(frozen=True, kw_only=True)
class EarlierFacts:
    """As `RunFacts`, for what must not be lost with a change of grader."""

    run: str
    started_at: str
    registration: str
    attempts: int | None
    retried: int
    reworks: Sequence[Mapping[str, Data]]
    agent_edits: Sequence[Mapping[str, Data]]
    subject: Data
    model: Mapping[str, str] | None
    changed: int  # Tasks that now ask something else, and whose outputs were therefore left out.
    changed_ids: Sequence[str]  # Those of them that are not sealed.


def older_than(origins: Iterable[EarlierFacts], registration: Mapping[str, Data]) -> str | None:
    """What some of the outputs are known to be older than: the lock, or only its last amendment."""
    began = min((each.started_at for each in origins), default=None)
    locked_at = registration.get("locked_at")
    if began is None or not locked_at or began >= locked_at:
        return None
    first = registration.get("first_locked_at") or locked_at
    return "the lock" if began < first else "the lock's last amendment"
