"""Where a list stands in a reply. The engine says whether the reply claims it."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from cujspec import limits
from cujspec.graders.formats.list.items import BULLET, Readings, inline, one_a_line
from cujspec.graders.nested import as_reply
from cujspec.graders.output.json_text import find_json, spans, whole_json
from cujspec.graders.prose import remarks, sentences
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.spans import Claim, basis_of, last_claim, stance
from cujspec.graders.prose.statements import statements
from cujspec.patterns import LimitExceeded

_LINE = re.compile(r"[^\n]++")
# The words around a list in a sentence: "The colours are …", "… are the colours", "Colours are …".
_LEAD_IN = re.compile(
    r"""[ ]*+(?:The|They|These|Those|There|Here|Its?|My|Our|Your|Their|So|Sure|Thus|Hence|Therefore|I)\b
    [^.!?;]{0,200}?(?:\b(?:are|were|is|was|includes?|would[ ]be|get|choose|pick|select|go[ ]with)|['’](?:re|s))\s+""",
    re.VERBOSE,
)
_TRAILER = Cue(r" (?:(?:are|were) (?:the|all|both) [^,;]{0,100}|(?:{is_the_answer}|{is_picked})\.?)\Z")
_SUBJECT = Cue(r"(?:(?:{hesitates}|{concludes}),? ?)?(?:{it_is}|[\w' -]{1,80}?{is})(?:, ?| ?)")
_COPULA = Cue(r"{closing}[.。]?\Z|。\Z")
# A sentence about the list before it: "These mix to make white", but not "They are red and blue".
_EXPLAINS = re.compile(
    r"""(?:These|They|This|That|Each|Together|Both)\b
    (?!(?:[ ]\w+)?(?:[ ]are|[ ]is|[ ]were|['’]re|[ ]includes?)[ ](?!(?:the|all|both|known|called|used)[ ]))
    [^:]*\Z""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(
    r"""[.!?。](?:
        (?<=[a-z0-9)]{3}[.!?])[ ]++(?=[A-Z])     # Not in "St. Louis" or "1. Red".
      | (?<=[0-9*]\.)[ ]++(?=(?:The[sy]e?|Their|This|That|Each|Together|I|Let|Hope)\b\S*[ ][a-z0-9])
      | (?<=。)(?=\S)
    )""",
    re.VERBOSE,
)
_RELATIVE_CLAUSE = Cue(
    r", (?:(?:all|each|both) of )?which [^,;]{1,200}\Z|,? because [^;]{1,200}\Z"
    r"|(?P<not>, ?{not} ?(?!really|quite|sure)(?! )(?:(?!{but})[^;]){1,200}\Z)"
)
_ASIDE_HEADING = re.compile(
    r"\W*(?:Notes?\b|(?:Sources?|References?|Citations?|See also|Further reading)\W*\Z)"
)
# What follows is made from the list before, or belongs to it: "Mixing them gives", "Their capitals are".
_DERIVES = re.compile(r"\W*(?:Their\b|\w+ing (?:them|these)\b)")
_NUMBERED_HEADING = re.compile(r"#{1,6} +\**([0-9]{1,4}[.)] .*?)\**")
_EMPTY_BULLET = re.compile(r"[-*•+]|[0-9]{1,4}[.)]")  # The reply was cut off there.
_CITATION = re.compile(r"\[[0-9]{1,3}\]")
# An array with these beside it is an item of a longer list.
_ITEM_BEFORE = re.compile(r"(?<!Sure)(?<!So)(?:[,;]| and) *\Z")
_ITEM_AFTER = re.compile(r" *(?:[,;]|and ) *\S{1,40}(?:,|\s*\Z)")
_BETWEEN_BOXES = Cue(r"\}[\s$,;\\()]{0,40}(?:{and}[\s$\\(]{0,20})?(?:\w ?= ?)?\\boxed\s*+[{]")
_TABLE_RULE = re.compile(r"[ \t]*+\|[ :]*+-[-:| ]*+")
_REJECTING_CELL = Cue(r"\| *+(?:{no}|[✗✘❌])")
_MOST_BOXES = 50

Listing = Candidate[Found[Readings]]


class Line(NamedTuple):
    """A line or a sentence of the reply."""

    start: int
    end: int
    text: str


def find_list(reply: Reply) -> Found[Readings] | None:
    """The list that a reply commits to."""
    if found := _array(whole_json(reply)):
        return found._replace(basis="stated")
    reply = remarks.without_signature(remarks.without_struck(reply))
    claim = last_claim(reply)
    listing = _claimed(reply, claim) if claim else _in_prose(reply, 0, len(reply), stated=False)
    if claim and listing and listing.start > sentences.line_end(reply, claim.start):
        claim = None  # "Answer:" only headed the working.
    if listing is None or stance(reply, listing.start, listing.end) != "claimed":
        return None
    if remarks.wavers(reply, listing.start, listing.end):
        return None
    return listing.value._replace(basis=claim.basis if claim else basis_of(reply, *listing[:2]))


def read_list(text: str) -> Found[Readings] | None:
    """The items of a text that is a list and nothing else."""
    if found := _array(whole_json(text)):
        return found
    lines = [line.text for line in _lines(text, 0, len(text))]
    if len(lines) == 1 and not BULLET.fullmatch(lines[0]):
        return inline(lines[0])
    return one_a_line(text.strip(), lines) if lines else None


def _claimed(reply: Reply, claim: Claim) -> Listing | None:
    start, end, _ = claim
    stated = list(islice(statements(reply), _MOST_BOXES))
    if not stated or stated[0].start != start:  # A correction, or a table's cell.
        return _table(reply, _lines(reply, 0, len(reply))) or _in_prose(reply, start, end, stated=True)
    if stated[0].kind == "tag":
        return _in_prose(reply, start, end, stated=True)
    if not stated[0].boxed:
        return _in_prose(reply, start, len(reply), stated=True)
    boxes = [stated[0]]
    for later, earlier in pairwise(stated):
        if not (earlier.boxed and _BETWEEN_BOXES.fullmatch(reply, earlier.end, later.start)):
            break
        boxes.insert(0, earlier)
    return _at(boxes[0].start, end, inline(", ".join(reply[box.start : box.end] for box in boxes)))


def _at(start: int, end: int, found: Found[Readings] | None) -> Listing | None:
    return found and Candidate(start, end, found)


def _array(found: Found[object] | None) -> Found[Readings] | None:
    if found is not None and isinstance(found.value, dict) and len(found.value) == 1:
        ((key, value),) = found.value.items()
        if remarks.negates(Reply(key.replace("_", " ")), 0, len(key)):
            return None
        found = found._replace(value=value)
    if found is None or not isinstance(found.value, list):
        return None
    return Found(found.text, (tuple((as_reply(item),) for item in found.value),))


def _lines(text: str, start: int, end: int) -> list[Line]:
    said = (each for each in _LINE.finditer(text, start, end) if not each[0].isspace())
    lines = [
        Line(each.start(), each.start() + len(line := each[0].rstrip()), line)
        for each in islice(said, limits.REPLY_ITEMS + 1)
        if not each[0].lstrip().startswith("```")
    ]
    if len(lines) > limits.REPLY_ITEMS or next(said, None):
        raise LimitExceeded(f"the reply has over {limits.REPLY_ITEMS:,} lines")
    return lines


def _is_heading(reply: Reply, line: Line) -> bool:
    return reply.folded[line.start : line.end].rstrip("*_").endswith(":")


def _in_prose(reply: Reply, start: int, end: int, *, stated: bool) -> Listing | None:
    lines = [line for line in _lines(reply, start, end) if not remarks.is_pleasantry(reply, *line[:2])]
    if not lines:
        return None
    if len(lines) == 1 and (array := _array(whole_json(lines[0].text.removesuffix(".")))):
        return _at(lines[0].start, lines[0].end, array)
    marked = [at for at, line in enumerate(lines) if BULLET.fullmatch(line.text)]
    if marked and (marked[0] == 0 or not stated):
        return _bulleted(reply, lines, marked)
    if found := _table(reply, lines) or (None if stated else _under_headings(reply, lines)):
        return found
    lines = _first_paragraph(reply, lines) if stated else _without_table(lines)
    if not lines:
        return None
    text = reply[start : lines[-1].end]
    if _gives_an_array(text):
        found_array = _array(find_json(text))
        at = start + text.rfind(found_array.text) if found_array else 0
        return found_array and Candidate(at, at + len(found_array.text), found_array)
    headings = [at for at, line in enumerate(lines[:-1]) if _is_heading(reply, line)]
    if headings:
        if remarks.negates(reply, *lines[headings[-1]][:2]):
            return None
        lines = lines[headings[-1] + 1 :]
    lines = _without_explanation(reply, lines)
    if len(lines) > 1 and not any(_is_sentence(line.text) for line in lines):
        return _one_a_line(reply, lines, [line.text for line in lines])
    if any(remarks.adds(reply, line.start) for line in lines[1:]):
        return None
    return _sentence(reply, lines[0 if stated else -1], stated=stated)


def _first_paragraph(reply: Reply, lines: list[Line]) -> list[Line]:
    """What follows a stated list only explains it, unless it adds to it."""
    for at, (line, following) in enumerate(pairwise(lines), 1):
        if reply.count("\n", line.end, following.start) > 1 and not remarks.adds(reply, following.start):
            return lines[:at]
    return lines


def _one_a_line(reply: Reply, lines: list[Line], items: list[str]) -> Listing | None:
    start, end = lines[0].start, lines[-1].end
    return _at(start, end, one_a_line(reply[start:end], items))


def _without_table(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not sentences.is_row(line.text, 0)]


def _table(reply: Reply, lines: list[Line]) -> Listing | None:
    """The first column of a table that is the whole answer, and rejects none of its rows."""
    rules = [at for at, line in enumerate(lines) if _TABLE_RULE.fullmatch(line.text)]
    if len(rules) != 1 or not all(
        _is_heading(reply, line) or line.text[0] == "#" for line in _without_table(lines)
    ):
        return None
    rows = [line for line in lines[rules[0] + 1 :] if sentences.is_row(line.text, 0)]
    span = lines[0].start, lines[-1].end
    if len(rows) < 2 or remarks.negates(reply, *span) or _REJECTING_CELL.search(reply, *span):
        return None
    cells = [[cell.strip() for cell in row.text.strip(" |").split("|")] for row in rows]
    is_numbered = all(len(row) > 1 and row[0].rstrip(".") == str(at) for at, row in enumerate(cells, 1))
    return _one_a_line(reply, rows, [row[is_numbered] for row in cells])


def _under_headings(reply: Reply, lines: list[Line]) -> Listing | None:
    """Numbered headings as items, unless they are steps that end in a list, or their text denies one."""
    headings = [found[1] for line in lines if (found := _NUMBERED_HEADING.fullmatch(line.text))]
    last = lines[-1]
    if len(headings) < 2 or remarks.sums_up(reply, last.start) or not remarks.only_explains(reply, *last[:2]):
        return None
    if _LEAD_IN.match(last.text) and "," in last.text:
        return None
    if any(remarks.negates(reply, *line[:2]) for line in lines if line.text[0] != "#"):
        return None
    return _at(lines[0].start, len(reply.rstrip()), one_a_line("\n".join(headings), headings))


def _gives_an_array(text: str) -> bool:
    """Whether the list is a JSON array, as against one with arrays for items or with citations."""
    if text.lstrip().startswith("```") and _array(find_json(text)):
        return True
    arrays = [span for span in islice(spans(text), 50) if span.found and text[span.start] == "["]
    for start, end, _ in arrays:
        if _ITEM_BEFORE.search(text, max(0, start - 10), start) or _ITEM_AFTER.match(text, end):
            return False
    return any(
        not (_CITATION.fullmatch(text, start, end) and "," in text[:start]) for start, end, _ in arrays
    )


def _without_explanation(reply: Reply, passages: list[Line]) -> list[Line]:
    end = len(passages)
    while end > 1 and _EXPLAINS.match((last := passages[end - 1]).text) and last.text.count(" ") > 2:
        if not remarks.only_explains(reply, last.start, last.end):
            break
        end -= 1
    return passages[:end]


def _is_sentence(line: str) -> bool:
    return bool(_LEAD_IN.match(line)) or (line[-1] in ".!?" and line.count(" ") > 4) or line[-1] == "。"


def _bulleted(reply: Reply, lines: list[Line], marked: list[int]) -> Listing | None:
    """The last run of bullets, with earlier runs that only a group's heading parts from it."""
    after = [line for line in lines[marked[-1] + 1 :] if not line.text[0].isspace()]
    if after and (remarks.adds(reply, after[0].start) or _EMPTY_BULLET.fullmatch(after[0].text)):
        return None
    last = lines[marked[-1]]
    if not after and len(marked) > 1 and (at := remarks.conclusion(reply, last.start)) is not None:
        summary = _sentence(reply, Line(at, last.end, reply[at : last.end]), stated=False)
        if summary and len(summary.value.value[0]) > 1 and _is_sentence(lines[marked[0]].text):
            return summary
    if after and remarks.sums_up(reply, after[-1].start) and _LEAD_IN.match(after[-1].text):
        summary = _sentence(reply, after[-1], stated=False)
        if summary and len(summary.value.value[0]) > 1:
            return summary
    runs = reversed(_runs(reply, lines, marked))
    run = next((run for run in runs if not (run[0] and _sets_apart(reply, lines[run[0] - 1]))), None)
    if run is None:
        return None
    bullets = [found for at in run if (found := BULLET.fullmatch(lines[at].text))]
    depth = min(len(bullet[1]) for bullet in bullets)
    # Deeper bullets describe their parent, unless that is only a heading for them.
    kept, under_heading = [], False
    for bullet, following in zip(bullets, [*bullets[1:], None], strict=True):
        if len(bullet[1]) < depth + 2:
            has_children = following is not None and len(following[1]) >= depth + 2
            under_heading = has_children and bullet[2].rstrip("*_").endswith(":")
            if not under_heading:
                kept.append(bullet[0])
        elif under_heading:
            kept.append(bullet[0])
    return _one_a_line(reply, lines[run[0] : run[-1] + 1], kept)


def _runs(reply: Reply, lines: list[Line], marked: list[int]) -> list[list[int]]:
    runs = [[marked[0]]]
    for earlier, later in pairwise(marked):
        between = [line for line in lines[earlier + 1 : later] if not line.text[0].isspace()]
        if between and marked[0] == 0 and len(runs) == 1 and _DERIVES.match(between[-1].text):
            is_final = not any(remarks.sums_up(reply, line.start) for line in lines)
            if is_final and _share_no_item(lines[: earlier + 1], lines[later:]):
                break
            runs.append([later])
        elif all(_continues(reply, line) for line in between):
            runs[-1].append(later)
        else:
            runs.append([later])
    return runs


def _share_no_item(first: list[Line], second: list[Line]) -> bool:
    """Whether a later list is about other things, and does not sort or sift the first."""
    ours, theirs = (
        {bullet[2].lower() for line in lines if (bullet := BULLET.fullmatch(line.text))}
        for lines in (first, second)
    )
    return ours.isdisjoint(theirs) and all(item.count(" ") < 3 for item in ours)


def _sets_apart(reply: Reply, heading: Line) -> bool:
    """Whether the bullets under a line are something other than the answer."""
    start, end, text = heading
    if not (text.startswith("#") or _is_heading(reply, heading)):
        return False
    is_aside = _ASIDE_HEADING.match(text) and not ("Note" in text and remarks.extends(reply, start, end))
    return bool(is_aside) or remarks.negates(reply, max(start, sentences.sentence_start(reply, end - 1)), end)


def _continues(reply: Reply, heading: Line) -> bool:
    if remarks.sums_up(reply, heading.start) or _sets_apart(reply, heading):
        return False
    return heading.text.count(" ") < 3 or remarks.extends(reply, heading.start, heading.end)


def _sentences(reply: Reply, line: Line) -> list[Line]:
    stops = list(islice(_SENTENCE_END.finditer(reply, line.start, line.end), limits.REPLY_ITEMS))
    starts = [line.end - len(line.text.lstrip()), *(stop.end() for stop in stops)]
    ends = [*(stop.start() + 1 for stop in stops), line.end]
    return [
        Line(start, end, reply[start:end])
        for start, end in zip(starts, ends, strict=True)
        if not remarks.is_pleasantry(reply, start, end)
    ]


def _sentence(reply: Reply, line: Line, *, stated: bool) -> Listing | None:
    said = _sentences(reply, line)
    said = [each for each in said if not remarks.is_beside_the_point(reply, *each[:2])] or said
    if not said or any(remarks.adds(reply, each.start) for each in said[1:]):
        return None
    if len(said) == 2 and not stated and _DERIVES.match(said[1].text) and "," in said[0].text:
        return None  # Either list may be the answer.
    opening, end, _ = _without_explanation(reply, said)[0 if stated else -1]
    arrival = remarks.conclusion(reply, opening)
    if arrival is not None and arrival < end and not stated:
        opening = arrival
    clause = _RELATIVE_CLAUSE.search(reply, max(opening, end - 240), end)
    if clause and (clause["not"] or remarks.only_explains(reply, *clause.span())):
        end = clause.start()
    elif copula := _COPULA.search(reply, max(opening, end - 12), end):
        end = copula.start()
    start, stop = _without_lead(reply, opening, end)
    if remarks.negates(reply, opening, start) or remarks.negates(reply, stop, end):
        return None
    if remarks.opens_with_denial(reply, start):
        return None
    found = inline(reply[start:stop], whole=None if (start, stop) == line[:2] else line.text)
    return _at(start, stop - reply.endswith((".", "?"), start, stop), found)


def _without_lead(reply: Reply, start: int, end: int) -> tuple[int, int]:
    """A sentence's list, without the words that bring it in or name it."""
    label, colon, rest = reply[start:end].replace(":**", ":  ").replace("：", ":\0").partition(":")
    is_label = colon and rest[:1] in (" ", "\0") and ": " not in rest and not _lists_items(label)
    if is_label and not re.search(r"[;(\[{]|\d,", label):
        return end - len(reply[start + len(label) + 1 : end].removeprefix("** ").lstrip()), end
    if found := _LEAD_IN.match(reply, start, end):
        return found.end(), end
    if found := _TRAILER.search(reply, max(start, end - 120), end):
        return start, found.start()
    found = _SUBJECT.match(reply, start, end)
    return found.end() if found else start, end


def _lists_items(label: str) -> bool:
    """Whether the text before a colon is items, and not words that lead in to them."""
    return "," in label and not re.search(r"\b(?:are|is|were|the|here|these)\b", label.rpartition(",")[2])
