"""Outputs that must pass. Running one again tells a broken machine from a wrong answer."""

from collections.abc import Iterable, Iterator
from itertools import islice

from cujspec.data import Data, as_text, is_blank
from cujspec.graders.base import TextGrader
from cujspec.graders.case import Case
from cujspec.workspaces.changes import is_change


def expected_outputs(grader: TextGrader, case: Case) -> Iterator[Data]:
    """The expected answer and each alias, as outputs."""
    for answer in () if is_blank(case.expected) else (case.expected, *case.aliases):
        output = answer if is_change(answer) else grader.reply_saying(grader.framed(as_text(answer)), case)
        if output is not None:
            yield output


def known_good(grader: TextGrader, case: Case, golds: Iterable[Data]) -> list[Data]:
    """The expected answer, else the task's first good fixture, and then the grader's own.

    Inside `any` or `not`, the task's may rightly fail this grader, so its own is always offered.
    """
    own = [good for fixtures in grader.fixtures if fixtures.expected is None for good in fixtures.good]
    return [*(list(islice(golds, 1)) or case.fixtures.good[:1]), *own[:1]]
