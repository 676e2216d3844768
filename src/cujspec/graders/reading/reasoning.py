"""Reasoning blocks, which are never an answer."""

import re

REASONING_TAGS = ("think", "thinking", "thought", "reasoning", "scratchpad", "reflection")
_TAG = re.compile(rf"<(/?)({'|'.join(REASONING_TAGS)})\s*>", re.IGNORECASE)


def without_reasoning(reply: str) -> str:
    """The reply without its reasoning blocks, closed or cut off."""
    if "</" not in reply and not _TAG.search(reply):
        return reply
    kept: list[str] = []
    start, open_tag = 0, None
    for tag in _TAG.finditer(reply):
        closing, name = tag[1], tag[2].lower()
        if open_tag is None and not closing:
            kept.append(reply[start : tag.start()])
            open_tag = name
        elif closing and open_tag in (None, name):
            if open_tag is None:  # Chat templates often put the opening tag in the prompt.
                kept.clear()
            start, open_tag = tag.end(), None
    if open_tag is None:
        kept.append(reply[start:])
    return "\n".join(filter(None, kept))
