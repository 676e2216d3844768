"""Whose fault a failure is. Running a known-good output again tells a broken machine from a wrong answer."""

from collections.abc import Iterable, Iterator
from itertools import islice

from cujspec.data import Data, as_text, is_blank
from cujspec.errors import CujspecError
from cujspec.graders.base import TextGrader
from cujspec.graders.case import Case
from cujspec.graders.probe import Check
from cujspec.verdict import INVALID_FORMAT, Verdict, machinery_error
from cujspec.workspaces.changes import BadChange, is_change

CANNOT_START = "program cannot start"
TIMES_OUT = "known-good input times out"
FAILS = "known-good input fails"

# The programs that have passed a known-good input in this process. Until one has, its plain "no" to
# such an input is the spec's fault, for the proof to report. Afterwards, something has broken.
have_worked: set[tuple[object, ...]] = set()


def guarded(check: Check) -> Check:
    """Turn the faults of a change, and those of its workspace, into verdicts."""

    def guarded_check(output: Data) -> Verdict:
        try:
            return check(output)
        except BadChange as bad:
            return Verdict("incorrect", INVALID_FORMAT, explanation=str(bad))
        except CujspecError as error:
            return machinery_error("workspace cannot be prepared", str(error))

    return guarded_check


def machine_fault(mode: str, ending: str, advice: str = "") -> Verdict:
    lead = "the program cannot start" if mode == CANNOT_START else "the known-good input does not pass"
    return machinery_error(mode, f"{lead}: {ending}\n{advice}".strip())


def expected_outputs(grader: TextGrader, case: Case) -> Iterator[Data]:
    """The expected answer and each alias, as outputs."""
    if is_blank(case.expected):
        return
    for answer in (case.expected, *case.aliases):
        if is_change(answer):
            yield answer
        elif (output := grader.reply_saying(grader.framed(as_text(answer)), case)) is not None:
            yield output


def known_good(grader: TextGrader, case: Case, golds: Iterable[Data]) -> list[Data]:
    """The expected answer, else the task's first good fixture, and then the grader's own.

    Inside `any` or `not`, the task's may rightly fail this grader, so its own is always offered.
    """
    own = [good for fixtures in grader.fixtures if fixtures.expected is None for good in fixtures.good]
    return [*(list(islice(golds, 1)) or case.fixtures.good[:1]), *own[:1]]
