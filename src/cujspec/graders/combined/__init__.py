"""The graders `all`, `any` and `not`."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from cujspec.data import Data
from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.graders.combined.base import Combined, failure, gold_of, weakest_basis
from cujspec.graders.combined.merging import merged, overlap
from cujspec.graders.combined.turn import TurnGrader, conversation_probes
from cujspec.graders.failures import run_check
from cujspec.graders.nested import only_counts, runs_code
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.source import printed, source_text
from cujspec.graders.probe import Check, Probe
from cujspec.graders.tool_calls.expected import transcript_of
from cujspec.options import Fault
from cujspec.verdict import INVALID_FORMAT, LIMIT_EXCEEDED, NO_RESPONSE, REFUSAL, Verdict
from cujspec.wording import quote
from cujspec.workspaces.changes import has_edits

__all__ = ["AllGrader", "AnyGrader", "Combined", "NotGrader", "TurnGrader"]


@dataclass(frozen=True, kw_only=True)
class AllGrader(Combined):
    """Every one of several graders passes."""

    type: ClassVar[str] = "all"
    decided_by: ClassVar[str] = "incorrect"
    needs_every_part: ClassVar[bool] = True

    def decide(self, verdicts: dict[str, Verdict], parts: dict[str, bool]) -> Verdict:
        every = verdicts.values()
        weights = [float(part.weight) or sys.float_info.min for part in self.of]
        earned = sum(weight * (each.score or 0) for weight, each in zip(weights, every, strict=True))
        score = min(1.0, earned / sum(weights))
        if not all(parts.values()):
            return failure(verdicts, parts, score)
        answer = next((each.answer for each in every if each.answer is not None), None)
        strict = all(each.strict for each in every)
        return Verdict("correct", None, answer, "", score, parts, strict, basis=weakest_basis(every))

    def probes(self, case: Case) -> Iterator[Probe]:
        if any(isinstance(part, TurnGrader) for part in self.of):
            yield from conversation_probes(self, case)
            return
        by_part = self.part_probes(case)
        # What passes a `not` is one wrong answer among many, and has no place in a right reply.
        golds = [
            (part, gold.output)
            for part, probes in zip(self.of, by_part, strict=True)
            if (gold := gold_of(probes)) and not part.negates
        ]
        outputs = [output for _, output in golds]
        tried: list[Data] = []
        # Where parts read the same text, another order, or one part's gold alone, may suit them all.
        choices = (outputs, outputs[::-1], *(self._beside(*gold, golds) for gold in golds))
        for chosen in (*self._in_form(golds, case), *choices):
            if chosen and (output := merged(chosen)) not in tried:
                tried.append(output)
                yield Probe("gold", output, True, "the parts' expected answers together", tentative=True)
        for at, (part, name, probes) in enumerate(zip(self.of, self.part_names(), by_part, strict=True)):
            for probe in probes:
                what = f"{probe.what}, for its part `{name}`"
                if not (probe.should_pass or probe.part):
                    yield probe._replace(output=merged(self._beside(part, probe.output, golds)), what=what)
                elif not probe.tentative:
                    yield probe._replace(part=(at, *probe.part), what=what)

    def _in_form(self, golds: list[tuple[Grader, Data]], case: Case) -> Iterator[list[Data]]:
        """The golds, with those that are text worked into a reply of the form that the other parts ask for."""
        forms = [part for part in _required(self) if part.only_counts]
        answers = [gold for part, gold in golds if not only_counts(part)]
        text = "\n".join(each for each in answers if isinstance(each, str))
        for answer in (f"Answer: {text}", text) if text else ("",):
            if fitted := [gold for part in forms if (gold := part.gold_beside(forms, answer, case))]:
                yield [*fitted, *(each for each in answers if not isinstance(each, str))]

    @staticmethod
    def _beside(part: Grader, output: Data, golds: list[tuple[Grader, Data]]) -> list[Data]:
        """The output, and the golds of the parts that cannot change what `part` reads in it."""
        return [output, *(gold for other, gold in golds if other is not part and not overlap(part, other))]


@dataclass(frozen=True, kw_only=True)
class AnyGrader(Combined):
    """At least one of several graders passes."""

    type: ClassVar[str] = "any"
    decided_by: ClassVar[str] = "correct"

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if any(isinstance(part, Grader) and part.weight != 1 for part in self.of):
            message = "`weight` has no effect on a part of `any`, which scores as its best part"
            yield Fault("of", message, "remove it, or move it to the `any`", warning=True)

    def decide(self, verdicts: dict[str, Verdict], parts: dict[str, bool]) -> Verdict:
        passed = [each for each in verdicts.values() if each.status == "correct"]
        if not passed:
            return failure(verdicts, parts, max(each.score or 0 for each in verdicts.values()))
        best = max(passed, key=lambda each: (each.score, each.strict))
        return Verdict("correct", None, best.answer, "", best.score, parts, best.strict, basis=best.basis)

    def probes(self, case: Case) -> Iterator[Probe]:
        by_part, case = self.part_probes(case), self.own_case(case)
        rights = [
            [each.output for each in probes if each.should_pass and not each.part] for probes in by_part
        ]
        # A part with an expected answer meets its own near misses, so it may vouch for another's.
        vouchers = {
            at: part.bind(case)
            for at, part in enumerate(self.of)
            if rights[at] and not part.negates and not runs_code(part)
        }

        def right_by_another(at: int, output: Data) -> bool:
            return any(output in right for other, right in enumerate(rights) if other != at) or any(
                run_check(check, output).status == "correct"
                for other, check in vouchers.items()
                if other != at
            )

        for at, (name, probes) in enumerate(zip(self.part_names(), by_part, strict=True)):
            for probe in probes:
                if probe.should_pass or not right_by_another(at, probe.output):
                    part = (at, *probe.part) if probe.part else ()
                    yield probe._replace(part=part, what=f"{probe.what}, for its part `{name}`")


@dataclass(frozen=True, kw_only=True)
class NotGrader(Combined):
    """Another grader reads the reply, and fails it."""

    type: ClassVar[str] = "not"
    negates: ClassVar[bool] = True

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if len(self.of) > 1:
            yield Fault("of", "`not` takes one grader", "to forbid each of several, put them in an `any`")

    def bind(self, case: Case) -> Check:
        (inner,), (name,) = self.of, self.part_names()
        inner_check = inner.bind(self.own_case(case))
        unreadable = {NO_RESPONSE, INVALID_FORMAT, LIMIT_EXCEEDED}
        if not _reads_a_refusal(inner):
            unreadable.add(REFUSAL)

        def check(output: Data) -> Verdict:
            verdict = run_check(inner_check, output)
            if not verdict.scored:
                return verdict
            if _is_blank(output, case):
                reason, why = NO_RESPONSE, "the reply is empty"
            elif verdict.status == "correct":
                reason, why = None, f"`{name}` passes {quote(verdict.answer or '')}, and must not"
            elif verdict.reason in unreadable:
                reason, why = verdict.reason, verdict.explanation
            else:
                return Verdict("correct", None, verdict.answer, "", 1.0, {name: True})
            return Verdict("incorrect", reason, verdict.answer, why, 0.0, {name: False})

        return check

    def advice(self, case: Case) -> Iterator[Fault]:
        # What is forbidden needs no stated precision: it turns no right reply away.
        return (fault for fault in super().advice(case) if fault.code != "precision-unstated")

    def probes(self, case: Case) -> Iterator[Probe]:
        (inner,), (probes,) = self.of, self.part_probes(case)
        for probe in probes:
            if probe.kind == "near_miss" and not probe.part:
                yield Probe("gold", probe.output, True, "an answer that is not forbidden", tentative=True)
                break
        for probe in probes:
            if probe.kind != "gold" or probe.part:
                continue
            # A reply put together for `all` is forbidden only if it came out right.
            if not probe.tentative or (
                not runs_code(inner)
                and run_check(inner.bind(self.own_case(case)), probe.output).status == "correct"
            ):
                yield Probe("near_miss", probe.output, False, "the answer that `not` forbids")


def _required(grader: Grader) -> list[Grader]:
    """The parts that must each pass, through any depth of `all`."""
    if isinstance(grader, AllGrader):
        return [each for part in grader.of for each in _required(part)]
    return [grader]


def _reads_a_refusal(grader: Grader) -> bool:
    """Whether a reply that declines is one that the grader can search, as against one with no answer."""
    if grader.combines:
        return all(map(_reads_a_refusal, grader.parts()))
    return getattr(grader, "takes_any_text", True)


def _is_blank(output: Data, case: Case) -> bool:
    """No text outside reasoning, no call and no changed file."""
    if has_edits(output):
        return False
    reply = printed(output, case)
    if not reply and not isinstance(reply, int | float):
        return True
    return (
        not without_reasoning(source_text("transcript", reply, case) or "").strip()
        and not transcript_of(reply).calls
    )
