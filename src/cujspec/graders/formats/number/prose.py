"""How prose treats numbers: sums, ranges, bounds, asides and the same amount in other units."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Literal, TypeAlias

from cujspec.graders.formats.number import kinds
from cujspec.graders.numerals.notation import Notation
from cujspec.graders.numerals.quantities import Quantity, continues, measured, mixed, restates
from cujspec.graders.numerals.scan import Number, as_fraction, scan_numbers
from cujspec.graders.numerals.units import PERCENT, Unit, may_be_same, unit_of
from cujspec.graders.numerals.words import FUNCTION_OF
from cujspec.graders.prose import asides
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Prose
from cujspec.graders.prose.cues import MARKUP
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.question import question_of
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.patterns import lazy

Mention: TypeAlias = Candidate[Number | None]
# An `item` stands where a list's number would. A `label` cites a source, or counts decimal places.
_Role: TypeAlias = Literal["item", "label", "operand", "dozens"]

_M = rf"(?>{MARKUP}|\\left|\\right)*+"
# Up to three words of a unit after a number.
_UNIT = (
    rf"(?:{_M}/?(?!(?:because|since|as|when|where|if|with|and|so|for|at|is|then)\b)[^\W\d_]++){{0,3}}?{_M}"
)
# These three match all that stands between two numbers: "3 cm + 4", "3 = 4", "3 to 4".
_OPERATOR = lazy(
    rf"""(?-x:{_UNIT})(?:[-−–+×÷·/^]|\\(?:times|cdot|div)
        |(?<=[ ])(?:x|plus|minus|times|divided[ ]by)(?=[ ]))(?-x:{_M})      # 3 cm + 4, 3 times 4
    | \( | \)\( | \}}\{{                                                    # 3(4), (3)(4), {{3}}{{4}}
    | [)}}]*+(?:[ ][a-z]++){{0,3}}[ ]?\*(?:[($]*+|[ ](?-x:{_M}))            # 3 eggs * 4
    | (?<=%)[ ]of[ ](?-x:{_M})                                              # 3% of 4""",
    re.VERBOSE,
)
_EQUALS = lazy(rf"(?:\)\^\{{?\d\}}?)?{_UNIT}(?:=|equals|(?P<nearly>≈|\\approx)){_M}")
_SPAN = lazy(rf"{_UNIT}(?:(?P<to>(?<!came )(?<!comes )(?<!ed )(?<!amounts )(?<!up )to|through|~)|and){_M}")
_BETWEEN = lazy(rf"\bbetween {_M}\Z", re.IGNORECASE)
# "It rose from 3 to 4" is no range, as "it ranges from 3 to 4" is.
_MOVES_FROM = lazy(rf"\b(?!rang|anywhere|somewhere|var(?:y|ies)|is\b|be\b)\w+ from {_M}\Z", re.IGNORECASE)
# "He needs at least 5 buses" answers a question about a minimum; "it is at least 5" does not.
_BOUND = lazy(
    rf"""(?:\b(?:more|less|fewer|greater|larger|smaller|higher|lower)[ ]than(?:[ ]or[ ]equal[ ]to)?[ ]
    | (?<=\w[ ])[<>][ ] | [<>]= | [≤≥] | \\[gl](?:eq?(?:slant)?|t)(?![a-z])     # x > 5, >= 5, ≥ 5, \geq 5
    | (?:\A|\b(?:answer|it)(?:[ ]is|['’]s|:))(?-x:{_M})
      (?:at[ ](?:least|most)|up[ ]to|over|under|above|below)[ ]                 # it is over 5
    )(?-x:{_M})\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_BOUND = lazy(r"[<>≤≥\\]|than|least|most|to |ver |der |ove |low ")  # Far quicker to search for.
_ASIDE = lazy(
    r"(?:\b(?:step|equation|question|problem|part|figure|table|line|out of|at least|at most"
    r"|of (?:your|my|our|their|his|her)) \(?|±\s?|\\pm\s?|\+/-\s?"
    # "The 5 books" were given in the question, and [1] cites a source.
    r"|\b(?:the|these|those|all)(?: (?:remaining|original|initial|other|first|last|same))? |\s\[)\Z",
    re.I,
)
_OPEN_ENDED = lazy(r"[*$]* or (?:more|less|fewer|higher|lower)[*_]*(?:[.,!\n]|\Z)")
_OPERAND_OF = lazy(rf"\b(?:{FUNCTION_OF}) {_M}\Z", re.IGNORECASE)
_MAY_BE_OPERAND = lazy(r"of |ice |le ")  # Far quicker to search for.
_WORKED_ON = lazy(r"[*$]* (?:squared|cubed|halved|doubled|tripled|factorial)\b(?! (?!is |equals )[a-z])")
_OF = lazy(rf"{_M}of {_M}")
# Between "half of 120" and its result.
_COMES_TO = lazy(rf"{_UNIT},? ?(?:which |that )?(?:is|gives|makes) {_M}")
_ITEM_MARK = lazy(r"([0-9]{1,2})([.)])(?: +\S|\s*+\Z)")
# Before the 1 of "42 [1]".
_CITED = lazy(r"(?:[\d.\]] ?|[a-z])\[\Z")
_PLACES = lazy(r" ?(?:decimal (?:places?|points?|digits?)|decimals|significant|sig\.? fig|d\.?p\b|s\.f\b)")
_DOZEN = lazy(r"[*$]*+ dozens?\b", re.IGNORECASE)
_NOUN = lazy(r"[*_]*+[ -][^\W\d]")


def by_the_piece(mention: Mention, reply: Reply) -> Mention:
    """The 36 of "3 dozen", unless the question counts in dozens."""
    dozen = _DOZEN.match(reply, mention.end)
    if dozen is None or mention.value is None or (count := as_fraction(mention.value)) is None:
        return mention
    question = question_of(reply.prompt)
    if question.mentions("many dozen") or question.mentions("dozens"):
        return mention
    return Candidate(mention.start, dozen.end(), 12 * count)


@by_wording
def _is_bound(reply: Reply, start: int, end: int) -> bool:
    """As in "more than 5" and "5 or more"."""
    reach = max(0, start - 32)
    may_be = _MAY_BOUND.search(reply, reach, start)
    return bool((may_be and _BOUND.search(reply, reach, start)) or _OPEN_ENDED.match(reply, end))


@by_wording
def _role(reply: Reply, start: int, end: int) -> _Role | None:
    """What a number is, where the words around it make it something other than an amount."""
    before = reply[max(0, start - 6) : start]
    if (not start or before.endswith(("\n", "\n**"))) and _ITEM_MARK.match(reply, start):
        return "item"
    if before.endswith("[") and reply.startswith("]", end):
        if _CITED.search(before):
            return "label"
    elif _PLACES.match(reply, end):
        return "label"
    if _is_operand(reply, start, end):
        return "operand"
    return "dozens" if _DOZEN.match(reply, end) else None


@by_wording
def _is_operand(reply: Reply, start: int, end: int) -> bool:
    """Whether words make another number of it: "a third of 120", "120 squared"."""
    may_be = _MAY_BE_OPERAND.search(reply, start - 12, start)
    return bool((may_be and _OPERAND_OF.search(reply, start - 32, start)) or _WORKED_ON.match(reply, end))


class NumberProse(Prose[Number | None]):
    """A reply being read for a number. A value of None is digits that make no number."""

    __slots__ = ("notation", "wants_money")

    def __init__(self, reply: Reply, notation: Notation, wants_money: bool = False) -> None:
        super().__init__(reply)
        self.notation, self.wants_money = notation, wants_money

    def amount(self) -> Found[Number | Quantity] | None:
        """The answer with its unit. Digits that make no number are no answer."""
        if (commitment := self.commitment()) is None:
            return None
        reply, ((start, end, value), basis) = self.reply, commitment
        if value is not None:
            return Found(reply[start:end], measured(reply, start, end, value), basis)
        total = mixed(reply, scan_numbers(reply, start, end, self.notation))
        return total and Found(total.written, total, basis)

    def numbers(self, start: int, end: int) -> Sequence[Mention]:
        return scan_numbers(self.reply, start, end, self.notation)

    def scan(self, start: int, end: int) -> Sequence[Mention]:
        reply, last = self.reply, None
        mentions: list[Mention] = []
        for each in self.numbers(start, end):
            role = _role(reply, each.start, each.end)
            if role and (role == "label" or (role == "item" and self.numbers_item(each))):
                continue
            if last and continues(reply, last, each):  # 2 hours 30 minutes is neither 2 nor 30.
                mentions[-1] = Candidate(mentions[-1].start, each.end, None)
            elif role == "operand":
                mentions.append(each._replace(value=None))
            else:
                mentions.append(by_the_piece(each, reply) if role == "dozens" else each)
            last = each
        return mentions

    def is_denied(self, candidate: Mention) -> bool:
        reply, (start, end, _) = self.reply, candidate
        return is_denied(reply, start, end) or _is_bound(reply, start, end)

    def is_incidental(self, candidate: Mention) -> bool:
        reply, (start, end, _) = self.reply, candidate
        if self.wants_money and (is_money := self._is_money(candidate)) is not None:
            return not is_money or super().is_incidental(candidate)
        return super().is_incidental(candidate) or kinds.is_not_wanted(reply, start, end)

    def are_rivals(self, first: Mention, second: Mention) -> bool:
        if kinds.is_day(self.reply, first.start, first.end) and second.end - second.start == len("1969"):
            return False
        if self._are_terms(first, second) or self._are_range(first, second):
            return True
        if first.value == second.value:  # 5 kg or 5 g
            one, other = self._unit(first), self._unit(second)
            return bool(one and other and not may_be_same(one, other) and self.are_joined(first, second))
        return super().are_rivals(first, second) and not self._are_one_amount(first, second)

    def result(self, stated: Sequence[Mention]) -> Mention:
        """The last side of an equation that is one number: 7, in "3 + 4 = 7" and in "7 = 3 + 4"."""
        if len(stated) == 1:
            return stated[0]
        sides = [[stated[0]]]
        for first, second in pairwise(stated):
            if self._are_terms(first, second):
                sides[-1].append(second)
            elif equals := _EQUALS.fullmatch(self.reply, first.end, second.start):
                if equals["nearly"] and len(sides[-1]) == 1 and first.value is not None:
                    break
                sides.append([second])
            elif (
                len(sides[-1]) > 1 or _is_operand(self.reply, first.start, first.end)
            ) and _COMES_TO.fullmatch(self.reply, first.end, second.start):
                sides.append([second])
            else:
                break
        lone = (side[0] for side in reversed(sides) if len(side) == 1 and side[0].value is not None)
        return next(lone, stated[0])

    def add_up_to(self, parts: Sequence[Mention], whole: Mention) -> bool:
        values = [as_fraction(each.value) for each in (whole, *parts) if each.value is not None]
        return len(values) > len(parts) and None not in values and values[0] == sum(filter(None, values[1:]))

    def conclusion(self, sentence: Sequence[Mention]) -> Mention:
        """The last number, but bold outranks plain, then what the question counts, then digits over words."""
        reply = self.reply
        if len(sentence) > 2 and self._is_broken_down(sentence[0], sentence[1:]):
            return sentence[0]
        opened = reply.rfind(" (", sentence[0].end, sentence[-1].start)
        if opened >= 0 and reply.find(")", opened, sentence[-1].start) < 0:
            outside = [each for each in sentence if each.start < opened]
            is_working = len(sentence) - len(outside) > 1 or restates(reply, outside[-1], sentence[-1])
            if is_working and not _OPERATOR.fullmatch(reply, outside[-1].end, sentence[len(outside)].start):
                sentence = outside
        has_bold = "**" in reply
        question = question_of(reply.prompt)
        is_sum = "=" in reply[sentence[0].start : sentence[-1].start]
        has_count = not is_sum and any(question.counts(reply, each.end) for each in sentence[-8:])

        def weight(each: Mention) -> tuple[bool, ...]:
            before = reply[max(0, each.start - 16) : each.start]
            is_bold = has_bold and reply.count("**", max(0, each.start - 200), each.start) % 2 == 1
            is_digits = not reply[each.start : each.end].replace("-", "").replace(" ", "").isalpha()
            is_asked = has_count and (
                asides.is_asserted(reply, each.start)
                or question.counts(reply, each.end)
                or kinds.is_counted_instead(reply, each.start, each.end)
            )
            is_timely = is_sum or kinds.is_timely(reply, each.start, each.end)
            stands_alone = not kinds.only_describes(reply, each.start, each.end)
            return not _ASIDE.search(before), is_bold, is_asked, is_digits, is_timely, stands_alone

        return max(reversed(sentence[-8:]), key=weight)

    def _are_terms(self, first: Mention, second: Mention) -> bool:
        """Whether they are parts of one sum: "3 + 4", "1/3 of 120"."""
        gap = self.reply, first.end, second.start
        if _OPERATOR.fullmatch(*gap):
            return True
        return (
            bool(_OF.fullmatch(*gap))
            and first.value is not None
            and (isinstance(first.value, Fraction) or 0 < first.value < 1)
        )

    def _are_range(self, first: Mention, second: Mention) -> bool:
        span = _SPAN.fullmatch(self.reply, first.end, second.start)
        if span is None or self.is_incidental(first) != self.is_incidental(second):
            return False
        before = self.reply[max(0, first.start - 40) : first.start]
        if span["to"]:
            return not _MOVES_FROM.search(before) and span[0].count(" ") < 4
        return bool(_BETWEEN.search(before))

    def _are_one_amount(self, first: Mention, second: Mention) -> bool:
        """Whether the second only restates the first: 0.25 or 25%, 2 hours or 120 minutes, 1/3 or 0.33."""
        if first.value is None or second.value is None:
            return False
        units = self._unit(first), self._unit(second)
        if not any(units) and not isinstance(first.value, Fraction):
            return False
        one, other = as_fraction(first.value), as_fraction(second.value)
        if one is None or other is None:
            return False
        if units.count(PERCENT) == 1 and not self.notation.percent_is_ratio:
            return one == other * 100 if units[0] == PERCENT else other == one * 100
        if restates(self.reply, first, second):
            return True
        if isinstance(first.value, Fraction) and isinstance(second.value, Decimal):
            places = -int(second.value.as_tuple().exponent)
            return places > 1 and abs(one - other) * 2 * 10**places <= 1
        return False

    def _is_money(self, mention: Mention) -> bool | None:
        """Whether it is an amount of money. None for a bare result, and where the reply names no money."""
        reply, (start, end, _) = self.reply, mention
        if (unit := self._unit(mention)) and unit.is_money:
            return True
        is_bare = unit is None and not _NOUN.match(reply, end)
        if asides.is_result(reply, start) or (is_bare and asides.is_asserted(reply, start)):
            return None
        return False if kinds.has_money(reply, start) else None

    def _is_broken_down(self, whole: Mention, parts: Sequence[Mention]) -> bool:
        """Whether the rest of a sentence only gives the parts: "72 clips: 48 in April and 24 in May"."""
        reply, gap = self.reply, (whole.end, parts[0].start)
        is_set_off = any(mark in reply[gap[0] : gap[1]] for mark in ":—") or asides.names_total(reply, *gap)
        if not is_set_off or asides.is_asserted(reply, parts[-1].start):
            return False
        is_count = whole.value == len(parts) and question_of(reply.prompt).wants == "amount"
        return is_count or self.add_up_to(parts, whole)

    def numbers_item(self, mention: Mention) -> bool:
        """Whether the list has the item before this one, or after a first."""
        reply, start = self.reply, mention.start
        mark = _ITEM_MARK.match(reply, start)
        near = "\n" + reply[max(0, start - 4000) : start + 4000].replace("**", "")
        return mark is not None and f"\n{int(mark[1]) - 1 or 2}{mark[2]} " in near

    def _unit(self, mention: Mention) -> Unit | None:
        found = unit_of(self.reply, mention.start, mention.end)
        return found and found[0]
