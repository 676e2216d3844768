"""Quick fixes: the mends that need no decision. Each rewrites a part of one line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cujspec.diagnostics import Diagnostic
from cujspec.wording import closest

_GUESS = re.compile(r"did you mean `([^`]+)`\?")
_TEMPLATE_FOR_CELL = re.compile(r'write ("\{\{ [^"]+ \}\}") for the cell')
_NUMBER = re.compile(r'write "([^"]+)" in quotes')
_NAMES = (re.compile(r"\w+"), re.compile(r"[\w.@-]+"), re.compile(r"""[^\s,:{}\[\]"'/]+"""))
# The value in `key: value` or `- key: value`, to the end of its line.
_BLOCK_VALUE = re.compile(r" *(?:- +)*[\w-]+: +(\S.*?)\s*$")
_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")
# In double quotes, with no escape that single quotes would spell otherwise: "\d+", but not "a\"b" or "a\nb".
_WITH_BACKSLASHES = re.compile(r'"((?:[^"\\]|\\(?!["\\]|n(?!eq\b)).)*)"')
_PLAIN_IN_BRACES = re.compile(r"""(?<=: )[^\s"'{\[](?:(?!: |, *[\w-]+: )[^{}\[\]])*(?=, *[\w-]+: |\})""")


class Fix(NamedTuple):
    title: str
    start: int  # Columns, from 0.
    end: int
    text: str


def fixes(fault: Diagnostic, line: str, column: int) -> Iterator[Fix]:
    """For a fault at this column of this line."""
    if guess := _GUESS.match(fault.mend):
        yield from _respelt(guess[1], fault.message, line, column)
    elif fault.code == "missing-key" and "needs `cujspec`" in fault.message and not line.startswith("{"):
        yield Fix("Add `cujspec: 1`", 0, 0, "cujspec: 1\n")
    elif number := _NUMBER.match(fault.mend):
        if (start := line.find(number[1], max(0, column - len(number[1])))) >= 0:
            yield _quoted(line, start, start + len(number[1]), "Read it as one number")
            yield Fix("Read it as two items", column, column, " ")
    elif template := _TEMPLATE_FOR_CELL.match(fault.mend):
        if fault.severity == "error" and (
            name := re.compile(r"""(["']?)\$?\{?\w+\}?\1""").match(line, column)
        ):
            yield Fix(f"Write {template[1]}", column, name.end() - _closes_braces(name[0]), template[1])
    elif fault.mend.startswith("use single quotes"):
        for text in _WITH_BACKSLASHES.finditer(line):
            if text.start() <= column < text.end() and "\\" in text[1]:
                yield Fix("Use single quotes", *text.span(), _in_quotes(text[1]))
    elif fault.code in ("lost-text", "yaml-syntax"):
        yield from _quotes_around_text(fault, line, column)


def _closes_braces(name: str) -> bool:
    """Whether its last character belongs to the mapping around it."""
    return name.endswith("}") and "{" not in name


def _respelt(guess: str, message: str, line: str, column: int) -> Iterator[Fix]:
    """The slip is the first name from the column on that the message quotes and the guess is close to."""
    for pattern in reversed(_NAMES):
        for name in pattern.finditer(line, column):
            is_quoted = re.search(rf"""[`"/\\]{re.escape(name[0])}(?:[`":;]|$)""", message)
            if name[0] != guess and is_quoted and closest(name[0], [guess]):
                yield Fix(f"Change to `{guess}`", *name.span(), guess)
                return


def _quotes_around_text(fault: Diagnostic, line: str, column: int) -> Iterator[Fix]:
    value = _BLOCK_VALUE.match(line)
    if "holds a comma" in fault.mend:
        for text in _PLAIN_IN_BRACES.finditer(line):
            if text.start() <= column < text.end():
                yield _quoted(line, text.start(), text.start() + len(text[0].rstrip()))
    elif value and value.start(1) <= column and _is_text(value[1], fault):
        yield _quoted(line, *value.span(1))
    elif "around a template" in fault.mend and (template := _TEMPLATE.match(line, column)):
        yield _quoted(line, *template.span())


def _is_text(value: str, fault: Diagnostic) -> bool:
    """Whether the rest of a line was meant as one text."""
    if value.startswith("{{"):
        return " #" not in value
    told = ("read as a comment", "mapping values are not allowed", "cannot start any token")
    return value[0] not in "{[\"'|>&" and any(sign in fault.message for sign in told)


def _quoted(line: str, start: int, end: int, title: str = "Put quotes around the text") -> Fix:
    return Fix(title, start, end, _in_quotes(line[start:end]))


def _in_quotes(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
