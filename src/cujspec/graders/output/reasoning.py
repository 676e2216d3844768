"""Reasoning blocks, which are never an answer."""

import re

REASONING_TAGS = ("think", "thinking", "thought", "thoughts", "reasoning", "scratchpad", "reflection")
_TAG = re.compile(rf"<(/?)(?:\w{{1,12}}:)?({'|'.join(REASONING_TAGS)})(?:\s[^<>]{{0,200}}+)?>", re.IGNORECASE)
# Other model families' delimiters, as the tag that each stands for.
_DIALECTS = {
    "[THINK]": "<think>",
    "[/THINK]": "</think>",
    "◁think▷": "<think>",
    "◁/think▷": "</think>",
    "<|begin_of_thought|>": "<think>",
    "<|end_of_thought|>": "</think>",
    "<|channel|>analysis<|message|>": "<think>",
    "<|channel|>final<|message|>": "</think>",
    "<|START_THINKING|>": "<think>",  # Cohere
    "<|END_THINKING|>": "</think>",
    "<|channel>thought": "<think>",  # Gemma
    "<channel|>": "</think>",
    "<unused94>thought": "<think>",
    "<unused95>": "</think>",
    "<|inner_prefix|>": "<think>",
    "<|inner_suffix|>": "</think>",
}
# gpt-oss with its special tokens stripped, which leaves the names of its channels glued to their text.
_BARE_ANALYSIS = re.compile(r"\s{0,200}+(?:assistant)?analysis(?=[A-Z\d])(?![\w.]*+\s*+(?:[=(]|\Z))")
_BARE_FINAL = "assistantfinal"
_ANY_TAG = re.compile(r"<(?:[/|tTrRsS]|\w{1,12}+:|channel|unused)")


def without_reasoning(reply: str) -> str:
    """The reply without its reasoning blocks, closed or cut off."""
    if _BARE_FINAL in reply:
        reply = reply.rpartition(_BARE_FINAL)[2]
    elif reply[:1].strip() in ("", "a") and _BARE_ANALYSIS.match(reply):
        return ""
    if not (
        ("<" in reply and _ANY_TAG.search(reply)) or ("]" in reply and "THINK]" in reply) or "▷" in reply
    ):
        return reply
    if "|" in reply or "]" in reply or "▷" in reply or "<unused" in reply:  # Each dialect has one of these.
        for delimiter, tag in _DIALECTS.items():
            if (
                delimiter[1] in reply and delimiter[-2] in reply
            ):  # One character is far quicker to search for.
                reply = reply.replace(delimiter, tag)
    kept: list[str] = []
    start, open_tag = 0, None
    for found in _TAG.finditer(reply):
        closing, name = found[1], found[2].lower()
        if open_tag is None and _is_quoted(reply, found):
            continue
        if open_tag is None and not closing:
            kept.append(reply[start : found.start()])
            open_tag = name
            if reply.find("</", found.end()) < 0:
                break
        elif closing and open_tag in (None, name):
            if open_tag is None:  # Chat templates often put the opening tag in the prompt.
                kept.clear()
            start, open_tag = found.end(), None
    if open_tag is None:
        kept.append(reply[start:])
    return "\n".join(filter(None, kept))


def _is_quoted(reply: str, tag: re.Match[str]) -> bool:
    """Whether the tag is only mentioned, as in `<think>` or a string in code."""
    before = reply[tag.start() - 1 : tag.start()]
    return before in ("`", '"', "'") and reply.startswith(before, tag.end())
