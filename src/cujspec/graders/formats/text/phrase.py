"""A text with its tokens, and when two such texts are the same words."""

from collections.abc import Sequence
from dataclasses import dataclass

from cujspec.graders.formats.text.folding import american, fold
from cujspec.graders.formats.text.lexicon import CURRENCIES
from cujspec.graders.formats.text.tokens import Token, tokenize

PASSABLE = ("article", "aside", "mark")
_MONEY = frozenset(CURRENCIES.values())
_HYPHENS = ("-", "‐", "‑")
_WRAPPING = "*_`\"'“”‘’"


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    tokens: Sequence[Token]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(token.key for token in self.tokens)

    def written(self, index: int) -> str:
        token = self.tokens[index]
        return self.text[token.start : token.end]

    def gap_before(self, index: int) -> str:
        return self.text[self.tokens[index - 1].end : self.tokens[index].start]

    def hyphened(self, index: int) -> bool:
        """Whether a hyphen ties this token to the one before."""
        return 0 < index < len(self.tokens) and self.gap_before(index) in _HYPHENS


def phrase(text: str) -> Phrase:
    tokens = tokenize(text)
    # In "The The" or a lone emoji there is nothing else, so nothing may be passed over.
    if all(token.kind in PASSABLE or token.key == "the" for token in tokens):
        tokens = [token._replace(kind="word") for token in tokens]
    return Phrase(text, tokens)


def same_words(got: Phrase, want: Phrase) -> bool:
    """Whether a reply's answer is the expected one, and nothing more."""
    if not want.tokens:
        return not got.tokens and _bare(got.text) == _bare(want.text)
    ours, theirs = list(got.tokens), list(want.tokens)
    # $5 is 5, but not €5.
    if not any(map(_is_money, theirs)):
        ours = [token for token in ours if not (_is_money(token) and _is_sign(got, token))]
    elif not any(map(_is_money, ours)):
        theirs = [token for token in theirs if not (_is_money(token) and _is_sign(want, token))]
    if _aligned(ours, theirs):
        return True
    return _aligned(_unhyphened(got), _unhyphened(want))


def _aligned(got: Sequence[Token], want: Sequence[Token]) -> bool:
    at = 0
    for token in want:
        while at < len(got) and got[at].key != token.key and got[at].kind in PASSABLE:
            at += 1
        if at < len(got) and _is_same(got[at], token):
            at += 1
        elif token.kind != "article":
            return False
    return all(token.kind in PASSABLE for token in got[at:])


def _is_same(got: Token, want: Token) -> bool:
    if got.key == want.key:
        return True
    return got.kind == want.kind == "word" and american(got.key) == american(want.key)


def _unhyphened(words: Phrase) -> list[Token]:
    """With "e-mail" as one word, and "F-16" too, but not "3-4" or "x-y"."""
    runs: list[list[Token]] = []
    for index, token in enumerate(words.tokens):
        before = words.tokens[index - 1]
        is_difference = len(before.key + token.key) == 2 and token.kind == "word"
        if words.hyphened(index) and before.kind == "word" and not is_difference:
            runs[-1].append(token)
        else:
            runs.append([token])
    return [run[0]._replace(key="".join(token.key for token in run)) for run in runs]


def _is_money(token: Token) -> bool:
    return token.kind == "unit" and token.key in _MONEY


def _is_sign(words: Phrase, token: Token) -> bool:
    return not words.text[token.start].isalpha()


def _bare(text: str) -> str:
    """An answer that is only punctuation, without the markup and the full stop around it."""
    text = "".join(text.split())
    if len(text) > 1 and text.endswith(".") and text[-2] != ".":
        text = text[:-1]
    inner = text.strip(_WRAPPING)
    return fold(inner) if inner and text[0] in _WRAPPING and text[-1] in _WRAPPING else text
