"""A task's `system`, `prompt` and `turns` as they are written, into the form in which a task keeps them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cujspec.data import as_text, is_blank
from cujspec.diagnostics import Location
from cujspec.errors import InputError
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.conversation import ChatMessage, SimulatedUser, SystemFile
from cujspec.graders.script import Turn, joined
from cujspec.options.placed import PlacedDict
from cujspec.spec.document import beside, read_text
from cujspec.spec.model import Written
from cujspec.spec.scope import Scope

Fail = Callable[[str, str, str, str], None]  # A code, a message, a mend, and the key at fault.


def settle_conversation(values: dict[str, Any], entry: PlacedDict, scope: Scope, fail: Fail) -> None:
    """Afterwards `prompt` is the first thing asked, and `turns` are texts whose graders are in `grader`.

    In a sealed entry any value may still be a template, which is left as it is.
    """
    if values.get("turns"):
        _settle_turns(values, entry, scope, fail)
    elif isinstance(values.get("prompt"), tuple):
        _settle_messages(values, fail)
    if isinstance(system := values.get("system"), SystemFile):
        values["system"] = SystemFile(file=scope.from_root(beside(entry.places["system"], system.file)))
    user, scripted = values.get("user"), len(values.get("turns") or ()) or bool(values.get("prompt"))
    is_whole = isinstance(user, SimulatedUser) and not isinstance(values.get("turns"), str)
    if is_whole and user and isinstance(user.max_turns, int) and user.max_turns <= scripted:
        message = "the task's own messages use up `max_turns`, so the simulated user would never speak"
        fail("invalid-value", message, f"raise it above {scripted:d}, or remove `user`", "user")


def _settle_messages(values: dict[str, Any], fail: Fail) -> None:
    if not all(isinstance(each, ChatMessage) for each in values["prompt"]):
        return
    *history, last = values["prompt"] or [None]
    if last is None or last.role != "user" or not isinstance(last.content, str) or is_blank(last.content):
        message = "a list of messages must end with the user's, as text"
        fail("invalid-value", message, "end it with {role: user, content: …}", "prompt")
        values["prompt"] = ""
    else:
        values.update(prompt=last.content, history=tuple(history))


def _settle_turns(values: dict[str, Any], entry: PlacedDict, scope: Scope, fail: Fail) -> None:
    if "prompt" in entry:
        fail(
            "invalid-value",
            "a task has `prompt` or `turns`, not both",
            "make the prompt its first turn",
            "prompt",
        )
    if isinstance(values["turns"], str):
        return
    turns = [each if isinstance(each, Turn) else Turn(user=each) for each in values["turns"]]
    values.update(prompt=turns[0].user, turns=tuple(each.user for each in turns))
    if any(each.grader for each in turns):
        values["grader"] = _joined_once(values.get("grader"), turns, entry.places.get("turns"), scope)


def _joined_once(own: Grader | None, turns: list[Turn], at: Location | None, scope: Scope) -> Grader | None:
    """The rows of a dataset share it, so that it is hashed and stored once."""
    key = (id(own), *((id(each.grader), as_text([each.expected])) for each in turns))
    if key not in scope.joined and (grader := joined(own, turns)):
        scope.joined[key] = grader
        written = scope.written.get(id(own)) or Written(grader, None, at)
        scope.written[id(grader)] = written._replace(options=grader)
    return scope.joined.get(key)


def with_system_file(files: Mapping[str, str], values: dict[str, Any], scope: Scope) -> Mapping[str, str]:
    """The task's files, with that of its system message. Raises Unusable."""
    system = values.get("system")
    if not isinstance(system, SystemFile):
        return files
    key = (id(files), system.file)
    if key not in scope.files_with_system:
        path = Path(scope.start.file).parent / system.file
        try:
            read_text(path)
        except InputError as error:
            raise Unusable(str(error), "name a text file, relative to this file", "missing-file") from None
        scope.files_with_system[key] = {**files, **scope.digests([scope.root / system.file])}
    return scope.files_with_system[key]
