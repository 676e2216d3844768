"""The stretches of a reply that are maths: boxes, `$…$`, and plain formulas between words."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.lexer import is_word
from cujspec.graders.numerals.scan import as_fraction, scan_numbers
from cujspec.graders.numerals.unit_names import POWER_WORDS
from cujspec.graders.numerals.units import unit_after
from cujspec.graders.numerals.words import FUNCTION_ENDS, FUNCTION_OF
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.patterns import lazy


class Stretch(NamedTuple):
    start: int
    end: int
    source: str  # What to read. For several stretches joined, it is not the reply's own text.
    boxed: bool = False
    is_reworded: bool = False  # The words beside it are part of its value, so `source` holds them.


_DELIMITED = re.compile(
    r"""\$\$([^$]++)\$\$                                            # $$x$$
    | (?<!\\)\\\[((?>[^\\]|\\[^\[\]]|(?<=\\)\\?[\[\]])*+)\\\]       # \[x\]
    | \\\(((?>[^\\]|\\[^()])*+)\\\)                                 # \(x\)
    | (?<!\\)\$((?>[^$\\\n]|\\.)++)\$(?!\d)                         # $x$, but not $5 or $6
    | `([^`\n]++)`                                                  # `x`""",
    re.VERBOSE,
)
# What lies between the two signs of "$5 for one and $" is no formula.
_PRICE_AND_WORDS = re.compile(r"[\d.,]++\s++[A-Za-z]{2,}\s")
_UNSPACED = "぀-ヿ一-鿿가-힣。、「」【】"
_CHUNK = re.compile(rf"[{_UNSPACED}]++|[^\s{_UNSPACED}，；：]++[，；：]?")
_UNSPACED_LETTER = lazy(f"[{_UNSPACED}]")
_PLAIN_MARKS = str.maketrans("（）", "()")
# Another language's "o", "ou" or "é" would be taken for letters, so it is masked.
_SHORT_WORD = Cue(r"(?<=[\w$)},] )(?:{and}|{or}|{is})(?= [\w$(\\]| -\d)")
_TABLE_ROW = re.compile(r"^\| [^\n|]*+\|[^\n]* \|\r?$", re.MULTILINE)
_ANY_WORD = "字"
_WORD = re.compile(r"[*_(\"“'‘]*+([^\W\d_]++)(?>['’-][^\W\d_]{2,}|['’][stmd])*+[*_)\"”'’.,;:!?]*+")
_OPERATORS = tuple("=+-*/^<>≤≥×·−")
_SPELT_SIGNS = frozenset(("pi", "sqrt", "sin", "cos", "tan", "ln", "log", "infinity"))
_MARKUP = ' *_"“”`#>'
_OPENING = re.compile(rf"(?:[{_MARKUP},;:]|(?<=\.)\.|\.(?!\d))*")  # Not the point of ".5".
_LIST_MARK = re.compile(r"[-*•+]|\d{1,2}[.)]")
_OR = re.compile(r"\\text\{[ ,(]*+or\b[ a-z]{0,12}\}|\bor\b")
# Words before a value, and after it, that change what it means.
_NEGATIVE = re.compile(r"(?i)\b(?:negative|minus) $")
_SHARE = r"(?:\d/\d+|\b0\.\d+|%|percent|\}\{\d+\}|[¼-¾⅐-⅞])[$\\)*]* of"
_OPERAND_OF = lazy(rf"(?i)(?:\b(?:{FUNCTION_OF})|{_SHARE}) $")
_OF_A_NUMBER = re.compile(r"[$\\)*]* of [$\\(*]*(?=\d)")
_WORKED_OUT = re.compile(r"[\d\s.,/$\\]++=\s*+(?=\S)")
_SUFFIXES = frozenset({*known.SCALES, *known.DEGREES, *known.POWERS, *POWER_WORDS, "percent", "factorial"})
_CARRIES_ON = re.compile(
    rf"""[ ](?:and[ ]a[ ]half                                                              # 5 and a half
    | {known.FRACTION_WORD}                                                                # 5 eighths
    | (?:plus|minus|times|(?:divided|multiplied)[ ]by|over|to|root|choose|mod(?:ulo)?)
      [ ]\$?\d[\d.]*+(?!\$?[ ][a-z])                                                       # 5 plus 1
    | to[ ]the[ ]power|halved|doubled|tripled)(?![a-z])""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE_END = re.compile(r"[\d}](?![\d}])")
_LONGEST_UNIT = 32
_PLAIN_NUMBER = re.compile(r"\d{1,30}(?:\.\d{1,30})?")
_BOUND_BEFORE = Cue(r"{bound_before}[ $\\(*]*+\Z")
_BOUND_AFTER = Cue(r"[ $\\)*]*+{bound_after}")
_UNIT_MARKUP = re.compile(r"\\(?:text\w*|math\w+|circ|[(),;! ])|\^?\{?\\circ\}?|[$°{}()]")
_FORMULA_FOLLOWS = re.compile(r"(?:\$|\\\)|\*\*)? (?:\$|\\\()([^$\n]{1,28}?)(?:\$|\\\))")
_UNIT_WORD = re.compile(r"[^\W\d_²³]+")


def stretches(reply: Reply, start: int, boxes: list[Stretch], end: int | None = None) -> list[Stretch]:
    """All between `start` and `end`, in order. `boxes` are in order and do not overlap."""
    masked = list(reply[start:end].translate(_PLAIN_MARKS))
    for word in _SHORT_WORD.finditer(reply, start, start + len(masked)) if len(reply.languages) > 1 else ():
        masked[word.start() - start : word.end() - start] = _ANY_WORD * len(word[0])
    for row in _TABLE_ROW.finditer(reply, start, start + len(masked)):
        masked[row.start() - start : row.end() - start] = row[0].replace("|", _ANY_WORD)
    for box in boxes:  # A box may hold dollar signs of its own.
        masked[box.start - start : box.end - start] = "\0" * (box.end - box.start)
    text = "".join(masked)
    spans: list[tuple[int, int]] = []
    at = 0
    for found in _DELIMITED.finditer(text):
        inside = found.lastindex or 0
        if inside == 4 and _PRICE_AND_WORDS.match(found[4]):
            continue
        spans += _plain(text, at, found.start())
        spans += _beside_boxes(text, *found.span(inside))
        at = found.end()
    spans += _plain(text, at, len(text))
    values = (
        _stretch(reply, start + first, start + last) for first, last in spans if not _is_share(text, last)
    )
    return list(_with_units(reply, sorted([*boxes, *values])))


def with_unit_as_text(text: str) -> str | None:
    """A value that ends in a unit's symbol, with that unit marked as LaTeX marks words."""
    for value in _VALUE_END.finditer(text, max(0, len(text) - _LONGEST_UNIT)):
        written = text[value.end() :].replace("\\(", " $")
        unit = unit_after(written, 0)
        if unit is None or written[unit[1] :].strip(" $}\\)"):
            continue
        if _is_product(written, in_formula=text.count("$", 0, value.end()) % 2 == 1):
            return None
        letters = _UNIT_MARKUP.sub("", written).replace("\\mu ", "µ").replace("\\Omega", "ohm")
        return text[: value.end()] + " " + _UNIT_WORD.sub(r"\\text{\g<0>}", letters).strip()
    return None


def _is_product(letters: str, *, in_formula: bool) -> bool:
    """Whether what could be a unit is more likely algebra, as in 5m, $5 m$ and 2 cd."""
    if "\\" in letters or "°" in letters:
        return False
    if in_formula and not letters.startswith("$"):
        return True
    first = _UNIT_WORD.search(letters)
    if first is None or len(first[0]) > 2 or (len(first[0]) == 2 and not first[0].islower()):
        return False
    if len(first[0]) == 2:
        return first[0] not in known.SHORT_UNITS
    return first.start() == 0 or first[0] not in "mgshLNJKWVAC"


def _with_units(reply: Reply, found: list[Stretch]) -> Iterator[Stretch]:
    """A unit in a formula of its own, as in "12 $m^2$", belongs to the value before it."""
    taken = 0
    for each in found:
        if each.start < taken and not each.boxed:
            continue
        follows = None if each.boxed else _FORMULA_FOLLOWS.match(reply, each.end)
        if follows and with_unit_as_text(source := f"{each.source} {follows[1].strip()}"):
            taken = follows.end()
            yield each._replace(source=source)
        else:
            yield each


def _is_share(text: str, end: int) -> bool:
    """Whether what ends here is the 1/3 of "1/3 of 120", and so no value of its own."""
    link = _OF_A_NUMBER.match(text, end)
    return bool(link and re.search(_SHARE, text[max(0, end - 16) : link.end()]))


def _stretch(reply: Reply, start: int, end: int) -> Stretch:
    source = written = reply[start:end]
    if _PLAIN_NUMBER.fullmatch(source):
        source = _whole_number(reply[max(0, start - 24) : start], written, reply[end : end + 24])
    # "More than 5", "5 or more" and "5 plus 1" are read with their words, so that none is taken for 5.
    lead = reply[max(0, start - 32) : start].rstrip("$\\(*")
    operand = lead.rstrip("\n").lower().endswith(FUNCTION_ENDS) and _OPERAND_OF.search(lead)
    if operand and (working := _WORKED_OUT.match(source)):  # "Half of 120 = 60" is its result.
        return Stretch(start, end, source[working.end() :])
    if before := operand or (source == written and _NEGATIVE.search(lead)):
        return Stretch(start, end, before[0] + source)
    if _BOUND_BEFORE.search(reply, start - 32, start) or _BOUND_AFTER.match(reply, end, end + 40):
        return Stretch(start, end, f"beyond {source}", is_reworded=True)
    if after := _CARRIES_ON.match(reply[end : end + 40].lstrip("$\\)*")):
        return Stretch(start, end, source + after[0])
    return Stretch(start, end, source, is_reworded=source != written)


@lru_cache(maxsize=256)
def _whole_number(before: str, written: str, after: str) -> str:
    """Digits with the words of any language that scale or sign them, as in "3万" and "moins 3"."""
    for number in scan_numbers(before + written + after):
        if number.start <= len(before) < number.end:
            value = None if number.value is None else as_fraction(number.value)
            if value is None:
                return f"beyond {written}"
            return written if value == Fraction(written) else str(value)
    return written


def _beside_boxes(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A formula with a box is working that leads to it, but for any alternative that it offers."""
    if "\0" not in text[start:end]:
        if text[start:end].strip():
            yield start, end
        return
    edges = [start, *(edge for each in _OR.finditer(text, start, end) for edge in each.span()), end]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        if "\0" not in text[first:last] and any(map(str.isalnum, text[first:last].replace("quad", ""))):
            yield first, last


def _plain(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Runs of space-parted chunks that are not words. An open bracket keeps a run together."""
    first = last = -1
    depth = 0
    for chunk in _CHUNK.finditer(text, start, end):
        piece = chunk[0]
        new_line = first >= 0 and "\n" in text[max(last, start) : chunk.start()]
        is_math = (depth > 0 and not new_line) or _is_math(text, chunk, first >= 0 and not new_line)
        if first >= 0 and (new_line or not is_math or "\0" in piece):
            yield from _tidied(text, first, last)
            first, depth = -1, 0
        if not is_math or "\0" in piece:
            continue
        if first < 0:
            first = chunk.start()
        last = chunk.end()
        depth += piece.count("{") - piece.count("}")
        ends_clause = len(piece) > 1 and piece.rstrip(_MARKUP).endswith(tuple(".,;:?，；："))
        if depth <= 0 and ends_clause and _unclosed(text[max(first, last - 400) : last]) <= 0:
            yield from _tidied(text, first, last)
            first, depth = -1, 0
    if first >= 0:
        yield from _tidied(text, first, last)


def _unclosed(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _is_math(text: str, chunk: re.Match[str], in_run: bool) -> bool:
    piece, after = chunk[0], text[chunk.end() : chunk.end() + 3].lstrip(" ")
    if not in_run and len(piece) > 1 and piece.isalpha() and piece.isascii() and after[:1].isalnum():
        return piece in _SPELT_SIGNS  # One word among others, as most chunks are.
    opens_line = text[max(0, chunk.start() - 8) : chunk.start()].rstrip(" ")[-1:] in ("", "\n")
    if opens_line and _LIST_MARK.fullmatch(piece) and after[:1] not in ("", "\n"):
        return False
    if not piece.isascii() and _UNSPACED_LETTER.match(piece):
        return False
    word = _WORD.fullmatch(piece)
    if word is None:
        return piece[0] != "<" or not re.fullmatch(r"</?[a-z_]+>", piece)
    letters = word[1]
    if after.startswith(_OPERATORS) and len(letters) < 4 and not after.startswith("**"):
        return letters.lower() not in known.SHORT_WORDS | {"are", "and", "not", "get", "was"}
    if in_run and text[max(0, chunk.start() - 4) : chunk.start()].rstrip().endswith(_OPERATORS):
        return not is_word(letters) or letters in known.LETTERS or letters in known.FUNCTIONS
    if in_run and (letters in _SUFFIXES or (len(letters) > 2 and known.measure(letters))):
        return True
    if len(piece.strip("*_()\"“”'‘’.,;:!?")) != len(letters) or letters in ("a", "A", "I"):
        return piece.strip("*_.,") == "(A)"
    if letters in _SPELT_SIGNS or len(letters) == 1:
        return True
    return in_run and not is_word(letters) and letters.islower()


def _tidied(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The run without the markup and punctuation that belong to its sentence."""
    run = text[start:end]
    if "\\boxed" in run or "\\fbox" in run:
        return
    run = re.sub(r"^<[a-z_]+>", lambda tag: " " * len(tag[0]), run).partition("</")[0]
    opening = _OPENING.match(run)
    skipped = opening.end() if opening else 0
    start += skipped
    run = run[skipped:].rstrip(_MARKUP + ".,;:?，；：？！")
    if run.endswith("!") and not any(sign in run for sign in "=/(\\"):
        run = run.rstrip("!" + _MARKUP)  # In prose, "It is 5!" is an exclamation.
    unclosed = _unclosed(run)
    if unclosed > 0 and run.startswith("("):
        start, run = start + 1, run[1:]
    elif unclosed < 0 and run.endswith(")"):
        run = run[:-1]
    if any(character.isalnum() or character in "∞∅" for character in run):
        yield start, start + len(run)
