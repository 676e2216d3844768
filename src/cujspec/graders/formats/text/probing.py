"""Other spellings of a text, and texts that are certainly other answers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal

from cujspec.graders.formats.text.folding import fold
from cujspec.graders.formats.text.lexicon import ARTICLES, COMMON
from cujspec.graders.formats.text.notation import has_cased_word
from cujspec.graders.formats.text.phrase import Phrase
from cujspec.graders.formats.text.tokens import Kind
from cujspec.graders.numerals.scan import Number, scan_numbers
from cujspec.graders.numerals.words import in_words
from cujspec.graders.probe import replaced

# Words that no markup, case or stop can turn into something else, as they can "C#" or "main.py".
_PLAIN = re.compile(r"[^\W\d_]{2,}(?:(?:,? |['’-])[^\W\d_]+)*")
_LATIN = re.compile(r"[\x20-\x7eÀ-ÖØ-öø-ÿ’]+")
_ADDED = "qz"  # No plural, possessive or other spelling ends so.
_FIGURE = r"\d+(?:,\d{3})*(?:\.\d+)?"
_SIGN = r"(?<!\w)-|\b(?:minus|negative) "
_SIGNED_FIGURE = re.compile(rf"[-−$€£]{{0,2}}({_FIGURE})")
_SIGNED_OR_DECIMAL = re.compile(r"([-−]?)([0-9]*\.?[0-9]+)")
_SHORT_YEAR = re.compile(r"\d{4}[-–—]\d\d(?![\d-])")  # 1632–53 holds 1653.


def spellings(words: Phrase) -> Iterator[tuple[str, str]]:
    text = words.text.strip()
    if text.isascii() and text.isdecimal() and text[0] != "0":
        if len(text) <= 2:
            yield in_words(int(text)), "in words"
        elif 4 < len(text) < 16:
            yield f"{int(text):,}", "with grouped digits"
    elif not _PLAIN.fullmatch(text):
        return
    yield f"**{text}**", "in bold"
    yield f"{text}.", "with a full stop"
    if not _LATIN.fullmatch(text) or text.isdecimal() or COMMON.issuperset(words.keys):
        return
    if "a" not in words.keys and not has_cased_word(text):  # Its capital tells "Plan A" from "plan a".
        yield (text.upper(), "in capitals") if text.islower() else (text.lower(), "in lower case")
    if not text.isascii():
        apart = unicodedata.normalize("NFD", text)
        yield "".join(each for each in apart if not unicodedata.combining(each)), "without accents"
    if "'" in text:
        yield text.replace("'", "’"), "with a curly apostrophe"
    if words.tokens[0].kind == "article":
        yield text[words.tokens[0].end :].strip(), "without its article"


def misspellings(words: Phrase) -> Iterator[tuple[str, str]]:
    """Texts that neither are nor hold these words."""
    needed = [token for token in words.tokens if token.kind not in ("article", "mark", "aside")]
    if not needed:
        yield _ADDED, "another word"
        return
    text, last = words.text, needed[-1]
    head, written = text[needed[0].start : last.start], text[last.start : last.end]
    if len(needed) == 1 and written.isascii() and written.isdecimal():
        yield f"1{written}", "a digit added"
        yield f"{written}.5", "decimals added"
        if written.strip("0"):
            yield f"-{written}", "the sign flipped"
    elif len(needed) == 1 and (number := _SIGNED_OR_DECIMAL.fullmatch(written)):
        sign, size = number.groups()
        yield f"{written}1", "a digit added at the end"
        yield f"{sign}1{size}", "a digit added at the start"
        if "." not in size:
            yield f"{written}.5", "decimals added"
        if size.strip("0."):
            yield (size, "the sign dropped") if sign else (f"-{size}", "the sign flipped")
    elif last.kind in ("word", "address") and written.isascii() and written[-1].isalpha():
        yield f"{head}{written}{_ADDED}", "a longer word"
    elif len(needed) == 1 and written.endswith(("+", "#")):
        yield written.rstrip("+#"), "its symbols dropped"
    else:
        yield f"{head} {_ADDED}".strip(), "another last word"


def other_notations(text: str) -> Iterator[tuple[str, str]]:
    """Texts that differ from code or a formula in one bracket, operator or letter's case."""
    if found := re.search(r"[-+*/]", text):
        yield replaced(found, "-" if found[0] == "+" else "+"), "another operator"
    if found := re.search(r"[)\]}>](?=[^)\]}>]*\Z)", text):
        yield replaced(found, ")" if found[0] == "]" else "]"), "another bracket"
    if found := re.search(r"(?<=\A')[A-Za-z]", text):
        yield replaced(found, found[0].swapcase()), "a letter in another case"
    yield _ADDED, "another word"


def may_hold(text: str, others: Iterable[Phrase]) -> bool:
    """Whether the text could hold one of the other answers. It errs towards yes.

    A probe's verdict may not come from the grader that it tests, so this compares only letters and figures.
    """
    folded = fold(text)
    return any(
        _may_hold_token(folded, other.written(index), token.kind)
        for other in others
        for index, token in enumerate(other.tokens)
        if token.key not in ARTICLES or len(other.tokens) == 1
    )


def _may_hold_token(folded: str, written: str, kind: Kind) -> bool:
    if figure := _SIGNED_FIGURE.fullmatch(written):
        return _value(figure[1]) in _values_in(folded) or bool(_SHORT_YEAR.search(folded))
    is_numeric = kind in ("number", "date", "pronoun")
    return fold(written)[:3] in folded or (is_numeric and any(map(str.isdecimal, folded)))


def _values_in(text: str) -> set[Number | None]:
    """Every size of number that the text could be taken to give: 1,200.5 gives 1 and 200 as well."""
    figures = (*re.findall(_FIGURE, text), *re.findall(r"\d+", text))
    return {*map(_value, figures), *(each.value for each in scan_numbers(re.sub(_SIGN, "", text)))}


def _value(figure: str) -> Decimal:
    return Decimal(figure.replace(",", ""))
