"""The proof of a suite: every fixture and probe of every task, turned into diagnostics."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from cujspec.data import Data
from cujspec.diagnostics import Diagnostic, Location
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.nested import runs_code
from cujspec.graders.probe import Probe
from cujspec.proof import across, answers, messages, rates
from cujspec.proof.aliases import bound_for_proof
from cujspec.proof.cache import ProofCache, TaskKeys
from cujspec.proof.inputs import fixture_probes, fixture_task, stands_alone, whole_reply_parts
from cujspec.proof.outline import (
    Evidence,
    Planned,
    evidence_of,
    has_setup,
    outline_from,
    outlines,
    planned,
    probes_of_answer,
    probes_of_task,
)
from cujspec.proof.trials import Bench, ProgramVerdicts, Trial, run_together, unwaived
from cujspec.spec.checks import NEEDS_KEY
from cujspec.spec.model import Origin, Suite, Task
from cujspec.wording import count

# Advice about a task's data, and not its grader. It names every task, and `waive: {data: …}` turns it off.
_OF_THE_DATA = ("bad-choice", "loose-tolerance", "weak-reference", "ambiguous-reference")


@dataclass
class Proof:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    probes: int = 0
    unproven: int = 0  # Tasks whose grader was not run.
    # If asked for: each task with the probes that held. A grader's own fixtures have a task with no id.
    held: list[tuple[Task, list[Probe]]] = field(default_factory=list)


class Cancelled(Exception):
    """The proof's caller no longer wants it."""


class _Shown(NamedTuple):
    """What a list of probes showed, with those that are to be reported or kept."""

    evidence: Evidence
    failures: list[Trial]
    held: list[Probe]


def prove(
    suite: Suite,
    *,
    run_code: bool = True,
    keep: bool = False,
    jobs: int | None = None,
    cache: ProofCache | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Proof:
    """Prove every task, on at most `jobs` cores. With `keep`, the proof lists the probes that held.

    `cache` is by default the spec's own on disk. Once `cancelled()`, it keeps what is done, and this raises Cancelled.
    """

    def pause() -> None:
        if cancelled():
            raise Cancelled

    cache = cache or (ProofCache.of_spec(suite.path) if suite.path else ProofCache())
    is_whole = False
    try:
        prover = _Prover(suite, run_code, keep, cache, pause)
        prover.prove_tasks(jobs)
        proof, benches = prover.proof, prover.benches
        refused = {each.task for each in proof.diagnostics if each.severity == "error"}
        lenient, tried = rates.lenient_graders(suite, benches, refused, jobs)
        proof.diagnostics += lenient
        proof.probes += tried
        proof.diagnostics += across.constant_replies(suite, benches, cache, jobs, pause)
        proof.diagnostics += across.dead_parts(suite, benches)
        proof.diagnostics += answers.conflicting_tasks(benches)
        proof.diagnostics += answers.locale_mismatches(suite.tasks.values())
        proof.diagnostics += _not_proven(suite, proof.unproven)
        is_whole = True
    finally:
        cache.save(drop_unused=is_whole)
    return proof


class _Prover:
    def __init__(
        self, suite: Suite, run_code: bool, keep: bool, cache: ProofCache, pause: Callable[[], None]
    ) -> None:
        self.suite, self.run_code, self.keep, self.cache, self.pause = suite, run_code, keep, cache, pause
        self.proof = Proof()
        self.keys = TaskKeys()
        self.benches: list[Bench] = []
        # Tasks with the same built-in grader and the same answer meet the same probes.
        self.by_answer: dict[Bench, _Shown] = {}
        # Work that runs the spec's code waits, to be run side by side.
        self.waiting: list[tuple[Bench, list[Probe], list[Probe]]] = []
        self.recalled: dict[Bench, Data] = {}  # The outlines of those that need not run again.
        self.warned: set[object] = set()

    def prove_tasks(self, jobs: int | None) -> None:
        plans = list(planned(self.suite, self.keys))
        known = outlines(
            (each for each in plans if self.run_code or not each.runs_code), self.cache, jobs, self.pause
        )
        for plan in plans:
            self._add(plan, known.get(plan.bench))
            self.pause()
        for grader, task in _fixture_tasks(self.suite):
            self._add_fixtures(grader, task)
        self._run_code_of_spec(jobs)

    def _add(self, plan: Planned, outline: Data) -> None:
        bench = plan.bench
        grader, task = bench.grader, bench.task
        if self._is_withheld(grader, task):
            return
        try:
            if outline and plan.runs_code:
                self.waiting.append((bench, [], []))
                self.recalled[bench] = outline
            elif plan.runs_code:
                bench = Bench.bound(grader, task, self.keys)
                bench.key = plan.bench.key
                self._queue(bench, probes_of_answer(bench), probes_of_task(bench))
            else:
                self._prove_now(bench, plan.first, outline)
            if not outline or outline[2]:
                self._advise(grader, task)
        except Unusable as fault:
            self.proof.diagnostics.append(messages.unusable(self.suite, task, fault))

    def _advise(self, grader: Grader, task: Task) -> None:
        for fault in grader.advice(task):
            is_of_data = fault.code in _OF_THE_DATA
            if not (is_of_data and "data" in task.waivers):
                self._report(messages.advice(task, fault), task, once=fault.warning and not is_of_data)

    def _is_withheld(self, grader: Grader, task: Task) -> bool:
        """Whether even making its probes would run a `setup` that may not run."""
        withheld = not self.run_code and has_setup(grader, task)
        self.proof.unproven += withheld and bool(task.id)
        return withheld

    def _add_fixtures(self, grader: Grader, task: Task) -> None:
        if self._is_withheld(grader, task):
            return
        try:
            bench = Bench.bound(grader, task, self.keys)
            self._queue(bench, [], unwaived(fixture_probes(task.fixtures), task))
        except Unusable as fault:
            self.proof.diagnostics.append(messages.unusable(self.suite, task, fault))

    def _run_code_of_spec(self, jobs: int | None) -> None:
        work = [(bench, probe) for bench, *lists in self.waiting for probes in lists for probe in probes]
        trials = iter(run_together(work, jobs, pause=self.pause))
        for bench, *lists in self.waiting:
            if outline := self.recalled.get(bench):
                of_answer = self._replayed(bench, probes_of_answer, outline[0])
                own = self._replayed(bench, probes_of_task, outline[1])
                bench.gold = outline[3]
            else:
                of_answer, own = (self._shown(islice(trials, len(probes))) for probes in lists)
                # A failure is never kept, so that mending the machine is enough.
                if all(each.probe.warning for each in (*of_answer.failures, *own.failures)):
                    self._remember(bench, of_answer, own)
            self._conclude(bench, of_answer, own)
        if any(bench.cache for bench, _, _ in self.waiting):
            ProgramVerdicts.forget_oldest(len(self.waiting))

    def _queue(self, bench: Bench, of_answer: list[Probe], own: list[Probe]) -> None:
        if not runs_code(bench.grader):
            self._conclude(bench, self._shown(map(bench.run, of_answer)), self._shown(map(bench.run, own)))
        elif self.run_code:
            self.waiting.append((bench, of_answer, own))
        else:
            self.proof.unproven += bool(bench.task.id)

    def _prove_now(self, bench: Bench, first: Bench, outline: Data) -> None:
        if not outline:
            bench.checks[()] = bound_for_proof(bench.grader, bench.task)
        of_answer, own, _, gold = outline or (None, None, None, None)
        if first not in self.by_answer:
            self.by_answer[first] = self._replayed(bench, probes_of_answer, of_answer)
            first.gold = gold
        bench.gold = first.gold
        shown = self._replayed(bench, probes_of_task, own)
        self._conclude(bench, self.by_answer[first], shown)
        if not outline:
            self._remember(bench, self.by_answer[first] if bench is first else None, shown)

    def _remember(self, bench: Bench, of_answer: _Shown | None, own: _Shown) -> None:
        if bench.key:
            with suppress(Unusable):
                self.cache.put(bench.key, outline_from(bench, of_answer and of_answer.evidence, own.evidence))

    def _replayed(self, bench: Bench, probes_of: Callable[[Bench], list[Probe]], outlined: Data) -> _Shown:
        """Only the probes that failed are run again, for the verdicts that their diagnostics show."""
        if outlined is None:
            return self._shown(map(bench.run, probes_of(bench)))
        evidence = Evidence(*outlined)
        is_news = evidence.failed and (evidence.warnings, bench.task.origin.grader) not in self.warned
        if not (is_news or self.keep):
            return _Shown(evidence, [], [])
        probes = probes_of(bench)
        failures = [bench.run(probes[place]) for place in evidence.failed]
        if any(trial.held for trial in failures):  # As when a pattern ran out of time on a busy machine.
            return self._shown(map(bench.run, probes))
        held = [probe for place, probe in enumerate(probes) if place not in evidence.failed]
        return _Shown(evidence, [each for each in failures if not each.probe.tentative], held)

    def _shown(self, trials: Iterable[Trial]) -> _Shown:
        trials = list(trials)
        failures = [each for each in trials if not (each.held or each.probe.tentative)]
        return _Shown(
            evidence_of(trials), failures, [each.probe for each in trials if self.keep and each.held]
        )

    def _conclude(self, bench: Bench, of_answer: _Shown, own: _Shown) -> None:
        task, proof = bench.task, self.proof
        proof.probes += of_answer.evidence.size + own.evidence.size
        if self.keep:
            proof.held.append((task, own.held + of_answer.held))
        failed: set[bool] = set()
        if failures := own.failures + of_answer.failures:
            self._report_failures(bench, failures)
            failed = {
                trial.probe.should_pass for trial in failures if trial.probe.kind in ("gold", "fixture")
            }
            if of_answer.evidence.warnings and not own.failures:
                # Each of them has now been given, and is given once a grader.
                self.warned.add((of_answer.evidence.warnings, task.origin.grader))
        if not task.id:
            return
        self.benches.append(bench)
        if not (own.evidence.good or of_answer.evidence.good or True in failed):
            proof.diagnostics.append(messages.nothing_passed(task))
        # With no expected answer, only a written fixture can show that a wrong answer fails.
        probes_suffice = of_answer.evidence.has_gold and not task.should_decline
        if own.evidence.bad or False in failed or (probes_suffice and of_answer.evidence.bad):
            return
        # An error that a wrong answer got through says enough.
        accepted = any(not (each.probe.should_pass or each.probe.warning) for each in of_answer.failures)
        if not (probes_suffice and accepted):
            proof.diagnostics.append(messages.nothing_failed(task))

    def _report_failures(self, bench: Bench, failures: list[Trial]) -> None:
        task = bench.task
        reported = set()
        # A grader that cannot take the right answer breaks alike on every probe, which is one fault.
        broken = {each.verdict.failure_mode for each in failures if each.probe.kind == "gold"} - {None}
        # Errors first, so that a warning does not stand in for an error of the same probe.
        for trial in sorted(failures, key=lambda trial: trial.probe.warning or trial.probe.kind == "echo"):
            mode = trial.verdict.failure_mode
            fault = mode if mode in broken else trial.probe.kind
            if fault not in reported or fault == "fixture":
                reported.add(fault)
                diagnostic = messages.failed_trial(self.suite, task, bench.grader, trial)
                self._report(diagnostic, task, once=trial.probe.warning)

    def _report(self, diagnostic: Diagnostic, task: Task, *, once: bool) -> None:
        key = (diagnostic.code, diagnostic.probe, task.origin.grader)
        if not (once and key in self.warned):
            self.proof.diagnostics.append(diagnostic)
        if once:
            self.warned.add(key)


def _fixture_tasks(suite: Suite) -> Iterator[tuple[Grader, Task]]:
    """A task for each set of graders' fixtures that no task of the suite is tried on."""
    users = {id(task.grader): (task.grader, task) for task in suite.tasks.values() if task.grader}
    unused = ((grader, Task(root=suite.root)) for grader in suite.graders.values() if not runs_code(grader))
    of_tasks = {id(part) for grader, _ in users.values() for _, part in whole_reply_parts(grader)}
    # The grader of an item or a field never sees a whole reply, so all of its fixtures stand alone.
    of_items = {id(part) for grader, _ in users.values() for part in grader.walk()} - of_tasks
    seen = set()
    for grader, like in (*users.values(), *unused):
        for part in grader.walk():
            if part.fixtures and id(part) not in seen:
                seen.add(id(part))
                origin = Origin()
                if written := suite.written.get(id(part)):
                    origin = Origin(written.at, written.at, written.at, written=written.written)
                for fixtures in part.fixtures:
                    if not (id(part) in of_items or stands_alone(fixtures)):
                        continue
                    task = fixture_task(part, fixtures, like)
                    # A grader written in a sealed entry may hold a row's text.
                    sealed = like.sealed and part not in suite.graders.values()
                    yield task.grader or part, replace(task, origin=origin, sealed=sealed)


def _not_proven(suite: Suite, unproven: int) -> Iterator[Diagnostic]:
    at = Location(str(suite.path))
    if unproven:
        message = f"{count(unproven, 'task')} with a grader that runs code went unproven"
        yield Diagnostic("not-proven", message, "check again without --no-exec", at, "warning")
    if suite.key is not None:
        return
    for entry in suite.sealed:
        message = f"the tasks in {entry.file} are sealed, so they went unproven"
        yield Diagnostic("not-proven", message, NEEDS_KEY, entry.template.origin.entry or at, "warning")
