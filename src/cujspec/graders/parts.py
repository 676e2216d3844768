"""How the parts of a grader that are reported, and can be gated, by name did."""

from collections.abc import Mapping
from dataclasses import replace

from cujspec.graders.base import WHOLE, Grader, Place
from cujspec.verdict import Status, Verdict


def part_status(name: str, place: Place, status: Status, parts: Mapping[str, bool] | None) -> Status:
    """How a part did, from the whole grader's verdict. An output that failed before any part ran fails each."""
    if place == WHOLE or parts is None:
        return status
    if name not in parts:
        return "unscored" if status == "unscored" else "error"
    return "correct" if parts[name] else "incorrect"


def status_within(grader: Grader, verdict: Verdict, name: str) -> Status:
    """How a part of that name did, somewhere within a grader that gave this verdict."""
    while grader.hands_on_verdict:
        (grader,) = grader.parts()
        if grader.name == name:
            return verdict.status
    return part_status(name, "", verdict.status, verdict.parts)


def unnamed(grader: Grader) -> Grader:
    """The grader with no `name` on it or on any of its parts."""
    changes: dict[str, object] = {"name": None}
    if grader.combines:
        changes["of"] = tuple(map(unnamed, grader.parts()))
    return replace(grader, **changes)  # type: ignore[arg-type]
