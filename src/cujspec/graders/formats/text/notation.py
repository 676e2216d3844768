"""Expected answers whose brackets, operators or case carry their meaning, so that those count."""

import re
from collections.abc import Iterator
from functools import lru_cache

_STRING = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")(?!\w)"""
_LITERAL = re.compile(
    rf"""(?='|"(?![^\W_](?:[\w ,.!?&:-]|'[a-z])*(?<!\s)"))(?:{_STRING})  # 'LL', but not the title "Hey Jude"
    | [!-/:-@\[-`{{-~\s]++                                               # ) ) >
    | \[.*\] | \{{.*\}} | [(\[](?=.*[,(]).*[)\]] | \|.+\|                 # [0], (1, 2], |x|, but not (B)
    | -[A-Za-z] | (?:[a-z][\w.-]*+[ ])+-[A-Za-z]{{1,3}}(?:[ ].*)?         # -v, ls -R
    | [!~&*]{{1,2}}[a-z_]\w*+ | __\w+__ | \w++-- | (?:\d++|[a-z])!        # *args, __init__, i--, 5!""",
    re.VERBOSE | re.DOTALL,
)
_OPERATION = re.compile(
    r"""(?<![^\W\d])(?![A-Z][a-z]{2})[A-Za-z_]\w*+(?:\((?!e?s\))|\[(?!\d+\]\Z)|(?<!\w{3})\[)  # f(x), a[1]
    | (?<!\w)(?:[a-z_]\w*+|\d++[a-z])[ ](?:[-*/%|]|//|\*\*|&&|\|\|)[ ][a-z_(\d]              # price - cost
    | \w[ ]\*[ ]\w | \b[a-z]\w*+[ ]?(?:->|<-)[ ]?[a-z]\w*+\Z                                    # SELECT * FROM t, a->b
    | [)\]][ ]?[-+*/^][ ]?[\w(] | \w[ ]?[+*^=][ ]?\(                                         # (a + b) * c""",
    re.VERBOSE,
)
# Four words in a row are prose, whatever stands beside them.
_PROSE = re.compile(r"(?:\b[^\W\d_][a-z]++,? ){3}[^\W\d_][a-z]")
_PIECE = re.compile(
    rf"(?P<string>{_STRING})|(?P<flag>(?<!\S)-[A-Za-z]{{1,3}}\b)|\^(?P<power>\d++)|(?P<word>\w++(?:\.\d++)?)|\S"
)
_SIGNS = {"-": "[-−–]", "−": "[-−–]", "*": r"(?:[*×·]|\\times|\\cdot)", "/": "[/÷]"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_QUOTES = ("''", '""', "‘’", "“”")
_BETWEEN = r"(?>(?:\s++|\\left|\\right|\\[,; ]){0,8})"
_WRAPPED = re.compile(
    r"""```(?:\w*+\n)?(.+)``` | (?P<mark>\*\*|__|\$\$|[*`$"'])(.+)(?P=mark) | “(.+)” | <code>(.+)</code>
    | \\\((.+)\\\) | \\\[(.+)\\\] | \\(?:boxed|text\w{0,2})\{(.+)\} | (.*[^.])[.。] | (.*[\w)]);""",
    re.VERBOSE | re.DOTALL,
)
_MOST_WRAPPINGS = 6
# A text that would be another value without its quotes.
_NEEDS_QUOTES = re.compile(r"|\W.*|.*\W|[\d.]+|True|False|None", re.DOTALL)
_ONLY_PUNCTUATION = re.compile(r"\W|[-.,:;!?*_'\"`\s]+")
# What makes a match only a part of a longer expression.
_GOES_BEFORE = re.compile(r"(?:[\w)\]] ?[+/^]|[\w)\]](?:[-*]| [-*] )|[\w)\]] [+/] |\w\.)\Z")
_GOES_AFTER = re.compile(r"[(\[⁰¹²³⁴-⁹]|[-+*/^][\w(]| [+*/^] [\w(]| - (?:\w\b|[\d(])")
_NESTED_BEFORE = re.compile(r"(?:[\[\]{}<)] ?|\( |[\])}], ?)\Z")
_NESTED_AFTER = re.compile(r" ?[\[\]{}>]| [()<](?!\w)|, ?[\[({]")

# A genotype such as AaBb, and a name or code such as getElementById.
_CASED = re.compile(r"\b(?:(?=\w*[a-z])(?=\w*[A-Z])(?i:([a-z])\1)+\b|(?=(?:\w*?[a-z][A-Z]){2})\w++)")
_LOOKALIKE = re.compile(r"C[Oo]|H[Ff]|C[Ss]|(?i:([a-z])\1)")  # CO is not Co, and aa is not Aa.
_DIFFERENCE = re.compile(r"\d++ ?[-−–] ?\d++")
_TWO_ITEMS = re.compile(r"\d[,; ]++\d")


@lru_cache(maxsize=4096)
def notation(expected: str) -> re.Pattern[str] | None:
    """The pattern of an answer that is code or a formula, in any spacing. None for a name or a phrase."""
    if not _LITERAL.fullmatch(expected) and (not _OPERATION.search(expected) or _PROSE.search(expected)):
        return None
    pieces = list(_PIECE.finditer(expected))
    if len(pieces) == 1 and pieces[0]["string"] and not _NEEDS_QUOTES.fullmatch(expected[1:-1]):
        return re.compile(rf"{_pattern(pieces[0])}|(?<![\w'\"]){re.escape(expected[1:-1])}(?![\w'\"])")
    return re.compile(_BETWEEN.join(map(_pattern, pieces)))


def _pattern(piece: re.Match[str]) -> str:
    text = re.escape(piece[0])
    if piece["string"]:
        inside = re.escape(piece[0][1:-1])
        return f"(?:{'|'.join(inside.join(pair) for pair in _QUOTES)})"
    if piece["flag"]:
        return rf"(?<![\w-]){text}\b"
    if power := piece["power"]:
        return rf"(?:\^{power}(?!\d)|\^\{{{power}\}}|{power.translate(_RAISED)})"
    if piece["word"]:  # It may be a LaTeX command, as \log is.
        return rf"\\?(?<!\w)(?i:{text}|{text.translate(_LOWERED)})(?![^\W⁰¹²³⁴-⁹]|\.\d)"
    return rf"\\?{text}" if piece[0] in "{}" else _SIGNS.get(piece[0], text)


def is_written_in(pattern: re.Pattern[str], answer: str) -> bool:
    """Whether an answer is the notation and nothing more, but for markup and a full stop."""
    for _ in range(_MOST_WRAPPINGS):
        if pattern.fullmatch(answer := answer.strip()):
            return True
        if not (wrapped := _WRAPPED.fullmatch(answer)):
            break
        answer = wrapped[wrapped.lastindex or 0]
    return False


def places(pattern: re.Pattern[str], reply: str) -> Iterator[tuple[int, int]]:
    """Where the notation stands whole in a reply, and is no part of a longer one."""
    for found in pattern.finditer(reply):
        start, end = found.span()
        near = max(0, start - 4)
        if _ONLY_PUNCTUATION.fullmatch(found[0]):
            continue  # That is an answer only where it is the whole answer.
        if _GOES_BEFORE.search(reply, near, start) or _GOES_AFTER.match(reply, end):
            continue
        is_boxed = reply.endswith(("boxed{", "text{"), 0, start)
        is_nested = _NESTED_BEFORE.search(reply, near, start) or _NESTED_AFTER.match(reply, end)
        if is_boxed or not is_nested:
            yield start, end


def has_cased_word(text: str) -> bool:
    return bool(_CASED.search(text) or _LOOKALIKE.fullmatch(text))


def _is_other_symbol(got: str, want: str) -> bool:
    return want.title() in got or (want.istitle() and want.upper() in got)


def keeps_meaning(got: str, want: str) -> bool:
    """Of two texts with the same words: whether a case or a dash that carries the meaning is the same."""
    if got == want:
        return True
    if _DIFFERENCE.fullmatch(want) and _TWO_ITEMS.search(got):
        return False
    if _LOOKALIKE.fullmatch(want) and want not in got and _is_other_symbol(got, want):
        return False
    return all(word[0] in got for word in _CASED.finditer(want))
