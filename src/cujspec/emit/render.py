"""Writing files from templates: those of a build, and the starter spec."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from cujspec.data import Data
from cujspec.errors import CujspecError
from cujspec.spec.schema import schema_text

SCHEMA_NAME = "cujspec.schema.json"


def render_folder(templates: str, folder: Path, **values: Data) -> None:
    """Write each template of the folder `templates`. Every value goes in as a Python literal, so text stays data."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(undefined=StrictUndefined, keep_trailing_newline=True, finalize=ascii)
    for template in (files("cujspec.emit") / "templates" / templates).iterdir():
        text = environment.from_string(template.read_text(encoding="utf-8")).render(values)
        write_text(folder / template.name.removesuffix(".j2"), text)


def write_text(path: Path, text: str) -> None:
    """The same bytes on every system."""
    path.write_text(text, encoding="utf-8", newline="\n")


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
