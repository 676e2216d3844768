"""A reply that opens with a copy of its prompt, as a completion does when it is decoded whole."""

import re
from collections import deque
from typing import NamedTuple

from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.patterns import lazy, match_end

_START_TOKENS = lazy(r"(?>\s*+<(?:s|bos|\|\w{1,30}\||｜[\w▁]{1,30}｜)>){0,2}+")
# Where all that came before is finished, so that no completion can go on with it.
_FINISHED = lazy(
    r"""[?!] [$"')\]*]*+ (?=\s) | [。？！]
    | \. (?<!^\w\.)(?<!^\d\d\.) [$"')\]*]*+ (?=[ ]*+\n|[ ]++[^\sa-z\d])     # Not the stop of "1." or "Mar. 4".
    | \n (?=\n|Q(?:uestion)?:)""",
    re.VERBOSE | re.MULTILINE,
)
_OPENING_TAG = lazy(r"<(\w{1,20})>")
_LAST_TURN = lazy(r"\n[^\n:：]{1,30}+[:：][^\n]*+\Z")
_LABEL = lazy(r"\w[\w ]{0,29}[:：]")
_ANSWER = Cue("{answer}")
_OPENING = 64
_MOST_TRIED = 8


class Echo(NamedTuple):
    rest: str  # The reply from the prompt's last unfinished sentence on, such as its "Answer:".
    is_all: bool  # The reply is only the copy.


def echo_in(reply: str, prompt: str) -> Echo | None:
    """None unless the reply opens with the prompt, and some of that is finished. White space may differ."""
    first = reply.lstrip()[:1]
    if first != prompt.lstrip()[:1]:
        if first != "<":
            return None
        reply = reply[match_end(_START_TOKENS, reply) :]
    opening = prompt[:_OPENING].split()[:-1]  # Most replies differ this early, and need not be split whole.
    if opening != reply.split(None, len(opening))[: len(opening)]:
        return None
    *words, last = prompt.split() or [""]
    *said, rest = reply.split(None, len(words)) or [""]
    if not last or said != words or not rest.startswith(last):
        return None
    end = len(reply) - len(rest) + len(last)
    following = reply[end : end + 1].strip() or "\n"
    stops = deque(_FINISHED.finditer(reply[:end] + following), _MOST_TRIED)
    for stop in reversed(stops):
        if stop.end() <= end and _is_closed(reply[: stop.end()]):
            start = end if _only_names_a_speaker(reply[stop.end() : end].strip()) else stop.end()
            return Echo(reply[start:].strip(), is_all=rest.rstrip() == last)
    return None


def _only_names_a_speaker(text: str) -> bool:
    """As "A:" and "Output:" do. "Answer:" also makes a statement of what follows."""
    return bool(_LABEL.fullmatch(text)) and not _ANSWER.search(Reply(text))


def _is_closed(text: str) -> bool:
    """Whether the text leaves no brace, fence or tag for a completion to close."""
    if text.count("{") > text.count("}") or text.count("```") % 2:
        return False
    return "<" not in text or all(
        text.rfind(f"<{name}>") < text.rfind(f"</{name}>")
        for name in _OPENING_TAG.findall(text)[-_MOST_TRIED:]
    )


def ends_in_turn(prompt: str) -> bool:
    """Whether its last line opens with a label such as "A:", as that of a few-shot prompt does."""
    return bool(_LAST_TURN.search(prompt.strip()))
