"""Text as a terminal shows it: without the codes that colour it."""

import re

_CURSOR_MOVE = re.compile(r"\x1b\[[0-9;]*+[A-Hdf]")
_ESCAPE = re.compile(
    r"""\x1b(?:\[[0-?]*+[ -/]*+(?:[@-~]|\Z)       # ECMA-48's control sequence, as ESC[31m
    | [\]P][^\x07\x1b]*+(?:\x07|\x1b\\)           # a string, such as a title or a link's target
    | [ -/]++[0-~] | [78=>\\cM])                  # a short escape, as ESC(B or ESC7""",
    re.VERBOSE,
)


def visible(text: str) -> str:
    """The text without terminal escapes or a byte order mark, and with plain line ends."""
    if "\x1b" in text:
        # What stands on either side of a move is not one word, or one number.
        text = _ESCAPE.sub("", _CURSOR_MOVE.sub("\n", text))
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return text.removeprefix("\ufeff")
