"""The `boolean` format: yes or no, true or false."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.prose import sentences
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Prose, Scanned
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.question import restatements
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import Statement, leads
from cujspec.wording import quote

_WORDS = {"yes": True, "yeah": True, "yep": True, "true": True, "no": False, "nope": False, "false": False}
_ALONE = {**_WORDS, "y": True, "t": True, "n": False, "f": False}
_VARIANTS = {True: ("Yes", "true"), False: ("No", "false")}
_OPPOSITES = {True: ("no", "false"), False: ("yes", "true")}
_YES, _NO = Cue("{yes}"), Cue("{no}")
_JOINED_BEFORE = re.compile(r"(?<=\d)|(?<=\w[-_])")
_JOINED_AFTER = re.compile(r"\d|[-_]\w|\. ?\d")
# Other languages' words for yes and no have more uses, so they count only as a clause of their own.
_BEFORE_OWN_CLAUSE = Cue(r"(?<![^\W_是为為は은는])")
# Before a noun, "no", "true" and "false" describe that noun: "no idea", "a false alarm".
_BEFORE_NOUN = re.compile(
    r" (?!(?:n?or|and|but|because|since|as|given|if|when|for|in|so|is|was|would"
    r"|it|i|he|she|they|we|you|that|this|the|there|not|here|though|although|based|according|under|by|due"
    r"|otherwise|overall|indeed|actually|yes|no|true|false)\b)[^\W_]",
    re.IGNORECASE,
)
_OWN_WORD = Cue(r" (?:{or}|{and}|{denies_last}|{closing})")
_SUPPOSED = Cue(r"(?!unless it is \Z){if} [^.,;:!?\n]*\Z")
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
_JUDGES = Cue(r"{judges}{m}\Z")
_OPENS = Cue(r"{m}(?:[.,;:!\r\n—–、。！]|- |{reason})")


def answers(reply: Reply, start: int, end: int) -> bool:
    """Whether a word for yes or no is used as one, and not as in "no idea" or "if true"."""
    word = reply.folded[start:end]
    if _JOINED_BEFORE.match(reply, start) or _JOINED_AFTER.match(reply, end):
        return False
    if word not in _WORDS:
        if not (_BEFORE_OWN_CLAUSE.match(reply, start) and sentences.ends_clause(reply, end)):
            return False
    elif word in ("no", "true", "false") and _BEFORE_NOUN.match(reply, end) and not _joins(reply, end):
        return False
    return not _SUPPOSED.search(reply, start - 60, start)


def _joins(reply: Reply, end: int) -> bool:
    return len(reply.languages) > 1 and bool(_OWN_WORD.match(reply, end))


def restated_answer(prose: Prose[Any]) -> Found[bool] | None:
    """The answer of a reply with no yes or no, which says the question over as a fact or denies it."""
    reply = prose.reply
    said = [Candidate(*each) for each in restatements(reply)]
    if not said or prose.between(0, len(reply)):
        return None
    found = Scanned(reply, said).answer() if len({each.value for each in said}) == 1 else None
    return found and found._replace(basis="inferred")


class _BooleanProse(Prose[bool]):
    __slots__ = ()

    def scan(self, start: int, end: int) -> Sequence[Candidate[bool]]:
        reply = self.reply
        return sorted(
            Candidate(*word.span(), value)
            for cue, value in ((_YES, True), (_NO, False))
            for word in cue.finditer(reply, start, end)
            if answers(reply, *word.span())
        )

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
            sentence = sentences.sentence_start(reply, first.start)
            opens = "?" not in reply[:sentence] and leads(reply, sentence, first.start)
            opens = opens or bool(_JUDGES.search(reply, sentence, first.start))
            if opens and _OPENS.match(reply, first.end):
                yield Statement(first.start, first.end, "opening")

    def are_joined(self, first: Candidate[bool], second: Candidate[bool]) -> bool:
        side_by_side = not self.reply[first.end : second.start].strip(" .!\r\n*-")
        return side_by_side or super().are_joined(first, second)


@dataclass(frozen=True, kw_only=True)
class BooleanFormat(Format[bool]):
    """Yes or true, against no or false."""

    type: ClassVar[str] = "boolean"
    noun: ClassVar[str] = "yes or no"

    def find(self, reply: str, case: Case) -> Found[bool] | None:
        if found := self.read(reply, case):
            return found
        text = Reply(reply, case.prompt)
        prose = _BooleanProse(text)
        return prose.answer() or restated_answer(prose)

    def read(self, text: str, case: Case) -> Found[bool] | None:
        word = sentences.bare(text) if len(text) < 200 else ""
        value = _ALONE.get(word.lower())
        return None if value is None else Found(word, value, "stated")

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
