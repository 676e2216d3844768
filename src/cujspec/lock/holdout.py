"""The count of the holdout's scorings. Each look at its results wears a holdout out a little."""

from pathlib import Path

from cujspec.data import to_json
from cujspec.errors import InputError
from cujspec.lock.file import now
from cujspec.lock.names import SCORINGS_SUFFIX, beside, spec_path
from cujspec.spec.model import Suite


def count_holdout_scoring(suite: Suite) -> int:
    """Record one more scoring in the file beside the lock, and return how many there have been."""
    path = scorings_path(suite)
    line = to_json({"at": now(), "hash": suite.hash}).encode("ascii") + b"\n"
    try:
        # One appended line a scoring: two at once lose nothing, and branches merge.
        with path.open("a+b", buffering=0) as file:
            file.seek(0)
            before = file.read()
            file.write(line if not before or before.endswith(b"\n") else b"\n" + line)
            written_to = file.tell()
            file.seek(0)
            return scorings_in(file.read()[:written_to])
    except OSError as error:
        raise InputError(
            f"cannot count this scoring of the holdout in {path} ({error.strerror}): "
            "make the file writable, or score `--split dev` alone"
        ) from None


def scorings_path(suite: Suite) -> Path:
    return beside(spec_path(suite), SCORINGS_SUFFIX)


def scorings_in(content: bytes) -> int:
    return sum(b"{" in line for line in content.splitlines())
