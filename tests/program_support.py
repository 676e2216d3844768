"""Helpers for testing graders that run code."""

from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.registry import build_grader


def grading(options, **task):
    """A function from an output to its verdict."""
    check = build_grader(options).bind(Case(**task))
    return lambda output: run_check(check, output)


def failed_probes(options, **task):
    """The kinds of the grader's own probes that get the wrong verdict, but for mere warnings."""
    grade, probes = grading(options, **task), list(build_grader(options).probes(Case(**task)))
    assert probes
    return {
        probe.kind
        for probe in probes
        if not probe.warning
        and grade(probe.output).status != ("correct" if probe.should_pass else "incorrect")
    }
