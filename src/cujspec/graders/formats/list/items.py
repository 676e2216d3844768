"""Cutting the text of a list into items."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from cujspec import limits
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.remarks import casts_doubt
from cujspec.graders.prose.reply import LANGUAGES, Reply, folded
from cujspec.patterns import LimitExceeded

# An item as written, then without what may be decoration: "Paris (the capital)", "Paris".
Item: TypeAlias = tuple[str, ...]
# The ways to cut one text into items, the likeliest first: is "Trinidad and Tobago" one or two?
Readings: TypeAlias = tuple[tuple[Item, ...], ...]

BULLET = re.compile(r"([ \t]*+)(?:[-*+•‣◦–][ \t]++|•|\(?[0-9]{1,4}[.)][ \t]++|\(?[a-z]\)[ \t]++)(\S.*)")
_NUMBER_MARK = re.compile(r"(?:^|\s)\(?([0-9]{1,4})[.)]\s")
_EMPTY = re.compile(
    r"\W*(?:none(?: of (?:them|these))?|nothing|there (?:are|is) none|(?:the |an )?empty(?: list| set)?"
    r"|no (?:items|results|matches|solutions))\W*|∅|\\emptyset|\\varnothing",
    re.IGNORECASE,
)
_GLOSS = re.compile(r" [-–—] |—|: | \((?=[^()]*\)\Z)")
_NAMED = re.compile(r"[A-Za-z]\w{0,20} ?= ?")
# A quotation, which is passed over whole; a bracket; or a separator.
_CUT = re.compile(
    r"""(?:(?<![^\s(\[{,;])(?:"[^"\n]{0,300}+"|“[^”\n]{0,300}+”|'[^'\n]{0,300}+'(?!\w)))"""
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<cut>[;；]|(?<!\\)[,，、]| (?:and|&) )"
)
# Separators of a line with no others. One slash or sign may be a fraction or a claim, so those need two.
_CHAINS = ((re.compile(r" ?(?:→|->|⇒) ?"), 2), *((re.compile(f" {sign} "), 3) for sign in "/<>"))
# "Y" and "e" may be items too, so one counts only between two others.
_AND = Cue(r"(?<=[^\s,;])(?:,? {and} |(?=[^\x00-\x7f]){and} ?)(?=[^\s,;])")
_OTHER_LANGUAGES = LANGUAGES[1:]
_GROUPED = re.compile(r"(?<=[0-9]),[0-9]{3}(?![0-9])")
_BEFORE_YEAR = re.compile(r"(?:(?<=[a-z.] [0-9])|(?<=[a-z.] [0-9]{2})|(?<=[0-9](?:st|nd|rd|th))), [0-9]{4}\b")
_WRAPPERS = (("\\{", "\\}"), ("[", "]"), ("{", "}"), ("(", ")"), ("<", ">"))
_MARKS = (
    ("**", "**"),
    ("`", "`"),
    ("*", "*"),
    ('"', '"'),
    ("'", "'"),
    ("“", "”"),
    ("$", "$"),
    ("\\(", "\\)"),
    ("\\[", "\\]"),
)
# LaTeX's spacing, and words that part items or are all of them.
_LATEX = re.compile(
    r"\\(?:left|right|q?quad)\b|(?<=,)\\[ ,;]|(?:\A|(?=\\text\{ ?and ?\}))\\text\{(?P<words>[^{}]++)\}"
)


def one_a_line(text: str, lines: list[str]) -> Found[Readings] | None:
    texts = [bullet[2] if (bullet := BULLET.fullmatch(line)) else line for line in map(_bounded, lines)]
    texts = [each.removesuffix(", and") for each in texts]
    readings = [texts]
    if len(texts) == 1:
        readings += [_numbered_in_line(lines[0].strip()), *_cuts(texts[0])]
    else:  # A long list may be wrapped over several lines.
        readings += islice(_cuts(", ".join(each.rstrip(",;") for each in texts)), 1)
    return _found(text, readings)


def inline(text: str, whole: str | None = None) -> Found[Readings] | None:
    """`whole` is the line before its lead-in was cut, which may have been part of an item."""
    text = _bounded(text.strip())
    bare = _unmarked(text.removesuffix("."))
    readings: list[list[str]] = []
    if "\\" in bare:
        bare = _unmarked(_LATEX.sub(lambda found: found["words"] or " ", bare).strip())
    if _EMPTY.fullmatch(bare):
        return Found(text, ((), ((bare,),)))
    named = _NAMED.match(bare)  # "K = {1, 4}"
    wrapped = bare[named.end() :] if named else bare
    for opener, closer in _WRAPPERS:
        inside = wrapped[len(opener) : -len(closer)]
        if wrapped.startswith(opener) and wrapped.endswith(closer) and _stays_inside(inside):
            if not inside.strip():
                return Found(text, ((),))
            readings += _cuts(inside)
            break
    readings += [_numbered_in_line(bare), *_cuts(bare)]
    for joined in _without_and(bare):
        readings += _cuts(joined)
    if whole is not None and len(whole) <= limits.LIST_LINE_CHARACTERS:
        readings += _cuts(whole)
    return _found(text, readings)


def _without_and(text: str) -> Iterator[str]:
    """The text with a comma for another language's "and": for the last one, and for every one."""
    ands = list(islice(_AND[_OTHER_LANGUAGES].finditer(folded(text)), limits.REPLY_ITEMS))
    for cuts in (ands[-1:], ands) if ands else ():
        starts, stops = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
        yield ", ".join(text[start:stop] for start, stop in zip(starts, stops, strict=True))


def _bounded(line: str) -> str:
    if len(line) > limits.LIST_LINE_CHARACTERS:
        raise LimitExceeded(f"a line of the list is over {limits.LIST_LINE_CHARACTERS:,} characters long")
    return line


def _stays_inside(text: str) -> bool:
    depth = 0
    for mark in _CUT.finditer(text):
        depth += (mark.lastgroup == "open") - (mark.lastgroup == "close")
        if depth < 0:
            return False
    return True


def _numbered_in_line(text: str) -> list[str]:
    """The items of "1. red 2. green", or none."""
    pieces = _NUMBER_MARK.split(text, limits.REPLY_ITEMS)
    numbers = pieces[1::2]
    if pieces[0] or len(numbers) < 2 or numbers != [str(at + 1) for at in range(len(numbers))]:
        return []
    return [piece.rstrip(",; ").removesuffix(" and").rstrip(",") for piece in pieces[2::2]]


def _cuts(text: str) -> Iterator[list[str]]:
    """The ways to cut a line at the separators that stand outside brackets and quotes."""
    depth, marks = 0, []
    for mark in _CUT.finditer(text):
        if mark.lastgroup == "cut" and depth == 0:
            marks.append(mark)
            if len(marks) > 4 * limits.REPLY_ITEMS:
                raise LimitExceeded(f"the reply lists over {limits.REPLY_ITEMS:,} items")
        depth = max(0, depth + (mark.lastgroup == "open") - (mark.lastgroup == "close"))
    for separator, fewest in _CHAINS:
        if not marks and len(links := separator.split(text, limits.REPLY_ITEMS)) >= fewest:
            yield links
    ands = [mark for mark in marks if len(mark[0]) > 1]
    firm = [mark for mark in marks if mark[0] in ";；"] or [mark for mark in marks if len(mark[0]) == 1]
    ungrouped = [mark for mark in firm if not _GROUPED.match(text, mark.start())]
    ways = [ungrouped]
    # In "100,200,300" the commas may part items. In "1,000" or "1,200, 3,400" they may not.
    spaced = ands or any(text[mark.end() : mark.end() + 1] == " " for mark in firm)
    if len(ungrouped) < len(firm) and not spaced and not re.search(r",0[0-9]|[$€£]", text):
        ways.insert(0, firm)
    # The comma of "May 1, 2020".
    undated = [mark for mark in ungrouped if not _BEFORE_YEAR.match(text, mark.start())]
    if len(undated) < len(ungrouped):
        ways.insert(0, undated)
    for way in ways:
        last = [mark for mark in ands if not way or mark.start() >= way[-1].end()]
        endings = [last, [], *([each] for each in last[:4]), ands]
        if last and way and last[0].start() == way[-1].end():
            endings = [last[:1]]
        for extra in endings:
            cuts = sorted([*way, *extra], key=lambda mark: mark.start())
            starts, stops = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
            yield [text[start:stop] for start, stop in zip(starts, stops, strict=True)]


def _found(text: str, readings: list[list[str]]) -> Found[Readings] | None:
    distinct = dict.fromkeys(tuple(each.strip() for each in reading if each.strip()) for reading in readings)
    items = tuple(tuple(map(_spellings, reading)) for reading in distinct if reading)
    return Found(text, items) if items else None


def _unmarked(text: str) -> str:
    for opener, closer in _MARKS:
        inside = text[len(opener) : -len(closer)]
        if inside and text.startswith(opener) and text.endswith(closer) and closer not in inside:
            text = inside
    return text


def _spellings(text: str) -> Item:
    bare = _unmarked(text.rstrip(".,;") or text)
    spellings = [bare, text]
    if named := _NAMED.match(bare):
        spellings.append(bare[named.end() :])
    if (gloss := _GLOSS.search(bare.replace(":**", "**:"))) and not casts_doubt(Reply(bare[gloss.end() :])):
        head, tail = bare.replace(":**", "**:")[: gloss.start()], bare[gloss.end() :]
        # Words, as "3 - 5" has none, or a symbol, as in "Neon (Ne)".
        if re.search(r"[^\W\d]{3}", tail) or (re.fullmatch(r"[A-Z][a-z]?\)", tail) and len(head) > 2):
            spellings.append(_unmarked(head.strip()))
        elif gloss[0] == ": " and re.fullmatch(r"[\w *]*[^\W\d][\w *]*", head):  # A label: "Width: 5".
            spellings.append(_unmarked(tail.strip()))
    return tuple(dict.fromkeys(filter(None, spellings)))
