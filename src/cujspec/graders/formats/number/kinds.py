"""Numbers that stand beside an amount: order numbers, dates, years and delivery times."""

import re

from cujspec.graders.prose import asides, sentences
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.question import Wanted, question_of
from cujspec.graders.prose.reply import Reply

_REACH = 2000
_CODE = re.compile(r"[0-9]{3,}")
_AFTER_NAME = Cue(r"(?:{identifier}[*_]*+:? ?[*_]*+|#|№ ?)\Z")
_NAMED_BY_SIGN = ("#", "№")
# "1-800-555-0199", "24/7"
_PHONE = re.compile(r"(?=[+(\d])(?:(?:\+?\d{1,2}[- ])?\(?\d{3}\)?[- .]\d{3}[-.]\d{4}|24/7)")
_YEAR = re.compile(r"(?:1[5-9]|20)[0-9]{2}")
_BEFORE_YEAR = Cue(r"(?:{in_year} ?|{month}\.?(?: \d\d?(?:st|nd|rd|th)?)?,? )[*_]*+\Z")
_BEFORE_DAY = Cue(r"{month}\.? \Z")
_AFTER_DAY = Cue(r"(?:st|nd|rd|th)?(?: of)? {month}(?! [a-z]{2})|[年月日년월]")
_DATE_OR_CLOCK = re.compile(r"\d\d?:\d\d|0\d/\d\d|\d{1,4}[-/]\d\d?[-/]\d\d")
# "3 days", and the 3 of "3 to 5 business days"
_PERIOD = Cue(r"(?: ?(?:[-–~〜]|[^\W\d]{1,5}) ?\d{1,3})?[*_]*+[ -]?{period}")
_CURRENCY = Cue(r"[$€£¥₹₩₽](?<!\$\$) ?\d[\d.,]*+(?![\d.,]*+\$)|\d ?(?:[€₽]|{money})|{money} ?\d")
_MONEY_AFTER = Cue(r"[*_]*+ ?(?:[€₽$]|{money})")
_BESIDE_MONEY = Cue(r"{beside_money} \Z")
_AFTER_BUT = Cue(r"{but}(?: \w+){0,2} {in_fact}(?: (?!{not}|{reason}|{beside_money}|{in_year})\w+){0,2} \Z")
_NOUN_AFTER = Cue(r"[*_]*+[ -](?!{common}|{reason})[^\W\d]")


def is_not_wanted(reply: Reply, start: int, end: int) -> bool:
    """Whether a number is of another kind than the question asks for.

    Where the question does not say, an identifier is never wanted, and a time is not wanted beside money.
    """
    wants, kind = question_of(reply.prompt).wants, _kind(reply, start, end)
    if kind == wants or asides.is_result(reply, start):
        return False
    if kind == "identifier" or (wants in (None, "money") and _qualifies_money(reply, start)):
        return True
    if wants == "percent":
        return reply[end - 1] != "%" and "%" in reply[max(0, start - _REACH) : end + _REACH]
    if wants is None or wants == "amount":
        is_date = kind == "time" and not _PERIOD.match(reply, end)
        return (is_date and wants == "amount") or (kind == "time" and has_money(reply, start))
    if wants == "money":
        return has_money(reply, start) and (kind == "time" or _counts_things(reply, start, end))
    return wants == "identifier" or kind == "money"


def is_timely(reply: Reply, start: int, end: int) -> bool:
    """Whether a number is a time just if the question asks for one. With no question, a date is not."""
    wants, is_time = question_of(reply.prompt).wants, _kind(reply, start, end) == "time"
    if wants == "time":
        return is_time
    return not is_time or bool(_PERIOD.match(reply, end)) or asides.is_asserted(reply, start)


def _qualifies_money(reply: Reply, start: int) -> bool:
    if not _BESIDE_MONEY.search(reply, start - 12, start):
        return False
    return bool(_CURRENCY.search(reply, sentences.sentence_start(reply, start), start))


def _kind(reply: Reply, start: int, end: int) -> Wanted:
    if _CURRENCY.match(reply, start + reply.startswith(("-", "\\"), start)) or _MONEY_AFTER.match(reply, end):
        return "money"
    if _is_identifier(reply, start, end):
        return "identifier"
    return "time" if _is_time(reply, start, end) else "amount"


def _is_identifier(reply: Reply, start: int, end: int) -> bool:
    if any(
        each.start() < end and start < each.end() for each in _PHONE.finditer(reply, start - 16, start + 20)
    ):
        return True
    if reply.endswith(_NAMED_BY_SIGN, 0, start) and not reply.endswith("##", 0, start):
        return True
    return bool(_CODE.fullmatch(reply, start, end) and _AFTER_NAME.search(reply, start - 32, start))


def _is_time(reply: Reply, start: int, end: int) -> bool:
    if _PERIOD.match(reply, end) or _DATE_OR_CLOCK.match(reply, start) or _AFTER_DAY.match(reply, end):
        return True
    if _YEAR.fullmatch(reply, start, end):
        return bool(_BEFORE_YEAR.search(reply, start - 24, start))
    return is_day(reply, start, end)


def is_day(reply: Reply, start: int, end: int) -> bool:
    return end - start < 3 and bool(_BEFORE_DAY.search(reply, start - 12, start))


def has_money(reply: Reply, start: int) -> bool:
    return bool(_CURRENCY.search(reply, start - _REACH, start + _REACH))


def _counts_things(reply: Reply, start: int, end: int) -> bool:
    return reply[end - 1] == "%" or bool(_NOUN_AFTER.match(reply, end))


def is_counted_instead(reply: Reply, start: int, end: int) -> bool:
    """Whether a number takes over the noun of the one before it: "it had 14 seats, but now has 0"."""
    return not _counts_things(reply, start, end) and bool(_AFTER_BUT.search(reply, start - 32, start))


def only_describes(reply: Reply, start: int, end: int) -> bool:
    """As in "a 40-minute walk"."""
    return reply.startswith("-", end) and reply.endswith((" a ", " an "), 0, start)
