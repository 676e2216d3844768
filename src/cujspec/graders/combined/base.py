"""What `all`, `any` and `not` share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from cujspec.data import Data
from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.graders.combined.merging import merged
from cujspec.graders.differences import part_changes
from cujspec.graders.failures import UNREADABLE, run_check
from cujspec.graders.nested import unwaived_probes
from cujspec.graders.parts import status_within
from cujspec.graders.probe import Check, Mutant, Probe
from cujspec.options import Fault, option
from cujspec.verdict import BASES, INVALID_FORMAT, LIMIT_EXCEEDED, Basis, Verdict
from cujspec.wording import quote


@dataclass(frozen=True, kw_only=True)
class Combined(Grader):
    """A grader whose verdict follows from those of other graders."""

    combines: ClassVar[bool] = True

    of: tuple[Grader, ...] = option(
        "The graders: each a name, a type, or written in place.", lone=True, looser=part_changes
    )

    def faults(self) -> Iterator[Fault]:
        if not self.of:
            yield Fault("of", f"`{self.type}` has no graders", "list them under `of`")

    def parts(self) -> tuple[Grader, ...]:
        return self.of

    def advice(self, case: Case) -> Iterator[Fault]:
        case = self.own_case(case)
        # To a part, the bad fixtures of the graders around it are as the task's own.
        if bad := [reply for each in self.fixtures for reply in each.bad]:
            case = replace(case, fixtures=replace(case.fixtures, bad=(*case.fixtures.bad, *bad)))
        for part in self.of:
            for fault in part.advice(case):
                if not (fault.code == "precision-unstated" and self.pinned):
                    yield fault

    def reply_saying(self, text: str, case: Case) -> Data:
        outputs = [part.reply_saying(text, self.own_case(case)) for part in self.of]
        known = [output for output in outputs if output is not None]
        return merged(known) if known else None

    def part_probes(self, case: Case) -> list[list[Probe]]:
        """Each part's probes, less those that it waives and the variants that a `pinned` here rules out."""
        case = self.own_case(case)
        return [
            [probe for probe in unwaived_probes(part, case) if not (probe.kind == "variant" and self.pinned)]
            for part in self.of
        ]

    def mutants(self, case: Case) -> Iterator[Mutant]:
        for part in () if self.negates else self.of:
            yield from part.mutants(self.own_case(case))

    def bind(self, case: Case) -> Check:
        checks = [part.bind(self.own_case(case)) for part in self.of]
        names = self.part_names()
        further_in = [
            (inner, name, part)
            for name, part in zip(names, self.of, strict=True)
            for inner, _ in part.named_within()
            if self.needs_every_part
        ]

        def check(output: Data) -> Verdict:
            verdicts = dict(zip(names, (run_check(each, output) for each in checks), strict=True))
            parts = {name: each.status == "correct" for name, each in verdicts.items() if each.scored}
            if further_in:
                parts = _with_inner_parts(verdicts, further_in)
            deciding = [each for each in verdicts.values() if each.status == self.decided_by]
            if any(each.failure_mode == UNREADABLE for each in verdicts.values()):
                # Another part finds the same output malformed, and that is no more the model's fault.
                deciding = [each for each in deciding if each.reason != INVALID_FORMAT]
            if not deciding:
                # An error comes first, since trying again may settle it.
                for status in ("error", "unscored"):
                    for name, each in verdicts.items():
                        if each.status == status:
                            why = f"{name}: {each.explanation}"
                            return Verdict(
                                each.status,
                                each.reason,
                                each.answer,
                                why,
                                None,
                                parts,
                                False,
                                each.failure_mode,
                            )
            return self.decide(verdicts, parts)

        return check

    def decide(self, verdicts: dict[str, Verdict], parts: dict[str, bool]) -> Verdict:
        """The verdict, once any part without one is known not to matter."""
        raise NotImplementedError


def _with_inner_parts(
    verdicts: dict[str, Verdict], further_in: Sequence[tuple[str, str, Grader]]
) -> dict[str, bool]:
    """A name that several parts have, as in two turns, passes only if each of them does."""
    statuses = {name: {each.status} for name, each in verdicts.items()}
    for inner, name, part in further_in:
        statuses.setdefault(inner, set()).add(status_within(part, verdicts[name], inner))
    decided = ((name, each) for name, each in statuses.items() if "incorrect" in each or each == {"correct"})
    return {name: "incorrect" not in each for name, each in decided}


def failure(verdicts: dict[str, Verdict], parts: dict[str, bool], score: float) -> Verdict:
    failed = {name: each for name, each in verdicts.items() if each.status == "incorrect"}
    first = next(iter(failed.values()))
    why = "; ".join(f"{name}: {_fault(each, first.answer)}" for name, each in failed.items())
    reason = _reason([each.reason for each in failed.values()])
    return Verdict("incorrect", reason, first.answer, why, score, parts, basis=weakest_basis(failed.values()))


def _fault(verdict: Verdict, kept_answer: str | None) -> str:
    """The whole keeps one part's answer. Any other that was read would be lost unless it is said here."""
    why = verdict.explanation or "failed"
    if verdict.basis and verdict.answer != kept_answer:
        return f"{why} (read {quote(verdict.answer)})"
    return why


def weakest_basis(verdicts: Iterable[Verdict]) -> Basis | None:
    """`inferred` if any of the answers was."""
    bases = {each.basis for each in verdicts}
    return next((basis for basis in reversed(BASES) if basis in bases), None)


def _reason(reasons: Sequence[str | None]) -> str | None:
    """A reply that one part could read and found wrong is simply wrong."""
    if LIMIT_EXCEEDED in reasons:
        return LIMIT_EXCEEDED
    return reasons[0] if all(reasons) else None


def gold_of(probes: Sequence[Probe]) -> Probe | None:
    """The first output that the part as a whole should pass."""
    return next((each for each in probes if each.kind == "gold" and each.should_pass and not each.part), None)
