"""Small helpers for the text of messages."""

import re
from collections.abc import Iterable, Sequence

from cujspec.data import Data, as_text

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_OTHER_TOOLS_NAMES = {
    **dict.fromkeys(("answer", "target", "gold", "ideal", "reference"), "expected"),
    **dict.fromkeys(("question", "input"), "prompt"),
    **dict.fromkeys(("contains", "includes", "equals"), "text"),
    "scorer": "grader",
    "options": "choices",
    "dataset": "from",
}


def printable(text: str) -> str:
    """Spell out control characters and lone surrogates, so that text cannot drive a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, width: int = 120) -> str:
    """Keep both ends of a long text: a reply's answer is usually at its end."""
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[-(width // 2 - 1) :]}"


def quote(value: Data, width: int = 120) -> str:
    """A value on one line, with text in quotes."""
    text = shorten(as_text(value), width).replace("\n", "\\n").replace("\t", "\\t")
    if isinstance(value, str):
        return f'"{text}"'
    return text or "null"


def count(number: int, noun: str, plural: str | None = None) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def listing(names: Iterable[str], most: int = 12) -> str:
    """Names joined by commas, cut short after `most`."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def with_and(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return ", ".join([*items[:-2], " and ".join(items[-2:])])


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a slip for."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    if (ours := _OTHER_TOOLS_NAMES.get(name.casefold())) in by_folded:
        return by_folded[ours]
    found = get_close_matches(name[:200].casefold(), by_folded, n=1, cutoff=0.65)
    return by_folded[found[0]] if found else None


def suggest(name: str, known: Iterable[str], kind: str = "choices") -> str:
    """A mend for an unknown name: the closest known one, or else the list of them."""
    names = list(known)
    if guess := closest(name, names):
        return f"did you mean `{guess}`?"
    return f"the {kind} are: {listing(names, 30)}" if names else f"there are no {kind}"


def how_to_install(extra: str) -> str:
    """The mend for a missing extra. cujspec is on no package index, so pip must be given its folder."""
    return f'in a clone of cujspec, run: pip install ".[{extra}]"'
