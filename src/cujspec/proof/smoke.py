"""The smoke test before a batch: a proof may come from the cache, and the machine may have changed since."""

from collections.abc import Iterable

from cujspec.errors import SpecError
from cujspec.graders.base import Unusable
from cujspec.graders.nested import runs_code
from cujspec.graders.probe import Probe
from cujspec.proof import messages
from cujspec.proof.inputs import answer_probes, own_probes
from cujspec.proof.trials import Bench, run_together, unwaived
from cujspec.spec.model import Suite, Task


def smoke_test(suite: Suite, task_ids: Iterable[str], jobs: int | None = None) -> None:
    """Run one good and one bad input for each entry whose grader runs code. Raises SpecError."""
    first_of_entry: dict[object, Task] = {}
    for task in map(suite.tasks.__getitem__, task_ids):
        first_of_entry.setdefault(task.origin.entry or task.origin.grader or id(task.grader), task)
    work: list[tuple[Bench, Probe]] = []
    for task in first_of_entry.values():
        if task.grader is not None and runs_code(task.grader):
            try:
                bench = Bench.bound(task.grader, task)
                probes = unwaived([*own_probes(task.grader, task), *answer_probes(task.grader, task)], task)
            except Unusable as fault:
                raise SpecError([messages.unusable(suite, task, fault)]) from None
            certain = [each for each in probes if not (each.warning or each.tentative or each.kind == "echo")]
            # Of a combined grader's probes, only some reach the part that runs the code.
            good = [each for each in certain if each.should_pass and runs_code(bench.part(each))]
            bad = [each for each in certain if not each.should_pass and not each.part]
            work += [(bench, probe) for probe in (*good[:1], *bad[:1])]
    trials = zip(work, run_together(work, jobs, fresh=True), strict=True)
    faults = [
        messages.failed_trial(suite, b.task, b.grader, trial) for (b, _), trial in trials if not trial.held
    ]
    if faults:
        raise SpecError(faults)
