"""What an audit found, by probe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from cujspec.data import Data, as_text
from cujspec.graders.probe import WaivableProbe
from cujspec.proof.audit.samples import Sample
from cujspec.proof.trials import Trial

_GLANCE = 40


class SampleTrial(NamedTuple):
    sample: Sample
    trial: Trial

    @property
    def outcome(self) -> str:
        return {"correct": "accepts", "incorrect": "rejects"}.get(self.trial.verdict.status, "breaks on")


@dataclass(frozen=True)
class Mistake:
    """One wrong outcome on one sort of input, with every task that shows it."""

    tasks: tuple[str, ...]
    example: SampleTrial

    @property
    def what(self) -> str:
        return f"{self.example.outcome} {self.example.trial.probe.what}"

    def as_data(self) -> Data:
        sample, (probe, verdict) = self.example
        example = {"task": sample.task.id, "expected": sample.reference, "output": probe.output}
        said = {"status": verdict.status, "explanation": verdict.explanation}
        return {"what": self.what, "tasks": self.tasks, "example": example | said}


@dataclass(frozen=True)
class ProbeResult:
    probe: str
    must_pass: bool
    tried: int
    fooled: int  # Inputs that got the wrong verdict.
    broke: int  # Inputs that got none.
    tasks: tuple[str, ...]  # Those with either.
    faults: tuple[Mistake, ...]

    def as_data(self) -> Data:
        return vars(self) | {"faults": [fault.as_data() for fault in self.faults]}


@dataclass(frozen=True)
class Audit:
    grader: str
    called_as: str
    frame: str | None
    formats: tuple[str, ...]  # Those whose probes were made.
    tasks: int
    probed: int  # Tasks whose right answer passed. On the others, a rejection would show nothing.
    shallow: int  # Of those, the ones with no answer format, and so no variant, near miss, denial or hedge.
    waived: tuple[str, ...]
    probes: tuple[ProbeResult, ...]

    @property
    def verdict(self) -> Literal["held", "fooled", "inconclusive"]:
        if self.probed and any(each.faults for each in self.probes):
            return "fooled"
        # Even a bare substring test rejects a blank and a refusal.
        return "held" if self.probed > self.shallow else "inconclusive"

    @property
    def accepts_all(self) -> bool:
        """Whether no input at all was rejected, as when the grader's verdict is misread."""
        wrong = [each for each in self.probes if not each.must_pass]
        return bool(wrong) and all(each.fooled == each.tried for each in wrong)

    def as_data(self) -> Data:
        probes = [each.as_data() for each in self.probes]
        return {"ok": self.verdict == "held", "verdict": self.verdict, **vars(self), "probes": probes}


def by_probe(tries: Sequence[SampleTrial]) -> tuple[ProbeResult, ...]:
    of_kind = ([each for each in tries if each.trial.probe.kind == kind] for kind in get_args(WaivableProbe))
    return tuple(_result(made) for made in of_kind if made)


def _result(made: Sequence[SampleTrial]) -> ProbeResult:
    wrong = [each for each in made if not each.trial.held]
    alike: dict[tuple[str, str], list[SampleTrial]] = {}
    for each in wrong:
        alike.setdefault((each.outcome, each.trial.probe.what), []).append(each)
    faults = sorted(
        (Mistake(_ids(same), _clearest(same)) for same in alike.values()), key=lambda fault: -len(fault.tasks)
    )
    broke = sum(not each.trial.verdict.scored for each in wrong)
    probe = made[0].trial.probe
    return ProbeResult(
        probe.kind, probe.should_pass, len(made), len(wrong) - broke, broke, _ids(wrong), tuple(faults)
    )


def _clearest(tries: Sequence[SampleTrial]) -> SampleTrial:
    """The first that is short enough to take in at a glance, or else the shortest."""
    return min(tries, key=lambda each: max(len(as_text(each.trial.probe.output)), _GLANCE))


def _ids(tries: Sequence[SampleTrial]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.sample.task.id for each in tries))
