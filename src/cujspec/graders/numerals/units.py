"""The unit beside a number, and conversion between units. pint is imported only to convert."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cujspec.graders.numerals.unit_names import (
    OWN_UNITS,
    POWER_WORDS,
    rate,
    readings,
    unit_name,
    unspaced_spellings,
)
from cujspec.patterns import lazy, match_end

if TYPE_CHECKING:
    import pint

Powers: TypeAlias = tuple[tuple[str, int], ...]  # Names with their exponents, in order of name.


class Unit(NamedTuple):
    """A unit as it was written: each factor's possible readings, and its exponent."""

    factors: tuple[tuple[tuple[str, ...], int], ...]

    @property
    def is_money(self) -> bool:
        return _is_money(self.factors[0][0][0])

    @property
    def name(self) -> str | None:
        """The likeliest reading of a unit that has one factor and no power."""
        (names, exponent), *others = self.factors
        return names[0] if exponent == 1 and not others else None


class Conversion(NamedTuple):
    factor: Fraction
    offset: Fraction = Fraction(0)

    def __call__(self, value: Fraction) -> Fraction:
        return value * self.factor + self.offset


SAME = Conversion(Fraction(1))
PERCENT = Unit(((("percent",), 1),))
DOLLARS = Unit(((("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"), 1),))  # What "$" may be.

_REACH = 120
_MOST_FACTORS = 6
_MOST_READINGS = 64
# Spacing, emphasis and LaTeX's wrappers.
_GAP = r"""(?>[ ~\u00a0\u2009\u202f{}$]|\*\*|\\[,;:! )]|\\(?:text(?:rm|bf|normal)?|math(?:rm|bf)|mbox|rm|si|unit
    |operatorname|quad|left|right)(?![a-z]))*+"""
_RING = rf"(?:[°º˚]|\^?{_GAP}\\(?:circ|degree|textdegree)|\^\{{?o\b\}}?)"
_FILLERS = ("more", "extra", "additional", "full", "whole", "total", "business", "working", "calendar", "de")
_FACTOR = rf"""
    {_GAP}
    (?P<link>
        (?P<over>/|(?:per|pro|par|por|an?|each|every|в)(?=[ }}])|每)
      | [·⋅*-]|\\cdot|\\times|\.(?=[A-Za-z]\b)
    )?
    {_GAP} (?P<open>\()? {_GAP} (?P<fraction>\\[dt]?frac{_GAP})?
    (?:(?:{"|".join(_FILLERS)}|US|U\.S\.)[ ](?=[a-z]{{3}}))?
    (?:(?P<shape>(?i:{"|".join(POWER_WORDS)}))(?:\.?[ ]|\.|(?=ft|[^\x00-\x7f])))?
    (?:
        (?:{_RING}|(?i:degrees?|deg\.?|grad|degrés?|grados?|graus?|градус\w*)){_GAP}
        (?P<scale>[CFKС]|(?i:celsius|centigrade|fahrenheit|kelvin))(?![A-Za-z])
      | (?P<ring>{_RING})
      | (?P<phrase>(?i:(?:light|watt|kilowatt|megawatt|nautical|fluid|fl\.?|metric|electron|canadian|australian)
            [ -](?:year|hour|mile|ounce|oz|ton|tonne|volt|dollar)s?\b))
      | (?P<word>UNSPACED|(?:(?:\\mu|\\micro){_GAP})?(?:[kMm]?{_GAP}\\Omega|[^\W\d_²³¹\u3040-\ud7a3]++)
            |[€£¥￥₹₩₽₺₪฿₫¢℃℉′″]|\\AA|(?<=\}}\{{)(?:\\[a-z]++){{1,2}})
        (?!['’][a-z])
    )
    (?:
        \}}*+[ ]?\^[ ]?[{{(]?[ ]?(?P<power>[-−]?\d)(?!\d)[)}}]?
      | (?P<raised>⁻?[¹²³⁴]) | (?<=[mtn])(?P<glued>[23])(?![\w.,]\d|\w) | [ ](?P<worded>squared|cubed)\b
    )?
"""
_PHRASES = {
    "light year": "light_year", "watt hour": "watt_hour", "kilowatt hour": "kilowatt_hour",
    "megawatt hour": "megawatt_hour", "nautical mile": "nautical_mile", "fluid ounce": "fluid_ounce",
    "fl oz": "fluid_ounce", "metric ton": "metric_ton", "metric tonne": "metric_ton",
    "electron volt": "electron_volt", "canadian dollar": "CAD", "australian dollar": "AUD",
}  # fmt: skip
_SCALES = {"c": "degree_Celsius", "с": "degree_Celsius", "f": "degree_Fahrenheit", "k": "kelvin"}
_RAISED = str.maketrans("⁻−¹²³⁴", "--1234")
_LATEX_IN_WORD = lazy(_GAP, re.VERBOSE)
# Ordinary words, which are units only where no other word follows: "12 in total", "5 won the race".
_ALSO_WORDS = frozenset(
    {"in", "us", "won", "ha", "mo", "mi", "au", "um", "ans", "bit", "bar", "stone", "d", "t"}
)
_GOES_ON = lazy(r" (?!(?:long|wide|tall|high|deep|thick|of|or|and|per|by|x)\b)[*_$]*\w|-\w")
_CURRENCY_SIGN = lazy(r"(?:\b(?:US|CA|AU|NZ|HK|MX|[ACRS]))?\\?\$|[€£¥￥₹₩₽₺₪฿]|\b(?:Rs|[A-Z]{3})(?![A-Za-z])")
_CURRENCY_BEFORE = lazy(rf"(?:{_CURRENCY_SIGN.pattern})[ \u00a0]?(?:\*\*)?\Z")
_DOLLAR_AFTER = lazy(r"[ \u00a0]?\\\$|[ \u00a0]\$(?![\w\\$(])")
_PERCENT = lazy(r"(?:[%％]|(?i:per ?cent|prozent|pour ?cent|por ci?ento|процент\w*))\Z|\A百分之")
# What closes a number's markup or gives its error, before the unit: `5` g, (5 ± 1) g, | 5 | g |.
_BEFORE_UNIT = lazy(
    r"(?:[`*)}$]|\\[)\]]|</\w{1,12}>|[ ]?(?:±|\\pm|\+/-)[ ]?[\d.]++|[ ]\|(?=[^|\d\n]{1,12}\|)|[ ]\[(?=\S{1,9}\])){0,6}"
)
_IN_LABEL = lazy(
    r"[a-z] [(\[](?:in )?(?![a-e][)\]])([^()\[\]\n]{1,12})[)\]]\**(?::| =| \|)[ *]*\Z"
)  # Mass (g): 5
_BETWEEN_WORDS = lazy(r"(?<=[a-z][a-z] )([0-9.,]*[0-9])(?:[.,]?(?:\n|\Z)|[.,] | ([a-z]++)[ .,])")
_OPENS_UNIT = (*_FILLERS, *POWER_WORDS, *(phrase.split()[0] for phrase in _PHRASES))
_PERIODS = ("day", "week", "month", "year")
# pint's acre is the survey acre, and its decade is a ratio.
_MEANT: dict[str, tuple[int, Powers]] = {"acre": (43560, (("foot", 2),)), "decade": (10, (("year", 1),))}
_COINS = {"cent": ("USD", "EUR", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "BRL"), "penny": ("GBP",)}

# The units that replies mix and restate, as multiples of their kind's smallest. They tell "2 hours, or 120
# minutes" from a hedge in a spec that has no units, and so must not load pint.
_SIZES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800},
    {"month": 1, "year": 12},
    {"cent": 1, "USD": 100, "EUR": 100},
    {"millimeter": 10, "centimeter": 100, "meter": 10**4, "kilometer": 10**7}
    | {"inch": 254, "foot": 3048, "yard": 9144, "mile": 16093440},
    {"milligram": 10**6, "gram": 10**9, "kilogram": 10**12, "ounce": 28349523125, "pound": 453592370000},
    {"milliliter": 1, "liter": 1000},
)


@cache
def _factor() -> re.Pattern[str]:
    return re.compile(_FACTOR.replace("UNSPACED", "|".join(unspaced_spellings())), re.VERBOSE)


def unit_of(text: str, start: int, end: int) -> tuple[Unit, int] | None:
    """The unit or currency of the number in a span, and where its writing ends."""
    if _is_plainly_bare(text, start, end):
        return None
    if not text[start:end].isdecimal() and _PERCENT.search(text[start:end]):
        return PERCENT, end
    if currency := _currency(text, start, end):
        return unit_after(text, end, currency) or (Unit(((currency, 1),)), end)
    if text.startswith('"', end) and '"' not in text[max(0, start - _REACH) : start]:
        return Unit(((("inch",), 1),)), end + 1
    if found := unit_after(text, match_end(_BEFORE_UNIT, text, end)):
        return found
    label = _IN_LABEL.search(text, max(0, start - 24), start)
    unit = label and read_unit(label[1])
    return unit and (unit, end)


def _is_plainly_bare(text: str, start: int, end: int) -> bool:
    """Whether digits stand between ordinary words. Most do, and this tells far sooner than the full rules."""
    plain = _BETWEEN_WORDS.match(text, start)
    if plain is None or plain.end(1) != end:
        return False
    return not plain[2] or not (plain[2].startswith(_OPENS_UNIT) or unit_name(plain[2]))


def _currency(text: str, start: int, end: int) -> tuple[str, ...]:
    if sign := _CURRENCY_SIGN.search(text, start, min(end, start + _REACH)):
        if sign[0] == "$" and _opens_formula(text, sign.start(), end):
            return ()
        return _currency_named(_CURRENCY_BEFORE.search(text, max(0, start - 4), sign.end()) or sign)
    sign = _CURRENCY_BEFORE.search(text, max(0, start - 6), start)
    if sign and sign[0].rstrip("* ") != "$":  # One that the scanner left out belongs to a formula.
        return _currency_named(sign)
    if _DOLLAR_AFTER.match(text, end) and "$" not in text[max(0, start - _REACH) : start]:
        return readings("$")
    return ()


def _currency_named(sign: re.Match[str]) -> tuple[str, ...]:
    names = readings(sign[0].replace("\\", "").strip("* \u00a0"))
    return names if names and _is_money(names[0]) else ()


def _opens_formula(text: str, dollar: int, end: int) -> bool:
    """As in `$5 \\text{ kg}$` and `$5 kg$`, and not in "$5 and $6"."""
    closing = text.find("$", end, end + _REACH)
    if closing < 0 or text[closing + 1 : closing + 2].isdigit() or "\n" in text[end:closing]:
        return False
    return text[dollar - 1 : dollar] == "$" or "\\" in text[end:closing] or text.count(" ", end, closing) < 2


def unit_after(text: str, at: int, currency: tuple[str, ...] = ()) -> tuple[Unit, int] | None:
    """The unit that is written from a place on, such as `km/h` or `\\text{m}\\,\\text{s}^{-2}`, and its end.

    `currency` is one that stood before the number. Only a code or a rate may add to that.
    """
    factors = [(currency, 1)] if currency else []
    begin, sign, is_grouped, is_fraction = at, 1, False, False
    while len(factors) < _MOST_FACTORS and (match := _factor().match(text, at, at + _REACH)):
        found = _named(match)
        is_over = bool(match["over"]) or (is_fraction and "}{" in text[at - 1 : match.end()].replace(" ", ""))
        if not found or (is_over and not factors):
            break
        if currency and not is_over and at == begin:
            if not _is_money(found[0][0][0]):
                break
            shared = tuple(name for name in found[0][0] if name in currency)
            factors, found = [], [(shared or currency, 1)]
        elif factors and not is_over and not _multiplies(match):
            break
        if is_over:
            sign, is_grouped = -1, bool(match["open"])
        elif (
            match["open"]
            and not is_grouped
            and (factors or not text[match.end() :].lstrip("}").startswith((")", "/")))
        ):
            break
        is_fraction = is_fraction or bool(match["fraction"])
        factors += [(names, sign * exponent * _exponent(match)) for names, exponent in found]
        at = match.end()
    return (Unit(tuple(factors)), at) if at > begin else None


def _named(match: re.Match[str]) -> list[tuple[tuple[str, ...], int]]:
    if scale := match["scale"]:
        return [((_SCALES[scale[0].lower()],), 1)]
    if match["ring"]:
        return [(readings("°"), 1)]
    if phrase := match["phrase"]:
        name = _PHRASES.get(phrase.lower().replace("-", " ").replace(".", "").removesuffix("s"))
        return [((name,), 1)] if name else []
    word = match["word"]
    if "\\" in word:
        for command, sign in (("\\micro", "µ"), ("\\mu", "µ"), ("\\Omega", "Ω"), ("\\AA", "Å")):
            word = word.replace(command, sign)
        word = _LATEX_IN_WORD.sub("", word).replace("\\", "")  # siunitx writes \kilo\gram.
    elif match.string[match.start("word") - 1 : match.start("word")] == "\\":
        return []
    if word in _ALSO_WORDS and match.end() == match.end("word") and _GOES_ON.match(match.string, match.end()):
        return []
    if parts := rate(word):
        return [((parts[0],), 1), ((parts[1],), -1)]
    if word == "Nm":
        return [(("newton",), 1), (("meter",), 1)]
    return [(names, 1)] if (names := readings(word)) else []


def _multiplies(match: re.Match[str]) -> bool:
    """Whether a second unit is a factor, as in "N m" and "newton-meters", and not the noun of "2 kg bars"."""
    word = match["word"] or ""
    if match["link"] or match["power"] or match["raised"] or match["ring"] or match["scale"]:
        return True
    return word in ("meter", "meters", "metre", "metres") or (
        len(word) < 4 and word not in _ALSO_WORDS and word.isascii()
    )


def _exponent(match: re.Match[str]) -> int:
    if written := match["power"] or match["raised"] or match["glued"]:
        return int(written.translate(_RAISED))
    if match["worded"]:
        return 2 if match["worded"] == "squared" else 3
    return POWER_WORDS[match["shape"].lower()] if match["shape"] else 1


def read_unit(text: str) -> Unit | None:
    """The unit that a text is, with nothing else in it."""
    text = text.strip()
    sign = _CURRENCY_SIGN.match(text)
    known = readings(sign[0]) if sign else ()
    if text in ("%", "％") or (sign and known and sign.end() == len(text)):
        return Unit(((readings(text), 1),))
    found = unit_after(text, sign.end(), known) if sign and known else unit_after(text, 0)
    return found[0] if found and not text[found[1] :].strip(" })$") else None


def may_be_same(first: Unit, second: Unit) -> bool:
    """Whether some reading makes them one unit. It does not load pint."""
    return not set(_meanings(_without_rate(first))).isdisjoint(_meanings(_without_rate(second)))


def sizes(first: Unit, second: Unit) -> tuple[int, int] | None:
    """The sizes of two everyday units of one kind, such as hours and minutes. It does not load pint."""
    one, other = first.name, second.name
    if one is None or other is None or (one != other and one.isupper() and other.isupper()):
        return None
    return next(((kind[one], kind[other]) for kind in _SIZES if one in kind and other in kind), None)


@lru_cache(maxsize=4096)
def conversion(source: Unit, target: Unit) -> Conversion | None:
    """From a reply's unit to the expected one, or None if they measure different things."""
    if source == target:
        return SAME
    # A reply's "$" is whichever dollar is expected, but an expected "$" is not the Canadian one.
    target = Unit(
        tuple((names[:1] if names[0] == "USD" else names, power) for names, power in target.factors)
    )
    pairs = list(product(_meanings(source), _meanings(target)))
    if any(one == other for one, other in pairs):  # So "70 degrees" is never 21 °C.
        return SAME
    if found := next(filter(None, (_between(*pair) for pair in pairs)), None):
        return found
    plain_source, plain_target = _without_rate(source), _without_rate(target)
    if (plain_source == source) != (plain_target == target):
        return conversion(plain_source, plain_target)
    return None


def _without_rate(unit: Unit) -> Unit:
    """A question often supplies the "per day" of "5 miles per day", and the "an hour" of "$15 an hour"."""
    *rest, (names, exponent) = unit.factors
    if rest and exponent < 0 and (unit.is_money or names[0] in _PERIODS):
        return Unit(tuple(rest))
    return unit


def _meanings(unit: Unit) -> list[Powers]:
    meanings = []
    for names in islice(product(*(names for names, _ in unit.factors)), _MOST_READINGS):
        powers: Counter[str] = Counter()
        for name, (_, exponent) in zip(names, unit.factors, strict=True):
            powers[name] += exponent
        meanings.append(tuple(sorted(each for each in powers.items() if each[1])))
    return meanings


def _is_money(name: str) -> bool:
    return name.isupper() or name in _COINS


def _between(source: Powers, target: Powers) -> Conversion | None:
    (source, source_coins), (target, target_coins) = (
        _in_currency(source, target),
        _in_currency(target, source),
    )
    own_source, own_target = ([each for each in side if each[0] in OWN_UNITS] for side in (source, target))
    if own_source != own_target:
        return None
    if source == target:
        return Conversion(source_coins / target_coins)
    if len(own_source) in (len(source), len(target)):
        return None
    (size, zero, roots), (target_size, target_zero, target_roots) = _in_roots(source), _in_roots(target)
    if roots != target_roots:
        return None
    return Conversion(size * source_coins / target_size / target_coins, (zero - target_zero) / target_size)


def _in_currency(powers: Powers, other: Powers) -> tuple[Powers, Fraction]:
    """Cents as hundredths of the other side's currency."""
    for name, exponent in powers:
        for currency, _ in other:
            if currency in _COINS.get(name, ()):
                rest = [each for each in powers if each[0] != name]
                return tuple(sorted([*rest, (currency, exponent)])), Fraction(1, 100) ** exponent
    return powers, Fraction(1)


def _in_roots(powers: Powers) -> tuple[Fraction, Fraction, dict[str, int]]:
    """A unit's size, zero point and root units. pint's dimensions would equate bits, radians and numbers."""
    size, zero = Fraction(1), Fraction(0)
    roots: Counter[str] = Counter()
    for name, exponent in powers:
        if name not in OWN_UNITS:
            factor_size, zero, factor_roots = _defined(name)
            size *= factor_size**exponent
            roots.update({root: power * exponent for root, power in factor_roots})
    if len(powers) > 1 or (powers and powers[0][1] != 1):  # In J/°C, a degree is a difference.
        zero = Fraction(0)
    return size, zero, {root: power for root, power in roots.items() if power}


@cache
def _defined(name: str) -> tuple[Fraction, Fraction, Powers]:
    if name in _MEANT:
        count, powers = _MEANT[name]
        size, _, roots = _in_roots(powers)
        return count * size, Fraction(0), tuple(roots.items())
    zero, one = (_registry().Quantity(Fraction(value), name).to_root_units() for value in (0, 1))
    powers = tuple((root, int(str(power))) for root, power in one.unit_items())
    return Fraction(one.magnitude - zero.magnitude), Fraction(zero.magnitude), powers


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
