import shlex
from pathlib import Path

import click

from cujspec.api.init import init
from cujspec.cli.common import PATH, format_option, show, show_json


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@format_option()
def command(folder: Path, output_format: str) -> None:
    """Write a working spec, with a dataset, sample outputs and the schema for your editor."""
    files = init(folder)
    if output_format == "json":
        show_json({"ok": True, "files": [str(path) for path in files]})
        return
    spec, outputs, run = (
        shlex.quote((folder / name).as_posix()) for name in ("starter.cuj.yaml", "outputs.jsonl", "run")
    )
    show("\n".join(f"wrote {path}" for path in files))
    show(f"\nNext:\n  cujspec check {spec}\n  cujspec score {spec} {outputs} -o {run}")
