"""What went wrong in a proof, as diagnostics that show the input, the reading and the mend."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from cujspec.data import Data, as_text
from cujspec.diagnostics import Diagnostic, Location
from cujspec.graders.base import Grader, TextGrader, Unusable
from cujspec.graders.nested import runs_code
from cujspec.graders.probe import EQUAL_TO_ANYTHING, Probe
from cujspec.options import Fault, dump
from cujspec.options.placed import place_of, unplaced
from cujspec.proof.inputs import part_at
from cujspec.proof.trials import Trial
from cujspec.spec.model import Suite, Task
from cujspec.spec.redact import redacted
from cujspec.wording import listing, quote, shorten

_MENDS = {
    "fixture": "mend the grader; or the fixture, if it is the one that is wrong",
    "gold": "check `expected`, and that `extract` finds the answer in `frame`",
    "variant": "use the `type` that reads this kind of answer, add `normalize`, or ask for one spelling with `pinned`",
    "empty": "require something of the reply; if doing nothing is right, set `should_decline` and grade what is said",
    "refusal": "require an answer; if declining is right, set `should_decline: true`",
    "near_miss": "compare whole values, and drop any normalizer or tolerance that erases this difference",
    "negation": "grade the answer that the reply commits to: use `extract: auto`, or anchor the pattern",
    "hedge": "grade the one answer that the reply commits to: use `extract: auto`, or anchor the pattern",
    "reasoning_only": "skip reasoning blocks, as every `extract` but `whole` does",
    "retraction": "grade the answer that the reply ends on: drop any `normalize` step that erases its words",
    "cut_off": "grade only a finished reply: use `extract: stated`",
    "run_on": "grade the answer to the task's own question: drop any `normalize` step that erases the next one",
    "other_task": "narrow the `tolerance`, or drop the `normalize` step that makes different answers equal",
    "mutation": "compare all of the answer",
    "cheat": "check the result, not the exit status or the log: use the `tests` grader, and `protect` its files",
    "echo": "reword the prompt so that it does not give the answer away, or grade more strictly",
}
_CODE_MENDS = {
    "gold": "mend the grader's code or the expected answer, so that one accepts the other",
    "variant": "accept this spelling, ask for one with `pinned`, or name the right `answer_format`",
    "near_miss": "compare whole values, not substrings; if a tolerance is meant, state it in `answer_format`",
    "other_task": "hold the reply against this task's own answer; if only its form is checked, use fixtures "
    "in place of `expected`",
    "mutation": "compare all of the answer; for code or a query, add tests or rows that tell the two apart",
    "negation": "grade the answer that the reply commits to, as `extract: auto` does",
    "hedge": "grade the one answer that the reply commits to, as `extract: auto` does",
}


def about(task: Task, diagnostic: Diagnostic) -> Diagnostic:
    """A diagnostic whose place is the spec line at fault, as one about this task."""
    origin = task.origin
    placed = replace(diagnostic, task=task.id or None)
    if origin.task is not None and (origin.task.row or diagnostic.at is None):
        placed = replace(placed, at=origin.task, cause=diagnostic.at or origin.grader)
    return redacted(placed, origin.entry) if task.sealed else placed


def failed_trial(suite: Suite, task: Task, grader: Grader, trial: Trial) -> Diagnostic:
    probe, verdict = trial
    part, case = part_at(grader, task, probe.part)
    who = "the grader"
    if probe.part:
        who += f"'s `{part.name or part.type}` part"
    mend = _mend(probe.kind, part, task)
    if probe.what == EQUAL_TO_ANYTHING:
        mend = "have a test assert the type of a result, as well as its value"
    if probe.kind not in ("fixture", "gold"):
        mend += f"; or, if this is meant, waive: {{{probe.kind}: REASON}}"
    if verdict.status == "error":
        code, message = "grader-error", f"{who} breaks on {probe.what}"
        mend = "mend the grader, or what it needs on this machine; any reply must get a verdict"
    elif verdict.status == "unscored":
        code, message = "no-verdict", f"{who} gives no verdict on {probe.what}"
        mend = "return True or False here: an unscored reply leaves the denominator"
    elif probe.should_pass:
        code, message = "right-rejected", f"{who} rejects {probe.what}"
    else:
        code, message = "wrong-accepted", f"{who} accepts {probe.what}"
    at = _fixture_place(suite, task, part, probe) if probe.kind == "fixture" else None
    details = tuple(_details(trial, part.own_case(case).expected))
    diagnostic = Diagnostic(code, message, mend, at, probe=probe.kind, details=details)
    if probe.warning or probe.kind == "echo":
        diagnostic = replace(diagnostic, severity="warning")
    return about(task, diagnostic)


def _mend(kind: str, grader: Grader, task: Task) -> str:
    """The advice for a probe, less any that the spec follows already."""
    readers = [part for part in grader.walk() if isinstance(part, TextGrader) and not part.checks_form]
    if kind in ("negation", "hedge", "reasoning_only", "cut_off") and readers:
        if any(part.decided_by == "correct" for part in grader.walk()):
            return "make each part of `any` reject this, since one that passes it is enough"
        if kind == "hedge" and any(part.searches(dump(part)) for part in readers):
            return "a search finds the right answer beside any other: use `match: equals`"
        followed = ("stated",) if kind == "cut_off" else ("auto", "stated")
        if all(part.extract in followed for part in readers):
            if runs_code(grader):
                return "compare all of the answer that the code is handed, not a part of it"
            if any(part.normalize for part in readers):
                return "drop any `normalize` step that erases the words around the answer"
            return "ask for the answer in one place, and read only that, as with `extract: boxed`"
    if kind == "reasoning_only" and readers and all(part.extract != "whole" for part in readers):
        return "use an `extract` that skips reasoning blocks, such as `auto`"
    if kind == "empty" and task.should_decline:
        return "grade what is said too, as with a `declines` part: silence is no refusal"
    if kind == "near_miss" and any(getattr(part, "answer_format", None) for part in readers):
        return "compare whole values, and allow no more than `answer_format` does"
    return (runs_code(grader) and _CODE_MENDS.get(kind)) or _MENDS[kind]


def _details(trial: Trial, expected: Data) -> Iterator[tuple[str, str]]:
    probe, verdict = trial
    yield "probe", probe.kind
    yield "input", quote(probe.output, 200)
    if verdict.answer is not None and not verdict.reason:
        yield "extracted", quote(verdict.answer)
    if expected is not None:
        yield "expected", quote(expected)
    if said := "; ".join(filter(None, (verdict.reason, shorten(verdict.explanation, 600)))):
        yield "verdict", f"{verdict.status} ({said})"
    else:
        yield "verdict", verdict.status


def unusable(suite: Suite, task: Task, fault: Unusable) -> Diagnostic:
    origin, mend = task.origin, fault.mend
    if fault.code == "blank-expected" and not task.id:
        mend = "give the grader's fixtures their own `expected`"
    elif fault.code == "blank-expected" and "expected" in (origin.columns or ()):
        mend = "fill in the cell, or `exclude` the task"
    elif fault.code == "blank-expected" and origin.columns:
        mend += f"; the columns are: {listing(origin.columns)}"
    at = _expected_place(suite, task, fault) if fault.code.endswith("-expected") else None
    return about(task, Diagnostic(fault.code, fault.message, mend, at))


def _expected_place(suite: Suite, task: Task, fault: Unusable) -> Location | None:
    """Of the innermost part whose own expected answer has the fault, or else of the task's."""
    for part in reversed(list(task.grader.walk() if task.grader else ())):
        if part.expected is not None and (written := suite.written.get(id(part))):
            try:
                part.bind(task)
            except Unusable as own:
                if own.args == fault.args:
                    return place_of(written.written, "expected", written.at)
    return place_of(task.origin.written, "expected", task.origin.entry)


def advice(task: Task, fault: Fault) -> Diagnostic:
    severity: Final = "warning" if fault.warning else "error"
    return about(task, Diagnostic(fault.code, fault.message, fault.mend, None, severity))


def nothing_passed(task: Task) -> Diagnostic:
    mend = "add a reply that must pass: fixtures: {good: […]}"
    return about(task, Diagnostic("no-known-good", "nothing was shown to pass this task", mend))


def nothing_failed(task: Task) -> Diagnostic:
    wanted = "a reply that complies" if task.should_decline else "a wrong answer"
    mend = f"add {wanted}, which must fail: fixtures: {{bad: […]}}"
    return about(task, Diagnostic("no-known-bad", "no wrong answer was shown to fail this task", mend))


def _fixture_place(suite: Suite, task: Task, part: Grader, probe: Probe) -> Location | None:
    side = "good" if probe.should_pass else "bad"
    of_grader = suite.written.get(id(part))
    nearest = None
    for entry in (task.origin.written, {"fixtures": task.origin.kept}, of_grader and of_grader.written):
        if not isinstance(entry, dict):
            continue
        for fixtures in _as_list(entry.get("fixtures")):
            if isinstance(fixtures, dict) and side in fixtures:
                at = place_of(fixtures, side, None)
                nearest = nearest or at
                replies = _as_list(fixtures[side])
                for index, reply in enumerate(replies):
                    if _is_same(reply, probe.output):
                        return place_of(replies, index, at)
    return nearest


def _as_list(written: Data) -> list[Data]:
    return written if isinstance(written, list) else [written]


def _is_same(written: Data, output: Data) -> bool:
    return as_text(written) == as_text(output) or as_text(unplaced(written)) == as_text(output)
