"""Output folders: cujspec writes only into one that is empty, or that it made itself."""

from pathlib import Path

from cujspec.errors import InputError


def is_free(folder: Path) -> bool:
    """Whether nothing is there yet, or only an empty folder."""
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def refuse_foreign(folder: Path) -> InputError:
    return InputError(f"{folder} holds files that cujspec did not write there: choose a new or empty folder")
