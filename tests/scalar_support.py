"""Grading one reply, and running a grader's own probes, with no spec around it."""

from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.registry import build_grader


def grade(grader, expected, output, **task):
    return run_check(build_grader(grader).bind(Case(expected=expected, **task)), output)


def failed_probes(grader, expected, **task):
    """The probes that get the wrong verdict, as (kind, output)."""
    built, case = build_grader(grader), Case(expected=expected, **task)
    check = built.bind(case)
    return [
        (probe.kind, probe.output)
        for probe in built.probes(case)
        if run_check(check, probe.output).status != ("correct" if probe.should_pass else "incorrect")
    ]
