"""Running probes through a task's grader."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from cujspec.graders.base import Grader
from cujspec.graders.failures import run_check
from cujspec.graders.probe import Check, Probe
from cujspec.proof.inputs import part_at, starts_program
from cujspec.spec.model import Task
from cujspec.verdict import Verdict


class Trial(NamedTuple):
    probe: Probe
    verdict: Verdict

    @property
    def held(self) -> bool:
        return self.verdict.status == ("correct" if self.probe.should_pass else "incorrect")


class Bench:
    """A task's grader, and any of its parts, bound and ready. Making one raises Unusable."""

    def __init__(self, grader: Grader, task: Task) -> None:
        self.grader, self.task = grader, task
        self.checks: dict[tuple[int, ...], Check] = {(): grader.bind(task)}
        self.cache = None
        if starts_program(grader) and not task.sealed:
            from cujspec.proof.cache import ProofCache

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
        verdict = run_check(self.checks[probe.part], probe.output)
        if self.cache:
            self.cache.remember(probe, verdict)
        return Trial(probe, verdict)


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
