"""A reply that opens with a copy of its prompt, as a completion does when it is decoded whole."""

from cujspec.patterns import lazy

# A prompt with none of these may be only the start of its answer, as "x^2" is of "x^2 + 1".
_STOP = lazy(r"[.:](?!\d)|[?!。？！：\n]")
_OPENING = 64


def after_echo(reply: str, prompt: str) -> str | None:
    """What follows the copy, in which only the blanks may differ. None if the reply opens otherwise."""
    if not prompt or reply.lstrip()[:1] != prompt.lstrip()[:1]:
        return None
    opening = prompt[:_OPENING].split()[:-1]  # Most replies differ this early, and need not be split whole.
    if opening != reply.split(None, len(opening))[: len(opening)]:
        return None
    *words, last = prompt.split() or [""]
    *said, rest = reply.split(None, len(words)) or [""]
    if said != words or not rest.startswith(last) or not _STOP.search(prompt.strip()):
        return None
    rest = rest.removeprefix(last)
    return None if last[-1].isalnum() and rest[:1].strip() else rest.strip()


def asks(prompt: str) -> bool:
    """Whether it has a question or ends in a label, so that even free text would not open with it."""
    return "?" in prompt or "？" in prompt or prompt.rstrip().endswith((":", "："))
