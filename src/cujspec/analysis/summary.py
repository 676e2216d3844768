"""A run's summary: its figures, gates, findings and verdict."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal, TypeAlias

from cujspec.analysis.disagreements import LogComparison, compared_with
from cujspec.analysis.facts import RunFacts as RunFacts
from cujspec.analysis.figures import (
    Figures,
    Repeats,
    confidence_of,
    figures_of,
    for_json,
    grouped,
    grouped_by_each,
    members,
    plan_of,
    ratio,
    repeats_of,
)
from cujspec.analysis.findings import Evidence, Finding, findings_of
from cujspec.analysis.gates import GateResult, combined, decide
from cujspec.analysis.judge_figures import JudgeFigures, judges_of
from cujspec.analysis.labelled import Labelled, labelled_of
from cujspec.analysis.leads import leads_of
from cujspec.analysis.power import noise_band
from cujspec.analysis.tally import Tally
from cujspec.analysis.usage import UsageFigures, usage_of
from cujspec.data import Data
from cujspec.spec.model import Suite, Task
from cujspec.verdict import Basis
from cujspec.wording import count, listing, with_and

RunVerdict: TypeAlias = Literal["passed", "failed", "inconclusive", "ungated"]

_SEALED_REASON = "(sealed)"
_OF_A_PART = "accuracy interval coverage correct incorrect unscored error missing tasks scored_tasks"


@dataclass(frozen=True)
class EpochCounts:
    epoch: int
    correct: int
    incorrect: int
    unscored: int
    error: int
    missing: int
    accuracy: float | None
    coverage: float | None


@dataclass(frozen=True)
class Readings:
    """The answers that were read on one basis."""

    correct: int
    incorrect: int

    @property
    def total(self) -> int:
        return self.correct + self.incorrect


@dataclass(frozen=True)
class FailureMode:
    """One kind of error. Its example is left out if only sealed tasks have it."""

    mode: str
    count: int
    example: Mapping[str, Data] | None  # Its `id`, `epoch` and `explanation`.


@dataclass(frozen=True)
class Waiver:
    probe: str
    reason: str
    tasks: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    suite: Suite
    facts: RunFacts
    verdict: RunVerdict
    why: str
    epochs: int
    floor: Figures
    lanes: Mapping[str, Figures]
    splits: Mapping[str, Figures]  # Empty unless some of the holdout was run.
    tags: Mapping[str, Figures]
    parts: Mapping[str, Figures]  # Each over the tasks whose grader has it.
    usage: Mapping[str, UsageFigures]  # Those of seconds, tokens and cost that some result has.
    gates: tuple[GateResult, ...]
    findings: tuple[Finding, ...]
    leads: tuple[str, ...]  # For a surprising score, what to look at first.
    reasons: Mapping[str, int]
    bases: Mapping[Basis, Readings]
    failure_modes: tuple[FailureMode, ...]
    repeats: tuple[Repeats, ...]
    by_epoch: tuple[EpochCounts, ...]
    waivers: tuple[Waiver, ...]
    log: LogComparison
    judges: Mapping[str, JudgeFigures]
    judged_only: int  # Tasks with no grader, which the floor leaves out.
    not_selected: int
    unfinished: int  # Results that errored or are missing, those of tasks with no grader included.
    edited: Sequence[str] = ()  # The run's files that do not match its hash chain.
    labelled: Labelled | None = None  # How often the grader errs, by a person's labels. No gate reads it.

    def __repr__(self) -> str:
        return f"<Summary of {self.suite.name}: {self.verdict}, accuracy {self.accuracy}>"

    @property
    def exit_status(self) -> int:
        if self.verdict != "ungated":
            return {"passed": 0, "failed": 1, "inconclusive": 3}[self.verdict]
        if any(judge.tally.rejected for judge in self.judges.values()):
            return 1
        lacking = self.unfinished or self.log.lacking or _unjudged(self.facts, self.judges)
        return 3 if lacking or self.edited else 0

    @property
    def accuracy(self) -> float | None:
        return None if self.floor.accuracy is None else float(self.floor.accuracy)

    @property
    def registration(self) -> str:
        return str(self.facts.registration.get("kind", "exploratory"))

    @property
    def confidence(self) -> float:
        return confidence_of(self.suite)

    def noise_band(self, figures: Figures) -> tuple[float, float] | None:
        """Where chance alone would put the baseline's accuracy on this many tasks."""
        plan = plan_of(self.suite)
        if plan.baseline is None or not figures.scored_tasks:
            return None
        return noise_band(float(plan.baseline), figures.scored_tasks)

    def as_data(self) -> dict[str, Data]:
        facts, band = self.facts, self.noise_band(self.floor)
        return {
            **members(self, "verdict why registration"),
            "floor": self.floor.as_data(),
            "labelled": self.labelled and self.labelled.as_data(),
            "lanes": {name: each.as_data() for name, each in self.lanes.items()},
            "splits": {name: each.as_data() for name, each in self.splits.items()},
            "tags": {name: each.as_data() for name, each in self.tags.items()},
            "parts": {name: members(each, _OF_A_PART) for name, each in self.parts.items()},
            "usage": {name: each.as_data() for name, each in self.usage.items()},
            "gates": [each.as_data() | {"binding": not facts.exploratory} for each in self.gates],
            "findings": [each.as_data() for each in self.findings],
            "judges": {name: each.as_data() for name, each in self.judges.items()},
            "name": self.suite.name,
            "hash": self.suite.hash,
            "kind": facts.kind,
            "engine": dict(facts.engine),
            "engine_since_lock": facts.engine_since_lock,
            "commit": facts.registration.get("commit"),
            "locked_at": facts.registration.get("locked_at"),
            "unchecked_chain": facts.registration.get("unchecked"),
            "amendments": list(facts.registration.get("amendments") or ()),
            "history": facts.history and facts.history.as_data(),
            "baseline_run": facts.baseline and dict(facts.baseline),
            "edited": list(self.edited),
            "repairs": [dict(each) for each in facts.repairs],
            "regradings": [dict(each) for each in facts.regradings],
            "holdout_count": facts.holdout_count,
            "confidence": self.confidence,
            "noise_band": band and list(band),
            "epochs": self.epochs,
            "by_epoch": [vars(each).copy() for each in self.by_epoch],
            "pass_at": {str(each.k): float(each.pass_at) for each in self.repeats},
            "pass_all": {str(each.k): float(each.pass_all) for each in self.repeats},
            "reasons": dict(self.reasons),
            "basis": {basis: each.total for basis, each in self.bases.items()},
            "correct_by_basis": {basis: each.correct for basis, each in self.bases.items()},
            "failure_modes": [asdict(each) for each in self.failure_modes],
            "log": self.log.as_data(),
            "look_first": list(self.leads),
            "excluded": dict(self.suite.exclude),
            "waivers": [asdict(each) for each in self.waivers],
            **members(self, "judged_only not_selected"),
            **members(facts, "attempts retried stopped"),
            "reviews": [dict(each) for each in facts.reviews],
            "reworks": [dict(each) for each in facts.reworks],
            "isolation": dict(facts.isolation),
            "no_attempt_left": facts.spent,
            "agent_edits": [dict(each) for each in facts.agent_edits],
            "origins": [asdict(each) for each in facts.origins],
            **members(facts, "subject model tokens"),
        }


def summarize(suite: Suite, facts: RunFacts, tally: Tally) -> Summary:
    selected = facts.selected(suite)
    tasks = [task for task in suite.tasks.values() if task.id in selected]
    graded = [task for task in tasks if task.grader is not None]
    counts = {task.id: tally.counts(task.id) for task in tasks}
    planned = tally.planned_epochs
    epochs = max(facts.epochs or planned, max(tally.epochs, default=1))

    def figures(of: Sequence[Task]) -> Figures:
        return figures_of((counts[task.id] for task in of), epochs, confidence_of(suite))

    floor = figures(graded)
    lane_tasks, split_tasks = (
        grouped(graded, lambda task: task.lane),
        grouped(graded, lambda task: task.split),
    )
    lanes = {name: figures(of) for name, of in lane_tasks.items()}
    sealed_tasks = facts.registration.get("sealed_tasks")
    gates = tuple(
        decide(gate, tally, selected, max(epochs, planned), facts.against, sealed_tasks)
        for gate in suite.gates
    )
    gates = tuple(_as_it_stands(each, facts, tally) for each in gates)
    evidence = Evidence(tally, facts, floor, lanes, lane_tasks)
    findings = findings_of(evidence)
    reasons = _reasons(tally, facts)
    unfinished = sum(each.error + max(0, epochs - each.recorded) for each in counts.values())
    verdict, why = _verdict(facts, gates, findings, unfinished)
    log = compared_with(facts.logs, tally.log)
    if verdict == "passed" and log.lacking > floor.missing:  # Only what is missing was tried both ways.
        verdict, why = "inconclusive", f"{why}, but on only part of the log's run"
    judges = judges_of(tally, facts, tasks)
    return Summary(
        suite=suite,
        facts=facts,
        verdict=verdict,
        why="; ".join(
            (why, *log.caveats, *_run_caveats(facts, tally, unfinished), *_judge_caveats(facts, judges))
        ),
        epochs=epochs,
        floor=floor,
        lanes=lanes,
        splits={name: figures(of) for name, of in split_tasks.items() if "holdout" in split_tasks},
        tags={
            name: figures(of) for name, of in sorted(grouped_by_each(graded, lambda task: task.tags).items())
        },
        parts={
            name: figures_of((tally.counts(task.id, name) for task in of), epochs, confidence_of(suite))
            for name, of in grouped_by_each(graded, lambda task: task.parts).items()
        },
        usage=usage_of(tally.usage, list(counts), epochs),
        gates=gates,
        findings=findings,
        leads=tuple(leads_of(evidence, reasons, findings)),
        reasons=reasons,
        bases={basis: Readings(*counts[:2]) for basis, counts in tally.bases.items()},
        failure_modes=tuple(_failure_modes(tally, facts)),
        repeats=repeats_of((counts[task.id] for task in graded), (gate.measure.k for gate in suite.gates)),
        by_epoch=tuple(_by_epoch(tally, epochs, len(graded))),
        waivers=_waivers(suite),
        log=log,
        judges=judges,
        judged_only=len(tasks) - len(graded),
        not_selected=len(suite.tasks) - len(tasks),
        unfinished=unfinished,
        edited=tally.edited,
        labelled=labelled_of(facts.labels, confidence_of(suite)),
    )


def _as_it_stands(result: GateResult, facts: RunFacts, tally: Tally) -> GateResult:
    """A gate is decided only on evidence that nobody could have chosen or changed."""
    why = None
    if tally.edited:
        why = "the run does not match its hash chain"
    elif facts.exploratory:
        return result
    elif any(each.why_barred for each in facts.origins):
        why = "these outputs decide no gate"
    elif result.verdict == "passed" and facts.outputs and not facts.history:
        why = "the run is not yet counted: finish it with `cujspec resume`"
    elif result.verdict == "passed" and result.gate.max_drop is not None and facts.baseline:
        why = facts.baseline["barred"] and f"the run given with --against {facts.baseline['barred']}"
    return replace(result, verdict="inconclusive", why=why) if why else result


def edited_text(names: Sequence[str]) -> str:
    mend = "restore the folder from a copy, or start a new run"
    if list(names) == ["status.jsonl"]:
        mend = "`cujspec resume` grades it again"
    return f"{listing(names)} has been edited or cut short since it was written ({mend})"


def _verdict(
    facts: RunFacts, gates: Sequence[GateResult], findings: Sequence[Finding], unfinished: int
) -> tuple[RunVerdict, str]:
    if facts.exploratory or not gates:
        why = "the run is exploratory, so its gates are only shown" if gates else "the spec has no gates"
        if unfinished:
            why += f"; {count(unfinished, 'result errored or is', 'results errored or are')} missing"
        return "ungated", why
    verdict = combined([each.verdict for each in gates])
    if verdict != "passed":
        names = [f"`{each.gate.name}`" for each in gates if each.verdict == verdict]
        how = "failed" if verdict == "failed" else "cannot be decided"
        noun = "gate" if len(names) == 1 else "gates"
        return verdict, f"the {noun} {listing(names, 5) if len(names) > 5 else with_and(names)} {how}"
    passed = "the gate passed" if len(gates) == 1 else f"all {len(gates):,} gates passed"
    if facts.registration.get("unchecked") and not facts.registration.get("allow_unchecked"):
        return "inconclusive", f"{passed}, but this lock may have replaced a stricter one"
    if held := dict.fromkeys(each.code for each in findings if each.holding):
        be = "is" if len(held) == 1 else "are"
        return "inconclusive", f"{passed}, but the pass is held until {with_and(list(held))} {be} reviewed"
    return "passed", passed


def _run_caveats(facts: RunFacts, tally: Tally, unfinished: int) -> Iterator[str]:
    if tally.edited:
        yield edited_text(tally.edited)
    barred = next((each for each in facts.origins if each.why_barred), None)
    if barred and tally.suite.gates and not facts.exploratory:
        yield f"{barred.run} {barred.why_barred}, so its outputs could have been picked: make a gated run"
    if facts.history and facts.history.others:
        yield str(facts.history)
    if unchecked := facts.registration.get("unchecked"):
        yield unchecked
    if facts.graded_before_under_other_rules(tally.suite):
        yield "the rules changed after the results"
    if older := facts.outputs_older_than:
        yield f"the outputs are older than {older}"
    if not unfinished:  # Then other results have made up for any of these.
        return
    if changed := max((each.changed for each in facts.origins), default=0):
        yield f"{count(changed, 'task')} changed after being answered"
    if tally.damaged_lines:
        yield f"{count(tally.damaged_lines, 'line')} of status.jsonl cannot be read"
    if facts.spent:
        yield no_attempt_left(facts.spent)


def no_attempt_left(errors: int) -> str:
    return (
        f"{count(errors, 'error has', 'errors have')} no attempt left (`agent.max_attempts`): start a new run"
    )


def _unjudged(facts: RunFacts, judges: Mapping[str, JudgeFigures]) -> int:
    """The judges' errors and gaps, but for those that were left for later on purpose."""
    asked = (each for each in judges.values() if each.begun or not facts.judges_deferred)
    return sum(each.counts.error + each.counts.missing for each in asked if not each.tally.rejected)


def _judge_caveats(facts: RunFacts, judges: Mapping[str, JudgeFigures]) -> Iterator[str]:
    yield from (f"the judge {name} got its fixtures wrong" for name in judges if judges[name].tally.rejected)
    if unjudged := _unjudged(facts, judges):
        yield f"{count(unjudged, 'judgement errored or is', 'judgements errored or are')} missing"


def _reasons(tally: Tally, facts: RunFacts) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for (task_id, reason), times in tally.reasons.items():
        if not facts.show_holdout and not tally.may_show_reason(task_id, reason):
            reason = _SEALED_REASON
        totals[reason] += times
    return dict(sorted(totals.items(), key=lambda each: (-each[1], each[0])))


def _failure_modes(tally: Tally, facts: RunFacts) -> Iterator[FailureMode]:
    for mode, times in sorted(tally.modes.items(), key=lambda each: (-each[1], each[0])):
        sealed, epoch, task_id, text = tally.mode_examples[mode]
        if sealed and not facts.show_holdout:
            yield FailureMode(mode, times, None)
        else:
            yield FailureMode(mode, times, {"id": task_id, "epoch": epoch, "explanation": text})


def _by_epoch(tally: Tally, epochs: int, tasks: int) -> Iterator[EpochCounts]:
    # An outputs file may number one epoch 20240101; those before it are counted as missing, not listed.
    for epoch in sorted({*range(1, min(epochs, len(tally.epochs) + 1000) + 1), *tally.epochs}):
        correct, incorrect, unscored, error = tally.epochs.get(epoch, (0, 0, 0, 0))
        scored = correct + incorrect
        missing = tasks - scored - unscored - error
        accuracy, coverage = for_json((ratio(correct, scored), ratio(scored, tasks)))
        yield EpochCounts(epoch, correct, incorrect, unscored, error, missing, accuracy, coverage)


def _waivers(suite: Suite) -> tuple[Waiver, ...]:
    """A sealed task's reason may have been made from its row, so it is not shown."""
    waived = Counter(
        (probe, _SEALED_REASON if task.sealed else reason)
        for task in suite.tasks.values()
        for probe, reason in task.waivers.items()
    )
    return tuple(Waiver(probe, reason, tasks) for (probe, reason), tasks in waived.most_common())
