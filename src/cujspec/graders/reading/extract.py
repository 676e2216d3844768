"""The `extract` option: narrowing a reply to the span that holds its answer."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from cujspec import patterns
from cujspec.graders.reading.reasoning import REASONING_TAGS, without_reasoning
from cujspec.graders.reading.statements import statements
from cujspec.options import Options, Pattern, option


@dataclass(frozen=True, kw_only=True)
class After(Options):
    """The text after a marker."""

    after: str = option("The answer follows the last occurrence of this text.")


@dataclass(frozen=True, kw_only=True)
class InTag(Options):
    """The content of a tag."""

    tag: str = option("The answer is inside the last <NAME>…</NAME>.")


@dataclass(frozen=True, kw_only=True)
class ByPattern(Options):
    """What a pattern captures."""

    regex: Pattern = option(
        "The answer is the last match: its group `answer`, else its first group, else all."
    )


Extract: TypeAlias = Literal["auto", "whole", "code", "last_line", "boxed"] | After | InTag | ByPattern

_FENCE = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", re.MULTILINE | re.DOTALL)


def narrow(extract: Extract, reply: str) -> str | None:
    """The span that `extract` points at, or None. For `auto`, all that is not reasoning."""
    if extract == "whole":
        return reply
    if not (isinstance(extract, InTag) and extract.tag.lower() in REASONING_TAGS):
        reply = without_reasoning(reply)
    match extract:
        case "code":
            blocks = _FENCE.findall(reply)
            return blocks[-1] if blocks else reply
        case "last_line":
            return reply.strip().rpartition("\n")[2].strip()
        case "boxed":
            return next((reply[each.start : each.end] for each in statements(reply) if each.boxed), None)
        case After(after=marker):
            return reply.rpartition(marker)[2].strip() if marker in reply else None
        case InTag(tag=name):
            _, opened, inside = reply.rpartition(f"</{name}>")[0].rpartition(f"<{name}>")
            return inside.strip() if opened else None
        case ByPattern(regex=pattern):
            found = patterns.last_match(pattern, reply)
            if found is None:
                return None
            return found.groupdict().get("answer") or next(filter(None, found.groups()), found[0])
    return reply


def default_frame(extract: Extract) -> str:
    """The simplest reply in which `extract` finds `{answer}`."""
    match extract:
        case "boxed":
            return "\\boxed{{answer}}"
        case After(after=marker):
            return f"{marker} {{answer}}"
        case InTag(tag=name):
            return f"<{name}>{{answer}}</{name}>"
    return "{answer}"
