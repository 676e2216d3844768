"""The count of the holdout's scorings. Each look at its results wears a holdout out a little."""

from collections import Counter
from pathlib import Path

from cujspec.data import to_json
from cujspec.errors import InputError
from cujspec.lock.file import now, read_lock
from cujspec.lock.git import literal
from cujspec.lock.history import History, find_history
from cujspec.lock.names import SCORINGS_SUFFIX, beside, lock_path, spec_path
from cujspec.spec.hashing import suite_form
from cujspec.spec.model import Suite


def count_holdout_scoring(suite: Suite) -> int:
    """Record one more scoring in the file beside the lock, and return how many there have been.

    Committed scorings that the file has lost are put back, so deleting it does not start the count again.
    """
    path, lock = scorings_path(suite), lock_path(suite)
    first_hash = read_lock(lock).head.first_hash if lock.exists() else suite.hash
    history = find_history(lock, lambda: suite_form(suite), first_hash)
    committed = committed_scorings(history) if history else Counter()
    line = to_json({"at": now(), "hash": suite.hash}).encode("ascii")
    try:
        # One appended line a scoring: two at once lose nothing, and branches merge.
        with path.open("a+b", buffering=0) as file:
            file.seek(0)
            before = file.read()
            lines = b"".join(each + b"\n" for each in (*(committed - scorings_in(before)).elements(), line))
            if before and not before.endswith(b"\n"):
                lines = b"\n" + lines
            file.write(lines)
            written_to = file.tell()
            file.seek(0)
            return scorings_in(file.read()[:written_to]).total()
    except OSError as error:
        raise InputError(
            f"cannot count this scoring of the holdout in {path} ({error.strerror}): "
            "make the file writable, or score `--split dev` alone"
        ) from None


def scorings_path(suite: Suite) -> Path:
    return beside(spec_path(suite), SCORINGS_SUFFIX)


def scorings_in(content: bytes) -> Counter[bytes]:
    """A file's scorings, by their lines. Two in one second have the same line."""
    return Counter(line.strip() for line in content.splitlines() if b"{" in line)


def committed_scorings(history: History, suffix: str = SCORINGS_SUFFIX) -> Counter[bytes]:
    """Every scoring that some commit holds, on any merged branch and under any name of the lock."""
    locks = {history.name, *(version.edit.name for version in history.versions)}
    names = (literal(beside(Path(name), suffix).as_posix()) for name in locks)
    every: Counter[bytes] = Counter()
    for edit in history.repository.edits(*names):
        if edit.blob:
            every |= scorings_in(history.repository.content(edit.blob))
    return every
