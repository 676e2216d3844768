"""The `boolean` format: yes or no, true or false."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.prose.asides import lead_up
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Prose
from cujspec.graders.prose.cues import MARKUP, bare, leads
from cujspec.graders.prose.statements import Statement
from cujspec.wording import quote

_WORDS = {"yes": True, "yeah": True, "yep": True, "true": True, "no": False, "nope": False, "false": False}
_ALONE = {**_WORDS, "y": True, "t": True, "n": False, "f": False}
_VARIANTS = {True: ("Yes", "true"), False: ("No", "false")}
_OPPOSITES = {True: ("no", "false"), False: ("yes", "true")}
_WORD = re.compile(rf"(?<![^\W_])(?<!\w[-_])(?ai:{'|'.join(_WORDS)})(?![^\W_]|[-_]\w|\. ?\d)")
# Before a noun, "no", "true" and "false" describe that noun: "no idea", "a false alarm".
_BEFORE_NOUN = re.compile(
    r" (?!(?:n?or|and|but|because|since|as|given|if|when|for|in|so|is|was|would"
    r"|it|i|he|she|they|we|you|that|this|the|there|not|here|though|although|based|according|under|by|due"
    r"|otherwise|overall|indeed|actually|yes|no|true|false)\b)[^\W_]",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(r"\b(?:if|whether|unless) [^.,;:!?\n]*\Z", re.IGNORECASE)
# What may be true, what would be in another case, and what is true of the opposite.
_NOT_CLAIMED = re.compile(
    r"\b(?:(?:may|might|could)(?: \w+)? be|would only be|(?:reverse|opposite|converse) is) [*_]*\Z",
    re.IGNORECASE,
)
_WOULD_BE = re.compile(r"would be [*_]*\w+[*_]* (?:if|for|only|when)\b")
# A concession, and an offer of help.
_NOT_ANSWERING = re.compile(
    r"true that [^.!?\n]{1,120}\bbut\b|yes[,!] I(?: can help|(?:['’]d| would) be (?:happy|glad))",
    re.IGNORECASE,
)
_OPENS = re.compile(rf"{MARKUP}*+(?:[.,;:!\r\n—–]|- |because\b|since\b)")


class _BooleanProse(Prose[bool]):
    __slots__ = ()

    def scan(self, start: int, end: int) -> Sequence[Candidate[bool]]:
        reply = self.reply
        return [
            Candidate(*word.span(), _WORDS[word[0].lower()])
            for word in _WORD.finditer(reply, start, end)
            if not (word[0].lower() in ("no", "true", "false") and _BEFORE_NOUN.match(reply, word.end()))
            and not _SUPPOSED.search(reply, max(0, word.start() - 60), word.start())
        ]

    def is_aside(self, candidate: Candidate[bool]) -> bool:
        reply, (start, end, _) = self.reply, candidate
        return super().is_aside(candidate) or bool(
            _NOT_CLAIMED.search(reply, max(0, start - 30), start)
            or _WOULD_BE.search(reply, max(0, start - 12), end + 10)
            or _NOT_ANSWERING.match(reply, start)
        )

    def statements(self) -> Iterator[Statement]:
        """After the explicit statements, an opening "Yes," which the rest only explains."""
        yield from super().statements()
        reply = self.reply
        for first in [each for each in self.between(0, 80) if not self.is_aside(each)][:1]:
            # A greeting may come first, but after a question the word may answer only that.
            sentence = first.start - len(lead_up(reply, first.start))
            opens = "?" not in reply[:sentence] and leads(reply, sentence, first.start)
            if opens and _OPENS.match(reply, first.end):
                yield Statement(first.start, first.end, False)

    def are_joined(self, first: Candidate[bool], second: Candidate[bool]) -> bool:
        side_by_side = not self.reply[first.end : second.start].strip(" .!\r\n*-")
        return side_by_side or super().are_joined(first, second)


@dataclass(frozen=True, kw_only=True)
class BooleanFormat(Format[bool]):
    """Yes or true, against no or false."""

    type: ClassVar[str] = "boolean"
    noun: ClassVar[str] = "yes or no"

    def find(self, reply: str, case: Case) -> Found[bool] | None:
        return self.read(reply, case) or _BooleanProse(reply).answer()

    def read(self, text: str, case: Case) -> Found[bool] | None:
        word = bare(text) if len(text) < 200 else ""
        value = _ALONE.get(word.lower())
        return None if value is None else Found(word, value)

    def read_expected(self, expected: Data, case: Case) -> bool:
        text = as_text(expected)
        if found := self.read(text, case):
            return found.value
        if text in ("0", "1"):  # As datasets often store a label.
            return text == "1"
        raise Unusable(
            f"the expected answer {quote(expected)} is neither yes nor no",
            "write yes, no, true or false; for other labels use `choice`, or `normalize` with a `map`",
        )

    def spell(self, want: bool, typed: str, case: Case) -> str:
        if typed.lower() in _WORDS or self.normalize:
            return typed
        return "yes" if want else "no"

    def variants(self, want: bool, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        for word in _VARIANTS[want]:
            yield word, f'as "{word}"'

    def near_misses(self, want: bool, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        for word in _OPPOSITES[want]:
            yield word, "the opposite"
