"""Grading replies, and running a grader's own probes, with no spec around it."""

import json
from functools import cache, partial

import pytest
from hypothesis import settings
from hypothesis import strategies as st

from cujspec.errors import SpecError
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.registry import build_grader

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)

_SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-1000, 10**20),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(max_size=6),
    st.sampled_from(["4", "4.0", "007", "or", "```", "}", "The answer is [1]", "<think>"]),
)
json_values = st.recursive(
    _SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
_SCRAPS = [*'{}[]()",:;\n-*\\$ \x00\ud800', "1", "a", " or ", " and ", "```", "Answer: ", "\\boxed{", "1. "]
scraps = st.lists(st.sampled_from([*_SCRAPS, '{"a": 1}', "[1]", "not ", "The x are "]), max_size=14).map(
    "".join
)


def grading(grader, **task):
    """A function from an output to its verdict."""
    return partial(run_check, build_grader(grader).bind(Case(**task)))


def grade(grader, expected, output, **task):
    return grading(grader, expected=expected, **task)(output)


def outcome(grader, expected, output, **task):
    """The reason of a verdict that has one, else its status."""
    verdict = grade(grader, expected, output, **task)
    return verdict.reason or verdict.status


def probes(grader, expected, **task):
    return list(build_grader(grader).probes(Case(expected=expected, **task)))


def failed_probes(grader, expected, *, graded_by=None, **task):
    """The probes that would fail a proof, when graded by the grader that made them or by another."""

    @cache
    def check_of(path):
        part, case = build_grader(graded_by or grader), Case(expected=expected, **task)
        for at in path:
            part, case = part.parts()[at], part.own_case(case)
        return part.bind(case)

    made = probes(grader, expected, **task)
    assert made
    return [
        probe
        for probe in made
        if not (probe.tentative or probe.warning)
        and run_check(check_of(probe.part), probe.output).status
        != ("correct" if probe.should_pass else "incorrect")
    ]


def failed_kinds(grader, expected, **task):
    return {probe.kind for probe in failed_probes(grader, expected, **task)}


def refusal_of(grader):
    with pytest.raises(SpecError) as raised:
        build_grader(grader)
    return [each.code for each in raised.value.diagnostics if each.severity == "error"]


def says(text):
    return {"role": "assistant", "content": text}


def calls(name, arguments, id="c"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    entry = {"id": id, "type": "function", "function": {"name": name, "arguments": text}}
    return {"role": "assistant", "content": None, "tool_calls": [entry]}


def returns(text, id="c"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def rows(table):
    """Each row is an expected answer and then replies, parted by `¦`. It may carry on in an indented line."""
    lines = table.strip().replace("\n    ¦", "¦").splitlines()
    return [[cell.strip().replace("↵", "\n") for cell in line.split("¦")] for line in lines]
