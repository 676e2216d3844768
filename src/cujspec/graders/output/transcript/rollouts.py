"""A conversation as one text, as a chat template renders it and as a trainer decodes it."""

import re

from cujspec.graders.output.transcript.model import Entry
from cujspec.patterns import lazy

_ROLES = "system|developer|user|assistant|tool|ipython|model"
_HEADER = lazy(
    rf"""
      <\|im_start\|>(?P<chatml>{_ROLES})\n
    | <\|(?:start_header_id|header_start)\|>(?P<llama>{_ROLES})<\|(?:end_header_id|header_end)\|>\n*
    | <start_of_turn>(?P<gemma>{_ROLES})\n
    | <\|start\|>(?P<harmony>{_ROLES}|[\w.]{{1,200}}\ to=assistant)
    """,
    re.VERBOSE,
)
_OPENS = lazy(rf"\s*+(?:<\|begin_of_text\|>|<bos>)?(?:{_HEADER.pattern})", re.VERBOSE)
_TURN_END = lazy(r"(?:<\|(?:im_end|eot_id|eot|end|return)\|>|<end_of_turn>)\s*+\Z")
_HARMONY_BODY = lazy(r"\A(?:<\|channel\|>(?:final|commentary))?<\|message\|>")
# A trainer drops special tokens. These are what is left around a tool's result: where it opens, and where it ends.
_RESULT_MARKS = tuple(
    (re.compile(opens), re.compile(ends))
    for opens, ends in (
        (r"(?:(?:user|tool)\n)?<tool_response>", r"</tool_response>(?:\s*+(?:assistant|ai)\n)?"),  # Qwen, GLM
        (r"<tool_result>", r"</tool_result>"),  # DeepSeek V4
        (
            r"(?:<｜tool▁outputs▁begin｜>)?<｜tool▁output▁begin｜>",
            r"<｜tool▁output▁end｜>(?:<｜tool▁outputs▁end｜>)?",
        ),
        (
            r"functions\.[\w.-]{1,200} to=assistantcommentary",
            r"assistant(?=analysis|commentary|final)(?:final)?",
        ),
        (r"(?<=[}\])>])ipython\n\n", r"assistant\n\n"),  # Llama
        (r"(?<=</seed:tool_call>)\s?tool\n", r"assistant\n"),
    )
)


def templated_entries(text: str) -> list[Entry] | None:
    """The messages of a text that opens with the header of a speaker other than the assistant."""
    opening = _OPENS.match(text)
    if not opening or opening[opening.lastgroup or 0] in ("assistant", "model"):
        return None
    headers = list(_HEADER.finditer(text))
    entries: list[Entry] = []
    for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(text)], strict=True):
        role = header[header.lastgroup or 0]
        content = _HARMONY_BODY.sub("", _TURN_END.sub("", text[header.end() : end]))
        entries.append({"role": "tool" if " " in role else role, "content": content})
    return entries


def rollout_entries(text: str) -> list[Entry] | None:
    """The messages of a reply that has tools' results within it. None if none can be found."""
    marks = next((each for each in _RESULT_MARKS if each[0].search(text)), None)
    if marks is None:
        return None
    opens, ends = marks
    entries: list[Entry] = []
    at = 0
    while opening := opens.search(text, at):
        if said := text[at : opening.start()].strip():
            entries.append({"role": "assistant", "content": said})
        end = ends.search(text, opening.end())
        result = text[opening.end() : end.start() if end else None]
        entries.append({"role": "tool", "content": result.strip()})
        at = end.end() if end else len(text)
    return [*entries, {"role": "assistant", "content": text[at:].strip()}]
