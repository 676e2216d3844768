"""The changes between two suites, task by task, with those that tasks share told once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product
from typing import Self

from cujspec.data import Data
from cujspec.graders.base import WHOLE
from cujspec.graders.differences import grader_changes, negates_anywhere
from cujspec.lines import one_line
from cujspec.lock.diff.settings import about, setting_changes
from cujspec.lock.file import Lock
from cujspec.options.changes import (
    CHANGES,
    EFFECTS,
    TIGHTENS,
    WEAKENS,
    Change,
    Effect,
    Pair,
    Rule,
    apply,
    difference,
    files,
    items,
    members,
    moved,
    same,
    shown,
    undirected,
)
from cujspec.sealing import Key, keyed_digest
from cujspec.spec.hashing import suite_form
from cujspec.spec.model import Suite, Task
from cujspec.spec.plan import Gate
from cujspec.wording import count

_MARK_DIGITS = 10
_SHARED: Mapping[str, Rule] = {"grader": grader_changes, "files": files}


@dataclass(frozen=True)
class Side:
    """One of the two things compared. It holds no sealed text, so none can show."""

    hash: str
    form: Data
    sealed_tasks: Mapping[str, int]  # For the sealed files that were opened.
    sealed_marks: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_suite(cls, suite: Suite) -> Self:
        counts, marks = {}, {}
        if suite.key is not None:
            for entry in suite.sealed:
                counts[entry.file] = len(entry.task_ids)
                in_play = (suite.tasks[id_] for id_ in entry.task_ids if id_ in suite.tasks)
                marks[entry.file] = _marks_of(in_play, suite.key)
        return cls(suite.hash, suite_form(suite), counts, marks)

    @classmethod
    def of_lock(cls, lock: Lock) -> Self:
        return cls(lock.head.hash, lock.form, lock.head.sealed_tasks, lock.head.sealed_marks)


def changes_between(old: Side, new: Side) -> list[Change]:
    """Every change, those that weaken first."""
    tasks = _Tasks([*old.form.get("gates", {}).values(), *new.form.get("gates", {}).values()])
    by_task: dict[Change, list[str]] = {}
    for id_, change in _task_changes(old.form, new.form, tasks):
        by_task.setdefault(change, []).append(id_)
    changes = [
        *setting_changes(old.form, new.form),
        *_sealed_changes(old, new, tasks),
        *_part_changes(old.form, new.form),
        *(replace(change, tasks=tuple(ids)) for change, ids in by_task.items()),
    ]
    return sorted(changes, key=lambda change: EFFECTS.index(change.effect))


class _Tasks:
    """Compares tasks. A grader or a set of files that many share is compared once."""

    def __init__(self, gates: list[Data]) -> None:
        self.gates = gates
        self.known: dict[tuple[str, int, int], list[Change]] = {}

    def changes(self, old: Data, new: Data) -> Iterator[Change]:
        for name, rule in _SHARED.items():
            identity = (name, id(old.get(name)), id(new.get(name)))
            if identity not in self.known:
                self.known[identity] = apply(rule, Pair(name, old.get(name), new.get(name)))
            yield from self.known[identity]
        before, after = ({key: each[key] for key in each if key not in _SHARED} for each in (old, new))
        if not same(before, after):
            aliases = items(WEAKENS)
            if negates_anywhere(new.get("grader")):  # There a further answer may be one more that fails.
                aliases = undirected(aliases)
            rules = {"aliases": aliases, "lane": self._move, "split": self._move, "tags": self._move}
            yield from members(Pair("", before, after), Task, rules)

    def _move(self, pair: Pair) -> Iterator[Change]:
        """A task that leaves a gate's selection, or the holdout, is as good as dropped from it."""
        elsewhere = {**pair.before, pair.key: pair.new}
        left_a_gate = any(
            _selects(gate, pair.before) and not _selects(gate, elsewhere) for gate in self.gates
        )
        if left_a_gate or (pair.key == "split" and pair.old == "holdout"):
            yield moved(pair, WEAKENS)


def _selects(gate: Data, task: Mapping[str, Data]) -> bool:
    selection = Gate(name="", **{key: gate[key] for key in ("lane", "split", "tags") if key in gate})
    return selection.selects(task["lane"], task["split"], task["tags"])


def _part_changes(old: Data, new: Data) -> Iterator[Change]:
    """Where a gated name has come to stand for another part of a grader, or for none."""
    moves: dict[Change, list[str]] = {}
    for name, kind in product(old.get("parts", {}).keys() & new.get("parts", {}).keys(), ("tasks", "sealed")):
        before, after = (form["parts"][name].get(kind, {}) for form in (old, new))
        for key in sorted(
            (before.keys() | after.keys()) & old.get(kind, {}).keys() & new.get(kind, {}).keys()
        ):
            graders = [form[kind][key].get("entry", form[kind][key]).get("grader") for form in (old, new)]
            if move := _part_move(graders, before.get(key), after.get(key)):
                change = Change(move[0], f"part {name}", move[1])
                if kind == "sealed":
                    yield replace(change, subject=f"sealed {key}")
                else:
                    moves.setdefault(change, []).append(key)
    yield from sorted((replace(change, tasks=tuple(ids)) for change, ids in moves.items()), key=str)


def _part_move(graders: list[Data], before: str | None, after: str | None) -> tuple[Effect, str] | None:
    if after is None:
        return WEAKENS, "is gone, so its gate no longer covers the task"
    if before is None:
        return CHANGES, "is new, so its gate now covers the task"
    was, now = _parts_at(graders[0], before), _parts_at(graders[1], after)
    if same(was, now):
        return None if before == after else (CHANGES, "has moved within the grader")
    # A part that was only edited is told with its grader. One that is still there has lost its name.
    if before != after or any(_holds(graders[1], part) for part in difference(was, now)[0]):
        return WEAKENS, "now names another part of the grader"
    return None


def _parts_at(grader: Data, place: str) -> list[Data]:
    if place == WHOLE:
        return [grader]
    return [
        reduce(lambda at, step: at["of"][int(step) - 1], path.split("."), grader) for path in place.split()
    ]


def _holds(grader: Data, part: Data) -> bool:
    return same(grader, part) or any(_holds(each, part) for each in grader.get("of", ()))


def _task_changes(old: Data, new: Data, tasks: _Tasks) -> Iterator[tuple[str, Change]]:
    before, after = old.get("tasks", {}), new.get("tasks", {})
    was_out, is_out = old.get("exclude", {}), new.get("exclude", {})
    for id_ in sorted({*before, *after, *was_out, *is_out}):
        if id_ in before and id_ in after:
            yield from ((id_, change) for change in tasks.changes(before[id_], after[id_]))
        elif id_ in is_out and id_ not in was_out:
            yield id_, Change(WEAKENS, "", f"excluded: {shown(is_out[id_])}")
        elif id_ in is_out:
            reasons = Pair("exclusion's reason", was_out[id_], is_out[id_])
            if reasons.old != reasons.new:
                yield id_, moved(reasons, CHANGES)
        elif id_ in was_out:
            # The id may be a sealed task's, or its row may have gone with it.
            yield id_, Change(TIGHTENS if id_ in after else CHANGES, "", "no longer excluded")
        elif id_ in after:
            yield id_, Change(CHANGES, "", "added")
        else:
            yield id_, Change(WEAKENS, "", "removed")


def _sealed_changes(old: Side, new: Side, tasks: _Tasks) -> Iterator[Change]:
    sealed = Pair("", old.form.get("sealed"), new.form.get("sealed"))
    came = {name: each.new for name in sealed.names() if (each := sealed.at(name)).old is None}
    for name, before in (sealed.old or {}).items():
        subject = f"sealed {name}"
        moved_to = (other for other, entry in came.items() if entry["ciphertext"] == before["ciphertext"])
        now = name if name in (sealed.new or {}) else next(moved_to, None)
        if now is None:
            yield Change(WEAKENS, "", "removed", subject)
            continue
        after = sealed.new[now]
        if came.pop(now, None):
            yield Change(CHANGES, "", f"moved to {now}", subject)
        if before["ciphertext"] != after["ciphertext"]:
            lost = _marks_lost(old.sealed_marks.get(name), new.sealed_marks.get(now))
            effect, what = _resealed(old.sealed_tasks.get(name), new.sealed_tasks.get(now), lost)
            yield Change(effect, "", what, subject)
        if before["id"] != after["id"]:
            yield from about(subject, [moved(Pair("id", before["id"], after["id"]), CHANGES)])
        yield from about(subject, tasks.changes(before["entry"], after["entry"]))
    for name in came:
        yield Change(CHANGES, "", "added", f"sealed {name}")


def _marks_of(tasks: Iterable[Task], key: Key) -> str:
    """The key's fingerprint, then a mark of each task's question and answers.

    Marks tell a swapped sealed task from an added one. They are keyed, so nobody without the key can test a guess.
    """
    texts = (
        one_line([task.prompt, task.choices, task.expected, task.aliases, *task.setting]) for task in tasks
    )
    return " ".join([key.fingerprint, *sorted(keyed_digest(key, text)[:_MARK_DIGITS] for text in texts)])


def _marks_lost(old: str | None, new: str | None) -> int | None:
    """How many of the old tasks are not among the new. None unless one key marked both."""
    if not old or not new:
        return None
    (old_key, *before), (new_key, *after) = old.split(), new.split()
    if old_key == new_key:
        return (Counter(before) - Counter(after)).total()
    return None


def _resealed(had: int | None, has: int | None, lost: int | None) -> tuple[Effect, str]:
    """Nobody can review an edit to a sealed task, so one that is rewritten counts as removed."""
    if had is None or has is None:
        return CHANGES, "its content or its key is different; with the key, `cujspec diff` says more"
    sizes = f"has {count(has, 'task')}, and had {had:,}"
    if lost:
        return WEAKENS, f"{sizes}: {lost:,} removed or rewritten"
    if lost is None:
        effect: Effect = WEAKENS if has < had else CHANGES
        return effect, f"{sizes} under another key, so they cannot be compared"
    return CHANGES, f"{sizes}: every question and answer is kept"
