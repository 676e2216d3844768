"""Folders of Jinja templates, rendered into folders of files."""

from importlib.resources import files
from pathlib import Path

from cujspec.data import Data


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
