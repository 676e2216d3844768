"""What each part of a task's grader expects, and what a stored verdict says of it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cujspec.data import Data, to_json
from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.options import dump

# Options that are no part of what a reply must do, or that are shown elsewhere.
_UNSHOWN = ("name", "description", "expected", "fixtures", "waive", "depends", "folder", "frame", "pinned")


class Part(NamedTuple):
    name: str  # With those of the parts that it lies in. Blank for a grader that has no parts.
    grader: Grader
    expected: Data


class Outcome(NamedTuple):
    status: str  # correct, incorrect, or blank where the record does not say.
    why: str = ""


def parts_of(grader: Grader, case: Case, name: str = "") -> Iterator[Part]:
    case = grader.own_case(case)
    if grader.hands_on_verdict:
        yield from parts_of(grader.parts()[0], case, name)
    elif _is_opened(grader):
        for inner, part in zip(grader.part_names(), grader.parts(), strict=True):
            yield from parts_of(part, case, f"{name} › {inner}" if name else inner)
    else:
        yield Part(name, grader, case.expected)


def outcomes_of(grader: Grader, whole: Outcome, known: Mapping[str, bool]) -> Iterator[Outcome]:
    """One for each of `parts_of`. A record holds the parts' explanations joined, each after its name."""
    if grader.hands_on_verdict:
        yield from outcomes_of(grader.parts()[0], whole, {})
        return
    if not _is_opened(grader):
        yield whole
        return
    names = grader.part_names()
    faults = _split(whole.why, [name for name in names if not known.get(name)])
    for name, part in zip(names, grader.parts(), strict=True):
        status = ""
        if known.get(name) or (whole.status == "correct" and grader.needs_every_part):
            status = "correct"
        elif name in known or (name in faults and whole.status == "incorrect"):
            status = "incorrect"
        yield from outcomes_of(part, Outcome(status, faults.get(name, "")), {})


def _is_opened(grader: Grader) -> bool:
    return grader.combines and not grader.negates


def _split(explanation: str, names: Sequence[str]) -> dict[str, str]:
    text, starts, at = f"; {explanation}", {}, 0
    for name in names:
        if (found := text.find(f"; {name}: ", at)) >= 0:
            starts[name], at = found, found + 1
    ends = [*starts.values(), len(text)][1:]
    return {
        name: text[start + len(name) + 4 : end]
        for (name, start), end in zip(starts.items(), ends, strict=True)
    }


def expected_text(part: Part) -> str:
    if not part.grader.negates:
        return part.grader.for_reader(part.expected)
    (inner,) = part.grader.parts()
    forbidden = inner.for_reader(part.expected if inner.expected is None else inner.expected)
    return forbidden and f"not: {forbidden}"


def rule_text(grader: Grader) -> str:
    """Its options, one a line."""
    options = dump(grader, without=_UNSHOWN)
    lines = (
        f"{key}: {value if isinstance(value, str) else to_json(value, ascii_only=False)}"
        for key, value in options.items()
    )
    return "\n".join(lines)
