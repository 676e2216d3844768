"""Explicit statements of an answer: `\\boxed{}`, `####`, a tag, "Answer:" and "the answer is"."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from cujspec import limits
from cujspec.graders.prose import asides
from cujspec.graders.prose.cues import Cue, words
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.graders.prose.sentences import line_start
from cujspec.patterns import lazy

# What follows the word "answer" in a statement: a qualifier ("to part 2"), and then a colon, a verb,
# the end of a title's line, or the end of a tag.
_MARKER = Cue(
    r"s?(?!(?<={letter}){letter})(?:,? ?{answer_qualifier}| \([^()\n]{1,40}\)){0,2}[*_\"'} ]{0,8}+"
    r"(?:(?P<label>】:?|[:=|→]|[-–—] )|{answer_is}(?:[*_ ]{0,8}[:,、])?|(?P<title>(?=\r?\n))|(?P<tag>[>\]]))"
    r"(?:[*_]{1,3}(?=\s))?"
)
# Before "answer": "if the", "the wrong".
_NOT_ASSERTED = Cue(r"{no_answer}[ *_]{0,3}\Z")
# "Let us check the answer:" heads a check.
_CHECKED = Cue(r"{checks_answer} \Z")
# "The book says the answer is 5, but"
_QUOTED = Cue(r"{quotes_answer} \Z")
_OBJECTION = Cue("{but}")
_WOULD = Cue("{would}")
_OTHER_CASE = Cue(r"{without}[^.!?\n]*\Z")
# "The answer is correct" gives no answer.
_REMARK = Cue("{remark}")
# What may come before "Answer" on a line that is only a title.
_TITLE = Cue(r"[#*_ ]*+(?:\\text(?:bf)?\{)?(?>{answer_title} ?)*+")
_FINAL = Cue("{final}")
# After ####, what looks like an answer, and what like a heading.
_HASH_ANSWER = lazy(
    r"[*_ ]*+(?:(?:[-−$€£\\(]*+\.?\d[^\s]*+(?<![.):])(?: \w+)?"
    r"|\(?[A-Z]\)?|(?i:yes|no|true|false))[*_.]*+|[$\\].*|\d+\.)\s*"
)
_HEADING = lazy(r"[*_ ]*+(?:(?:step|part|case|stage|section|method|example) \d|\d+[.)] [*_]*[^\W\d])", re.I)
# Blank lines, and lines that only open a display or a fence, come before the stated line.
_STATED_LINE = re.compile(r"(?>\s*+(?:\\\[|\$\$|```\w*+|\*\*)[ \t\r]*+\n)*+\s*+([^\n]*+)")
_BOX = re.compile(r"\\(?:boxed|fbox)(?:\s*+\{| ++(?P<bare>[^\s$]++))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TEXT = re.compile(r"\S")
_CLOSING_TAG = lazy(r"[<\[]/(?:final_)?answer|</(?![bisu]>|su[bp]>|strong>|em>|del>)")
_BEFORE_EXPLANATION = Cue(r"\s*+([^\n]{1,80})\n[\s#*_]*+{explanation}")
# What may come between "the answer is" and its value: "about", "x =", markup.
_LEAD_IN = Cue(r"(?>{markup}|[,、:~≈=+\r\n•<—]|- |\\approx|[a-z]\w{0,20} ?=|{about}|{either}|{option})*+")
_GIVES_UP = Cue("{m}{gives_up}")
_PICKS = Cue("{picks}[*_:]*")
_PICKED = Cue("{m}{is_picked}")
_IS_THE_ANSWER = Cue("{is_the_answer}")
_TAIL = 20_000  # Statements with no marker to search for are looked for only this near the end.

# A `label` is a bare "Answer:", which may only head the working. An `opening` is a reply's first words.
Kind = Literal["box", "tag", "label", "phrase", "opening"]


class Statement(NamedTuple):
    """Where the stated answer stands in the reply: the content of a box or a tag, or the rest of a line."""

    start: int
    end: int
    kind: Kind = "phrase"

    @property
    def boxed(self) -> bool:
        return self.kind == "box"


_Reader = Callable[[Reply, int, int, int], Statement | None]  # Of a marker's start and end, and a limit.


def statements(reply: Reply) -> Iterator[Statement]:
    """The reply's explicit statements, the last first. One about another case counts only if none precedes it."""
    return _statements(reply) if reply.wording is None else iter(_every_statement(reply))


@by_wording
def _every_statement(reply: Reply) -> tuple[Statement, ...]:
    return tuple(_statements(reply))


def _statements(reply: Reply) -> Iterator[Statement]:
    conditional = []
    for at, statement in _marked(reply):
        is_worded = at > 8 and not statement.boxed
        if is_worded and asides.is_conditional(
            reply, at, would=bool(_WOULD.search(reply, at, statement.start))
        ):
            conditional.append(statement)
        else:
            conditional.clear()
            yield statement
    yield from conditional


def picks(reply: Reply) -> Iterator[Statement]:
    """What follows "I choose" or "the correct option is", the last first."""
    for cue in reversed(list(_PICKS.finditer(reply, len(reply) - _TAIL))):
        if (line := stated_line(reply, cue.end())) and not asides.is_unasserted(reply, *cue.span()):
            yield line


def is_picked(reply: Reply, end: int) -> bool:
    """Whether "is correct" follows a candidate."""
    return bool(_PICKED.match(reply, end))


@by_wording
def named_answers(reply: Reply) -> tuple[int, ...]:
    """Where "is the answer" stands, the last first."""
    is_possible = any(word in reply.folded for word in words("answer", reply.languages))
    cues = _IS_THE_ANSWER.finditer(reply, len(reply) - _TAIL) if is_possible else ()
    return tuple(cue.start() for cue in cues)[: -limits.STATEMENT_MARKERS : -1]


@by_wording
def leads(reply: Reply, statement_start: int, start: int) -> bool:
    """Whether a candidate is the first thing of substance in a statement."""
    return statement_start >= start or bool(_LEAD_IN.fullmatch(reply, statement_start, start))


def gives_up(reply: Reply, start: int) -> bool:
    """Whether a statement says that there is no answer."""
    return bool(_GIVES_UP.match(reply, start, start + 80))


def stated_line(reply: str, start: int, kind: Kind = "phrase") -> Statement | None:
    """The rest of the line from `start`, or the next line with anything on it."""
    line = _STATED_LINE.match(reply, start, start + limits.STATEMENT_CHARACTERS)
    return Statement(*line.span(1), kind) if line and line[1] else None


@cache
def _readers(languages: tuple[str, ...]) -> dict[str, _Reader]:
    return {**dict.fromkeys(words("answer", languages), _answer), **_READERS}


def _marked(reply: Reply) -> Iterator[tuple[int, Statement]]:
    """Each statement with the place of its marker, the last first."""
    text = reply.folded
    readers = _readers(reply.languages)
    # One character is far quicker to search for.
    places = {marker: text.rfind(marker) for marker in readers if marker[0] in text and marker in text}
    limit = len(reply)
    if (closing := _closing_label(reply)) and all(at < closing.start for at in places.values()):
        yield closing.start - len("A: "), closing
    for _ in range(limits.STATEMENT_MARKERS if places else 0):
        marker = max(places, key=places.__getitem__)
        at = places[marker]
        if at < 0:
            break
        places[marker] = text.rfind(marker, 0, at)
        if statement := readers[marker](reply, at, at + len(marker), limit):
            yield at, statement
        elif marker[0] == "\\" and _BOX.match(reply, at):
            limit = at  # No earlier box can close after one that never does.
    if explained := _explained(reply):
        yield 0, explained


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


def _box(reply: Reply, at: int, end: int, limit: int) -> Statement | None:
    if not (box := _BOX.match(reply, at)):
        return None
    if box["bare"]:
        return Statement(*box.span("bare"), "box")
    closing = _closing_brace(reply, box.end(), min(limit, at + limits.STATEMENT_CHARACTERS))
    return None if closing is None else Statement(box.end(), closing, "box")


def _hashes(reply: Reply, at: int, end: int, limit: int) -> Statement | None:
    """GSM8K's marker, told from a Markdown heading by what it holds and by the text under it."""
    line = stated_line(reply, end)
    if line is None or reply[at - 1 : at] == "#" or _HEADING.match(reply, line.start):
        return None
    heads_text = reply[at - 1 : at] in ("", "\n") and _TEXT.search(reply, line.end)
    return None if heads_text and not _HASH_ANSWER.fullmatch(reply, line.start, line.end) else line


def _answer(reply: Reply, at: int, end: int, limit: int) -> Statement | None:
    marker = _MARKER.match(reply, end)
    if marker is None or (reply[at - 1 : at].isalpha() and reply[at].islower()):
        return None
    if marker["tag"]:
        return _tagged(reply, marker.end()) if reply.folded.endswith(("<", "<final_", "["), 0, at) else None
    line = line_start(reply, at)
    is_title = bool(_TITLE.fullmatch(reply, line, at))
    if (marker["title"] is not None and not is_title) or _is_not_asserted(reply, at, marker):
        return None
    if marker["label"] == "|":
        return _next_cell(reply, line, marker.end())
    is_label = is_title and marker.lastgroup is not None and not _FINAL.search(reply, line, marker.end())
    stated = stated_line(reply, marker.end(), "label" if is_label else "phrase")
    return None if stated and marker.lastgroup is None and _REMARK.match(reply, stated.start) else stated


def _is_not_asserted(reply: Reply, at: int, marker: re.Match[str]) -> bool:
    """Whether the answer is only supposed, quoted, or called wrong."""
    if _NOT_ASSERTED.search(reply, at - 32, at) or asides.is_unasserted(reply, at, at):
        return True
    if marker["label"] and _CHECKED.search(reply, at - 32, at):
        return True
    if _WOULD.search(reply, *marker.span()) and _OTHER_CASE.search(reply, at - 160, at):
        return True
    return bool(_QUOTED.search(reply, at - 32, at) and _OBJECTION.search(reply, at, at + 80))


def _solution(reply: Reply, at: int, end: int, limit: int) -> Statement | None:
    """This tag holds the answer where it is on one line, and otherwise the working."""
    inside = _tagged(reply, end)
    return None if inside is None or "\n" in reply[inside.start : inside.end] else inside


def _tagged(reply: Reply, start: int) -> Statement | None:
    end = min(len(reply), start + limits.STATEMENT_CHARACTERS)
    closing = _CLOSING_TAG.search(reply.folded, start, end)
    inside = reply[start : closing.start() if closing else end]
    if closing is None and reply[start - 1] == "]":
        return stated_line(reply, start + inside.startswith(":"))
    blanks = len(inside) - len(inside.lstrip())
    return Statement(start + blanks, start + len(inside.rstrip()), "tag") if inside.strip() else None


def _next_cell(reply: Reply, line: int, start: int) -> Statement | None:
    """The value in a table's row "| Answer | 42 |". A heading has the table's rule under it."""
    row = stated_line(reply, start)
    if row is None or not reply.startswith("|", line) or "\n" in reply[start : row.start]:
        return None
    is_heading = reply[row.end : row.end + 8].lstrip("\n|: ").startswith("-")
    cell = reply[row.start : row.end].partition("|")[0].rstrip()
    return None if is_heading else Statement(row.start, row.start + len(cell), "tag")


def _closing_label(reply: Reply) -> Statement | None:
    """A last line "A: 18", as replies to few-shot prompts have."""
    if "A: " not in reply:
        return None
    line = line_start(reply, len(reply) - 1)
    return stated_line(reply, line + len("A:"), "label") if reply.startswith("A: ", line) else None


def _explained(reply: Reply) -> Statement | None:
    """A short first line, with the heading "Explanation" right under it."""
    line = _BEFORE_EXPLANATION.match(reply, 0, 200) if "\n" in reply else None
    if line is None or line[1].count(" ") > 2 or any(mark in line[1] for mark in (":", "#", "\\boxed")):
        return None
    return Statement(*line.span(1))


_READERS: dict[str, _Reader] = {"\\boxed": _box, "\\fbox": _box, "####": _hashes, "<solution>": _solution}
