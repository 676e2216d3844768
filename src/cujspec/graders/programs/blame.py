"""Whose fault a failure is: the submission's, or the machine's."""

from functools import wraps

from cujspec.data import Data
from cujspec.errors import CujspecError
from cujspec.graders.probe import Check
from cujspec.verdict import INVALID_FORMAT, Verdict, machinery_error
from cujspec.workspaces.changes import BadChange

CANNOT_START = "program cannot start"
TIMES_OUT = "known-good input times out"
FAILS = "known-good input fails"

# The programs that have passed a known-good input in this process. Until one has, its plain "no" to
# such an input is the spec's fault, for the proof to report. Afterwards, something has broken.
have_worked: set[tuple[object, ...]] = set()


def guarded(check: Check) -> Check:
    """Turn the faults of a change, and those of its workspace, into verdicts."""

    @wraps(check)
    def guarded_check(output: Data) -> Verdict:
        try:
            return check(output)
        except BadChange as bad:
            return Verdict("incorrect", INVALID_FORMAT, explanation=str(bad))
        except CujspecError as error:
            return machinery_error("workspace cannot be prepared", str(error))

    return guarded_check


def machine_fault(mode: str, ending: str) -> Verdict:
    lead = "the program cannot start" if mode == CANNOT_START else "the known-good input does not pass"
    return machinery_error(mode, f"{lead}: {ending}")
