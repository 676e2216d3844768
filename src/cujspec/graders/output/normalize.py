"""The `normalize` option: steps that clean the answer and the expected answer alike."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, ROUND_HALF_UP, Context, Decimal
from typing import Literal, TypeAlias

from cujspec import patterns
from cujspec.data import from_json, to_json
from cujspec.options import Fault, Options, Pattern, option
from cujspec.patterns import lazy


@dataclass(frozen=True, kw_only=True)
class Round(Options):
    """Rounds numbers."""

    round: int = option(
        "The number of decimals to keep. Halves round away from zero.", minimum=0, maximum=100
    )


@dataclass(frozen=True, kw_only=True)
class Replacement(Options):
    """A pattern and what replaces it."""

    pattern: Pattern = option("What to look for.")
    replacement: str = option("What replaces each match; \\1 is its first group.", key="with")

    def faults(self) -> Iterator[Fault]:
        if patterns.pattern_fault(self.pattern):
            return
        import regex

        try:  # The empty alternative makes it match, so that the replacement is expanded.
            patterns.compiled(f"{self.pattern}\n|").sub(self.replacement, "")
        except (regex.error, IndexError) as error:
            mend = "name only groups that the pattern has, and write a backslash as \\\\"
            yield Fault("with", f"the replacement cannot be used: {error}", mend)


@dataclass(frozen=True, kw_only=True)
class Replace(Options):
    """Replaces what a pattern matches."""

    replace: Replacement = option("A pattern and what replaces it.")


@dataclass(frozen=True, kw_only=True)
class Translate(Options):
    """Replaces whole answers."""

    map: Mapping[str, str] = option("Whole answers, and what each stands for.")


Step: TypeAlias = (
    Literal[
        "strip",
        "casefold",
        "collapse_whitespace",
        "unicode",
        "strip_accents",
        "strip_markdown",
        "strip_punctuation",
        "strip_articles",
        "sort_keys",
        "as_set",
    ]
    | Round
    | Replace
    | Translate
)


def without_rounding(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """The steps that apply to text, for a format that rounds values itself."""
    return tuple(step for step in steps if not isinstance(step, Round))


def rounding(steps: tuple[Step, ...]) -> int | None:
    """The decimals that the steps round to, if they do."""
    return min((step.round for step in steps if isinstance(step, Round)), default=None)


def normalized(text: str, steps: tuple[Step, ...]) -> str:
    """The text after each step, in order."""
    for step in steps:
        match step:
            case Round(round=decimals):
                text = _rounded(text, decimals)
            case Replace(replace=rule):
                text = patterns.substitute(rule.pattern, rule.replacement, text)
            case Translate(map=meanings):
                text = meanings.get(text, text)
            case _:
                text = _NAMED[step](text)
    return text


_TYPOGRAPHY = str.maketrans("‘’‚‛“”„‟‐‑‒–—−⁄", "''''\"\"\"\"------/", "\u00ad\u200b\u2060\ufeff")
# NFKC alone would turn 2² into 22, and 1½ into 11/2.
_NOT_RAISED = lazy("[^²³¹⁰⁴-⁾₀-₎]+")
_BEFORE_FRACTION = lazy(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_ACCENTS = lazy("[\u0300-\u0337\u0339-\u036f]")  # U+0338 is the stroke of ≠.
_STROKED = str.maketrans("øØłŁđĐħĦı", "oOlLdDhHi")
_FENCE_LINE = lazy(r"^[ \t]*+(?:```|~~~)[\w+#-]*+[ \t\r]*+(?:\n|\Z)", re.MULTILINE)
_LINE_MARK = lazy(r"^[ \t]*+(?:#{1,6}|>|[-*+](?! +\d))[ \t]+", re.MULTILINE)
_LINK = lazy(r"!?\[([^\[\]\n]*+)\]\([^()\s]*+\)")
_CODE_SPAN = lazy(r"(?<!`)(`{1,3})([^`\n]++)\1")
# Paired marks around words, but not inside one, as in snake_case_name or 2*3*4.
_EMPHASIS = lazy(
    r"""(?<![^\W_])(?:(\*{1,3})(?!\s)([^\n*]++)(?<!\s)\1       # *one*, **two**
    | (_{1,3}|~~)(?!\s)([^\n_~]++)(?<!\s)\3)(?![^\W_])         # _one_, ~~two~~""",
    re.VERBOSE,
)
# The first alternative is what belongs to a number: its sign, and the marks between its digits.
_PUNCTUATION = lazy(r"((?<!\w)-(?=[$€£]?\.?\d)|(?<![\w.])\.(?=\d)|(?<=\d)[-.,:/](?=\d))|[^\w\s]|_")
_ARTICLE = lazy(r"(?<![\w'’-])(?:an?|the)\s+(?=\S)", re.IGNORECASE)
# A whole number or a decimal, but no part of a version, a name or 1e5.
_DECIMAL = lazy(r"(?<![\w.])-?(?:(?<!\d,)\d{1,3}(?>,\d{3})++|\d++|(?=\.\d))(?>\.\d++)?+(?!\.?\d|[eE][-+]?\d)")
# A separator, but not the comma of 1,000.
_ITEM_BREAK = lazy(r"[;\n]|(?<!\d),|,(?!\d{3}(?!\d))")
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, rounding=ROUND_HALF_UP)


def _unicode(text: str) -> str:
    text = _BEFORE_FRACTION.sub(" ", text)
    return _NOT_RAISED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(_TYPOGRAPHY)


def _strip_accents(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def _strip_markdown(text: str) -> str:
    text = _LINK.sub(r"\1", _LINE_MARK.sub("", _FENCE_LINE.sub("", text)))
    pieces = _CODE_SPAN.split(text)  # Prose, backticks, code, prose, …; code keeps its own marks.
    if len(pieces) == 4 and pieces[0] == pieces[3] and not pieces[0].strip("*_"):
        return str(pieces[2])
    pieces[::3] = [_EMPHASIS.sub(r"\2\4", _EMPHASIS.sub(r"\2\4", prose)) for prose in pieces[::3]]
    del pieces[1::3]
    return "".join(pieces).strip("\r\n")


def _strip_punctuation(text: str) -> str:
    def kept(mark: re.Match[str]) -> str:
        return mark[0] if mark[1] or not unicodedata.category(mark[0]).startswith("P") else ""

    return _PUNCTUATION.sub(kept, text)


def _sort_keys(text: str) -> str:
    try:
        return to_json(from_json(text), sort_keys=True, ascii_only=False)
    except ValueError:
        return text


def _as_set(text: str) -> str:
    try:
        value = from_json(text)
    except ValueError:
        value = None
    if isinstance(value, list):
        return f"[{', '.join(sorted({to_json(item, ascii_only=False) for item in value}))}]"
    if isinstance(value, dict):
        return text
    text = text.strip()
    opening = closing = ""
    if text[:1] + text[-1:] in ("[]", "{}", "()"):
        opening, text, closing = text[0], text[1:-1], text[-1]
    items = {item.strip() for item in _ITEM_BREAK.split(text)}
    return opening + ", ".join(sorted(items - {""})) + closing


def _rounded(text: str, decimals: int) -> str:
    def shortest(number: re.Match[str]) -> str:
        if re.match(r"-?0\d", number[0]):  # A leading zero marks a code, such as 007.
            return number[0]
        value = _EXACT.quantize(Decimal(number[0].replace(",", "")), Decimal(f"1e-{decimals}"))
        return f"{_EXACT.normalize(value):f}" if value else "0"

    return _DECIMAL.sub(shortest, text)


_NAMED: Mapping[str, Callable[[str], str]] = {
    "strip": str.strip,
    "casefold": str.casefold,
    "collapse_whitespace": lambda text: " ".join(text.split()),
    "unicode": _unicode,
    "strip_accents": _strip_accents,
    "strip_markdown": _strip_markdown,
    "strip_punctuation": _strip_punctuation,
    "strip_articles": lambda text: _ARTICLE.sub("", text),
    "sort_keys": _sort_keys,
    "as_set": _as_set,
}
