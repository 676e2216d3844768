"""What a judge is shown of a task and of an output, section by section."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from cujspec.data import Data, as_text
from cujspec.graders.output.source import printed
from cujspec.graders.output.transcript import read_transcript
from cujspec.spec.model import Task
from cujspec.workspaces.changes import as_diff, is_change, said

# Texts by section. A pair's second reply is kept apart, so that the two can change places.
Exhibit: TypeAlias = Mapping[str, str]


def task_exhibit(task: Task) -> Exhibit:
    expected = task.reference
    if task.workspace is not None and is_change(expected):
        expected = as_diff(task.root, task.workspace, expected)
    if not task.setting:
        return written_task(task.full_prompt, expected)
    asked = [*task.preamble, *({"role": "user", "content": text} for text in task.script if text)]
    return written_task("\n".join(map(as_text, asked)), expected)


def written_task(prompt: Data = "", expected: Data = "") -> Exhibit:
    return {"prompt": as_text(prompt), "expected": as_text(expected)}


def output_exhibit(task: Task, output: Data) -> Exhibit:
    diff = "" if task.workspace is None else as_diff(task.root, task.workspace, output)
    return _reply(printed(output, task), diff)


def written_output(output: Data) -> Exhibit:
    """Of a fixture or a labelled example. These have no workspace, so one may be `{diff, output}`."""
    if isinstance(output, Mapping) and "diff" in output and output.keys() <= {"diff", "output"}:
        return _reply(output.get("output"), as_text(output["diff"]))
    return _reply(said(output), as_diff(Path(), None, output))


def _reply(output: Data, diff: str) -> Exhibit:
    transcript = read_transcript(output)
    if transcript is None:
        return {"output": as_text(output), "transcript": as_text(output), "diff": diff}
    # One line of JSON a message, so that no text can pose as another speaker's.
    lines = "\n".join(as_text(dict(each)) for each in transcript.entries)
    return {"output": transcript.final, "transcript": lines, "diff": diff}
