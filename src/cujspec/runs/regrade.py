"""Grading a run's stored outputs again, to see whether its records say what the graders say."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from cujspec.analysis.summary import edited_text
from cujspec.data import Data
from cujspec.lock.engine import engine_changes, engine_versions
from cujspec.lock.verification import Remark, Verification
from cujspec.metrics import QUANTITIES
from cujspec.processes.forks import core_count
from cujspec.processes.threads import in_order
from cujspec.progress import progress
from cujspec.runs.executors.batch import graded, tasks_with_programs
from cujspec.runs.model import Output, Record
from cujspec.runs.store.chain import folder_digest
from cujspec.runs.store.folder import Run
from cujspec.runs.store.records import saved_output
from cujspec.runs.usage import usage_in
from cujspec.spec.checks import NEEDS_KEY, Checks
from cujspec.wording import count

_BATCH_ROWS = 100
_EXAMPLES = 3


@dataclass
class Regraded:
    same: int = 0
    worse: int = 0  # The record claims what the grader does not give.
    better: int = 0  # The record is `incorrect`, and the grader now gives more.
    read_otherwise: int = 0  # Of those two, where another answer is now read from the reply.
    failed: int = 0  # The grader gave an error this time.
    sealed: int = 0  # Left out for want of the key.
    examples: list[str] = field(default_factory=list)

    def as_data(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if name != "examples"}


def check_records(result: Verification, run: Run, *, require_commit: bool) -> None:
    """Add to a verification what the run's chain and a second grading show."""
    result.digest = folder_digest(run.path)
    # The code in the folder is run only once it is known to be the code that was locked.
    is_the_locked_suite = result.head is not None and not any(
        each.code in ("run-other-hash", "run-exploratory", "run-edited") for each in result.problems
    )
    if (edited := run.edited()) and all(each.code != "run-edited" for each in result.problems):
        result.problems.append(Remark("run-edited", f"in {run.path}, {edited_text(edited)}"))
    facts = run.facts()
    if barred := next((each for each in facts.origins if each.why_barred), None):
        message = f"{run.path} holds outputs of {barred.run}, which {barred.why_barred}: make a gated run"
        result.note(Remark("run-picked", message), is_problem=bool(run.suite.gates))
    if not is_the_locked_suite:
        return
    again = regrade(run)
    result.regraded = again.as_data()
    if again.worse or again.better:
        moved = engine_changes(run.engine(), engine_versions(run.suite))
        remark = Remark("run-regraded", _differences_text(run, again, moved))
        result.note(remark, is_problem=bool(again.worse or not moved))
    if again.failed:
        message = f"{count(again.failed, 'output')} could not be graded here: `cujspec check {result.spec}` may say why"
        result.note(Remark("run-not-regraded", message), is_problem=require_commit)
    if again.sealed:
        message = f"{count(again.sealed, 'sealed output')} could not be graded again: {NEEDS_KEY}"
        result.warnings.append(Remark("run-sealed", message))


def _differences_text(run: Run, again: Regraded, moved: list[str]) -> str:
    differ = count(again.worse + again.better, "record differs", "records differ")
    text = f"in {run.path}, {differ} from what the graders give now"
    if again.examples:
        text += f" ({'; '.join(again.examples)})"
    if not moved:
        return f"{text}: it was edited, or a grader does not always give the same verdict"
    text += f". The engine has changed ({', '.join(moved)})"
    if again.read_otherwise:
        text += f", and its newer reader takes another answer from {count(again.read_otherwise, 'reply', 'replies')}"
    return f"{text}: for today's figures, run `cujspec score SPEC {run.path} -o NEW`"


def regrade(run: Run) -> Regraded:
    """It runs the graders' code, from the run's own copy of the suite. No judge is asked."""
    suite, result = run.suite, Regraded()
    checks, slow = Checks(suite), tasks_with_programs(suite, run.config.task_ids)
    gated_reasons = {gate.measure.reason for gate in suite.gates} - {None}
    gated_parts = [gate.part for gate in suite.gates if gate.part is not None]
    gated_usage = [gate.measure.quantity for gate in suite.gates if gate.measure.quantity]

    def again(batch: list[tuple[Record, Output]]) -> list[tuple[Record, Record]]:
        records = graded(checks, (output for _, output in batch))
        return [(then, now) for (then, _), now in zip(batch, records, strict=True)]

    def claim(record: Mapping[str, Data]) -> tuple[Data, ...]:
        reason, parts = record.get("reason"), record.get("parts") or {}
        gated = [*map(parts.get, gated_parts), *map(usage_in(record).get, gated_usage)]
        return record["status"], record.get("score"), reason if reason in gated_reasons else None, gated

    stored = _stored(run, result)
    batches = iter(lambda: list(islice(stored, 1 if slow else _BATCH_ROWS)), [])
    jobs = core_count()
    results = in_order(again, batches, jobs, 2 * jobs) if slow else (again(batch) for batch in batches)
    with progress("grading again", None) as advance, closing(results):
        for pairs in results:
            advance(len(pairs))
            for then, now in pairs:
                if claim(then) == claim(now):
                    result.same += 1
                else:
                    _note_difference(result, then, now, sealed=suite.tasks[now["id"]].sealed)
    return result


def _stored(run: Run, result: Regraded) -> Iterator[tuple[Record, Output]]:
    """Each verdict with its output. Where an agent ran, that is the one saved before it was graded."""
    saved = {(each["id"], each["epoch"]): each for each in run.saved_outputs()}
    for record in run.records():
        cell = record["id"], record["epoch"]
        if run.key is None and run.suite.tasks[record["id"]].sealed:
            result.sealed += 1
        elif record["status"] == "error":  # It claims nothing: gates try it both ways.
            continue
        elif run.config.kind == "score":
            yield record, saved_output(record)
        else:
            yield record, saved_output(saved[cell]) if cell in saved else Output(*cell)


def _note_difference(result: Regraded, then: Record, now: Record, *, sealed: bool) -> None:
    if now["status"] == "error":
        result.failed += 1
        return
    if (then["status"], now["status"]) == ("incorrect", "correct"):
        result.better += 1
    else:
        result.worse += 1
    result.read_otherwise += then.get("answer") != now["answer"]
    if len(result.examples) < _EXAMPLES and not sealed:
        sides = [{**each, **usage_in(each)} for each in (then, now)]
        pairs = (
            [side.get(name) for side in sides] for name in ("status", "score", "reason", "parts", *QUANTITIES)
        )
        said, given = next(pair for pair in pairs if pair[0] != pair[1])
        result.examples.append(f"{now['id']}, epoch {now['epoch']}: recorded {said}, graded {given}")
