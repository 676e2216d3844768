"""Diagnostics about sealed tasks, which may say what is wrong but not with which text."""

from dataclasses import replace

from cujspec.diagnostics import Diagnostic, Location


def redacted(diagnostic: Diagnostic, entry: Location | None) -> Diagnostic:
    row = f" in row {diagnostic.at.row}" if diagnostic.at and diagnostic.at.row else ""
    probe = f" on its `{diagnostic.probe}` probe" if diagnostic.probe else ""
    return replace(
        diagnostic,
        message=f"the sealed dataset has a fault{row}{probe}",
        mend="to see it, `cujspec unseal` the file in a private place, and check a spec that reads the plain rows",
        at=entry,
        cause=None,
        details=(),
    )
