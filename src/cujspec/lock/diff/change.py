"""One difference between two suites."""

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from cujspec.data import Data
from cujspec.wording import count, listing

Effect: TypeAlias = Literal["weakens", "tightens", "changes"]

WEAKENS: Final = "weakens"
TIGHTENS: Final = "tightens"
CHANGES: Final = "changes"
EFFECTS: Final[tuple[Effect, ...]] = (WEAKENS, TIGHTENS, CHANGES)


@dataclass(frozen=True)
class Change:
    effect: Effect
    key: str  # The option, as in grader.tolerance.abs. Empty for the whole subject.
    what: str
    subject: str = ""  # Such as "gate ship" or "plan". Empty if it is about tasks.
    tasks: tuple[str, ...] = ()

    def __str__(self) -> str:
        subject = self.subject or tasks_text(self.tasks)
        return f"{subject}: {self.key} {self.what}" if self.key else f"{subject}: {self.what}"

    def as_data(self) -> Data:
        return {
            "effect": self.effect,
            "subject": self.subject or "tasks",
            "tasks": list(self.tasks),
            "key": self.key,
            "what": self.what,
            "text": str(self),
        }


def opposite(effect: Effect) -> Effect:
    return WEAKENS if effect == TIGHTENS else TIGHTENS if effect == WEAKENS else CHANGES


def tasks_text(ids: tuple[str, ...]) -> str:
    return f"task {ids[0]}" if len(ids) == 1 else f"{count(len(ids), 'task')} ({listing(ids, 5)})"
