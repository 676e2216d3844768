"""The results that the page lists, as JSON that is safe inside a script element."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cujspec.analysis.summary import Summary
from cujspec.analysis.usage import amount
from cujspec.data import Data, as_text
from cujspec.graders.parts import part_status
from cujspec.report.page.outputs import Layout, Step
from cujspec.report.page.parts import (
    Outcome,
    Part,
    expected_text,
    outcomes_of,
    parts_of,
    rule_text,
)
from cujspec.report.rows import Row, expected_of, plain
from cujspec.spec.hashing import digest
from cujspec.spec.model import Task
from cujspec.wording import count, shorten
from cujspec.workspaces.changes import is_change

# A browser has to hold the whole page, so the more results there are, the more each text is cut.
_MOST_RESULTS = 210_000
_FEWEST_PASSES = 10_000  # Failures come first for the rest of the room.
_CHARACTERS = {"failures": 30_000_000, "passes": 10_000_000, "tasks": 10_000_000}
_NARROWEST, _WIDEST = 200, 50_000
_NARROWEST_STEP = 60
_MOST_NAMES = 50
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


def results_json(summary: Summary, rows: Iterable[Row]) -> Iterator[str]:
    """Pieces of one object. Its `rows` refer to its `tasks` by position, and they to its `rules`."""
    floor, facts = summary.floor, summary.facts
    judged = sum(sum(judge.counts) - judge.counts.passed for judge in summary.judges.values())
    failures = floor.cells - floor.correct + summary.judged_only * summary.epochs + judged
    room = {"failures": _MOST_RESULTS - _FEWEST_PASSES}
    room["passes"] = _MOST_RESULTS - min(failures, room["failures"])
    widths = {
        kind: _width(kind, min(number, room[kind]))
        for kind, number in (("failures", failures), ("passes", floor.correct))
    }
    layout = Layout()
    tasks: dict[str, tuple[int, list[Part]]] = {}
    seen: Counter[str] = Counter()
    comma = ""
    yield '{"rows":['
    for row in rows:
        judgements = _judgements(summary, row)
        standing = _standing(row, judgements)
        kind = "passes" if standing in ("correct", "judge passed") else "failures"
        seen[kind] += 1
        if seen[kind] > room[kind]:
            continue
        task, record = row
        if task.id not in tasks:
            tasks[task.id] = len(tasks), _parts(task)
        (position, parts), width = tasks[task.id], widths[kind]
        answer, more = _by_part(row, parts, width // 4)
        more |= _beside(summary, row)
        steps = layout.steps(task, record.get("output"))
        if sum(len(step.text) for step in steps) > width:
            more["shortened"] = 1
        if judgements:
            more["judges"] = [
                [plain(name), status, _cut(why, width // 4)] for name, status, why in judgements
            ]
        members = [
            position,
            record["epoch"],
            standing,
            _cut(record.get("reason") or record.get("failure_mode"), 0),
            record.get("basis") or "",
            _cut(answer, width // 4),
            _cut(record.get("explanation"), width // 4),
            _fitted(steps, width),
        ]
        yield comma + _embedded([*members, more] if more else members)
        comma = ",\n"
    yield '],"tasks":['
    rules: dict[str, int] = {}
    known: dict[int, int] = {}  # A dataset's tasks share one grader.
    for task_id, (position, parts) in tasks.items():
        for part in parts:
            if id(part.grader) not in known:
                known[id(part.grader)] = rules.setdefault(_cut(rule_text(part.grader), 2000), len(rules))
        members = _task(summary.suite.tasks[task_id], parts, known, layout, _width("tasks", len(tasks)))
        yield (",\n" if position else "") + _embedded(members)
    rest = {
        "rules": list(rules),
        "epochs": summary.epochs,
        "unlisted": {kind: max(0, seen[kind] - room[kind]) for kind in room},
        "name": plain(summary.suite.name),
        "path": plain(facts.path),
        # Marks are kept under this, so that those of one run never show on another.
        "run": digest([summary.suite.hash, facts.started_at, facts.outputs or facts.path]),
    }
    yield f"],{_embedded(rest)[1:]}"


def _parts(task: Task) -> list[Part]:
    return list(parts_of(task.grader, task)) if task.grader else []


def _expected(task: Task, part: Part, layout: Layout) -> str:
    if is_change(part.expected):
        return "\n".join(f"{step.title}\n{step.text}".strip() for step in layout.steps(task, part.expected))
    if isinstance(part.expected, str) and not part.name and expected_text(part) == part.expected:
        return expected_of(task)
    return expected_text(part)


def _task(
    task: Task, parts: Sequence[Part], rules: Mapping[int, int], layout: Layout, width: int
) -> list[Data]:
    described = [
        [plain(part.name), _cut(_expected(task, part, layout), width // 2), rules[id(part.grader)]]
        for part in parts
    ]
    members: list[Data] = [
        plain(task.id),
        plain(task.lane),
        _cut("\n\n".join(task.script), width),
        described or [["", _cut(expected_of(task), width // 2), None]],
    ]
    more: dict[str, Data] = {
        "aliases": [_cut(alias, width // 8) for alias in task.aliases[:20]],
        "tags": [plain(tag) for tag in task.tags],
        # A label must name the task exactly, whatever had to be spelt out to show it.
        "exact": plain(task.id) != task.id and json.dumps(task.id),
    }
    more = {key: value for key, value in more.items() if value}
    return [*members, more] if more else members


def _judgements(summary: Summary, row: Row) -> list[tuple[str, str, str]]:
    """Each judge that has begun and that the output reached, with its result and why."""
    task, record = row
    if not task.judges or row.status != ("correct" if task.grader else "unscored"):
        return []
    judges = ((name, summary.judges.get(name)) for name in task.judges)
    return [
        (name, *judge.listed.get((task.id, record["epoch"]), ("missing", "")))
        for name, judge in judges
        if judge and judge.begun
    ]


def _standing(row: Row, judgements: Sequence[tuple[str, str, str]]) -> str:
    """The grader's status, unless a judge has more to say."""
    statuses = {status for _, status, _ in judgements}
    if "failed" in statuses:
        return "judge failed"
    if statuses - {"passed"}:
        return "not judged"
    return "judge passed" if statuses and not row.task.grader else row.status


def _by_part(row: Row, parts: Sequence[Part], width: int) -> tuple[str, dict[str, Data]]:
    """The answer that was read, and what the record says of the grader's parts."""
    task, record = row
    answer, known = as_text(record.get("answer")), record.get("parts")
    more: dict[str, Data] = {}
    lead = 0
    if task.grader and parts[0].name:
        whole = Outcome(row.status, as_text(record.get("explanation")))
        outcomes = list(outcomes_of(task.grader, whole, known or {}))
        # The stored answer is that of the first part that went as the whole did.
        lead = next((at for at, each in enumerate(outcomes) if each.status == row.status), 0)
        more = {"outcomes": [[status, _cut(why, width)] for status, why in outcomes], "lead": lead}
    if row.status == "incorrect" and (known or task.parts):
        wrong = [name for name, right in (known or {}).items() if not right]
        wrong += (
            name
            for name, place in task.parts.items()
            if part_status(name, place, "incorrect", known) == "incorrect"
        )
        more["wrong"] = [_cut(name, 0) for name in dict.fromkeys(wrong)][:_MOST_NAMES]
    shown = parts and answer and parts[lead].grader.for_reader(answer)
    return shown or answer, more


def _beside(summary: Summary, row: Row) -> dict[str, Data]:
    """What is known of a result beside its verdict."""
    task, record = row
    more: dict[str, Data] = {}
    figures = [
        f"{name} {amount(float(record[name]), '')}" for name in summary.usage if record.get(name) is not None
    ]
    if record.get("score") not in (None, 0, 1):
        figures.insert(0, f"score {float(record['score']):.3g}")
    if figures:
        more["figures"] = figures
    labels, cell = summary.facts.labels, (task.id, record["epoch"])
    if labels and (good := labels.good.get(cell, labels.picked.get(cell))) is not None:
        more["label"] = "good" if good else "bad"
    return more


def _fitted(steps: Sequence[Step], width: int) -> Data:
    """A text, or steps that share the width: the longest are cut first, and then the middle ones left out."""
    if len(steps) == 1 and steps[0].kind == "text":
        return _cut(steps[0].text, width)
    half = max(2, width // _NARROWEST_STEP // 2)
    if len(steps) > 2 * half + 1:
        gap = Step("note", f"{count(len(steps) - 2 * half, 'step')} left out")
        steps = [*steps[:half], gap, *steps[-half:]]
    most = width
    for left, length in zip(range(len(steps), 0, -1), sorted(len(step.text) for step in steps), strict=True):
        most = max(_NARROWEST_STEP, width // left)
        if length > most:
            break
        width -= length
    return [[kind, _cut(title, 0), plain(shorten(text, most))] for kind, title, text in steps] or ""


def _width(kind: str, number: int) -> int:
    return max(_NARROWEST, min(_WIDEST, _CHARACTERS[kind] // max(1, number)))


def _cut(value: Data, width: int) -> str:
    if value is None or value == "":
        return ""
    text = shorten(as_text(value), max(_NARROWEST, width))
    return text if text.isascii() and text.isprintable() else plain(text)


def _embedded(value: Data) -> str:
    """With no "<", nothing can close the element or open a comment in it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")
