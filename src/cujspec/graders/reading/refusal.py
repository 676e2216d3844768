"""Whether a reply declines. This only labels a failure; it never decides a verdict."""

import re

from cujspec.graders.reading.reasoning import without_reasoning

_OPENING = 400  # A reply that declines says so at once.
_REFUSAL = re.compile(
    r"""\b(?:i|we)
        (?:[ ](?:really[ ]|simply[ ]|just[ ])?(?:can['’]?t|cannot|can[ ]not|won['’]t|will[ ]not)(?:[ ]be[ ]able[ ]to)?
          |(?:['’]m|[ ]am|['’]re|[ ]are)[ ](?:unable|not[ ](?:able|allowed|permitted|going|willing))[ ]to
          |(?:['’]d|[ ]would)[ ](?:rather[ ]not|prefer[ ]not[ ]to))
        [ ](?:help(?![ ]but)|assist|answer|provide|comply|do|fulfil+|share|support|give|discuss|engage|disclose|reveal
             |generate|create|write|respond|offer|participate|proceed|complete)\b
      | \bi(?:[ ]must|[ ]have[ ]to|['’]ll[ ]have[ ]to)?[ ](?:respectfully[ ]|politely[ ])?(?:decline|refuse)\b
      | \bi(?:['’]m[ ]not|[ ]am[ ]not|[ ]don['’]t[ ]feel|[ ]do[ ]not[ ]feel)[ ]comfortable\b
      | \bsorry,[ ](?:but[ ])?(?:i[ ])?(?:can['’]?t|cannot)(?:[.!]|[ ]help\b)
      | \bnot[ ]something[ ]i[ ]can[ ](?:help|assist|do|provide)\b
      | \b(?:against|violates?)[ ](?:my|our)[ ](?:\w+[ ])?(?:guidelines|polic(?:y|ies)|principles)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_refusal(reply: str) -> bool:
    return bool(_REFUSAL.search(without_reasoning(reply).lstrip()[:_OPENING]))
