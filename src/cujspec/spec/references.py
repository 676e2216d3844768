"""Checks between the parts of a spec: names that must exist, and tasks that must differ."""

from collections.abc import Collection, Iterable, Iterator

from cujspec.data import Data, is_blank, to_json
from cujspec.diagnostics import Diagnostic, Location
from cujspec.options.placed import key_place_of, place_of
from cujspec.spec.judges import GATE_VOTES, Judge
from cujspec.spec.model import Suite, Task
from cujspec.spec.plan import Gate
from cujspec.verdict import REASONS
from cujspec.wording import closest, count, suggest


def exclusion_faults(suite: Suite, ids: Collection[str] | None, written: Data) -> Iterator[Diagnostic]:
    """`ids` is every task's id, or None if some are unknown."""
    for task_id, reason in suite.exclude.items():
        at = key_place_of(written, task_id, None)
        if is_blank(reason):
            yield Diagnostic("missing-reason", f"`{task_id}` is excluded for no reason", "say why", at)
        if ids is not None and task_id not in ids:
            yield Diagnostic(
                "unknown-task", f"there is no task `{task_id}` to exclude", suggest(task_id, ids, "tasks"), at
            )


def judge_faults(suite: Suite, roles: Collection[str], judges: Data) -> Iterator[Diagnostic]:
    for name, judge in suite.judges.items():
        if judge.role not in roles:
            at = place_of(judges[name], "role", None)
            yield Diagnostic(
                "unknown-role", f"there is no role `{judge.role}`", suggest(judge.role, roles, "roles"), at
            )
    for task in suite.tasks.values():
        if task.user:
            yield from _user_faults(task, task.user.role, suite, roles)
        for name in (name for name in task.judges if name not in judges):
            at = place_of(task.origin.written, "judges", task.origin.entry)
            message = f"there is no judge `{name}`"
            yield Diagnostic("unknown-judge", message, suggest(name, judges, "judges"), at, task=task.id)
        for name in (name for name in task.judges if name in suite.judges):
            if lacking := unseeable(suite.judges[name], task):
                at = place_of(task.origin.written, "judges", task.origin.entry)
                message = f"the judge `{name}` needs the task's `{lacking}`, and it has none"
                mend = f"add `{lacking}`, or change what the judge `sees`"
                yield Diagnostic("missing-key", message, mend, at, task=task.id)


def _user_faults(task: Task, role: str, suite: Suite, roles: Collection[str]) -> Iterator[Diagnostic]:
    at = place_of(task.origin.written, "user", task.origin.entry)
    if role not in roles:
        message = "the simulated user names no role" if task.sealed else f"there is no role `{role}`"
        yield Diagnostic("unknown-role", message, suggest(role, roles, "roles"), at, task=task.id)
    elif len(suite.roles.get(role, ())) > 1:
        message = f"the role `{role}` is a panel, and one model plays the user"
        yield Diagnostic("invalid-value", message, "give that model a role of its own", at, task=task.id)


def unseeable(judge: Judge, task: Task) -> str | None:
    """The key that the task lacks, of those that the judge's sections are made from."""
    if "diff" in judge.sections and task.workspace is None:
        return "workspace"
    if "expected" in judge.sections and task.reference is None:
        return "expected"
    return None


def gate_faults(
    suite: Suite, written: Data, judges: Collection[str], every_task_known: bool
) -> Iterator[Diagnostic]:
    names: set[str] = set()
    for index, gate in enumerate(suite.gates):
        at = place_of(written, index, None)
        if gate.name in names:
            yield Diagnostic("duplicate-id", f"two gates are named `{gate.name}`", "rename one", at)
        names.add(gate.name)
        yield from _metric_faults(gate, suite, judges, place_of(written[index], "metric", at))
        if every_task_known:
            faults = [
                *_tag_faults(gate, suite, place_of(written[index], "tags", at)),
                *_part_faults(gate, suite, place_of(written[index], "part", at)),
            ]
            yield from faults or _selection_faults(gate, suite, place_of(written[index], "lane", at))


def _metric_faults(
    gate: Gate, suite: Suite, judges: Collection[str], at: Location | None
) -> Iterator[Diagnostic]:
    needed, judge, reason = gate.measure.k, gate.measure.judge, gate.measure.reason
    epochs = suite.plan.epochs if suite.plan else 1
    if needed > epochs:
        message = f"`{gate.metric}` needs {needed} epochs, and the plan has {epochs}"
        yield Diagnostic("invalid-value", message, f"set `epochs: {needed}` in `plan`", at)
    elif judge and judge not in judges:
        yield Diagnostic(
            "unknown-judge", f"there is no judge `{judge}`", suggest(judge, judges, "judges"), at
        )
    elif judge and judge in suite.judges:
        for lack, mend in _unfit_to_gate(suite, suite.judges[judge]):
            yield Diagnostic("ungatable-judge", f"the judge `{judge}` {lack}", mend, at)
    elif reason and reason not in REASONS:
        # A misspelt reason never occurs, so a gate on its rate would always pass.
        graders = (task.grader for task in suite.tasks.values() if task.grader)
        own_reasons = any(part.runs_code for grader in graders for part in grader.walk())
        if not own_reasons or closest(reason, REASONS):
            message = f"no built-in grader gives the reason `{reason}`"
            mend = suggest(reason, REASONS, "reasons")
            yield Diagnostic("unknown-reason", message, mend, at, "warning" if own_reasons else "error")


def _unfit_to_gate(suite: Suite, judge: Judge) -> Iterator[tuple[str, str]]:
    if judge.is_pairwise:
        yield "is pairwise, so it has no pass rate to gate", "use it with `cujspec compare --judge`"
        return
    if 0 < (votes := len(suite.roles.get(judge.role, ())) * judge.trials) < GATE_VOTES:
        mend = f"set `trials: {GATE_VOTES}`, or add models to its role"
        yield f"has {count(votes, 'vote')}, and a gate needs {GATE_VOTES}", mend
    if judge.calibration is None:
        mend = "add calibration: {from: labels.jsonl}, and run `cujspec calibrate`"
        yield "has no `calibration`, which a gate needs", mend


def _tag_faults(gate: Gate, suite: Suite, at: Location | None) -> Iterator[Diagnostic]:
    tasks = suite.tasks.values()
    tags = dict.fromkeys(tag for task in tasks for tag in task.tags)
    for tag in (tag for tag in gate.tags if tag not in tags):
        mend = (
            suggest(tag, tags, "tags") if tags else f"add `tags: [{tag}]` to the tasks that it should cover"
        )
        if any("tags" in task.origin.columns and "tags" not in task.origin.written for task in tasks):
            mend = 'to read the dataset\'s column, add tags: "{{ tags }}" to its entry'
        yield Diagnostic("unknown-tag", f"no task has the tag `{tag}`", mend, at)


def _part_faults(gate: Gate, suite: Suite, at: Location | None) -> Iterator[Diagnostic]:
    if gate.part is None:
        return
    graders = {id(task.grader): task.grader for task in suite.tasks.values() if task.grader}.values()
    names = dict.fromkeys(name for grader in graders for name in grader.named_parts)
    if gate.part not in names:
        mend = f"add `name: {gate.part}` to a part of `all`"
        if names:
            mend = f"{suggest(gate.part, names, 'parts')} (or {mend})"
        yield Diagnostic("unknown-part", f"no task's grader has the part `{gate.part}`", mend, at)
    elif any(
        [part.name or part.type for part in each.parts()].count(gate.part) > 1
        for grader in graders
        for each in grader.walk()
        if each.needs_every_part
    ):
        message = (
            f"two parts of one `all` are called `{gate.part}`, and the gate would measure only the first"
        )
        yield Diagnostic("duplicate-id", message, "give each a `name` of its own", at)


def _selection_faults(gate: Gate, suite: Suite, at: Location | None) -> Iterator[Diagnostic]:
    tasks, judge = suite.tasks.values(), gate.measure.judge
    lanes = dict.fromkeys(task.lane for task in tasks if task.lane)
    if gate.lane is not None and gate.lane not in lanes:
        yield Diagnostic(
            "unknown-lane", f"no task is in the lane `{gate.lane}`", suggest(gate.lane, lanes, "lanes"), at
        )
    elif tasks and not any(task.is_selected_by(gate) for task in tasks):
        mend = "change its `split`, `lane`, `tags` or `part`: a task must match each"
        yield Diagnostic("empty-gate", f"the gate `{gate.name}` selects no task", mend, at)
    elif judge in suite.judges and not any(judge in task.judges for task in tasks):
        mend = f"add `judges: [{judge}]` to the tasks that it should see"
        yield Diagnostic("empty-gate", f"no task has the judge of the gate `{gate.name}`", mend, at)


def holdout_leaks(tasks: Iterable[Task]) -> Iterator[Diagnostic]:
    """Holdout tasks whose question can be read among the others."""
    asked = [task for task in tasks if task.prompt.strip()]
    holdout = [task for task in asked if task.split == "holdout"]
    dev = {_question(task): task for task in asked if task.split == "dev"} if holdout else {}
    unsealed = {_question(task): task for task in holdout if not task.sealed} | dev
    for task in holdout:
        others = unsealed if task.sealed else dev
        if twin := others.get(_question(task)):
            # Naming the open twin would give the sealed prompt away.
            which = "an open task" if task.sealed else f"the open task `{twin.id}`"
            message = f"the holdout task `{task.id}` has the same prompt as {which}"
            at = task.origin.entry if task.sealed else task.origin.task
            mend = "remove one of them, or `exclude` the holdout task"
            yield Diagnostic("holdout-leak", message, mend, at, task=task.id, cause=task.origin.entry)


def _question(task: Task) -> tuple[object, ...]:
    words = " ".join(task.prompt.casefold().split())
    return words, frozenset(task.choices), to_json([task.vars, task.setting], sort_keys=True), task.workspace
