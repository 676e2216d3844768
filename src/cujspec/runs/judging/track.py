"""The judges' own track: the outputs that passed the floor, into judge.jsonl. It writes nothing of the floor's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from cujspec.analysis.judged import JudgeTally, pointwise_judges, reaches_judge
from cujspec.data import Data
from cujspec.errors import CujspecError, InputError
from cujspec.judge.certificate import calibration_standing, judge_hash
from cujspec.judge.exhibits import output_exhibit, task_exhibit
from cujspec.judge.fixtures import trials_of
from cujspec.judge.panel import Panel, Question
from cujspec.judge.prompts import FAIL, PASS
from cujspec.judge.votes import ERROR, UNSCORED, panel_record
from cujspec.runs.judging.ballots import VoteBook, announce, poll, try_fixtures
from cujspec.runs.options import Notify
from cujspec.runs.store import layout
from cujspec.runs.store.folder import Run
from cujspec.spec.model import Suite
from cujspec.verdict import GRADER_FAILED

_STATUSES = {PASS: "passed", FAIL: "failed"}


def seat_panels(suite: Suite, task_ids: Sequence[str], *, binding: bool) -> list[Panel]:
    """The judges of these tasks, ready to be asked. `binding` says that the run's gates will be decided."""
    names = pointwise_judges(suite, task_ids)
    for name in names:
        gate = next((gate for gate in suite.gates if gate.measure.judge == name), None)
        if binding and gate and not (standing := calibration_standing(suite, name))["passed"]:
            raise CujspecError(
                f"the gate `{gate.name}` needs a calibrated judge, and `{name}` {standing['why']}: "
                f"run `cujspec calibrate {suite.path} {name}`, or pass --no-judge or --exploratory"
            )
    try:
        return [Panel(suite, name) for name in names]
    except InputError as error:
        raise InputError(f"{error}, or leave the judges for a later `resume` with --no-judge") from None


def judge_run(run: Run, panels: Sequence[Panel], jobs: int | None, notify: Notify) -> None:
    """Judge every output that has reached a judge and has no result from it, or an error."""
    earlier = run.judged()
    with VoteBook(run.path / layout.JUDGE, run.key, run.announce) as book:
        for panel in panels:
            _judge(run, panel, book, earlier.get(panel.name, JudgeTally()), jobs, notify)


def _judge(
    run: Run, panel: Panel, book: VoteBook, earlier: JudgeTally, jobs: int | None, notify: Notify
) -> None:
    suite, name, reducer = run.suite, panel.name, panel.judge.reducer

    def stand(rejected: Sequence[str]) -> None:
        # A run's own copy of the suite has no calibration beside it.
        calibration = calibration_standing(suite, name) if suite.path else earlier.calibration
        standing = {"hash": judge_hash(suite, panel.judge), "calibration": calibration, "rejected": rejected}
        book.add({"kind": "standing", "judge": name, **standing, "tokens": book.tokens(judge=name)})

    def enter(question: Question, outcome: str, explanation: str, record: Data) -> None:
        result = {
            "status": _STATUSES.get(outcome, outcome),
            "reason": GRADER_FAILED if outcome == UNSCORED else None,
            "explanation": explanation,
            "panel": record,
        }
        book.enter({"kind": "result", **question.about, **result}, sealed=question.sealed)

    stand(earlier.rejected)  # First, so that a killed run shows that its judging had begun.
    bare = [Question(about, {}, ()) for about, _ in _waiting(run, name, earlier)]
    if not bare or earlier.rejected:
        return
    trials = trials_of(suite, name)
    announce(panel, book, {"output": bare, "fixture": [trial.question for trial in trials]}, notify)
    wrong, error = try_fixtures(panel, book, trials, jobs)
    try:
        if wrong:
            notify(f"judge {name} got its fixtures wrong, so it was shown no output")
        elif error:
            for question in _questions(run, name, earlier):
                enter(question, ERROR, error, panel_record(()))
        else:
            with closing(poll(panel, book, _questions(run, name, earlier), jobs, len(bare))) as ballots:
                for question, ballot in ballots:
                    why = ballot.explanation(reducer)
                    enter(question, ballot.outcome(reducer), why, panel_record(ballot.votes))
    finally:
        stand(wrong)


def _waiting(run: Run, name: str, earlier: JudgeTally) -> Iterator[tuple[Mapping[str, Data], Data]]:
    """The only way by which an output reaches a pointwise judge."""
    for record in run.records():
        task, result = run.suite.tasks[record["id"]], earlier.results.get((record["id"], record["epoch"]))
        if name in task.judges and reaches_judge(task, record) and (result is None or result.status == ERROR):
            yield {"judge": name, "id": task.id, "epoch": record["epoch"]}, record.get("output")


def _questions(run: Run, name: str, earlier: JudgeTally) -> Iterator[Question]:
    for about, output in _waiting(run, name, earlier):
        task = run.suite.tasks[about["id"]]
        yield Question(about, task_exhibit(task), (output_exhibit(task, output),), task.sealed)
