"""Naming the cause in an error's text, so that errors with one cause fall into one group."""

import builtins
import re

_TAIL = 2000
_CAUSES = {
    "rate limit": r"rate.?limit|too many requests|quota|(?:http|status|code|error)\W{0,3}429\b|^429\b",
    "not authorized": r"unauthori[sz]ed|authenticat|api.?key|forbidden|(?:http|status|code)\W{0,3}40[13]\b",
    "context too long": r"context.(?:length|window)|prompt is too long|maximum context",
    "server error": (
        r"internal.?server|overloaded|service.?unavailable|bad gateway|(?:http|status|code)\W{0,3}5\d\d\b"
    ),
    "timeout": r"timed?.?out|deadline.?exceeded",
    "connection": r"connect(?:ion)?.?(?:error|refused|reset|aborted|closed)|ECONN|ENOTFOUND|unreachable",
    "out of memory": r"out.?of.?memory|MemoryError|cannot allocate|\bOOM\b",
    "disk full": r"no space left|ENOSPC",
}
_EXCEPTION = r"\b[A-Z][A-Za-z]{0,60}(?:Error|Exception)\b"
# What differs between two errors of one cause: quoted text, and words with digits or slashes.
_PARTICULAR = re.compile(
    r"""
    (?<!\w) (['"`]) .*? \1                        # 'orders.csv'
    | (?<!\S) \S* [\d/\\] \S*? (?= :? (?:\s|$) )  # req-42 or /tmp/a, without a colon after it
    """,
    re.VERBOSE,
)


def failure_mode(what: str, text: str, task_id: str, *, sealed: bool) -> str:
    """`what` happened, with the cause that `text` gives. For a sealed task, only a stock phrase is used."""
    cause = _cause(text[-_TAIL:], task_id, sealed)
    return f"{what}: {cause}" if cause else what


def _cause(text: str, task_id: str, sealed: bool) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines:
        return ""
    # Python names the exception last; Node and Java put a stack after it.
    line = next((each for each in reversed(lines) if re.search(rf"{_EXCEPTION}:|^Error:", each)), lines[-1])
    line = re.sub(rf"(?<!\w){re.escape(task_id)}(?!\w)", "…", line)
    for cause, pattern in _CAUSES.items():
        if re.search(pattern, line, re.IGNORECASE):
            return cause
    if found := re.search(_EXCEPTION, line):
        return "" if sealed and not hasattr(builtins, found[0]) else found[0]
    if sealed:
        return ""
    line = re.sub(r"(?i)^(?:error|fatal)\W+", "", _PARTICULAR.sub("…", line))
    words = re.findall(r"[^\W\d]+", line.partition(": ")[0].casefold()) or re.findall(r"[^\W\d]+", line)
    return " ".join(words[:6])[:80]
