"""The probes `other_task` and `mutation`, whose verdict is certain only over many tasks.

Two tasks can share an answer, and a mutant can be equivalent. So each grader is tried on a sample of its
tasks, and is at fault only if most of them show the same weakness.
"""

import heapq
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import NamedTuple

from cujspec.data import Data, as_text
from cujspec.diagnostics import Diagnostic
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.format import Format
from cujspec.graders.nested import runs_code
from cujspec.graders.numerals.tolerance import Tolerance
from cujspec.graders.probe import Check, Probe
from cujspec.proof import messages
from cujspec.proof.answers import way_of_grading
from cujspec.proof.trials import Bench, Trial
from cujspec.spec.model import Suite

_FIRST_SAMPLE = 6
_FULL_SAMPLE = 24
_DONORS_LOOKED_AT = 20
_FEWEST_TO_REFUSE = 3
# The share of the tasks tried that must be fooled. Mutants are equivalent more often than answers are shared.
_SHARE = {"other_task": 0.6, "mutation": 0.75}
_FAR_APART = Tolerance(rel=Decimal("0.25"))
_OTHER_TASK = "another task's right answer"


class _Outcome(NamedTuple):
    """How one task's grader met one sort of wrong answer. It is fooled if it rejected none of them."""

    bench: Bench
    trial: Trial  # The one that was not accepted, or else the first.
    tried: int

    @property
    def fooled(self) -> bool:
        return self.trial.verdict.status == "correct"


def lenient_graders(
    suite: Suite, benches: Sequence[Bench], refused: Collection[str | None], jobs: int | None
) -> tuple[list[Diagnostic], int]:
    """The diagnostics, and the number of probes tried. Tasks in `refused` have their errors already."""
    diagnostics: list[Diagnostic] = []
    probes = 0
    for group in _by_grader(benches):
        outcomes = _sampled(group, refused, jobs)
        probes += sum(each.tried for each in outcomes)
        diagnostics += _faults(suite, outcomes)
    return diagnostics, probes


def _by_grader(benches: Sequence[Bench]) -> list[list[Bench]]:
    """The tasks of each grader that its near misses leave in doubt. Sealed answers go to sealed tasks only."""
    ways: dict[object, str | None] = {}
    groups: dict[tuple[str, bool], list[Bench]] = {}
    for bench in benches:
        task = bench.task
        place = (task.origin.columns and task.origin.grader) or id(bench.grader)
        if place not in ways:
            is_in_doubt = any(map(_is_lenient, _comparing_parts(bench.grader)))
            ways[place] = way_of_grading(bench.grader) if is_in_doubt else None
        if (way := ways[place]) and not (task.should_decline or task.turns or task.user):
            groups.setdefault((way, task.sealed), []).append(bench)
    return list(groups.values())


def _comparing_parts(grader: Grader) -> Iterator[Grader]:
    """The parts that hold a reply against an expected answer."""
    if not (grader.combines or grader.checks_form):
        yield grader
    elif grader.combines and not grader.negates:
        for part in grader.parts():
            yield from _comparing_parts(part)


def _is_lenient(part: Grader) -> bool:
    """Whether it may accept more than cujspec's own equality does."""
    return runs_code(part) or bool(getattr(part, "normalize", None) or getattr(part, "tolerance", None))


def _sampled(group: list[Bench], refused: Collection[str | None], jobs: int | None) -> list[_Outcome]:
    """A few tasks, and more if any is fooled. They are drawn by id, so an edit elsewhere changes none."""
    places = (at for at, bench in enumerate(group) if bench.task.id not in refused)
    drawn = heapq.nsmallest(
        _FULL_SAMPLE, places, key=lambda at: zlib.crc32(group[at].task.id.encode(errors="replace"))
    )
    outcomes = _tried(group, drawn[:_FIRST_SAMPLE], None, jobs)
    if doubted := {each.trial.probe.what for each in outcomes if each.fooled}:
        outcomes += _tried(group, drawn[_FIRST_SAMPLE:], doubted, jobs)
    return outcomes


def _tried(group: list[Bench], places: list[int], only: set[str] | None, jobs: int | None) -> list[_Outcome]:
    work = partial(_outcomes, group, only)
    if not (places and runs_code(group[0].grader)):
        return [outcome for at in places for outcome in work(at)]
    from cujspec.processes.threads import in_order

    with closing(in_order(work, places, jobs)) as running:
        return [outcome for outcomes in running for outcome in outcomes]


def _outcomes(group: list[Bench], only: set[str] | None, at: int) -> list[_Outcome]:
    bench = group[at]
    outcomes = []
    for what, probes in _wrong_answers(group, at).items():
        if only is None or what in only:
            trials = []
            for probe in probes:
                trials.append(bench.run(probe))
                if trials[-1].verdict.status != "correct":
                    break
            shown = trials[0] if trials[-1].verdict.status == "correct" else trials[-1]
            outcomes.append(_Outcome(bench, shown, len(trials)))
    return outcomes


def _wrong_answers(group: list[Bench], at: int) -> dict[str, list[Probe]]:
    """A task's probes, by what they are. Each is marked as a warning, so that its verdict is cached."""
    grader, task = group[at].grader, group[at].task
    # Whoever waives near misses has said that other answers may be right.
    waived = {*task.waivers, *(kind for part in _comparing_parts(grader) for kind in part.waive)}
    if "near_miss" in waived or (gold := _gold(group[at])) is None:
        return {}
    own = {_bare(each) for each in (gold, *task.aliases)}
    yardsticks = list(_yardsticks(grader, task))

    def is_wrong(output: Data) -> bool:
        if _bare(output) in own:
            return False
        failed = [run_check(each, output).status == "incorrect" for each in yardsticks]
        return all(failed) or (any(failed) and grader.decided_by == "incorrect")

    probes: dict[str, list[Probe]] = {}
    if "other_task" not in waived:
        for donated in islice(filter(is_wrong, _donated(group, at)), 1):
            probes[_OTHER_TASK] = [Probe("other_task", donated, False, _OTHER_TASK, warning=True)]
    for how, output in () if "mutation" in waived else grader.mutants(task):
        if is_wrong(output):
            what = f"the right answer {how}"
            probes.setdefault(what, []).append(Probe("mutation", output, False, what, warning=True))
    return probes


def _gold(bench: Bench) -> Data:
    """An output that gives the task's expected answer, if one is known."""
    for probe in bench.grader.probes(bench.task):
        if probe.kind != "gold" or probe.part:
            break
        if not probe.tentative or bench.run(probe).held:
            return probe.output
    return None


def _donated(group: list[Bench], at: int) -> Iterator[Data]:
    """The answers of the next tasks. Neighbours are most alike, and share a database or a workspace."""
    task = group[at].task
    for step in range(1, min(len(group), _DONORS_LOOKED_AT + 1)):
        donor = group[(at + step) % len(group)]
        asks_the_same = task.prompt and (task.full_prompt, task.vars) == (
            donor.task.full_prompt,
            donor.task.vars,
        )
        if not asks_the_same and (gold := _gold(donor)) is not None:
            yield gold


def _bare(output: Data) -> str:
    return " ".join(as_text(output).casefold().split())


def _yardsticks(grader: Grader, case: Case) -> Iterator[Check]:
    """Checks that run no code of the spec's, and fail only what is certainly another answer."""
    case = grader.own_case(case)
    if grader.combines:
        for part in () if grader.negates else grader.parts():
            yield from _yardsticks(part, case)
        return
    plain = grader.known_format(case)
    if isinstance(grader, Format) and not runs_code(grader):
        options: dict[str, Data] = {"normalize": ()}
        if getattr(grader, "tolerance", None):
            options["tolerance"] = _FAR_APART
        plain = replace(grader, **options)
    with suppress(Unusable):
        if plain is not None:
            yield plain.bind(case)


def _faults(suite: Suite, outcomes: list[_Outcome]) -> Iterator[Diagnostic]:
    """At most one of each probe, and one for a grader that breaks."""
    for bench, trial, _ in islice((each for each in outcomes if not each.trial.verdict.scored), 1):
        certain = trial._replace(probe=trial.probe._replace(warning=False))
        yield messages.failed_trial(suite, bench.task, bench.grader, certain)
    alike: dict[str, list[_Outcome]] = {}
    for outcome in outcomes:
        alike.setdefault(outcome.trial.probe.what, []).append(outcome)
    worst: dict[str, Diagnostic] = {}
    for tried in sorted(alike.values(), key=lambda each: -sum(outcome.fooled for outcome in each)):
        kind, fooled = tried[0].trial.probe.kind, [each for each in tried if each.fooled]
        if kind in worst or len(fooled) < _SHARE[kind] * len(tried):
            continue
        # Tasks with one answer are one witness.
        witnesses = len(
            {(as_text(each.bench.task.reference), as_text(each.trial.probe.output)) for each in fooled}
        )
        if witnesses < _FEWEST_TO_REFUSE and sum(each.tried for each in fooled) < 2:
            continue
        bench, trial, _ = fooled[0]
        probe = trial.probe._replace(
            what=f"{trial.probe.what}, on {len(fooled)} of {len(tried)} tasks tried",
            warning=witnesses < _FEWEST_TO_REFUSE,
        )
        worst[kind] = messages.failed_trial(suite, bench.task, bench.grader, trial._replace(probe=probe))
    yield from worst.values()
