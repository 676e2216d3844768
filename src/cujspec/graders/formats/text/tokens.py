"""Text as a row of words, numbers, addresses and symbols, without markup or sentence punctuation."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from cujspec.graders.formats.date.days import dates
from cujspec.graders.formats.date.names import DAY_WORDS, ENGLISH_MONTHS, MONTHS, OTHER_MONTHS, ordinal
from cujspec.graders.formats.text.folding import fold
from cujspec.graders.formats.text.lexicon import ARTICLES, CURRENCIES, TEMPERATURE_SCALES, unit_key
from cujspec.graders.numerals.scan import as_fraction, scan_numbers
from cujspec.graders.numerals.words import PARTS, SCALES, SMALL, TENS

if TYPE_CHECKING:
    import regex

Kind = Literal[
    "word",
    "article",
    "number",
    "pronoun",  # "one", as in "one of the best".
    "unit",
    "date",  # A day, month or year. Those of one date stand in that order and share its span.
    "address",  # A URL, path, e-mail address or dotted name.
    "symbol",
    "aside",  # An emoji or a link's target: it may be passed over, or be the answer.
    "mark",  # A footnote mark or a list's number: it may be passed over, and is never the answer.
]


class Token(NamedTuple):
    key: str
    start: int
    end: int
    kind: Kind


_UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\p{{L}}--[{_UNSPACED}\p{{Katakana}}ー]]"
_INNER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}\u00ad\u200b-\u200d\u2060]--[{_UNSPACED}\p{{Katakana}}ー]]"
_HTML = "a|b|i|u|p|em|strong|br|hr|span|div|code|pre|li|ul|ol|h[1-6]|mark|answer|final_answer"
_PATH = r"[A-Za-z0-9\-_~%+=&?#@:./]"
_TOKEN = rf"""(?V1x)
  (?=[^\s{{}}(),;:"?])(?:
    (?P<plain>[A-Za-z]++(?=[ ](?![*/-])|[,.]?\n|[,][ ]|(?<=[a-z]{{2}})[.][ ]|\Z))
  | (?P<markup>
        </?(?:{_HTML})(?:[ ][a-z]+=[^<>\n]{{0,200}}|[ ]?/)?>
      | \\(?:text\w{{0,4}}|math\w\w|boxed|emph)(?=\{{)
      | ```[a-z]{{1,12}}(?=\r?\n[^`]) | (?<=^[ ]{{0,8}})>++(?=[ ])
      | &(?:nbsp|quot|apos|\#39); | [™®©] | [*_`]{{2,}}+
    )
  | (?P<mark>
        (?<=[^\s\[])\[\d{{1,3}}\] | \[\^\d{{1,3}}\^?\] | (?<=\p{{L}}{{4}}|\p{{L}}(?=¹)|[.,”"]|\d{{4}})[⁰¹²³⁴-⁹]++
    )
  | (?=\d)(?<=^[ \t]{{0,8}}\*{{0,2}})(?P<item>\d\d?)(?=[.)]\*{{0,2}}[ ]++\S)
  | (?<=\]\()(?P<link>https?://[^\s()]++)
  | (?P<address>
        (?:[a-z]{{2,8}}://|www\.|(?<![\w/<*)\]])(?:~|\.\.?)?/(?=[\w.])){_PATH}++
      | (?<![\w.+-])[A-Za-z0-9][A-Za-z0-9._+-]{{0,63}}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++
      | (?<![A-Za-z0-9.-])(?=[0-9]{{0,9}}[A-Za-z])[A-Za-z0-9][A-Za-z0-9-]{{1,62}}+
        (?:(?:_++[A-Za-z0-9]++|\.[a-z][a-z0-9-]++(?![A-Z]))++)(?:/{_PATH}++)?
      | (?<![^\s(`"'*])\.[A-Za-z]{{2,}}+
    )
  | (?P<initials>
        (?:\p{{L}}|Ph)(?:\.\p{{L}}(?!{_INNER}))++ | \p{{Lu}}(?:\.[ ]{{1,2}}\p{{Lu}}(?=\.)(?!\.\w))++
    )
  | (?P<number>
        (?P<sign>(?<!{_INNER}|[)%\-–−])[-−–])?
        (?:(?:US)?(?P<currency>[$€£¥₹₩₽])[ ]?(?P<late_sign>[-−])?)?
        (?P<digits>
            (?:\d{{1,3}}(?:(?:,\\!|[,\u00a0\u202f\u2009]|\{{,\}}|\\,|[ ](?=0))\d{{3}}(?!\d))++
              | \d++ | (?<![\w.])(?=\.\d)
            )(?:[.:]\d++)*+
            (?:,\d\d?(?![\d,])|(?:[ ]\d)?/\d{{1,3}}(?![\d/]))?
        )
        (?P<glued>[⁰¹²³⁴-⁹¼-¾⅐-⅞](?<!\d{{4}}.)[⁰¹²³⁴-⁹]*+|['’]s\b|(?=[A-Za-z]){_INNER}++)?
    )
  | (?P<word>
        (?:(?<![^\s`"'(])(?:--(?=[a-z])|-(?=[a-z]\b)))?
        {_LETTER}{_INNER}*+(?:['’´]{_LETTER}{_INNER}*+)*+(?:[₀-₉]{_INNER}*+)*+(?:(?<=\d)\.\d++)*+
        (?: [+\#♯♭]++(?![\w+\#]) | \+\+ | (?<!\p{{L}}{{4}})(?!¹)[⁰¹²³⁴-⁹]++
          | (?<=\b(?:[A-Fa-fOo]|AB|ab))[-−](?![\w-]) | (?<=(?<!\*.{{0,80}})\b[A-Z])\*(?![\w*]) )?
      | [\p{{Katakana}}ー][\p{{Katakana}}ー\p{{M}}ﾞﾟ]*+
      | [〇零一二三四五六七八九十百千万萬亿億]++ | [{_UNSPACED}--\p{{P}}]\p{{M}}*+
    )
  | (?P<emoji>[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}✓--[❌❎✖🚫👎⛔]])
  | (?P<symbol>
        &(?:amp;)? | != | ~~ | [%％‰\p{{No}}\p{{Nl}}] | [\p{{Sm}}\p{{So}}\p{{Sc}}^--[|~$\ufffd]]
      | (?<=\b(?:\p{{L}}|\d{{1,20}})[ ]?)[*/](?=[ ]?(?:\p{{L}}\b|\d))
      | (?<=(?<![\w'’-])\d*[a-z][ ]?)[-−](?=[ ]?(?:[a-z]|\d++[a-z]?)(?![\w-]))
    )
  )
"""
_NUMBER_WORDS = frozenset((*SMALL, *TENS))
_ORDINAL = re.compile("(?:" + "|".join(DAY_WORDS).replace("-", "[- ]") + r")\b", re.IGNORECASE | re.ASCII)
_ORDINAL_STARTS = frozenset(word.partition("-")[0] for word in DAY_WORDS)
_SCALED = re.compile(rf" (?:{'|'.join(SCALES)}|and a half)\b", re.IGNORECASE)
_SCALE = re.compile(rf" (?:{'|'.join(SCALES)})\b", re.IGNORECASE)
# What follows an article, and not the A of "Plan A", "A is right" or the key of A minor.
_NOUN = re.compile(
    r"[^\S\n]+(?!(?:is|was|or|and)\b|(?:major|minor|flat|sharp)\b(?! (?!key|scale|chord|is|was)[a-z]))"
    r"[*_`\"'“‘$€£]*\w",
    re.IGNORECASE,
)
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;\n\"“*_`({>#-]|\b(?:is|was|be|not|or))\s*$")
_MONTH_KEYS = frozenset(map(fold, (*ENGLISH_MONTHS, *OTHER_MONTHS)))
_FIGURES_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d")
_SYMBOLS = {"&": "and", "&amp;": "and", "%": "percent", "％": "percent", "°": "degree", "!=": "≠", "−": "-"}
_NUMBER_PHRASE = re.compile(
    rf"[\w.,]{{1,30}}(?<![.,])(?:(?:,? |-)(?:and |a |point ){{0,2}}"
    rf"(?:{'|'.join(sorted({*_NUMBER_WORDS, *SCALES, *PARTS}))})s?\b){{0,16}}",
    re.IGNORECASE,
)


@cache
def _pattern() -> "regex.Pattern[str]":
    import regex

    return regex.compile(_TOKEN, regex.MULTILINE)


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    items: list[int] = []
    done, has_month = 0, False
    for found in _pattern().finditer(text):
        start, end = found.span()
        if start < done:
            continue
        group = found.lastgroup
        if group in ("plain", "word", "initials"):
            key = fold(found[0])
            if group == "initials":
                key = key.replace(".", "").replace(" ", "")
            has_month = has_month or key in _MONTH_KEYS
            done = _add_word(tokens, text, key, start, end)
        elif group == "number":
            done = _add_number(tokens, text, found)
        elif group in ("address", "link"):
            written = found[0].rstrip(".:?_")
            key = written.casefold().rstrip("/") or written
            tokens.append(Token(key, start, start + len(written), "aside" if group == "link" else "address"))
        elif group == "mark":
            tokens.append(Token(fold(found[0]).strip("[^]"), start, end, "mark"))
        elif group == "item":
            items.append(len(tokens))
            tokens.append(Token(fold(found[0]), start, end, "mark"))
        elif group == "emoji":
            tokens.append(Token(found[0], start, end, "aside"))
        elif group == "symbol":
            tokens.append(Token(_SYMBOLS.get(found[0]) or fold(found[0]), start, end, "symbol"))
    if len(items) == 1:  # One item makes no list: "42. That is all" is an answer.
        lone = tokens[items[0]]
        tokens[items[0]] = lone._replace(kind="aside" if lone.key == "1" else "number")
    return _with_dates(tokens, text) if has_month or _FIGURES_DATE.search(text) else tokens


def _add_word(tokens: list[Token], text: str, key: str, start: int, end: int) -> int:
    """Add the word, or the number that it starts. Returns how far the text has been read."""
    kind: Kind = "word"
    last = tokens[-1] if tokens else None
    if last and last.kind == "number" and start - last.end <= 1:
        if unit := unit_key(text[start:end]):
            tokens.append(Token(unit, start, end, "unit"))
            return end
        if key == "per" and text[end : end + 5].lower() == " cent":
            tokens.append(Token("percent", start, end + 5, "unit"))
            return end + 5
    if last and last.key == "degree":
        key = TEMPERATURE_SCALES.get(key, key)
    if key in _ORDINAL_STARTS and (rank := _ORDINAL.match(text, start)):
        key, end, kind = ordinal(DAY_WORDS[rank[0].lower().replace(" ", "-")]), rank.end(), "number"
    elif key in _NUMBER_WORDS or (key == "a" and _SCALE.match(text, end)):
        if spelt := _spelt_number(text, start):
            key, end, kind = *spelt, "number"
            if last and _is_spoken_year(text, last, key, start):
                key, start = last.key + key, tokens.pop().start
        elif key == "one":
            key, kind = "1", "pronoun"
    elif key in ARTICLES and _NOUN.match(text, end):
        is_letter = text[start:end] == "A" and not _OPENS_SENTENCE.search(text[max(0, start - 8) : start])
        kind = "word" if is_letter else "article"
    token = Token(key, start, end, kind)
    tokens.append(_signed(tokens, text, token) if kind == "number" else token)
    return end


def _signed(tokens: list[Token], text: str, number: Token) -> Token:
    """The number, with a "minus" before it taken from the tokens. That of "8 minus 5" stays."""
    if (
        not tokens
        or tokens[-1].key not in ("minus", "negative")
        or text[tokens[-1].end : number.start] != " "
    ):
        return number
    if len(tokens) > 1 and tokens[-2].kind == "number":
        return number
    return number._replace(key=f"-{number.key}", start=tokens.pop().start)


def _is_spoken_year(text: str, last: Token, key: str, start: int) -> bool:
    """As "nineteen eighty-four"."""
    is_century = last.key in ("16", "17", "18", "19", "20") and text[last.start].isalpha()
    return is_century and len(key) == 2 and key.isdecimal() and text[last.end : start] == " "


def _spelt_number(text: str, start: int) -> tuple[str, int] | None:
    """The number with words in it that starts here, as (digits, its end)."""
    words = _NUMBER_PHRASE.match(text, start)
    if words is None:
        return None
    # "One" is told from the pronoun by the words on each side.
    lead, end = (min(start, 10), words.end() + 10) if words[0].lower() == "one" else (0, words.end())
    found = _first_number(text[start - lead : end], lead, len(words[0]))
    return found and (found[0], start + found[1])


@lru_cache(maxsize=1024)
def _first_number(text: str, start: int, longest: int) -> tuple[str, int] | None:
    found = scan_numbers(text, start)
    if not found or found[0].start != start or found[0].value is None:
        return None
    value = as_fraction(found[0].value)
    if value is None:
        return None
    is_decimal = 1 < value < 10**9 and value.denominator > 1 and (value * 1000).denominator == 1
    return str(float(value) if is_decimal else value), min(found[0].end - start, longest)


def _add_number(tokens: list[Token], text: str, found: "regex.Match[str]") -> int:
    start, end = found.span()
    digits, glued = found["digits"], fold(found["glued"] or "")
    key, unit = _plain_digits(digits), unit_key(found["glued"]) if glued else None
    if unit:
        end = found.end("digits")
    elif glued:
        key += glued
    elif _SCALED.match(text, end) and (scaled := _spelt_number(text, found.start("digits"))):
        key, end = scaled
    if found["sign"] or found["late_sign"]:
        key = f"-{key}"
    tokens.append(_signed(tokens, text, Token(key, start, end, "number")))
    if unit:
        tokens.append(Token(unit, end, found.end(), "unit"))
    elif found["currency"] and not text.startswith("$", end):
        tokens.append(Token(CURRENCIES[found["currency"]], start, end, "unit"))
    return max(end, found.end())


def _plain_digits(digits: str) -> str:
    if digits.isascii() and digits.isdecimal():
        return digits
    if not digits.isascii():
        digits = re.sub(r"\d", lambda digit: str(int(digit[0])), digits)
    digits = re.sub(r"[,\s{}\\!]++(?=\d{3})", "", digits)
    if re.match(r"0\d:", digits):
        return digits[1:]
    whole, point, decimals = digits.partition(".")
    # 36.0 is 36, but version 3.10 is not 3.1.
    if decimals.strip("0"):
        return (whole or "0") + point + decimals
    return whole or "0"


def _with_dates(tokens: list[Token], text: str) -> list[Token]:
    """The tokens with each date in one order, so that its spellings are the same words."""
    rewritten: list[Token] = []
    starts = [token.start for token in tokens]
    done = 0
    for start, end, moment in dates(text, 0, len(text), None, sure=True):
        first, after = bisect_left(starts, start), bisect_left(starts, end)
        if moment.flaw or not moment.month or first == after or starts[first] != start or first < done:
            continue
        if tokens[after - 1].end > end:
            continue
        stated = (moment.day, MONTHS[moment.month - 1].lower(), abs(moment.year or 0))
        parts = [str(part) for part in stated if part]
        rewritten += tokens[done:first]
        rewritten += (Token(part, start, end, "date") for part in parts)
        if tokens[after - 1].key in ("bc", "ad"):
            rewritten.append(Token(tokens[after - 1].key, start, end, "unit"))
        done = after
    return rewritten + tokens[done:]
