"""The `exact` format: the same characters, after `normalize`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import ClassVar

from cujspec.data import Data, from_json, to_json
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.formats.date.names import MONTHS
from cujspec.graders.formats.number import NumberFormat
from cujspec.graders.output.extract import Extract
from cujspec.graders.output.normalize import Round, rounding
from cujspec.graders.output.terminal import visible
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.spans import Claim, last_claim, stance
from cujspec.options import option

# A leading zero marks a code, such as 007, and no quantity.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,20}|[1-9][0-9]{0,60})(?:\.[0-9]{1,60})?")
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


@dataclass(frozen=True, kw_only=True)
class ExactFormat(Format[str]):
    """The same characters, after `normalize`."""

    type: ClassVar[str] = "exact"
    keeps_blanks: ClassVar[bool] = True
    takes_any_text: ClassVar[bool] = True

    extract: Extract = option("How the answer is found in that text.", "whole")

    def read_expected(self, expected: Data, case: Case) -> str:
        if self.source == "raw" or not isinstance(expected, str):
            return super().read_expected(expected, case)
        if visible(expected) != expected.replace("\r\n", "\n"):
            raise Unusable(
                "the expected answer has a terminal escape or a byte order mark, which replies are read without",
                "remove it, or add `source: raw` to the grader",
            )
        return super().read_expected(visible(expected), case)

    def read(self, text: str, case: Case) -> Found[str] | None:
        return Found(text, text) if text.strip() else None

    def find(self, reply: str, case: Case) -> Found[str] | None:
        if self.extract == "code":
            return self.read(reply.removesuffix("\n"), case)  # That line break belongs to the fence.
        if not self.reads_prose:
            return self.read(reply, case)
        text = Reply(reply, case.prompt)
        start, end, basis = last_claim(text) or Claim(0, len(text), "stated")
        said = text[start:end].strip()
        return Found(said, said, basis) if said and stance(text, start, end) == "claimed" else None

    def sentences(self, right: str, wrong: str | None) -> Iterator[tuple[str, str]]:
        if "\n" not in right:
            yield from super().sentences(right, wrong)

    def variants(self, want: str, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        """Other spellings of an answer that looks like a number, a date or JSON."""
        text = typed.strip()
        if _NUMBER.fullmatch(text):
            yield from _number_variants(text)
        elif _ISO_DATE.fullmatch(text):
            yield from _date_variants(text)
        elif text.startswith(("{", "[")):
            yield from _json_variants(text)

    def near_misses(self, want: str, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        text, decimals = typed.strip(), rounding(self.normalize)
        if _NUMBER.fullmatch(text):
            number = NumberFormat(normalize=tuple(step for step in self.normalize if isinstance(step, Round)))
            yield from number.near_misses(Decimal(text.replace(",", "")), text, case)
            return
        # What is added is of the kind that it follows, so that a step which keeps only that kind keeps it.
        last = next((at for at in reversed(range(len(text))) if text[at].isalnum()), len(text) - 1)
        added = "X" if text[last].isupper() else "x"
        if text[last].isdigit() and decimals is None:
            added = "7"
        yield text[: last + 1] + added + text[last + 1 :], "a character added"
        if len(text) > 2 and text[-2:].isascii() and text[-2:].isalpha():
            yield text[:-1], "the last character dropped"


def _number_variants(text: str) -> Iterator[tuple[str, str]]:
    if "." in text:
        shorter = text.rstrip("0").rstrip(".")
        if shorter == text:
            yield f"{text}0", "with a trailing zero"
        else:
            yield shorter, "without trailing zeros"
    grouped = f"{Decimal(text.replace(',', '')):,f}"
    if "," in text:
        yield text.replace(",", ""), "without grouped digits"
    elif grouped != text and not _YEAR.fullmatch(text):
        yield grouped, "with grouped digits"


def _date_variants(text: str) -> Iterator[tuple[str, str]]:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return
    yield f"{MONTHS[day.month - 1]} {day.day}, {day.year}", "with the month by name"


def _json_variants(text: str) -> Iterator[tuple[str, str]]:
    try:
        value = from_json(text)
    except ValueError:
        return
    if isinstance(value, dict) and len(value) > 1:
        yield to_json(dict(reversed(value.items())), ascii_only=False), "with its keys in another order"
    if value:
        yield f"{text[0]} {text[1:-1]} {text[-1]}", "with other spacing"
