"""Where the cursor is in YAML that may be half typed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import yaml

from cujspec import limits
from cujspec.spec.yaml_tree import LOADER

_STAND_IN = "cujspec-cursor"
_WORD_BEFORE = re.compile(r"[\w.@$-]{0,200}\Z")
_WORD = re.compile(r"[\w.@$-]*")
_LINE_START = re.compile(r" *(?:- +)*")


class Step(NamedTuple):
    """One step down from the top. Scalars in the container are text."""

    container: Any
    key: str | int


@dataclass(frozen=True)
class Cursor:
    steps: tuple[Step, ...]
    on_key: bool  # If so, the last step has that key.
    word: str  # The key or the value.
    start: int = 0  # The columns of what a completion replaces.
    end: int = 0
    source: str = ""  # The text, as it was mended to be read.

    @property
    def keys(self) -> tuple[str | int, ...]:
        return tuple(step.key for step in self.steps)


def cursor_at(lines: Sequence[str], line: int, column: int) -> Cursor | None:
    """On the key or the scalar that is there."""
    offset = sum(len(each) + 1 for each in lines[:line]) + column
    return _find("\n".join(lines), offset)


def typing_at(lines: Sequence[str], line: int, column: int) -> Cursor | None:
    """On the word that is being typed, which may be empty."""
    if line >= len(lines):
        return None
    text, typed = lines[line], _WORD_BEFORE.search(lines[line][:column])
    word = _WORD.match(text, column)
    assert typed and word
    start, end = typed.start(), word.end()
    for mended in _mendings(text[:start], text[end:]):
        cursor = cursor_at([*lines[:line], mended, *lines[line + 1 :]], line, start + 1)
        if cursor and cursor.word == _STAND_IN:
            return replace(cursor, word=text[start:end], start=start, end=end)
    return None


def _mendings(before: str, after: str) -> Iterator[str]:
    """Ways to finish the line, the likeliest first."""
    if _LINE_START.fullmatch(before) and not after.startswith(":"):
        yield f"{before}{_STAND_IN}:"
    unclosed = []
    for bracket in re.findall(r"[][{}]", before + after):
        if bracket in "[{":
            unclosed.append("]" if bracket == "[" else "}")
        elif unclosed:
            unclosed.pop()
    yield before + _STAND_IN + after + "".join(reversed(unclosed))


@dataclass
class _Open:
    container: Any
    key: str | None = None  # In a mapping, the key whose value comes next.

    def step(self, word: str) -> Step:
        if isinstance(self.container, list):
            return Step(self.container, len(self.container))
        return Step(self.container, word if self.key is None else self.key)

    @property
    def wants_key(self) -> bool:
        return isinstance(self.container, dict) and self.key is None

    def add(self, value: Any) -> None:
        if isinstance(self.container, list):
            self.container.append(value)
        elif self.key is None:
            self.key = value if isinstance(value, str) else ""
        else:
            self.container[self.key], self.key = value, None


def _find(source: str, offset: int) -> Cursor | None:
    """Reading goes on past the cursor, since a grader's `type` may follow it, until the first fault."""
    stack: list[_Open] = []
    found = None
    with suppress(yaml.YAMLError, UnicodeError):
        for event in yaml.parse(source, Loader=LOADER):
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(_Open({} if isinstance(event, yaml.MappingStartEvent) else []))
            elif isinstance(event, yaml.CollectionEndEvent) and len(stack) > 1:
                closed = stack.pop()
                stack[-1].add(closed.container)
            elif isinstance(event, yaml.NodeEvent) and stack:
                word, marks = getattr(event, "value", ""), (event.start_mark, event.end_mark)
                start, end = (mark.index if mark else 0 for mark in marks)
                if word and not found and start <= offset <= end:
                    steps = tuple(each.step(word) for each in stack)
                    found = Cursor(steps, stack[-1].wants_key, word, source=source)
                stack[-1].add(word)
            if len(stack) > limits.NESTING:
                break
    return found
