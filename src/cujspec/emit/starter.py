"""A working spec to start from, with the editor wired up."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from cujspec.emit.render import write_text
from cujspec.errors import CujspecError
from cujspec.spec.schema import schema_text

SCHEMA_NAME = "cujspec.schema.json"


def starter_files() -> dict[str, str]:
    folder = files("cujspec.emit") / "templates" / "starter"
    return {each.name: each.read_text(encoding="utf-8") for each in sorted(folder.iterdir(), key=str)}


def write_new_files(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    """Write the files and the schema beside them, or nothing if one would replace a file of the user's."""
    if taken := [name for name in texts if (folder / name).exists()]:
        raise CujspecError(f"{folder / taken[0]} already exists: choose another folder, or move it away")
    folder.mkdir(parents=True, exist_ok=True)
    every = {**texts, SCHEMA_NAME: schema_text()}
    for name, text in every.items():
        write_text(folder / name, text)
    return [folder / name for name in every]
