"""`calibrate`: hold a judge to labelled examples."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cujspec.analysis.figures import confidence_of
from cujspec.cache import cache_folder
from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.judge.calibration import Measures, measure, shortfall
from cujspec.judge.certificate import (
    FORMAT,
    RECORDED,
    certificate_path,
    failures_so_far,
    judge_hash,
    labels_hash,
)
from cujspec.judge.labels import Example, read_examples
from cujspec.judge.panel import Ballot, Panel, Question, judge_named
from cujspec.runs.judging.ballots import VoteBook, announce, poll
from cujspec.runs.options import Notify, silent
from cujspec.runs.store.owner import now
from cujspec.spec.hashing import digest
from cujspec.spec.judges import Calibration
from cujspec.spec.load import resolve_suite
from cujspec.version import __version__
from cujspec.wording import count


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    judge: str
    verdict: str  # passed or failed; measured if the votes were recorded; inconclusive if some never came.
    why: str
    path: Path | None  # The result's file. An inconclusive one has none.
    measures: Measures
    calibration: Calibration
    confidence: float
    recorded: bool  # The votes came from the file.
    hashes: Mapping[str, str]
    tokens: Mapping[str, int]

    @property
    def exit_status(self) -> int:
        return {"passed": 0, "measured": 0, "failed": 1, "inconclusive": 3}[self.verdict]

    def as_data(self) -> dict[str, Data]:
        return {
            "judge": self.judge,
            "ok": self.verdict == "passed",
            "verdict": self.verdict,
            "why": self.why,
            "min_kappa": float(self.calibration.min_kappa),
            **self.hashes,
            "recorded": self.recorded,
            "confidence": self.confidence,
            **self.measures.as_data(),
            "tokens": dict(self.tokens),
        }


def calibrate(
    spec: str | PathLike[str], judge: str, *, jobs: int | None = None, notify: Notify = silent
) -> Calibrated:
    """Measure the judge against its `calibration`, and write the result beside the spec."""
    suite = resolve_suite(Path(spec))
    options = judge_named(suite, judge)
    if (calibration := options.calibration) is None:
        raise InputError(f"the judge `{judge}` has no labels: give it calibration: {{from: labels.jsonl}}")
    examples, path = read_examples(suite, options, calibration), certificate_path(suite, judge)
    hashes = {"judge_hash": judge_hash(suite, options), "labels_hash": labels_hash(suite, options)}
    # It lasts only until the calibration is whole: the address is not hashed, so another server may answer next.
    checkpoint = cache_folder("calibrations") / f"{digest([str(path.absolute()), hashes])}.jsonl"
    polled = [(each, each.evidence) for each in examples if isinstance(each.evidence, Ballot)]
    recorded = bool(polled)
    if not recorded:
        polled = _asked(Panel(suite, judge), examples, checkpoint, jobs, notify)
    measures = measure(options, polled, confidence_of(suite))
    votes = [vote for _, ballot in polled for vote in ballot.every]
    why = shortfall(calibration, measures.as_data())
    verdict = "failed" if why else "passed"
    if errors := [(each.id, vote) for each, ballot in polled for vote in ballot.every if vote.errored]:
        verdict = "inconclusive"
        example, first = errors[0]
        why = (
            f"{count(len(errors), 'vote')} never came (example {example}: {first.explanation}). "
            "The others are kept: mend the cause, and give the command again"
        )
    why = why or f"κ is {measures.overall.kappa:.3f}, and {calibration.min_kappa} is needed"
    if recorded and verdict == "passed":
        verdict, why = "measured", f"{why}; the judge {RECORDED}"
    result = Calibrated(
        judge=judge,
        verdict=verdict,
        why=why,
        path=None if errors else path,
        measures=measures,
        calibration=calibration,
        confidence=confidence_of(suite),
        recorded=recorded,
        hashes=hashes,
        tokens={"input": sum(v.input_tokens for v in votes), "output": sum(v.output_tokens for v in votes)},
    )
    if not errors:
        stored = {"format": FORMAT, "cujspec": __version__, "calibrated_at": now(), **result.as_data()}
        stored["earlier_failures"] = failures_so_far(path, hashes)
        path.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8", newline="\n")
        checkpoint.unlink(missing_ok=True)
    return result


def _asked(
    panel: Panel, examples: Sequence[Example], checkpoint: Path, jobs: int | None, notify: Notify
) -> list[tuple[Example, Ballot]]:
    questions = [each.evidence for each in examples if isinstance(each.evidence, Question)]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    with VoteBook(checkpoint) as book:
        announce(panel, book, {"example": questions}, notify)
        list(poll(panel, book, questions, jobs, len(questions)))
        return [(each, book.ballot(panel, asked)) for each, asked in zip(examples, questions, strict=True)]
