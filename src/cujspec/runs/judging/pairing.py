"""A pairwise judge's choice between two runs' outputs."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from cujspec.analysis.figures import confidence_of
from cujspec.analysis.judged import reaches_judge
from cujspec.analysis.preference import Choice, Preference, preference_of
from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
from cujspec.judge.certificate import calibration_standing, judge_hash
from cujspec.judge.exhibits import output_exhibit, task_exhibit
from cujspec.judge.fixtures import trials_of
from cujspec.judge.panel import Panel, Question, judge_named
from cujspec.runs.judging.ballots import VoteBook, announce, poll, try_fixtures
from cujspec.runs.options import Notify
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.runs.store.owner import owning
from cujspec.spec.checks import NEEDS_KEY
from cujspec.spec.hashing import digest
from cujspec.spec.model import Suite, Task
from cujspec.spec.references import unseeable


def judge_pairs(
    runs: tuple[Run, Run],
    tasks: Sequence[Task],
    suite: Suite,
    name: str,
    *,
    epochs: tuple[int, int] | None,
    seed: int,
    jobs: int | None,
    notify: Notify,
) -> Preference:
    """`tasks` are those that the runs share, and `suite` has the judge. The votes are kept in the second run."""
    judge, second = judge_named(suite, name), runs[1]
    if not judge.is_pairwise:
        raise InputError(f"the judge `{name}` is pointwise: --judge takes one with `mode: pairwise`")
    own = {task.id for task in suite.tasks.values() if name in task.judges}
    chosen = {task.id: task for task in tasks if task.id in own or not own}
    for task in chosen.values():
        if task.sealed and second.key is None:
            raise InputError(f"the judge would have to read sealed tasks: {NEEDS_KEY}")
        if lacking := unseeable(judge, task):
            raise InputError(
                f"the judge `{name}` needs `{lacking}`, which the task `{task.id}` lacks: add it"
            )
    panel, hashed = Panel(suite, name), judge_hash(suite, judge)
    old, new = (
        dict(_outputs(run, chosen, epoch)) for run, epoch in zip(runs, epochs or (None, None), strict=True)
    )
    both = [cell for cell in sorted(old) if old[cell] and new.get(cell)]
    if not both:
        raise CujspecError(
            "no task passed the floor in both runs, so the judge has no pair to choose between"
        )
    questions = []
    for task_id, epoch in both:
        task = chosen[task_id]
        replies = tuple(output_exhibit(task, side[task_id, epoch][0]) for side in (old, new))
        question = Question({"id": task_id, "epoch": epoch}, task_exhibit(task), replies, task.sealed)
        questions.append(_by_content(question, hashed))
    shuffle = random.Random(seed).shuffle
    shuffle(questions)
    shuffle(panel.seats)
    trials = [each._replace(question=_by_content(each.question, hashed)) for each in trials_of(suite, name)]
    with owning(second.path), VoteBook(second.path / layout.PAIRS, second.key) as book:
        announce(panel, book, {"pair": questions, "fixture": [each.question for each in trials]}, notify)
        wrong, error = try_fixtures(panel, book, trials, jobs)
        if wrong:
            raise CujspecError("\n  ".join([f"the judge `{name}` got its fixtures wrong:", *wrong]))
        if error:
            raise JudgeDown(
                f"the judge `{name}` gave no reply ({error}): mend that, and give the command again"
            )
        with closing(poll(panel, book, questions, jobs, len(questions))) as polled:
            ballots = {(each.about["id"], each.about["epoch"]): ballot for each, ballot in polled}
        spent = [
            vote
            for each in (*questions, *(t.question for t in trials))
            for vote in book.ballot(panel, each).every
        ]
    reducer = judge.reducer
    choices = [
        Choice(*cell, ballot.outcome(reducer), bool(ballot.flipped(reducer)), ballot.explanation(reducer))
        for cell, ballot in sorted(ballots.items())
    ]
    return preference_of(
        name,
        choices,
        confidence_of(second.suite),
        sealed={task.id for task in chosen.values() if task.sealed},
        not_judged=len({*old, *new}) - len(both),
        calibration=_calibration(suite, name, second),
        tokens={"input": sum(v.input_tokens for v in spent), "output": sum(v.output_tokens for v in spent)},
    )


class JudgeDown(CujspecError):
    exit_status = 3


def _calibration(suite: Suite, name: str, run: Run) -> str | None:
    """None if the judge is the run's own, and its spec is gone."""
    spec = None if suite.path else run.locate(run.config.spec)
    if spec and not spec.is_file():
        return None
    return str(calibration_standing(suite, name, spec)["why"])


def _outputs(
    run: Run, tasks: Mapping[str, Task], epoch: int | None
) -> Iterator[tuple[tuple[str, int], list[Data]]]:
    """Each cell with its output, or with nothing if that did not pass the floor."""
    for record in run.records():
        if (task := tasks.get(record["id"])) and epoch in (None, record["epoch"]):
            passed = reaches_judge(task, record)
            yield (task.id, 1 if epoch else record["epoch"]), [record.get("output")] if passed else []


def _by_content(question: Question, judge_hash: str) -> Question:
    """One run is compared with many, and by many judges. A sealed vote's line is encrypted, this digest with it."""
    content = digest([judge_hash, question.task, question.replies])
    return replace(question, about={**question.about, "content": content})
