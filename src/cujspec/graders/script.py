"""The graders written on a task's `turns`, joined with the task's own into one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import ClassVar

from cujspec.data import is_blank
from cujspec.graders.base import Grader
from cujspec.options import Answer, Fault, Options, option


@dataclass(frozen=True, kw_only=True)
class Turn(Options):
    """What the user says next, and how the reply to it is graded."""

    shorthand: ClassVar[str] = "user"

    user: str = option("The user's message.")
    grader: Grader | None = option("A grader that sees this turn alone.", None)
    expected: Answer = option("The right answer in this turn. The last turn has the task's.", None)

    def faults(self) -> Iterator[Fault]:
        if is_blank(self.user):
            yield Fault("user", "the user's message is blank", "fill it in, or remove the turn")
        if self.expected is not None and self.grader is None:
            mend = "add one, such as grader: text"
            yield Fault("expected", "the turn has `expected`, and no grader to check it", mend, "no-grader")


def joined(grader: Grader | None, turns: Sequence[Turn]) -> Grader | None:
    """An `all` whose first parts are the graded turns, so that nothing else need know of them."""
    from cujspec.graders.combined import AllGrader, TurnGrader

    parts = tuple(
        TurnGrader(
            name=f"turn {number}",
            number=number,
            of=(turn.grader,),
            expected=turn.expected,
            weight=getattr(turn.grader, "weight", Decimal(1)),  # In a sealed entry it may be a template.
        )
        for number, turn in enumerate(turns, 1)
        if turn.grader is not None
    )
    if not parts:
        return grader
    if grader is None:
        return AllGrader(of=parts)
    # Its own fixtures are no conversations, so an `all` that has some must stay whole.
    if isinstance(grader, AllGrader) and not grader.fixtures:
        return replace(grader, of=(*parts, *grader.of))
    return AllGrader(of=(*parts, grader), expected=grader.expected, waive=grader.waive)


def pinned_by_turn(grader: Grader, turn: int) -> Iterator[tuple[int, str]]:
    """Each pinned instruction with the turn that it is for: `turn`, unless it stands within another."""
    if grader.combines:  # Otherwise the import, which is slow, is needless.
        from cujspec.graders.combined import TurnGrader

        if isinstance(grader, TurnGrader):
            turn = min(turn, grader.number)
    if grader.pinned:
        yield turn, grader.pinned
    for part in grader.parts():
        yield from pinned_by_turn(part, turn)
