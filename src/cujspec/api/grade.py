"""One verdict, with each stage on the way to it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cujspec.data import Data
from cujspec.graders.base import Grader, TextGrader
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import source_text
from cujspec.graders.output.transcript import Unreadable
from cujspec.options import dump
from cujspec.patterns import LimitExceeded
from cujspec.sealing import find_key
from cujspec.spec.checks import Checks, task_named
from cujspec.spec.load import resolve_suite
from cujspec.verdict import Verdict


@dataclass(frozen=True)
class Graded:
    grader: str
    stages: dict[str, Data]  # In order: what each stage of the grader gave.
    verdict: Verdict
    parts: tuple["Graded", ...] = ()

    def as_data(self) -> Data:
        by_part = [part.as_data() for part in self.parts]
        return self.verdict.as_data() | {"grader": self.grader, "stages": self.stages, "by_part": by_part}


def grade_in_stages(path: Path, task_id: str, output: Data, key_file: Path | None = None) -> Graded:
    """Grade without proving first, since this is how a failed proof is looked into."""
    suite = resolve_suite(path, find_key(key_file))
    verdict, task = Checks(suite).grade(task_id, output), task_named(suite, task_id)
    if task.sealed or task.grader is None:
        return Graded("sealed", {}, replace(verdict, answer=None, explanation="", parts=None))
    return _staged(task.grader, task, output, verdict)


def _staged(grader: Grader, case: Case, output: Data, verdict: Verdict) -> Graded:
    handed = None
    with suppress(Unreadable, LimitExceeded):  # The verdict says why.
        handed = grader.handed(output, case)
    case = grader.own_case(case)
    stages: dict[str, Data] = {}
    if isinstance(grader, TextGrader) and verdict.reason != "limit_exceeded":
        with suppress(Unreadable):  # The verdict says why.
            stages[_label("source", grader.source)] = source_text(grader.source, output, case)
        answer = verdict.answer if verdict.reason is None else None
        stages[_label("extract", grader.extract)] = answer
        if grader.normalize and answer is not None:
            stages["normalize"] = normalized(answer, grader.normalize)
    parts = grader.parts() if grader.combines and handed is not None else ()
    if case.expected is not None and not parts:
        stages["expected"] = case.expected
        if case.aliases:
            stages["aliases"] = list(case.aliases)
    by_part = tuple(_staged(part, case, handed, run_check(part.bind(case), handed)) for part in parts)
    title = f"{grader.name} ({grader.type})" if grader.name else grader.type
    return Graded(title, stages, verdict, by_part)


def _label(stage: str, setting: object) -> str:
    written = dump(setting)
    if not isinstance(written, str):
        written = next(iter(written))
    return f"{stage} ({written})"
