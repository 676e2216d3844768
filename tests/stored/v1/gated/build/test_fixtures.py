"""Every fixture and probe that the grader was proven on, built by cujspec. Run it with pytest.

The inputs and their verdicts are fixed in fixtures.jsonl, so this suite shows whether another
machine, or a later cujspec, still grades them the same way.
"""

import runpy
from pathlib import Path

import pytest

GRADER = runpy.run_path(str(Path(__file__).with_name("grader.py")))
FIXTURES = GRADER["BUILD"].fixtures()


@pytest.mark.parametrize("fixtures", FIXTURES, ids=[each.name for each in FIXTURES])
def test_right_answers_pass_and_wrong_ones_fail(fixtures):
    if fixtures.needs_key:
        pytest.skip("the task is sealed: set CUJSPEC_KEY")
    assert fixtures.faults(GRADER["grade"]) == []
