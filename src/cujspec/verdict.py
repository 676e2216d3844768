"""What a grader says of one output."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Final, Literal, TypeAlias, get_args

Status: TypeAlias = Literal["correct", "incorrect", "unscored", "error"]
STATUSES: Final[tuple[Status, ...]] = get_args(Status)
_SCORES: Final = {"correct": 1.0, "incorrect": 0.0}

# Where an answer was read: in a statement or a reply that is only the answer, or anywhere else in the prose.
Basis: TypeAlias = Literal["stated", "inferred"]
BASES: Final[tuple[Basis, ...]] = get_args(Basis)

NO_RESPONSE: Final = "no_response"
REFUSAL: Final = "refusal"
INVALID_FORMAT: Final = "invalid_response_format"
LIMIT_EXCEEDED: Final = "limit_exceeded"
GRADER_FAILED: Final = "grader_failed"
SCORING_FAILED: Final = "scoring_failed"
REASONS: Final = (NO_RESPONSE, REFUSAL, INVALID_FORMAT, LIMIT_EXCEEDED, GRADER_FAILED, SCORING_FAILED)


@dataclass(frozen=True, init=False)
class Verdict:
    """`status` is all or nothing. Only `correct` and `incorrect` count in the denominator."""

    status: Status
    reason: str | None = None
    answer: str | None = None  # What was extracted, or the whole reply if nothing could be.
    explanation: str = ""
    score: float | None = None  # Partial credit. Left out, it follows the status.
    parts: Mapping[str, bool] | None = None  # Which parts were right, by name or path.
    strict: bool | None = None  # Right, and as typed. Left out, it follows the status.
    failure_mode: str | None = None  # For an error: its kind, worded alike for one cause.
    basis: Basis | None = None  # None if no answer was read.

    def __init__(
        self,
        status: Status,
        reason: str | None = None,
        answer: str | None = None,
        explanation: str = "",
        score: float | None = None,
        parts: Mapping[str, bool] | None = None,
        strict: bool | None = None,
        failure_mode: str | None = None,
        basis: Basis | None = None,
    ) -> None:
        if status not in STATUSES:
            raise ValueError(f"a verdict's status is one of {', '.join(STATUSES)}, not {status!r}")
        if score is None:
            score = _SCORES.get(status)
        elif not 0 <= score <= 1:
            raise ValueError(f"a verdict's score is from 0 to 1, not {score!r}")
        # A frozen dataclass's own way to set these takes three times as long, and every output has a verdict.
        own = self.__dict__
        own["status"], own["reason"], own["failure_mode"] = status, reason, failure_mode
        own["answer"], own["explanation"], own["basis"] = answer, explanation, basis
        own["score"], own["parts"] = score, parts
        own["strict"] = status == "correct" if strict is None else strict

    def __bool__(self) -> bool:
        # True would pass every `assert suite.grade(…)`, and False would turn an error into a wrong answer.
        raise TypeError('a verdict is neither true nor false: test `verdict.status == "correct"`')

    @property
    def scored(self) -> bool:
        return self.status in _SCORES

    def as_data(self) -> dict[str, object]:
        parts = None if self.parts is None else dict(self.parts)
        return {each.name: getattr(self, each.name) for each in fields(self)} | {"parts": parts}


def machinery_error(failure_mode: str, explanation: str) -> Verdict:
    """The verdict for a fault that is not the model's."""
    return Verdict("error", explanation=explanation, failure_mode=failure_mode)
