"""Verdicts of programs that came out as they must, remembered by content."""

import sys
from contextlib import suppress
from pathlib import Path

from cujspec.cache import cache_folder
from cujspec.graders.probe import Probe
from cujspec.spec.hashing import digest, task_hash
from cujspec.spec.model import Task
from cujspec.verdict import Verdict
from cujspec.version import __version__


class ProofCache:
    """One empty file for each verdict, so that writers never conflict and a kill leaves nothing half done."""

    def __init__(self, task: Task) -> None:
        # The task's hash covers its grader, and the content of every file that they name.
        self.folder = cache_folder("proofs") / digest(
            [__version__, sys.executable, sys.version, task_hash(task)]
        )

    def recall(self, probe: Probe) -> Verdict | None:
        for status in ("correct", "incorrect"):
            if self._marker(probe, status).exists():
                return Verdict(status, explanation="as in an earlier proof")
        return None

    def remember(self, probe: Probe, verdict: Verdict) -> None:
        """A verdict that refuses the spec is never kept, so that mending the machine is enough."""
        as_it_must = probe.should_pass == (verdict.status == "correct")
        if verdict.scored and (as_it_must or probe.warning or probe.kind == "echo"):
            with suppress(OSError):  # A cache that cannot be written only costs time.
                self.folder.mkdir(parents=True, exist_ok=True)
                self._marker(probe, verdict.status).touch()

    def _marker(self, probe: Probe, status: str) -> Path:
        return self.folder / f"{digest([probe.output, probe.part, probe.should_pass])[:32]}.{status}"
