"""The `source` option: which text of an output is graded."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any, Final, Literal, TypeAlias

from cujspec.data import Data, as_list, as_text
from cujspec.graders.case import Case
from cujspec.graders.output.json_text import find_json, whole_json
from cujspec.graders.output.paths import Place, document_with, matches, path_fault, single_place, spelt
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.terminal import visible
from cujspec.graders.output.transcript import Unreadable, names_a_user, own_words, read_transcript
from cujspec.graders.output.transcript.envelopes import conversation_within
from cujspec.graders.output.transcript.turns import from_prompt_on
from cujspec.options import Fault, Options, option
from cujspec.wording import quote
from cujspec.workspaces.changes import file_text, said

# What `source_value` gives when the output has nothing at the source. Null is a value.
NOTHING: Final[Any] = object()

_OPENERS = "[{< \t\r\n\ufeff"
_REPLY_KEYS = ("text", "response", "content", "output", "completion", "answer", "reply", "result")

PATH_MEND = "start it with $, as in $.result.total, $.items[0] or $['unit price']"


@dataclass(frozen=True, kw_only=True)
class AtPath(Options):
    """A value inside a JSON output."""

    path: str = option("A JSONPath, such as $.result.total. One with a wildcard or a filter gives a list.")

    def faults(self) -> Iterator[Fault]:
        return _path_faults(self.path)


def _path_faults(path: str) -> Iterator[Fault]:
    if fault := path_fault(path):
        yield Fault("path", f"{quote(path)} is not a JSONPath: {fault}", PATH_MEND, "invalid-path")


@dataclass(frozen=True, kw_only=True)
class InFile(Options):
    """A file in the workspace, as the agent left it."""

    file: str = option("The file's path inside the workspace.")
    path: str | None = option("A JSONPath to one value in the file, which must then be JSON.", None)

    def faults(self) -> Iterator[Fault]:
        path = PureWindowsPath(self.file)  # It knows both kinds of separator and of root.
        if path.anchor or not path.parts or ".." in path.parts:
            message = f"{quote(self.file)} is not a file inside the workspace"
            yield Fault("file", message, "write its path from the top of the workspace, as in out/total.txt")
        if self.path is not None:
            yield from _path_faults(self.path)


Source: TypeAlias = Literal["final", "transcript", "raw"] | AtPath | InFile


def source_text(source: Source, output: Data, case: Case) -> str | None:
    """The text that `source` names, or None if the output has nothing there."""
    # Only text that opens as JSON or a chat template does can be a transcript, and most text has nothing to drop.
    if (
        isinstance(output, str)
        and source == "final"
        and output[:1] not in _OPENERS
        and "\x1b" not in output
        and "\r" not in output
    ):
        return output
    value = source_value(source, output, case)
    if value is NOTHING:
        return None
    return "null" if value is None and isinstance(source, AtPath | InFile) else as_text(value)


def source_value(source: Source, output: Data, case: Case) -> Data:
    """What `source` names, as data where the output is data. NOTHING if there is nothing there.

    Raises Unreadable or LimitExceeded for a transcript that no verdict can rest on.
    """
    if source == "raw":
        return own_words(output)
    if isinstance(source, InFile):
        text = file_text(case.root, case.workspace, output, source.file)
        if text is None:
            return NOTHING
        if source.path is None:
            return visible(text)
        document = whole_json(text)
        return _shown(_first_at(source.path, [document.value] if document else []))
    output = printed(output, case)
    if isinstance(source, AtPath):
        return _shown(_first_at(source.path, _documents(source.path, output)))
    transcript = read_transcript(output)
    if transcript is None:
        return output
    transcript.require("text")
    if source == "final":
        return visible(transcript.final)
    # A reasoning block that was cut off ends with its message.
    return "\n\n".join(without_reasoning(visible(text)) for text in transcript.texts)


def wrapper_fault(source: Source, output: Data, case: Case) -> str | None:
    """Why an output is no reply to search, with the mend: it is an object, and any field may be metadata.

    Raises Unreadable if it holds a conversation.
    """
    if source not in ("final", "transcript") or (isinstance(output, str) and not names_a_user(output)):
        return None
    value = source_value(source, output, case)
    # Searched as prose, a conversation of unknown shape would pass on the user's words.
    stored = whole_json(output) if value == output and isinstance(output, str) else None
    if (within := conversation_within(stored.value if stored else value)) is not None:
        raise Unreadable(f"the messages at {spelt(within)} are not laid out as any known SDK's are")
    if not any(isinstance(each, Mapping) for each in as_list(value)):
        return None
    place = next(_reply_places(value, ()), None)
    example = "$.text" if place is None else spelt(place)
    path = f'"{example}"' if "[" in example and '"' not in example else example
    return f"the output is an object, not a reply; say which field to grade, as in source: {{path: {path}}}"


def _reply_places(value: Data, place: Place) -> Iterator[Place]:
    """The texts whose keys suggest a reply. They only make the mend's example, and are never graded."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _reply_places(item, (*place, str(key)))
    elif isinstance(value, list | tuple):
        for item in value[:1]:
            yield from _reply_places(item, (*place, 0))
    elif str(place[-1]).lower().endswith(_REPLY_KEYS):
        yield place


def printed(output: Data, case: Case) -> Data:
    """The output without its changes to the workspace, terminal escapes, or the task's own earlier messages."""
    if case.workspace is not None:
        output = said(output)
    if case.history:
        output = from_prompt_on(output, case.prompt, sum(each.role == "user" for each in case.history))
    return _shown(output)


def _shown(value: Data) -> Data:
    return visible(value) if isinstance(value, str) else value


def _first_at(path: str, documents: Iterable[Data]) -> Data:
    for document in documents:
        if found := matches(path, document):
            return [value for _, value in found] if single_place(path) is None else found[0][1]
    return NOTHING


def _documents(path: str, output: Data) -> Iterator[Data]:
    """Where a path is looked up, in order."""
    transcript = read_transcript(output)
    if transcript is None:
        yield from _json_in(output)
        return
    recorded = []
    # A search at any depth, or in a transcript that is cut off, would find what the user or a tool said.
    if ".." not in path and transcript.entries and own_words(output) is output:
        recorded = list(_json_in(output))
    # What a harness recorded beside the messages is not for the reply to overrule.
    if any(isinstance(each, Mapping) and "role" not in each for each in recorded):
        yield from recorded
    transcript.require("text")
    yield from _json_in(visible(transcript.final))
    yield from recorded


def _json_in(output: Data) -> Iterator[Data]:
    if not isinstance(output, str):
        yield output
    elif found := whole_json(output) or find_json(without_reasoning(output)):
        yield found.value


def output_holding(source: Source, text: str) -> Data:
    """An output whose `source` is `text`, or None if none can be built."""
    if isinstance(source, str):
        return text
    if isinstance(source, AtPath):
        return document_with(source.path, text)
    content = text if source.path is None else document_with(source.path, text)
    return None if content is None else {"files": {source.file: as_text(content)}}
