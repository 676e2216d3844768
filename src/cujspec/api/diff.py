"""`diff`: what changed between specs, locks and revisions, by meaning."""

from dataclasses import dataclass
from pathlib import Path

from cujspec.data import Data
from cujspec.lock.diff import Change, changes_between
from cujspec.lock.sides import places, read_side
from cujspec.sealing import find_key


@dataclass(frozen=True)
class Difference:
    old: str
    new: str
    old_hash: str
    new_hash: str
    changes: tuple[Change, ...]

    @property
    def weakens(self) -> bool:
        return any(change.effect == "weakens" for change in self.changes)

    def as_data(self) -> Data:
        return {
            "old": {"name": self.old, "hash": self.old_hash},
            "new": {"name": self.new, "hash": self.new_hash},
            "same": self.old_hash == self.new_hash,
            "weakens": self.weakens,
            "changes": [change.as_data() for change in self.changes],
        }


def diff(old: str | Path, new: str | Path | None = None, *, key_file: Path | None = None) -> Difference:
    """Compare two of: a spec, a lock, REV:PATH, or REV for the other's path.

    A spec alone is compared with its lock. The key only lets sealed tasks be counted: their text never shows.
    """
    key = find_key(key_file)
    first, second = places(str(old), None if new is None else str(new))
    before, after = read_side(first, key), read_side(second, key)
    return Difference(str(first), str(second), before.hash, after.hash, tuple(changes_between(before, after)))
