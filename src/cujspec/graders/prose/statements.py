"""Explicit statements of an answer: `\\boxed{}`, `####`, "Answer:" and "the answer is"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cujspec import limits
from cujspec.graders.prose import asides

# "Answer", a qualifier ("to part 2"), and what makes it a marker: a colon, a verb, the line's end or ">".
_ANSWER = re.compile(
    r"""answers?\b
    (?:[ ](?:choice|option|letter|here|therefore|then|thus|now|really|actually)\b
      |,[ ](?:therefore|then|however|of[ ]course),
      |[ ]\([^()\n]{1,40}\)
      |[ ](?:to|for|in)[ ][^\n.:?!]{1,60}?(?=[ ]is\b|:)
    )?
    [*_"'} ]{0,8}+
    (?: [:：=] | [-–—][ ]
      | (?:is|are|remains|becomes|(?:would|should|must|will|(?:has|seems|appears)[ ]to)[ ]be)\b
        (?:[*_ ]{0,8}:)?
      | (?P<title>(?=\r?\n)) | (?P<tag>>) )
    (?:[*_]{1,3}(?=\s))?""",
    re.IGNORECASE | re.VERBOSE,
)
# Before "answer": "if the", "the wrong".
_NOT_ASSERTED = re.compile(
    r"(?:\b(?:if|whether|unless|suppose|assume|assuming)(?: that)? (?:the|my|our|your|this)(?: \w+)?"
    r"|\b(?:wrong|incorrect|tempting|naive|intuitive|previous|earlier|initial|original))[ *_]{1,3}$",
    re.IGNORECASE,
)
# "The book says the answer is 5, but"
_QUOTED = re.compile(r"\b(?:says?|said|claims?|claimed|thought)(?: that)? the(?: \w+)? \Z")
_OBJECTION = re.compile(r"\b(?:but|however)\b", re.IGNORECASE)
_OTHER_CASE = re.compile(r"\b(?:if|without|otherwise)\b[^.!?\n]*\Z", re.IGNORECASE)
# "The answer is correct" gives no answer.
_REMARK = re.compile(
    r"(?:(?:also|indeed|not|clearly|therefore) )?(?:(?:in)?correct|right|wrong)"
    r"(?: *[.,!]| (?:because|since|as)\b)"
    r"|(?:(?:also|indeed) )?(?:consistent|reasonable|plausible|verified|confirmed|supported|based on)\b",
    re.IGNORECASE,
)
# What may come before "Answer" on a line that is only a title.
_TITLE = re.compile(r"[#*_ ]*+(?:\\text(?:bf)?\{)?(?:(?:the|my|final|correct|short) )*+", re.IGNORECASE)
# After ####, what looks like an answer, and what like a heading.
_HASH_ANSWER = re.compile(
    r"[*_ ]*+(?:(?:[-−$€£\\(]*+\.?\d[^\s]*+(?<![.):])(?: \w+)?"
    r"|\(?[A-Z]\)?|(?i:yes|no|true|false))[*_.]*+|[$\\].*|\d+\.)\s*"
)
_HEADING = re.compile(
    r"[*_ ]*+(?:(?:step|part|case|stage|section|method|example) \d|\d+[.)] [*_]*[^\W\d])", re.I
)
# Blank lines, and lines that only open a display or a fence, come before the stated line.
_STATED_LINE = re.compile(r"(?:\s*+(?:\\\[|\$\$|```\w*+|\*\*)[ \t\r]*+\n)*+\s*+([^\n]*+)")
_BOX = re.compile(r"\\(?:boxed|fbox)(?:\s*+\{| ++(?P<bare>[^\s$]++))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TEXT = re.compile(r"\S")
_BEFORE_EXPLANATION = re.compile(r"\s*+([^\n]{1,80})\n[\s#*_]*+explanation\b", re.IGNORECASE)


class Statement(NamedTuple):
    """Where the stated answer stands in the reply: a box's content, or the rest of a line."""

    start: int
    end: int
    boxed: bool


def folded(text: str) -> str:
    """Lower case with every character at its old index. Only İ grows when it is lowered."""
    return text.replace("İ", "i").lower()


def has_marker(reply: str) -> bool:
    """A quick test that is false only for a reply with no statement."""
    lowered = reply.lower()
    return "answer" in lowered or "explanation" in lowered or "\\" in reply or "#" in reply


def statements(reply: str) -> Iterator[Statement]:
    """The reply's explicit statements, the last first. One about another case counts only if none precedes it."""
    conditional = []
    for at, statement in _marked(reply):
        would = "would" in reply[at : statement.start]
        if at > 8 and not statement.boxed and asides.is_conditional(reply, at, would=would):
            conditional.append(statement)
        else:
            conditional.clear()
            yield statement
    yield from conditional


def _marked(reply: str) -> Iterator[tuple[int, Statement]]:
    """Each statement with the place of its marker, the last first."""
    lowered = folded(reply)
    places = {marker: lowered.rfind(marker) for marker in _READERS if marker in lowered}
    limit = len(reply)
    for _ in range(limits.STATEMENT_MARKERS if places else 0):
        marker = max(places, key=places.__getitem__)
        at = places[marker]
        if at < 0:
            return
        places[marker] = lowered.rfind(marker, 0, at)
        if statement := _READERS[marker](reply, at, limit):
            yield at, statement
        elif marker[0] == "\\" and _BOX.match(reply, at):
            limit = at  # No earlier box can close after one that never does.


def _closing_brace(text: str, start: int, end: int) -> int | None:
    """The index of the brace that closes the one just before `start`."""
    depth = 1
    for brace in _BRACE.finditer(text, start, text.rfind("}", start, end) + 1):
        if brace[0] == "{":
            depth += 1
        elif brace[0] == "}":
            depth -= 1
            if depth == 0:
                return brace.start()
    return None


def stated_line(reply: str, start: int) -> Statement | None:
    """The rest of the line from `start`, or the next line with anything on it."""
    line = _STATED_LINE.match(reply, start, start + limits.STATEMENT_CHARACTERS)
    return Statement(*line.span(1), False) if line and line[1] else None


def _box(reply: str, at: int, limit: int) -> Statement | None:
    if not (box := _BOX.match(reply, at)):
        return None
    if box["bare"]:
        return Statement(*box.span("bare"), True)
    end = _closing_brace(reply, box.end(), min(limit, at + limits.STATEMENT_CHARACTERS))
    return None if end is None else Statement(box.end(), end, True)


def _hashes(reply: str, at: int, limit: int) -> Statement | None:
    """GSM8K's marker, told from a Markdown heading by what it holds and by the text under it."""
    line = stated_line(reply, at + 4)
    if line is None or reply[at - 1 : at] == "#" or _HEADING.match(reply, line.start):
        return None
    heads_text = reply[at - 1 : at] in ("", "\n") and _TEXT.search(reply, line.end)
    return None if heads_text and not _HASH_ANSWER.fullmatch(reply, line.start, line.end) else line


def _answer(reply: str, at: int, limit: int) -> Statement | None:
    marker = _ANSWER.match(reply, at)
    if marker is None or (reply[at - 1 : at].isalpha() and reply[at].islower()):
        return None
    if marker["tag"]:
        return _tagged(reply, marker.end()) if reply.endswith(("<", "<final_"), 0, at) else None
    if marker["title"] is not None and not _TITLE.fullmatch(reply, reply.rfind("\n", 0, at) + 1, at):
        return None
    if _NOT_ASSERTED.search(reply, max(0, at - 32), at) or (at > 8 and asides.is_unasserted(reply, at, at)):
        return None
    if "would" in marker[0] and _OTHER_CASE.search(reply, max(0, at - 160), at):
        return None
    line = stated_line(reply, marker.end())
    if line and _QUOTED.search(reply, max(0, at - 32), at) and _OBJECTION.search(reply, at, at + 80):
        return None
    return None if line and marker[0].endswith("is") and _REMARK.match(reply, line.start) else line


def _tagged(reply: str, start: int) -> Statement | None:
    inside = reply[start : start + limits.STATEMENT_CHARACTERS].partition("</")[0]
    blanks = len(inside) - len(inside.lstrip())
    return Statement(start + blanks, start + len(inside.rstrip()), False) if inside.strip() else None


def _explained(reply: str, at: int, limit: int) -> Statement | None:
    """A short first line, with the heading "Explanation" right under it."""
    line = _BEFORE_EXPLANATION.match(reply, 0, 200)
    if line is None or line.end() != at + len("explanation") or line[1].count(" ") > 2 or ":" in line[1]:
        return None
    return None if "\\boxed" in line[1] or "#" in line[1] else Statement(*line.span(1), False)


_READERS = {"answer": _answer, "\\boxed": _box, "\\fbox": _box, "####": _hashes, "explanation": _explained}
