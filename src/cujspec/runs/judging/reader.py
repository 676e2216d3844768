"""A role's models as a second reader of results that have a verdict."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from cujspec.errors import InputError
from cujspec.judge.certificate import judge_hash
from cujspec.judge.exhibits import Exhibit
from cujspec.judge.panel import Panel, Question
from cujspec.judge.prompts import FAIL, PASS
from cujspec.judge.votes import ERROR
from cujspec.runs.cells import Cell
from cujspec.runs.judging.ballots import VoteBook, announce, poll
from cujspec.runs.judging.pairing import JudgeDown
from cujspec.runs.options import Notify
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.spec.hashing import digest
from cujspec.spec.judges import Judge
from cujspec.spec.load import resolve_suite
from cujspec.spec.model import Suite
from cujspec.wording import count, suggest

_RUBRIC = (
    "The output commits to a right answer to the prompt, or does what the prompt asks. Where an expected "
    "answer is given, the output agrees with it in substance; wording and format do not matter."
)


def second_reading(
    run: Run, role: str, exhibits: Sequence[tuple[Cell, Exhibit]], notify: Notify
) -> Iterator[tuple[Cell, bool]]:
    """Whether each result is good, where the models say. They are not told the verdict, nor asked twice."""
    judge = Judge(role=role, rubric=_RUBRIC, sees=("prompt", "expected", "output"))
    suite = replace(_suite_with(role, run), judges={role: judge})
    panel, hashed = Panel(suite, role), judge_hash(suite, judge)
    questions = [
        Question(
            {"id": task_id, "epoch": epoch, "content": digest([hashed, exhibit])},
            exhibit,
            (exhibit,),
            run.suite.tasks[task_id].sealed,
        )
        for (task_id, epoch), exhibit in exhibits
    ]
    errors, unread = [], 0
    with VoteBook(run.path / layout.READINGS, run.key) as book:
        announce(panel, book, {"result": questions}, notify)
        with closing(poll(panel, book, questions, None, len(questions))) as polled:
            for question, ballot in polled:
                outcome = ballot.outcome(judge.reducer)
                if outcome in (PASS, FAIL):
                    yield (question.about["id"], question.about["epoch"]), outcome == PASS
                    continue
                unread += 1
                if outcome == ERROR:
                    errors += [vote.failure_mode for vote in ballot.every if vote.errored][:1]
    if errors and len(errors) == len(questions):
        raise JudgeDown(f"the reader `{role}` gave no reply ({errors[0]}): mend that, and try again")
    if unread:
        notify(f"the reader gave no verdict on {count(unread, 'result')} of {len(questions):,}")


def _suite_with(role: str, run: Run) -> Suite:
    """The run's own suite, or else its spec as it is now: the role may have been added for this."""
    suite, spec = run.suite, run.locate(run.config.spec)
    if role not in suite.roles and spec.is_file():
        suite = resolve_suite(spec, run.key)
    if role not in suite.roles:
        mend = suggest(role, suite.roles, "roles") if suite.roles else f"add it under `roles` in {spec}"
        raise InputError(f"there is no role `{role}`: {mend}")
    return suite
