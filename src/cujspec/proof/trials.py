"""Running probes through a task's grader."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from cujspec.cache import cache_folder
from cujspec.graders.base import Grader
from cujspec.graders.failures import run_check
from cujspec.graders.probe import Check, Probe
from cujspec.graders.registry import plugin_releases
from cujspec.proof.inputs import part_at, starts_program
from cujspec.spec.hashing import digest, task_hash
from cujspec.spec.model import Task
from cujspec.verdict import Verdict
from cujspec.version import __version__


class Trial(NamedTuple):
    probe: Probe
    verdict: Verdict

    @property
    def held(self) -> bool:
        return self.verdict.scored and self.probe.should_pass == (self.verdict.status == "correct")


class ProofCache:
    """Verdicts of programs that came out as they must, remembered by content.

    Each is an empty file, so that writers never conflict and a kill leaves nothing half done.
    """

    def __init__(self, task: Task) -> None:
        # The task's hash covers its grader, and the content of every file that they name.
        added = plugin_releases(task.grader) if task.grader else []
        self.folder = cache_folder("proofs") / digest(
            [__version__, sys.executable, sys.version, task_hash(task), *added]
        )

    def recall(self, probe: Probe) -> Verdict | None:
        for status in ("correct", "incorrect"):
            if self._marker(probe, status).exists():
                return Verdict(status, explanation="as in an earlier proof")
        return None

    def remember(self, trial: Trial) -> None:
        """A verdict that refuses the spec is never kept, so that mending the machine is enough."""
        probe, verdict = trial
        if verdict.scored and (trial.held or probe.warning or probe.kind == "echo"):
            with suppress(OSError):  # A cache that cannot be written only costs time.
                self.folder.mkdir(parents=True, exist_ok=True)
                self._marker(probe, verdict.status).touch()

    def _marker(self, probe: Probe, status: str) -> Path:
        return self.folder / f"{digest([probe.output, probe.part, probe.should_pass])[:32]}.{status}"


class Bench:
    """A task's grader, and any of its parts, bound and ready. Making one raises Unusable."""

    def __init__(self, grader: Grader, task: Task) -> None:
        self.grader, self.task = grader, task
        self.checks: dict[tuple[int, ...], Check] = {(): grader.bind(task)}
        self.cache = None
        if starts_program(grader) and not task.sealed:
            self.cache = ProofCache(task)

    def for_twin(self, task: Task) -> "Bench":
        """This bench for another task that the grader cannot tell from its own."""
        twin = object.__new__(Bench)
        twin.grader, twin.task, twin.checks, twin.cache = self.grader, task, self.checks, None
        return twin

    def part(self, probe: Probe) -> Grader:
        return part_at(self.grader, self.task, probe.part)[0]

    def run(self, probe: Probe, *, fresh: bool = False) -> Trial:
        if self.cache and not fresh and (known := self.cache.recall(probe)) is not None:
            return Trial(probe, known)
        if probe.part not in self.checks:
            part, case = part_at(self.grader, self.task, probe.part)
            self.checks[probe.part] = part.bind(case)
        trial = Trial(probe, run_check(self.checks[probe.part], probe.output))
        if self.cache:
            self.cache.remember(trial)
        return trial


def run_together(
    work: Sequence[tuple[Bench, Probe]], jobs: int | None = None, *, fresh: bool = False
) -> list[Trial]:
    """The trials of probes that run the spec's code, `jobs` at a time: by default, one on each core."""
    if not work:
        return []
    from cujspec.processes.threads import in_order
    from cujspec.progress import progress

    trials = []
    running = in_order(lambda each: each[0].run(each[1], fresh=fresh), work, jobs)
    with progress("Proving", len(work)) as advance, closing(running):
        for trial in running:
            trials.append(trial)
            advance(1)
    return trials


def unwaived(probes: Iterable[Probe], task: Task) -> list[Probe]:
    waivers = task.waivers
    return [probe for probe in probes if probe.kind not in waivers]
