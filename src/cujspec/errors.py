"""Failures that users are meant to see: a message with the place and the mend, and an exit status."""

from collections.abc import Iterable

from cujspec.diagnostics import Diagnostic, render


class CujspecError(Exception):
    """The request was understood, and refused."""

    exit_status = 1


class InputError(CujspecError):
    """Bad usage, or a file that cannot be read."""

    exit_status = 2


class SpecError(CujspecError):
    """The spec is invalid, or its proof failed."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return render(self.diagnostics)
