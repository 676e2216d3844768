"""Running probes through a task's grader."""

import os
from collections.abc import Iterable, Iterator, Sequence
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


def run_together(work: Sequence[tuple[Bench, Probe]], *, fresh: bool = False) -> Iterator[Trial]:
    """Run probes that start programs, one on each core, and yield their trials in order."""
    from concurrent.futures import ThreadPoolExecutor

    from cujspec.processes.program import stop_all
    from cujspec.progress import progress

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        with progress("Proving", len(work)) as advance:
            for trial in pool.map(lambda each: each[0].run(each[1], fresh=fresh), work):
                advance(1)
                yield trial
    except KeyboardInterrupt:
        pool.shutdown(wait=False, cancel_futures=True)
        stop_all()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def unwaived(probes: Iterable[Probe], task: Task) -> list[Probe]:
    waivers = task.waivers
    return [probe for probe in probes if probe.kind not in waivers]
