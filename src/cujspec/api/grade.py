"""One verdict, with each stage on the way to it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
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
from cujspec.verdict import REASONS, Verdict
from cujspec.wording import listing
from cujspec.workspaces.changes import binary_files, changed_files
from cujspec.workspaces.files import bytes_of

if TYPE_CHECKING:
    from cujspec.runs.model import Record
    from cujspec.runs.store.folder import Run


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


def explain(
    run: str | PathLike[str],
    task_id: str,
    *,
    epoch: int | None = None,
    key_file: str | PathLike[str] | None = None,
    show_holdout: bool = False,
) -> Graded:
    """A run's stored verdict, with what was read and what it was compared with. By default, the first epoch's."""
    from cujspec.api.report import open_with_facts

    opened, facts = open_with_facts(run, key_file, show_holdout)
    record, *others = stored_results(opened, task_id, epoch)
    task, stored = opened.suite.tasks[task_id], cast(Mapping[str, Data], record)
    verdict = Verdict(**{each.name: stored[each.name] for each in fields(Verdict) if each.name in stored})
    about: dict[str, Data] = {"epoch": record["epoch"]}
    if others:
        about["other epochs"] = [each["epoch"] for each in others]
    if not facts.may_show(task):
        reason = verdict.reason if verdict.reason in REASONS else None
        return Graded(
            "sealed", about, replace(verdict, reason=reason, answer=None, explanation="", parts=None)
        )
    if task.prompt:
        about["prompt"] = task.full_prompt
    if task.grader is None or "fault" in record:
        return Graded(
            task.grader.type if task.grader else "none",
            about | {"output": _readable(record["output"])},
            verdict,
        )
    # A record has no verdicts of parts, so they are found again, unless that would run a program.
    again = not any(part.starts_program for part in task.grader.walk())
    graded = _staged(task.grader, task, record["output"], verdict, by_parts=again)
    if not any(stage.startswith("source") for stage in graded.stages):
        about["output"] = _readable(record["output"])
    basis = {"basis": verdict.basis} if verdict.basis else {}
    return replace(graded, stages=about | graded.stages | basis)


def _readable(output: Data) -> Data:
    sizes = {name: f"(binary, {len(bytes_of(text)):,} bytes)" for name, text in binary_files(output).items()}
    return output | {"files": changed_files(output) | sizes} if sizes else output


def stored_results(run: "Run", task_id: str, epoch: int | None) -> "list[Record]":
    """The task's records in order, or just that of `epoch`. Raises InputError if there is none."""
    from cujspec.analysis.summary import edited_text

    task_named(run.suite, task_id)
    if edited := run.edited():
        raise CujspecError(edited_text(edited))
    records = sorted(
        (each for each in run.records() if each["id"] == task_id), key=lambda each: each["epoch"]
    )
    if not records:
        raise InputError(
            f"{run.path} has no result for the task `{task_id}`: `cujspec status` shows what it lacks"
        )
    if chosen := [each for each in records if epoch in (None, each["epoch"])]:
        return chosen
    epochs = listing(str(each["epoch"]) for each in records)
    raise InputError(f"the task `{task_id}` has no result for epoch {epoch}: its epochs are {epochs}")


def _staged(grader: Grader, case: Case, output: Data, verdict: Verdict, *, by_parts: bool = True) -> Graded:
    handed = None
    with suppress(Unreadable, LimitExceeded):  # The verdict says why.
        handed = grader.handed(output, case)
    case = grader.own_case(case)
    stages: dict[str, Data] = {}
    if isinstance(grader, TextGrader) and grader.source == "final" and (database := grader.workspace_file()):
        stages[f"query ({database})"] = verdict.answer  # An end state: the reply is not read.
    elif isinstance(grader, TextGrader) and verdict.reason != "limit_exceeded":
        with suppress(Unreadable):  # The verdict says why.
            stages[_label("source", grader.source)] = source_text(grader.source, output, case)
        answer = verdict.answer if verdict.reason is None else None
        stages[_label("extract", grader.extract)] = answer
        if grader.normalize and answer is not None:
            stages["normalize"] = normalized(answer, grader.normalize)
    parts = grader.parts() if by_parts and grader.combines and handed is not None else ()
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
