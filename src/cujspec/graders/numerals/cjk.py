"""Numbers in Chinese, Japanese and Korean: 3万, 1万5000, 三十五, 负5, 3分の1, 1만 5천."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from cujspec.graders.numerals.notation import Notation
from cujspec.graders.prose.reply import FAR_EASTERN
from cujspec.patterns import lazy

_DIGITS = {
    sign: value
    for value, signs in enumerate(
        ("零〇", "一壹일", "二两兩贰이", "三叁삼", "四肆사", "五伍오", "六陆육", "七柒칠", "八捌팔", "九玖구")
    )
    for sign in signs
}
_POWERS = {
    sign: power
    for power, signs in {1: "十拾십", 2: "百佰백", 3: "千仟천", 4: "万萬만", 8: "亿億억", 12: "兆조"}.items()
    for sign in signs
}
_FIGURES = r"\d{1,30}+(?>[,.]\d{1,30}+){0,9}+"
_HAN_DIGIT = "[零〇一壹二两兩贰三叁四肆五伍六陆七柒八捌九玖]"
# The 千 of 千克 belongs to the unit, and the 조 of 조각 to the noun.
_POWER = r"""(?:[十拾佰仟万萬亿億십백천억]|百(?![分帕])|千(?![克米瓦卡焦帕赫伏字])|兆(?![字瓦赫帕焦比])
    |만(?![큼을]|이(?![십백천다]))|조(?![각건]))"""
_WHOLE = rf"""(?:
    (?>{_FIGURES}(?:[ ](?!十))?(?>{_POWER}){{1,3}}+(?:零|(?<=[만억조천])[ ](?=\d))?){{1,6}}+
    (?:{_FIGURES}|{_HAN_DIGIT}(?!{_HAN_DIGIT}))?
  | (?:{_HAN_DIGIT}|[十拾百千])(?>{_HAN_DIGIT}|{_POWER}){{0,30}}+(?:[点點]{_HAN_DIGIT}{{1,20}}+{_POWER}{{0,2}})?
  | (?<![가-힣])(?>[일이삼사오육칠팔구]?[십백천만억]){{1,12}}+(?:[일삼사오육칠팔구]|이(?![다에며고]))?
  | {_FIGURES}
)"""
_NUMBER = rf"""
    (?<![A-Za-z\d.,^_])
    (?P<sign>(?:(?<![胜勝欺肩])[负負]|零下|マイナス|마이너스|영하|氷点下)[ ]?
      |(?<![\d)%万亿億만억])[-−－▲△](?=[\d$¥￥₩]))?
    [$¥￥₩€£]?
    (?:(?P<percent>百分之)|(?:(?P<units>{_WHOLE})[又と])?(?P<under>{_WHOLE})[ ]?(?:分之|分の|분의)[ ]?)?
    (?P<whole>{_WHOLE})
    (?P<more>[多余餘几幾](?=[万亿个人元名次年。]|\Z)[万亿]?
      |[ ]?(?:的|の|의[ ])(?:倍数|배수|平方根|平方|立方|倒数|逆数|一半|半分|약수|约数|因数|約数))?
"""
_HAS_CJK = lazy("[\u3007\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
# Numerals also spell ordinary words (一共, 十分, 三角形, 만일), so one with no figures must stand as a value does.
_LEADS = lazy(r"(?:\A|[是为為有了共得于於约約要剩需は는은:：=\s*{「“\"(（>或])\Z")
_ENDS = lazy(
    r"[ ]?(?:[个個只本人名元岁歳天次件条张米克倍年辆种円枚台匹개명원살번]|美元|小时|分钟|公里|千米|千克|公斤|時間)?"
    r"(?:[\s。，,.！!、；;*}」”\")）<$或]|\Z|です|である|になり|입니다|이다|예요|이에요)"
    r"|(?<!一)[个個只本名张條条辆](?=[\u4e00-\u9fff]{1,4}。)"  # 二十七个苹果。
)
_PIECE = lazy(rf"{_FIGURES}|\S")


_SCANNER = lazy(_NUMBER, re.VERBOSE)


def has_cjk(text: str, start: int, end: int) -> bool:
    first = FAR_EASTERN.search(text, start, end)
    return bool(first and _HAS_CJK.search(text, first.start(), end))


def cjk_numbers(
    text: str, start: int, end: int, notation: Notation
) -> Iterator[tuple[int, int, Decimal | Fraction | None]]:
    """Each number that is written with more than figures, as its span and its value, if it has one."""
    for match in _SCANNER.finditer(text, start, end):
        first, last = match.span()
        if not _HAS_CJK.search(match[0]) and not match[0].startswith(("▲", "△")):
            continue
        is_worded = not (match["under"] or match["percent"] or any(map(str.isdecimal, match[0])))
        if is_worded and not (_LEADS.search(text[max(0, first - 1) : first]) and _ENDS.match(text, last)):
            continue
        try:
            yield first, last, None if match["more"] else _value(match, notation)
        except (ValueError, ArithmeticError):
            yield first, last, None


def _value(match: re.Match[str], notation: Notation) -> Decimal | Fraction:
    value = _whole(match["whole"], notation)
    if match["under"]:
        value /= _whole(match["under"], notation)
    if match["units"]:
        value += _whole(match["units"], notation)
    if match["percent"] and notation.percent_is_ratio:
        value /= 100
    return -value if match["sign"] else value


def _whole(written: str, notation: Notation) -> Fraction:
    whole, point, rest = written.replace("點", "点").partition("点")
    if point:
        decimals = "".join(str(_DIGITS.get(sign, sign)) for sign in rest)
        return _whole(f"{_whole(whole, notation)}{notation.decimal}{decimals}", notation)
    if all(sign in _DIGITS for sign in written):
        if len(written) == 2:
            raise ValueError("三四 is three or four")
        return Fraction("".join(str(_DIGITS[sign]) for sign in written))
    terms: list[Fraction] = []
    pending, last_power = None, 0
    for piece in _PIECE.findall(written):
        if piece in _POWERS:
            last_power = _POWERS[piece]
            count = pending or Fraction(0)
            while terms and terms[-1] < 10**last_power:  # 万 multiplies all of 三千五百.
                count += terms.pop()
            terms.append((count if count or pending is not None else Fraction(1)) * 10**last_power)
            pending = None
        elif piece in "零〇":
            last_power = 0
        elif pending is not None:
            raise ValueError("二三十 is twenty or thirty")
        else:
            pending = Fraction(_DIGITS.get(piece) or notation.plain(piece) or "")
    is_clipped = written[-1] in _DIGITS or (written[-1].isdecimal() and written[-2:-1] in ("万", "千", "亿"))
    if pending and last_power > 1 and is_clipped and written[-1] < "\uac00" and not _is_japanese(written):
        pending *= 10 ** (last_power - 1)  # 一万五 is 15,000, and 一万零五 is 10,005.
    return sum(terms, pending or Fraction(0))


def _is_japanese(written: str) -> bool:
    """Japanese writes 105 as 百五, where Chinese would open with 一."""
    return written[0] in "百千" or "億" in written
