"""A task's options, by label and by text."""

from functools import lru_cache
from typing import TypeAlias

from cujspec.graders.prose.statements import folded

# Options by index. It is empty where a letter and the text after it name different options.
Picked: TypeAlias = frozenset[int]

_PLAIN = str.maketrans("‘’“”−–\u00a0\t", "''\"\"--  ")


def label(index: int) -> str:
    """A, B, … Z, AA, AB, …"""
    letter = chr(ord("A") + index % 26)
    return label(index // 26 - 1) + letter if index >= 26 else letter


def plain(text: str) -> str:
    """Text with straight quotes, dashes and spaces, every character at its old index."""
    return text if text.isascii() and "\t" not in text else text.translate(_PLAIN)


class Menu:
    """A task's options. Two with the same text are one option, known by the first one's index."""

    def __init__(self, choices: tuple[str, ...]) -> None:
        self.texts = [plain(choice.strip()) for choice in choices]
        first: dict[str, int] = {}
        same = [first.setdefault(text, index) for index, text in enumerate(self.texts)]
        self.by_label = {label(at): index for at, index in enumerate(same or range(26))}
        self.by_folded: dict[str, list[int]] = {}
        for text, index in first.items():
            for spelling in {text, text.removesuffix("."), " ".join(text.split())} - {""}:
                if spelling.upper() not in self.by_label:  # There the letter is the label.
                    self.by_folded.setdefault(folded(spelling), []).append(index)

    def named(self, text: str) -> Picked | None:
        """The option with this text. Case and the full stop count only to tell close options apart."""
        close = self.by_folded.get(folded(text), ())
        for spellings in ((text, f"{text}."), (text,)):
            if len(close) > 1:
                close = [index for index in close if self.texts[index] in spellings] or close
        if len(close) > 1:
            close = [index for index in close if folded(self.texts[index]) == folded(text)] or close
        if not close:
            return None
        return frozenset(close) if len(close) == 1 else frozenset()

    def lettered(self, letters: str) -> Picked | None:
        """The option with this label, or the options in a run of labels such as ACD."""
        if (index := self.by_label.get(letters)) is not None:
            return frozenset((index,))
        is_run = len(self.by_label) <= 26 and list(letters) == sorted(set(letters))
        if is_run and all(each in self.by_label and (self.texts or each < "I") for each in letters):
            return frozenset(self.by_label[each] for each in letters)
        return None


@lru_cache(maxsize=4096)
def menu_of(choices: tuple[str, ...]) -> Menu:
    return Menu(choices)
