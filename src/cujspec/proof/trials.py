"""Running probes through a task's grader."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cujspec.cache import cache_folder
from cujspec.data import as_plain, from_json, to_json
from cujspec.graders.base import Grader
from cujspec.graders.failures import run_check
from cujspec.graders.probe import Check, Probe
from cujspec.proof.aliases import bound_for_proof
from cujspec.proof.cache import TaskKeys, key_of, mark_used, prune, recalled, store
from cujspec.proof.inputs import part_at, starts_program
from cujspec.spec.model import Task
from cujspec.verdict import Verdict

_MOST_TASKS_OF_PROGRAMS = 10_000


class Trial(NamedTuple):
    probe: Probe
    verdict: Verdict

    @property
    def held(self) -> bool:
        probe, verdict = self
        return verdict.status == ("correct" if probe.should_pass else "incorrect")


class ProgramVerdicts:
    """A program's verdicts on one task. Each is stored as it comes, so that a kill loses none."""

    def __init__(self, task_key: bytes) -> None:
        self.folder = cache_folder("verdicts") / task_key.hex()
        mark_used(self.folder)

    def recall(self, probe: Probe) -> Verdict | None:
        stored = recalled(self._file(probe))
        return None if stored is None else Verdict(**as_plain(from_json(stored)))

    def remember(self, trial: Trial) -> None:
        """A verdict that refuses the spec is never kept, so that mending the machine is enough."""
        probe, verdict = trial
        if verdict.scored and (trial.held or probe.warning or probe.kind == "echo"):
            store(self._file(probe), to_json(verdict.as_data()))

    @staticmethod
    def forget_oldest(in_use: int) -> None:
        prune(cache_folder("verdicts"), max(in_use, _MOST_TASKS_OF_PROGRAMS))

    def _file(self, probe: Probe) -> Path:
        return self.folder / key_of(probe.output, probe.part, probe.should_pass).hex()


class Bench:
    """A task's grader and its parts, each bound when it is first needed."""

    __slots__ = ("cache", "checks", "gold", "grader", "key", "task")

    def __init__(self, grader: Grader, task: Task, key: bytes | None = None) -> None:
        self.grader, self.task = grader, task
        self.checks: dict[tuple[int, ...], Check] = {}
        self.cache: ProgramVerdicts | None = None
        self.key = key  # Of all that its verdicts depend on, if they may be cached.
        self.gold: bytes | None = None  # The digest of its right reply, if that is known already.

    @staticmethod
    def bound(grader: Grader, task: Task, keys: TaskKeys | None = None) -> "Bench":
        """Raises Unusable."""
        bench = Bench(grader, task)
        bench.checks[()] = bound_for_proof(grader, task)
        if starts_program(grader) and (key := (keys or TaskKeys()).of(grader, task, task.id)):
            bench.cache = ProgramVerdicts(key)
        return bench

    def part(self, probe: Probe) -> Grader:
        return part_at(self.grader, self.task, probe.part)[0]

    def run(self, probe: Probe, *, fresh: bool = False) -> Trial:
        if self.cache and not fresh and (known := self.cache.recall(probe)) is not None:
            return Trial(probe, known)
        if (check := self.checks.get(probe.part)) is None:
            check = self.checks[probe.part] = bound_for_proof(*part_at(self.grader, self.task, probe.part))
        trial = Trial(probe, run_check(check, probe.output))
        if self.cache:
            self.cache.remember(trial)
        return trial


def run_together(
    work: Sequence[tuple[Bench, Probe]],
    jobs: int | None = None,
    *,
    fresh: bool = False,
    pause: Callable[[], None] = lambda: None,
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
            pause()
    return trials


def unwaived(probes: Iterable[Probe], task: Task) -> list[Probe]:
    waivers = task.waivers
    return [probe for probe in probes if probe.kind not in waivers] if waivers else list(probes)
