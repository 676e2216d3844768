"""Finding numbers in text, and their exact values. Every format that meets a number reads it here."""

import re
import unicodedata
from bisect import bisect_right
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import TypeAlias

from cujspec import limits
from cujspec.graders.numerals import parts
from cujspec.graders.numerals.cjk import cjk_numbers, has_cjk
from cujspec.graders.numerals.notation import PLAIN, Notation, Rational
from cujspec.graders.numerals.words import (
    AND_A_PART,
    OTHER_SCALES,
    PARTS,
    SCALES,
    SMALL,
    TENS,
    WORDS,
    part_value,
    scale_power,
    words_value,
)
from cujspec.graders.prose.candidates import Candidate, start_of
from cujspec.patterns import lazy, match_end

# The two compare and hash alike. Do arithmetic on `as_fraction`, since a Decimal's own is rounded.
Number: TypeAlias = Decimal | Fraction

_MINUS = "-−–‐‑‒－﹣"
_CURRENCY = r"(?:\\\$|(?:US|CA|AU|NZ|HK|MX|[ACRS])?\$|[€£¥￥₹₩₽₺₪฿]|Rs\.?|USD|EUR|GBP|INR)"
_DIGITS = r"""(?:
    \d{1,3}(?>[ ]\d{3}(?![\d/]|-[a-z]))++(?>[.,]\d++)*+
  | (?:\d++|(?<![\w.)])\.\d++) (?>(?:[.,'’_\u00a0\u2009\u202f．]|(?<=[０-９])，|\{[,.]\}|,\\!|\\[,; ])\d++)*+
)"""
_VULGAR = "[¼-¾⅐-⅞]"
_POWER = (
    r"(?:(?:[ ]?\^[ ]?|\*\*)(?:[-−+]?\d++(?!\.\d)|\{[ ]?[-−+]?\d++[ ]?\}|\([-−+]?\d++\))|[⁻⁺]?[⁰¹²³⁴-⁹]++"
    r"|<sup>[-−+]?\d++</sup>)"
)
_TERM = rf"(?:\{{[ ]*+[-−]?{_DIGITS}[ ]*+\}}|\d)"
_TEXT = r"(?:[ ~\u00a0$]|\*\*|\\[,; )]|\\(?:text|mathrm)\{){0,3}"
_FIRST_WORDS = sorted((*SMALL, *TENS, "half", "minus", "negative", "moins", "menos"))
# Their first three letters, by initial, so that most words are passed over at once.
_WORD_STARTS = "|".join(
    f"[{initial}{initial.upper()}](?ai:{'|'.join(dict.fromkeys(word[1:3] for word in words))})"
    for initial, words in groupby(_FIRST_WORDS, key=lambda word: word[0])
)
_WORD_STARTS += "|[aA][ ][htmbHTMB]"  # a hundred
_NUMBER = rf"""
    (?<![A-Za-z\d^])
    (?=[{_MINUS}\d.\\$€£¥￥₹₩₽₺₪฿¼-¾⅐-⅞A-ZaefhmnostzмМ])  # Lets a search skip what starts no number.
    (?=[^A-Za-z]|{_WORD_STARTS}|[A-Z]{{1,2}}\$|Rs|USD|EUR|GBP|INR)
    (?<![A-Za-z\d]_)(?<![_^][{{(])(?<!\^-)(?<!\^[{{(]-)(?<![A-Z]-)
    (?P<sign>
        (?<![)%])(?<!--)[{_MINUS}](?:\*\*|\u2009|[ ]?\\[,;:! ][ ]?|(?<=\{{.)\}}|(?<=\$.)\$)?
      | (?:(?<=[={{$])|(?<==[ ]))-[ ]
      | (?<!\d[ ])(?:−|(?i:minus|negative|минус))[ ]
      | (?=[mM][oe])(?<!\d[ ])(?<![aAdDoO][ul][ ])(?<!lo[ ])(?<![ ]o[ ])(?<!ao[ ])(?i:moins|menos)[ ]  # Not "au moins".
    )?
    (?P<currency>{_CURRENCY}[ \u00a0]?(?P<inner_sign>[{_MINUS}])?
        (?P<bracket>\((?=[\d.,]++[ ]?[A-Za-z]{{0,8}}\)(?![$^]|[ ]?[-+*/=×\\(][^*])))?  # $(1,200)
    )?
    (?:
        (?:(?P<units>\d++)(?:[ ]|\\[, ])?)?
        (?: \\[dtc]?frac[ ]?(?P<over>{_TERM})[ ]?(?P<under>{_TERM}) | (?P<vulgar>{_VULGAR}) )
      | (?P<digits>{_DIGITS})
        (?:(?=[^\n,.])(?:
            [eE](?P<exponent>[-−+]?\d++)
          | [ ]?(?:[×xX*·⋅]|\\times|\\cdot)[ ]?10(?P<tens>{_POWER})
          | (?P<power>{_POWER})
          | (?:[ ]|[ ]and[ ]|-)(?P<top>\d{{1,3}})[/⁄](?P<bottom>\d{{1,4}})(?![.,/]?\d)
          | [ ]?[/⁄][ ]?(?P<divisor>[-−]?{_DIGITS})
          | (?P<part>(?ai-x:{AND_A_PART}))
          | [ ](?P<parts>(?:halve|third|fourth|fifth|eighth|tenth|hundredth|thousandth))s\b
        ))?
      | (?P<words>(?ai-x:{WORDS}))
    )
    (?:(?=[^\n,.]|\.\\)
        (?(bracket)\)?)
        (?P<scale>
            (?:{_TEXT}(?:(?ai:{"|".join(SCALES)})s?|(?=[TtMmBbтм])(?i:{"|".join(OTHER_SCALES)}))\b){{1,3}}
          | (?:k|[ ]?bn)\b
          | (?(currency)(?:[mb]|[ ]?(?:[KMBT]|MM|mm|[mMtT]n|B[nN]|[mb]ln))\b(?![-&])|(?!))
          # With no currency these are units, but for "1.5M USD" and "2M users".
          | [ ]?(?:[kKMB]|MM|mn)(?=[ ]?[€£₽]|[ ](?:USD|EUR|GBP|dollars|euros)\b)
          | [KMB](?=[ ](?:[a-z]{{3,}}s|people)\b)
        )?
        (?(bracket)\)?)
        (?P<percent>{_TEXT}(?:\\?[%％]|(?i:per[ ]?cent|prozent|pour[ ]?cent|por[ ]ci?ento|процент\w*)\b))?
        (?P<more>  # What makes the digits a time, a date or a part of a formula.
            (?>(?:[:/]|-(?=\d\d?-\d))\d++(?:-\d++)?)++
          | [ ]?(?:\\pi\b|π|\\sqrt|√|\\[dt]?frac(?!\{{\\(?:text|mathrm)))
          | \^(?![{{ ]*+(?:\\circ|o\b|\\text))
          | /(?:\\|[π√(])
          | !(?=[}}$]|\\[)\]]|[ ]=|[ ]?[/×]|[ ]?\\(?:times|cdot))  # A factorial, and no exclamation.
          | \.?\\(?:overline|bar|dot)[ ]?(?:\{{\d++\}}|\d) | [\u0305\u0307]  # A repeating decimal.
          | (?<=\d){parts.FORMULA_GOES_ON}
        )?
    )?
"""
_SHORT_SCALES = {"k": 3, "m": 6, "mm": 6, "mn": 6, "mln": 6, "b": 9, "bn": 9, "bln": 9, "t": 12, "tn": 12}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-", "^*{}() </sup>")
# Brackets make an amount negative where it stands as a value, and not where it glosses: "the fee ($5)".
_STANDS_AS_VALUE = lazy(r"(?:\A|[:：|={>\n]|\b(?:is|was|were|of))[ *]*+\(\Z")
_ACCOUNTED = lazy(r"[$€£¥₹]|\d,\d{3}")
_PRONOUN_BEFORE = lazy(
    r"\b(?:no|the|this|that|which|each|every|any|some|another|an?|last|next|first|other|tricky|hard|good) $",
    re.I,
)
_DESCRIBED = lazy(r"\b(?:an?|the) (?:very |really )?(?!\w+s )\w+ $", re.I)  # a tough one
_PRONOUN_AFTER = lazy(
    r"['’]s|-[a-z]| (?:of|another|can|could|might|may|must|should|would|by one|moment|way|thing|more time)\b",
    re.I,
)
_OPENING = lazy(r"(?>[\s*_`\"'“‘(\[{$+]|\\[(\[]|\\(?:boxed|text|textbf|mathbf|mathrm)\{)*+")
_CLOSING = lazy(r"(?>[\s*_`\"'”’)\]}$.!€£¥₹]|\\[)\]])*+")
_DIGITS_OF_A_COUNT = 18
_LONGEST_NUMBER = 4 * limits.NUMBER_DIGITS


_SCANNER = lazy(_NUMBER, re.VERBOSE)


def scan_numbers(
    text: str, start: int = 0, end: int | None = None, notation: Notation = PLAIN
) -> list[Candidate[Number | None]]:
    """The numbers in a span, each with its sign, currency, scale word and percent sign.

    The value is None for digits that make no single number: 1,23, 3:45, 1/0, 2\\sqrt{3}.
    """
    end = len(text) if end is None else end
    matches = list(_SCANNER.finditer(text, start, end))
    operands = parts.operand_spans(text, start, end) if matches else []
    may_name_set = bool(matches) and parts.may_name_set(text[start:end])
    found = []
    for match in matches:
        first, last = match.span()
        if match["words"] and match[0] in ("one", "One") and _is_pronoun(text, first, last):
            continue
        value = _value(match, notation)
        if match["currency"] == "$" and text.startswith("$", last) and not match["sign"]:
            first += 1  # The dollar opens a formula.
        if first and text[first - 1] == "(" and _is_accounted(match):
            first, last, value = first - 1, last + 1, value and _negated(value)
            if text.endswith("$", 0, first):
                value = None  # $(1,200)$ is a point.
        if may_name_set and (named := parts.set_named(text, first)):
            if named["count"]:
                continue
            value = None
        if parts.follows_operator(text, first) or (operands and _is_inside(operands, first)):
            value = None
        found.append(Candidate(first, last, value))
    if text.isascii() or not has_cjk(text, start, end):
        return found
    return _with_cjk(found, text, start, end, notation)


def _with_cjk(
    found: list[Candidate[Number | None]], text: str, start: int, end: int, notation: Notation
) -> list[Candidate[Number | None]]:
    """The numbers, with the 3 of 3万 giving way to the whole."""
    larger = [
        Candidate(first, last, None if parts.follows_operator(text, first) else value)
        for first, last, value in cjk_numbers(text, start, end, notation)
    ]
    spans = [(each.start, each.end) for each in larger]
    apart = [each for each in found if not (_is_inside(spans, each.start) or _is_inside(spans, each.end - 1))]
    return sorted(apart + larger, key=start_of)


def read_number(text: str, notation: Notation = PLAIN) -> Number | None:
    """The value of a text that is one number, with at most markup, a currency and a full stop."""
    text = text.strip()
    start = match_end(_OPENING, text)
    if text.isascii() and "(" not in text:
        match = _SCANNER.match(text, start)
        return _value(match, notation) if match and _CLOSING.fullmatch(text, match.end()) else None
    first = next(iter(scan_numbers(text[:_LONGEST_NUMBER], notation=notation)), None)
    return first.value if first and first.start <= start and _CLOSING.fullmatch(text, first.end) else None


def as_fraction(number: Number) -> Fraction | None:
    """The number ready for exact arithmetic, or None if it has too many digits for that."""
    if isinstance(number, Fraction):
        return number
    if abs(number.adjusted()) > limits.NUMBER_DIGITS or len(str(number)) > 2 * limits.NUMBER_DIGITS:
        return None if number else Fraction(0)
    return Fraction(*number.as_integer_ratio())


def as_rational(number: Number) -> Rational | None:
    """As `as_fraction`, but a whole number is an int, whose arithmetic is ten times as quick. Never divide it."""
    if (
        type(number) is Decimal
        and 0 <= number.adjusted() < _DIGITS_OF_A_COUNT
        and number == (whole := int(number))
    ):
        return whole
    return as_fraction(number)


def _is_inside(spans: list[tuple[int, int]], place: int) -> bool:
    at = bisect_right(spans, place, key=start_of)
    return at > 0 and place < spans[at - 1][1]


def _is_accounted(match: re.Match[str]) -> bool:
    """Whether the brackets around an amount are its minus sign, as in `Net income: ($1,200)`."""
    text, (start, end) = match.string, match.span()
    if (
        not text.startswith(")", end)
        or match["sign"]
        or match["inner_sign"]
        or not _ACCOUNTED.search(match[0])
    ):
        return False
    if text[end + 1 : end + 3].strip().startswith(("(", "/", "+", "-", "×")):
        return False
    return text.startswith(")$", end) or bool(_STANDS_AS_VALUE.search(text, max(0, start - 12), start))


def _negated(number: Number) -> Number:
    return number.copy_negate() if isinstance(number, Decimal) else -number


def _is_pronoun(text: str, start: int, end: int) -> bool:
    return bool(
        _PRONOUN_BEFORE.search(text, max(0, start - 10), start)
        or _DESCRIBED.search(text, max(0, start - 30), start)
        or _PRONOUN_AFTER.match(text, end)
    )


def _value(match: re.Match[str], notation: Notation) -> Number | None:
    if match[0].isdecimal() and match.lastgroup == "digits":
        return Decimal(match[0])
    try:
        value = _magnitude(match, notation)
        if match.lastgroup not in ("digits", "words"):
            if match["more"] is not None:
                return None
            if scale := match["scale"]:
                power = sum(map(scale_power, re.findall(r"[^\W\d]+", scale.lower())))
                value = _shifted(value, power or _SHORT_SCALES[scale.strip().lower()])
            if match["percent"] and notation.percent_is_ratio:
                value = _shifted(value, -2)
    except (ArithmeticError, ValueError):
        return None
    if match["sign"] or match["inner_sign"] or match["bracket"]:
        return _negated(value)
    return value


def _magnitude(match: re.Match[str], notation: Notation) -> Number:
    """The value before its sign and scale. Raises ValueError or ArithmeticError if there is none."""
    if digits := match["digits"]:
        value = _decimal(digits, notation)
        return value if match.lastgroup == "digits" else _with_tail(value, match, notation)
    if match["words"]:
        if (spelled := words_value(match["words"])) is None:
            raise ValueError("the words make no number")
        return spelled
    if match["vulgar"]:
        over, under = unicodedata.normalize("NFKC", match["vulgar"]).split("⁄")
    else:
        over, under = match["over"], match["under"]
    ratio = _exact(_signed(over, notation)) / _exact(_signed(under, notation))
    return _mixed(Decimal(match["units"]), ratio) if match["units"] else ratio


def _with_tail(value: Decimal, match: re.Match[str], notation: Notation) -> Number:
    if exponent := match["exponent"] or match["tens"]:
        return _shifted(value, _integer(exponent))
    if match["power"]:
        base, power = _exact(value), _integer(match["power"])
        if base == 10:
            return _shifted(Decimal(1), power)
        if abs(power) * max(base.numerator, base.denominator).bit_length() > 3 * limits.NUMBER_DIGITS:
            raise OverflowError("the power is too large")
        return base**power
    if match["top"]:
        return _mixed(value, Fraction(int(match["top"]), int(match["bottom"])))
    if match["divisor"]:
        return _exact(value) / _exact(_signed(match["divisor"], notation))
    if match["part"]:
        return _exact(value) + part_value(match["part"])
    return _exact(value) / PARTS[match["parts"]] if match["parts"] else value


def _decimal(digits: str, notation: Notation) -> Decimal:
    plain = digits if digits.isdecimal() else notation.plain(digits)
    if plain is None:
        raise ValueError("the digits are grouped wrongly")
    return Decimal(plain)


def _signed(term: str, notation: Notation) -> Decimal:
    term = term.removeprefix("{").removesuffix("}").strip()
    value = _decimal(term.lstrip("-−"), notation)
    return value.copy_negate() if term[0] in "-−" else value


def _integer(exponent: str) -> int:
    return int(exponent.translate(_SUPERSCRIPTS))


def _exact(number: Number) -> Fraction:
    if (fraction := as_fraction(number)) is None:
        raise OverflowError("the number has too many digits")
    return fraction


def _mixed(units: Decimal, part: Fraction) -> Fraction:
    if not 0 < part < 1:
        raise ValueError("a mixed number ends in a proper fraction")
    return _exact(units) + part


def _shifted(number: Number, places: int) -> Number:
    """The number times a power of ten. A Decimal only changes its exponent, however large."""
    if isinstance(number, Fraction):
        return number * Fraction(10) ** places
    digits, _, exponent = f"{number:E}".partition("E")
    return Decimal(f"{digits}E{int(exponent) + places}")
