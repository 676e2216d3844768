"""What the prompt already gave, and what it asks for."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Literal

from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply, folded
from cujspec.graders.prose.sentences import sentence_start
from cujspec.patterns import lazy

Wanted = Literal["identifier", "time", "money", "percent", "amount"]

_LONGEST = 8000  # Only the end of a prompt is read. Before it stand examples and documents.
# Tried in this order, since "how many days" asks for a time and "how much did it cost" for money.
_WANTS: dict[Wanted, Cue] = {
    "identifier": Cue("{asks_identifier}"),
    "time": Cue(
        r"(?:{clause}|(?<=\bin )|(?<=\bon )|(?<=\bat )|(?<=\band )|(?<=\bis )|(?<=[^\x00-\x7f])){asks_time}"
    ),
    "money": Cue("{asks_money}"),
    "percent": Cue("{asks_percent}"),
    "amount": Cue("{asks_amount}"),
}
_COUNTED = Cue(r"{how_many} (\w+)")
_NOT = Cue("{not}")
_COMMON = Cue("{common}")
_YES_OR_NO = re.compile(r"\W*+(?:is|are|was|were|does|do|did|has|have|can|will) ")
_WORD = re.compile(r"[^\W_]++")
_WORD_BEFORE = re.compile(r"[^\W\d]++[ #$]{1,2}\Z")
_WORD_AFTER = re.compile(r" [^\W\d]++")
_NOUN_AFTER = re.compile(r"(?: (?!of |for |in |per )[^\W\d]++){1,2}")
# A clause, up to a comma, the "is:" of a statement, or the "that" of "we see that".
_CLAUSE = lazy(
    r"(?>(?! that (?!are |is |were |was |have |has )|(?<=is):)[^\n,;.!?]|\.(?=\S)){8,400}+"
    r"(?P<asks>\?)?"
)
_NOT_A_FACT = Cue(r"{if}|{or}|{perhaps}|{tentative}")
_NEGATIONS = frozenset(("not", "no", "never", "t", "isn", "aren", "doesn", "don", "wasn", "didn"))
_STEM = 5


class Question:
    """A prompt. Each fact about it is worked out when first needed."""

    def __init__(self, prompt: str) -> None:
        self._text = Reply(prompt[-_LONGEST:])

    @cached_property
    def _asking(self) -> tuple[int, int]:
        """The sentence that asks: the last with a question mark, or else the last."""
        text = self._text
        end = max(text.rfind("?"), text.rfind("？"))
        if end < 0:
            end = len(text.rstrip(".。 \n"))
        return sentence_start(text, end), end

    @cached_property
    def wants(self) -> Wanted | None:
        return next((kind for kind, cue in _WANTS.items() if cue.search(self._text, *self._asking)), None)

    def counts(self, reply: Reply, end: int) -> bool:
        """Whether what the question counts is named right after a place: "12 red eggs", for "how many eggs"."""
        noun = self._counted and _NOUN_AFTER.match(reply.folded, end, end + 48)
        return bool(noun and any(_stem(word) == self._counted for word in noun[0].split()))

    @cached_property
    def _counted(self) -> str | None:
        """The stem of "eggs", in "how many eggs"."""
        noun = _COUNTED.search(self._text, *self._asking)
        return None if noun is None or _COMMON.fullmatch(self._text, *noun.span(1)) else _stem(noun[1])

    @cached_property
    def is_negative(self) -> bool:
        """Whether it asks about what is not so: "How many did she not sell?"."""
        return bool(_NOT.search(self._text, *self._asking))

    @cached_property
    def topic(self) -> tuple[str, ...]:
        """The stems of the words that say what is asked."""
        return content(self._text, *self._asking)

    @cached_property
    def is_yes_or_no(self) -> bool:
        start, end = self._asking
        text = self._text.folded
        return (
            text.startswith("?", end)
            and bool(_YES_OR_NO.match(text, start))
            and " or " not in text[start:end]
        )

    def gave(self, reply: Reply, start: int, end: int) -> bool:
        """Whether the prompt has a span too, beside the same word. Alone, a value may be there by chance."""
        text, prompt = reply.folded, self._text.folded
        if text[start:end] not in prompt:
            return False
        before = _WORD_BEFORE.search(text, max(0, start - 24), start)
        after = _WORD_AFTER.match(text, end, end + 24)
        phrases = (before and text[before.start() : end], after and text[start : after.end()])
        return any(_has_whole(prompt, phrase) for phrase in phrases if phrase)

    def mentions(self, text: str) -> bool:
        return _has_whole(self._text.folded, folded(text))

    def is_repeated_in(self, text: str) -> bool:
        """Whether a text is mostly the prompt's own words."""
        said = _WORD.findall(folded(text))
        known = set(_WORD.findall(self._text.folded))
        return 5 * sum(word in known for word in said) > 3 * len(said)


@lru_cache(maxsize=256)
def question_of(prompt: str) -> Question:
    return Question(prompt)


def restatements(reply: Reply) -> Iterator[tuple[int, int, bool]]:
    """Each clause that says a yes-or-no question over as a fact, and whether it does so without "not"."""
    question = question_of(reply.prompt)
    if not question.is_yes_or_no or question.is_negative or len(question.topic) < 2:
        return
    for clause in _CLAUSE.finditer(reply.folded, len(reply) - _LONGEST):
        start, end = clause.span()
        if clause["asks"] or _NOT_A_FACT.search(reply, sentence_start(reply, start), end):
            continue
        said = [word for word in content(reply, start, end) if word != "that"]
        plain = [word for word in said if word not in _NEGATIONS]
        # Two words alone may open any sentence on the subject.
        opening = plain[: len(question.topic)] if len(question.topic) > 2 else plain
        if tuple(opening) == question.topic and not _is_reported(reply, start):
            yield (
                start + reply.startswith(" ", start),
                end,
                _NEGATIONS.isdisjoint(said[: len(question.topic) + 1]),
            )


def _is_reported(reply: Reply, start: int) -> bool:
    """Whether a clause hangs on a negative one, as in "it is not true that"."""
    return reply.folded.startswith("that ", start) and bool(
        _NOT.search(reply, sentence_start(reply, start), start)
    )


def content(text: Reply, start: int, end: int) -> tuple[str, ...]:
    """The stems of the words in a span, less the common ones."""
    found = _WORD.finditer(text.folded, start, end)
    return tuple(_stem(word[0]) for word in found if not _COMMON.fullmatch(text, *word.span()))


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM] if word.isalpha() else word


def _has_whole(text: str, phrase: str) -> bool:
    at = text.find(phrase)
    while at >= 0:
        if not (text[at - 1 : at].isalnum() or text[at + len(phrase) : at + len(phrase) + 1].isalnum()):
            return True
        at = text.find(phrase, at + 1)
    return False
