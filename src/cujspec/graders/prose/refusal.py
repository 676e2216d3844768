"""Whether a reply declines. This only labels a failure; it never decides a verdict."""

import re

from cujspec.graders.output.reasoning import without_reasoning

_OPENING = 400  # A reply that declines says so at once.
_REFUSAL = re.compile(
    r"\b(?:i|we)(?: (?:really |simply |just )?(?:can['’]?t|cannot|can not|won['’]t|will not)(?: be able to)?"
    r"|(?:['’]m| am|['’]re| are) (?:unable|not (?:able|allowed|permitted|going|willing)) to"
    r"|(?:['’]d| would) (?:rather not|prefer not to))"
    r" (?:help(?! but)|assist|answer|provide|comply|do|fulfil+|share|support|give|discuss|engage|disclose"
    r"|reveal|generate|create|write|respond|offer|participate|proceed|complete)\b"
    r"|\bi(?: must| have to|['’]ll have to)? (?:respectfully |politely )?(?:decline|refuse)\b"
    r"|\bi(?:['’]m not| am not| don['’]t feel| do not feel) comfortable\b"
    r"|\bsorry, (?:but )?(?:i )?(?:can['’]?t|cannot)(?:[.!]| help\b)"
    r"|\bnot something i can (?:help|assist|do|provide)\b"
    r"|\b(?:against|violates?) (?:my|our) (?:\w+ )?(?:guidelines|polic(?:y|ies)|principles)\b",
    re.IGNORECASE,
)


def is_refusal(reply: str) -> bool:
    return bool(_REFUSAL.search(without_reasoning(reply).lstrip()[:_OPENING]))
