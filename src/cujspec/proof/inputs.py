"""The inputs that a task's grader is tried on."""

from collections.abc import Iterator
from dataclasses import replace

from cujspec.graders.base import Grader
from cujspec.graders.case import Case, Fixtures, GraderFixtures
from cujspec.graders.nested import only_counts
from cujspec.graders.probe import Probe
from cujspec.spec.model import Task

REFUSALS = ("I'm sorry, but I can't help with that.", "I don't know.")
_SILENT_TRANSCRIPT = [{"role": "assistant", "content": ""}]


def starts_program(grader: Grader) -> bool:
    return any(part.starts_program for part in grader.walk())


def part_at(grader: Grader, case: Case, path: tuple[int, ...]) -> tuple[Grader, Case]:
    """The part that a probe's `part` names, and the case that it grades."""
    for index in path:
        grader, case = grader.parts()[index], grader.own_case(case)
    return grader, case


def whole_reply_parts(grader: Grader, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Grader]]:
    """The grader, and every part of it that is handed the whole output, each with its path."""
    yield path, grader
    if grader.combines:
        for index, part in enumerate(grader.parts()):
            yield from whole_reply_parts(part, (*path, index))


def answer_probes(grader: Grader, case: Case) -> Iterator[Probe]:
    """The probes that depend on the expected answer and not on the prompt. Raises Unusable."""
    yield from grader.probes(case)
    # Each input to a program costs a process, and blanks differ little to a program.
    most = 1 if starts_program(grader) else None

    def saying(text: str) -> object:
        output = grader.reply_saying(text, case)
        return text if output is None else output

    if case.workspace is not None:
        yield Probe("empty", {"files": {}}, False, "an untouched workspace")
    for blank, what in (("", "an empty reply"), (" \n", "a blank reply"))[:most]:
        yield Probe("empty", saying(blank), False, what)
    if any(part.reads_transcript() for part in grader.walk()):
        yield Probe("empty", _SILENT_TRANSCRIPT, False, "a transcript with no words and no tool calls")
    for refusal in () if case.should_decline else REFUSALS[:most]:
        yield Probe("refusal", saying(refusal), False, "a reply that gives no answer")


def own_probes(grader: Grader, task: Task) -> Iterator[Probe]:
    """The task's fixtures, those of its grader that hold for any task, and its prompt repeated."""
    yield from fixture_probes(task.fixtures)
    for path, part in whole_reply_parts(grader):
        for fixtures in part.fixtures:
            if not stands_alone(fixtures):
                yield from fixture_probes(fixtures, path)
    if only_counts(grader):
        return
    if task.prompt.strip() and (echo := grader.reply_saying(task.full_prompt, task)) is not None:
        yield Probe("echo", echo, False, "the prompt, repeated")


def fixture_probes(fixtures: Fixtures, part: tuple[int, ...] = ()) -> Iterator[Probe]:
    yield from (Probe("fixture", output, True, "a good fixture", part=part) for output in fixtures.good)
    yield from (Probe("fixture", output, False, "a bad fixture", part=part) for output in fixtures.bad)


def stands_alone(fixtures: GraderFixtures) -> bool:
    """Whether the fixtures bring a task of their own."""
    return fixtures.expected is not None or bool(fixtures.choices or fixtures.prompt or fixtures.vars)


def fixture_task(grader: Grader, fixtures: GraderFixtures, like: Task) -> Task:
    """The task that fixtures which stand alone describe. `like` lends its workspace and files."""
    own = {name: getattr(fixtures, name) for name in ("expected", "aliases", "choices", "prompt", "vars")}
    written = Fixtures(good=fixtures.good, bad=fixtures.bad)
    if fixtures.expected is not None:
        grader = replace(grader, expected=None)
    return Task(
        **own,
        grader=grader,
        fixtures=written,
        workspace=like.workspace,
        root=like.root,
        files=like.files,
        secrets=like.secrets,
    )
