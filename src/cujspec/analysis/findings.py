"""Findings: signs that a score says more about the grader or the machinery than about the model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from zlib import crc32

from cujspec.analysis.facts import RunFacts
from cujspec.analysis.figures import Figures, members, plan_of
from cujspec.analysis.looser import AUTO, ROUNDED
from cujspec.analysis.power import noise_band, tasks_needed
from cujspec.analysis.shares import percent, points, span, typed_percent
from cujspec.analysis.tally import Tally
from cujspec.data import Data, as_text
from cujspec.metrics import ACCURACY
from cujspec.spec.model import Task
from cujspec.spec.plan import FindingCode
from cujspec.wording import count, listing, quote, shorten

_LEAST_LANE = 3
_LANE_LEVEL = 0.05
_LISTED_FAILURES = 200


@dataclass(frozen=True)
class Finding:
    code: FindingCode
    message: str
    holds: bool = False  # It turns a pass into `inconclusive` until it is reviewed.
    about: str = ""  # What tells it from other findings of its code, such as its lane.
    details: Mapping[str, Data] = field(default_factory=dict)
    examples: tuple[str, ...] = ()
    mends: tuple[str, ...] = ()
    reviewed: bool = False

    @property
    def key(self) -> str:
        """What a review records of it."""
        return f"{self.code}:{self.about}" if self.about else self.code

    @property
    def effect(self) -> str:
        return "hold" if self.holds else "warn"

    @property
    def holding(self) -> bool:
        return self.holds and not self.reviewed

    def as_data(self) -> dict[str, Data]:
        return {**members(self, "code message effect reviewed key"), **self.details}


@dataclass(frozen=True)
class Evidence:
    """What findings and leads are drawn from."""

    tally: Tally
    facts: RunFacts
    floor: Figures
    lanes: Mapping[str, Figures]
    lane_tasks: Mapping[str, Sequence[Task]]


def findings_of(run: Evidence) -> tuple[Finding, ...]:
    """Every finding, those that hold first."""
    effects = plan_of(run.tally.suite).on_finding
    reviewed = {key for review in run.facts.reviews for key in review.get("findings", ())}
    found = []
    for find in (
        _outside_noise_band,
        _multiple_failure_modes,
        _format_deflation,
        _uniform_lanes,
        _underpowered,
    ):
        for each in find(run):
            holds = effects.get(each.code, each.effect) == "hold"
            found.append(replace(each, holds=holds, reviewed=each.key in reviewed))
    return tuple(sorted(found, key=lambda each: not each.holding))


def _outside_noise_band(run: Evidence) -> Iterator[Finding]:
    suite, floor = run.tally.suite, run.floor
    plan, accuracy = plan_of(suite), floor.accuracy
    if plan.baseline is None or accuracy is None:
        return
    baseline = Fraction(plan.baseline)

    def over_two_sigma(distance: Fraction) -> bool:
        return distance > 0 and distance**2 * floor.scored_tasks > 4 * baseline * (1 - baseline)

    if not over_two_sigma(abs(accuracy - baseline)):
        return
    band = noise_band(float(baseline), floor.scored_tasks)
    gates = (gate for gate in suite.gates if gate.part is None and not gate.tags)
    minimums = [gate.min for gate in gates if gate.measure == ACCURACY and gate.min is not None]
    hoped = Fraction(max([plan.baseline + (plan.mde or 0), *minimums]))
    side = "below" if accuracy < baseline else "above"
    if over_two_sigma(accuracy - hoped):
        side = "far above"
    message = (
        f"accuracy of {percent(accuracy)} is {side} the noise band of the {typed_percent(baseline)}"
        f" baseline ({span(band)})"
    )
    details = {"baseline": float(baseline), "band": list(band), "side": side.split()[-1]}
    yield Finding("outside-noise-band", message, side != "above", side.replace(" ", "-"), details)


def _multiple_failure_modes(run: Evidence) -> Iterator[Finding]:
    if len(modes := sorted(run.tally.modes)) > 1:
        message = f"the errors are of {len(modes):,} kinds, so retrying is unlikely to mend them"
        about = f"{crc32(ascii(modes).encode('ascii')):08x}"
        yield Finding("multiple-failure-modes", message, True, about, {"failure_modes": modes})


def _underpowered(run: Evidence) -> Iterator[Finding]:
    plan, floor = plan_of(run.tally.suite), run.floor
    if plan.baseline is None or plan.mde is None or not floor.tasks:
        return
    needed = tasks_needed(float(plan.baseline), float(plan.mde), float(plan.confidence), float(plan.power))
    if floor.scored_tasks < needed:
        message = (
            f"detecting a rise of {points(plan.mde)} takes {count(needed, 'task')},"
            f" and this run scored {floor.scored_tasks:,}"
        )
        yield Finding("underpowered", message, details={"tasks": floor.scored_tasks, "needed": needed})


def _uniform_lanes(run: Evidence) -> Iterator[Finding]:
    floor, lanes = run.floor, run.lanes
    for name, lane in lanes.items():
        if lane.scored_tasks < _LEAST_LANE:
            continue
        every = f"all {lane.scored_tasks:,} scored tasks of lane {name}"
        shared = _shared_signature(run.tally, run.lane_tasks[name])
        details: dict[str, Data] = {"lane": name, "signature": shared}
        if not lane.correct:
            chance, others = None, floor.scored_tasks - lane.scored_tasks
            message = f"{every} fail, with {shared}" if shared else f"{every} fail"
            if others and floor.accuracy is not None:
                elsewhere = floor.accuracy * floor.scored_tasks / others
                chance = float(1 - elsewhere) ** lane.scored_tasks
                if chance <= _LANE_LEVEL:
                    message += (
                        f"; at the other lanes' {percent(elsewhere)}, the chance of that is {chance:.2g}"
                    )
            holds = chance is not None and chance < _LANE_LEVEL / len(lanes)
            details |= {"pattern": "all-fail", "chance": chance}
        elif not lane.incorrect:
            message, holds = f"{every} pass", False
            details["pattern"] = "all-pass"
        elif shared:
            message, holds = f"all {lane.incorrect:,} failures of lane {name} have {shared}", False
            details["pattern"] = "one-signature"
        else:
            continue
        yield Finding("uniform-lane", message, holds, f"{details['pattern']}:{name}", details)


def _shared_signature(tally: Tally, tasks: Sequence[Task]) -> str | None:
    failed = [task for task in tasks if task.id in tally.signatures]
    signatures = {tally.signatures[task.id] for task in failed}
    if len(failed) < _LEAST_LANE or len(signatures) != 1:
        return None
    kind, _, text = signatures.pop().partition(" ")
    if kind == "answer":
        # Where the answer is always "yes", every failure says "no", and that shows nothing.
        one_answer = len({as_text(task.expected) for task in failed}) == 1
        return None if one_answer else f"the same answer, {quote(text, 60)}"
    return {"reason": f"the reason {shorten(text)}", "part": f"the same wrong parts ({text})"}.get(kind)


def _format_deflation(run: Evidence) -> Iterator[Finding]:
    tally, suite, tasks = run.tally, run.tally.suite, run.tally.suite.tasks
    if not tally.deflated:
        would_hold = plan_of(suite).on_finding.get("format-deflation") == "hold"
        if would_hold and suite.key is None and any(tasks[each].sealed for each in tally.signatures):
            # Otherwise, leaving the key out would turn a held run into a pass.
            yield Finding("format-deflation", "sealed failures cannot be read again without the key")
        return
    at_stake = Fraction()
    changes: Counter[tuple[str, str]] = Counter()
    failures = []
    for (task_id, reading), times in sorted(tally.deflated.items()):
        task = tasks[task_id]
        at_stake += Fraction(times, tally.counts(task_id).scored * run.floor.scored_tasks)
        at = task.origin.grader
        place = f"{at.file}:{at.line}" if at else ""
        changes[place, reading] += times
        if run.facts.may_show(task):
            example = tally.deflated_examples[task_id]
            failures.append(
                {"id": task_id, "epoch": example.epoch, "count": times, "reading": reading}
                | {"answer": example.text, "expected": shorten(as_text(task.reference), 400)}
            )
    total = tally.deflated.total()
    message = (
        f"{count(total, 'failure')} would pass under a looser reading, which is worth {points(at_stake)}"
    )
    if tally.not_reread:
        message += f" (a sample: {count(tally.not_reread, 'other failure')} went unread)"
    examples = [
        f"{each['id']}: {quote(each['answer'], 50)} for {quote(each['expected'], 30)}"
        for each in failures[:3]
    ]
    if len(failures) > 3:
        examples.append("also " + listing((str(each["id"]) for each in failures[3:]), 6))
    mends = [
        f"{place or 'in the grader'}: {_mend(reading)} would pass {times:,}"
        for (place, reading), times in changes.most_common(3)
    ]
    details = {
        "count": total,
        "points": float(at_stake * 100),
        "not_reread": tally.not_reread,
        "changes": [
            {"at": place or None, "reading": reading, "mend": _mend(reading), "count": times}
            for (place, reading), times in changes.most_common()
        ],
        "failures": failures[:_LISTED_FAILURES],
    }
    yield Finding("format-deflation", message, False, "", details, tuple(examples), tuple(mends))


def _mend(reading: str) -> str:
    named = {AUTO: "`extract: auto`", ROUNDED: "a `tolerance` that allows rounding"}
    return " with ".join(named.get(each, f"`type: {each}`") for each in reading.split("+"))
