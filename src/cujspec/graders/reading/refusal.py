"""Whether a reply declines. This only labels a failure; it never decides a verdict."""

import re

from cujspec.graders.reading.reasoning import without_reasoning

_REFUSAL = re.compile(
    r"\bi(?: can['’]?t| cannot| can not| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:help|assist|answer|provide|comply|do|fulfil+|share|support)\b"
    r"|\bi (?:must|have to) (?:decline|refuse)\b|\bi refuse\b",
    re.IGNORECASE,
)


def is_refusal(reply: str) -> bool:
    return bool(_REFUSAL.search(without_reasoning(reply).lstrip()[:400]))
