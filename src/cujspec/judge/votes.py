"""Votes, and what a set of them decides. Their order never matters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from cujspec.data import Data
from cujspec.judge.prompts import FIRST, SECOND, TIE
from cujspec.verdict import GRADER_FAILED

UNSCORED: Final = "unscored"
ERROR: Final = "error"
SWAPPED: Final = {FIRST: SECOND, SECOND: FIRST}


@dataclass(frozen=True, kw_only=True)
class Vote:
    model: str  # Its name, which is unique in its panel.
    trial: int
    verdict: str | None = None  # None if it is withheld, or errored.
    explanation: str = ""
    failure_mode: str | None = None  # If no reply came.
    reply: str = ""
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def errored(self) -> bool:
        return self.failure_mode is not None


def reduced(reducer: str, votes: Sequence[Vote]) -> str:
    """A verdict, `unscored`, or `error` if the votes that never came could still change it."""
    ranked = Counter(vote.verdict for vote in votes if vote.verdict).most_common()
    (leader, most), (_, next_most) = (*ranked, (UNSCORED, 0), (UNSCORED, 0))[:2]
    absent = sum(vote.errored for vote in votes)
    to_beat = next_most + absent if reducer == "mode" else len(votes) // 2
    if most > to_beat:
        return leader
    could_change = absent and (reducer == "mode" or most + absent > to_beat)
    return ERROR if could_change else UNSCORED


def in_both_orders(straight: str, swapped: str) -> str:
    """Each names the output that it prefers. A preference that follows the position is no preference."""
    for undecided in (ERROR, UNSCORED):
        if undecided in (straight, swapped):
            return undecided
    return straight if straight == swapped else TIE


def panel_record(votes: Sequence[Vote]) -> Data:
    failures = [
        {
            "model": vote.model,
            "trial": vote.trial,
            "reason": ERROR if vote.errored else GRADER_FAILED,
            "explanation": vote.explanation,
            "reply": vote.reply,
        }
        for vote in votes
        if vote.verdict is None
    ]
    return {"size": len(votes), "votes": [vote.verdict for vote in votes], "failures": failures}


def explanation_of(outcome: str, votes: Sequence[Vote]) -> str:
    """In the words of a vote that went that way."""
    if outcome == ERROR:
        return next(vote.explanation for vote in votes if vote.errored)
    if outcome != UNSCORED:
        return next((vote.explanation for vote in votes if vote.verdict == outcome), "")
    counts = Counter(vote.verdict or "withheld" for vote in votes)
    why = next((f" ({vote.explanation})" for vote in votes if vote.verdict is None and vote.explanation), "")
    return f"undecided: {', '.join(f'{counts[name]} {name}' for name in sorted(counts))}{why}"
