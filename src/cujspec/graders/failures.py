"""Verdicts for replies that hold no answer, and the guard around every grader."""

from collections.abc import Iterable
from itertools import islice

from cujspec import limits
from cujspec.data import Data, as_text
from cujspec.graders.output.transcript import Unreadable
from cujspec.graders.probe import Check
from cujspec.graders.prose.refusal import is_refusal
from cujspec.patterns import LimitExceeded
from cujspec.verdict import INVALID_FORMAT, LIMIT_EXCEEDED, NO_RESPONSE, REFUSAL, Verdict, machinery_error
from cujspec.workspaces.changes import BadPatch

UNREADABLE = "unreadable transcript"  # A failure mode.
_MOST_DIFFERENCES = 20


def no_answer(reply: str, explanation: str) -> Verdict:
    """The failure of a reply from which no answer could be read, labelled with why."""
    if not reply.strip():
        return Verdict("incorrect", NO_RESPONSE, reply, "the reply is empty")
    if is_refusal(reply):
        return Verdict("incorrect", REFUSAL, reply, "the reply declines to answer")
    return Verdict("incorrect", INVALID_FORMAT, reply, explanation)


def nothing_at_source(output: Data) -> Verdict:
    return no_answer(as_text(output), "the output has nothing at the grader's `source`")


def in_one_line(differences: Iterable[str]) -> str:
    """The explanation of a failure that has these differences."""
    shown = list(islice(differences, _MOST_DIFFERENCES + 1))
    if len(shown) > _MOST_DIFFERENCES:
        shown[-1] = "and more"
    return "; ".join(shown)


def wrong_answer_reason(reply: str) -> str | None:
    """The reason for a failure, for graders that take any text as an answer."""
    if not reply.strip():
        return NO_RESPONSE
    return REFUSAL if is_refusal(reply) else None


def run_check(check: Check, output: Data) -> Verdict:
    """Grade an output. What the reply causes is its failure; anything else is an error."""
    try:
        if isinstance(output, str) and len(output) > limits.OUTPUT_CHARACTERS:
            raise LimitExceeded(f"the reply is over {limits.OUTPUT_CHARACTERS:,} characters long")
        return check(output)
    except LimitExceeded as limit:
        return Verdict("incorrect", LIMIT_EXCEEDED, explanation=str(limit))
    except Unreadable as unreadable:
        explanation = f"the transcript cannot be read: {unreadable}"
        if unreadable.by_model:
            return Verdict("incorrect", INVALID_FORMAT, as_text(output), explanation)
        return machinery_error(UNREADABLE, explanation)
    except BadPatch as bad:
        return Verdict("incorrect", INVALID_FORMAT, explanation=str(bad))
    except RecursionError:
        return Verdict("incorrect", LIMIT_EXCEEDED, explanation="the reply is nested too deeply")
    except Exception as error:
        kind = type(error).__name__
        return machinery_error(f"grader raised {kind}", f"the grader raised {kind}: {error}")
