"""The value that `text` compares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cujspec.graders.formats.text.phrase import Phrase, phrase, same_words
from cujspec.graders.formats.text.targets import Target, targets
from cujspec.graders.prose.candidates import Found

_SLACK = 1000  # Room for markup, beyond eight times the expected answer's length.


@dataclass(frozen=True)
class Words:
    """A text, read only when it is compared, since a long reply is told apart by its length."""

    text: str
    written: str  # Before normalizing.
    # Other cuts of the same answer, such as the whole line where `text` is its first sentence.
    others: tuple["Words", ...] = ()

    @cached_property
    def phrase(self) -> Phrase:
        return phrase(self.text)

    @cached_property
    def targets(self) -> list[Target]:
        return targets(self.phrase)

    def cut_equal_to(self, want: "Words") -> "Words | None":
        longest = 8 * len(want.text) + _SLACK
        for cut in (self, *self.others):
            if cut.text == want.text or (len(cut.text) <= longest and same_words(cut.phrase, want.phrase)):
                return cut
        return None


def one_answer(cuts: Sequence[Words]) -> Found[Words] | None:
    """The cuts of an answer as one value, shown as the first."""
    return Found(cuts[0].written, replace(cuts[0], others=tuple(cuts[1:]))) if cuts else None
