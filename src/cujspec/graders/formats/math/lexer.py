"""LaTeX, Unicode or plain text as a list of tokens."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.numerals.unit_names import POWER_WORDS


class Token(NamedTuple):
    kind: Literal["number", "letter", "function", "word", "joiner", "sign", "end"]
    text: str
    spaced: bool = False  # White space comes before it.


END = Token("end", "")

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋ₙₖᵢ"
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("。"): ord(".")}
# What is left of \frac or \boxed once its first two characters were read as an escape.
_SWALLOWED = re.compile(
    r"\f(?=rac)|\x08(?=oxed|egin|inom|eta)|\t(?=ext|imes|heta|frac)|\r(?=ight)|\a(?=lpha|pprox)"
)
_ESCAPES = {"\f": "\\f", "\b": "\\b", "\t": "\\t", "\r": "\\r", "\a": "\\a"}


def with_backslashes(text: str) -> str:
    """The text with the commands restored whose backslash a JSON or YAML string took for an escape."""
    return _SWALLOWED.sub(lambda found: _ESCAPES[found[0]], text)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (f"[{_RAISED}]+", lambda found: f"^{{{_plain(found[0])}}}"),
        (f"[{_LOWERED}]+", lambda found: f"_{{{_plain(found[0])}}}"),
        ("[¼-¾⅐-⅞]", lambda found: "\\frac{{{}}}{{{}}}".format(*_plain(found[0]).split("⁄"))),
        ("[\U0001d400-\U0001d7ff℃℉]", lambda found: _plain(found[0])),
        (r"<sup>", "^{"),
        (r"<sub>", "_{"),
        (r"</su[pb]>", "}"),
        (r"\\(?:left|right)\.|\\(?:[hv]space\*?|phantom|(?:text)?color|tag)\{[^{}]{0,40}\}", " "),
        (r"\\mathbb\s?(?:\{\s?([RZNQC])\s?\}|([RZNQC]))",
         lambda found: "ℝℤℕℚℂ"["RZNQC".index(found[1] or found[2])]),
        (r"(?<=\d) ?x ?(?=10\^)", "×"),
        (r"\b(?:np|numpy|math|sympy)\.(?=[a-z])", ""),
        (r"^[\s$]*+\\(?:lim|int)(?![a-z])[^=]*+=", ""),
        (r"\\[dt]?frac\{d ?([a-z])\}\{d ?[a-z]\}(?=\s*+=)", r"\1'"),
        (r"\bm\s?(?=\\angle|∠)", ""),
        (r"(?<=[\d}])\.(?= ?[\])])", ""),
        (r"\(=([^()]*+)\)\s*+$", r"=\1"),
        (r"\bDNE\b", "does not exist"),
        (r"(?<=[\d}]) m/s\b", r" \\text{m/s}"),
        (r"\\mu ?\\(?:text|mathrm)\{[ ~]?m\}|[μµ]m\b", r"\\text{um}"),
        (r"\\AA\b|[ÅÅ](?!\w)", r"\\text{angstrom}"),
        (r"\\(?:text|mathrm)\{[ ~]?k\} ?\\Omega|\bk ?(?:\\Omega|Ω)(?=\}$)", r"\\text{kohm}"),
        (r"(?<=\d) ?\\[,; ] ?\\Omega\b|(?<=\d) Ω", r"\\text{ohm}"),
        (r"\\not\s?=", "≠"),
        (r"\\not\s?\\in\b", "∉"),
        (r"(?<=\s)!=", "≠"),
        (r"(?i)(?<![a-z])([ap])\.\s?m\b\.?", r"\1m"),
        (r"(?i)\bnon-(?=zero|negative)", "non"),
        (r"(?i)\bper cent\b", "percent"),
        (r"\b(sq|cu)\.", r"\1 "),
        (r"(?<![^\s$])([A-Za-z])(\d)(?= ?[=≈])", r"\1_\2"),  # T2 = 5
        (r"(?<=\d)(?:\^\{?(?:\\(?:text|mathrm)\{)(?:st|nd|rd|th)\}\}?|\^\{(?:st|nd|rd|th)\}|(?:st|nd|th)\b|(?<=3)rd\b)",
         " "),
        (r"(?<=\d)(?:\{,\}|,\\!\s?|\\[,;]\s?|\\ |[\u00a0\u2009\u202f])(?=\d{3}(?!\d))", ""),
        (r"(?<![\d.])\d{1,3}(?> \d{3})++(?![\d/])", lambda found: found[0].replace(" ", "")),
        (r"(?<=\d)\{[,.]\}(?=\d)", "."),
    )
]  # fmt: skip
_TOKEN = re.compile(
    r"""(?P<space>(?>\s|\\[,;:!>\ ()\[\]$\n]|[$~€£¥₹¢`"“”\u200b\ufeff])++)
    | (?P<number>(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++))
    | (?P<letters>[A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ]++)
    | \\(?P<edge>begin|end)\s?\{(?P<environment>[A-Za-z]++)\*?\}(?:(?<=array\})\s?\{[lcr|\ ]++\})?
    | \\\\(?:\[[\d.]{1,6}[a-z]{2}\])?
    | \\(?P<command>[A-Za-z]++)
    | \\. | \*\* | \.\.\. | [<>=:]= | \+/- | =/= | .""",
    re.VERBOSE | re.DOTALL,
)
_DOUBLED = re.compile(r"\\\\(?=[A-Za-z]{2})")
_GROUPED = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?>,\d{3})++(?!\d|,\d)(?:\.\d++)?", re.ASCII)
_EXPONENT = re.compile(r"[eE][-+−]?[0-9]++(?![.A-Za-z])")
_NAMED = re.compile("(arcsin|arccos|arctan|sqrt|sin|cos|tan|log|ln|pi)")
_NESTING = {"(": 1, "[": 1, "\\{": 1, "⟨": 1, ")": -1, "]": -1, "\\}": -1, "⟩": -1}


@lru_cache(maxsize=4096)
def is_word(letters: str, *, glued: bool = False) -> bool:
    """Whether a run of letters outside `\\text{}` is a word, not a product such as `abc`."""
    lower = letters.lower()
    if len(letters) < 3:
        return not glued and lower in known.SHORT_WORDS and not letters.isupper()
    if not letters.isascii():
        return True
    if not re.search("[aeiouy]", lower) or not letters[1:].islower():
        return False
    if all(ord(second) - ord(first) == 1 for first, second in pairwise(sorted(lower))):
        return False
    if len(letters) == 3 and (glued or re.search("x[yz]|yz", lower)):
        return False
    return not all(len(part) < 2 for part in _NAMED.split(letters)[::2]) or not glued


def _rewritten(text: str) -> str:
    if text.isascii() and text.isdecimal():
        return text
    if "\\begin" not in text.replace("\\\\begin", ""):
        text = _DOUBLED.sub(r"\\", text)  # Escaped once too often.
    text = with_backslashes(text).translate(_WIDE)
    for pattern, replacement in _REWRITES:
        if pattern.search(text):  # Few apply, and a search costs a third as much.
            text = pattern.sub(replacement, text)
    return text


def tokens_of(text: str, *, other_way: bool = False) -> list[Token]:
    """`other_way` takes the rarer reading of `120,240` (a list) and of `2e-1` (with Euler's number)."""
    return list(_tokens(text, other_way))


@lru_cache(maxsize=256)
def _tokens(text: str, other_way: bool) -> list[Token]:
    text = _rewritten(text)
    tokens: list[Token] = []
    braces: list[bool] = []  # For each open brace, whether it holds prose.
    at = nesting = in_prose = 0
    spaced = prose_next = False
    while found := _TOKEN.match(text, at):
        start, at, piece = found.start(), found.end(), found[0]
        name = found["command"]
        if found["space"] or name in known.LAYOUT:
            spaced = True
            continue
        if name in known.PROSE:
            prose_next = spaced = True
            continue
        made: list[Token] = []
        if found["number"]:
            grouped = _GROUPED.match(text, start)
            if grouped and (",0" in grouped[0] or not (nesting > 0 or other_way)):
                at = grouped.end()
            if not other_way and (exponent := _EXPONENT.match(text, at)):
                at = exponent.end()
            made = [Token("number", text[start:at].replace(",", "").replace("−", "-").lower())]
        elif found["letters"]:
            glued = text[start - 1 : start].isdigit() or text[at : at + 1] in ("^", "_", "(", "\\")
            glued |= len(piece) == 2 and not in_prose and _is_term(tokens, text[at : at + 3])
            made = _letters(piece, tokens[-1] if tokens else END, in_prose > 0 or prose_next, spaced, glued)
        elif found["edge"]:
            made = [Token("sign", f"\\{found['edge']}:{found['environment']}")]
        elif piece == "{":
            braces.append(prose_next)
            in_prose += prose_next
            if not prose_next:
                made = [Token("sign", "{")]
        elif piece == "}" and braces and braces.pop():
            in_prose -= 1
        elif piece.startswith("\\\\"):
            made = [Token("sign", "\\\\")]
        else:
            made = [_sign(piece, name)]
            nesting += _NESTING.get(made[0].text, 0)
        if made:
            if spaced:
                made[0] = Token(made[0].kind, made[0].text, True)
            tokens += made
            spaced = False
        prose_next = False
    return tokens + [Token("sign", "{")] * in_prose


def _is_term(before: list[Token], after: str) -> bool:
    """Whether letters stand in a sum, as "by" does in `ax + by`."""
    if before and before[-1].text in ("+", "-"):
        return len(before) == 1 or before[-2].kind != "word"
    return after.lstrip().startswith("+")


def _sign(piece: str, command: str | None) -> Token:
    if piece in known.JOINERS:
        return Token("joiner", known.JOINERS[piece])
    if (command or piece) in known.LETTERS:
        return Token("letter", known.LETTERS[command or piece])
    if command in known.FUNCTIONS and command not in ("sqrt", "binom"):
        return Token("function", known.FUNCTIONS[command])
    return Token("sign", known.SIGNS.get(piece, piece))


@lru_cache(maxsize=4096)
def _is_measure(run: str, in_prose: bool) -> bool:
    if len(run) == 2 and run.islower() and not in_prose:
        return run in known.SHORT_UNITS
    return run.lower() in POWER_WORDS or bool(known.measure(run))


def _letters(run: str, before: Token, in_prose: bool, spaced: bool, glued: bool) -> list[Token]:
    lower = run.lower()
    if lower in known.JOINERS:
        return [Token("joiner", lower)]
    if run == "U" and before.text in (")", "]", "\\}"):
        return [Token("sign", "∪")]
    after_value = before.kind in ("number", "word") or before.text in ("}", ")", "/", "°", "pi")
    is_measure = after_value and _is_measure(run, in_prose) and before.text.lower() not in known.LEAD_INS
    if is_measure and in_prose:
        if run == "sec" and glued:
            return [Token("function", run)]
        return [Token("word", run)]
    if is_measure and len(run) > 1 and not (run in known.FUNCTIONS and glued):
        # "2 mg" may be a weight or a force, and "2cm" is hardly a product.
        clear = lower in ("cm", "km", "kg", "mm", "ft", "am", "pm") and (spaced or lower != "am")
        if clear or (spaced and lower != "mg") or len(run) > 3:
            return [Token("word", run)]
    if run in known.FUNCTIONS:
        return [Token("function", known.FUNCTIONS[run])]
    if run in known.LETTERS:
        return [Token("letter", known.LETTERS[run])]
    if (in_prose and len(run) > 1) or is_word(run, glued=glued) or lower in known.DEGREES:
        parts = _NAMED.split(run)
        if not (len(parts) == 3 and parts[0] == "" and parts[2] in ("x", "y", "z")):
            return [Token("word", run)]
    made: list[Token] = []
    for index, part in enumerate(_NAMED.split(run)):
        if index % 2 == 0:
            made += [Token("letter", letter) for letter in part]
        elif part == "pi":
            made.append(Token("letter", part))
        else:
            made.append(Token("function", known.FUNCTIONS[part]))
    return made
