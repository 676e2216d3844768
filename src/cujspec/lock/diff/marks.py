"""Marks of sealed tasks, which tell a task that was swapped for another from one that was added.

A mark is a keyed hash, so nobody without the key can test a guess against it.
"""

from collections import Counter
from collections.abc import Iterable

from cujspec.lines import one_line
from cujspec.sealing import Key, keyed_digest
from cujspec.spec.model import Task

_DIGITS = 10


def marks_of(tasks: Iterable[Task], key: Key) -> str:
    """The key's fingerprint, then a mark of each task's question and answers."""
    texts = (one_line([task.prompt, task.choices, task.expected, task.aliases]) for task in tasks)
    return " ".join([key.fingerprint, *sorted(keyed_digest(key, text)[:_DIGITS] for text in texts)])


def marks_lost(old: str | None, new: str | None) -> int | None:
    """How many of the old tasks are not among the new. None unless one key marked both."""
    if not old or not new:
        return None
    (old_key, *before), (new_key, *after) = old.split(), new.split()
    return (Counter(before) - Counter(after)).total() if old_key == new_key else None
