"""What a task's grader accepts and rejects, for a hover."""

from collections.abc import Iterable
from itertools import chain, islice, zip_longest
from pathlib import Path

from cujspec.graders.base import Unusable
from cujspec.graders.nested import runs_code
from cujspec.lsp.texts import Texts
from cujspec.proof.outline import has_setup, probes_of_answer, probes_of_task
from cujspec.proof.trials import Bench, Trial
from cujspec.spec.load import Resolution
from cujspec.spec.model import Task
from cujspec.wording import quote

_MOST_REPLIES = 8


def task_of_entry(resolution: Resolution, index: int) -> Task | None:
    """The task of an entry under `tasks`, or the first of a dataset's."""
    at = getattr(resolution.document.get("tasks"), "places", {}).get(index)
    return next((task for task in _tasks(resolution) if task.origin.entry == at), None)


def task_of_row(resolution: Resolution, texts: Texts, path: Path, line: int) -> Task | None:
    """The last one that starts on or above the line, which counts from 1."""
    found = None
    for task in _tasks(resolution):
        if (at := task.origin.task) and at.row and at.line <= line and texts.path(at) == path:
            found = task
    return found


def _tasks(resolution: Resolution) -> Iterable[Task]:
    return resolution.suite.tasks.values() if resolution.suite else ()


def replies_text(task: Task, run_code: bool) -> str:
    """Each reply stands under the verdict that it really gets."""
    title, grader = f"Task {quote(task.id)}", task.grader
    if grader is None:
        return f"{title} has only judges."
    if not run_code and (runs_code(grader) or has_setup(grader, task)):
        return f"{title} has a grader that runs code. To see its verdicts, set runCode in the editor."
    try:
        bench = Bench.bound(grader, task)
        probes = (*probes_of_answer(bench), *probes_of_task(bench))
        trials = [bench.run(probe) for probe in probes if not probe.part]
    except Unusable as fault:
        return f"{title} cannot be graded: {fault.message}"
    lines = [f"{title}, graded by {grader.type}"]
    for heading, statuses in (
        ("Accepts", ("correct",)),
        ("Rejects", ("incorrect",)),
        ("Gives no verdict on", ("error", "unscored")),
    ):
        if shown := _varied([trial for trial in trials if trial.verdict.status in statuses]):
            lines += ["", f"{heading}:", *map(_line, shown)]
    return "\n".join(lines)


def _varied(trials: list[Trial]) -> list[Trial]:
    """The wrong verdicts first, and one of each kind of probe before a second of any."""
    kinds: dict[str, list[Trial]] = {}
    seen = set()
    for trial in sorted(trials, key=lambda trial: not _is_wrong(trial)):
        if (reply := quote(trial.probe.output)) not in seen:
            seen.add(reply)
            kinds.setdefault(trial.probe.kind, []).append(trial)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*kinds.values()))), _MOST_REPLIES))


def _is_wrong(trial: Trial) -> bool:
    return not (trial.held or trial.probe.tentative)


def _line(trial: Trial) -> str:
    return f"  {quote(trial.probe.output, 80)}  ({trial.probe.kind}{', wrongly' * _is_wrong(trial)})"
