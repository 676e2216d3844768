"""Starting a new spec."""

from pathlib import Path

from cujspec.emit.starter import starter_files, write_new_files


def init(folder: Path) -> list[Path]:
    """Write a starter spec with a dataset and sample outputs, and return the files."""
    return write_new_files(folder, starter_files())
