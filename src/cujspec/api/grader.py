"""A grader on its own, with no spec and no proof."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic
from cujspec.errors import SpecError
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.registry import build_grader
from cujspec.options.reader import Reader
from cujspec.verdict import Verdict


@dataclass(frozen=True)
class LooseGrader:
    options: Grader
    root: Path

    def grade(self, output: Data, expected: Data = None, **task: Data) -> Verdict:
        """The verdict on `output`. Further keywords are task keys, such as `aliases` and `choices`.

        Raises SpecError if the expected answer cannot be read.
        """
        reader = Reader()
        given = {key: value for key, value in task.items() if value is not None}
        values, sound = reader.members(Case, {"expected": expected, **given}, None, "a task")
        if not sound:
            raise SpecError(reader.diagnostics)
        try:
            return run_check(self.options.bind(Case(**values, root=self.root)), output)
        except Unusable as fault:
            raise SpecError([Diagnostic(fault.code, fault.message, fault.mend)]) from None


def grader(options: Mapping[str, Data] | str) -> LooseGrader:
    """A grader from its options, or a type's name. Paths are relative to the working directory."""
    return LooseGrader(build_grader(options), Path.cwd())
