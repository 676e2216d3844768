"""Finding how the grader takes an answer, and then trying the probes on it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product

from cujspec.data import as_text
from cujspec.errors import InputError
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.formats.text.mentions import BETWEEN_ITEMS
from cujspec.graders.probe import Probe
from cujspec.graders.programs.blame import CANNOT_START
from cujspec.graders.programs.foreign import ForeignGrader, inferred_format
from cujspec.proof.audit.results import Audit, SampleTrial, by_probe
from cujspec.proof.audit.samples import Sample
from cujspec.proof.audit.subjects import Way
from cujspec.proof.inputs import answer_probes, own_probes
from cujspec.proof.trials import Bench, run_together
from cujspec.spec.model import Task

# How graders commonly want an answer carried. None is a bare answer.
FRAMES = (None, "\\boxed{{answer}}", "#### {answer}", "ANSWER: {answer}", "<answer>{answer}</answer>")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_TASKS_TO_FIT = 5
_USUAL_FORMATS = {"number", "text"}


def probe_grader(
    name: str,
    ways: Sequence[Way],
    samples: Sequence[Sample],
    frames: Sequence[str | None],
    waived: Collection[str],
    *,
    own_samples: bool,
) -> Audit:
    way, frame = _fitting(ways, frames, samples if own_samples else samples[:_TASKS_TO_FIT])
    work = [_work(way, frame, sample) for sample in samples]
    golds = _run([(sample, bench, probes[0]) for sample, bench, probes in work])
    if own_samples and (taken := {_format_of(each.sample) for each in golds if each.trial.held}):
        # A grader of numbers is not at fault for rejecting "Paris", nor for taking a date as a number.
        taken = taken & _USUAL_FORMATS or taken
        work = [each for each in work if _format_of(each[0]) in taken]
        golds = [each for each in golds if _format_of(each.sample) in taken]
    passed = [each for each, gold in zip(work, golds, strict=True) if gold.trial.held]
    rest = _run(
        [
            (sample, bench, probe)
            for sample, bench, probes in passed
            for probe in probes[1:]
            if probe.kind not in waived
        ]
    )
    formats = tuple(dict.fromkeys(filter(None, (_format_of(sample) for sample, _, _ in work))))
    shallow = sum(sample.answer_format is None for sample, _, _ in passed)
    results = by_probe(golds + rest)
    return Audit(name, way.called_as, frame, formats, len(work), len(passed), shallow, tuple(waived), results)


def _fitting(
    ways: Sequence[Way], frames: Sequence[str | None], samples: Sequence[Sample]
) -> tuple[Way, str | None]:
    """The first way and frame in which a right answer passes; if there is none, the first of all."""
    for way, frame, sample in product(ways, frames, samples):
        _, bench, probes = _work(way, frame, sample)
        trial = bench.run(probes[0])
        if trial.verdict.failure_mode in (CANNOT_START, "grader cannot be loaded"):
            raise InputError(trial.verdict.explanation)
        if trial.held:
            return way, frame
    return ways[0], frames[0]


def _work(way: Way, frame: str | None, sample: Sample) -> tuple[Sample, Bench, list[Probe]]:
    """The sample's bench and probes, of which the first is its right answer."""
    grader = way.grader_for(sample)
    prober = replace(grader, extract="auto", frame=frame, answer_format=sample.answer_format)
    asked = Task(prompt=sample.task.prompt, choices=sample.task.choices)
    try:
        bench = Bench.bound(grader, sample.task)
        bench.cache = None  # Nothing says which files someone else's grader reads.
        probes = [*answer_probes(prober, sample.probed), *_wrong_numbers_in_list(prober, sample)]
        return sample, bench, [*probes, *own_probes(prober, asked)]
    except Unusable as fault:
        if fault.code.endswith("-expected"):
            mend = "correct it, or choose another --answer-format"
            raise InputError(f"task `{sample.task.id}`: {fault.message}: {mend}") from None
        raise InputError(f"{fault.message}: {fault.mend}") from None


def _wrong_numbers_in_list(prober: ForeignGrader, sample: Sample) -> Iterator[Probe]:
    """The near misses of each number among texts that must all be said.

    `text` makes none for an item when another has digits, in case that one holds it.
    """
    items = sample.probed.expected
    if getattr(sample.answer_format, "match", None) != "contains_all" or sample.probed.aliases:
        return
    if not isinstance(items, list | tuple):
        return
    texts = [as_text(each) for each in items]
    for index, item in enumerate(texts):
        rest, alone = texts[:index] + texts[index + 1 :], Case(expected=item)
        if not _NUMBER.fullmatch(item) or Decimal(item) in map(Decimal, _NUMBER.findall(" ".join(rest))):
            continue
        if (of_item := inferred_format(alone)) is None:
            continue
        for probe in of_item.probes(alone):
            if probe.kind == "near_miss":
                reply = prober.framed(BETWEEN_ITEMS.join((*rest, probe.output)))
                yield probe._replace(output=reply, what=f"{probe.what} among the right items")


def _run(work: Sequence[tuple[Sample, Bench, Probe]]) -> list[SampleTrial]:
    trials = run_together([(bench, probe) for _, bench, probe in work])
    return [SampleTrial(sample, trial) for (sample, _, _), trial in zip(work, trials, strict=True)]


def _format_of(sample: Sample) -> str | None:
    return sample.answer_format.type if sample.answer_format else None
