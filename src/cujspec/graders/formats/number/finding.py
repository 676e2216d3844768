"""The number that a reply commits to. The commonest replies are read by a short way, to the same result.

Property tests hold each short way to the full rules of NumberProse.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NoReturn, cast

from cujspec.graders.formats.number.prose import Mention, NumberProse
from cujspec.graders.numerals.notation import PLAIN, Notation
from cujspec.graders.numerals.quantities import Quantity, measured
from cujspec.graders.numerals.scan import Number, scan_numbers
from cujspec.graders.numerals.units import DOLLARS
from cujspec.graders.prose.alternatives import follows_or
from cujspec.graders.prose.candidates import Candidate, Found, within
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.verdict import Basis

_FIGURE = re.compile(r"[-$]?(?:[0-9]{1,30}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9})(?:\.[0-9]{1,30})?")
_CLOSING_LINE = re.compile(
    rf"(?:#### |A: |(?:Final a|Final A|A)nswer: |ANSWER: |The (?:final )?answer is |\A\s*+)({_FIGURE.pattern})\.?\n?"
)
_DIGIT = re.compile("[0-9]")


def find_number(
    text: str, notation: Notation, prompt: str = "", wants_money: bool = False
) -> Found[Number | Quantity] | None:
    """The number that a reply commits to, with its unit if it has one."""
    start = text.rfind("\n", 0, -1) + 1
    if 0 < start < 3 and not text[:start].strip():  # As a dropped reasoning block leaves it.
        text, start = text[start:], 0
    # Most replies close with a line that is only a label and a figure, or are only the figure.
    line = _CLOSING_LINE.fullmatch(text, start)
    if line and not (start and follows_or(text, start)):
        written = line[1]
        if written.isdecimal():
            return Found(written, Decimal(written), "stated")
        if notation.is_plain or written[1:].isdecimal():
            value = _value(written)
            return Found(written, Quantity(value, DOLLARS, written) if written[0] == "$" else value, "stated")
    if not text.strip():
        return None
    reply = Reply(text, prompt)
    if reply.wording is not None and notation.is_plain and (places := _figures(reply)) is not None:
        figures = [text[start:end] for start, end in places]
        if all(map(_FIGURE.fullmatch, figures)):  # 0,125 has the wording of 1,125, and is no number.
            values = list(map(_value, figures))
            is_settled, at, basis = _settled(reply, places, tuple(map(values.index, values)), wants_money)
            if is_settled:
                return basis and Found(figures[at], measured(reply, *places[at], values[at]), basis)
    return NumberProse(reply, notation, wants_money).amount()


def _value(figure: str) -> Decimal:
    return Decimal(figure.lstrip("$").replace(",", ""))


@by_wording
def _figures(reply: Reply) -> tuple[tuple[int, int], ...] | None:
    """Where the numbers are, if each is a plain figure, and no digit can be a power or a part of a unit."""
    numbers = scan_numbers(reply)
    places = tuple((each.start, each.end) for each in numbers)
    is_plain = all(
        each.value is not None and _FIGURE.fullmatch(reply, each.start, each.end) for each in numbers
    )
    digits_within = sum(len(_DIGIT.findall(reply, *place)) for place in places)
    return places if is_plain and digits_within == len(_DIGIT.findall(reply)) and "^" not in reply else None


@by_wording
def _settled(
    reply: Reply, places: tuple[tuple[int, int], ...], likes: tuple[int, ...], wants_money: bool
) -> tuple[bool, int, Basis | None]:
    """Whether the wording alone settles the answer, and if so which figure that is. With no basis, none is.

    `likes` has, for each figure, the index of the first with its value. The full rules are run on unknowns,
    so one that needs a value or the prompt fails, and the reply itself is then read.
    """
    unknowns = [cast(Number, _Unknown()) for _ in places]
    figures = [
        Candidate[Number | None](*place, unknowns[like]) for place, like in zip(places, likes, strict=True)
    ]
    try:
        commitment = _WordingProse(reply, figures, wants_money).commitment()
    except (AttributeError, TypeError):
        return False, 0, None
    if commitment is None:
        return True, 0, None
    chosen = commitment.candidate
    return next(
        ((True, at, commitment.basis) for at, each in enumerate(figures) if each is chosen), (False, 0, None)
    )


def _needs_digits(*_: object) -> NoReturn:
    raise TypeError("a wording has no digits of its own")


class _Unknown:
    """A value of which nothing is known, but which others it equals."""

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, _Unknown) else _needs_digits()

    __bool__ = __str__ = __repr__ = _needs_digits


class _WordingProse(NumberProse):
    """A wording, being read with unknowns for its figures. The rules that read digits as text refuse it."""

    __slots__ = ("_figures",)

    def __init__(self, wording: Reply, figures: Sequence[Mention], wants_money: bool) -> None:
        super().__init__(wording, PLAIN, wants_money)
        self._figures = figures

    def numbers(self, start: int, end: int) -> Sequence[Mention]:
        return within(self._figures, start, end)

    def numbers_item(self, mention: Mention) -> bool:
        _needs_digits()

    def recurs(self, candidate: Mention, end: int) -> bool:
        _needs_digits()
