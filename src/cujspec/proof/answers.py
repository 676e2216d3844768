"""Faults in the expected answers that show only beside other tasks'. Each check is one pass."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cujspec.data import Data, as_text, to_json
from cujspec.diagnostics import PAIR, Diagnostic, Severity
from cujspec.graders.base import Grader
from cujspec.graders.looser import as_number_format
from cujspec.graders.numerals.notation import PLAIN, Notation, notation_of
from cujspec.graders.numerals.scan import Number, as_fraction, read_number
from cujspec.options import Fault, dump
from cujspec.proof import messages
from cujspec.proof.inputs import part_at, starts_program, whole_reply_parts
from cujspec.proof.trials import Bench
from cujspec.spec.model import Task
from cujspec.wording import quote

# What a task holds that its model never sees.
_UNSEEN = ("id", "lane", "split", "tags", "expected", "aliases", "fixtures", "grader", "judges", "waive")
_CONTINENTAL = Notation(",", ".")
_ENOUGH_TO_TELL = 3
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)
_NAMES_OF_ANSWERS = (
    "answer",
    "answers",
    "expected",
    "gold",
    "label",
    "output",
    "reference",
    "solution",
    "target",
)
_MOST_ALIASES = 100


def conflicting_tasks(benches: Sequence[Bench]) -> Iterator[Diagnostic]:
    """Tasks that ask the same, are graded alike, and reject each other's right answer."""
    by_prompt: dict[str, list[Bench]] = {}
    for bench in benches:
        if bench.task.prompt.strip() and "data" not in bench.task.waivers:
            by_prompt.setdefault(bench.task.prompt.strip(), []).append(bench)
    for alike in by_prompt.values():
        by_question: dict[tuple[str, object], list[Bench]] = {}
        for bench in alike if len(alike) > 1 else ():
            if _has_one_answer(bench.grader):
                asked = dump(bench.task, hashed_only=True, without=("prompt", *_UNSEEN))
                by_question.setdefault(
                    (to_json(asked, sort_keys=True), way_of_grading(bench.grader)), []
                ).append(bench)
        for first, *others in by_question.values():
            for other in others:
                if _rejects(first, other) and _rejects(other, first):
                    yield _conflict(other.task, first.task, is_pair=len(others) == 1)


def _has_one_answer(grader: Grader) -> bool:
    """One reply can satisfy two graders that only search it."""
    return not starts_program(grader) and not any(part.searches(dump(part)) for part in grader.walk())


def way_of_grading(grader: Grader) -> str:
    """All that says what is graded. A tolerance often differs from row to row with the answer."""
    return to_json(
        dump(grader, hashed_only=True, without=("expected", "tolerance", "fixtures")), sort_keys=True
    )


def _rejects(bench: Bench, other: Bench) -> bool:
    if bench.task.reference == other.task.reference or other.grader.runs_code:
        return False
    golds = []
    for probe in islice(other.grader.probes(other.task), _MOST_ALIASES):
        if probe.kind != "gold":
            break
        golds.append(probe)
    return bool(golds) and all(bench.run(gold).verdict.status == "incorrect" for gold in golds)


def _conflict(task: Task, first: Task, *, is_pair: bool) -> Diagnostic:
    # A dataset's rows often stand for more than their text, such as an image that the agent finds by id.
    # So does a prompt that many tasks share.
    is_slip = is_pair and not (task.origin.columns or first.origin.columns)
    if first.sealed and not task.sealed:
        task, first = first, task  # Only a diagnostic about a sealed task is redacted.
    message = (
        f"the task `{first.id}` asks the same, and expects {quote(first.reference, 60)} "
        f"where this one expects {quote(task.reference, 60)}"
    )
    mend = (
        "correct or `exclude` one; if the agent can tell them apart, put what differs in `vars`, "
        "or waive: {data: REASON}"
    )
    severity: Severity = "error" if is_slip else "warning"
    places = " and ".join(f"`{each.id}` at {each.origin.task or each.origin.entry}" for each in (first, task))
    return messages.about(
        task, Diagnostic("conflicting-tasks", message, mend, None, severity, details=((PAIR, places),))
    )


def stray_rows(tasks: Iterable[Task]) -> Iterator[Diagnostic]:
    """Rows of a dataset that are unlike its others, and are most likely no task."""
    entries: dict[object, list[Task]] = {}
    for task in tasks:
        if task.origin.columns and "data" not in task.waivers:
            entries.setdefault(task.origin.entry, []).append(task)

    def stray(task: Task, message: str, mend: str, *, warning: bool = True) -> Diagnostic:
        mend += "; if it is a task, waive: {data: REASON}"
        return messages.advice(task, Fault(None, message, mend, "stray-row", warning=warning))

    for rows in entries.values():
        if _ends_in_total(rows):
            yield stray(rows.pop(), "this row is the total of those above it", "remove it", warning=False)
        some_ask = any(task.prompt.strip() for task in rows)
        for task in rows:
            if some_ask and not (task.prompt.strip() or task.turns):
                yield stray(task, "this row has no prompt, and others have", "fill it in, or remove the row")
            elif _is_header(task):
                message = f"this row expects {quote(task.expected)}, so it may be the table's header"
                yield stray(task, message, "remove `columns`, and use the header's names in templates")


def _ends_in_total(rows: list[Task]) -> bool:
    if len(rows) < 3 or not any(_TOTAL.fullmatch(each.strip()) for each in (rows[-1].id, rows[-1].prompt)):
        return False
    numbers = (read_number(as_text(task.expected)) for task in rows)
    *parts, total = (number and as_fraction(number) for number in numbers)
    return total == sum(filter(None, parts))


def _is_header(task: Task) -> bool:
    at = task.origin.task
    is_first = at is not None and at.row == 1 and "columns" in task.origin.written
    return is_first and as_text(task.expected).strip().casefold() in _NAMES_OF_ANSWERS


class _Reading(NamedTuple):
    """An expected number, as the grader's locale reads it and as one with the other decimal mark does."""

    task: Task
    typed: str
    ours: Number | None
    theirs: Number | None


def locale_mismatches(tasks: Iterable[Task]) -> Iterator[Diagnostic]:
    """Numbers such as 276,000 in a column whose others show that it is not written in the grader's locale."""
    columns: dict[tuple[object, tuple[int, ...], str | None], list[_Reading]] = {}
    for task in tasks:
        if task.grader is None:
            continue
        for path, _ in whole_reply_parts(task.grader):
            part, case = part_at(task.grader, task, path)
            typed: Data = part.own_case(case).expected
            if as_number_format(part) and isinstance(typed, str) and ("," in typed or "." in typed):
                locale: str | None = getattr(part, "locale", None)
                ours = notation_of(locale)
                theirs = _CONTINENTAL if ours.decimal == "." else PLAIN
                bare = typed.strip(" $€£%")
                reading = _Reading(task, typed, read_number(bare, ours), read_number(bare, theirs))
                column = task.origin.entry if task.origin.columns else task.origin.grader
                columns.setdefault((column, path, locale), []).append(reading)
    for (_, _, locale), readings in columns.items():
        yield from _mismatches(readings, locale)


def _mismatches(readings: list[_Reading], locale: str | None) -> Iterator[Diagnostic]:
    only_ours = any(each.ours is not None and each.theirs is None for each in readings)
    only_theirs = next((each for each in readings if each.ours is None and each.theirs is not None), None)
    doubtful = [
        each for each in readings if None not in (each.ours, each.theirs) and each.ours != each.theirs
    ]
    if only_theirs is None:
        if only_ours or notation_of(locale).decimal == ".":
            return
        # Left with no witness, a decimal comma before exactly three digits is most likely a group's.
        doubtful = [each for each in doubtful if "," in each.typed]
    is_plain = (
        bool(only_theirs)
        or any(",000" in each.typed for each in doubtful)
        or len(doubtful) >= _ENOUGH_TO_TELL
    )
    read_by = f"`locale: {locale}`" if locale else "a grader with no `locale`"
    why = "no other answer has a decimal comma"
    if only_theirs is not None:
        why = "other answers use the other decimal mark"
    for each in doubtful:
        if "data" not in each.task.waivers:
            fault = Fault(
                None,
                f"{read_by} reads the expected answer {quote(each.typed)} as {float(each.ours or 0):.15g}, "
                f"but it may mean {float(each.theirs or 0):.15g}: {why}",
                "write the answers as `locale` does, as with expected: \"{{ answer | replace(',', '') }}\"; "
                "change `locale`; or waive: {data: REASON}",
                "locale-mismatch",
                warning=only_ours or not is_plain,
            )
            yield messages.advice(each.task, fault)
