"""The `extract` option: narrowing a reply to the span that holds its answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from cujspec import patterns
from cujspec.graders.output.code import code_in
from cujspec.graders.output.reasoning import REASONING_TAGS, without_reasoning
from cujspec.graders.output.tokens import without_tokens
from cujspec.graders.prose.alternatives import are_alternatives, are_listed
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.echo import echo_in
from cujspec.graders.prose.endings import without_run_on
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.retraction import replacement
from cujspec.graders.prose.spans import stated_text
from cujspec.graders.prose.statements import statements
from cujspec.options import Fault, Options, Pattern, option


@dataclass(frozen=True, kw_only=True)
class After(Options):
    """The text after a marker."""

    after: str = option("The answer follows the last occurrence of this text.")

    def faults(self) -> Iterator[Fault]:
        if not self.after:
            yield Fault("after", "`after` is empty", 'give the marker, such as after: "Answer:"')


@dataclass(frozen=True, kw_only=True)
class InTag(Options):
    """The content of a tag."""

    tag: str = option("The answer is inside the last <NAME>…</NAME>.")

    def faults(self) -> Iterator[Fault]:
        if not re.fullmatch(r"[^\s<>/]+", self.tag):
            yield Fault("tag", "`tag` is not the name of a tag", "give the bare name, such as tag: answer")


@dataclass(frozen=True, kw_only=True)
class ByPattern(Options):
    """What a pattern captures."""

    regex: Pattern = option(
        "The answer is the last match: its group `answer`, else its first group, else all."
    )


Extract: TypeAlias = (
    Literal["auto", "stated", "whole", "code", "last_line", "boxed"] | After | InTag | ByPattern
)

# Lines that only close a fence or a display, or rule the reply off.
_CLOSING_LINES = ("", "```", "~~~", "$$", "\\]", "---")


def answering_text(reply: str, prompt: str = "") -> str:
    """The part of a reply that may hold its answer, where that may be any text."""
    echo = echo_in(reply, prompt)
    return without_trimmings(echo.rest if echo and echo.is_turn else reply, prompt)


def without_trimmings(reply: str, prompt: str) -> str:
    """Without reasoning, special tokens or a run-on."""
    return without_run_on(without_tokens(without_reasoning(reply)), prompt)


def narrow(extract: Extract, reply: str) -> str | None:
    """The span that `extract` points at, or None. For `auto`, all that is not reasoning or a special token."""
    match extract:
        case "whole":
            return reply
        case "auto":
            return without_tokens(without_reasoning(reply))
        case "stated":
            return stated_text(Reply(answering_text(reply)))
        case "code":
            return code_in(without_tokens(without_reasoning(reply)))
        case "last_line":
            lines = map(str.strip, reversed(without_tokens(without_reasoning(reply)).split("\n")))
            return next((line for line in lines if line not in _CLOSING_LINES), "")
        case "boxed":
            return _boxed(Reply(answering_text(reply)))
    # The spec's own marker may be a special token, so those go last.
    span = _marked(extract, reply if reads_reasoning(extract) else without_reasoning(reply))
    return span and without_tokens(span)


def _marked(extract: After | InTag | ByPattern, reply: str) -> str | None:
    if isinstance(extract, After):
        return reply.rpartition(extract.after)[2].strip() if extract.after in reply else None
    if isinstance(extract, InTag):
        return _in_tag(extract.tag, reply)
    found = patterns.last_match(extract.regex, reply)
    if found is None:
        return None
    if "answer" in found.groupdict():
        return found.groupdict()["answer"]
    return next((group for group in found.groups() if group is not None), found[0])


def reads_reasoning(extract: Extract) -> bool:
    """Whether the spec asks for the inside of a reasoning block."""
    return isinstance(extract, InTag) and extract.tag.lower() in REASONING_TAGS


def _boxed(reply: Reply) -> str | None:
    """The last box with anything in it, unless it is denied, taken back or offered beside a different one."""
    boxes = (each for each in statements(reply) if each.boxed and reply[each.start : each.end].strip())
    last = next(boxes, None)
    if last is None or is_denied(reply, last.start, last.end):
        return None
    if replacement(reply, last.start, last.end) is not None:
        return None
    content = reply[last.start : last.end].strip()
    other = next(boxes, None)
    if other is None or other.end > last.start or reply[other.start : other.end].strip() == content:
        return content
    is_hedge = are_alternatives(reply, other.end, last.start) or are_listed(reply, other.end, last.start)
    return None if is_hedge else content


def _in_tag(name: str, reply: str) -> str | None:
    inside = opened = None
    for tag in re.finditer(rf"<(/?){re.escape(name)}(?:\s[^<>]{{0,200}}+)?>", reply, re.IGNORECASE):
        if not tag[1]:
            opened = tag.end()
        elif opened is not None:
            inside, opened = slice(opened, tag.start()), None
    return None if inside is None else reply[inside].strip()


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


def final_answer(target: str) -> str:
    """What follows the last ####, or stands in the last box; otherwise the whole target."""
    if "####" in target:
        return target.rpartition("####")[2].strip()
    if "\\boxed" in target and (boxed := narrow("boxed", target)):
        return boxed
    return target.strip()
