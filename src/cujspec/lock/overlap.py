"""Looks for runs of a task's words in a corpus. Memory follows the suite, never the corpus."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count, islice
from pathlib import Path
from typing import NamedTuple

from cujspec.data import Data
from cujspec.lock.corpus import pieces
from cujspec.spec.model import Task

# A text of fewer words than this turns up by chance.
FEWEST_WORDS = 6

_MOST_SHARERS = 10
# Scripts that put no space between words count a character as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+|[{_UNSPACED}]")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()


@dataclass(frozen=True)
class Overlap:
    """A task whose text stands in the corpus."""

    task: str
    part: str  # "prompt" or "expected".
    found: int  # How many of that part's n-grams were found,
    of: int  # out of those looked for.
    file: str  # Where the first one was.
    line: int
    words: str | None  # That n-gram, unless the task is sealed.

    @property
    def share(self) -> float:
        return self.found / self.of

    def as_data(self) -> Data:
        return vars(self) | {"share": self.share}


class _Text(NamedTuple):
    task: Task
    part: str


def words_of(text: str) -> list[str]:
    """Without case, punctuation or layout."""
    if text.isascii():
        return text.encode("ascii").translate(_ASCII_WORDS).decode("ascii").split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


class Search:
    """The n-grams of tasks, by their 64-bit hashes, and which have been seen."""

    def __init__(self, tasks: Sequence[Task], size: int) -> None:
        self.size = size
        self.words_read = 0
        self._texts: list[_Text] = []
        self._owners: dict[int, tuple[int, ...]] = {}
        # A text shorter than an n-gram is looked for whole: its lengths, by its first words.
        self._short: dict[int, set[int]] = {}
        self._found: dict[int, int] = {}
        self._first: dict[int, tuple[str, int, str]] = {}
        self._index(tasks)
        self._wanted = [0] * len(self._texts)
        for owners in self._owners.values():
            for owner in owners:
                self._wanted[owner] += 1
        sought = {text.task.id for text, wanted in zip(self._texts, self._wanted, strict=True) if wanted}
        self.unsought = [task.id for task in tasks if task.id not in sought]

    def read(self, path: Path) -> None:
        """Look through one file. Raises Unreadable."""
        carried: list[str] = []
        carried_lines: list[int] = []
        line = 1
        for piece in pieces(path):
            by_line = list(map(words_of, piece.split("\n")))
            words = carried + [word for each in by_line for word in each]
            ends = list(accumulate(map(len, by_line), initial=len(carried)))[1:]
            self.words_read += len(words) - len(carried)
            place = _Lines(carried_lines, ends, line)
            for start, length in self._candidates(words):
                self._note(words[start : start + length], str(path), place, start)
            kept = range(max(0, len(words) - self.size + 1), len(words))
            carried, carried_lines = [words[index] for index in kept], list(map(place.of, kept))
            line += len(by_line) - 1

    def overlaps(self) -> list[Overlap]:
        """The fullest first."""
        found = []
        for owner, (file, line, words) in sorted(self._first.items()):
            task, part = self._texts[owner]
            counts = (self._found[owner], self._wanted[owner])
            found.append(Overlap(task.id, part, *counts, file, line, None if task.sealed else words))
        return sorted(found, key=lambda each: -each.share)

    def _index(self, tasks: Sequence[Task]) -> None:
        # Words that many different texts share are a template, and say nothing of any one task.
        most = min(_MOST_SHARERS, max(2, len(tasks) // 2))
        alike: dict[str, list[int]] = {}
        for task in tasks:
            for part, text in (
                ("prompt", "\n".join((task.prompt, *task.turns[1:], *task.choices))),
                ("expected", task.expected),
            ):
                alike.setdefault(" ".join(words_of("\n".join(_strings(text)))), []).append(len(self._texts))
                self._texts.append(_Text(task, part))
        sharers: dict[int, int] = {}
        for text, listed in alike.items():
            words, owners = text.split(), tuple(listed)
            length = min(self.size, len(words))
            if length < min(self.size, FEWEST_WORDS) or len(owners) > _MOST_SHARERS:
                continue
            if length < self.size:
                self._short.setdefault(hash(tuple(words[:FEWEST_WORDS])), set()).add(length)
            for gram in set(_grams(words, length)):
                if gram not in self._owners:
                    self._owners[gram] = owners
                    continue
                sharers[gram] = sharers.get(gram, 1) + 1
                if sharers[gram] <= most:
                    self._owners[gram] += owners
                else:
                    self._owners[gram] = ()

    def _candidates(self, words: list[str]) -> Iterator[tuple[int, int]]:
        for start in compress(count(), map(self._owners.get, _grams(words, self.size))):
            yield start, self.size
        openings = map(self._short.get, _grams(words, FEWEST_WORDS)) if self._short else ()
        for start in compress(count(), openings):
            for length in self._short[hash(tuple(words[start : start + FEWEST_WORDS]))]:
                yield start, length

    def _note(self, gram: list[str], file: str, place: "_Lines", start: int) -> None:
        for owner in self._owners.pop(hash(tuple(gram)), ()):
            self._found[owner] = self._found.get(owner, 0) + 1
            if owner not in self._first:
                self._first[owner] = (file, place.of(start), " ".join(gram))


class _Lines(NamedTuple):
    """The line of each word of a piece."""

    carried: list[int]
    ends: list[int]
    first: int

    def of(self, index: int) -> int:
        if index < len(self.carried):
            return self.carried[index]
        return self.first + bisect_right(self.ends, index)


def _grams(words: list[str], size: int) -> Iterator[int]:
    return map(hash, zip(*(islice(words, skip, None) for skip in range(size)), strict=False))


def _strings(value: Data) -> Iterable[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return (text for item in value for text in _strings(item))
    return () if value is None else (str(value),)
