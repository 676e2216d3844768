"""Putting together one output from outputs that were each made for one part of a combined grader."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from cujspec.data import Data, from_json, to_json
from cujspec.graders.base import Grader, TextGrader
from cujspec.graders.output.paths import Place, single_place
from cujspec.graders.output.transcript import read_transcript
from cujspec.graders.tool_calls import ToolCallsGrader
from cujspec.graders.tool_calls.transcripts import NO_ACTION
from cujspec.workspaces.changes import is_change, said, statements_of


def _regions(grader: Grader) -> Iterator[Place]:
    """What of an output the grader reads. One region holds another if it is a prefix of it."""
    if isinstance(grader, ToolCallsGrader):
        yield ("calls",)
    elif grader.runs_code:
        yield ()
    elif not isinstance(grader, TextGrader):
        for part in grader.parts():
            yield from _regions(part)
    elif grader.source == "raw":
        yield ()
    else:
        name, path = grader.workspace_file(), getattr(grader.source, "path", None)
        place = (path and single_place(path)) or ()
        # An index from the end may name any item.
        depth = next((at for at, step in enumerate(place) if isinstance(step, int) and step < 0), len(place))
        yield *(("files", name) if name else ("text",)), *place[:depth]


def overlap(one: Grader, other: Grader) -> bool:
    """Whether what is written for one of them could change what the other reads."""
    return any(
        all(step == rival for step, rival in zip(mine, theirs, strict=False))
        for mine in _regions(one)
        for theirs in _regions(other)
    )


def merged(outputs: Sequence[Data]) -> Data:
    """Text with text, calls with text, paths in one document, files with files. The first wins a clash."""
    if all(output == outputs[0] for output in outputs):
        return outputs[0]
    files: dict[str, Data] = {}
    messages: list[Data] = []
    texts: list[str] = []
    document = None
    for output in outputs:
        if is_change(output):
            for name, text in output.get("files", {}).items():
                known = files.get(name)
                if known and text and known != text:
                    files[name] = _joined(known, text)
                else:
                    files[name] = known or text
            output = said(output) or None
        if isinstance(output, str):
            texts.append(output)
        elif found := read_transcript(output):
            messages += [message for message in found.entries if message != NO_ACTION]
        else:
            document = _overlaid(document, output)
    if not messages and document is not None and [NO_ACTION] in outputs:  # Data alone is no transcript.
        texts.append(to_json(document))
        document = None
    reply: Data = document
    if texts or (messages and document is not None):
        lines = list(dict.fromkeys(texts))
        if document is not None:
            lines.append(to_json(document))
        reply = "\n".join(lines)
    if messages:
        if reply is not None:
            messages = [*messages, {"role": "assistant", "content": reply}]
        reply = messages
    if files or any(map(is_change, outputs)):
        change: dict[str, Data] = {"files": files}
        if patches := [output["patch"] for output in outputs if is_change(output) and output.get("patch")]:
            change["patch"] = patches[0]
        if statements := dict.fromkeys(
            tuple(statements_of(output)) for output in outputs if statements_of(output)
        ):
            change["sql"] = [statement for each in statements for statement in each]
        return change if reply is None else change | {"output": reply}
    return [NO_ACTION] if reply is None else reply


def _joined(first: str, second: str) -> str:
    """Two texts for one file: as one document, if both are JSON objects."""
    with suppress(ValueError):
        documents = from_json(first), from_json(second)
        if all(isinstance(each, dict) for each in documents):
            return to_json(_overlaid(*documents))
    return f"{first}\n{second}"


def _overlaid(top: Data, under: Data) -> Data:
    if isinstance(top, dict) and isinstance(under, dict):
        return top | {key: _overlaid(top.get(key), item) for key, item in under.items()}
    if isinstance(top, list) and isinstance(under, list):
        shared = [_overlaid(mine, theirs) for mine, theirs in zip(top, under, strict=False)]
        return shared + top[len(shared) :] + under[len(shared) :]
    return under if top is None else top
