"""The value that `text` compares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cujspec.graders.formats.text.notation import is_written_in, keeps_meaning, notation
from cujspec.graders.formats.text.phrase import Phrase, phrase, same_words
from cujspec.graders.formats.text.scanning import claimed_spans
from cujspec.graders.formats.text.targets import Target, targets
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.remarks import without_signature, without_struck
from cujspec.graders.prose.reply import Reply
from cujspec.verdict import Basis

_SHORT = 40
_SLACK = 1000  # Room for markup, beyond eight times the expected answer's length.


@dataclass(frozen=True)
class Words:
    """A text, read only when it is compared, since a long reply is told apart by its length."""

    text: str
    written: str  # Before normalizing.
    # Other cuts of the same answer, such as the whole line where `text` is its first sentence.
    others: tuple["Words", ...] = ()
    basis: Basis | None = "stated"

    @cached_property
    def phrase(self) -> Phrase:
        return phrase(self.text)

    @cached_property
    def notation(self) -> re.Pattern[str] | None:
        return notation(self.text)

    @cached_property
    def targets(self) -> list[Target]:
        return [] if self.notation else targets(self.phrase)

    @property
    def whole(self) -> "Words":
        return (self, *self.others)[-1]

    def cut_equal_to(self, want: "Words") -> "Words | None":
        return next((cut for cut in (self, *self.others) if cut._equals(want)), None)

    def _equals(self, want: "Words") -> bool:
        if self.text == want.text:
            return True
        if len(self.text) > 8 * len(want.text) + _SLACK:
            return False
        if want.notation:
            return is_written_in(want.notation, self.text)
        return same_words(self.phrase, want.phrase) and keeps_meaning(self.text, want.text)


def cuts_of(reply: Reply) -> list[Words]:
    """The reply's answer in each of its cuts, and last the whole reply, which may be the expected text."""
    whole = reply.strip()
    if len(whole) < _SHORT and whole.isascii() and whole.isalnum():
        return [Words(whole, whole)]
    said = without_signature(without_struck(reply if whole == reply else Reply(whole, reply.prompt)))
    texts: dict[str, Basis | None] = {
        said[start:end].strip(): basis for start, end, basis in claimed_spans(said)
    }
    # A reply that claims nothing is read only to be compared.
    texts.setdefault(whole, "stated" if texts else None)
    return [Words(text, text, (), basis) for text, basis in texts.items() if text]


def one_answer(cuts: Sequence[Words]) -> Found[Words] | None:
    """The cuts of an answer as one value, shown as the first."""
    if not cuts:
        return None
    return Found(cuts[0].written, replace(cuts[0], others=tuple(cuts[1:])), cuts[0].basis)
