"""Numbers in English words: "twenty-one", "two and a half million", "three quarters"."""

import re
from fractions import Fraction
from functools import lru_cache

SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
# The scale words of German, French, Spanish, Portuguese and Russian, as patterns.
OTHER_SCALES = {
    r"tausend|tsd|mille|mil|тыс(?:яч[аиу]?)?": 3,
    r"millionen|mio|millón|millon(?:es)?|milh(?:ão|ões)|млн|миллион(?:а|ов)?": 6,
    r"milliard(?:en?|s)?|mrd|mds?|bilh(?:ão|ões)|млрд|миллиард(?:а|ов)?": 9,
    r"billionen|bio|billón|billones|trilh(?:ão|ões)|трлн|триллион(?:а|ов)?": 12,
}
SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
PARTS = {
    "half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7,
    "eighth": 8, "ninth": 9, "tenth": 10, "hundredth": 100, "thousandth": 1000,
}  # fmt: skip

_DIGIT = "|".join(SMALL[:10])
_UNDER_100 = rf"(?:(?:{'|'.join(TENS)})(?:[- ](?:{'|'.join(SMALL[1:10])})\b)?|{'|'.join(SMALL)})\b"
_BIG = r"(?:hundred|thousand|million|billion)\b"
_CARDINAL = rf"(?:{_UNDER_100}|a(?= {_BIG}))(?:[- ]{_BIG}(?:(?:,? and |,? |-){_UNDER_100})?){{0,8}}"
_PART = rf"(?:{'|'.join(PARTS)})s?\b"
AND_A_PART = rf" and (?:an?|{_DIGIT})[- ]{_PART}"
# To be matched whatever the case. A scale word after a fraction is left to the caller.
WORDS = rf"half an?(?= {_BIG})|{_CARDINAL}(?: point(?: (?:{_DIGIT})\b){{1,30}}|{AND_A_PART}|[- ]{_PART})?"
# Before a number, these make it only what another is worked out from. "The first half of 2020" is a time.
FUNCTION_OF = (
    rf"(?:(?<!first )(?<!second )(?<!third )(?<!fourth )(?<!last ){_PART}|(?:square|cube|\w+th) root|reciprocal"
    r"|inverse|opposite|(?<=the )(?:square|cube|negative|log)|logarithm|factorial|(?:co)?sine|(?<=a )multiple"
    r") of(?: the)?|twice|thrice|(?:double|triple|quadruple)(?: of)?"
)
FUNCTION_ENDS = ("of ", "of the ", "ice ", "le ")  # How those end. Far quicker to test for.


def scale_power(word: str) -> int:
    """The power of ten that a scale word stands for, or 0 for any other word."""
    if power := SCALES.get(word.removesuffix("s")):
        return power
    return next((power for pattern, power in OTHER_SCALES.items() if re.fullmatch(pattern, word)), 0)


def part_value(words: str) -> Fraction:
    """The value of what AND_A_PART matches."""
    count, part = re.split("[- ]", words.casefold())[-2:]
    return Fraction(1 if count in ("a", "an") else SMALL.index(count), PARTS[part.removesuffix("s")])


@lru_cache(maxsize=256)
def words_value(words: str) -> Fraction | None:
    """The value of what WORDS matches, or None if the words make no number."""
    words = words.casefold().replace(",", "")
    if words.startswith("half"):
        return Fraction(1, 2)
    words, _, decimals = words.partition(" point ")
    extra, parts = Fraction(0), 1
    if decimals:
        extra = Fraction("0." + "".join(str(SMALL.index(digit)) for digit in decimals.split()))
    elif mixed := re.search(AND_A_PART, words):
        words, extra = words[: mixed.start()], part_value(mixed[0])
    elif part := re.search(f"[- ]{_PART}", words):
        words, parts = words[: part.start()], PARTS[part[0][1:].removesuffix("s")]
        if not part[0].endswith("s") and words.replace("-", " ").endswith((*TENS, *SCALES)):
            return None  # "twenty-third" is a rank.
    whole = _cardinal(re.sub("^a ", "one ", words).replace("-", " "))
    return None if whole is None else Fraction(whole, parts) + extra


def _cardinal(words: str) -> int | None:
    if words in SMALL:
        return SMALL.index(words)
    from text_to_num import text2num

    try:
        return int(text2num(words, "en"))
    except ValueError:
        return None


def in_words(number: int) -> str:
    """A whole number from 0 to 99 in words."""
    if number < 20:
        return SMALL[number]
    tens, ones = divmod(number, 10)
    return f"{TENS[tens - 2]}-{SMALL[ones]}" if ones else TENS[tens - 2]
