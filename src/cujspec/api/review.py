"""`review`: record the investigation of a run's findings."""

from collections.abc import Sequence
from os import PathLike

from cujspec.analysis.summary import Summary, edited_text, summarize
from cujspec.api.report import open_with_facts
from cujspec.errors import CujspecError, InputError
from cujspec.runs.history import concluded
from cujspec.runs.options import silent
from cujspec.runs.store.owner import owning
from cujspec.wording import suggest


def review(
    run: str | PathLike[str],
    note: str,
    *,
    findings: Sequence[str] = (),
    key_file: str | PathLike[str] | None = None,
) -> Summary:
    """Record a note that covers the findings that the run has now, and return its new summary.

    `findings` narrows it to those with these codes or keys.
    """
    if not note.strip():
        raise InputError("the note is blank: say what you looked at, and what you found")
    opened, facts = open_with_facts(run, key_file)
    tally = opened.tally()
    if tally.edited:
        raise CujspecError(edited_text(tally.edited))
    found = summarize(opened.suite, facts, tally).findings
    if not found:
        raise CujspecError(f"{opened.path} has no finding, so there is nothing to review")
    known = dict.fromkeys(name for each in found for name in (each.code, each.key))
    for name in findings:
        if name not in known:
            raise InputError(f"the run has no finding `{name}`: {suggest(name, known, 'findings')}")
    covered = [each.key for each in found if not findings or each.code in findings or each.key in findings]
    with owning(opened.path):
        opened.add_review(note.strip(), covered)
        return concluded(opened, tally, silent)
