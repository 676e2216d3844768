"""Each task's proof in numbers alone, which can be cached and can cross between processes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import zip_longest
from typing import NamedTuple

from cujspec.data import Data, to_json
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.format import Format
from cujspec.graders.nested import runs_code
from cujspec.graders.probe import Probe
from cujspec.processes.forks import shared_out
from cujspec.proof.cache import ProofCache, TaskKeys, key_of
from cujspec.proof.inputs import answer_probes, own_probes, starts_program
from cujspec.proof.trials import Bench, Trial, unwaived
from cujspec.spec.model import Suite, Task

_LARGEST_GROUP = 24
_FEWEST_GROUPS = 64  # So that the cores get even shares.


class Evidence(NamedTuple):
    """What a list of probes showed."""

    size: int
    failed: tuple[int, ...]  # The places of those that did not hold.
    warnings: tuple[str, ...]  # If those only warn: the kind and status of each.
    good: bool  # Something passed the whole grader.
    bad: bool
    has_gold: bool


class Planned(NamedTuple):
    bench: Bench
    first: Bench  # The first with the same built-in grader and the same answer, whose probes it shares.
    runs_code: bool


def evidence_of(trials: Iterable[Trial]) -> Evidence:
    failures: dict[int, Trial] = {}
    size, good, bad, has_gold = 0, False, False, False
    for size, trial in enumerate(trials, 1):
        probe = trial.probe
        has_gold |= probe.should_pass
        if not trial.held:
            failures[size - 1] = trial
        elif not probe.part and probe.kind != "echo":
            good |= probe.should_pass
            bad |= not probe.should_pass
    warnings = [f"{probe.kind} {verdict.status}" for probe, verdict in failures.values() if probe.warning]
    only_warnings = tuple(warnings) if len(warnings) == len(failures) else ()
    return Evidence(size, tuple(failures), only_warnings, good, bad, has_gold)


def probes_of_answer(bench: Bench) -> list[Probe]:
    return unwaived(answer_probes(bench.grader, bench.task), bench.task)


def probes_of_task(bench: Bench) -> list[Probe]:
    return unwaived(own_probes(bench.grader, bench.task), bench.task)


def gold_of(bench: Bench) -> Probe | None:
    return next(bench.grader.probes(bench.task), None)


def gold_digest(bench: Bench) -> bytes:
    """Alike for tasks with the same right reply, and empty for a task with none."""
    if bench.gold is None:
        gold = gold_of(bench)
        bench.gold = key_of(to_json(gold.output)) if gold else b""
    return bench.gold


def has_setup(grader: Grader, task: Task) -> bool:
    """Whether even making its probes runs a program."""
    return bool(task.workspace and task.workspace.setup) and any(each.runs_setup() for each in grader.walk())


def planned(suite: Suite, keys: TaskKeys) -> Iterator[Planned]:
    """The tasks that have a grader, each with the key of its outline. Nothing is run."""
    firsts: dict[object, Bench] = {}
    is_code: dict[int, bool] = {}
    every_file = None
    for task in suite.tasks.values():
        if (grader := task.grader) is None:
            continue
        if id(grader) not in is_code:
            is_code[id(grader)] = runs_code(grader)
        bench = first = Bench(grader, task)
        if not is_code[id(grader)]:
            first = firsts.setdefault(_answer_key(task), bench)
            if not has_setup(grader, task):
                bench.key = keys.of(grader, task, first is bench)
        elif not (starts_program(grader) or (task.workspace and task.workspace.setup)):
            # A function is told its task's id, and may read any file that the suite hashes.
            every_file = every_file or key_of(suite.files)
            bench.key = keys.of(grader, task, task.id, every_file)
        yield Planned(bench, first, is_code[id(grader)])


def _answer_key(task: Task) -> object:
    shape = (task.workspace, task.should_decline, task.turns, task.user and task.user.max_turns)
    return id(task.grader), repr((task.expected, task.aliases)), task.choices, *shape, *task.waive


def outlines(
    plans: Iterable[Planned], cache: ProofCache, jobs: int | None, pause: Callable[[], None]
) -> dict[Bench, Data]:
    """Those that are cached, and those that other cores can help to make. `pause` may raise."""
    found, missing = {}, []
    for plan in plans:
        if outline := cache.get(plan.bench.key):
            found[plan.bench] = outline
        elif not plan.runs_code and plan.bench.task.workspace is None:
            missing.append(plan)
    size = _group_size(missing)
    groups = [missing[at : at + size] for at in range(0, len(missing), size)]
    with closing(shared_out(_outlines_of, groups, jobs, "Proving", steps=len(missing))) as made:
        for group, results in made:
            for (bench, _, _), outline in zip(group, results, strict=True):
                if outline:
                    found[bench] = outline
                    cache.put(bench.key, outline)
            pause()
    return found


def _group_size(plans: list[Planned]) -> int:
    """Only formats are proven in groups. Other graders may hold much for each task, such as a database."""
    if not all(isinstance(plan.bench.grader, Format) for plan in plans):
        return 1
    return max(1, min(_LARGEST_GROUP, len(plans) // _FEWEST_GROUPS))


def _outlines_of(group: list[Planned]) -> list[Data]:
    """None for a task that its grader cannot grade."""
    try:
        # Benches of their own, since 100,000 bound graders would fill the memory.
        benches = [Bench.bound(plan.bench.grader, plan.bench.task) for plan in group]
        firsts = [bench for bench, plan in zip(benches, group, strict=True) if plan.first is plan.bench]
        of_answer, own = _in_step(firsts, probes_of_answer), _in_step(benches, probes_of_task)
        return [outline_from(bench, of_answer.get(bench), own[bench]) for bench in benches]
    except Unusable:
        if len(group) == 1:
            return [None]
    return [_outlines_of([plan])[0] for plan in group]


def _in_step(benches: list[Bench], probes_of: Callable[[Bench], list[Probe]]) -> dict[Bench, Evidence]:
    """Run every task's first probe, then every second: like work stays in the processor's caches."""
    trials: dict[Bench, list[Trial]] = {bench: [] for bench in benches}
    for probes in zip_longest(*map(probes_of, benches)):
        for bench, probe in zip(benches, probes, strict=True):
            if probe is not None:
                trials[bench].append(bench.run(probe))
    return {bench: evidence_of(each) for bench, each in trials.items()}


def outline_from(bench: Bench, of_answer: Evidence | None, own: Evidence) -> Data:
    """The two evidences, whether the grader has advice, and `gold_digest`. A twin has only its own."""
    has_advice = any(True for _ in bench.grader.advice(bench.task))
    return of_answer and tuple(of_answer), tuple(own), has_advice, of_answer and gold_digest(bench)
