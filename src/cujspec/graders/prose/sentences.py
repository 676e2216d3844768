"""Sentences, clauses, and the lines that are laid out as lists or tables."""

import re

from cujspec.graders.prose.cues import MARKUP, Cue
from cujspec.graders.prose.reply import Reply
from cujspec.patterns import lazy

REACH = 200  # A sentence is followed no further than this from a place in it.
_STOP = Cue("{stop}")
_UP_TO_STOP = Cue("(?s:.*){stop}")
_CLAUSE_END = Cue(r"{m}{closing}?(?:[.,;/&|!?\r\n。、！？]|\Z|{or}|{and}|[-−]?\d)")
# After a value: a unit of up to two words, and then the end of its clause.
_CLOSES = Cue(r"{m}(?:[^\s\d.,;:!=+×。]{1,20}+{m}){0,2}?(?:[.,;!(\r\n。！—–]|- |\Z|{reason})")
_CLAUSE_BREAK = Cue(r"{stop}|[,;…—]|\.\.\.")
_NEXT_CLAUSE = Cue(r"; |, (?:{and}|{but}|while|whereas) ")
_LEADS_IN = Cue(r"[\s*_]*+(?:#|{leads_in})")
_WRAPPING = lazy(rf"(?>{MARKUP}|```\w*|[\s.!。！])*+")
_OPENING = lazy(rf"(?>{MARKUP}|[\r\n])*+")
_ITEM = re.compile(r"[ \t]*+(?:[-*•+]|\**+(?:\d{1,2}[.)]|[Ss]tep \d++[.:]?)\**+) ++(?=\S)")
_ROW = re.compile(r"[ \t]*+\|")
_RULE = re.compile(r"^[ \t]*+\|[ :]*+-[-:| ]*+$", re.MULTILINE)
_CELL = re.compile(r"(?<=\|) *+([^|\n]*[^|\s])")
_LONGEST_BLOCK = 20_000


def sentence_start(reply: Reply, at: int) -> int:
    start = at - REACH if at > REACH else 0
    earlier = _UP_TO_STOP.match(reply, start, at)
    return earlier.end() if earlier else start


def sentence_end(reply: Reply, at: int) -> int:
    """The place of the mark that ends the sentence, or of its line's end."""
    stop = _STOP.search(reply, at, at + REACH)
    return stop.start() if stop else min(len(reply), at + REACH)


def clause_end(reply: Reply, at: int) -> int:
    stop = _CLAUSE_BREAK.search(reply, at, at + REACH)
    return stop.start() if stop else min(len(reply), at + REACH)


def next_clause(reply: Reply, start: int, end: int) -> tuple[int, int] | None:
    """Where "; " or ", and " first parts two main clauses in a span."""
    joint = _NEXT_CLAUSE.search(reply, start, end)
    return joint.span() if joint else None


def leads_in(reply: Reply, at: int) -> bool:
    """Whether a place is in a heading, or in a sentence that only announces what follows: "Here are"."""
    return bool(_LEADS_IN.match(reply, sentence_start(reply, at)))


def is_wrapped(reply: str, start: int, end: int) -> bool:
    """Whether nothing but markup stands around a span."""
    return bool(_WRAPPING.fullmatch(reply, 0, start) and _WRAPPING.fullmatch(reply, end))


def has_stop(reply: Reply, start: int, end: int) -> bool:
    """Whether a sentence ends inside a span."""
    return bool(_STOP.search(reply, start, end))


def ends_clause(reply: Reply, end: int) -> bool:
    """Whether a candidate stands as an item, and does not begin a remark such as "6 more than before"."""
    return bool(_CLAUSE_END.match(reply, end, end + REACH))


def closes(reply: Reply, end: int) -> bool:
    """Whether no more than a unit follows a candidate in its clause."""
    return bool(_CLOSES.match(reply, end, end + REACH))


def bare(text: str) -> str:
    """A short text without the markup around it, or its full stop."""
    opening = _OPENING.match(text)
    return (
        text[opening.end() if opening else 0 :].removesuffix("\\)").rstrip(" \t\r\n*_`$\"'”’」»)）]}.!。！")
    )


def line_start(reply: str, at: int) -> int:
    start = max(0, at - _LONGEST_BLOCK)
    return max(start, reply.rfind("\n", start, at) + 1)


def line_end(reply: str, at: int) -> int:
    end = reply.find("\n", at, at + _LONGEST_BLOCK)
    return end if end >= 0 else min(len(reply), at + _LONGEST_BLOCK)


def is_item(reply: str, line: int) -> bool:
    """Whether the line that starts here is an item of a list, or a numbered step."""
    return bool(_ITEM.match(reply, line))


def is_row(reply: str, line: int) -> bool:
    return bool(_ROW.match(reply, line))


def block_start(reply: str, at: int) -> int | None:
    """Where the table or list begins that holds a place, if it has more lines before that one."""
    start = line = line_start(reply, at)
    belongs = is_row if is_row(reply, line) else is_item
    if not belongs(reply, line):
        return None
    while start and at - start < _LONGEST_BLOCK and belongs(reply, earlier := line_start(reply, start - 1)):
        start = earlier
    return start if start < line else None


def answer_cell(reply: str) -> tuple[int, int] | None:
    """The cell that a reply's last table sets off: the only one in bold, or the last of its only row."""
    rules = list(_RULE.finditer(reply, max(0, len(reply) - _LONGEST_BLOCK))) if "|" in reply else []
    if not rules:
        return None
    start = end = rules[-1].end()
    while is_row(reply, end + 1):
        end = line_end(reply, end + 1)
    cells = [cell.span(1) for cell in _CELL.finditer(reply, start, end)]
    if bold := [cell for cell in cells if reply.startswith("**", cell[0])]:
        return bold[0] if len(bold) == 1 else None
    return cells[-1] if cells and reply.count("\n", start, end) == 1 else None
