"""An output as a reader wants it: a transcript step by step, and a workspace's changes file by file."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cujspec.data import Data, as_text
from cujspec.errors import CujspecError
from cujspec.graders.output.transcript import own_words, read_transcript
from cujspec.spec.model import Task
from cujspec.wording import count, listing
from cujspec.workspaces.changes import BadChange, changed_files, file_diff, is_change, said, statements_of
from cujspec.workspaces.files import bytes_of, is_binary, text_of, with_lf
from cujspec.workspaces.listing import workspace_files
from cujspec.workspaces.options import Workspace


class Step(NamedTuple):
    kind: str  # text, system, user, assistant, call, result, failure, diff, file or note.
    title: str
    text: str = ""


class Layout:
    """It runs neither git nor a workspace's `setup`: a report is made from the run folder alone."""

    def __init__(self) -> None:
        self._names = cache(_starting_names)

    def steps(self, task: Task, output: Data) -> list[Step]:
        try:
            return [*_spoken(said(output)), *self._changes(task, output)]
        except BadChange:
            return [Step("text", "", as_text(output))]

    def _changes(self, task: Task, output: Data) -> Iterator[Step]:
        if said(output) is not output:
            yield from (Step("file", "SQL", statement) for statement in statements_of(output))
        if not is_change(output):
            return
        if output.get("patch"):
            yield Step("diff", "Patch", as_text(output["patch"]))
        yield from (self._file(task, name, text) for name, text in changed_files(output).items())
        if isinstance(left_out := output.get("left_out"), list):
            yield Step("note", f"Too large to keep: {listing(map(as_text, left_out))}")

    def _file(self, task: Task, name: str, text: str | None) -> Step:
        if text is None:
            return Step("file", f"{name} · deleted")
        if is_binary(text):
            return Step("file", f"{name} · binary, {count(len(bytes_of(text)), 'byte')}")
        old, what = None, "written"  # It may be new, or `setup` may have made it.
        if task.workspace and name in self._names(task.root, task.workspace):
            old, what = with_lf(text_of((task.root / task.workspace.path / name).read_bytes())), "changed"
        if old is not None and is_binary(old):
            old, what = None, "written over a binary file"
        lines = list(file_diff(name, old, with_lf(text)))[1:]  # The title names the file.
        return Step("diff", f"{name} · {what if lines or old is None else 'unchanged'}", "".join(lines))


def _starting_names(root: Path, workspace: Workspace) -> frozenset[str]:
    try:
        return frozenset(workspace_files(root, workspace))
    except (OSError, CujspecError):
        return frozenset()


def _spoken(output: Data) -> Iterator[Step]:
    transcript = read_transcript(output)
    # Text that only poses as a conversation must not be drawn as one.
    if transcript is None or not transcript.messages or (transcript.by_model and not transcript.calls):
        if text := as_text(own_words(output)):
            yield Step("text", "", text)
        return
    turn = 0
    for message in transcript.messages:
        if message.role == "user":
            turn += 1
            yield Step("user", f"User · turn {turn}", message.text)
        elif message.text.strip():
            yield Step(message.role, message.role.capitalize(), message.text)
        for call in message.calls:
            yield Step("call", f"Call · {call.name or call.fault}", as_text(call.arguments))
            if call.is_error:
                yield Step("failure", "Error", call.result or "")
            elif call.result is not None:
                yield Step("result", "Result", call.result)
    if transcript.by_model or transcript.unread_text or transcript.unread_calls:
        yield Step("file", "As stored", as_text(own_words(output)))
