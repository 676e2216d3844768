"""What counts as a word, a sentence, a line and a paragraph."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, TypeAlias

Unit: TypeAlias = Literal["words", "sentences", "lines", "paragraphs", "characters"]

# Chinese and Japanese have no spaces, so each character is a word, as in a word processor.
_UNSPACED = "\u3041-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s—{_UNSPACED}]++")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LINE = re.compile(r"\S[^\n]*+")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n")
_SENTENCE_END = re.compile(
    r"""(?P<no_end> ^[ \t]*+ \d{1,3}[.)]                                   # 1. An item
      | \b (?: (?i: mrs? | ms | dr | prof | st | jr | sr | vs | cf | fig | approx ) | [A-HJ-Z] ) \.
      | \b (?> (?: [A-Za-z]\. ){2,} ) )                                     # e.g.  U.S.  P.S.
    | (?<![.!?…]) (?: \.(?!\.) | [!?]++(?=\s) | [.!?…]++ (?! ["'”’)]*+ [ ][a-z] ) )   # not: "Why?" he asked
      ["'”’)\]*_]*+ (?=\s|\Z)
    | [。！？।؟]++
    | \n (?= [^\S\n]*+ (?: \n | [-*•+#]++[ ] | \d{1,3}[.)][ ] ) )          # a paragraph, an item, a heading""",
    re.VERBOSE | re.MULTILINE,
)


def _with_words(pieces: Iterable[str]) -> int:
    return sum(1 for piece in pieces if _LETTER_OR_DIGIT.search(piece))


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        if not end["no_end"]:
            yield text[start : end.start()]
            start = end.end()
    yield text[start:]


COUNTERS: Mapping[Unit, Callable[[str], int]] = {
    "paragraphs": lambda text: _with_words(_PARAGRAPH_END.split(text)),
    "lines": lambda text: sum(1 for _ in _LINE.finditer(text)),
    "sentences": lambda text: _with_words(_sentences(text)),
    "words": lambda text: _with_words(word[0] for word in _WORD.finditer(text)),
    "characters": len,
}
