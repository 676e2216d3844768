"""A text that is an answer and nothing else, as a tree."""

import re
from contextlib import suppress
from functools import lru_cache

from cujspec import limits
from cujspec.graders.formats.math import vocabulary as known
from cujspec.graders.formats.math.lexer import END, Token, tokens_of
from cujspec.graders.formats.math.structures import AnswerParser
from cujspec.graders.formats.math.tree import Answer, Node, Unreadable, number, walk
from cujspec.patterns import LimitExceeded

# Digits and their base: 1011_2, (FF)_{16}, 12 base five.
_BASE = re.compile(
    r"\(?([0-9A-F]+(?:\.[0-9A-F]+)?)\)?(?:_\{?\(?(?:base)?|\(?base)([0-9]{1,2}|[a-z]{3,7})\)?\}?"
)
_BASE_NAMES = "two three four five six seven eight nine ten eleven twelve"
_OPENING, _CLOSING = ("(", "[", "{", "\\{", "⟨"), (")", "]", "}", "\\}", "⟩")
_DANGLING = frozenset({"+", "-", "*", "/", "^", "_", "=", "<", ">", "≤", "≥", "±", "√", "\\frac", "\\"})
_EMPHASIS = re.compile(r"(\*{1,3}|__)(.+)\1(\.?)", re.DOTALL)


def read_answer(text: str) -> Answer:
    """Raises Unreadable for what is neither maths nor words, and LimitExceeded."""
    if len(text) > limits.MATH_CHARACTERS:
        raise LimitExceeded(f"the answer is over {limits.MATH_CHARACTERS:,} characters long")
    if isinstance(answer := _answer_or_fault(text), str):
        raise Unreadable(answer)
    return answer


@lru_cache(maxsize=1024)
def _answer_or_fault(text: str) -> Answer | str:
    try:
        return _read(text)
    except Unreadable as fault:
        return str(fault)


def _read(text: str) -> Answer:
    tokens = _trimmed(text)
    if not tokens:
        raise Unreadable("it holds no value")
    wording = _wording(tokens)
    if (special := _special(tokens, wording)) is not None:
        return Answer(special, wording)
    try:
        tree = _parsed(tokens, other_way=False)
    except Unreadable as fault:
        if not _is_well_formed(tokens):
            raise
        return Answer(Node("text", (), wording), wording, None, str(fault))
    other = None
    if re.search(r"\d,\d{3}|\d[eE]|log", text):
        with suppress(Unreadable):
            other = _parsed(_trimmed(text, other_way=True), other_way=True)

    if other == tree:
        other = None
    return Answer(tree, wording, other)


def wording_of(text: str) -> tuple[str, ...]:
    return _wording(_trimmed(text))


def _trimmed(text: str, *, other_way: bool = False) -> list[Token]:
    """The tokens without emphasis, an outer group or a closing stop."""
    text = text.strip(" \n")
    if emphasised := _EMPHASIS.fullmatch(text.strip()):
        text = emphasised[2]
    tokens = tokens_of(text, other_way=other_way)
    for _ in range(4):
        while tokens and tokens[-1].text in (".", ",", ";", "\\\\"):
            tokens.pop()
        if len(tokens) <= 2 or tokens[0].text != "{" or _group_end(tokens) != len(tokens) - 1:
            break
        if text.lstrip("$ ").startswith("{") and any(token.text in ",|" for token in tokens):
            return [Token("sign", "\\{"), *tokens[1:-1], Token("sign", "\\}")]
        tokens = tokens[1:-1]
    return tokens[1:] if len(tokens) > 1 and tokens[0].text == "=" else tokens


def _group_end(tokens: list[Token]) -> int | None:
    depth = 0
    for index, token in enumerate(tokens):
        depth += {"{": 1, "}": -1}.get(token.text, 0)
        if depth == 0:
            return index
    return None


def _parsed(tokens: list[Token], *, other_way: bool) -> Node:
    first = "".join(token.text for token in tokens[:3])
    after = tokens[3] if len(tokens) > 3 else END
    opens_value = after.spaced and after.kind != "joiner" and after.text not in ("(", ",")
    if re.fullmatch(r"\([A-E]\)", first.upper() if after.kind == "number" else first) and opens_value:
        try:
            return Node("option", (AnswerParser(tokens[3:], other_way).answer(),), first[1].upper())
        except Unreadable:
            if any(token.kind != "word" or token.text.lower() in known.LOADED for token in tokens[3:]):
                raise
            return Node("option", (Node("text", (), _wording(tokens[3:])),), first[1])
    tree = AnswerParser(tokens, other_way).answer()
    if sum(1 for _ in walk(tree)) > limits.MATH_CHARACTERS:
        raise LimitExceeded("the answer has too many parts")
    return tree


def _special(tokens: list[Token], wording: tuple[str, ...]) -> Node | None:
    """Answers that only look like a product or a subscript: a letter, a word, a numeral in a base."""
    spelt, phrase = "".join(token.text for token in tokens), " ".join(wording)
    if letter := re.fullmatch(r"\(([A-Za-z])\)|([A-Za-z])\)", spelt):
        return Node("text", (), ((letter[1] or letter[2]).lower(),))
    if all(len(token.text) == 1 for token in tokens) and re.fullmatch("[A-Z]{2,}", spelt):
        return Node("text", (), (spelt.lower(),))
    if (numeral := _BASE.fullmatch(spelt)) and re.search("[0-9]", numeral[1]):
        names = _BASE_NAMES.split()
        if numeral[2].isdigit() or numeral[2] in names:
            base = int(numeral[2]) if numeral[2].isdigit() else names.index(numeral[2]) + 2
            return Node("base", (), (numeral[1].lstrip("0") or "0", base))
    if phrase in known.EMPTY_PHRASES:
        return Node("set")
    if phrase in known.REAL_PHRASES:
        return Node("numbers", (), "R")
    if len(tokens) < 12 and all(token.kind in ("word", "joiner") or token.text == "-" for token in tokens):
        from cujspec.graders.numerals.scan import as_fraction, read_number

        value = read_number(" ".join(token.text for token in tokens).replace(" - ", "-"))
        if value is not None and (exact := as_fraction(value)) is not None:
            return number(exact)
    return None


def _wording(tokens: list[Token]) -> tuple[str, ...]:
    """Words without case, articles or sentence marks, and signs without braces that group one token."""
    is_prose = any(token.kind == "word" for token in tokens)
    parts: list[str] = []
    for index, token in enumerate(tokens):
        text = token.text.casefold() if token.kind == "word" else token.text
        before_word = index + 1 < len(tokens) and tokens[index + 1].kind == "word"
        if before_word and (text in ("the", "an") or (index == 0 and text in ("a", "A"))):
            continue
        if text == "-" and before_word and index and tokens[index - 1].kind == "word":
            continue
        if text == "}" and parts[-2:-1] == ["{"]:
            del parts[-2]
        elif not (is_prose and text in (".", "'", "!") and tokens[index - 1].kind == "word"):
            parts.append(text)
    return tuple(parts)


def _is_well_formed(tokens: list[Token]) -> bool:
    """Whether text that does not parse is still an answer: words, or notation beyond the parser's."""
    texts = [token.text for token in tokens]
    if texts.count("{") != texts.count("}") or texts[-1] in _DANGLING:
        return False
    if sum(map(texts.count, _OPENING)) != sum(map(texts.count, _CLOSING)):
        return False
    if not any(character.isalnum() for text in texts for character in text):
        return False
    return any(
        token.kind == "word"
        or token.text in ("…", "∀", "≡", "∑", "∏", ";", "_", "|", "&")
        or (token.kind == "sign" and token.text not in known.SIGNS and not _is_punctuation(token.text))
        for token in tokens
    )


def _is_punctuation(text: str) -> bool:
    return len(text) == 1 and text.isascii()
