"""A proven grader, built by cujspec. Do not edit it: change the spec, and compile again.

    from grader import grade
    grade("TASK-ID", "the model's reply").status

    python grader.py outputs.jsonl        # or on stdin; prints one verdict a line
"""

from pathlib import Path

import cujspec

NAME = 'gated'
HASH = 'a3fc145a2b81c21fb201e849865a8ea830e5bd644426db8b681da9799991b078'

BUILD = cujspec.open_build(Path(__file__).parent, HASH)


def grade(task_id: str, output: object) -> cujspec.Verdict:
    """The verdict on one output: text, JSON data, or a list of chat messages."""
    return BUILD.grade(task_id, output)


if __name__ == "__main__":
    raise SystemExit(BUILD.main())
