"""The proof of a suite: every fixture and probe of every task, turned into diagnostics."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from cujspec.data import to_json
from cujspec.diagnostics import Diagnostic, Location
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.nested import runs_code
from cujspec.graders.probe import Probe
from cujspec.proof import across, answers, messages, rates
from cujspec.proof.inputs import (
    answer_probes,
    fixture_probes,
    fixture_task,
    own_probes,
    stands_alone,
    whole_reply_parts,
)
from cujspec.proof.trials import Bench, Trial, run_together, unwaived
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


@dataclass(frozen=True)
class _Evidence:
    """What a set of trials shows."""

    size: int
    failures: list[Trial]
    held: list[Probe]
    good: bool  # Something passed the whole grader.
    bad: bool
    has_gold: bool

    @staticmethod
    def of(trials: Iterable[Trial], keep: bool) -> "_Evidence":
        failures, held = [], []
        for trial in trials:
            if trial.held:
                held.append(trial.probe)
            else:
                failures.append(trial)
        whole = [probe for probe in held if not probe.part and probe.kind != "echo"]
        return _Evidence(
            len(failures) + len(held),
            [trial for trial in failures if not trial.probe.tentative],
            held if keep else [],
            any(probe.should_pass for probe in whole),
            any(not probe.should_pass for probe in whole),
            any(probe.should_pass for probe in (*held, *(trial.probe for trial in failures))),
        )


def prove(suite: Suite, *, run_code: bool = True, keep: bool = False, jobs: int | None = None) -> Proof:
    """Prove every task, running at most `jobs` programs at once. With `keep`, the proof lists the probes that held."""
    prover = _Prover(suite, run_code, keep)
    for task in suite.tasks.values():
        prover.add(task)
    for grader, task in _fixture_tasks(suite):
        prover.add_fixtures(grader, task)
    prover.run_code_of_spec(jobs)
    proof = prover.proof
    refused = {each.task for each in proof.diagnostics if each.severity == "error"}
    lenient, tried = rates.lenient_graders(suite, prover.benches, refused, jobs)
    proof.diagnostics += lenient
    proof.probes += tried
    proof.diagnostics += across.constant_replies(suite, prover.benches)
    proof.diagnostics += across.dead_parts(suite, prover.benches)
    proof.diagnostics += answers.conflicting_tasks(prover.benches)
    proof.diagnostics += answers.locale_mismatches(suite.tasks.values())
    proof.diagnostics += _not_proven(suite, proof.unproven)
    return proof


class _Prover:
    def __init__(self, suite: Suite, run_code: bool, keep: bool) -> None:
        self.suite, self.run_code, self.keep = suite, run_code, keep
        self.proof = Proof()
        self.benches: list[Bench] = []
        # Tasks with the same built-in grader and the same answer meet the same probes.
        self.by_answer: dict[object, tuple[Bench, _Evidence]] = {}
        # Work that runs the spec's code waits, to be run side by side.
        self.waiting: list[tuple[Bench, list[Probe], list[Probe]]] = []
        self.warned: set[object] = set()

    def add(self, task: Task) -> None:
        grader = task.grader
        if grader is None or self._is_withheld(grader, task):
            return
        try:
            if runs_code(grader):
                bench = Bench(grader, task)
                self._queue(bench, unwaived(answer_probes(grader, task), task), own_probes(grader, task))
            else:
                self._prove_now(grader, task)
            for fault in grader.advice(task):
                is_of_data = fault.code in _OF_THE_DATA
                if not (is_of_data and "data" in task.waivers):
                    self._report(messages.advice(task, fault), task, once=fault.warning and not is_of_data)
        except Unusable as fault:
            self.proof.diagnostics.append(messages.unusable(self.suite, task, fault))

    def _is_withheld(self, grader: Grader, task: Task) -> bool:
        """Whether even making its probes would run a `setup` that may not run."""
        if self.run_code or not (task.workspace and task.workspace.setup):
            return False
        withheld = any(part.runs_setup() for part in grader.walk())
        self.proof.unproven += withheld and bool(task.id)
        return withheld

    def add_fixtures(self, grader: Grader, task: Task) -> None:
        if self._is_withheld(grader, task):
            return
        try:
            self._queue(Bench(grader, task), [], fixture_probes(task.fixtures))
        except Unusable as fault:
            self.proof.diagnostics.append(messages.unusable(self.suite, task, fault))

    def run_code_of_spec(self, jobs: int | None) -> None:
        work = [(bench, probe) for bench, *lists in self.waiting for probes in lists for probe in probes]
        trials = iter(run_together(work, jobs))
        for bench, of_answer, own in self.waiting:
            by_answer = _Evidence.of(islice(trials, len(of_answer)), self.keep)
            self._conclude(bench, by_answer, _Evidence.of(islice(trials, len(own)), self.keep))

    def _queue(self, bench: Bench, of_answer: list[Probe], own: Iterable[Probe]) -> None:
        own = unwaived(own, bench.task)
        if not runs_code(bench.grader):
            self._conclude(bench, self._tried(bench, of_answer), self._tried(bench, own))
        elif self.run_code:
            self.waiting.append((bench, of_answer, own))
        else:
            self.proof.unproven += bool(bench.task.id)

    def _prove_now(self, grader: Grader, task: Task) -> None:
        answer = task.expected if isinstance(task.expected, str) else (to_json(task.expected),)
        aliases = to_json(task.aliases) if task.aliases else ""
        shape = (task.workspace, task.should_decline, task.turns, task.user and task.user.max_turns)
        key = (id(grader), answer, aliases, task.choices, *shape, *task.waive)
        if key not in self.by_answer:
            bench = Bench(grader, task)
            self.by_answer[key] = (bench, self._tried(bench, unwaived(answer_probes(grader, task), task)))
        twin, of_answer = self.by_answer[key]
        bench = twin.for_twin(task)
        self._conclude(bench, of_answer, self._tried(bench, unwaived(own_probes(grader, task), task)))

    def _tried(self, bench: Bench, probes: list[Probe]) -> _Evidence:
        return _Evidence.of(map(bench.run, probes), self.keep)

    def _conclude(self, bench: Bench, of_answer: _Evidence, own: _Evidence) -> None:
        task, proof = bench.task, self.proof
        proof.probes += of_answer.size + own.size
        if self.keep:
            proof.held.append((task, own.held + of_answer.held))
        failures = own.failures + of_answer.failures
        reported = set()
        # A grader that cannot take the right answer breaks alike on every probe, which is one fault.
        broken = {each.verdict.failure_mode for each in failures if each.probe.kind == "gold"} - {None}
        # Errors first, so that a warning does not stand in for an error of the same probe.
        for trial in sorted(failures, key=lambda trial: trial.probe.warning):
            mode = trial.verdict.failure_mode
            fault = mode if mode in broken else trial.probe.kind
            if fault not in reported or fault == "fixture":
                reported.add(fault)
                diagnostic = messages.failed_trial(self.suite, task, bench.grader, trial)
                self._report(diagnostic, task, once=trial.probe.warning)
        if not task.id:
            return
        self.benches.append(bench)
        failed = {trial.probe.should_pass for trial in failures if trial.probe.kind in ("gold", "fixture")}
        if not (own.good or of_answer.good or True in failed):
            proof.diagnostics.append(messages.nothing_passed(task))
        # With no expected answer, only a written fixture can show that a wrong answer fails.
        probes_suffice = of_answer.has_gold and not task.should_decline
        # An error that a wrong answer got through says enough.
        accepted = any(not (each.probe.should_pass or each.probe.warning) for each in of_answer.failures)
        if not (own.bad or False in failed or (probes_suffice and (of_answer.bad or accepted))):
            proof.diagnostics.append(messages.nothing_failed(task))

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
